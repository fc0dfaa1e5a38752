import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from annotation.errors import Invalid, quote
from annotation.question_types.base import Part
from annotation.question_types.categorical import Categorical, spelling
from annotation.question_types.cells import list_in
from annotation.question_types.numeric import number_in

SEPARATORS = re.compile(r"[;|,\n]")


@dataclass(frozen=True, kw_only=True)
class MultiLabel(Categorical):
    """The value is a sorted list of keys. The empty list is an answer: none of these."""

    type = "multi_label"
    title = "Several categories"
    description = "Annotators pick all the categories that apply, or none."
    may_be_empty = True

    @classmethod
    def suits(cls, column: str, cells: Sequence[str]) -> bool:
        """Several in one cell. Unless that is a list, some must also stand alone, or it may be one name."""
        split = {cell: [spelling(item) for item in cls.mentions(cell)] for cell in cells}
        alone = {items[0] for items in split.values() if len(items) == 1}
        return any(
            len(items) > 1 and (list_in(cell) or (alone.intersection(items) and number_in(cell) is None))
            for cell, items in split.items()
        )

    @classmethod
    def mentions(cls, cell: str) -> list[str]:
        if (listed := list_in(cell)) is not None:
            return listed
        return [item for item in SEPARATORS.split(cell) if item.strip()] or [cell]

    def clean(self, value: object, *, length: int) -> list[str]:
        if not isinstance(value, list):
            raise Invalid(f"The answer must be a list of categories, not {quote(value)}.")
        return sorted({self.exact_key(item) for item in value})

    def read(self, cell: object, *, length: int) -> list[str]:
        return sorted({self.closest_key(item) for item in self._items(cell)})

    def _items(self, cell: object) -> Sequence[object]:
        if not isinstance(cell, str):
            return cell if isinstance(cell, list) else [cell]
        if (listed := list_in(cell)) is not None:
            return listed
        pieces = self.mentions(cell)
        if not self._compounds:
            return pieces
        with suppress(Invalid):
            return [self.closest_key(cell)]
        return list(self._rejoined(pieces))

    @cached_property
    def _compounds(self) -> dict[tuple[str, ...], str]:
        """The keys and names that have a separator in them, by their pieces."""
        names = (name for c in self.categories for name in (c.name, c.key) if SEPARATORS.search(name))
        return {tuple(map(spelling, self.mentions(name))): name for name in names}

    def _rejoined(self, pieces: Sequence[str]) -> Iterator[str]:
        """Forms join the ticked boxes with commas, even those that have commas of their own."""
        plain, start = tuple(map(spelling, pieces)), 0
        sizes = sorted(set(map(len, self._compounds)), reverse=True)
        while start < len(pieces):
            whole = next((run for n in sizes if (run := plain[start : start + n]) in self._compounds), ())
            if any(piece not in self._spellings for piece in whole):
                yield self._compounds[whole]
                start += len(whole)
            else:
                yield pieces[start]
                start += 1

    def parts(self, value: list[str]) -> list[Part]:
        return sorted(map(self.part, value), key=lambda part: part.position or 0)

    def keys_in(self, value: list[str]) -> list[str]:
        return value

    def rekey(self, value: list[str], keys: Mapping[str, str]) -> list[str]:
        return sorted({keys[key] for key in value})
