"""A first guess at what a file's columns are, for a person to confirm or correct."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from annotation.files import column_names
from annotation.files.findings import Findings
from annotation.files.layout import wide_columns
from annotation.files.options import Options
from annotation.files.survey import keys_in
from annotation.files.table import Table
from annotation.files.writers import as_text
from annotation.names import fold
from annotation.question_types import Question
from annotation.question_types.numeric import number_in
from annotation.question_types.registry import key_for

SAMPLE_ROWS = 2_000
SAMPLE_CELL = 300
SHORTEST_PROSE = 20
MOST_COMPARED = 50
VERDICT = re.compile(r"(^|[\W_])(major|final|gold|tie|consensus|adjud|agree|truth|mean|average|median|total)")
GOLD = re.compile(r"(^|[\W_])(final|gold|consensus|adjud|truth|major)")
NOT_AN_ANSWER = re.compile(r"(^|[\W_])(id|at|time|date|timestamp|duration|confidence|notes?)$")
INDEX = re.compile(r"column a|unnamed: \d+(\.\d+)?|index|x|\.\.\.1")
"""What pandas' index and R's row names are called, once saved or read again."""
TURK_ANSWER = "Answer."
AFFIXED = (re.compile(r"(.+)[ _.:-]([^ _.:-]+)"), re.compile(r"([^ _.:-]+)[ _.:-](.+)"))


@dataclass(frozen=True)
class Column:
    """A column, as far as the first rows show it."""

    name: str
    cells: Sequence[str]

    @cached_property
    def values(self) -> set[str]:
        return set(self.cells) - {""}

    @cached_property
    def words(self) -> set[str]:
        """What its answers are made of. Numbers with many values all count as the same word."""
        if len(self.values) > 10 and all(number_in(value) is not None for value in self.values):
            return {"#"}
        return {
            word for value in self.values for word in re.findall(r"\w+", re.sub(r"[.,]\d+", "", fold(value)))
        }

    @cached_property
    def is_index(self) -> bool:
        distinct = len(self.values) == len(self.cells) and all(map(str.isdecimal, self.values))
        return distinct and bool(INDEX.fullmatch(fold(self.name)))

    @property
    def stem(self) -> str:
        return re.sub(r"\d+", "", fold(self.name))

    def resembles(self, other: "Column") -> bool:
        return 2 * len(self.words & other.words) >= max(len(self.words), len(other.words))

    @property
    def prose(self) -> float:
        """The mean length of its values, counting only those that read like text."""
        texts = (value for value in self.values if (" " in value or not value.isascii()) and value[0] != "[")
        return sum(sum(map(str.isalpha, text)) for text in texts) / max(len(self.values), 1)

    @property
    def may_hold_answers(self) -> bool:
        if (
            not self.values
            or self.is_index
            or NOT_AN_ANSWER.search(fold(self.name))
            or fold(self.name) in column_names.DETAILS
        ):
            return False
        structured = all(value[0] == "[" or number_in(value) is not None for value in self.values)
        return structured or len(self.values) <= max(10, len(self.cells) / 3)


def sample(table: Table) -> list[Column]:
    rows = islice(table.rows(Findings()), SAMPLE_ROWS)
    cells = [[as_text(cell)[:SAMPLE_CELL].strip() for cell in row] for _, row in rows]
    return [Column(name, [row[place] for row in cells]) for place, name in enumerate(table.columns)]


def propose_document_columns(
    columns: Sequence[Column], options: Options, *, has_text: bool = False
) -> Options:
    """The options with the id and the text filled in, unless they were chosen already.

    Unless the file must have a text, short phrases are more likely to be answers.
    """
    answers = {fold(name) for _, name in options.all_answers}
    columns = [column for column in columns if fold(column.name) not in answers]
    id_ = _called(columns, column_names.IDS) if options.id is None else options.id
    text = _called(columns, column_names.TEXTS) if options.text is None else options.text
    if text is None:
        texts = [column for column in columns if column.prose >= (1 if has_text else SHORTEST_PROSE)]
        # A task's title or instruction is the same in every row.
        longest = max(texts, key=lambda column: (len(column.values) > 1, column.prose), default=None)
        text = longest.name if longest and longest.name != id_ else ""
    if id_ is None:
        others = [c for c in columns if c.name != text and fold(c.name) not in column_names.ANNOTATORS]
        named = [c.name for c in others if re.search(r"(^|[\W_])(id|no|nr|number)\.?$", fold(c.name))]
        long = _called(columns, column_names.ANNOTATORS)
        leading = [c for c in others if not (long and c.is_index)][:1]
        first = [c.name for c in leading if not text and (long or _tells_rows_apart(c, others[1:]))]
        id_ = next(iter(named + first), "")
    return replace(options, id=id_, text=text)


def _tells_rows_apart(column: Column, others: Sequence[Column]) -> bool:
    """Measurements differ in every row too. They have fractions as the next column has, or its name."""
    if len(column.values) < len(column.cells):
        return False
    if not others:
        return True
    fractions = (any((number_in(value) or 0) % 1 for value in c.values) for c in (column, others[0]))
    return not all(fractions) and (column.is_index or column.stem != others[0].stem)


def propose_label_columns(
    table: Table, options: Options, questions: Sequence[Question] = (), *, wide: bool | None = None
) -> Options:
    """Also whose answers are where. Without `questions`, keys are made up from the columns' names.

    `wide` says whether there is a column per annotator, if that is known.
    """
    columns = sample(table)
    options = propose_document_columns(columns, options)
    if options.annotators:
        return options
    annotator = "" if wide else options.annotator or _called(columns, column_names.ANNOTATORS) or ""
    taken = {fold(name or "") for name in (options.id, options.text, annotator, *column_names.HISTORY)}
    rest = [column for column in columns if fold(column.name) not in taken]
    if not annotator and wide is not False:
        annotators = _wide(table, rest, questions)
        if annotators or wide:
            return replace(options, annotator="", answers={}, annotators=annotators)
    documents = next((column.cells for column in columns if column.name == (options.id or options.text)), ())
    answers = options.answers or _answers(table, rest, questions, documents)
    return replace(options, annotator=annotator, answers=answers)


def propose_gold_columns(table: Table, options: Options, question: Question) -> Options:
    """Also the one column of answers: beside those of the annotators, it is the one with their verdict."""
    columns = sample(table)
    options = propose_document_columns(columns, options)
    rest = [column for column in columns if column.name not in (options.id, options.text)]
    verdicts = [column for column in rest if GOLD.search(fold(column.name)) and column.may_hold_answers]
    return replace(options, answers=_answers(table, verdicts or rest, [question]))


def _answers(
    table: Table, columns: Sequence[Column], questions: Sequence[Question], documents: Sequence[str] = ()
) -> dict[str, str]:
    """For a row per label. Answers differ between the rows of one document, as its metadata doesn't."""
    columns = [column for column in columns if table.may_answer(column.name)]
    if by_key := {q.key: name for q in questions if (name := _called(columns, [q.key, q.name]))}:
        return by_key
    columns = [column for column in columns if column.name.startswith(TURK_ANSWER)] or columns
    possible = [column for column in columns if column.may_hold_answers]
    called = _called(columns, column_names.ANSWERS)
    varied = [
        c.name for c in possible if len(set(zip(documents, c.cells, strict=False))) > len(set(documents))
    ]
    names = [*table.answer_columns] or list(dict.fromkeys(filter(None, [called, *varied])))
    names = names or [column.name for column in possible[-1:]]
    if not questions:
        return {key_for(name): name for name in names}
    return {questions[0].key: names[0]} if names and len(questions) == 1 else {}


def _called(columns: Iterable[Column], names: Iterable[str]) -> str | None:
    by_name = {fold(column.name): column.name for column in columns}
    return next((by_name[fold(name)] for name in names if fold(name) in by_name), None)


def _wide(
    table: Table, columns: Sequence[Column], questions: Sequence[Question]
) -> dict[str, dict[str, str]]:
    keys = {fold(question.key): question.key for question in questions}
    own = {
        name: {field: column for field, column in fields.items() if field not in column_names.DETAILS}
        for name, fields in wide_columns(table).items()
    }
    possible = [c for c in columns if c.may_hold_answers and not VERDICT.search(fold(c.name))]
    shared = len(own) > 1 and set.intersection(*map(set, own.values()))
    grid = own if shared else _grid(possible)
    named = {
        name: {keys.get(fold(f), key_for(f)): c for f, c in fields.items() if fold(f) in keys or not keys}
        for name, fields in grid.items()
    }
    if named and all(named.values()):
        return named
    alike = _alike(possible, questions)
    key = questions[0].key if questions else "label"
    return {column.name: {key: column.name} for column in alike} if len(alike) > 1 else {}


def _grid(columns: Sequence[Column]) -> dict[str, dict[str, str]]:
    """Columns such as `ana_topic`, `ana_tone`, `ben_topic` and `ben_tone`, with either word first."""
    for pattern in AFFIXED:
        pairs = {found.groups(): column for column in columns if (found := pattern.fullmatch(column.name))}
        firsts, seconds = _group(pairs), _group({(b, a): column for (a, b), column in pairs.items()})
        if min(len(firsts), len(seconds)) > 1 and all(len(each) == len(seconds) for each in firsts.values()):
            # One question's columns agree with each other more than one annotator's do.
            people = min(
                firsts, seconds, key=lambda groups: sum(map(_agreement, groups.values())) / len(groups)
            )
            return {name: {field: c.name for field, c in fields.items()} for name, fields in people.items()}
    return {}


def _group(pairs: Mapping[tuple[str, ...], Column]) -> dict[str, dict[str, Column]]:
    groups: dict[str, dict[str, Column]] = defaultdict(dict)
    for (first, second), column in pairs.items():
        groups[first][second] = column
    return {name: group for name, group in groups.items() if len(group) > 1}


def _agreement(columns: Mapping[str, Column]) -> int:
    first, second, *_ = columns.values()
    return sum(a == b != "" for a, b in zip(first.cells, second.cells, strict=True))


def _alike(columns: Sequence[Column], questions: Sequence[Question]) -> list[Column]:
    """The columns that are numbered alike, or that answer the question, or that hold the same values."""
    fitting = [c for c in columns for q in questions[:1] if any(keys_in(q, v) is not None for v in c.values)]
    numbered = defaultdict(list)
    for column in fitting or columns:
        numbered[column.stem].append(column)
    if groups := [group for group in numbered.values() if len(group) > 1]:
        return max(reversed(groups), key=len)
    kin = ([other for other in columns if one.resembles(other)] for one in reversed(columns[:MOST_COMPARED]))
    return fitting or max(kin, key=len, default=[])
