"""The groups of documents that share a field's value, or a period."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from annotation.errors import Invalid, quote
from annotation.question_types.numeric import number_in
from evaluation.corpus.dates import into_periods, look_like_dates
from evaluation.corpus.results import EstimateOrder, Note, Period
from evaluation.stats.arrays import Ints

MOST_GROUPS = 1_000
VALUES_LOOKED_AT = 200


@dataclass(frozen=True)
class Grouping:
    codes: Ints
    """Each document's group. Those of no group have the number after the last."""
    groups: list[tuple[date | None, str]]
    """In order, each with its first day and its value."""
    period: Period | None
    notes: list[Note]

    def place_of(self, value: str, field: str) -> int:
        for place, (_, own) in enumerate(self.groups):
            if own == value:
                return place
        raise Invalid(f"There is no group {quote(value)}.", field=field, code="unknown_group")

    def halves(self) -> "Grouping | None":
        """The earlier periods and the later ones, cut where their documents divide most evenly."""
        dated = [group for group in self.groups if group[0]]
        if len(dated) < 2:
            return None
        so_far = np.bincount(self.codes)[: len(dated)].cumsum()
        cut = 1 + int(np.abs(2 * so_far[:-1] - so_far[-1]).argmin())
        groups = [
            (part[0][0], " to ".join(dict.fromkeys([part[0][1], part[-1][1]])))
            for part in (dated[:cut], dated[cut:])
        ]
        return Grouping(np.digitize(self.codes, [cut, len(dated)]), groups, self.period, [])


def group_documents(order: EstimateOrder, codes: Ints, values: Sequence[str], labelled: int) -> Grouping:
    """`codes` has each document's place in the field's `values`."""
    sizes, period = np.bincount(codes, minlength=len(values)), order.period
    if period == Period.AUTO and not look_like_dates(values[:VALUES_LOOKED_AT]):
        period = None
    return (
        _by_period(order, period, codes, values, sizes, labelled)
        if period
        else _by_value(codes, values, sizes)
    )


def _by_value(codes: Ints, values: Sequence[str], sizes: Ints) -> Grouping:
    def in_order(place: int) -> tuple[bool, bool, float, str]:
        number = number_in(value := values[place])
        return not value, number is None, number or 0, value.casefold()

    present = int((sizes > 0).sum())
    kept = sorted(np.argsort(-sizes, kind="stable")[: min(present, MOST_GROUPS)].tolist(), key=in_order)
    places = np.full(len(values), len(kept))
    places[kept] = np.arange(len(kept))
    too_many = Note(
        "many_groups", f"The field has {present:,} values. These are the {MOST_GROUPS:,} commonest."
    )
    groups: list[tuple[date | None, str]] = [(None, values[place]) for place in kept]
    return Grouping(places[codes], groups, None, [too_many] if present > MOST_GROUPS else [])


def _by_period(
    order: EstimateOrder, period: Period, codes: Ints, values: Sequence[str], sizes: Ints, labelled: int
) -> Grouping:
    period, found = into_periods(values, period, order.dates, labelled)
    dated = sorted({one for one, size in zip(found, sizes.tolist(), strict=True) if one and size})
    if len(dated) > MOST_GROUPS:
        message = (
            f"That makes {len(dated):,} {period}s, and {MOST_GROUPS:,} is the most. Choose a longer period."
        )
        raise Invalid(message, field="period", code="many_groups")
    numbers: dict[object, int] = {one: place for place, one in enumerate(dated)}
    places = np.array([numbers.get(one, len(dated)) for one in found])
    groups: list[tuple[date | None, str]] = [*dated]
    notes = []
    if undated := np.flatnonzero((places == len(dated)) & (sizes > 0)).tolist():
        groups.append((None, ""))
        example = next((f", such as {quote(values[place])}" for place in undated if values[place]), "")
        message = f"For {sizes[undated].sum():,} of the documents the field names no {period}{example}."
        notes.append(Note("undated", f"{message} They are a group of their own."))
    return Grouping(places[codes], groups, period, notes)
