"""The difference between two independent groups of documents, with a 95% interval."""

import numpy as np
from scipy.special import ndtri, stdtrit

from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.estimate import Estimate


def document_means(documents: Ints, values: Floats) -> Floats:
    """One mean for each document, since the labels on a document aren't independent.

    >>> document_means(np.array([7, 3, 7]), np.array([1.0, 1.0, 0.0]))
    array([1. , 0.5])
    """
    _, places = np.unique(documents, return_inverse=True)
    return np.bincount(places, values) / np.bincount(places)


def share_difference(a: Floats, b: Floats) -> Estimate:
    """mean(a) − mean(b), for values from 0 to 1.

    The interval is Wald's after adding a 0 and a 1 to each group. For values that are all 0 or 1, that is the
    interval of Agresti and Caffo (2000). It keeps a width when everyone has accepted every suggestion.

    >>> found = share_difference(np.arange(70) < 56, np.arange(80) < 48)
    >>> [round(figure, 4) for figure in (found.value, found.low, found.high)]
    [0.2, 0.0525, 0.3358]
    """
    first, second = (np.append(values, [0.0, 1.0]) for values in (a, b))
    centre = first.mean() - second.mean()
    margin = ndtri(0.975) * np.sqrt(first.var() / len(first) + second.var() / len(second))
    return Estimate.within(a.mean() - b.mean(), centre - margin, centre + margin).cut_off(-1, 1)


def mean_difference(a: Floats, b: Floats) -> Estimate:
    """mean(a) − mean(b), with Welch's interval. That needs two values in each, and some spread."""
    difference, sizes = float(a.mean() - b.mean()), np.array([len(a), len(b)])
    if sizes.min() < 2 or not (np.ptp(a) or np.ptp(b)):
        return Estimate(difference)
    variances = np.array([a.var(ddof=1), b.var(ddof=1)]) / sizes
    freedom = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    margin = stdtrit(freedom, 0.975) * np.sqrt(variances.sum())
    return Estimate.within(difference, difference - margin, difference + margin)
