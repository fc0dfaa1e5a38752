"""Metrics as functions of sums over documents. All intervals and tests work on this one form."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.estimate import Estimate
from evaluation.stats.metrics.rare import RareCategories, allowing_for_bias
from evaluation.stats.metrics.resampling import (
    DRAWS,
    MOST_UNITS,
    SEED,
    Grouping,
    ResamplingUnits,
    SplitWeights,
    thin_gammas,
    weighted_totals,
    with_replacement,
)

Statistic: TypeAlias = Callable[[Floats], Floats]
"""From summed features (samples × features) to the metric of each sample; NaN where it is undefined."""

Weights: TypeAlias = Floats | SplitWeights

Name = TypeVar("Name")


def percentiles(value: float, draws: Floats, *, undefined: str, note: str | None = None) -> Estimate:
    """The value, with the middle 95% of those draws in which it is defined."""
    if np.isnan(value):
        return Estimate.undefined(undefined)
    draws = draws[~np.isnan(draws)]
    if not len(draws):
        return Estimate(float(value), note=note)
    low, high = np.quantile(draws, [0.025, 0.975])
    if low < high:  # The last digits depend on the order in which categories are summed.
        low, high = float(f"{low:.12g}"), float(f"{high:.12g}")
    return Estimate.within(value, low, high, note=note)


def evaluate(
    statistics: Mapping[Name, Statistic], weights: Weights, features: csr_array
) -> dict[Name, Floats]:
    """Each statistic under each row of weights."""
    parts: dict[Name, list[Floats]] = {name: [] for name in statistics}
    for totals in weighted_totals(weights, features):
        for name, statistic in statistics.items():
            parts[name].append(statistic(totals))
    return {name: np.concatenate(found) for name, found in parts.items()}


class MetricFamily:
    """Metrics that are functions of the same sums over documents, for one or more models.

    Under model m, document i adds the features `patterns[rows[m, i]]`. All models share the features, and so
    the list of categories, which makes them comparable.
    """

    undefined = "There is nothing to score."
    """Why a statistic of this family can be undefined."""

    def __init__(self, patterns: csr_array, rows: Ints, statistics: Mapping[str, Statistic]) -> None:
        self.patterns, self.rows, self.statistics = patterns, rows, statistics

    def totals(self, model: int) -> Floats:
        """The features summed over the real documents, as one sample: 1 × features."""
        counts = np.bincount(self.rows[model], minlength=self.patterns.shape[0])
        return np.asarray(counts[None] @ self.patterns, dtype=float)

    def value(self, name: str, model: int = 0) -> float:
        return float(self.statistics[name](self.totals(model))[0])

    def sample(self, models: list[int], draws: int = DRAWS) -> tuple[Weights, list[csr_array]]:
        """Bootstrap weights (draws × units) that these models share, and each model's features by unit."""
        units = ResamplingUnits.of(self.patterns, self.rows[models])
        return with_replacement(units.counts, draws), units.features

    def paired_sample(self, a: int, b: int) -> tuple[Weights, list[csr_array]]:
        """As `sample`, for the difference between two models."""
        return self.sample([a, b])

    def estimates(self, *names: str, model: int = 0, draws: int = DRAWS) -> dict[str, Estimate]:
        """The named metrics, or all, each with its bootstrap interval."""
        statistics = {name: self.statistics[name] for name in names or self.statistics}
        weights, [features] = self.sample([model], draws)
        drawn = evaluate(statistics, weights, features)
        return {name: self.estimate_from(drawn[name], name, model) for name in statistics}

    def estimate_from(self, draws: Floats, name: str, model: int) -> Estimate:
        shifted, note = draws + self.shift(name, model, draws), self.note(name, model)
        found = percentiles(self.value(name, model), shifted, undefined=self.undefined, note=note)
        return allowing_for_bias(found, draws) if self.rare_in(name) else found

    def joint_draws(self, name: str, models: list[int], *, paired: bool = False) -> Floats:
        """The metric of several models on the same bootstrap samples: models × draws.

        The order of the models changes no draw. `paired` is for the difference between two.
        """
        ordered = sorted(models)
        weights, features = self.paired_sample(*ordered) if paired else self.sample(ordered)
        drawn = {}
        for model, own in zip(ordered, features, strict=True):
            draws = evaluate({name: self.statistics[name]}, weights, own)[name]
            drawn[model] = draws + self.shift(name, model, draws)
        return np.array([drawn[model] for model in models])

    def by_group(self, name: str, grouping: Grouping) -> Callable[[Floats], Floats]:
        """A function from weights (blocks × draws) to the first model's metric in each group and draw."""
        cells, width, size = self.patterns[self.rows[0]].tocoo(), self.patterns.shape[1], grouping.size
        rows = cells.col.astype(np.int64) * size + grouping.groups[cells.row]
        table = grouping.table(cells.row, rows, width * size, cells.data)
        return lambda weights: self.statistics[name]((table @ weights).reshape(width, -1).T).reshape(size, -1)

    @property
    def nearly_linear(self) -> bool:
        """Whether the statistics sum many small terms. That makes them slow, and their `gradient` useful."""
        return False

    def gradient(self, name: str, totals: Floats) -> Floats:
        """The statistic's slope along each feature, at one sample's totals."""
        raise NotImplementedError

    def shift(self, name: str, model: int, draws: Floats) -> float | Floats:
        """The offset to add to the draws. Binned features give the right spread, but a small bias."""
        if rare := self.rare_in(name):
            return rare.shift(self.value(name, model), self.category_scores(name, model), draws)
        return self.value(name, model) - float(self.statistics[name](self.totals(model))[0])

    def rare_in(self, name: str) -> RareCategories | None:
        """If the metric is a mean over categories of which many are rare. It then has `category_scores`."""
        return None

    def category_scores(self, name: str, model: int) -> Floats:
        raise NotImplementedError

    def note(self, name: str, model: int) -> str | None:
        return None


@dataclass(frozen=True)
class PseudoDocuments:
    """Features of the ways to be right and to be wrong. A count is spread evenly over each table's rows."""

    right: csr_array
    wrong: csr_array
    corrected: csr_array
    """Each row of `wrong`, as a model that is right there has it."""


class SmoothedFamily(MetricFamily, ABC):
    """Rubin's (1981) Bayesian bootstrap, with two pseudo-documents' worth of weight added.

    So a small or flawless sample doesn't get an interval of no width, and no resample loses a rare category.
    Pseudo-documents never enter a value.
    """

    @abstractmethod
    def pseudo_documents(self, models: list[int]) -> PseudoDocuments:
        """Over the categories of gold and of these models, so that no other model affects them."""

    def sample(self, models: list[int], draws: int = DRAWS) -> tuple[Weights, list[csr_array]]:
        """Adds one document that all the models get right, and one that all get wrong."""
        pseudo = self.pseudo_documents(models)
        return self._weighted(models, [[pseudo.right, pseudo.wrong]] * len(models), 1, draws)

    def paired_sample(self, a: int, b: int) -> tuple[Weights, list[csr_array]]:
        """Adds half a document each on which both are right, only `a` is, only `b` is, and neither is."""
        pseudo = self.pseudo_documents([a, b])
        of_a = [pseudo.right, pseudo.corrected, pseudo.wrong, pseudo.wrong]
        of_b = [pseudo.right, pseudo.wrong, pseudo.corrected, pseudo.wrong]
        return self._weighted([a, b], [of_a, of_b], 0.5, DRAWS)

    def _weighted(
        self, models: list[int], added: list[list[csr_array]], count: float, draws: int
    ) -> tuple[Weights, list[csr_array]]:
        """Gamma weights for the documents, and for each model's `added` tables, which each count `count`."""
        units = ResamplingUnits.of(self.patterns, self.rows[models])
        sizes = [part.shape[0] for part in added[0]]
        rng = np.random.default_rng(SEED)
        if sum(sizes) > MOST_UNITS:
            shapes = units.counts if units.counts.max() > 1 else 1  # One for all is quicker.
            dense = rng.standard_gamma(shapes, size=(draws, len(units.counts)))
            thin = hstack([thin_gammas(rng, count, size, draws) for size in sizes], format="csr")
            weights: Weights = SplitWeights(dense, csr_array(thin))
        else:
            counts = np.concatenate([units.counts, count / np.repeat(sizes, sizes)])
            weights = rng.standard_gamma(counts, size=(draws, len(counts)))
        tables = zip(units.features, added, strict=True)
        return weights, [csr_array(vstack([real, *pseudo], format="csr")) for real, pseudo in tables]
