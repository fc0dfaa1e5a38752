"""Metrics of predicted numbers. Gold has one per document, predictions are models × documents."""

from collections.abc import Callable

import numpy as np
import scipy  # It loads `scipy.stats`, which takes a second, on first use.
from scipy.sparse import csr_array

from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.metrics.family import MetricFamily
from evaluation.stats.metrics.labels import confusion_cells
from evaluation.stats.metrics.means import MeanLosses, per_document
from evaluation.stats.metrics.resampling import Grouping, marginalizer
from evaluation.stats.ratings import ratio, renumber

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

    def __init__(self, gold: Floats, predicted: Floats) -> None:
        x, y = scipy.stats.rankdata(gold), scipy.stats.rankdata(predicted, axis=1)
        self.exact, self.ranks = Pearson(x, y), (x, y[0])
        scale = 2 if predicted.size <= RANK_BINS**2 else RANK_BINS / (len(gold) + 1)
        golds, labels, rows = confusion_cells((x * scale).astype(np.int64), (y * scale).astype(np.int64))
        self.margins = [marginalizer(golds), marginalizer(labels)]
        super().__init__(marginalizer(np.arange(len(golds))), rows, {"spearman": self._correlation})

    def value(self, name: str, model: int = 0) -> float:
        return self.exact.value("pearson", model)

    def by_group(self, name: str, grouping: Grouping) -> Callable[[Floats], Floats]:
        """Each group ranks its own documents, in bins if they are very many."""
        groups, sizes = grouping.groups, np.bincount(grouping.groups)
        scale = np.where(sizes <= RANK_BINS**2, 2, RANK_BINS / (sizes + 1))[groups]
        before = (np.cumsum(sizes) - sizes)[groups]
        x, y = (scipy.stats.rankdata(groups * (len(groups) + 1) + side) - before for side in self.ranks)
        exact, binned = (_GroupedRanks(groups, x * by, y * by) for by in (2, scale))
        shift = np.nan_to_num(exact.unweighted() - binned.unweighted())
        table = grouping.table(np.arange(len(groups)), binned.cells, binned.size, np.ones(len(groups)))
        return lambda weights: binned.correlations(table @ weights) + shift

    def _correlation(self, totals: Floats) -> Floats:
        (x, xx), (y, yy) = (_centred_ranks(totals, side) for side in self.margins)
        return np.clip(ratio((totals * x * y).sum(axis=1), np.sqrt(xx * yy)), -1, 1)


class _GroupedRanks:
    """The cells of each group's table of one rank against another. Ranks are cut to whole numbers."""

    def __init__(self, groups: Ints, x: Floats, y: Floats) -> None:
        rows, columns = (
            renumber(groups * (int(side.max()) + 1) + side.astype(np.int64))[1] for side in (x, y)
        )
        _, first, self.cells = np.unique(rows * len(groups) + columns, return_index=True, return_inverse=True)
        self.size, self.by_group = len(first), marginalizer(groups[first]).T.tocsr()
        self.sides = []
        for levels in (rows[first], columns[first]):
            group_of = groups[first][np.unique(levels, return_index=True)[1]]
            self.sides.append(
                (levels, marginalizer(levels).T.tocsr(), group_of, marginalizer(group_of).T.tocsr())
            )

    def unweighted(self) -> Floats:
        return self.correlations(np.bincount(self.cells)[:, None].astype(float))

    def correlations(self, totals: Floats) -> Floats:
        """Groups × draws, from the counts in cells × draws."""
        sizes = self.by_group @ totals
        middles, products, squares = np.cumsum(sizes, axis=0) - sizes / 2, totals, np.ones(sizes.shape)
        for levels, by_level, group_of, by_group in self.sides:
            counts = by_level @ totals
            ranks = np.cumsum(counts, axis=0) - counts / 2 - middles[group_of]
            products, squares = products * ranks[levels], squares * (by_group @ (counts * ranks**2))
        return np.clip(ratio(self.by_group @ products, np.sqrt(squares)), -1, 1)


def _centred_ranks(totals: Floats, side: csr_array) -> tuple[Floats, Floats]:
    """Each cell's mid-rank on one side of the table, less the mean rank; and their sum of squares."""
    counts = totals @ side
    ranks = np.cumsum(counts, axis=1) - (counts + counts.sum(axis=1, keepdims=True)) / 2
    return ranks @ side.T, (counts * ranks**2).sum(axis=1)
