"""What every import does, gold and predictions included: open the file, look up and add documents."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from uuid import UUID

from annotation.documents.models import Document, MetadataField
from annotation.documents.queries import field_names
from annotation.files.documents import ROWS_IN_A_BATCH, NewDocument, StoredTexts, nothing_stored
from annotation.files.findings import Findings
from annotation.files.limits import check_width
from annotation.files.options import Options
from annotation.files.reader import read_table
from annotation.files.spool import Spool
from annotation.files.table import Row, Table
from annotation.files.writers import batched
from annotation.jobs.attempts import Attempt
from annotation.jobs.bulk import as_json, insert_rows
from annotation.jobs.uploads import open_upload
from annotation.projects.models import Project
from annotation.question_types import Question

CHECKING = 0.5
"""The share of a job's progress bar that checking its file takes."""


@contextmanager
def uploaded_table(
    attempt: Attempt, upload: UUID, options: Options, questions: Sequence[Question] = ()
) -> Iterator[Table]:
    """The upload as a table, which moves the first half of the job's progress bar as it is read."""
    attempt.progress(0, "Reading the file")
    with open_upload(upload) as (path, name):
        table, lines = read_table(path, name, options, questions), _count_lines(path)

        def rows(findings: Findings) -> Iterator[Row]:
            for count, row in enumerate(table.rows(findings), 1):
                if count % 5_000 == 0:
                    attempt.progress(CHECKING * min(count / lines, 1), f"Checking row {count:,}")
                yield row

        yield replace(table, rows=rows)


def _count_lines(path: Path) -> int:
    with path.open("rb") as file:
        return 1 + sum(block.count(b"\n") for block in iter(partial(file.read, 1 << 20), b""))


def stored_texts(project: Project) -> StoredTexts:
    def look_up(ids: list[str]) -> Mapping[str, str]:
        return dict(project.documents.filter(key__in=ids).values_list("key", "text"))

    return look_up if project.documents.exists() else nothing_stored


def document_pks(project: Project, ids: Sequence[str]) -> dict[str, int]:
    """Primary keys by id, of staged documents too."""
    documents = Document.with_staged.filter(project=project)
    return {
        key: pk
        for chunk in batched(ids, ROWS_IN_A_BATCH)
        for key, pk in documents.filter(key__in=chunk).values_list("key", "pk")
    }


@dataclass(frozen=True)
class StagedDocuments:
    project: Project
    fields: Sequence[str]
    context: Sequence[str]

    def publish(self) -> None:
        """Registers their metadata fields. Call it in the transaction that finishes the job."""
        known = set(field_names(self.project))
        new = (MetadataField(project=self.project, name=name) for name in self.fields if name not in known)
        MetadataField.objects.bulk_create(new)
        self.project.metadata_fields.filter(name__in=self.context).update(is_context=True)


def stage_documents(
    attempt: Attempt, documents: Spool[NewDocument], context: Sequence[str], *, until: float = 0.75
) -> StagedDocuments:
    """Writes new documents under the batch of an `exclusive` task, moving its progress on `until` there."""
    project = attempt.member.project
    fields: dict[str, str] = {}

    def rows() -> Iterator[tuple[str, str, str]]:
        for document in documents:
            fields.update(document.metadata)
            yield document.id, document.text, as_json(document.metadata)

    def report(written: int) -> None:
        check_width(len(fields))
        attempt.progress(CHECKING + (until - CHECKING) * written / len(documents), "Storing the documents")

    template = Document(project=project, batch=attempt.batch)
    insert_rows(template, ["key", "text", "metadata"], rows(), on_progress=report)
    return StagedDocuments(project, list(fields), context)
