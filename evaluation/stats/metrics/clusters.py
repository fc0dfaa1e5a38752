"""Metrics of how well a model's clusters match the gold categories."""

from functools import partial

import numpy as np
import scipy
from scipy.special import entr

from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.caching import cached_property
from evaluation.stats.metrics.family import MetricFamily
from evaluation.stats.metrics.labels import confusion_cells
from evaluation.stats.metrics.resampling import marginalizer
from evaluation.stats.ratings import ratio

ROUNDING = 1e-12
ADJUSTED = "adjusted_mutual_information"
NAMES = ("v_measure", "homogeneity", "completeness", "mutual_information", "normalized_mutual_information")
SIZES_WORKED_OUT = 128
DEVIATIONS = 8


class ClusterMetrics(MetricFamily):
    """Mutual information I = H(G) + H(C) − H(G, C), in nats, and what is made of it.

    Homogeneity is I/H(G), completeness I/H(C), and the V-measure their harmonic mean (Rosenberg &
    Hirschberg 2007), which is also I normalised by the mean entropy. The adjusted form (Vinh, Epps & Bailey
    2010) discounts what random clusters of the same sizes would get.

    >>> information = ClusterMetrics(np.array([0, 0, 1, 1]), np.array([[0, 0, 1, 2]]))
    >>> round(information.value("homogeneity"), 4), round(information.value("v_measure"), 4)
    (1.0, 0.8)
    """

    def __init__(self, gold: Ints, clusters: Ints) -> None:
        self.gold, self.clusters = gold, clusters
        golds, found, rows = confusion_cells(gold, clusters)
        self.margins = [marginalizer(golds), marginalizer(found)]
        statistics = {name: partial(self._measure, name) for name in (*NAMES, ADJUSTED)}
        super().__init__(marginalizer(np.arange(len(golds))), rows, statistics)

    def _measure(self, name: str, totals: Floats) -> Floats:
        shares = ratio(totals, totals.sum(axis=1, keepdims=True))
        gold, clusters = (entr(shares @ side).sum(axis=1) for side in self.margins)
        shared: Floats = np.maximum(gold + clusters - entr(shares).sum(axis=1), 0)
        if name == "mutual_information":
            return shared
        whole = {"homogeneity": gold, "completeness": clusters}.get(name, (gold + clusters) / 2)
        if name == ADJUSTED:
            chance = np.interp(shares @ self.margins[1], *self._by_chance).sum(axis=1)
            shared, whole = shared - chance, whole - chance
        return np.minimum(ratio(shared, np.where(whole > ROUNDING, whole, 0), otherwise=1), 1)

    @cached_property
    def _by_chance(self) -> tuple[Floats, Floats]:
        """A grid of cluster sizes, as shares of the documents, and what a random cluster of each adds to I.

        Its documents of one category are hypergeometric. Resamples interpolate between these shares.
        """
        total = len(self.gold)
        steps = np.geomspace(1, total, SIZES_WORKED_OUT).round()
        sizes = np.unique(np.r_[steps, total - steps])[1:, None]
        expected = np.zeros(len(sizes))
        members = np.unique(self.gold, return_counts=True)[1]
        for size, categories in zip(*np.unique(members, return_counts=True), strict=True):
            means, reach = sizes * size / total, DEVIATIONS * np.ceil(np.sqrt(size))
            counts = np.maximum(means.round() - reach, 1) + np.arange(min(2 * reach, size))
            chances = np.exp(scipy.stats.hypergeom.logpmf(counts, total, size, sizes))
            expected += categories * (chances * counts * np.log(counts / means)).sum(axis=1)
        return np.append(0, sizes) / total, np.append(0, expected) / total

    def value(self, name: str, model: int = 0) -> float:
        if name == ADJUSTED:
            from sklearn.metrics import adjusted_mutual_info_score  # Slow to load, and seldom needed.

            return float(adjusted_mutual_info_score(self.gold, self.clusters[model]))
        return super().value(name, model)

    def shift(self, name: str, model: int, draws: Floats) -> float:
        """Repeated documents inflate mutual information, so the draws are centred on the value."""
        return self.value(name, model) - float(np.median(draws))
