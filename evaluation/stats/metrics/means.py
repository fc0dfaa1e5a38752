"""Metrics that average one number per document."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from evaluation.stats.arrays import Floats
from evaluation.stats.estimate import Estimate
from evaluation.stats.metrics.family import MetricFamily, PseudoDocuments, SmoothedFamily, Statistic
from evaluation.stats.metrics.resampling import DRAWS
from evaluation.stats.proportions import clopper_pearson
from evaluation.stats.ratings import ratio


def mean_of(column: int) -> Statistic:
    """The mean of a feature, where feature 0 counts the documents."""
    return lambda totals: ratio(totals[:, column], totals[:, 0])


def per_document(*features: Floats) -> tuple[csr_array, NDArray[np.int64]]:
    """Patterns and rows for features given as models × documents, after a feature 0 that counts."""
    columns = np.column_stack([np.ones(features[0].size), *(feature.ravel() for feature in features)])
    return csr_array(columns), np.arange(len(columns)).reshape(features[0].shape)


class MeanLosses(MetricFamily):
    """The mean of each named loss (models × documents), with a percentile bootstrap interval.

    >>> MeanLosses({"mae": np.array([[0.5, 0, 2, 3]])}).value("mae")
    1.375
    """

    def __init__(self, losses: Mapping[str, Floats]) -> None:
        statistics = {name: mean_of(column) for column, name in enumerate(losses, 1)}
        super().__init__(*per_document(*losses.values()), statistics)


class Accuracy(SmoothedFamily):
    """The share of documents that are right (models × documents), with the Clopper–Pearson interval.

    >>> Accuracy(np.array([[True, True, True, False]])).estimates()["accuracy"].value
    0.75
    """

    def __init__(self, right: NDArray[np.bool_]) -> None:
        self.right = right
        super().__init__(csr_array(np.tri(2)), right.astype(np.int64), {"accuracy": mean_of(1)})

    def pseudo_documents(self, models: list[int]) -> PseudoDocuments:
        wrong, right = self.patterns[[0]], self.patterns[[1]]
        return PseudoDocuments(right, wrong, right)

    def estimates(self, *names: str, model: int = 0, draws: int = DRAWS) -> dict[str, Estimate]:
        return {"accuracy": clopper_pearson(self.right[model].sum(), self.right.shape[1])}
