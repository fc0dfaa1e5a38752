"""Tests on the scores of several runs, over seeds or folds. Each needs two runs of a model at least."""

import math
from dataclasses import replace

import numpy as np
import scipy  # It loads `scipy.stats`, which takes a second, on first use.

from evaluation.stats.arrays import Floats
from evaluation.stats.estimate import Estimate
from evaluation.stats.significance.results import DETECTABLE, LEVEL, Alternative, SignificanceResult, p_value

DECIMALS = 12
"""Scores that agree this far are equal: what is left is rounding."""


def t_test(gap: float, variance: float, freedom: float, alternative: Alternative) -> SignificanceResult:
    """The test of a difference with this variance. With infinite degrees of freedom it is the z-test."""
    gap, error = float(gap), math.sqrt(variance)
    if not round(error, DECIMALS):
        p = None if round(gap, DECIMALS) else 1.0
        return SignificanceResult(
            Estimate(gap), p, note="The scores don't vary from run to run, and a t-test needs them to."
        )
    t, curve = gap / error, scipy.stats.t(freedom)
    margin = curve.ppf(0.975) * error
    return SignificanceResult(
        Estimate.within(gap, gap - margin, gap + margin),
        p_value(curve.cdf(t), curve.sf(t), alternative),
        detectable=DETECTABLE * error,
        statistic=t,
        degrees_of_freedom=float(freedom),
    )


def one_sample_t(a: Floats, against: float, alternative: Alternative = "two-sided") -> SignificanceResult:
    """Student's (1908) test: t = (mean − against) / (s/√n), with n−1 degrees of freedom.

    >>> round(one_sample_t(np.array([0.90, 0.86, 0.91, 0.84, 0.89, 0.87]), 0.85).p_value, 4)
    0.0466
    """
    return t_test(a.mean() - against, a.var(ddof=1) / len(a), len(a) - 1, alternative)


def paired_t(a: Floats, b: Floats, alternative: Alternative = "two-sided") -> SignificanceResult:
    """The one-sample test of the pairs' differences against 0."""
    return one_sample_t(a - b, 0, alternative)


def corrected_t(
    a: Floats, b: Floats | float, folds: int, alternative: Alternative = "two-sided"
) -> SignificanceResult:
    """The paired test of Nadeau & Bengio (2003), which allows for the training data that folds share.

    t = mean(d) / √((1/J + n_test/n_train)·var(d)) over J differences; with k folds the ratio is 1/(k−1).

    >>> round(corrected_t(np.array([0.8, 0.9, 0.7]), np.array([0.7, 0.7, 0.7]), folds=3).statistic, 4)
    1.0954
    """
    gaps = a - b
    return t_test(
        gaps.mean(), (1 / len(gaps) + 1 / (folds - 1)) * gaps.var(ddof=1), len(gaps) - 1, alternative
    )


def student(a: Floats, b: Floats, alternative: Alternative = "two-sided") -> SignificanceResult:
    """The two-sample test with a pooled variance: t = Δ / √(s²(1/n₁ + 1/n₂)), n₁+n₂−2 degrees of freedom."""
    variance = _pooled_variance(a, b) * (1 / len(a) + 1 / len(b))
    finding = t_test(a.mean() - b.mean(), variance, len(a) + len(b) - 2, alternative)
    return replace(finding, hedges_g=hedges_g(a, b))


def welch(a: Floats, b: Floats, alternative: Alternative = "two-sided") -> SignificanceResult:
    """Welch's (1947) test: t = Δ / √(s₁²/n₁ + s₂²/n₂), with Satterthwaite's degrees of freedom.

    >>> round(welch(np.array([0.8, 0.9, 0.85]), np.array([0.7, 0.72, 0.71])).degrees_of_freedom, 2)
    2.16
    """
    first, second = a.var(ddof=1) / len(a), b.var(ddof=1) / len(b)
    spread = first**2 / (len(a) - 1) + second**2 / (len(b) - 1)
    freedom = (first + second) ** 2 / spread if spread else 1
    finding = t_test(a.mean() - b.mean(), first + second, freedom, alternative)
    return replace(finding, hedges_g=hedges_g(a, b))


def wilcoxon(a: Floats, b: Floats, alternative: Alternative = "two-sided") -> SignificanceResult:
    """Wilcoxon's (1945) signed-rank test, as scipy computes it. The interval is the paired t-test's.

    >>> wilcoxon(np.array([2.0, 4, 6, 8, 10]), np.array([1.0, 2, 3, 4, 5])).p_value
    0.0625
    """
    gaps, paired = (a - b).round(DECIMALS), paired_t(a, b)
    pairs = np.count_nonzero(gaps)
    if not pairs:
        return SignificanceResult(paired.difference, 1.0, note="The two score the same in every pair.")
    result = scipy.stats.wilcoxon(gaps, alternative=alternative)
    smallest = p_value(1, 0.5**pairs, "two-sided" if alternative == "two-sided" else "greater")
    note = f"With {pairs} unequal pairs, this test's p can't fall below {smallest:g}, whatever the scores."
    return SignificanceResult(
        paired.difference,
        float(result.pvalue),
        detectable=None if smallest > LEVEL else paired.detectable,
        statistic=float(result.statistic),
        note=note if smallest > LEVEL else None,
    )


def ranks_contradict_mean(a: Floats, b: Floats) -> bool:
    """Whether the signed ranks favour one side, and the mean difference the other.

    >>> ranks_contradict_mean(np.array([1.0, 1, 1, 0]), np.array([0.0, 0, 0, 9]))
    True
    """
    gaps = (a - b).round(DECIMALS)
    gaps = gaps[gaps != 0]
    return bool((np.sign(gaps) @ scipy.stats.rankdata(np.abs(gaps)) > 0) != ((a - b).mean() > 0))


def hedges_g(a: Floats, b: Floats) -> float | None:
    """Hedges' (1981) g: the difference in pooled standard deviations, times 1 − 3/(4(n₁+n₂) − 9).

    >>> round(hedges_g(np.array([2.0, 3, 4]), np.array([1.0, 2, 3])), 4)
    0.8
    """
    deviation = math.sqrt(_pooled_variance(a, b))
    if not round(deviation, DECIMALS):
        return None
    return float((a.mean() - b.mean()) / deviation * (1 - 3 / (4 * (len(a) + len(b)) - 9)))


def _pooled_variance(a: Floats, b: Floats) -> float:
    return float((a.var() * len(a) + b.var() * len(b)) / (len(a) + len(b) - 2))
