"""What every import does, gold and predictions included: open the file, look up and add documents."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from uuid import UUID

import msgspec
from django.db import connection
from django.db.models import BooleanField, Q, TextField
from django.db.models.expressions import RawSQL
from django.db.models.functions import Cast

from annotation.documents.models import Document, MetadataField
from annotation.documents.ordering import order_passages
from annotation.documents.queries import field_names, reply_fields
from annotation.files.findings import Findings
from annotation.files.limits import check_width
from annotation.files.options import Options
from annotation.files.reader import read_table
from annotation.files.rows import ROWS_IN_A_BATCH, NewDocument
from annotation.files.spool import Spool
from annotation.files.stored import NOTHING_STORED, StoredDocuments
from annotation.files.table import Row, Table
from annotation.files.writers import batched
from annotation.jobs.attempts import Attempt
from annotation.jobs.bulk import as_json, insert_rows
from annotation.jobs.models import Batch
from annotation.jobs.uploads import get_upload, open_upload
from annotation.projects.models import Project
from annotation.question_types import Question

CHECKING = 0.5
"""The share of a job's progress bar that checking its file takes."""


@contextmanager
def uploaded_table(
    attempt: Attempt,
    upload: UUID,
    options: Options,
    questions: Sequence[Question],
    stored: StoredDocuments,
    *,
    for_answers: bool = True,
) -> Iterator[Table]:
    """The upload as a table, which moves the first half of the job's progress bar as it is read."""
    attempt.progress(0, "Reading the file")
    with open_upload(upload) as (path, name):
        table = read_table(path, name, options, questions, stored, for_answers=for_answers)
        lines = _count_lines(path)

        def rows(findings: Findings) -> Iterator[Row]:
            for count, row in enumerate(table.rows(findings), 1):
                if count % 5_000 == 0:
                    attempt.progress(CHECKING * min(count / lines, 1), f"Checking row {count:,}")
                yield row

        yield replace(table, rows=rows)


def _count_lines(path: Path) -> int:
    with path.open("rb") as file:
        return 1 + sum(block.count(b"\n") for block in iter(partial(file.read, 1 << 20), b""))


def _has_id(ids: list[str]) -> Q:
    """As `key__in=ids`, where Django takes longer over each id than the database does."""
    if connection.vendor == "postgresql":
        return Q(RawSQL('annotation_document."key" = ANY(%s)', [ids], BooleanField()))
    return Q(key__in=RawSQL(", ".join(["%s"] * len(ids)), ids) if ids else [])


class ProjectDocuments(StoredDocuments):
    """A project's published documents, as the reader of a file looks them up."""

    def __init__(self, project: Project) -> None:
        self.project = project

    def __bool__(self) -> bool:
        return True

    def texts(self, ids: list[str]) -> dict[str, str]:
        return dict(self.project.documents.filter(_has_id(ids)).values_list("key", "text"))

    def known(self, ids: list[str]) -> Collection[str]:
        return set(self.project.documents.filter(_has_id(ids)).values_list("key", flat=True))

    def metadata(self, ids: list[str]) -> dict[str, dict[str, str]]:
        return dict(self.project.documents.filter(_has_id(ids)).values_list("key", "metadata"))

    def field_names(self) -> list[str]:
        return field_names(self.project)

    def judged_fields(self, ids: list[str]) -> dict[str, list[str]]:
        if not (names := reply_fields(self.project)):
            return {}
        keys = self.project.documents.filter(_has_id(ids)).order_by().values_list("key", flat=True)
        judged = keys.filter(labels__isnull=False).union(keys.filter(gold_items__isnull=False))
        return dict.fromkeys(judged, names)

    def all(self) -> Iterator[tuple[str, str, dict[str, str]]]:
        rows = self.project.documents.values_list("key", "text", Cast("metadata", TextField()))
        return ((key, text, msgspec.json.decode(metadata)) for key, text, metadata in rows.iterator(500))


def stored_documents(project: Project | None) -> StoredDocuments:
    """A project without documents is spared a query for each batch of rows."""
    return ProjectDocuments(project) if project and project.documents.exists() else NOTHING_STORED


def document_pks(project: Project, ids: Sequence[str]) -> dict[str, int]:
    """Primary keys by id, of staged documents too."""
    documents = Document.with_staged.filter(project=project)
    return {
        key: pk
        for chunk in batched(ids, ROWS_IN_A_BATCH)
        for key, pk in documents.filter(_has_id(chunk)).values_list("key", "pk")
    }


def add_fields(project: Project, names: Iterable[str]) -> None:
    known = set(field_names(project))
    new = [MetadataField(project=project, name=name) for name in names if name not in known]
    check_width(len(known) + len(new))
    MetadataField.objects.bulk_create(new)


@dataclass(frozen=True)
class StagedDocuments:
    project: Project
    batch: Batch
    fields: Sequence[str]
    context: Sequence[str]

    def publish(self) -> None:
        """Registers their fields, and their places in texts. Call it in the job's last transaction."""
        add_fields(self.project, self.fields)
        self.project.metadata_fields.filter(name__in=self.context).update(is_context=True)
        order_passages(self.project, self.batch)


def stage_documents(
    attempt: Attempt,
    upload: UUID,
    documents: Spool[NewDocument],
    context: Sequence[str],
    *,
    until: float = 0.75,
) -> StagedDocuments:
    """Writes new documents under the batch of an `exclusive` task, moving its progress on `until` there."""
    project = attempt.member.project
    fields: dict[str, str] = {}

    def rows() -> Iterator[tuple[str, str, str, str | None]]:
        for document in documents:
            fields.update(document.metadata)
            yield (
                document.id,
                document.text,
                as_json(document.metadata),
                as_json(document.turns) if document.turns else None,
            )

    def report(written: int) -> None:
        check_width(len(fields))
        attempt.progress(CHECKING + (until - CHECKING) * written / len(documents), "Storing the documents")

    Batch.objects.filter(pk=attempt.batch.pk).update(file_name=get_upload(upload).name)
    template = Document(project=project, batch=attempt.batch)
    insert_rows(template, ["key", "text", "metadata", "turns"], rows(), on_progress=report)
    return StagedDocuments(project, attempt.batch, list(fields), context)
