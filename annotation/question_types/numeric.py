import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from annotation.errors import Invalid, quote
from annotation.question_types.base import Part, Question, setting

NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
GROUPED = re.compile(r"[+-]?\d{1,3}(?:([ ,.'’])\d{3})(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
COMMA_BEFORE_THREE_DIGITS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
ROUNDING = 1e-9
LARGEST = 1e15
MOST_CODES = 20


def number_in(cell: str) -> float | None:
    """
    >>> number_in(" −0,5 "), number_in("1e3"), number_in("1.200,5"), number_in("1,200.5"), number_in("nan")
    (-0.5, 1000.0, 1200.5, 1200.5, None)
    """
    text = cell.strip() if cell.isascii() else unicodedata.normalize("NFKC", cell).strip().replace("−", "-")
    if not NUMBER.fullmatch(text):
        if not (grouped := GROUPED.fullmatch(text)):
            return None
        text = text.replace(grouped[1], "")
    return float(text.replace(",", "."))


@dataclass(frozen=True, kw_only=True)
class Numeric(Question):
    """The value is a number within the scale.

    `step` paces the widget and doesn't bind values: gold means and predictions fall between steps.
    """

    type = "numeric"
    title = "Number"
    description = "Annotators type a number, or set a slider."

    min: float = setting(0, "Lowest")
    max: float = setting(100, "Highest")
    step: float | None = setting(None, "Step", "Leave empty to allow any number.")
    tolerance: float = setting(0, "Tolerance", "Answers this close to each other count as agreeing.")

    def __post_init__(self) -> None:
        if self.categories:
            raise Invalid("A number has no categories.")
        if not -LARGEST < self.min < self.max < LARGEST:
            raise Invalid("The lowest value must be below the highest, and both within ±10¹⁵.")
        if self.step is not None and not 0 < self.step <= self.max - self.min:
            raise Invalid("The step must be above zero and no larger than the scale.")
        if not 0 <= self.tolerance < math.inf:
            raise Invalid("The tolerance must be zero or more.")

    @classmethod
    def suits(cls, column: str, cells: Sequence[str]) -> bool:
        """Even with a few cells that are no number: those are better refused than made categories."""
        numbers = [number for number in map(number_in, cells) if number is not None]
        return len(numbers) > len(cells) / 2 and (
            len(set(numbers)) > MOST_CODES or any(n % 1 for n in numbers)
        )

    @classmethod
    def propose(cls, key: str, cells: Sequence[str]) -> Self:
        """Unless another cell shows what a comma means, the scale holds 1200 too, so `1,200` is refused."""
        commas = [text for cell in cells if "," in (text := cell.strip().replace("−", "-"))]
        unclear = [text for text in commas if COMMA_BEFORE_THREE_DIGITS.fullmatch(text)]
        if not any(NUMBER.fullmatch(text) for text in set(commas).difference(unclear)):
            cells = [*cells, *(text.replace(",", "") for text in unclear)]
        numbers = [n for n in map(number_in, cells) if n is not None and abs(n) < LARGEST - 2] or [0]
        lowest = math.floor(min(numbers))
        return cls(key=key, min=lowest, max=max(math.ceil(max(numbers)), lowest + 1))

    @classmethod
    def mentions(cls, cell: str) -> list[str]:
        return []

    def clean(self, value: object, *, length: int) -> float:
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise Invalid(f"{quote(value)} is not a number.")
        if not self.min <= value <= self.max:
            raise Invalid(f"{quote(value)} is outside the scale from {self.min:.15g} to {self.max:.15g}.")
        return int(value) if value == int(value) else value

    def read(self, cell: object, *, length: int) -> float:
        if not isinstance(cell, str):
            return self.clean(cell, length=length)
        text, number = cell.strip().replace("−", "-"), number_in(cell)
        if number is None:
            raise Invalid(f"{quote(cell)} is not a number.")
        if COMMA_BEFORE_THREE_DIGITS.fullmatch(text) and self.min <= int(text.replace(",", "")) <= self.max:
            decimal, whole = text.replace(",", "."), text.replace(",", "")
            raise Invalid(f"{quote(cell)} could be {decimal} or {whole}. Write the one that you mean.")
        return self.clean(number, length=length)

    def parts(self, value: float) -> list[Part]:
        return [Part(f"{round(value, 4):.15g}")]

    def keys_in(self, value: float) -> list[str]:
        return []

    def rekey(self, value: float, keys: Mapping[str, str]) -> float:
        return value

    @property
    def leeway(self) -> float:
        return self.tolerance + ROUNDING

    def agree(self, values: Sequence[float]) -> bool:
        return max(values) - min(values) <= self.leeway
