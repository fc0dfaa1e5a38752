"""What the first rows of a file show of each column."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median

from annotation.files import column_names
from annotation.files.table import Table
from annotation.files.writers import as_text
from annotation.names import fold
from annotation.question_types.categorical import spelling
from annotation.question_types.numeric import number_in

SAMPLE_ROWS = 2_000
SAMPLE_CELL = 300
MOST_CODES = 10
NOT_AN_ANSWER = re.compile(r"(^|[\W_])(id|at|time|date|timestamp|duration|confidence|notes?)$")
INDEX = re.compile(r"column a|unnamed: \d+(\.\d+)?|index|x|\.\.\.1")
"""What pandas' index and R's row names are called, once saved or read again."""
CHAT = re.compile(r"""\[\s*\{\s*["'](role|content|from|speaker|author)["']""")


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
