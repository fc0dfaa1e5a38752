"""From a linear model's deviations to probabilities or numbers.

A link's input is `a × deviation + b × base`, where the base comes from the targets' means. As in Platt
scaling, the strengths a and b are fitted on documents that the model hasn't seen.
"""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit, logsumexp, softmax

from evaluation.stats.arrays import Floats

NEVER = 1e-30


class Link(ABC):
    usual: ClassVar[tuple[float, float]] = (8, 1)
    spread: ClassVar[tuple[float, float]] = (4, 0.5)
    """With `usual`, a normal prior on the strengths, which decides where there is little to fit them on."""
    bounds: ClassVar[list[tuple[float, float]]] = [(0.01, 200), (0.25, 10)]

    def expected(self, strengths: Floats, deviations: Floats, means: Floats) -> Floats:
        return self.inverse(strengths[0] * deviations + strengths[1] * self.base(means))

    def fit(self, deviations: Floats, means: Floats, truth: Floats) -> Floats:
        """The most probable strengths. Each argument is documents × targets."""
        known = self.could_be_known(means, truth)
        terms, truth = np.array([deviations[known], self.base(means[known])]), truth[known]
        if not truth.size:
            return np.array(self.usual)

        def loss(strengths: Floats) -> tuple[float, Floats]:
            total, surprise = np.tensordot(strengths, terms, 1), (strengths - self.usual) / self.spread
            value = self.log_partition(total).sum() - (truth * total).sum() + surprise @ surprise / 2
            return value, np.tensordot(terms, self.inverse(total) - truth, 2) + surprise / self.spread

        best: Floats = minimize(loss, self.usual, jac=True, bounds=self.bounds, tol=1e-6).x
        return best

    def could_be_known(self, means: Floats, truth: Floats) -> slice | np.ndarray:
        """The documents that say something about the strengths."""
        return slice(None)

    @abstractmethod
    def base(self, means: Floats) -> Floats: ...

    @abstractmethod
    def inverse(self, total: Floats) -> Floats: ...

    @abstractmethod
    def log_partition(self, total: Floats) -> Floats:
        """The function whose gradient `inverse` is."""


class OneOfMany(Link):
    def could_be_known(self, means: Floats, truth: Floats) -> np.ndarray:
        """Not those of a category that their model had no example of."""
        return np.flatnonzero((means * truth).any(axis=1))

    def base(self, means: Floats) -> Floats:
        return np.asarray(np.log(means.clip(min=NEVER)))

    def inverse(self, total: Floats) -> Floats:
        return softmax(total, axis=1)

    def log_partition(self, total: Floats) -> Floats:
        return np.asarray(logsumexp(total, axis=1))


class YesOrNo(Link):
    usual = (12, 1)
    spread = (6, 0.5)

    def base(self, means: Floats) -> Floats:
        return logit(means.clip(1e-4, 1 - 1e-4))

    def inverse(self, total: Floats) -> Floats:
        return expit(total)

    def log_partition(self, total: Floats) -> Floats:
        return np.logaddexp(0, total)


class Number(Link):
    """For targets with a variance of 1."""

    usual = (1, 1)
    spread = (0.5, 1)
    bounds: ClassVar[list[tuple[float, float]]] = [(0.01, 10), (1, 1)]

    def base(self, means: Floats) -> Floats:
        return means

    def inverse(self, total: Floats) -> Floats:
        return total

    def log_partition(self, total: Floats) -> Floats:
        return total**2 / 2
