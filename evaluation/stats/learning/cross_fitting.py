"""A model for each fold, learnt from the other folds, and their average for all other documents."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.caching import cached_property
from evaluation.stats.learning import linear
from evaluation.stats.learning.linear import Linear
from evaluation.stats.learning.links import Link
from evaluation.stats.metrics.resampling import SEED

NO_FOLD = -1
CELLS_TO_CALIBRATE = 40_000
"""Documents × targets, from each fold."""


@dataclass(frozen=True)
class CrossFit:
    link: Link
    models: dict[int, Linear]
    strengths: dict[int, Floats]
    """Both by fold, with the average under `NO_FOLD`."""

    def expected(self, features: csr_array, folds: Ints) -> Floats:
        """Documents × targets. A document in a fold gets the model that hasn't learnt from that fold."""
        found = np.empty((len(folds), len(self.models[NO_FOLD].means)))
        folds = np.where(np.isin(folds, list(self.models)), folds, NO_FOLD)
        for fold in np.unique(folds).tolist():
            rows, model = np.flatnonzero(folds == fold), self.models[fold]
            deviations = model.deviations(features[rows])
            found[rows] = self.link.expected(self.strengths[fold], deviations, model.means)
        return found


@dataclass(frozen=True)
class TrainingSet:
    features: csr_array
    targets: csr_array
    folds: Ints
    """Each document's. There must be two or more."""
    link: Link

    @cached_property
    def steps(self) -> int:
        return linear.ridge_steps(self.features, self.targets.shape[1])

    @cached_property
    def _shuffled(self) -> Ints:
        return np.random.default_rng(SEED).permutation(len(self.folds))

    def inside(self, fold: int) -> Ints:
        """The fold's rows, shuffled."""
        return self._shuffled.compress(self.folds[self._shuffled] == fold)

    def outside(self, fold: int, share: float = 1) -> Ints:
        """A random share of the other folds' rows, which has those of any smaller share."""
        rows = self._shuffled[self.folds[self._shuffled] != fold]
        return np.sort(rows[: max(round(share * len(rows)), 1)])

    def fit(self, folds: Iterable[int], share: float, on_fit: Callable[[int], object]) -> CrossFit:
        """Models for these folds. `on_fit` is told how many documents each has learnt from.

        A fold's strengths are fitted on the other folds, so that its own labels don't set them.
        """
        models, held_out = {}, {}
        for fold in folds:
            rows = self.outside(fold, share)
            model = models[fold] = linear.fit(self.features[rows], self.targets[rows], self.steps)
            own = self.inside(fold)[: CELLS_TO_CALIBRATE // max(len(model.means), 1)]
            truth = self.targets[own].toarray()
            means = np.broadcast_to(model.means, truth.shape)
            held_out[fold] = np.array([model.deviations(self.features[own]), means, truth])
            on_fit(len(rows))
        models[NO_FOLD] = Linear.average(list(models.values()))
        strengths = {
            fold: self.link.fit(*np.hstack([rows for other, rows in held_out.items() if other != fold]))
            for fold in models
        }
        return CrossFit(self.link, models, strengths)
