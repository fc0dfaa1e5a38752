from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from annotation.question_types.numeric import ROUNDING, Numeric
from evaluation.scoring.agreement.base import Agreement
from evaluation.scoring.agreement.results import Figures, Heading, PairAgreement
from evaluation.stats import distances
from evaluation.stats.alpha import alpha, alpha_without_each
from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.caching import cached_property
from evaluation.stats.estimate import Estimate
from evaluation.stats.icc import icc, is_complete
from evaluation.stats.intervals import estimates
from evaluation.stats.pair_measures import pair_alpha
from evaluation.stats.pairing import PairMeasure
from evaluation.stats.ratings import one_hot
from evaluation.stats.raw_agreement import close_shares
from evaluation.stats.statistic import Statistic

RANGES = 10
INCOMPLETE = "It needs every annotator to have rated every document. Alpha has no such need."


class IntervalAgreement(Agreement[Numeric]):
    """Agreement on numbers, by their squared differences. Tables group them into ranges of the scale."""

    headline_name = "Krippendorff’s alpha (interval)"
    mean_key = "mean_alpha"

    def encode(self, values: Sequence[float]) -> tuple[Sequence[float], Ints]:
        self.numbers, places = np.unique(np.array(values, dtype=float), return_inverse=True)
        return self.numbers.tolist(), places

    @cached_property
    def headline(self) -> Statistic:
        return alpha(self.ratings, distances.interval(self.numbers))

    def headline_without_each(self) -> Floats:
        return alpha_without_each(self.ratings, distances.interval(self.numbers))

    def other_figures(self) -> Figures:
        if not is_complete(self.ratings):
            return dict.fromkeys(("icc", "icc_mean"), Estimate.undefined(INCOMPLETE))
        return dict(zip(("icc", "icc_mean"), estimates(icc(self.ratings, self.numbers)), strict=True))

    @cached_property
    def pair_measures(self) -> dict[str, PairMeasure]:
        return {"alpha": pair_alpha(self.numbers, self.question.leeway)}

    def category_statistics(self) -> dict[str, Statistic]:
        return {}

    def agreeing_shares(self) -> Floats:
        return close_shares(self.ratings, self.numbers, self.question.leeway)

    def is_lone_answer(self) -> NDArray[np.bool_]:
        rows, given = self.ratings.rows, self.numbers[self.ratings.values]
        near_the_next = (rows[1:] == rows[:-1]) & (given[1:] <= given[:-1] + self.question.leeway)
        return np.asarray(~(np.r_[near_the_next, False] | np.r_[False, near_the_next])[: len(rows)])

    def disagreement(self) -> Floats:
        distance = distances.interval(self.numbers / (self.question.max - self.question.min))
        return np.sqrt(self.mean_distance(distance))

    @cached_property
    def _ranges(self) -> tuple[list[str], Ints]:
        """The names of the ranges, and each value's. A short scale of whole steps has one for each step."""
        low, high, step = self.question.min, self.question.max, self.question.step or 1
        steps = (np.r_[self.numbers, high] - low) / step
        if steps[-1] <= RANGES and np.allclose(steps, steps.round()):
            names = [f"{low + n * step:.6g}" for n in range(round(steps[-1]) + 1)]
            return names, steps[:-1].round().astype(int)
        edges = np.linspace(low, high, RANGES + 1)
        names = [f"{start:.6g} to {end:.6g}" for start, end in pairwise(edges)]
        return names, np.searchsorted(edges[1:-1], self.numbers + ROUNDING)

    @cached_property
    def headings(self) -> list[Heading]:
        return [Heading(number, name) for number, name in enumerate(self._ranges[0])]

    @cached_property
    def uses(self) -> csr_array:
        return one_hot(self._ranges[1], len(self.headings))

    def align(self, first: int, second: int) -> Iterable[tuple[int, int]]:
        return [(int(self._ranges[1][first]), int(self._ranges[1][second]))]

    def working(self, pair: PairAgreement, cells: Counter[tuple[int, int]]) -> list[str]:
        figure, tolerance = pair.figures["alpha"].value or 0, self.question.tolerance
        close = f"within {tolerance:.6g} of each other" if tolerance else "equal"
        return [
            f"Their ratings are {close} on {pair.observed:.0%} of the documents.",
            "Alpha sets the squared difference between their two ratings of a document against that between "
            f"any two of their ratings. The first is {1 - figure:.3f} times the second.",
            f"Alpha is 1 − {1 - figure:.3f} = {figure:.3f}",
        ]
