"""What the types with categories share: finding the category that someone meant."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from annotation.errors import Invalid, TooLarge, quote
from annotation.names import fold
from annotation.question_types.base import Category, Part, Question
from annotation.question_types.numeric import number_in

MAX_CATEGORIES = 2_000
KEYS_IN_A_MESSAGE = 8
SPARE_KEYS = ("other", "unused")
"""For a file in which everyone always gave the same answer, since a question needs a choice."""
WHOLE_NUMBER = re.compile(r"\+?(-?\d+)(?:[.,]0+)?")


def spelling(cell: object) -> str:
    """What is left of a category's spelling once spreadsheets and typists have had their way.

    >>> spelling(1.0), spelling("−1,0"), spelling(" Yes ")
    ('1', '-1', 'yes')
    """
    text = fold(str(cell)).replace("−", "-")
    whole = WHOLE_NUMBER.fullmatch(text)
    return unicodedata.normalize("NFKC", whole[1]) if whole else text


def distinct_keys(mentions: Iterable[str]) -> list[str]:
    """A key for each category among these spellings: numbers in their order, then words in theirs.

    >>> distinct_keys(["Yes", "10", "yes ", "no", "2.0", "-1"])
    ['-1', '2', '10', 'no', 'Yes']
    """
    keys: dict[str, str] = {}
    for mention in mentions:
        plain = spelling(mention)
        keys.setdefault(plain, plain if WHOLE_NUMBER.fullmatch(plain) else mention.strip())
    keys.pop("", None)
    order = sorted(keys, key=lambda plain: (math.inf if (n := number_in(plain)) is None else n, plain))
    return [unicodedata.normalize("NFC", keys[plain]) for plain in order]


@dataclass(frozen=True, kw_only=True)
class Categorical(Question):
    fewest_categories = 1

    def __post_init__(self) -> None:
        if len(self.categories) < self.fewest_categories:
            wanted = "a category" if self.fewest_categories == 1 else f"{self.fewest_categories} categories"
            raise Invalid(f"It needs at least {wanted}.")
        if len(self.categories) > MAX_CATEGORIES:
            raise TooLarge(f"A question can have {MAX_CATEGORIES:,} categories at most.")
        uses = Counter(key for category in self.categories for key in (category.key, *category.merges))
        if repeated := [key for key, count in uses.items() if count > 1]:
            raise Invalid(f"The category {quote(repeated[0])} is there twice.")

    @classmethod
    def propose(cls, key: str, cells: Sequence[str]) -> Self:
        keys = distinct_keys(mention for cell in cells for mention in cls.mentions(cell))
        spare = [other for other in SPARE_KEYS if other not in map(spelling, keys)]
        keys += spare[: max(cls.fewest_categories - len(keys), 0)]
        return cls(key=key, categories=tuple(map(Category, keys)))

    @cached_property
    def positions(self) -> dict[str, int]:
        return {category.key: position for position, category in enumerate(self.categories)}

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        """Keys by the ways to write them. A key's spelling hides a name that is spelled the same."""
        by_name, by_key = defaultdict(list), defaultdict(list)
        for category in self.categories:
            by_name[spelling(category.name)].append(category.key)
            by_key[spelling(category.key)].append(category.key)
        return {**by_name, **by_key}

    def exact_key(self, value: object) -> str:
        """A key as programs send it: a string, or a JSON number for a key that is one."""
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        key = spelling(value) if is_number else value
        if not isinstance(key, str) or key not in self.positions:
            raise self._unknown(value)
        return key

    def closest_key(self, cell: object) -> str:
        """A key as people write it: in any case, or as the category's name."""
        if isinstance(cell, str) and cell.strip() in self.positions:
            return cell.strip()
        match self._spellings.get(spelling(cell), []):
            case [key]:
                return key
            case []:
                raise self._unknown(cell)
            case keys:
                raise Invalid(f"{quote(cell)} could be {' or '.join(map(quote, keys))}.")

    def part(self, key: str, stretch: tuple[int, int] | None = None) -> Part:
        position = self.positions.get(key)
        return Part(key if position is None else self.categories[position].name, position, stretch)

    def _unknown(self, value: object) -> Invalid:
        known = ", ".join(category.key for category in self.categories[:KEYS_IN_A_MESSAGE])
        more = ", …" if len(self.categories) > KEYS_IN_A_MESSAGE else ""
        return Invalid(f"{quote(value)} is not one of the categories ({known}{more}).")
