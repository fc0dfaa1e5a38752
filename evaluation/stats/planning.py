"""What an interval says about the next round."""

import math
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


def documents_needed(estimate: Estimate, documents: int, margin: float) -> int | None:
    """⌈n·(h/h*)²⌉: the documents that narrow an interval's half-width h, found on n, to the margin h*.

    >>> documents_needed(Estimate(0.5, 0.25, 0.75), 50, 0.125)
    200
    """
    if estimate.low is None or estimate.high is None:
        return None
    return math.ceil(documents * ((estimate.high - estimate.low) / 2 / margin) ** 2)
