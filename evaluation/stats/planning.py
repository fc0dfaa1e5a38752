"""What an interval lets one conclude."""

import math
from statistics import NormalDist
from typing import Literal, TypeAlias

from evaluation.stats.estimate import Estimate

Verdict: TypeAlias = Literal["rose", "fell", "inconclusive"]


def verdict(change: Estimate) -> Verdict | None:
    """A change is claimed only if its interval excludes 0. Small rounds hide real ones, so never "no change".

    >>> verdict(Estimate(0.2, 0.05, 0.35)), verdict(Estimate(0.2, -0.05, 0.45))
    ('rose', 'inconclusive')
    """
    if change.value is None:
        return None
    if change.low is not None and change.low > 0:
        return "rose"
    if change.high is not None and change.high < 0:
        return "fell"
    return "inconclusive"


def is_below(lowest: Estimate, level: float, *, among: int) -> bool:
    """Whether the lowest of several figures is below a level: one-sided, at 5% with Bonferroni's correction.

    >>> [is_below(Estimate(0.5, 0.4, 0.6), 0.63, among=figures) for figures in (4, 50)]
    [True, False]
    """
    if lowest.value is None or lowest.high is None:
        return False
    z = NormalDist().inv_cdf
    return lowest.value + (lowest.high - lowest.value) * z(1 - 0.05 / among) / z(0.975) < level


def documents_needed(estimate: Estimate, documents: int, margin: float) -> int | None:
    """⌈n·(h/h*)²⌉: the documents that narrow an interval's half-width h, found on n, to the margin h*.

    >>> documents_needed(Estimate(0.5, 0.25, 0.75), 50, 0.125)
    200
    """
    if estimate.low is None or estimate.high is None:
        return None
    return math.ceil(documents * ((estimate.high - estimate.low) / 2 / margin) ** 2)
