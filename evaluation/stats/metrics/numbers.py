"""Metrics of predicted numbers. Gold has one per document, predictions are models × documents."""

import numpy as np
import scipy  # It loads `scipy.stats`, which takes a second, on first use.
from scipy.sparse import csr_array

from evaluation.stats.metrics.family import MetricFamily
from evaluation.stats.metrics.labels import confusion_cells
from evaluation.stats.metrics.means import MeanLosses, per_document
from evaluation.stats.metrics.resampling import Floats, marginalizer
from evaluation.stats.ratings import ratio

CONSTANT = "Gold or the predictions are the same number throughout."
ROUNDING = 1e-12
RANK_BINS = 64


class RegressionErrors(MeanLosses):
    """MSE = mean(e²), RMSE = √MSE and MAE = mean|e|, with e = predicted − gold.

    >>> errors = RegressionErrors(np.array([3, 1, 4, 2]), np.array([[2.5, 1, 2, 5]]))
    >>> errors.value("mse"), round(errors.value("rmse"), 2), errors.value("mae")
    (3.3125, 1.82, 1.375)
    """

    def __init__(self, gold: Floats, predicted: Floats) -> None:
        super().__init__({"mse": (predicted - gold) ** 2, "mae": np.abs(predicted - gold)})
        mse = self.statistics["mse"]
        self.statistics = {**self.statistics, "rmse": lambda totals: np.sqrt(np.maximum(mse(totals), 0))}


class Pearson(MetricFamily):
    """r = cov(g, p) / (sd g · sd p). Each model is standardised first, so that two can be swapped.

    >>> round(Pearson(np.array([1, 2, 3]), np.array([[2, 4, 9]])).value("pearson"), 4)
    0.9707
    """

    undefined = CONSTANT

    def __init__(self, gold: Floats, predicted: Floats) -> None:
        x, y = np.broadcast_arrays(_standardised(gold), _standardised(predicted))
        super().__init__(*per_document(x, y, x * x, y * y, x * y), {"pearson": self._correlation})

    @staticmethod
    def _correlation(totals: Floats) -> Floats:
        x, y, xx, yy, xy = ratio(totals[:, 1:], totals[:, :1]).T
        variances = np.array([xx - x * x, yy - y * y])
        spread = np.sqrt(np.where(variances > ROUNDING, variances, 0).prod(axis=0))
        return np.clip(ratio(xy - x * y, spread), -1, 1)


def _standardised(values: Floats) -> Floats:
    values = values - values[..., :1]  # Makes a constant exactly zero, which its mean may not.
    return ratio(
        values - values.mean(axis=-1, keepdims=True), values.std(axis=-1, keepdims=True), otherwise=0
    )


class Spearman(MetricFamily):
    """Spearman's (1904) ρ: Pearson's r of the mid-ranks, which each resample works out anew.

    The features are the cells of the table of gold against predicted rank. Where it has very many, the
    ranks are binned for resampling; the value stays exact.

    >>> round(Spearman(np.array([1, 2, 3]), np.array([[2, 4, 9]])).value("spearman"), 4)
    1.0
    """

    undefined = CONSTANT
    additive = False

    def __init__(self, gold: Floats, predicted: Floats) -> None:
        x, y = scipy.stats.rankdata(gold), scipy.stats.rankdata(predicted, axis=1)
        self.exact = Pearson(x, y)
        scale = 2 if predicted.size <= RANK_BINS**2 else RANK_BINS / (len(gold) + 1)
        golds, labels, rows = confusion_cells((x * scale).astype(np.int64), (y * scale).astype(np.int64))
        self.margins = [marginalizer(golds), marginalizer(labels)]
        super().__init__(marginalizer(np.arange(len(golds))), rows, {"spearman": self._correlation})

    def value(self, name: str, model: int = 0) -> float:
        return self.exact.value("pearson", model)

    def _correlation(self, totals: Floats) -> Floats:
        (x, xx), (y, yy) = (_centred_ranks(totals, side) for side in self.margins)
        return np.clip(ratio((totals * x * y).sum(axis=1), np.sqrt(xx * yy)), -1, 1)


def _centred_ranks(totals: Floats, side: csr_array) -> tuple[Floats, Floats]:
    """Each cell's mid-rank on one side of the table, less the mean rank; and their sum of squares."""
    counts = totals @ side
    ranks = np.cumsum(counts, axis=1) - (counts + counts.sum(axis=1, keepdims=True)) / 2
    return ranks @ side.T, (counts * ranks**2).sum(axis=1)
