"""Rows as one value per document: a ready-made gold standard, or a model's predictions.

Both functions check the whole table, and raise `Invalid` with all its problems and their rows::

    table = read_table(path, name, options, [question])
    gold = read_gold(table, options, question, stored)
    run = read_predictions(table, options, question, stored, extras=["fold", "seed"])
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import msgspec

from annotation.errors import Invalid, quote
from annotation.files.answers import AnswerReader, usual_column
from annotation.files.documents import NewDocument, Register, StoredTexts, name_in
from annotation.files.findings import Findings
from annotation.files.options import Options
from annotation.files.spool import Spool
from annotation.files.table import Table, is_empty
from annotation.files.writers import as_text
from annotation.names import fold
from annotation.question_types import Question, Value
from annotation.question_types.categorical import spelling
from annotation.question_types.cells import structure_in
from annotation.question_types.numeric import number_in

SCORE_PREFIX = "score_"


@dataclass(frozen=True)
class GoldFile:
    documents: Spool[NewDocument]
    """Those that the project doesn't have yet."""
    values: dict[str, Value]
    """By document id, in the file's order. A row without an answer gives its document, and no value."""
    context: list[str]
    notes: list[str]


class Prediction(msgspec.Struct, frozen=True, gc=False):
    row: int
    document: str
    value: Any
    scores: dict[str, float] | None
    """By category key: finite numbers, for as many of the categories as the row has."""
    extras: tuple[str | None, ...]
    """The cells of the `extras` that were asked for, as text: `None` where there is none."""


@dataclass(frozen=True)
class PredictionsFile:
    predictions: list[Prediction]
    notes: list[str]


def read_gold(table: Table, options: Options, question: Question, stored: StoredTexts) -> GoldFile:
    findings = Findings()
    register = Register(table, options, stored, findings, exact=question.marks_text)
    reader = AnswerReader(question, table, options)
    column = _answer_column(table, options, question)
    values: dict[str, Value] = {}
    rows: dict[str, int] = {}
    count = 0
    for (row, cells), id_, _, length in register.rows(
        [table.columns[column], *table.answer_columns, "votes"]
    ):
        count += 1
        try:
            value = reader.read(cells[column], length)
            if value is None:
                findings.tally(row, "Rows without an answer, which give no gold item")
            elif id_ not in values:
                values[id_], rows[id_] = value, row
            elif values[id_] == value:
                findings.tally(row, "Rows that repeat an earlier one, and count once")
            else:
                raise Invalid(f"The document {quote(id_)} has another answer in {findings.place(rows[id_])}.")
        except Invalid as error:
            findings.problem(row, str(error))
    register.conclude(count)
    if not values:
        raise Invalid("Every answer in the file is missing.", field="file")
    return GoldFile(register.new, values, register.context, register.notes)


def read_predictions(
    table: Table, options: Options, question: Question | None, stored: StoredTexts, extras: Sequence[str] = ()
) -> PredictionsFile:
    """Every row needs a value and a stored document, which may come again only with other `extras`.

    Without a `question`, values are the names of clusters: any text. Whether the rows cover what they should,
    even if there are none, is for the caller to say.
    """
    findings = Findings()
    exact = question is not None and question.marks_text
    register = Register(table, options, stored, findings, exact=exact, creating=False)
    reader = question and AnswerReader(question, table, options)
    scores = _ScoreReader(table, question)
    # Predictions may carry the gold along under the question's key, so here `label` comes first.
    column = None if options.answers or not table.may_answer("label") else table.find("label")
    column = _answer_column(table, options, question) if column is None else column
    extra_columns = [table.find(name) for name in extras]
    predictions = []
    rows: dict[object, int] = {}
    for (row, cells), id_, _, length in register.rows(table.columns):
        try:
            value = reader.read(cells[column], length) if reader else _cluster(cells[column])
            if value is None:
                hint = " For none, write []." if question and question.may_be_empty else ""
                raise Invalid(f"There is no prediction for the document {quote(id_)}.{hint}")
            others = tuple(
                None if at is None or is_empty(cells[at]) else spelling(cells[at]) for at in extra_columns
            )
            if (first := rows.setdefault((id_, *others), row)) != row:
                raise Invalid(f"The document {quote(id_)} is in {findings.place(first)} too.")
            predictions.append(Prediction(row, id_, value, scores.read(cells), others))
        except Invalid as error:
            findings.problem(row, str(error))
    if findings.problems:
        raise findings.refusal()
    return PredictionsFile(predictions, register.notes)


def _cluster(cell: object) -> str | None:
    name = name_in(cell, "cluster")
    return None if name in ("nan", "NaN") else name


def _answer_column(table: Table, options: Options, question: Question | None) -> int:
    if question is None:
        return table.require(next(iter(options.answers.values()), "label"), "the clusters")
    if name := options.answers.get(question.key):
        return table.require(name, f"the question {quote(question.key)}")
    if name == "":
        raise Invalid("Say which column holds the answers.", field="options")
    column = usual_column(table, question, alone=True)
    if column is None:
        raise table.lacks("“label”")
    return column


class _ScoreReader:
    """Reads `score_KEY` columns, or an object in a `scores` column."""

    def __init__(self, table: Table, question: Question | None) -> None:
        categories = question.categories if question else ()
        self._keys = {spelling(c.name): c.key for c in categories} | {
            spelling(c.key): c.key for c in categories
        }
        self._keys |= {category.key: category.key for category in categories}
        self._object = table.find("scores") if categories else None
        self._columns = [
            (self._key(name.strip()[len(SCORE_PREFIX) :]), place)
            for place, name in enumerate(table.columns)
            if categories and fold(name).startswith(SCORE_PREFIX)
        ]

    def read(self, cells: Sequence[Any]) -> dict[str, float] | None:
        if self._object is None:
            with suppress(ValueError):  # Most rows are plain numbers, which this reads far quicker.
                plain = {key: float(str(cells[place])) for key, place in self._columns}
                if math.isfinite(sum(plain.values())):
                    return plain or None
        return {key: _score(cell) for key, cell in self._cells(cells) if not is_empty(cell)} or None

    def _cells(self, cells: Sequence[Any]) -> Iterator[tuple[str, object]]:
        yield from ((key, cells[place]) for key, place in self._columns)
        if self._object is None or is_empty(scores := structure_in(cells[self._object])):
            return
        if not isinstance(scores, dict):
            raise Invalid("The scores must be an object with a number for each category.")
        yield from ((self._key(name), cell) for name, cell in scores.items())

    def _key(self, name: str) -> str:
        if key := self._keys.get(name) or self._keys.get(spelling(name)):
            return key
        raise Invalid(f"There is a score for {quote(name)}, which is not one of the categories.")


def _score(cell: object) -> float:
    try:
        score: float | None = float(cell if isinstance(cell, float | str) else as_text(cell))
    except ValueError:  # Rare, and far slower: a decimal comma, say.
        score = number_in(as_text(cell))
    if score is None or not math.isfinite(score):
        raise Invalid(f"The score {quote(cell)} is not a number.")
    return score
