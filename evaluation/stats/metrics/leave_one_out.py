"""Scores of annotators and models against the same reference: the vote of the other annotators."""

from collections.abc import Iterable

import numpy as np

from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.metrics.family import MetricFamily
from evaluation.stats.metrics.resampling import (
    CELLS_AT_ONCE,
    DRAWS,
    FEWEST_DRAWS_AT_ONCE,
    Grouping,
    blocks,
    sparse_table,
    with_replacement,
)
from evaluation.stats.ratings import ratio, renumber

CROWD, DRAWS_FOR_A_CROWD = 1_000, 500
"""The mean of this many annotators has so narrow an interval that more draws would barely move its ends."""


def leave_one_out_scores(
    families: Iterable[MetricFamily], name: str, documents: Ints, annotators: Ints, weights: Floats
) -> tuple[Floats, Floats]:
    """The metric on each annotator's entries, averaged over the annotators by their number of documents.

    Entry i is `annotators[i]` on `documents[i]`, both counted from 0. Where the others are tied, each tied
    reference is an entry with its share of the weight. There is a metric family on the entries for each
    side: the annotator, then each run. Returns the value of each side, and the sides × draws of a bootstrap
    over documents.

    >>> from evaluation.stats.metrics.means import Accuracy
    >>> right, weights = np.array([[True, False, True]]), np.array([0.5, 0.5, 1])
    >>> documents, annotators = np.array([0, 0, 1]), np.zeros(3, int)
    >>> leave_one_out_scores([Accuracy(right)], "accuracy", documents, annotators, weights)[0]
    array([0.75])
    """
    entries = Grouping(renumber(annotators)[1], blocks(int(documents.max()) + 1)[documents], weights)
    once = np.ones(entries.blocks.max() + 1, dtype=np.int64)
    samples = np.vstack([once, with_replacement(once, DRAWS_FOR_A_CROWD if entries.size > CROWD else DRAWS)])
    means = _mean_scores(families, name, entries, samples)
    return means[:, 0], means[:, 1:]


def _mean_scores(families: Iterable[MetricFamily], name: str, entries: Grouping, samples: Floats) -> Floats:
    scorers = [family.by_group(name, entries) for family in families]
    sizes = sparse_table(entries.groups, entries.blocks, (entries.size, samples.shape[1]), entries.weights)
    step, means = max(FEWEST_DRAWS_AT_ONCE, CELLS_AT_ONCE // len(entries.groups)), []
    for start in range(0, len(samples), step):
        drawn = np.ascontiguousarray(samples[start : start + step].T)
        labelled = sizes @ drawn
        means.append([_weighted_mean(scorer(drawn), labelled) for scorer in scorers])
    return np.hstack(means)


def _weighted_mean(scores: Floats, weights: Floats) -> Floats:
    """Down each column, of the scores that are defined."""
    undefined = np.isnan(scores)
    if undefined.any():
        scores, weights = np.where(undefined, 0, scores), np.where(undefined, 0, weights)
    return ratio(np.einsum("gd,gd->d", scores, weights), np.einsum("gd->d", weights))
