"""A first guess at what a file's columns are, for a person to confirm or correct."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from statistics import median

from annotation.errors import Ambiguous, Reading, quote
from annotation.files import column_names
from annotation.files.answers import usual_column
from annotation.files.layout import wide_columns
from annotation.files.options import Options
from annotation.files.table import Table, listed
from annotation.files.writers import as_text
from annotation.names import fold
from annotation.question_types import Question
from annotation.question_types.categorical import spelling
from annotation.question_types.columns import Column
from annotation.question_types.numeric import number_in
from annotation.question_types.preference import REPLY_WORDS, SYSTEM_WORDS, Preference, paired_columns
from annotation.question_types.registry import key_for

SAMPLE_ROWS = 2_000
SAMPLE_CELL = 300
SHORTEST_PROSE = 20
MOST_COMPARED = 50
MOST_CODES = 10
GOLD_WORDS = r"final|gold(en)?|consensus|adjud[a-z]*|truth|major(ity)?"
GOLD = re.compile(rf"(^|[\W_])({GOLD_WORDS})(label)?($|[\W_\d])")
VERDICT = re.compile(
    rf"(^|[\W_])({GOLD_WORDS}|ties?|tie_?break(er)?|(dis)?agree(d|ment)?|mean|average|median|total)(label)?($|[\W_\d])"
)
A_PROPERTY = re.compile(r"(is|has)[ _]")
FEWEST_COMPARED = 10
CHANCE, CLEARLY_ABOVE_CHANCE = 0.15, 0.3
NOT_AN_ANSWER = re.compile(r"(^|[\W_])(id|at|time|date|timestamp|duration|confidence|notes?)$")
INDEX = re.compile(r"column a|unnamed: \d+(\.\d+)?|index|x|\.\.\.1")
"""What pandas' index and R's row names are called, once saved or read again."""
CHAT = re.compile(r"""\[\s*\{\s*["'](role|content|from|speaker|author)["']""")
TURK_ANSWER = "Answer."
AFFIXED = (re.compile(r"(.+)[ _.:-]([^ _.:-]+)"), re.compile(r"([^ _.:-]+)[ _.:-](.+)"))


@dataclass(frozen=True)
class SampledColumn:
    """A column, as far as the first rows show it."""

    name: str
    cells: Sequence[str]

    @cached_property
    def values(self) -> Counter[str]:
        return Counter(filter(None, self.cells))

    @cached_property
    def numbers(self) -> list[float]:
        """The distinct ones, in the order of the rows."""
        return [number for number in map(number_in, self.values) if number is not None]

    @cached_property
    def has_fractions(self) -> bool:
        return any(number % 1 for number in self.numbers)

    @cached_property
    def is_measured(self) -> bool:
        """Whether its values are measurements, and not codes."""
        return 2 * len(self.numbers) > len(self.values) and (
            len(self.numbers) > MOST_CODES or self.has_fractions
        )

    def lies_among(self, other: "SampledColumn") -> bool:
        both = self.numbers and other.numbers
        return bool(both) and min(other.numbers) <= median(self.numbers) <= max(other.numbers)

    @cached_property
    def words(self) -> set[str]:
        return set().union(*self._words_of.values())

    @cached_property
    def _words_of(self) -> dict[str, set[str]]:
        return {value: set(re.findall(r"\w+", spelling(value))) for value in self.values}

    def mostly(self, holds: Callable[[str], bool]) -> bool:
        """Whether this holds for half of its filled cells. A few stray remarks make no difference."""
        return (
            2 * sum(count for value, count in self.values.items() if holds(value)) >= self.values.total() > 0
        )

    def speaks_like(self, other: "SampledColumn") -> bool:
        if self.is_measured or other.is_measured:
            return other.is_measured and (self.is_measured or self.lies_among(other))
        return self.mostly(lambda value: set() < self._words_of[value] <= other.words)

    @cached_property
    def is_index(self) -> bool:
        distinct = len(self.values) == len(self.cells) and all(map(str.isdecimal, self.values))
        return distinct and bool(INDEX.fullmatch(fold(self.name)))

    @property
    def has_chats(self) -> bool:
        return any(map(CHAT.match, self.values))

    @cached_property
    def stem(self) -> str:
        return re.sub(r"\d+", "", fold(self.name))

    def resembles(self, other: "SampledColumn") -> bool:
        return self.speaks_like(other) or other.speaks_like(self)

    @property
    def prose(self) -> float:
        """The mean length of its values, counting only those that read like text."""
        texts = (value for value in self.values if (" " in value or not value.isascii()) and value[0] != "[")
        return sum(sum(map(str.isalpha, text)) for text in texts) / max(len(self.values), 1)

    @property
    def is_bookkeeping(self) -> bool:
        name = fold(self.name)
        return (
            self.is_index
            or self.has_chats
            or name in column_names.DETAILS
            or bool(NOT_AN_ANSWER.search(name))
        )

    @cached_property
    def may_hold_answers(self) -> bool:
        if not self.values or self.is_bookkeeping:
            return False
        structured = all(value[0] == "[" or number_in(value) is not None for value in self.values)
        return structured or len(self.values) <= max(10, len(self.cells) / 3)


def sample(table: Table) -> list[SampledColumn]:
    cells = [[as_text(cell)[:SAMPLE_CELL].strip() for cell in row] for row in table.head(SAMPLE_ROWS)]
    return [SampledColumn(name, [row[place] for row in cells]) for place, name in enumerate(table.columns)]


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
        annotators = _wide(table, rest, questions)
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


def _wide(
    table: Table, columns: Sequence[SampledColumn], questions: Sequence[Question]
) -> dict[str, dict[str, str]]:
    keys = {fold(question.key): question.key for question in questions}
    own = {
        name: {field: column for field, column in fields.items() if field not in column_names.DETAILS}
        for name, fields in wide_columns(table).items()
    }
    columns = [
        c
        for c in columns
        if not (c.is_bookkeeping or VERDICT.search(fold(c.name)) or A_PROPERTY.match(fold(c.name)))
    ]
    shared = len(own) > 1 and set.intersection(*map(set, own.values()))
    grids = [
        {
            name: {keys.get(fold(f), key_for(f)): c for f, c in fields.items() if fold(f) in keys or not keys}
            for name, fields in grid.items()
        }
        for grid in ([own] if shared else _grids([c for c in columns if c.may_hold_answers], questions))
    ]
    if len(grids := [grid for grid in grids if all(grid.values())]) > 1:
        readings = (Reading(grid, listed(list(grid))) for grid in grids)
        raise Ambiguous("Who are the annotators?", "annotators", *readings)
    if grids:
        return grids[0]
    alike = _alike(columns, questions)
    key = questions[0].key if questions else "label"
    everyone = {column.name: {key: column.name} for column in alike} if len(alike) > 1 else {}
    if doubtful := [column.name for column in alike if _may_be_metadata(column, alike)]:
        others = {name: answers for name, answers in everyone.items() if name not in doubtful}
        raise Ambiguous(
            f"The values in {listed(doubtful)} look like answers, but not like those of the others.",
            "annotators",
            Reading(others, f"They are metadata, and the annotators are {listed(list(others))}"),
            Reading(everyone, "They are annotators too"),
        )
    return everyone


def _grids(
    columns: Sequence[SampledColumn], questions: Sequence[Question]
) -> list[dict[str, dict[str, str]]]:
    """The readings of `ana_topic`, `ana_tone`, `ben_topic` and `ben_tone`, with either word first."""
    for pattern in AFFIXED:
        pairs = {found.groups(): column for column in columns if (found := pattern.fullmatch(column.name))}
        firsts, seconds = _group(pairs), _group({(b, a): column for (a, b), column in pairs.items()})
        if min(len(firsts), len(seconds)) > 1 and all(len(each) == len(seconds) for each in firsts.values()):
            # Only the columns of one question all have like values.
            people = [way for way in (firsts, seconds) if questions or not all(map(_are_alike, way.values()))]
            return [
                {name: {field: c.name for field, c in fields.items()} for name, fields in way.items()}
                for way in people or (firsts, seconds)
            ]
    return []


def _group(pairs: Mapping[tuple[str, ...], SampledColumn]) -> dict[str, dict[str, SampledColumn]]:
    groups: dict[str, dict[str, SampledColumn]] = defaultdict(dict)
    for (first, second), column in pairs.items():
        groups[first][second] = column
    return {name: group for name, group in groups.items() if len(group) > 1}


def _are_alike(columns: Mapping[str, SampledColumn]) -> bool:
    return all(one.resembles(other) for one, other in pairwise(columns.values()))


def _alike(columns: Sequence[SampledColumn], questions: Sequence[Question]) -> list[SampledColumn]:
    """The columns that answer the question, or else the largest group with like names or values."""
    for question in questions[:1]:
        reader = question.reader(Column())
        fitting = [
            c for c in columns if c.mostly(reader.can_read) and (question.categories or c.may_hold_answers)
        ]
        if fitting:
            return fitting
    possible = [column for column in columns if column.may_hold_answers]
    kin = (
        [
            c
            for c in columns
            if c.speaks_like(one) or (c.may_hold_answers and (one.speaks_like(c) or one.stem == c.stem))
        ]
        for one in reversed(possible[:MOST_COMPARED])
    )
    group = max(kin, key=len, default=[])
    stems = {column.stem for column in group}
    return [column for column in columns if column.values and column.stem in stems]


def _may_be_metadata(column: SampledColumn, group: Sequence[SampledColumn]) -> bool:
    """Nothing in its name ties it to the others. They measure, or agree as it does with none of them."""
    others = [other for other in group[:MOST_COMPARED] if other is not column]
    if any(other.stem == column.stem for other in others):
        return False
    if not column.is_measured and any(other.is_measured for other in others):
        return True
    own = [kappa for other in others if (kappa := _kappa(column, other)) is not None]
    theirs = (_kappa(one, other) or 0 for one, other in pairwise(others))
    return bool(own) and sum(own) / len(own) < CHANCE and any(k > CLEARLY_ABOVE_CHANCE for k in theirs)


def _kappa(one: SampledColumn, other: SampledColumn) -> float | None:
    pairs = [(fold(a), fold(b)) for a, b in zip(one.cells, other.cells, strict=True) if a and b]
    if len(pairs) < FEWEST_COMPARED or one.is_measured:
        return None
    first, second = (Counter(side) for side in zip(*pairs, strict=True))
    chance = sum(count * second[value] for value, count in first.items()) / len(pairs) ** 2
    return None if chance == 1 else (sum(a == b for a, b in pairs) / len(pairs) - chance) / (1 - chance)
