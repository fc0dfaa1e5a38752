"""How far apart values are, for Krippendorff's alpha.

A distance δ takes a matrix of counts, rows × values, and gives Σ_k n_k·δ(c, k) for each stored entry c: how
far one label with that value is from all in its row. In this form no values × values matrix is ever needed.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array, hstack

from evaluation.stats.arrays import Floats
from evaluation.stats.ratings import batches, column, entry_rows, renumber, row_sums

Distance: TypeAlias = Callable[[csr_array], Floats]


def nominal(counts: csr_array) -> Floats:
    """δ is 1 between different values.

    >>> nominal(csr_array([[2, 1]]))
    array([1., 2.])
    """
    return np.asarray(np.repeat(row_sums(counts), np.diff(counts.indptr)) - counts.data)


def interval(numbers: Floats) -> Distance:
    """δ = (x_c − x_k)², where value c stands for `numbers[c]`.

    >>> interval(np.array([1.0, 4.0]))(csr_array([[2, 1]]))
    array([ 9., 18.])
    """

    def distance(counts: csr_array) -> Floats:
        rows, x = entry_rows(counts), numbers[counts.indices]
        x = x - x[counts.indptr[rows]]  # A row of equal numbers then gives exactly 0.
        size, first, second = (row_sums(counts, counts.data * x**power)[rows] for power in range(3))
        return np.asarray(size * x**2 - 2 * x * first + second)

    return distance


def midranks(totals: Floats) -> Floats:
    """The mean rank of each value, r_c = Σ_{g≤c} n_g − n_c/2. The ordinal distance is (r_c − r_k)²."""
    return totals.cumsum(axis=0) - totals / 2


def masi(members: csr_array) -> Distance:
    """δ = 1 − Jaccard·M between sets, given as values × categories (Passonneau 2006).

    M is 1 for equal sets, 2/3 if one holds the other, and 1/3 if they only overlap. Empty sets are equal.

    >>> masi(csr_array([[1, 0], [1, 1]]))(csr_array([[1, 1]])).round(3)
    array([0.667, 0.667])
    """
    members = hstack([members, column(row_sums(members) == 0)], format="csr")
    members.eliminate_zeros()

    def distance(counts: csr_array) -> Floats:
        rows, sets = entry_rows(counts), members[counts.indices]
        sizes = row_sums(sets)
        # With a column per row and category, a product finds the sets of one row that intersect.
        keys, columns = renumber(rows[entry_rows(sets)] * members.shape[1] + sets.indices)
        sets = csr_array((sets.data, columns, sets.indptr), shape=(len(rows), len(keys)))
        holders = sets.T.tocsr()
        similarity = np.zeros(len(rows))
        for some in batches(sets @ row_sums(holders)):
            common = sets[some] @ holders
            ours, theirs = np.repeat(sizes[some], np.diff(common.indptr)), sizes[common.indices]
            thirds = 1.0 + (common.data == ours) + (common.data == theirs)
            jaccard = common.data / (ours + theirs - common.data)
            similarity[some] = row_sums(common, jaccard * thirds / 3 * counts.data[common.indices])
        return row_sums(counts)[rows] - similarity

    return distance
