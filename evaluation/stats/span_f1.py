"""Agreement on spans: F1 = 2·matches / (|A| + |B|), summed over documents that both annotators finished.

Kappa needs a count of the spans that neither marked, and there is none (Hripcsak & Rothschild 2005).
"""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array, vstack

from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.caching import cached_property
from evaluation.stats.pairing import Cells, PairFigures, PairMeasure, PairSums
from evaluation.stats.ratings import (
    Ratings,
    coincidences,
    column,
    entry_rows,
    ratio,
    row_sums,
    tally_rows,
    with_data,
)
from evaluation.stats.statistic import Statistic

Span: TypeAlias = tuple[int, int, int]
Spans: TypeAlias = Sequence[Span]
Matcher: TypeAlias = Callable[[Spans, Spans], Counter[int]]

NO_SPANS = "Nobody marked a span."


class SpanF1:
    """F1 among ratings whose value v stands for `spans[v]`, each span a (start, end, category number).

    >>> from evaluation.stats.span_matching import exact_matches
    >>> spans = [[(0, 4, 0)], [(0, 4, 0), (5, 9, 0)]]
    >>> SpanF1(Ratings.of([1, 1], [1, 2], [0, 1], 2), spans, 1, exact_matches).overall().values.round(2)
    array([0.67])
    """

    def __init__(
        self,
        ratings: Ratings,
        spans: Sequence[Spans],
        categories: int,
        match: Matcher,
        why_undefined: str = NO_SPANS,
    ) -> None:
        self.why_undefined = why_undefined
        self.ratings, self.spans, self.categories, self.match = ratings, spans, categories, match

    @cached_property
    def marked(self) -> csr_array:
        """Values × categories: the number of spans."""
        return tally_rows([[category for _, _, category in spans] for spans in self.spans], self.categories)

    @cached_property
    def _matched(self) -> tuple[Ints, csr_array, csr_array]:
        """Keys of the pairs of different values that meet; documents × those; and those × categories."""
        low, high, products = coincidences(self.ratings.counts)
        pairs = zip(low.tolist(), high.tolist(), strict=True)
        matches = [list(self.match(self.spans[a], self.spans[b]).elements()) for a, b in pairs]
        return low * self.ratings.distinct + high, products, tally_rows(matches, self.categories)

    @cached_property
    def _sums(self) -> tuple[csr_array, csr_array]:
        """Documents × categories, over all pairs of a document's labels: 2·matches, and |A| + |B|."""
        counts, (_, products, matches) = self.ratings.counts, self._matched
        equal = with_data(counts, counts.data * (counts.data - 1))
        compared = with_data(counts, counts.data * (self.ratings.sizes - 1)[entry_rows(counts)])
        return equal @ self.marked + 2 * (products @ matches), compared @ self.marked

    def per_document(self) -> Floats:
        found, marked = self._sums
        return ratio(row_sums(found), row_sums(marked))

    def overall(self) -> Statistic:
        """Pooled over all pairs of annotators."""
        return self._statistic(*(column(row_sums(sums)) for sums in self._sums))

    def per_category(self) -> Statistic:
        return self._statistic(*self._sums)

    def _statistic(self, found: csr_array, marked: csr_array) -> Statistic:
        """With one matched and one unmatched pseudo-span, which count as often as a real one is compared."""
        compared = np.full(
            found.shape[1], (self.ratings.sizes - 1) @ self.ratings.sizes / max(len(self.ratings.rows), 1)
        )
        terms = tuple(
            vstack([sums, csr_array(np.outer(pseudo, compared))], format="csr")
            for sums, pseudo in ((found, [2, 0]), (marked, [2, 1]))
        )
        return Statistic(self.ratings.documents, terms, ratio, self.why_undefined, np.ones(2))

    def pair_measure(self) -> PairMeasure:
        """For `score_pairs`, on these ratings or a part of them. Observed agreement is on whole answers."""
        distinct, (keys, _, matches) = self.ratings.distinct, self._matched
        one_span, no_span = distinct, distinct + 1
        sizes, common = np.r_[row_sums(self.marked), 1, 0], np.r_[row_sums(matches), 0]

        def sums(cells: Cells) -> PairSums:
            low, high = np.minimum(cells.first, cells.second), np.maximum(cells.first, cells.second)
            # The unmatched pseudo-document's key sorts last, and so finds the 0 that ends `common`.
            matched = np.where(low == high, sizes[low], common[np.searchsorted(keys, low * distinct + high)])
            amounts = 2 * matched, sizes[low] + sizes[high], low == high
            return PairSums([cells.per_pair(amount) for amount in amounts], formula)

        def formula(n: Floats, found: Floats, marked: Floats, equal: Floats) -> PairFigures:
            return PairFigures(ratio(found, marked), ratio(equal, n), np.full_like(n, np.nan))

        return PairMeasure(
            sums, self.why_undefined, (np.array([one_span] * 2), np.array([one_span, no_span]), np.ones(2))
        )

    def without_each(self) -> Floats:
        """For each annotator, `overall` among the others."""
        ratings, counts = self.ratings, self.ratings.counts
        keys, products, matches = self._matched
        sizes, entries = row_sums(self.marked), entry_rows(counts) * ratings.distinct + counts.indices
        rows, shared = entry_rows(products), products.data * row_sums(matches)[products.indices]
        matched = counts.data * (counts.data - 1) * sizes[counts.indices]
        for values in np.divmod(keys[products.indices], ratings.distinct):
            matched += np.bincount(
                np.searchsorted(entries, rows * ratings.distinct + values), shared, counts.nnz
            )
        found = 2 * ratings.per_label(matched / counts.data)
        marked = (ratings.sizes[ratings.rows] - 2) * sizes[ratings.values] + (counts @ sizes)[ratings.rows]
        return ratio(*(own.sum() / 2 - np.bincount(ratings.raters, own) for own in (found, marked)))
