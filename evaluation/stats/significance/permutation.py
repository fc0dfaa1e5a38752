"""The paired permutation test of two models on the same documents."""

import math
from collections.abc import Callable
from itertools import product

import numpy as np
import scipy  # It loads `scipy.stats`, which takes a second, on first use.
from numpy.typing import NDArray

from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.metrics.family import MetricFamily
from evaluation.stats.metrics.resampling import SEED, ResamplingUnits, weighted_totals
from evaluation.stats.significance.results import Alternative

PERMUTATIONS = 9_999
ROUNDING = 1e-12
OPPOSITES: dict[Alternative, Alternative] = {"two-sided": "two-sided", "less": "greater", "greater": "less"}
SINGLE_PRECISION = 1e-7
WORD = 64
TRIAL_SWAPS, SAFETY = 64, 4

Swaps = NDArray[np.unsignedinteger]
"""Cases × units: how many copies of the unit are swapped."""


def permutation(
    family: MetricFamily,
    name: str,
    a: int,
    b: int,
    alternative: Alternative = "two-sided",
    draws: int = PERMUTATIONS,
    *,
    rough_above: float = 1,
) -> float | None:
    """The paired permutation test (Noreen 1989): swap the two models' predictions on random documents.

    p = (1 + #{|Δ*| ≥ |Δ|}) / (1 + draws), or exact where all the swaps are fewer than the draws. For a mean
    of losses this flips the signs of the documents' differences. For a `nearly_linear` family, a p above
    `rough_above` comes sooner, but may be off by a tenth of itself or more.

    >>> from evaluation.stats.metrics.means import Accuracy
    >>> right = Accuracy(np.array([[1] * 6 + [0], [0] * 6 + [1]], dtype=bool))
    >>> round(permutation(right, "accuracy", 0, 1), 6)
    0.125
    """
    if a > b:  # The same swaps are drawn whichever model is named first.
        return permutation(family, name, b, a, OPPOSITES[alternative], draws, rough_above=rough_above)
    statistic, first, second = family.statistics[name], family.totals(a), family.totals(b)
    observed = float(statistic(first)[0] - statistic(second)[0])
    if math.isnan(observed):
        return None
    rows = family.rows[[a, b]]
    units = ResamplingUnits.of(family.patterns, rows[:, rows[0] != rows[1]])
    moves = units.features[1] - units.features[0]
    differ = np.flatnonzero(abs(moves).sum(axis=1))
    if not len(differ):
        return 1.0
    differ = differ[np.argsort(units.counts[differ], kind="stable")]
    counts, moves = units.counts[differ], moves[differ]
    direction = {"two-sided": np.abs, "greater": np.positive, "less": np.negative}[alternative]
    bar = direction(observed) - ROUNDING * (abs(statistic(first)[0]) + abs(observed))

    def excess(swaps: Swaps) -> Floats:
        moved = weighted_totals(swaps, moves)
        drawn = np.concatenate([statistic(first + part) - statistic(second - part) for part in moved])
        return np.asarray(direction(drawn) - bar)

    if np.log(counts + 1).sum() <= math.log(draws):
        swaps, chances = _every_swap(counts)
        # A swap that leaves the metric undefined counts as extreme, which errs on the side of caution.
        return float(min(1, chances[~(excess(swaps) < 0)].sum()))
    swaps = _random_swaps(counts, draws)
    if family.nearly_linear:
        slopes = 2 * (moves @ family.gradient(name, (first + second) / 2))
        found = direction(_sums(swaps, slopes) - counts @ slopes / 2) - bar
        if np.mean(found >= 0) <= rough_above:
            found = _refined(found, swaps, excess)
    else:
        found = excess(swaps)
    return float(1 + (~(found < 0)).sum()) / (1 + draws)


def _refined(approximate: Floats, swaps: Swaps, exact: Callable[[Swaps], Floats]) -> Floats:
    """The approximate figure of each swap, or the exact one where its sign is in doubt.

    That is where it is nearer to 0 than four times the largest error on the first swaps.
    """
    margin = SAFETY * np.abs(exact(swaps[:TRIAL_SWAPS]) - approximate[:TRIAL_SWAPS]).max()
    doubtful = np.flatnonzero(~(np.abs(approximate) > margin + SINGLE_PRECISION))
    if len(doubtful):
        approximate[doubtful] = exact(swaps[doubtful])
    return approximate


def _sums(swaps: Swaps, slopes: Floats) -> Floats:
    """`swaps @ slopes`, in single precision and in pieces that stay in the cache."""
    single, step = slopes.astype(np.float32), 128
    parts = [swaps[at : at + step].astype(np.float32) @ single for at in range(0, len(swaps), step)]
    return np.concatenate(parts, dtype=float)


def _every_swap(counts: Ints) -> tuple[Swaps, Floats]:
    """Each possible case, and its probability."""
    swaps = np.array(list(product(*(range(count + 1) for count in counts))), dtype=np.uint32)
    return swaps, np.prod(scipy.stats.binom.pmf(swaps, counts, 0.5), axis=1)


def _random_swaps(counts: Ints, draws: int) -> Swaps:
    """Binomial(count, ½) for each of the ascending counts. Counting random bits is ten times quicker."""
    rng = np.random.default_rng(SEED)
    single, few, many = np.split(counts, counts.searchsorted([1, WORD], side="right"))
    words = rng.bit_generator.random_raw((draws, -(-len(single) // WORD))).astype("<u8", copy=False)
    parts = [np.unpackbits(words.view(np.uint8), axis=1, count=len(single))] if len(single) else []
    for count, units in zip(*np.unique(few, return_counts=True), strict=True):
        parts.append(
            np.bitwise_count(rng.bit_generator.random_raw((draws, units)) >> np.uint64(WORD - count))
        )
    if len(many):
        parts.append(rng.binomial(many, 0.5, size=(draws, len(many))).astype(np.min_scalar_type(many[-1])))
    return np.hstack(parts) if len(parts) > 1 else parts[0]
