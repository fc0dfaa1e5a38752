"""Metrics of a model's probabilities: how well they rank, and how well they are calibrated."""

from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.metrics.family import MetricFamily
from evaluation.stats.metrics.means import MeanLosses
from evaluation.stats.metrics.rare import RareCategories
from evaluation.stats.ratings import ratio

EPSILON = np.finfo(float).eps
FEWEST_THRESHOLDS, MOST_THRESHOLDS, THRESHOLDS_IN_ALL = 8, 64, 640


def label_losses(gold: Ints, scores: Floats) -> MeanLosses:
    """Log-loss, −ln p(gold), and Brier's (1950) score, for scores of models × documents × categories.

    The Brier score is Σ(p − y)² over the categories, or of the one category where there are only two.

    >>> label_losses(np.array([1, 0]), np.array([[[0.25, 0.75], [0.5, 0.5]]])).value("brier")
    0.15625
    """
    of_gold = scores[:, np.arange(len(gold)), gold]
    squares = np.einsum("mdk,mdk->md", scores, scores) - of_gold**2 + (1 - of_gold) ** 2
    return MeanLosses(
        {"log_loss": _surprise(of_gold), "brier": squares / 2 if scores.shape[2] == 2 else squares}
    )


def indicator_losses(truth: NDArray[np.bool_], scores: Floats) -> MeanLosses:
    """Log-loss and Brier score of each category's yes or no, averaged over the categories."""
    of_truth = np.where(truth, scores, 1 - scores)
    return MeanLosses(
        {"log_loss": _surprise(of_truth).mean(axis=2), "brier": ((1 - of_truth) ** 2).mean(axis=2)}
    )


def _surprise(probability: Floats) -> Floats:
    return -np.log(np.clip(probability, EPSILON, 1 - EPSILON))


def roc_auc(positives: Floats, negatives: Floats) -> Floats:
    """The chance that a positive outscores a negative, ties counting half (Hanley & McNeil 1982).

    The last axis counts the documents at each level of score, from the lowest.

    >>> float(roc_auc(np.array([0, 1, 1]), np.array([1, 1, 0])))
    0.875
    """
    beaten = np.cumsum(negatives, axis=-1) - negatives / 2
    return ratio((positives * beaten).sum(axis=-1), positives.sum(axis=-1) * negatives.sum(axis=-1))


def average_precision(positives: Floats, negatives: Floats) -> Floats:
    """The mean, over the positives, of the precision at their score. Ties are grouped, nothing interpolated.

    >>> round(float(average_precision(np.array([0, 1, 1]), np.array([1, 1, 0]))), 3)
    0.833
    """
    positives, negatives = positives[..., ::-1], negatives[..., ::-1]
    precision = ratio(np.cumsum(positives, axis=-1), np.cumsum(positives + negatives, axis=-1), otherwise=0)
    return ratio((positives * precision).sum(axis=-1), positives.sum(axis=-1))


AREAS = {"roc_auc": roc_auc, "average_precision": average_precision}


class RankingMetrics(MetricFamily):
    """ROC-AUC and average precision, as means over the categories that have positives and negatives.

    `truth` is documents × categories, and `scores` models × documents × categories. Values are exact. For
    resampling, scores become ranks within their model, so that two models' can be swapped, and ranks become
    levels: at or between the positives' ranks, thinned to some dozens where there are more.

    >>> truth = np.array([[1, 0, 1, 1, 0, 0, 1, 0]], dtype=bool).T
    >>> scores = np.array([[0.9, 0.8, 0.8, 0.6, 0.4, 0.4, 0.3, 0.1]])[:, :, None]
    >>> RankingMetrics(truth, scores).value("roc_auc")
    0.71875
    """

    undefined = "No category has both documents that belong to it and documents that don't."

    def __init__(self, truth: NDArray[np.bool_], scores: Floats) -> None:
        self.categories = np.flatnonzero(truth.any(axis=0) & ~truth.all(axis=0))
        self.truth, self.scores = truth, scores
        self._rare = RareCategories(truth.sum(axis=0)[self.categories])
        (models, documents, _), size = scores.shape, len(self.categories)
        most = int(np.clip(THRESHOLDS_IN_ALL // max(size, 1), FEWEST_THRESHOLDS, MOST_THRESHOLDS))
        self.levels = 2 * most + 1
        self.areas = {name: np.empty((models, size)) for name in AREAS}
        columns = np.empty((models, documents, size), dtype=np.int32)
        for place, category in enumerate(self.categories):
            positive = truth[:, category]
            ranks = np.array([self._rank(model, place, positive) for model in range(models)])
            columns[:, :, place] = (2 * place + positive) * self.levels + _levels(ranks, positive, most)
        starts = np.arange(models * documents + 1) * size
        shape = (models * documents, 2 * size * self.levels)
        super().__init__(
            csr_array((np.ones(columns.size), columns.ravel(), starts), shape=shape),
            np.arange(models * documents).reshape(models, documents),
            {name: partial(self._macro, name) for name in AREAS},
        )

    def _rank(self, model: int, place: int, positive: NDArray[np.bool_]) -> Ints:
        """Twice each document's mid-rank. The one sort also gives the category's exact areas."""
        scores = self.scores[model, :, self.categories[place]]
        _, level, counts = np.unique(scores, return_inverse=True, return_counts=True)
        positives = np.bincount(level, weights=positive).astype(float)
        for name, area in AREAS.items():
            self.areas[name][model, place] = area(positives, counts - positives)
        return (2 * np.cumsum(counts) - counts)[level]

    def _macro(self, name: str, totals: Floats) -> Floats:
        counts = totals.reshape(len(totals), len(self.categories), 2, self.levels)
        areas = AREAS[name](counts[:, :, 1], counts[:, :, 0])
        return ratio(np.nansum(areas, axis=1), (~np.isnan(areas)).sum(axis=1))

    def value(self, name: str, model: int = 0) -> float:
        return float(ratio(self.areas[name][model].sum(), len(self.categories)))

    def rare_in(self, name: str) -> RareCategories | None:
        return self._rare if self._rare.are_many else None

    def category_scores(self, name: str, model: int) -> Floats:
        return np.asarray(self.areas[name][model])


def _levels(ranks: Ints, positive: NDArray[np.bool_], most: int) -> Ints:
    thresholds = np.unique(ranks[:, positive])
    if len(thresholds) > most:
        thresholds = thresholds[np.linspace(0, len(thresholds) - 1, most).astype(int)]
    every_rank = np.arange(ranks.max() + 1)
    return (thresholds.searchsorted(every_rank, "left") + thresholds.searchsorted(every_rank, "right"))[ranks]
