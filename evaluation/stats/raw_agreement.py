"""The share of pairs of labels that agree, and the coefficients that correct that share for chance."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from evaluation.stats.alpha import NO_VARIATION
from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.estimate import Estimate
from evaluation.stats.intervals import estimate
from evaluation.stats.proportions import clopper_pearson
from evaluation.stats.ratings import Ratings, column, entry_rows, ratio, row_sums, with_data
from evaluation.stats.statistic import NO_SHARED_DOCUMENTS, Statistic, smoothed


def equal_shares(counts: csr_array) -> Floats:
    """For each document, Σ_c n_c(n_c−1) / m(m−1): the share of its pairs of labels that are equal.

    >>> equal_shares(csr_array([[3, 0], [2, 1]])).round(2)
    array([1.  , 0.33])
    """
    sizes = row_sums(counts)
    return (row_sums(counts, counts.data**2) - sizes) / (sizes * (sizes - 1))


def close_shares(ratings: Ratings, numbers: Floats, tolerance: float) -> Floats:
    """For each document, the share of its pairs of labels within `tolerance`. `numbers` must ascend.

    >>> close_shares(Ratings.of([1, 1, 1], [1, 2, 3], [0, 1, 2], 3), np.array([1.0, 2.0, 3.0]), 1).round(2)
    array([0.67])
    """
    furthest = np.searchsorted(numbers, numbers + tolerance, side="right") - 1
    offsets = ratings.rows * ratings.distinct
    ends = np.searchsorted(offsets + ratings.values, offsets + furthest[ratings.values], side="right")
    close = np.bincount(ratings.rows, ends - np.arange(len(ends)) - 1)
    return 2 * close / (ratings.sizes * (ratings.sizes - 1))


def raw_agreement(documents: Ints, shares: Floats) -> Estimate:
    """The mean of the documents' shares. Where each is all or nothing, the interval is exact.

    >>> raw_agreement(np.arange(4), np.array([1, 1, 1, 0])).value
    0.75
    """
    if not len(documents):
        return Estimate.undefined(NO_SHARED_DOCUMENTS)
    if np.isin(shares, (0, 1)).all():
        return clopper_pearson(float(shares.sum()), len(shares))
    terms = column(np.r_[shares, 1, 0]), column(np.ones(len(shares) + 2))
    return estimate(Statistic(documents, terms, ratio, NO_SHARED_DOCUMENTS, np.ones(2)))


def fleiss_kappa(ratings: Ratings) -> Statistic:
    """Fleiss' kappa (1971): (Po − Pe)/(1 − Pe), with Pe = Σ π_c² and π_c the mean share of class c.

    >>> fleiss_kappa(Ratings.of([1, 1, 2, 2, 3, 3], [1, 2] * 3, [0, 0, 1, 1, 0, 1], 2)).values.round(3)
    array([0.333])
    """
    return _corrected(ratings, lambda shares: (shares**2).sum(axis=0))


def gwet_ac1(ratings: Ratings) -> Statistic:
    """Gwet's AC1 (2008): (Po − Pe)/(1 − Pe), with Pe = Σ π_c(1 − π_c)/(K − 1) over the K declared classes.

    >>> gwet_ac1(Ratings.of([1, 1, 2, 2, 3, 3], [1, 2] * 3, [0, 0, 0, 0, 0, 1], 2)).values.round(3)
    array([0.538])
    """
    return _corrected(ratings, lambda shares: (shares * (1 - shares)).sum(axis=0) / (ratings.distinct - 1))


def _corrected(ratings: Ratings, chance: Callable[[Floats], Floats]) -> Statistic:
    counts, pseudo_counts = smoothed(ratings.counts)
    terms = (
        with_data(counts, counts.data / row_sums(counts)[entry_rows(counts)]),
        column(equal_shares(counts)),
    )

    def formula(shares: Floats, agreeing: Floats) -> Floats:
        documents = shares.sum(axis=0)
        expected = np.where(np.count_nonzero(shares, axis=0) > 1, chance(ratio(shares, documents)), np.nan)
        return ratio(ratio(agreeing, documents) - expected, 1 - expected)

    return Statistic(ratings.documents, terms, formula, NO_VARIATION, pseudo_counts)
