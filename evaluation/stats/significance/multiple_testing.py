"""Corrections for multiple tests, and groups of models that no test tells apart."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's (1979) adjustment: the i-th smallest of m is multiplied by m−i+1, and none overtakes the next.

    >>> holm([0.01, 0.04, 0.03, 0.005])
    [0.03, 0.06, 0.06, 0.02]
    """
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return [min(1.0, p) for p in adjusted.tolist()]


def benjamini_yekutieli(p_values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Benjamini and Yekutieli's (2001) adjustment: the i-th smallest of m is multiplied by m/i · Σ 1/j.

    >>> benjamini_yekutieli(np.array([0.04, 0.01])).round(3)
    array([0.06, 0.03])
    """
    order, ranks = np.argsort(p_values), np.arange(1, len(p_values) + 1)
    scaled, adjusted = p_values[order] * len(ranks) / ranks * (1 / ranks).sum(), np.empty(len(ranks))
    adjusted[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return np.minimum(adjusted, 1)


def groups(size: int, apart: Iterable[tuple[int, int]]) -> list[list[int]]:
    """The largest groups in which no two are `apart`, by Piepho's (2004) insert-and-absorb.

    >>> groups(3, apart=[(0, 2)])
    [[0, 1], [1, 2]]
    """
    found = {frozenset(range(size))}
    for pair in apart:
        broken = {group for group in found if group.issuperset(pair)}
        found -= broken
        halves = {group - {member} for group in broken for member in pair}
        found |= {half for half in halves if not any(half < group for group in found | halves)}
    return sorted(sorted(group) for group in found if group)
