"""Intervals for a mean over many rare categories, whose error a bootstrap alone understates."""

from dataclasses import replace

import numpy as np

from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.caching import cached_property
from evaluation.stats.estimate import Estimate
from evaluation.stats.metrics.resampling import DRAWS, SEED

RARE_BELOW, FEWEST_RARE = 10, 5


class RareCategories:
    """`gold` has each category's gold items. One with none isn't averaged."""

    def __init__(self, gold: Ints) -> None:
        order = np.argsort(-gold, kind="stable")
        self.places = order[(gold[order] > 0) & (gold[order] < RARE_BELOW)]
        self.are_many = len(self.places) >= FEWEST_RARE
        self._weights = np.sqrt(2 / (gold[self.places] + 1)) / max(np.count_nonzero(gold), 1)

    def shift(self, value: float, scores: Floats, draws: Floats) -> Floats:
        """What centres the draws on the value, and adds the spread that they lack. `scores` are by category.

        A bootstrap of g items misses 2/(g+1) of their score's variance, so all of it for a single item. That
        part is taken from how the rare categories' scores differ, as in Wu's (1986) wild bootstrap.
        """
        deviations = scores[self.places] - scores[self.places].mean()
        spread: Floats = self._normals[: len(draws)] @ (deviations * self._weights)
        return spread + (value - float(np.nanmean(draws)))

    @cached_property
    def _normals(self) -> Floats:
        """Draws × rare categories, for all models alike."""
        return np.random.default_rng([SEED, 1]).standard_normal((DRAWS, len(self.places)))


def allowing_for_bias(found: Estimate, draws: Floats) -> Estimate:
    """A rare category's score is biased, about as its unshifted draws are. Both ends move out by that."""
    if found.value is None or found.low is None or found.high is None:
        return found
    bias = float(f"{abs(np.nanmean(draws) - found.value):.9g}")
    return replace(found, low=max(found.low - bias, 0), high=min(found.high + bias, 1))
