"""A first guess at what a file's columns are, for a person to confirm or correct."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from annotation.errors import Ambiguous, Reading, quote
from annotation.files import column_names
from annotation.files.annotator_columns import GOLD_WORDS, propose_annotators
from annotation.files.answers import usual_column
from annotation.files.layout import wide_columns
from annotation.files.options import Options
from annotation.files.sampled_columns import SampledColumn, sample
from annotation.files.table import Table
from annotation.names import fold
from annotation.question_types import Question
from annotation.question_types.preference import REPLY_WORDS, SYSTEM_WORDS, Preference, paired_columns
from annotation.question_types.registry import key_for

SHORTEST_PROSE = 20
GOLD = re.compile(rf"(^|[\W_])({GOLD_WORDS})(label)?($|[\W_\d])")
TURK_ANSWER = "Answer."


def propose_document_columns(
    table: Table, columns: Sequence[SampledColumn], options: Options, questions: Sequence[Question] = ()
) -> Options:
    """The options with the id and the text filled in, unless they were chosen already.

    In a file of answers, short phrases are more likely to be answers. So is a column that is named after
    one of the `questions`, however long its phrases are.
    """
    answers = {*map(fold, table.all_answer_columns), *(fold(name) for _, name in options.all_answers)}
    answers |= {fold(column.name) for place, column in enumerate(columns) if place == table.file_column}
    columns = [column for column in columns if fold(column.name) not in answers]
    id_ = _called(columns, column_names.IDS) if options.id is None else options.id
    chats = [column.name for column in columns if column.has_chats]
    usual = [table.text_column, *(name for name in column_names.CHATS if name in map(fold, chats))]
    if paired_columns(table.columns, REPLY_WORDS):
        usual += column_names.PROMPTS
    text = _called(columns, [*usual, *column_names.TEXTS, *chats]) if options.text is None else options.text
    if text is None:
        shortest, answering = 1 if table.only_documents else SHORTEST_PROSE, _named_after(table, questions)
        texts = [column for column in columns if column.prose >= shortest and column.name not in answering]
        # A task's title or instruction is the same in every row.
        longest = max(texts, key=lambda column: (len(column.values) > 1, column.prose), default=None)
        if table.only_documents and len(columns) == 1:
            longest = columns[0]
        text = longest.name if longest and longest.name != id_ else ""
    if id_ is None:
        others = [c for c in columns if c.name != text and fold(c.name) not in column_names.ANNOTATORS]
        named = [c.name for c in others if re.search(r"(^|[\W_])(id|no|nr|number)\.?$", fold(c.name))]
        long = _called(columns, column_names.ANNOTATORS)
        leading = [c for c in others if not (long and c.is_index)][:1]
        first = [c.name for c in leading if not text and (long or _tells_rows_apart(c, others[1:]))]
        id_ = next(iter(named + first), "")
    return replace(options, id=id_, text=text)


def _named_after(table: Table, questions: Sequence[Question]) -> set[str]:
    """The columns with a question's key or wording for a name, alone or after an annotator's."""
    names = {fold(name) for question in questions for name in (question.key, question.name)}
    wide = {column for fields in wide_columns(table).values() for f, column in fields.items() if f in names}
    return wide | {column for column in table.columns if fold(column) in names}


def _tells_rows_apart(column: SampledColumn, others: Sequence[SampledColumn]) -> bool:
    """Measurements differ in every row too. They have fractions as the next column has, or its name."""
    if len(column.values) < len(column.cells):
        return False
    if not others or column.is_index:
        return True
    if (column.has_fractions and others[0].has_fractions) or column.stem == others[0].stem:
        return False
    if column.numbers != sorted(column.numbers) and column.lies_among(others[0]):
        readings = Reading(column.name, "The documents’ ids"), Reading("", "An annotator’s answers")
        raise Ambiguous(f"What are the numbers in the column {quote(column.name)}?", "id", *readings)
    return True


def propose_label_columns(
    table: Table, options: Options, questions: Sequence[Question] = (), *, wide: bool | None = None
) -> Options:
    """Also whose answers are where. Without `questions`, keys are made up from the columns' names.

    `wide` says whether there is a column per annotator, if that is known.
    """
    columns = sample(table)
    options = propose_document_columns(table, columns, options, questions)
    if options.annotators:
        return options
    files = None if table.file_column is None else table.columns[table.file_column]
    named = _called(columns, column_names.ANNOTATORS) if options.annotator is None else options.annotator
    annotator = "" if wide else named or ("" if wide_columns(table) else files) or ""
    taken = {fold(name or "") for name in (options.id, options.text, annotator, files, *column_names.HISTORY)}
    taken |= {fold(name) for names in table.category_columns.values() for name in names}
    rest = [column for column in columns if fold(column.name) not in taken]
    if not annotator and wide is not False and not table.all_answer_columns:
        annotators = propose_annotators(table, rest, questions)
        if annotators or wide:
            return replace(options, annotator="", answers={}, annotators=annotators)
    pairs = _paired_columns(table, rest)
    rest = [column for column in rest if column.name not in pairs]
    documents = next((column.cells for column in columns if column.name == (options.id or options.text)), ())
    answers = options.answers or _answers(table, rest, questions, documents)
    return replace(options, annotator=annotator, answers=answers)


def _paired_columns(table: Table, columns: Sequence[SampledColumn]) -> list[str]:
    """In a file of votes, those of the replies and their systems. They may vary, but are no answers."""
    if Preference.suits_table(table.columns) and any(Preference.suits(c.name, [*c.values]) for c in columns):
        return [
            name for words in (REPLY_WORDS, SYSTEM_WORDS) for name in paired_columns(table.columns, words)
        ]
    return []


def propose_gold_columns(table: Table, options: Options, question: Question) -> Options:
    """Also the one column of answers: beside those of the annotators, it is the one with their verdict."""
    columns = sample(table)
    options = propose_document_columns(table, columns, options)
    rest = [column for column in columns if column.name not in (options.id, options.text)]
    verdicts = [column for column in rest if GOLD.search(fold(column.name)) and column.may_hold_answers]
    return replace(options, answers=_answers(table, verdicts or rest, [question]))


def propose_reply_columns(table: Table, options: Options, *, wide: bool = False) -> Options:
    """The options with the prompts, the systems and the replies filled in, unless they were chosen already.

    With `wide`, a file that names no systems is taken to have one's replies in each column of prose.
    """
    # A column called `prompt` or `model` often holds numbers, and another what these stand for.
    columns = sample(table)
    worded = [column for column in columns if not all(map(str.isdecimal, column.values))]

    def called(names: Sequence[str], *taken: str) -> str:
        found = (_called((c for c in some if c.name not in taken), names) for some in (worded, columns))
        return next(filter(None, found), "")

    text = (
        called([*column_names.PROMPTS, *column_names.CHATS, "text"]) if options.text is None else options.text
    )
    replies = options.replies or list(filter(None, [called(REPLY_WORDS, text)]))
    system = options.system
    if system is None:
        system = "" if len(replies) > 1 else called(column_names.SYSTEMS, text, *replies)
    if wide and not system and not options.replies:
        replies = [c.name for c in columns if c.name != text and c.prose >= SHORTEST_PROSE]
    return replace(options, id="", text=text, system=system, replies=replies)


def _answers(
    table: Table,
    columns: Sequence[SampledColumn],
    questions: Sequence[Question],
    documents: Sequence[str] = (),
) -> dict[str, str]:
    """For a row per label. Answers differ between the rows of one document, as its metadata doesn't."""
    columns = [column for column in columns if table.may_answer(column.name)]
    by_name = {q.key: name for q in questions if (name := _called(columns, [q.key, q.name]))}
    if table.answer_columns:
        places = {q.key: usual_column(table, q, questions) for q in questions if q.key not in by_name}
        by_name |= {key: table.columns[place] for key, place in places.items() if place is not None}
    if by_name:
        return by_name
    columns = [column for column in columns if column.name.startswith(TURK_ANSWER)] or columns
    possible = [column for column in columns if column.may_hold_answers]
    called = _called(columns, column_names.ANSWERS)
    varied = [
        c.name for c in possible if len(set(zip(documents, c.cells, strict=False))) > len(set(documents))
    ]
    declared = [*table.answer_columns, *table.category_columns]
    names = list(dict.fromkeys(filter(None, [*declared, None if declared else called, *varied])))
    names = names or [column.name for column in possible[-1:]]
    if not questions:
        return {key_for(name): name for name in names}
    return {questions[0].key: names[0]} if names and len(questions) == 1 else {}


def _called(columns: Iterable[SampledColumn], names: Iterable[str]) -> str | None:
    by_name = {fold(column.name): column.name for column in columns}
    return next((by_name[fold(name)] for name in names if fold(name) in by_name), None)
