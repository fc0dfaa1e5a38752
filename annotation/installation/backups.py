"""A backup is a zip of a manifest and a JSON Lines file for each table, the same from either database.

The manifest names the migrations that the tables had. Restoring builds that schema, fills it and migrates
on, so every later version can open the backup.
"""

import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import UUID

import msgspec
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models.functions import Cast
from django.utils import timezone

from annotation.accounts.models import Account
from annotation.errors import Conflict, Invalid
from annotation.files.writers import batched
from annotation.jobs.bulk import FILE_CHUNKS_AT_A_TIME, holds_files, insert_values

FORMAT = 1
LEFT_OUT = {
    *("auth", "contenttypes", "sessions", "axes"),
    *("annotation.idempotencykey", "annotation.indexprogress", "annotation.searchtext"),
    *("annotation.mail", "annotation.resetrequest"),  # Or a restored backup would send old mail.
    "evaluation.serverkey",
}
"""The apps and models that a backup lacks: what is filled anew, what soon expires, mail, and servers' keys.

Every other model of every installed app is backed up.
"""

SIGNS_OF_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    msgspec.DecodeError,
    EOFError,
    KeyError,
    RuntimeError,  # An unknown compression, or a password.
    ValueError,
)

STORED_AS_TEXT: dict[type, type] = {
    models.BinaryField: bytes,
    models.DateTimeField: datetime,
    models.UUIDField: UUID,
}


@dataclass(frozen=True)
class TableSummary:
    fields: list[str]
    rows: int


@dataclass(frozen=True)
class Manifest:
    format: int
    made_at: datetime
    migrations: list[tuple[str, str]]
    tables: dict[str, TableSummary]


def write_backup(path: Path) -> None:
    """Writes a backup, also while the server runs. It appears only when whole, readable only by its owner."""
    _check_target(path)
    with draft_of(path) as draft, snapshot(), new_zip(draft) as archive:
        migrations = applied_migrations()
        tables = {model._meta.label_lower: _dump(model, archive) for model in _models_after(migrations)}
        manifest = Manifest(FORMAT, timezone.now(), migrations, tables)
        archive.writestr("manifest.json", msgspec.json.encode(manifest))


def new_zip(path: Path) -> zipfile.ZipFile:
    return zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1)


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A path to write to. Its file takes the place of `path` once it is whole."""
    path = path.resolve()  # Or a symbolic link would itself be replaced.
    with TemporaryDirectory(dir=path.parent, prefix=f".{path.name}-") as folder:
        draft = Path(folder) / path.name
        yield draft
        draft.chmod(0o600)
        with draft.open("rb+") as file:
            os.fsync(file.fileno())  # Before it takes the place of a good one.
        draft.replace(path)


def restore_backup(path: Path) -> None:
    load_backup(path)
    call_command("migrate", verbosity=0)


def load_backup(path: Path) -> None:
    """Fills the database from a backup, and leaves it with the tables of the version that made the backup."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = _manifest(archive)
            _build_schema(manifest)
            with transaction.atomic():
                restored = _models_after(manifest.migrations)
                for model in restored:  # Without accounts there can still be an unused link, or a worker.
                    model._base_manager.all().delete()
                for model in restored:
                    _load(model, archive, manifest.tables[model._meta.label_lower])
    except SIGNS_OF_DAMAGE as error:
        raise Invalid(f"{path} isn't a whole backup of Goldsmith: {error}") from None


def applied_migrations() -> list[tuple[str, str]]:
    """The migrations applied to the apps that are backed up. Refuses a database from a newer version."""
    loader = MigrationLoader(connection)
    applied = sorted(key for key in loader.applied_migrations if key[0] in _apps_backed_up())
    if not loader.disk_migrations.keys() >= set(applied):
        raise Conflict(
            "A newer version of Goldsmith has upgraded this database. Install that version, or restore an "
            "earlier backup into a new data folder or database."
        )
    return applied


def _apps_backed_up() -> list[str]:
    return [app.label for app in apps.get_app_configs() if app.label not in LEFT_OUT]


def _manifest(archive: zipfile.ZipFile) -> Manifest:
    return msgspec.json.decode(archive.read("manifest.json"), type=Manifest)


def _check_target(path: Path) -> None:
    """Refuses a path that holds anything but a backup, such as the database, a workbook or a release."""
    if not path.parent.is_dir():
        raise Invalid(f"There is no folder {path.parent}.")
    if path.exists() and not (path.is_file() and (path.stat().st_size == 0 or _is_backup(path))):
        raise Invalid(f"{path} exists and isn't a backup. Name a new file.")


def backups_since(then: datetime) -> list[str]:
    """The names of the backups in the data folder that were made from that time on."""
    names = []
    for path in sorted(settings.DATA_DIR.glob("*.zip")):
        with suppress(OSError, *SIGNS_OF_DAMAGE), zipfile.ZipFile(path) as archive:
            if _manifest(archive).made_at >= then:
                names.append(path.name)
    return names


def _is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            _manifest(archive)
            return archive.infolist()[0].header_offset == 0  # Not another file that merely ends in one.
    except SIGNS_OF_DAMAGE:
        return False


@contextmanager
def snapshot() -> Iterator[None]:
    """A read-only transaction that sees all tables at one moment, and blocks no writer."""
    if connection.in_atomic_block:
        yield
        return
    begin = "BEGIN ISOLATION LEVEL REPEATABLE READ" if connection.vendor == "postgresql" else "BEGIN DEFERRED"
    with connection.cursor() as cursor:
        cursor.execute(begin)
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _models_after(migrations: list[tuple[str, str]]) -> list[type[models.Model]]:
    """The models to back up, as these migrations leave them."""
    state = MigrationLoader(None, replace_migrations=False).project_state(migrations)
    return [
        model
        for model in state.apps.get_models(include_auto_created=True)
        if LEFT_OUT.isdisjoint([model._meta.app_label, model._meta.label_lower])
    ]


def _dump(model: type[models.Model], archive: zipfile.ZipFile) -> TableSummary:
    fields = model._meta.concrete_fields
    count = write_table(archive, model, stored_rows(model._base_manager.all(), fields))
    return TableSummary([field.name for field in fields], count)


def stored_rows(
    rows: models.QuerySet[Any], fields: Sequence["models.Field[Any, Any]"]
) -> Iterator[Sequence[tuple[Any, ...]]]:
    """These fields of the rows, in the order of their keys, a few rows at a time."""
    # JSON travels as its text, which is quicker, and keeps SQL's null apart from JSON's.
    columns = [
        Cast(f.name, models.TextField()) if isinstance(f, models.JSONField) else f.attname for f in fields
    ]
    at_a_time = FILE_CHUNKS_AT_A_TIME if holds_files(rows.model) else 1_000
    return batched(rows.order_by("pk").values_list(*columns).iterator(at_a_time), at_a_time)


def write_table(archive: zipfile.ZipFile, model: type[models.Model], chunks: Iterable[Sequence[Any]]) -> int:
    """Adds a file with a line for each row, and returns how many there were."""
    count, encoder = 0, msgspec.json.Encoder()
    with archive.open(f"{model._meta.label_lower}.jsonl", "w", force_zip64=True) as file:
        for chunk in chunks:
            file.write(encoder.encode_lines(chunk))
            count += len(chunk)
    return count


def _build_schema(manifest: Manifest) -> None:
    known = MigrationLoader(None, replace_migrations=False).graph.nodes
    if manifest.format > FORMAT or not known.keys() >= set(manifest.migrations):
        raise Conflict("This backup was made by a newer version of Goldsmith. Upgrade first.")
    applied = applied_migrations()
    if applied and Account.objects.exists():
        raise Conflict("This installation has data. Restore into a new data folder or database.")
    present, wanted = dict(applied), dict(manifest.migrations)  # Each app's newest.
    for app in present | wanted:
        if present.get(app) != wanted.get(app):
            call_command("migrate", app, wanted.get(app, "zero"), verbosity=0)


def _load(model: type[models.Model], archive: zipfile.ZipFile, table: TableSummary) -> None:
    by_name = {field.name: field for field in model._meta.concrete_fields}
    fields = [by_name[name] for name in table.fields]
    readers = [_reader(field) for field in fields]
    with archive.open(f"{model._meta.label_lower}.jsonl") as file:
        rows = (
            [
                read(value) if read and value is not None else value
                for read, value in zip(readers, msgspec.json.decode(line), strict=True)
            ]
            for line in file
        )
        if insert_values(model, fields, rows) != table.rows:
            raise Invalid(f"The backup's table {model._meta.label_lower} is incomplete.")
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), [model]):
            cursor.execute(statement)


def _reader(field: "models.Field[Any, Any]") -> Callable[[object], object] | None:
    """A function from a column's JSON to the driver's value, or None if the two are the same."""
    kind = STORED_AS_TEXT.get(type(field.target_field if isinstance(field, models.ForeignKey) else field))
    if kind is None:
        return None
    return lambda value: field.get_db_prep_save(msgspec.convert(value, kind), connection)
