"""Agreement on relations among the spans that both annotators marked.

Strict F1 on relations is `SpanF1`, with a relation as (head, tail, category) and each span as a number. It
falls both when people link differently and when they mark other spans. This leaves out the second.
"""

from collections.abc import Sequence, Set

from scipy.sparse import csr_array

from evaluation.stats.caching import cached_property
from evaluation.stats.ratings import Ratings, coincidences, tally_rows, with_data
from evaluation.stats.span_f1 import SpanF1, Spans
from evaluation.stats.span_matching import exact_matches


class SharedSpansF1(SpanF1):
    """2·matches / (|A| + |B|), where A and B hold only the relations whose spans both annotators marked.

    The value v stands for `relations[v]` with the spans `marked[v]`. Use only `overall` and `per_category`.

    >>> relations, marked = [[(0, 1, 0), (0, 2, 0), (1, 0, 0)], [(0, 1, 0)]], [{0, 1, 2}, {0, 1}]
    >>> SharedSpansF1(Ratings.of([1, 1], [1, 2], [0, 1], 2), relations, marked, 1).overall().values.round(2)
    array([0.67])
    """

    def __init__(
        self, ratings: Ratings, relations: Sequence[Spans], marked: Sequence[Set[int]], categories: int
    ) -> None:
        why = "Nobody linked two spans that another annotator marked too."
        super().__init__(ratings, relations, categories, exact_matches, why)
        self._marked = marked

    @cached_property
    def _sums(self) -> tuple[csr_array, csr_array]:
        counts, (_, products, matches) = self.ratings.counts, self._matched
        low, high, _ = coincidences(counts)
        compared = [self._shared(a, b) + self._shared(b, a) for a, b in zip(low, high, strict=True)]
        equal = with_data(counts, counts.data * (counts.data - 1)) @ self.marked
        return equal + 2 * (products @ matches), equal + products @ tally_rows(compared, self.categories)

    def _shared(self, own: int, other: int) -> list[int]:
        """The categories of one value's relations whose spans the other has too."""
        marked = self._marked[other]
        return [category for head, tail, category in self.spans[own] if head in marked and tail in marked]
