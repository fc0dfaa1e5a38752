"""A file of labels read with no project behind it: the file itself supplies the questions."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from annotation.errors import Invalid, quote
from annotation.files.column_names import DETAILS, USUAL
from annotation.files.documents import nothing_stored
from annotation.files.labels import LabelsFile, read_labels
from annotation.files.limits import MAX_TEXT
from annotation.files.options import Options
from annotation.files.proposal import propose_label_columns, sample
from annotation.files.reader import read_table
from annotation.files.survey import USUAL_MISSING, Design, count_values, design_questions, with_missing
from annotation.files.table import Table, listed
from annotation.names import fold
from annotation.question_types import Question
from annotation.question_types.categorical import spelling
from annotation.question_types.numeric import number_in

ROW = "row number"
LETTER = re.compile(r" \([A-Z]+\)$")
"""What tells columns of one name apart."""


@dataclass(frozen=True)
class LabelledFile:
    questions: list[Question]
    labels: LabelsFile
    notes: list[str]
    """With all that was guessed, since nobody has confirmed it."""


def read_standalone(path: Path, options: Options, design: Design, *, guess_missing: bool) -> LabelledFile:
    table = read_table(path, path.name, options)
    if table.divisible:  # Plain text has no labels, so a `.txt` file can only be meant as a table.
        table = read_table(path, f"{path.stem}.tsv", options)
    if options.header_row is None and not options.annotators and _may_lack_a_header(table):
        raise Invalid(
            f"The first row could be answers or names: {listed(table.columns)}. "
            "Say --header-row 0 if there is no header, or else give its row."
        )
    options = propose_label_columns(table, options)
    if options.annotators and not options.id and not options.text:
        table, options = _numbered(table), replace(options, id=ROW)
    counts = count_values(table, options)
    if not counts:
        raise table.lacks("that looks like answers")
    if guess_missing:
        options = with_missing(options, counts)
    for cells in counts.values():
        cells.update(design.order)  # A point that nobody used is part of the scale all the same.
    questions, options = design_questions(counts, options, dict.fromkeys(counts, design))
    points = set(map(spelling, design.order))
    for question in questions:
        if design.order and (others := [c.key for c in question.categories if spelling(c.key) not in points]):
            raise Invalid(f"The file has {quote(others[0])}, which is not among the points of the scale.")
    any_text = "." * MAX_TEXT  # Without texts, there is no end that a span could be past.
    stored = nothing_stored if options.text else lambda ids: dict.fromkeys(ids, any_text)
    labels = read_labels(table, options, questions, stored)
    notes = [*_reading(options, questions), *_unread(table, options)]
    keys = {category.key for question in questions for category in question.categories}
    if guess_missing and (marks := sorted(key for key in keys if spelling(key) in USUAL_MISSING)):
        notes.append(f"Read as categories, unless --missing names them: {listed(marks)}.")
    return LabelledFile(questions, labels, [*notes, *labels.notes])


def _may_lack_a_header(table: Table) -> bool:
    """Matrices of ratings often do. The first column may hold ids, so it shows nothing."""
    if len(table.columns) < 2 or USUAL.intersection(map(fold, table.columns)):
        return False
    values = {spelling(value) for column in sample(table)[1:] for value in column.values}
    numeric = any(number_in(value) is not None for value in values)
    names = (spelling(LETTER.sub("", name)) for name in table.columns[1:])
    return all(name in values or (numeric and number_in(name) is not None) for name in names)


def _numbered(table: Table) -> Table:
    """A bare matrix of ratings, in which each row is a document."""
    return replace(
        table,
        columns=[*table.columns, ROW],
        rows=lambda findings: ((number, [*cells, number]) for number, cells in table.rows(findings)),
    )


def _unread(table: Table, options: Options) -> list[str]:
    """An annotator or a question that the guess has missed would be among these."""
    answers = [name for _, name in options.all_answers]
    used = {fold(name or "") for name in (options.id, options.text, options.annotator, *answers, *DETAILS)}
    names = [name for name in table.columns if fold(name) not in used]
    return [f"Columns that were not read as answers: {listed(names)}."] if names else []


def _reading(options: Options, questions: list[Question]) -> list[str]:
    documents = f"Documents are told apart by {quote(options.id or options.text)}"
    if options.annotators:
        columns = [column for answers in options.annotators.values() for column in answers.values()]
        layout = f"{documents}, with a column per annotator: {', '.join(map(quote, columns))}."
    else:
        answers = ", ".join(map(quote, options.answers.values()))
        layout = f"{documents} and annotators by {quote(options.annotator)}; the answers are in {answers}."
    missing = sorted({value for question in questions for value in options.missing_for(question.key)})
    return [layout, *([f"Read as missing: {', '.join(map(quote, missing))}."] if missing else [])]
