"""Rows as labels: a row per label, or a column per annotator."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from annotation.errors import Invalid, quote
from annotation.files.answers import AnswerReader
from annotation.files.column_names import HISTORY
from annotation.files.documents import NewDocument, Register, StoredTexts, float_names, name_in
from annotation.files.findings import Findings
from annotation.files.layout import Block, find_blocks
from annotation.files.options import Options
from annotation.files.spool import Spool
from annotation.files.table import Row, Table, is_empty
from annotation.files.writers import as_text
from annotation.names import fold
from annotation.question_types import Question
from annotation.question_types.categorical import spelling
from annotation.question_types.numeric import LARGEST, number_in

YES, NO = {"true", "yes", "y", "1", "x"}, {"false", "no", "n", "0"}
NOT_GIVEN = {"na", "nan"}
"""How R and pandas write an empty cell."""
TOTALS = {"total", "totals", "grand total", "sum", "mean", "average"}
NOT_COUNTED = ("replaced", "late")
"""The states, in an export with history, of labels that are outside the statistics."""
MAX_ANNOTATORS = 100_000
LABELS_IN_A_BATCH = 2_000


class NewLabel(msgspec.Struct, array_like=True, omit_defaults=True, frozen=True, gc=False):
    document: str
    annotator: str
    answers: dict[str, Any]
    skipped: bool = False
    unsure: bool = False
    comment: str = ""
    seconds: float | None = None


@dataclass(frozen=True)
class LabelsFile:
    documents: Spool[NewDocument]
    """Those that the project doesn't have yet."""
    labels: Spool[NewLabel]
    """Skips among them."""
    annotators: dict[str, int]
    """How many labels each has."""
    skips: int
    labelled: int
    """How many documents the labels are on."""
    context: list[str]
    notes: list[str]

    @property
    def answered(self) -> int:
        return len(self.labels) - self.skips


def read_labels(
    table: Table, options: Options, questions: Sequence[Question], stored: StoredTexts
) -> LabelsFile:
    """Checks the whole file, and raises `Invalid` with all its problems."""
    findings = Findings()
    blocks = find_blocks(table, options, questions)
    answered = {key for block in blocks for key in block.answers}
    exact = any(q.marks_text for q in questions if q.key in answered)
    register = Register(table, options, stored, findings, exact=exact)
    reader = _LabelReader(table, options, questions, blocks, findings)
    taken = [table.columns[place] for block in blocks for place in block.columns]
    state = table.columns.index("state") if set(HISTORY) <= set(table.columns) else None
    taken += [*table.answer_columns, "saved_at", *(() if state is None else HISTORY)]

    labels, batch, rows = Spool(NewLabel), [], 0
    for row, id_, number, length in register.rows(taken):
        rows += 1
        if state is not None and row[1][state] in NOT_COUNTED:
            findings.tally(row[0], "Replaced and late labels, which were left out")
            continue
        for block in blocks:
            if label := reader.read(block, row, id_, number, length):
                batch.append(label)  # noqa: PERF401 (A comprehension for each row is slower.)
        if len(batch) >= LABELS_IN_A_BATCH:
            labels.extend(batch)
            batch = []
    labels.extend(batch)
    register.conclude(rows)
    if fold(id_).rstrip(":") in TOTALS:
        findings.tally(row[0], "Rows that look like totals, but were read as documents")
    if not labels:
        raise Invalid("The file has no labels: every answer in it is missing.", field="file")
    notes = register.notes
    if unanswered := [quote(q.key) for q in questions if q.key not in answered]:
        notes.append(f"Questions that have no column, and so no answers: {', '.join(unanswered)}.")
    labelled = reader.labelled
    if len(reader.counts) > 1 and labelled == len(labels) and register.id_column is not None:
        notes.append("No two labels are on the same document. Check that the ids aren’t those of the labels.")
    return LabelsFile(
        register.new,
        labels,
        dict(reader.counts),
        reader.skips,
        labelled,
        register.context,
        notes,
    )


class _LabelReader:
    def __init__(
        self,
        table: Table,
        options: Options,
        questions: Sequence[Question],
        blocks: list[Block],
        findings: Findings,
    ) -> None:
        self.table, self.findings = table, findings
        self.readers = {question.key: AnswerReader(question, table, options) for question in questions}
        self.name_columns = len(blocks) > 1 or len(blocks[0].answers) > 1
        self.float_names = isinstance(column := blocks[0].annotator, int) and bool(float_names(table, column))
        # Where every question is optional, a label may answer none. Its `skipped` shows that it is there.
        self.signs_of_a_label = (True, False) if all(q.optional for q in questions) else (True,)
        self.counts: dict[str, int] = defaultdict(int)
        self.skips = 0
        self._by_cell: dict[str, tuple[str, int]] = {}
        self._by_fold: dict[str, tuple[str, int]] = {}
        self._seen: dict[int, int] = {}
        self._rows, self._hashes = array("q"), array("q")

    @property
    def labelled(self) -> int:
        return len({pair // MAX_ANNOTATORS for pair in self._seen})

    def read(self, block: Block, row: Row, id_: str, document: int, length: int) -> NewLabel | None:
        number, cells = row
        answers = {}
        for key, place in block.answers.items():
            try:
                if (value := self.readers[key].read(cells[place], length)) is not None:
                    answers[key] = value
            except Invalid as error:
                where = f"In the column {quote(self.table.columns[place])}: " if self.name_columns else ""
                self.findings.problem(number, f"{where}{error}")
        try:
            details = _details(block, cells) if block.details else {}
            if not answers and details.get("skipped") not in self.signs_of_a_label:
                if details.get("comment"):
                    self.findings.tally(number, "Comments that were left out because they have no answer")
                elif isinstance(block.annotator, int) and not is_empty(cells[block.annotator]):
                    self.findings.tally(number, "Rows without an answer, which give no label")
                return None
            if answers and details.get("skipped"):
                raise Invalid("It is marked as skipped, and has an answer too.")
            name, annotator = self._annotator(block, row)
            label = NewLabel(id_, name, answers, **details)
            return label if self._is_first(label, document * MAX_ANNOTATORS + annotator, number) else None
        except Invalid as error:
            self.findings.problem(number, str(error))
            return None

    def _annotator(self, block: Block, row: Row) -> tuple[str, int]:
        """The name as it was first spelled, and its number."""
        cell = block.annotator if isinstance(block.annotator, str) else row[1][block.annotator]
        if isinstance(cell, str) and (known := self._by_cell.get(cell)):
            return known
        name = " ".join(name_in(cell, "annotator").split())
        name = spelling(name) if self.float_names else name
        if len(self._by_fold) == MAX_ANNOTATORS and fold(name) not in self._by_fold:
            raise Invalid(f"A file can have {MAX_ANNOTATORS:,} annotators at most.")
        known = self._by_fold.setdefault(fold(name), (name, len(self._by_fold)))
        if known[0] != name:
            self.findings.tally(row[0], "Other spellings of a name, taken to be the same annotator")
        if isinstance(cell, str):
            self._by_cell[cell] = known
        return known

    def _is_first(self, label: NewLabel, pair: int, row: int) -> bool:
        content = hash(msgspec.json.encode(label.answers)) ^ label.skipped
        earlier = self._seen.setdefault(pair, len(self._rows))
        if earlier == len(self._rows):
            self._rows.append(row)
            self._hashes.append(content)
            self.counts[label.annotator] += 1
            self.skips += label.skipped
            return True
        if self._hashes[earlier] != content:
            raise Invalid(
                f"{quote(label.annotator)} answers the document {quote(label.document)} differently in "
                f"{self.findings.place(self._rows[earlier])} and {self.findings.place(row)}."
            )
        self.findings.tally(row, "Labels that repeat an earlier one, and count once")
        return False


def _details(block: Block, cells: Sequence[Any]) -> dict[str, Any]:
    details: dict[str, Any] = {}
    for name, place in block.details.items():
        if is_empty(cells[place]):
            continue
        text = as_text(cells[place])
        if name == "comment":
            details[name] = text
        elif len(text) < 4 and text.lower() in NOT_GIVEN:
            continue
        elif name == "seconds":
            details[name] = seconds = number_in(text)
            if seconds is None or not 0 <= seconds < LARGEST:
                raise Invalid(f"{quote(text)} is not a number of seconds.")
        elif (word := spelling(text)) in YES or word in NO:
            details[name] = word in YES
        else:
            raise Invalid(f"The column {quote(name)} takes true or false, not {quote(text)}.")
    return details
