"""Intraclass correlation for absolute agreement among a sample of annotators (Shrout & Fleiss 1979)."""

import numpy as np
from scipy.sparse import csr_array

from evaluation.stats.alpha import NO_VARIATION, ROUNDING
from evaluation.stats.arrays import Floats
from evaluation.stats.ratings import Ratings, column, ratio
from evaluation.stats.statistic import Statistic


def is_complete(ratings: Ratings) -> bool:
    return len(ratings.rows) == len(ratings.documents) * len(ratings.annotators) > 0


def icc(ratings: Ratings, numbers: Floats) -> Statistic:
    """ICC(2,1) for one annotator's rating, and ICC(2,k) for the mean of all k. The matrix must be complete.

    With mean squares B between the n documents, J between the annotators, and E for the rest:

        ICC(2,1) = (B − E) / (B + (k−1)·E + k·(J − E)/n),    ICC(2,k) = (B − E) / (B + (J − E)/n)

    >>> icc(Ratings.of([1, 1, 2, 2, 3, 3], [1, 2] * 3, [0, 1, 1, 2, 2, 3], 4), np.arange(4.0)).values.round(2)
    array([0.67, 0.8 ])
    """
    k = len(ratings.annotators)
    x = np.zeros((len(ratings.documents), k))
    x[ratings.rows, ratings.raters] = numbers[ratings.values] - numbers[ratings.values[0]]
    terms = column(np.ones(len(x))), csr_array(x), column(x.sum(axis=1) ** 2), column((x**2).sum(axis=1))
    negligible = ROUNDING * x.var()

    def formula(n: Floats, sums: Floats, squared_rows: Floats, squares: Floats) -> Floats:
        grand = ratio(sums.sum(axis=0) ** 2, n * k)
        documents, annotators = squared_rows / k - grand, ratio((sums**2).sum(axis=0), n) - grand
        between, judges = ratio(documents, n - 1), annotators / (k - 1)
        error = ratio(squares - grand - documents - annotators, (n - 1) * (k - 1))
        bias = ratio(judges - error, n)
        spreads = np.vstack([between + (k - 1) * error + k * bias, between + bias])
        return ratio(between - error, np.where(spreads > negligible, spreads, 0))

    why = "The documents' mean ratings are too alike." if x.any() else NO_VARIATION
    return Statistic(ratings.documents, terms, formula, why)
