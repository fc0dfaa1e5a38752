"""A file of labels read with no project behind it: the file itself supplies the questions."""

from dataclasses import dataclass, replace
from pathlib import Path

from annotation.errors import Ambiguous, Invalid, Reading, quote
from annotation.files.labels import LabelsFile, read_labels
from annotation.files.options import Options
from annotation.files.proposal import propose_label_columns
from annotation.files.reader import read_table
from annotation.files.stored import NOTHING_STORED, StoredDocuments
from annotation.files.survey import USUAL_MISSING, Design, count_values, design_questions, with_missing
from annotation.files.table import Table, listed
from annotation.question_types import Question
from annotation.question_types.categorical import spelling

ROW = "row number"


class DocumentsWithoutTexts(StoredDocuments):
    """For a file of bare ids, each of which stands for a document whose text is unknown."""

    def texts(self, ids: list[str]) -> dict[str, str]:
        return dict.fromkeys(ids, "")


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
    questions, options = design_questions(counts, options, dict.fromkeys(counts, design), table)
    _ask_about_slips(questions, options)
    points = set(map(spelling, design.order))
    for question in questions:
        if design.order and (others := [c.key for c in question.categories if spelling(c.key) not in points]):
            raise Invalid(f"The file has {quote(others[0])}, which is not among the points of the scale.")
    stored = NOTHING_STORED if options.text else DocumentsWithoutTexts()
    labels = read_labels(table, options, questions, stored)
    notes = _reading(options, questions)
    keys = {category.key for question in questions for category in question.categories}
    if guess_missing and (marks := sorted(key for key in keys if spelling(key) in USUAL_MISSING)):
        notes.append(f"Read as categories, unless --missing names them: {listed(marks)}.")
    return LabelledFile(questions, labels, [*notes, *labels.notes])


def _ask_about_slips(questions: list[Question], options: Options) -> None:
    """No page lists the values here for someone to merge, so "yes." would disagree with "yes" unseen."""
    slips: dict[str, dict[str, str]] = {}
    for question in questions:
        keys = {spelling(category.key): category.key for category in question.categories}
        for plain, key in keys.items():
            if (meant := keys.get(plain.rstrip(".,;"), key)) != key and key not in options.aliases_for(
                question.key
            ):
                slips.setdefault(question.key, {})[key] = meant
    if values := [slip for own in slips.values() for slip in own]:
        given = {key: meanings for key, meanings in options.categories.items() if meanings}
        merged = {key: {**given.get(key, {}), **own} for key, own in slips.items()}
        apart = {key: given.get(key, {}) | {slip: slip for slip in own} for key, own in slips.items()}
        raise Ambiguous(
            f"Some values differ from others only in their last mark: {listed(values)}.",
            "categories",
            Reading(given | merged, "They are the same categories"),
            Reading(given | apart, "They are categories of their own"),
        )


def _numbered(table: Table) -> Table:
    """A bare matrix of ratings, in which each row is a document."""
    return replace(
        table,
        columns=[*table.columns, ROW],
        rows=lambda findings: ((number, [*cells, number]) for number, cells in table.rows(findings)),
    )


def _reading(options: Options, questions: list[Question]) -> list[str]:
    documents = f"Documents are told apart by {quote(options.id or options.text)}"
    if options.annotators:
        columns = [column for answers in options.annotators.values() for column in answers.values()]
        layout = f"{documents}, with a column per annotator: {', '.join(map(quote, columns))}."
    else:
        answers = ", ".join(map(quote, options.answers.values()))
        annotators = quote(options.annotator) if options.annotator else "their files"
        layout = f"{documents} and annotators by {annotators}; the answers are in {answers}."
    missing = sorted({value for question in questions for value in options.missing_for(question.key)})
    return [layout, *([f"Read as missing: {', '.join(map(quote, missing))}."] if missing else [])]
