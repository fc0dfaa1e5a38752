"""A share or a mean over a finite corpus, from a stratified random sample of it.

Stratum h has N_h documents, n_h of them labelled and M_h not. The estimate is `Σ N_h·ȳ_h / N`. The interval
keeps the labelled documents as they are, and draws the total of the others from its posterior. So it shrinks
to nothing when all are labelled. Where a stratum's labels are all alike, each bound takes the worse case.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator

from evaluation.stats.arrays import Flags, Floats, Ints
from evaluation.stats.estimate import Estimate

DRAWS = 4_000
FEW_LABELS = 5
FEWEST_FOR_A_VARIANCE = 3
MOST_STRATA_WITHOUT = 8
MOST_VALUES = 100
ROUNDING = 1e-9
APPROXIMATE = f"The interval is approximate, since a stratum has under {FEW_LABELS} labels."


@dataclass(frozen=True)
class Draws:
    """An estimate, with the draws whose quantiles are its lower and its upper bound."""

    value: float
    lower: Floats
    upper: Floats
    approximate: bool

    @property
    def estimate(self) -> Estimate:
        low, high = np.quantile(self.lower, 0.025), np.quantile(self.upper, 0.975)
        note = APPROXIMATE if self.approximate else None
        return Estimate.within(*(float(f"{one:.13g}") for one in (self.value, low, high)), note=note)

    def __sub__(self, other: Self) -> "Draws":
        """The two must have been drawn independently."""
        either = self.approximate or other.approximate
        return Draws(self.value - other.value, self.lower - other.upper, self.upper - other.lower, either)


@dataclass(frozen=True)
class Strata:
    """How many documents a figure is of, by stratum."""

    sizes: Floats
    labelled: Floats
    unlabelled: Ints
    """One row or, where it isn't known which documents count, one for each draw."""

    @classmethod
    def of(cls, sizes: Floats, labelled: Floats) -> "Strata":
        return cls(sizes, labelled, np.rint(sizes - labelled).astype(np.int64)[None])

    def part(self, hits: Floats, own: Flags, rates: Floats, rng: Generator) -> "Strata":
        """Only the documents of a kind, such as those of which a follow-up is asked. See `share`."""
        drawn = np.zeros((DRAWS, len(hits)), dtype=np.int64)
        drawn[:, self.unlabelled.any(axis=0)] = _Posterior.of(self, hits, own).draw(rng)
        return Strata(self.sizes * rates, hits, drawn)

    def rates(self, totals: Floats, otherwise: Floats) -> Floats:
        """Each stratum's mean. An empty one takes `otherwise` or, where that is NaN, the sample's mean."""
        known = self.labelled > 0
        rates = np.where(known, totals / np.where(known, self.labelled, 1), otherwise)
        pooled = np.average(rates[known], weights=self.sizes[known]) if known.any() else 0
        return np.where(np.isnan(rates), pooled, rates)

    def result(self, rates: Floats, lower: Floats, upper: Floats) -> Draws:
        """From the strata's means, and the draws of the total."""
        documents = self.labelled.sum() + self.unlabelled.sum(axis=1)
        few = (self.labelled < FEW_LABELS) & (self.sizes > self.labelled + ROUNDING)
        value = float(np.average(rates, weights=self.sizes))
        return Draws(value, lower / documents, upper / documents, bool(few.any()))


def share(strata: Strata, hits: Floats, own: Flags, otherwise: Floats, rng: Generator) -> Draws:
    """The share of a category, which `hits` of each stratum's labelled documents have.

    `θ_h ~ Beta(y_h + a_h, n_h − y_h + 1 − a_h)`, and `Binomial(M_h, θ_h)` of the others have it. `own` marks
    the strata that were predicted to have it, and `_Posterior` gives `a_h`.

    >>> one = np.ones(1)
    >>> share(Strata.of(50 * one, 50 * one), 10 * one, one > 0, one, np.random.default_rng(0)).estimate
    Estimate(value=0.2, low=0.2, high=0.2, reason=None, note=None)
    """
    posterior = _Posterior.of(strata, hits, own).merged()
    drawn, y, n = posterior.draw(rng), posterior.hits, posterior.labelled
    all_alike = (y > n - ROUNDING) & ((n > 0) | posterior.own | (posterior.wrong > 0.5 - ROUNDING))
    lower, upper = drawn[:, y > 0].sum(axis=1), np.where(all_alike, posterior.unlabelled, drawn).sum(axis=1)
    return strata.result(strata.rates(hits, otherwise), hits.sum() + lower, hits.sum() + upper)


@dataclass(frozen=True)
class _Posterior:
    """The strata that have unlabelled documents, each with a prior that weighs one document.

    The prediction is wrong on the part `wrong + borrowed·e` of that document, where e is the model's rate of
    errors in all the strata that are `own`, or in all the others.
    """

    unlabelled: Ints
    hits: Floats
    labelled: Floats
    own: Flags
    wrong: Floats
    """Each side shares half an error, in proportion to M_h. Half in each of many strata is far too much."""
    borrowed: Floats
    """Without it, many strata of a few labels would together vouch for the model. A lone stratum has 0."""
    records: tuple[tuple[float, float], ...]
    """The labels on which the model is wrong and right: in the own strata, then in the others."""

    @classmethod
    def of(cls, strata: Strata, hits: Floats, own: Flags) -> Self:
        live, misses = strata.unlabelled.any(axis=0), np.maximum(strata.labelled - hits, 0)
        records = (misses[own].sum(), hits[own].sum()), (hits[~own].sum(), misses[~own].sum())
        unlabelled, own = strata.unlabelled[:, live], own[live]
        sizes = unlabelled.mean(axis=0)
        wrong = 0.5 * sizes / np.where(own, sizes[own].sum(), sizes[~own].sum())
        return cls(unlabelled, hits[live], strata.labelled[live], own, wrong, 1 - 2 * wrong, records)

    def draw(self, rng: Generator) -> Ints:
        """Draws × strata: the hits among the unlabelled documents."""
        hits, own = self.hits, self.own
        misses = np.maximum(self.labelled - hits, 0)
        wrong = np.tile(self.wrong, (DRAWS, 1))
        for side, (errors, right) in zip((own, ~own), self.records, strict=True):
            if errors > ROUNDING and self.borrowed[side].any():
                wrong[:, side] += rng.beta(errors, right + 1, size=(DRAWS, 1)) * self.borrowed[side]
        prior = np.where(own, 1 - wrong, wrong)
        return rng.binomial(self.unlabelled, rng.beta(hits + prior, misses + 1 - prior))

    def merged(self) -> "_Posterior":
        """For speed, joins many strata without a hit in which a label stands for about as many documents.

        Each adds about `Gamma(a_h) · M_h / (n_h + 1)`, and such terms sum to one of the same kind.
        """
        if (without := (self.hits == 0) & ~self.own).sum() <= MOST_STRATA_WITHOUT:
            return self
        scales = np.rint(np.log2(self.unlabelled.mean(axis=0) / (self.labelled + 1)))
        _, places = np.unique(np.where(without, scales, 100 + np.arange(len(scales))), return_inverse=True)
        order = np.argsort(places)
        starts = np.unique(places[order], return_index=True)[1]
        joined = np.add.reduceat(self.unlabelled[:, order], starts, axis=1)
        columns = self.hits, self.labelled + 1, self.own, self.wrong, self.borrowed
        hits, weight, own, wrong, borrowed = (np.bincount(places, one).astype(float) for one in columns)
        return _Posterior(joined, hits, weight - 1, own > 0, wrong, borrowed, self.records)


def mean(
    strata: Strata,
    places: Ints,
    values: Floats,
    weights: Floats,
    scale: tuple[float, float],
    otherwise: Floats,
    rng: Generator,
) -> Draws:
    """The mean of numbers on a scale. Each labelled document has a stratum in `places`, a value and a weight.

    Labels are weighted `Exp(1)`, and the scale's ends `Gamma(½·M_h/ΣM)` each. With the weighted mean m and
    variance v, the total of the stratum's other documents is `Normal(M_h·m, M_h·v)`. One or two labels show
    no variance to speak of, so there each bound gives its own end another half.
    """
    least, span = scale[0], scale[1] - scale[0]
    totals = np.bincount(places, values * weights, len(strata.sizes)).astype(float)
    lower, upper = np.full(DRAWS, totals.sum()), np.full(DRAWS, totals.sum())
    parts = strata.unlabelled.mean(axis=0)
    for stratum in np.flatnonzero(parts):
        unlabelled, here = strata.unlabelled[:, stratum], (places == stratum) & (weights > 0)
        points = (values[here] - least) / span
        ends = np.full(2, 0.5 * parts[stratum] / parts.sum())
        low, high = np.zeros(DRAWS), unlabelled.astype(float)
        if len(points) >= FEWEST_FOR_A_VARIANCE:
            low = high = _draw_total(points, weights[here], ends, unlabelled, rng)
        elif len(points):
            low, high = (
                _draw_total(points, weights[here], ends + end / 2, unlabelled, rng) for end in np.eye(2)
            )
        lower += least * unlabelled + span * (0 if (points < ROUNDING).all() else low)
        upper += least * unlabelled + span * (unlabelled if (points > 1 - ROUNDING).all() else high)
    return strata.result(strata.rates(totals, otherwise), lower, upper)


def _draw_total(points: Floats, weights: Floats, ends: Floats, unlabelled: Ints, rng: Generator) -> Floats:
    """For points from 0 to 1. Equal points share one weight and, among many, so do neighbours."""
    distinct, bins = np.unique(points, return_inverse=True)
    if len(distinct) > MOST_VALUES:
        bins = bins * MOST_VALUES // len(distinct)
    counts, first, second = (np.bincount(bins, weights * points**power) for power in range(3))
    drawn = rng.standard_gamma(np.append(counts, ends), size=(DRAWS, len(counts) + 2))
    drawn /= drawn.sum(axis=1, keepdims=True)
    middle, square = (drawn @ np.append(moment / counts, [0, 1]) for moment in (first, second))
    spread = np.sqrt(unlabelled * np.maximum(square - middle**2, 0))
    return np.asarray(np.clip(rng.normal(unlabelled * middle, spread), 0, unlabelled))


def more_labels(margin: float, wanted: float, labelled: int, documents: int) -> int:
    """How many more documents narrow an interval from `margin` on either side to `wanted`.

    The variance is in proportion to `1/n − 1/N`.

    >>> more_labels(0.05, 0.025, 100, 1_000_000), more_labels(0.05, 0.025, 100, 200)
    (300, 60)
    """
    if wanted >= margin:
        return 0
    needed = 1 / ((wanted / margin) ** 2 * (1 / labelled - 1 / documents) + 1 / documents)
    return math.ceil(needed - ROUNDING) - labelled
