"""Labels as integers, in the layout that every agreement statistic starts from."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.caching import cached_property
from evaluation.stats.pauses import pause_point

BATCH = 2_000_000
"""How many array elements a step may handle at once, which bounds its memory."""


@dataclass(frozen=True)
class Ratings:
    """The labels of the documents that have two or more, sorted by document and value.

    Label i gives `values[i]`, one of `distinct`, to `documents[rows[i]]`, and is by `annotators[raters[i]]`.
    """

    rows: Ints
    raters: Ints
    values: Ints
    documents: Ints
    annotators: Ints
    distinct: int

    @classmethod
    def of(cls, documents: ArrayLike, annotators: ArrayLike, values: ArrayLike, distinct: int) -> Self:
        """From a label per position. Documents and annotators are any integers.

        >>> Ratings.of([7, 9, 7], [1, 1, 2], [0, 1, 1], distinct=2).documents
        array([7])
        """
        ids, people, codes = (np.asarray(given, dtype=np.int64) for given in (documents, annotators, values))
        _, rows = renumber(ids)
        order = np.argsort(rows * distinct + codes, kind="stable")
        order = order[np.bincount(rows)[rows[order]] > 1]
        (ids, rows), (people, raters) = renumber(ids[order]), renumber(people[order])
        return cls(rows, raters, codes[order], ids, people, distinct)

    def where(self, keep: NDArray[np.bool_]) -> Self:
        documents, annotators = self.documents[self.rows[keep]], self.annotators[self.raters[keep]]
        return self.of(documents, annotators, self.values[keep], self.distinct)

    @cached_property
    def sizes(self) -> Ints:
        """The number of labels on each document."""
        return np.bincount(self.rows)

    @cached_property
    def counts(self) -> csr_array:
        """Documents × values: how many annotators gave each."""
        starts_a_run = np.ones(len(self.rows) + 1, dtype=bool)
        starts_a_run[1:-1] = (self.rows[1:] != self.rows[:-1]) | (self.values[1:] != self.values[:-1])
        bounds = np.flatnonzero(starts_a_run)
        starts = bounds[:-1]
        indptr = np.r_[0, np.bincount(self.rows[starts]).cumsum()]
        shape = len(self.documents), self.distinct
        return csr_array((np.diff(bounds).astype(float), self.values[starts], indptr), shape=shape)

    def per_label(self, per_count: Floats) -> Floats:
        """From a figure for each stored entry of `counts`, to one for each label."""
        return np.repeat(per_count, self.counts.data.astype(int))


def renumber(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys in order, and each key's place among them. Dense keys need no sort."""
    if not keys.size or int(keys.max()) - int(lowest := keys.min()) > 4 * keys.size:
        found, places = np.unique(keys, return_inverse=True)
        return found, places.reshape(keys.shape)
    offsets = keys - lowest
    present = np.bincount(offsets.ravel()) > 0
    return np.flatnonzero(present) + lowest, (present.cumsum() - 1)[offsets]


def one_hot(columns: Ints, width: int, weights: ArrayLike = 1.0) -> csr_array:
    """A row for each of `columns`, with its weight in that column."""
    data = np.full(len(columns), weights, dtype=float)
    return csr_array((data, columns, np.arange(len(columns) + 1)), shape=(len(columns), width))


def tally_rows(rows: Sequence[Collection[int]], width: int) -> csr_array:
    """How often each row lists each column.

    >>> tally_rows([[2, 0, 2], []], 3).toarray().tolist()
    [[1.0, 0.0, 2.0], [0.0, 0.0, 0.0]]
    """
    columns, bounds = np.fromiter(chain.from_iterable(rows), dtype=int), np.cumsum([0, *map(len, rows)])
    matrix = csr_array((np.ones(len(columns)), columns, bounds), shape=(len(rows), width))
    matrix.sum_duplicates()
    return matrix


def column(values: ArrayLike) -> csr_array:
    """The values as a matrix of one column."""
    return one_hot(np.zeros(np.size(values), dtype=int), 1, values)


def with_data(matrix: csr_array, data: ArrayLike) -> csr_array:
    """A copy of the matrix, with `data` in place of its stored entries."""
    return csr_array((np.asarray(data, dtype=float), matrix.indices, matrix.indptr), shape=matrix.shape)


def entry_rows(matrix: csr_array) -> Ints:
    """The row of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def row_sums(matrix: csr_array, data: ArrayLike | None = None) -> Floats:
    """Each row's sum of its stored entries, or of `data` in their places."""
    return np.asarray((matrix if data is None else with_data(matrix, data)) @ np.ones(matrix.shape[1]))


def batches(costs: ArrayLike) -> Iterator[slice]:
    """Consecutive runs of items that cost about `BATCH` together."""
    filled = np.cumsum(costs) // BATCH
    for start, end in pairwise([0, *(np.flatnonzero(np.diff(filled)) + 1), len(filled)]):
        pause_point()
        yield slice(start, end)


def coincidences(counts: csr_array) -> tuple[Ints, Ints, csr_array]:
    """The pairs of different values c < k that meet on a document, and documents × those pairs: n_c·n_k.

    >>> low, high, products = coincidences(csr_array([[2, 0, 3], [0, 4, 0]]))
    >>> low, high, products.toarray().tolist()
    (array([0]), array([2]), [[6.0], [0.0]])
    """
    rows, width = entry_rows(counts), counts.shape[1]
    later = counts.indptr[rows + 1] - np.arange(counts.nnz) - 1
    bounds = np.r_[0, later.cumsum()]
    first = np.repeat(np.arange(counts.nnz), later)
    second = first + 1 + np.arange(len(first)) - bounds[first]
    keys, columns = renumber(counts.indices[first].astype(np.int64) * width + counts.indices[second])
    products = (counts.data[first] * counts.data[second]).astype(float)
    products = csr_array((products, columns, bounds[counts.indptr]), shape=(counts.shape[0], len(keys)))
    return keys // width, keys % width, products


def ratio(top: ArrayLike, bottom: ArrayLike, otherwise: float = np.nan) -> Floats:
    """top / bottom, or `otherwise` where the bottom isn't positive."""
    top, bottom = np.broadcast_arrays(top, bottom)
    quotient = np.full_like(top, otherwise, dtype=float)
    np.divide(top, bottom, out=quotient, where=bottom > 0)
    return quotient


def defined(value: float) -> float | None:
    """The value as a plain float, or None for NaN."""
    return None if np.isnan(value) else float(value)
