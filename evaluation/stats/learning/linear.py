"""Linear models of several targets: ridge regression or, where that would take too long, centroids."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, vstack
from sklearn.linear_model import Ridge

from evaluation.stats.arrays import Floats

PENALTY = 0.5
WORK = 1_500_000_000
"""The most that targets × steps × the features' entries may come to."""
ENTRIES_IN_A_STEP = 200_000
"""What a step of the solver costs without any."""
FEWEST_STEPS, MOST_STEPS = 4, 15
FEW_TARGETS, MANY_TARGETS = 10, 100
MOST_WEIGHTS = 4_000_000
CENTROID_SIZE = 200


@dataclass(frozen=True)
class Linear:
    weights: Any
    """Features × targets, dense or sparse."""
    offsets: Floats
    means: Floats
    """Of the targets that it learnt from."""

    @classmethod
    def average(cls, models: Sequence[Self]) -> Self:
        weights = sum(model.weights for model in models) / len(models)
        offsets, means = np.mean([(model.offsets, model.means) for model in models], axis=0)
        return cls(weights, offsets, means)

    def deviations(self, features: csr_array) -> Floats:
        """Documents × targets: how far each text speaks for more than the mean."""
        product = features @ self.weights
        return np.asarray((product.toarray() if isinstance(product, csr_array) else product) + self.offsets)


def most_features(targets: int) -> int:
    """Ridge regression has a weight for each feature and target."""
    return MOST_WEIGHTS // (max(targets, 1) if targets <= MANY_TARGETS else 1)


def ridge_steps(features: csr_array, targets: int) -> int:
    """How many steps the solver can take for each target. With 0, `fit` uses centroids."""
    affordable = min(WORK // (max(targets, 1) * (features.nnz + ENTRIES_IN_A_STEP)), MOST_STEPS)
    if targets <= FEW_TARGETS:
        return max(affordable, FEWEST_STEPS)
    return affordable if affordable >= FEWEST_STEPS and targets <= MANY_TARGETS else 0


def fit(features: csr_array, targets: csr_array, steps: int) -> Linear:
    means = np.asarray(targets.sum(axis=0, dtype=float)) / targets.shape[0]
    if not len(means):
        return Linear(np.zeros((features.shape[1], 0), dtype=np.float32), means, means)
    centre = np.asarray(features.sum(axis=0)) / features.shape[0]
    weights = _ridge(features, targets, steps) if steps else _centroids(features, targets, centre)
    return Linear(weights, -(centre @ weights), means)


def _ridge(features: csr_array, targets: csr_array, steps: int) -> Any:
    ridge = Ridge(PENALTY, solver="lsqr", max_iter=steps, tol=1e-3, copy_X=False)
    weights = ridge.fit(features, targets.toarray()).coef_.reshape(targets.shape[1], -1)
    return np.ascontiguousarray(weights.T)


def _centroids(features: csr_array, targets: csr_array, centre: Floats) -> csr_array:
    """For each target, the features in which its documents' mean is furthest above that of all."""
    rows, sizes = [], targets.sum(axis=0)
    sums = csr_array(targets.T) @ features
    for target, size in enumerate(sizes):
        own = slice(sums.indptr[target], sums.indptr[target + 1])
        columns = sums.indices[own]
        excess = (sums.data[own] / size - centre[columns]).clip(min=0)
        best = np.argsort(-excess, kind="stable")[:CENTROID_SIZE]
        weights = excess[best] / (np.linalg.norm(excess[best]) or 1)
        starts = np.array([0, len(best)], dtype=columns.dtype)
        rows.append(csr_array((weights, columns[best], starts), shape=(1, features.shape[1])))
    return csr_array(vstack(rows).T)
