"""Two layouts that are turned into the usual one: a row per annotator, and a column per category."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from annotation.errors import Ambiguous, Invalid, Reading, quote
from annotation.files import column_names
from annotation.files.findings import Findings
from annotation.files.formats.headers import unnamed_column
from annotation.files.options import Options
from annotation.files.stored import StoredDocuments
from annotation.files.table import Row, Table, is_empty, listed
from annotation.files.writers import as_text, batched
from annotation.names import fold, letters_of
from annotation.question_types import Question
from annotation.question_types.categorical import spelling

ROWS_SAMPLED = 2_000
IDS_AT_A_TIME = 900
ABOUT_A_RESPONSE = re.compile(
    r"time ?stamp|(start|end|recorded) ?date|duration.*|e-?mail.*|comments?|remarks?|notes?"
)
PEOPLE = re.compile(r"(your |user ?)?name|(participant|respondent|user)([ _]id)?")
AN_ID = re.compile(r".+[ _]id")
PREFIX_END = re.compile(r"[:_./ -]")


def reshaped(table: Table, options: Options, questions: Sequence[Question], stored: StoredDocuments) -> Table:
    if options.annotator_rows or (
        options.annotator_rows is None and _has_annotator_rows(table, options, questions, stored)
    ):
        table = _row_per_label(table, options, questions, stored)
    for key, names in (_category_columns(table, options, questions) | options.category_columns).items():
        table = _with_categories_joined(table, key, names, options, questions) if names else table
    return table


def _has_annotator_rows(
    table: Table, options: Options, questions: Sequence[Question], stored: StoredDocuments
) -> bool:
    """Whether the columns are documents, and none holds documents' ids, texts or answers."""
    names = list(map(fold, table.columns))
    usual = {
        *column_names.IDS,
        *column_names.TEXTS,
        *column_names.CHATS,
        *column_names.ANSWERS,
        *(fold(q.key) for q in questions),
    }
    if options.id or options.text or options.all_answers or usual.intersection(names) or len(names) < 3:
        return False
    place = _annotator_column(table, options)
    people = [as_text(cells[place]) for cells in table.head(IDS_AT_A_TIME)]
    if any(map(AN_ID.fullmatch, names[:place] + names[place + 1 :])):
        return False
    known = stored.known(list(table.columns[:IDS_AT_A_TIME]))
    names_documents = 2 * len(known) > min(len(names), IDS_AT_A_TIME)
    each_once = len(set(people)) == len(people)
    if names[place] in column_names.ANNOTATORS:
        return each_once or names_documents
    if not each_once or table.columns[place] in known:
        return False
    if names_documents:
        return not stored.known(people)
    if PEOPLE.fullmatch(names[place]) and not stored.known(people):
        raise Ambiguous(
            f"Who or what are {listed(people)}?",
            "annotator_rows",
            Reading(True, "Annotators, and each other column is a document"),
            Reading(False, "What was labelled, and the other columns are annotators"),
        )
    return False


def _annotator_column(table: Table, options: Options) -> int:
    """With a row per annotator: the column that is named as theirs, or as people's, or else the first."""
    people = [name for name in table.columns if PEOPLE.fullmatch(fold(name))]
    named = (table.find(name) for name in (options.annotator, *column_names.ANNOTATORS, *people) if name)
    return next((place for place in named if place is not None), 0)


def _row_per_label(
    table: Table, options: Options, questions: Sequence[Question], stored: StoredDocuments
) -> Table:
    """Columns are named by a document's id or, with several questions, `ID:KEY`."""
    annotator = _annotator_column(table, options)
    keys = {fold(question.key): question.key for question in questions}
    documents: dict[str, dict[str, int]] = {}
    for place, name in enumerate(table.columns):
        id_, _, key = name.rpartition(":")
        id_, key = (id_.strip(), keys[fold(key)]) if id_ and fold(key) in keys else (name, "label")
        if place not in (annotator, table.file_column):
            documents.setdefault(id_, {})[key] = place
    known = {id_ for ids in batched(documents, IDS_AT_A_TIME) for id_ in stored.known(ids)}
    left_out = [id_ for id_ in documents if id_ not in known and ABOUT_A_RESPONSE.fullmatch(fold(id_))]
    unused = _unused_columns(table)
    documents = {
        id_: places for id_, places in documents.items() if id_ not in left_out and id_ not in unused
    }
    fields = list(dict.fromkeys(key for places in documents.values() for key in places))

    def rows(findings: Findings) -> Iterator[Row]:
        for number, cells in table.rows(findings):
            for id_, places in documents.items():
                answers = [cells[places[key]] if key in places else None for key in fields]
                yield number, [id_, cells[annotator], *answers]

    notes = [*table.notes, "The file was read as a row per annotator, with a column per document."]
    if left_out:
        notes.append(f"Columns that are no documents, and were left out: {listed(left_out)}.")
    return replace(
        table,
        columns=["id", options.annotator or "annotator", *fields],
        rows=rows,
        notes=notes,
        answer_columns=fields,
        file_column=None,
        annotator_rows=True,
    )


def _unused_columns(table: Table) -> set[str]:
    """Those with neither a name nor a value, as where each row ends in a separator."""
    places = {at for at, name in enumerate(table.columns) if name == unnamed_column(at)}
    for _, cells in table.rows(Findings()) if places else ():
        places = {at for at in places if is_empty(cells[at])}
    return {table.columns[at] for at in places}


def _category_columns(table: Table, options: Options, questions: Sequence[Question]) -> dict[str, list[str]]:
    """For each question without a column of its own, the columns that are named for its categories."""
    found, names = {}, set(map(fold, table.columns))
    if options.annotators or table.answer_columns or (len(questions) == 1 and "label" in names):
        return {}
    for question in questions:
        if question.key in options.answers or fold(question.key) in names:
            continue
        replies = set(map(letters_of, question.reply_fields))
        columns = [c for c in table.columns if _category_of(c, question) and letters_of(c) not in replies]
        if columns and len(columns) >= min(2, len(question.categories)):
            found[question.key] = columns
    return found


def _category_of(column: str, question: Question) -> str | None:
    """The key of the category that a column is named for: by itself, or after the question's key."""
    names = {spelling(name): c.key for c in question.categories for name in (c.key, c.name)}
    name, prefix = fold(column), fold(question.key)
    if name.startswith(prefix) and PREFIX_END.match(name, len(prefix)):
        return names.get(spelling(name[len(prefix) + 1 :])) or names.get(spelling(name))
    return None if name in ("id", "text", "annotator") else names.get(spelling(name))


def _with_categories_joined(
    table: Table, key: str, names: Sequence[str], options: Options, questions: Sequence[Question]
) -> Table:
    """Adds a column under the question's key, which lists the categories that each row has marked."""
    question = next((question for question in questions if question.key == key), None)
    places = {table.require(name, f"a category of {quote(key)}"): name for name in names}
    categories = {at: (question and _category_of(name, question)) or name for at, name in places.items()}
    missing = set(map(spelling, options.missing_for(key))) | column_names.NOT_GIVEN
    sample = (cells[at] for cells in table.head(ROWS_SAMPLED) for at in places)
    writes_no = any(spelling(cell) in column_names.NO for cell in sample)

    def answer(number: int, cells: Sequence[object], findings: Findings) -> list[str] | None:
        marks = {
            at: mark
            for at in places
            if not is_empty(cells[at]) and (mark := spelling(cells[at])) not in missing
        }
        if wrong := [at for at, mark in marks.items() if mark not in column_names.YES | column_names.NO]:
            message = f"The column {quote(places[wrong[0]])} takes 1 or 0, not {quote(cells[wrong[0]])}."
            raise Invalid(message, code="not_a_mark")
        if writes_no and not marks:
            return None
        if writes_no and len(marks) < len(places):
            findings.tally(number, "Rows in which a category’s cell has no 1 or 0, and was read as 0")
        return [categories[at] for at, mark in marks.items() if mark in column_names.YES]

    def rows(findings: Findings) -> Iterator[Row]:
        for number, cells in table.rows(findings):
            try:
                yield number, [*cells, answer(number, cells, findings)]
            except Invalid as error:
                findings.refuse(number, error)

    notes = list(table.notes)
    if question and (absent := [c.name for c in question.categories if c.key not in categories.values()]):
        notes.append(f"Categories that have no column, and so were never chosen: {listed(absent)}.")
    unmarked = "A row without any mark looks the same whether nothing applies or it wasn’t labelled."
    return replace(
        table,
        columns=[*table.columns, key],
        rows=rows,
        notes=notes,
        category_columns={**table.category_columns, key: [table.columns[at] for at in places]},
        ambiguous_empty=table.ambiguous_empty if writes_no else unmarked,
    )
