"""Paired tests and intervals of two models on the same documents."""

import math
from dataclasses import replace

import numpy as np
import scipy  # It loads `scipy.stats`, which takes a second, on first use.
from scipy.special import ndtri

from evaluation.stats.estimate import Estimate
from evaluation.stats.metrics.family import MetricFamily, percentiles
from evaluation.stats.metrics.means import Accuracy
from evaluation.stats.metrics.scores import RankingMetrics
from evaluation.stats.significance.results import DETECTABLE, LEVEL, Alternative, SignificanceResult, p_value
from evaluation.stats.significance.samples import t_test

ROUNDING = 1e-12


def difference(family: MetricFamily, name: str, a: list[int], b: list[int]) -> tuple[Estimate, float]:
    """The mean metric of runs `a` less that of runs `b`, with its paired bootstrap interval; and its SE."""
    value = np.mean([family.value(name, run) for run in a]) - np.mean([family.value(name, run) for run in b])
    of_a, of_b = np.split(family.joint_draws(name, a + b, paired=len(a + b) == 2), [len(a)])
    draws = of_a.mean(axis=0) - of_b.mean(axis=0)
    draws = draws[~np.isnan(draws)]
    error = float(draws.std()) if len(draws) else 0.0
    return percentiles(float(value), draws, undefined=family.undefined), error if error > ROUNDING else 0.0


def consistent_with_p(difference: Estimate, p: float | None) -> Estimate:
    """The difference with an interval that leaves out 0 exactly where p is below the level.

    Otherwise a bound is moved: out to 0, or in to Δ·(1 − 1.96/z), where z = Φ⁻¹(1 − p/2).

    >>> consistent_with_p(Estimate(0.1, 0.01, 0.2), p=0.06).low
    0.0
    >>> round(consistent_with_p(Estimate(0.1, -0.01, 0.2), p=0.04).low, 4)
    0.0046
    """
    value, low, high = difference.value, difference.low, difference.high
    if p is None or value is None or low is None or high is None:
        return difference
    if p >= LEVEL:
        return replace(difference, low=min(low, 0.0), high=max(high, 0.0))
    if low > 0 or high < 0:
        return difference
    bound = value * float(1 - ndtri(LEVEL / 2) / ndtri(p / 2))
    return replace(difference, low=bound) if value > 0 else replace(difference, high=bound)


def mcnemar(family: Accuracy, a: int, b: int, alternative: Alternative = "two-sided") -> float:
    """McNemar's (1947) exact test: where just one model is right, which one is Binomial(n, ½).

    >>> round(mcnemar(Accuracy(np.array([[1] * 6 + [0], [0] * 6 + [1]], dtype=bool)), 0, 1), 6)
    0.125
    """
    only_a, only_b = (family.right[a] > family.right[b]).sum(), (family.right[a] < family.right[b]).sum()
    less, greater = (scipy.stats.binom.cdf(int(wins), int(only_a + only_b), 0.5) for wins in (only_a, only_b))
    return p_value(less, greater, alternative)


def detectable_accuracy(family: Accuracy, a: int, b: int) -> float:
    """2.8·√(q/n), where q is the share of the n documents on which just one model is right."""
    return DETECTABLE * math.sqrt((family.right[a] != family.right[b]).mean() / family.right.shape[1])


def delong(family: RankingMetrics, a: int, b: int, alternative: Alternative = "two-sided") -> float | None:
    """The test of DeLong, DeLong & Clarke-Pearson (1988) for two ROC areas of one category.

    A positive's placement is the share of negatives that it outscores, and a negative's likewise. The
    variance of the difference is var(Δ placements)/n summed over the two kinds. Needs two of each kind.

    >>> scores = np.array([[0.9, 0.8, 0.7, 0.3, 0.2, 0.1], [0.9, 0.2, 0.4, 0.8, 0.3, 0.1]])
    >>> round(delong(RankingMetrics(np.arange(6)[:, None] < 3, scores[:, :, None]), 0, 1), 3)
    0.221
    """
    positive, scores = family.truth[:, 0], family.scores[[a, b], :, 0]
    if min(positive.sum(), (~positive).sum()) < 2:
        return None
    ranks, variance = scipy.stats.rankdata(scores, axis=1), 0.0
    for kind in (positive, ~positive):
        placements = (ranks[:, kind] - scipy.stats.rankdata(scores[:, kind], axis=1)) / (~kind).sum()
        variance += (placements[0] - placements[1]).var(ddof=1) / kind.sum()
    gap = family.value("roc_auc", a) - family.value("roc_auc", b)
    return t_test(gap, variance, math.inf, alternative).p_value


def mean_over_seeds(family: MetricFamily, name: str, runs: list[int]) -> Estimate:
    """The mean of several runs. Its interval allows for other documents as a single run's does, and for
    other seeds: the variance is that of the mean's bootstrap draws, plus s²/runs.
    """
    scores = np.array([family.value(name, run) for run in runs])
    draws = family.joint_draws(name, runs).mean(axis=0)
    margin = scipy.stats.norm.ppf(0.975) * math.sqrt(np.nanvar(draws) + scores.var(ddof=1) / len(scores))
    return Estimate.within(scores.mean(), scores.mean() - margin, scores.mean() + margin)


def seeds_and_documents(
    family: MetricFamily, name: str, a: list[int], b: list[int], alternative: Alternative = "two-sided"
) -> SignificanceResult:
    """A z-test that allows for other seeds and other documents at once.

    Its variance is s²/runs for each model with several runs, plus the bootstrap variance of the difference
    between the models' means.

    >>> right = np.arange(100) >= np.array([[10], [12], [30]])
    >>> seeds_and_documents(Accuracy(right), "accuracy", [0, 1], [2]).p_value < 0.001
    True
    """
    gap, error = difference(family, name, a, b)
    if gap.value is None:
        return SignificanceResult(gap, None, note=gap.reason)
    scores = ([family.value(name, run) for run in runs] for runs in (a, b) if len(runs) > 1)
    variance = error**2 + float(sum(np.var(values, ddof=1) / len(values) for values in scores))
    result = replace(t_test(gap.value, variance, math.inf, alternative), degrees_of_freedom=None)
    if result.statistic is None:
        exact = Estimate.within(gap.value, gap.value, gap.value)
        return replace(
            result, difference=exact, note="The difference is the same on every document and seed."
        )
    return result
