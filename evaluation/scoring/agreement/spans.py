from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from annotation.question_types.categorical import Categorical
from evaluation.scoring.agreement.base import Agreement
from evaluation.scoring.agreement.results import Figures, PairAgreement
from evaluation.stats.arrays import Floats
from evaluation.stats.caching import cached_property
from evaluation.stats.intervals import estimate
from evaluation.stats.pairing import PairMeasure
from evaluation.stats.span_f1 import Span, SpanF1, Spans
from evaluation.stats.span_matching import exact_matches, overlap_matches, overlapping_pairs
from evaluation.stats.statistic import Statistic
from evaluation.stats.unitizing import UnitizingAlpha, joined


class SpanAgreement(Agreement[Categorical]):
    """Agreement on spans: F1 on exact matches in the lead, with overlap F1 and unitizing alpha beside it."""

    headline_key = "f1"
    headline_name = "F1 on exactly matching spans"
    mean_key = "mean_f1"
    pair_name, matching = "F1", "are the same"
    other_headings = ("Other boundaries", "Not marked", "Split differently")
    table_caption = (
        "Each cell counts spans. The diagonal holds exact matches, and “Other boundaries” the spans that "
        "overlap one of the same category. If one has a span where the other has several, the further ones "
        "are “Split differently”."
    )

    @cached_property
    def spans(self) -> list[Spans]:
        positions = self.question.positions
        return [
            [(s["start"], s["end"], positions[s["category"]]) for s in value if s["category"] in positions]
            for value in self.values
        ]

    @cached_property
    def exact(self) -> SpanF1:
        return SpanF1(self.ratings, self.spans, len(self.question.categories), exact_matches)

    @cached_property
    def overlapping(self) -> SpanF1:
        return SpanF1(self.ratings, self.spans, len(self.question.categories), overlap_matches)

    @cached_property
    def unitizing(self) -> UnitizingAlpha:
        lengths = self.answers.text_lengths(self.ratings.documents.tolist())
        return UnitizingAlpha(self.ratings, self.spans, len(self.question.categories), lengths)

    def _measure(self, key: str) -> SpanF1 | UnitizingAlpha:
        return self._f1s.get(key) or self.unitizing

    @property
    def _pair_key(self) -> str:
        return self.mean_key.removeprefix("mean_")

    @cached_property
    def _f1s(self) -> dict[str, SpanF1]:
        """By key. The first compares pairs of annotators."""
        both = {"f1": self.exact, "f1_overlap": self.overlapping}
        return {self._pair_key: both[self._pair_key]} | both

    @property
    def _keys(self) -> list[str]:
        """Those of the three figures, the main one first."""
        return list(dict.fromkeys([self.headline_key, *self._f1s, "alpha_unitizing"]))

    @cached_property
    def headline(self) -> Statistic:
        return self._measure(self.headline_key).overall()

    def headline_without_each(self) -> Floats:
        return self._measure(self.headline_key).without_each()

    def other_figures(self) -> Figures:
        return {key: estimate(self._measure(key).overall()) for key in self._keys[1:]}

    @cached_property
    def pair_measures(self) -> dict[str, PairMeasure]:
        return {key: f1.pair_measure() for key, f1 in self._f1s.items()}

    def category_statistics(self) -> dict[str, Statistic]:
        return {key: self._measure(key).per_category() for key in self._keys}

    def disagreement(self) -> Floats:
        return 1 - np.nan_to_num(self._f1s[self._pair_key].per_document(), nan=1)

    @cached_property
    def uses(self) -> csr_array:
        return self.exact.marked

    def align(self, first: int, second: int) -> Iterable[tuple[int, int]]:
        other_boundaries, not_marked, split = self._other_numbers
        a, b = set(self.spans[first]), set(self.spans[second])
        yield from ((category, category) for _, _, category in a & b)
        only_a, only_b = a - b, b - a
        cells = [(one[2], other_boundaries) for one, _ in _take_pairs(only_a, only_b, itemgetter(2))]
        cells += [(piece[2], split) for piece in _take_pieces(only_a, b - a)]
        cells += [(split, piece[2]) for piece in _take_pieces(only_b, a - b)]
        for alike_in in (itemgetter(0, 1), lambda _: None):
            cells += [(one[2], other[2]) for one, other in _take_pairs(only_a, only_b, alike_in)]
        yield from cells
        yield from ((category, not_marked) for _, _, category in only_a)
        yield from ((not_marked, category) for _, _, category in only_b)

    @property
    def _other_numbers(self) -> range:
        return range(len(self.question.categories), len(self.headings))

    def dispute_kinds(self) -> dict[str, NDArray[np.bool_]]:
        other_boundaries, not_marked, split = self._other_numbers
        _, second, _ = self.confusion_counts
        return {
            "boundary": np.isin(second, [other_boundaries, split]),
            "category": second < other_boundaries,
            "missed": second == not_marked,
        }

    def working(self, pair: PairAgreement, cells: Counter[tuple[int, int]]) -> list[str]:
        _, *unmarked = self._other_numbers
        first, second = (sum(n for cell, n in cells.items() if cell[side] not in unmarked) for side in (0, 1))
        figure = pair.figures[self._pair_key]
        matches = round((figure.value or 0) * (first + second) / 2)
        return [
            f"They marked {first:,} and {second:,} spans, and {matches:,} of those {self.matching}.",
            f"{self.pair_name} is 2 × {matches:,} / ({first:,} + {second:,}) = {figure.value:.3f}",
        ]


class OverlapAgreement(SpanAgreement):
    """Agreement on spans whose boundaries aren't expected to be the same, with overlap F1 in the lead."""

    headline_key = "f1_overlap"
    headline_name = "F1 on overlapping spans of the same category"
    mean_key = "mean_f1_overlap"
    pair_name, matching = "Overlap F1", "overlap one to one, with the same category"


class UnitizingAgreement(OverlapAgreement):
    """The same with unitizing alpha in the lead. Pairs of annotators are still compared by overlap F1."""

    headline_key = "alpha_unitizing"
    headline_name = "Krippendorff’s unitizing alpha (over characters)"


def _take_pairs(a: set[Span], b: set[Span], alike_in: Callable[[Span], Hashable]) -> list[tuple[Span, Span]]:
    """Removes the `overlapping_pairs` from both sets, and returns them."""
    pairs = list(overlapping_pairs(a, b, alike_in))
    a.difference_update(one for one, _ in pairs)
    b.difference_update(other for _, other in pairs)
    return pairs


def _take_pieces(spans: set[Span], others: set[Span]) -> list[Span]:
    """Removes the spans that overlap one of the `others` with their category, and returns them."""
    units = joined(list(others)) if spans else []
    pieces = []
    for start, end, category in spans:
        before = bisect_left(units, (category, end))
        if before and units[before - 1][0] == category and start < units[before - 1][2]:
            pieces.append((start, end, category))
    spans.difference_update(pieces)
    return pieces
