"""Rows as documents: new ones, and metadata for those that the project has."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import msgspec

from annotation.errors import Ambiguous, Invalid, Reading, quote
from annotation.files.column_names import DETAILS
from annotation.files.formats import label_studio
from annotation.files.options import Options
from annotation.files.rows import ROWS_IN_A_BATCH, DocumentRow, DocumentRows, NewDocument
from annotation.files.spool import Spool
from annotation.files.stored import StoredDocuments
from annotation.files.table import Table, listed
from annotation.question_types.categorical import spelling

CHANGES_SHOWN = 20
BOOLEANS = ("true", "false")


class MetadataUpdate(msgspec.Struct, array_like=True, frozen=True, gc=False):
    id: str
    metadata: dict[str, str]
    """All that the document is to have."""


@dataclass(frozen=True)
class ChangedValue:
    id: str
    field: str
    old: str
    new: str


@dataclass(frozen=True)
class DocumentsFile:
    documents: Spool[NewDocument]
    updates: Spool[MetadataUpdate]
    unchanged: int
    context: list[str]
    notes: list[str]


class MetadataMerge:
    """Compares rows with the metadata of stored documents. New values are added; others need an option."""

    def __init__(self, rows: DocumentRows) -> None:
        self.rows, self.updates = rows, Spool(MetadataUpdate)
        self.added: Counter[str] = Counter()
        self.changed: Counter[str] = Counter()
        self.examples: list[ChangedValue] = []
        self._waiting: dict[str, dict[str, str]] = {}

    def add(self, row: DocumentRow) -> None:
        self._waiting[row.id] = self.rows.metadata_in(row.cells)
        if len(self._waiting) == ROWS_IN_A_BATCH:
            self.flush()

    def flush(self) -> None:
        stored, updates = self.rows.stored.metadata(list(self._waiting)), []
        replacing = self.rows.options.metadata == "replace"
        judged = self.rows.stored.judged_fields(list(self._waiting)) if replacing else {}
        for id_, given in self._waiting.items():
            old = stored.get(id_, {})
            added = {name: value for name, value in given.items() if name not in old}
            changed = {name: value for name, value in given.items() if not _same(old.get(name, value), value)}
            if not changed.keys().isdisjoint(judged.get(id_, ())):
                message = (
                    f"The replies of {quote(id_)} have labels, so they stay. Give other replies another id."
                )
                self.rows.findings.refuse(None, Invalid(message, code="other_replies"))
            self.added.update(added.keys())
            self.changed.update(changed.keys())
            if len(self.examples) < CHANGES_SHOWN:
                self.examples += [ChangedValue(id_, name, old[name], new) for name, new in changed.items()]
            if values := added | (changed if replacing else {}):
                updates.append(MetadataUpdate(id_, old | values))
        self.updates.extend(updates)
        self._waiting = {}

    @property
    def notes(self) -> list[str]:
        verb = "replaced" if self.rows.options.metadata == "replace" else "kept, though the file has others"
        counts = {"Values added to known documents": self.added, f"Values {verb}": self.changed}
        return [
            f"{what}: {each.total():,}, in {listed(list(each))}." for what, each in counts.items() if each
        ]

    def question(self) -> Ambiguous:
        first = self.examples[0]
        return Ambiguous(
            f"The file would change {self.changed.total():,} of the stored values, "
            f"in {listed(list(self.changed))}: "
            f"the document {quote(first.id)} has {quote(first.old)}, and the file {quote(first.new)}.",
            "metadata",
            Reading("keep", "Keep the stored values"),
            Reading("replace", "Replace them with the file’s"),
        )


def _same(old: str, new: str) -> bool:
    """pandas and spreadsheets turn 1890 into 1890.0, and true into TRUE."""
    return old == new or (
        spelling(old) == spelling(new) and (not old[0].isalpha() or spelling(old) in BOOLEANS)
    )


def read_documents(
    table: Table,
    options: Options,
    stored: StoredDocuments,
    changes: list[ChangedValue] | None = None,
    *,
    replies: Collection[str] = (),
) -> DocumentsFile:
    """Checks the whole file, and raises `Invalid` with all its problems.

    The first of the stored values that it contradicts go into `changes`, even then. `replies` names the
    fields in which the project's questions look for replies and their systems.
    """
    from_a_tool = bool(table.answer_columns) or table.no_other_answers or table.format == label_studio.TITLE
    taken = [*table.answer_columns, "annotator", *DETAILS] if from_a_tool else []
    rows = DocumentRows(table, options, stored, taken, one_row_each=True, replies=replies)
    if rows.text_column is None and not (rows.fields and stored):
        raise table.lacks("“text”")
    merge = MetadataMerge(rows)
    for row in rows:
        if rows.first_row(row) != row.number:
            rows.findings.tally(row.number, "Rows left out because an earlier row has their document")
        elif rows.fields and rows.is_stored(row):
            merge.add(row)
    merge.flush()
    if changes is not None:
        changes += merge.examples
    if merge.changed and options.metadata is None:
        rows.findings.refuse(None, merge.question())
    rows.check()
    notes = [*rows.notes, *merge.notes]
    if table.answer_columns:
        notes.append(f"Answers, which an import of documents leaves out: {listed(table.answer_columns)}.")
    unchanged = rows.count - len(rows.new) - len(merge.updates)
    return DocumentsFile(rows.new, merge.updates, unchanged, rows.context, notes)
