"""Whether agreement rose between two rounds, judged from the differences of their bootstrap draws."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array, triu

from evaluation.stats.arrays import Floats
from evaluation.stats.draws import joint_draws
from evaluation.stats.estimate import Estimate
from evaluation.stats.ratings import Ratings
from evaluation.stats.significance.documents import consistent_with_p
from evaluation.stats.significance.multiple_testing import holm
from evaluation.stats.statistic import Statistic
from evaluation.stats.verdicts import FEW_DOCUMENTS, ChangeTest

FEWEST_DOCUMENTS = 3
"""With fewer, a figure tends to be defined only where annotators disagree, and any other round beats it."""
MOST_BIAS_PER_ERROR = 1 / 3
"""In simulations, false rises pass 15% beyond it. A team that shares all of 10 documents stays below."""
UNDEFINED = "The figure is undefined in one of the two rounds."
NO_INTERVAL = "The documents are too few or too alike to give the change an interval, so there is no verdict."


def differences(pairs: Sequence[tuple[Statistic, Statistic]]) -> tuple[list[ChangeTest], ChangeTest]:
    """The tested change in every figure of each (after, before), and the mean of those with a p-value.

    The figures' p-values are Holm-adjusted as one family. The mean is a single test.
    """
    values = np.concatenate([after.values - before.values for after, before in pairs])
    draws = _subtracted_draws(pairs)
    documents = np.array(
        [min(len(after.units), len(before.units)) for after, before in pairs for _ in after.values]
    )
    draws[documents < FEWEST_DOCUMENTS] = np.nan
    found = [
        _tested(value, own, allow_for_bias=count < FEW_DOCUMENTS)
        for value, own, count in zip(values, draws, documents, strict=True)
    ]
    p_values = {n: one.p_value for n, one in enumerate(found) if one.p_value is not None}
    for n, adjusted in zip(p_values, holm(list(p_values.values())), strict=True):
        found[n] = _with_p_value(found[n], adjusted)
    tested = list(p_values)
    if not tested:
        return found, ChangeTest(Estimate.undefined(UNDEFINED))
    return found, _tested(values[tested].mean(), draws[tested].mean(axis=0), allow_for_bias=True)


def pairs_are_comparable(after: Ratings, before: Ratings) -> bool:
    """Whether a change in the mean over pairs can be tested, since the two means are biased about equally.

    A pair's figure on m documents is too low by a multiple of 1/m, however many pairs there are. The mean's
    error on n documents is a multiple of 1/√n.
    """
    bias = abs(1 / documents_per_pair(after) - 1 / documents_per_pair(before))
    return bool(bias * np.sqrt(min(len(after.documents), len(before.documents))) <= MOST_BIAS_PER_ERROR)


def documents_per_pair(ratings: Ratings) -> float:
    """The mean number of shared documents, among the pairs of annotators that share any."""
    labelled = csr_array((np.ones(len(ratings.rows)), (ratings.rows, ratings.raters)))
    return float(triu(labelled.T @ labelled, k=1).data.mean())


def _subtracted_draws(pairs: Sequence[tuple[Statistic, Statistic]]) -> Floats:
    """Figures × draws. The lower side is drawn first, so that swapping the rounds mirrors the result."""
    swapped = [bool(np.nansum(after.values - before.values) < 0) for after, before in pairs]
    ordered = [pair if swap else pair[::-1] for pair, swap in zip(pairs, swapped, strict=True)]
    draws, subtracted = joint_draws([side for pair in ordered for side in pair]), []
    for swap in swapped:
        lower, higher = next(draws), next(draws)
        subtracted.append(lower - higher if swap else higher - lower)
    return np.vstack(subtracted)


def _tested(value: float, draws: Floats, *, allow_for_bias: bool) -> ChangeTest:
    """The change with its interval and p = min(1, 2·(1 + the draws without its sign) / (B + 1)).

    That is the smaller tail, unless smoothing has carried most draws across 0. Then nothing is claimed.

    Smoothing pulls a small round's draws further down than a large one's, which looks like a change. That
    bias matters with very few documents, and in a mean, where noise averages out and the bias doesn't. To
    `allow_for_bias`, the draws are centred on the value, and the bias is added to both ends of the interval.
    """
    if np.isnan(value):
        return ChangeTest(Estimate.undefined(UNDEFINED))
    if np.isnan(draws).any():
        return ChangeTest(Estimate(float(value), note=NO_INTERVAL))
    bias = draws.mean() - value if allow_for_bias else 0
    centred, margin = draws - bias, abs(bias)
    p_value = min(1.0, 2 * (1 + int((centred * np.sign(value) <= margin).sum())) / (len(draws) + 1))
    low, high = np.quantile(centred, [0.025, 0.975])
    estimate = Estimate.within(value, low - margin, high + margin)
    return _with_p_value(ChangeTest(estimate, unadjusted_p_value=p_value), p_value)


def _with_p_value(difference: ChangeTest, p_value: float) -> ChangeTest:
    return replace(difference, estimate=consistent_with_p(difference.estimate, p_value), p_value=p_value)
