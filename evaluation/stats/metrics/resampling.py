"""Resampling documents at a cost that doesn't grow with their number.

Documents that look alike are resampled together, from their count. Where there are still more than
`MOST_UNITS` kinds, documents are assigned at random to that many blocks. Blocks are as independent as their
documents, so resampling them has the same variance, and swapping them is still an exact test.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.pauses import pause_point
from evaluation.stats.ratings import one_hot, renumber

DRAWS = 2_000
MOST_UNITS = 1_000
CELLS_AT_ONCE, FEWEST_DRAWS_AT_ONCE = 200_000, 32
STICKS = 40
SEED = 0


def sparse_table(
    rows: ArrayLike, columns: ArrayLike, shape: tuple[int, int], values: ArrayLike = 1.0
) -> csr_array:
    """A sparse table that sums the values at (row, column). The three are broadcast together."""
    row, column, value = (part.ravel() for part in np.broadcast_arrays(rows, columns, values))
    return csr_array((value.astype(float), (row.astype(np.int64), column.astype(np.int64))), shape=shape)


def marginalizer(levels: Ints) -> csr_array:
    """The matrix that sums the counts of some cells by their levels, lowest first, when multiplied by it."""
    found, places = renumber(levels)
    return one_hot(places, len(found))


def blocks(documents: int) -> Ints:
    """Each document's block. Up to `MOST_UNITS` documents, each has its own."""
    return np.random.default_rng(SEED).permutation(documents) % MOST_UNITS


@dataclass(frozen=True)
class ResamplingUnits:
    """What is resampled: `counts[u]` copies of unit u, with the features `features[m][u]` under model m."""

    counts: Ints
    features: list[csr_array]

    @classmethod
    def of(cls, patterns: csr_array, rows: Ints) -> Self:
        kinds = np.zeros(rows.shape[1], dtype=np.int64)
        for row in rows:
            kinds = renumber(kinds * patterns.shape[0] + row)[1]
        counts = np.bincount(kinds)
        if len(counts) <= MOST_UNITS:
            examples = np.empty_like(counts)
            examples[kinds] = np.arange(len(kinds))
            return cls(counts, [patterns[row[examples]] for row in rows])
        block, shape = blocks(len(kinds)), (MOST_UNITS, patterns.shape[0])
        return cls(
            np.ones(MOST_UNITS, dtype=np.int64), [sparse_table(block, row, shape) @ patterns for row in rows]
        )


def with_replacement(counts: Ints, draws: int = DRAWS) -> Floats:
    """How often each unit is in each of Efron's (1979) bootstrap samples: draws × units."""
    rng = np.random.default_rng(SEED)
    if counts.max() == 1:  # Several times quicker than the general way.
        size = len(counts)
        picks = rng.integers(size, size=(draws, size)) + size * np.arange(draws)[:, None]
        return np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape).astype(float)
    return rng.multinomial(counts.sum(), counts / counts.sum(), size=draws).astype(float)


@dataclass(frozen=True)
class Grouping:
    """Document i is in `groups[i]`, is resampled with `blocks[i]`, and counts `weights[i]` times."""

    groups: Ints
    blocks: Ints
    weights: Floats

    @property
    def size(self) -> int:
        return int(self.groups.max()) + 1

    def table(self, documents: Ints, rows: Ints, height: int, values: Floats) -> csr_array:
        """Rows × blocks: the sums of weighted values, each of which comes from one of `documents`."""
        shape = height, int(self.blocks.max()) + 1
        some = np.flatnonzero(values)
        documents = documents[some]
        return sparse_table(rows[some], self.blocks[documents], shape, values[some] * self.weights[documents])


@dataclass(frozen=True)
class SplitWeights:
    """Draws × units. The units after those of `dense` are many, and in any one draw nearly all weigh 0."""

    dense: Floats
    sparse: csr_array


def thin_gammas(rng: np.random.Generator, count: float, size: int, draws: int) -> csr_array:
    """Draws × size weights from Gamma(count / size), for a count up to 1, at a cost that size doesn't raise.

    Their sum is Gamma(count), and is shared out by stick-breaking (Sethuraman 1994). After `STICKS` pieces,
    about e⁻⁴⁰ of it is left.
    """
    left = np.exp(-rng.standard_exponential((draws, STICKS)).cumsum(axis=1) / count)
    weights = -np.diff(left, prepend=1) * rng.standard_gamma(count, (draws, 1))
    return sparse_table(
        np.arange(draws)[:, None], rng.integers(size, size=left.shape), (draws, size), weights
    )


def weighted_totals(weights: NDArray[Any] | SplitWeights, features: csr_array) -> Iterator[Floats]:
    """`weights @ features`, a few rows at a time so that thousands of features stay in the cache."""
    if isinstance(weights, SplitWeights):
        units, start = weights.dense.shape[1], 0
        added = weights.sparse @ features[units:]
        for totals in weighted_totals(weights.dense, features[:units]):
            part = added[start : start + len(totals)].tocoo()
            totals[part.row, part.col] += part.data
            start += len(totals)
            yield totals
        return
    units, width = features.shape
    matrix = features.T.toarray() if units * width <= 20 * features.nnz else features.T.tocsr()
    step = max(FEWEST_DRAWS_AT_ONCE, CELLS_AT_ONCE // max(width, units, 1))
    for start in range(0, len(weights), step):
        pause_point()
        yield (matrix @ weights[start : start + step].astype(float, copy=False).T).T
