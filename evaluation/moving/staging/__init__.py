"""Storing a file's rows as a project that nobody can see yet.

Each row gets a new primary key, and the keys of a table keep their order. So all that is sorted, sampled or
resampled by key comes out as it did before.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, is_dataclass
from itertools import groupby
from typing import Any

from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.db import DataError, IntegrityError, connection, models

from annotation.errors import Invalid, Refusal, TooLarge, quote
from annotation.installation.backups import SIGNS_OF_DAMAGE
from annotation.jobs.bulk import as_json, insert_values
from annotation.jobs.disk import DiskFull, is_disk_full
from annotation.projects.models import Project
from evaluation.moving.columns import Field, Table, tables
from evaluation.moving.packing import Progress
from evaluation.moving.reading import Damaged, ProjectFile
from evaluation.moving.staging import annotation_rules, evaluation_rules, finishing
from evaluation.moving.staging.stored import StagedProject, checked_time

RULES = annotation_rules.RULES | evaluation_rules.RULES
BYTES_PER_TRANSACTION = 4 * 10**6
SIGNS_OF_BAD_ROWS = (
    *SIGNS_OF_DAMAGE,
    *(ArithmeticError, LookupError, TypeError, OSError),
    *(DataError, IntegrityError, ObjectDoesNotExist, ValidationError),
)


def stage(file: ProjectFile, slug: str, progress: Progress) -> StagedProject:
    """Stores the project under this `slug`, with unpublished batches and no accounts, or raises `Damaged`."""
    staged = StagedProject(file, slug)
    for table in tables():
        with _refusing(file, f"its table {table.name}"):
            _store(table, staged, lambda: progress(0.7 * file.position / file.size, "Checking and storing"))
    for done, (what, step) in enumerate(steps := finishing.steps(staged)):
        progress(0.7 + 0.3 * done / len(steps), "Computing the figures anew")
        with _refusing(file, what):
            step()
    return staged


def _store(table: Table, staged: StagedProject, on_progress: Callable[[], object]) -> None:
    moved = [field for field in table.fields if field.name != "id"]
    left_out = [field for field in table.model._meta.concrete_fields if field not in table.fields]
    writers = [(field.name, _writer(field)) for field in moved]
    rows = (
        [
            *(
                value if (value := getattr(row, name)) is None or not write else write(value)
                for name, write in writers
            ),
            *(field.get_default() for field in left_out),
        ]
        for row in _checked_rows(table, staged)
    )
    for _, some in groupby(rows, lambda _: staged.file.position // BYTES_PER_TRANSACTION):
        insert_values(table.model, moved + left_out, some, lambda _: on_progress())
    if table.model is Project:
        staged.project = Project.objects.get(slug=staged.staged_slug)


def _checked_rows(table: Table, staged: StagedProject) -> Iterator[Any]:
    """With this installation's keys in place of the file's, but for their own `id`."""
    references = [(name, staged.keys(model).new) for name, model in table.references.items()]
    rule, old_keys = RULES.get(table.model), staged.old_keys[table.model]
    for row in staged.file.rows(table):
        if hasattr(row, "id"):
            if old_keys and row.id <= old_keys[-1]:
                raise Invalid("The rows are out of order.")
            old_keys.append(row.id)
        for name, new in references:
            if (old := getattr(row, name)) is not None:
                setattr(row, name, new(old))
        if rule:
            rule(row, staged)
        yield row


def _writer(field: Field) -> Callable[[Any], object] | None:
    """A function from a field's value to the driver's, or None if the two are the same."""
    if isinstance(field, models.DateTimeField):
        adapt = connection.ops.adapt_datetimefield_value
        return lambda time: adapt(checked_time(time))
    return _json if isinstance(field, models.JSONField) else None


def _json(value: Any) -> str:
    """`asdict`, since msgspec alone would omit defaults."""
    return as_json(asdict(value) if is_dataclass(type(value)) else value)


@contextmanager
def _refusing(file: ProjectFile, where: str) -> Iterator[None]:
    """Turns whatever a bad row can cause into a refusal that says where it is."""
    try:
        yield
    except (Refusal, *SIGNS_OF_BAD_ROWS) as error:
        if isinstance(error, DiskFull | TooLarge) or is_disk_full(error):
            raise
        if isinstance(error, IntegrityError):
            raise Damaged(
                f"The file is damaged in {where}. Its rows repeat or contradict each other."
            ) from error
        if isinstance(error, KeyError):
            reason = f"It names {quote(error.args[0])}, which doesn't exist."
        else:
            reason = str(error) if isinstance(error, Refusal) else f"The reason is {quote(error)}."
        row = f", row {file.row:,}" if file.row else ""
        raise Damaged(f"The file is damaged in {where}{row}. {reason}") from error
