"""Annotators and models, scored against the same reference: what the other annotators said."""

import numpy as np

from evaluation.stats.metrics.resampling import Floats, Ints, blocks, table, with_replacement
from evaluation.stats.metrics.tally import Tally, evaluate, ratio


def panel_scores(
    tally: Tally, name: str, documents: Ints, annotators: Ints, weights: Floats
) -> tuple[Floats, Floats]:
    """The metric on each annotator's entries, averaged over the annotators by their number of documents.

    Entry i of the tally is `annotators[i]` on `documents[i]`, both counted from 0. Where the others are
    tied, each tied reference is an entry with its share of the weight. Returns the value for each row of the
    tally, and the rows × draws of a bootstrap over documents.

    >>> from evaluation.stats.metrics.means import Accuracy
    >>> right = Accuracy(np.array([[True, False, True]]))
    >>> panel_scores(right, "accuracy", np.array([0, 0, 1]), np.zeros(3, int), np.array([0.5, 0.5, 1]))[0]
    array([0.75])
    """
    block = blocks(int(documents.max()) + 1)[documents]
    once = np.ones(block.max() + 1, dtype=np.int64)
    samples = np.vstack([once, with_replacement(once)])
    total, size = np.zeros((2, len(tally.rows), len(samples)))
    order = np.argsort(annotators, kind="stable")
    for own in np.split(order, np.flatnonzero(np.diff(annotators[order])) + 1):
        used, unit = np.unique(block[own], return_inverse=True)
        drawn = samples[:, used]
        labelled = drawn @ np.bincount(unit, weights[own])
        for model, row in enumerate(tally.rows):
            features = (
                table(unit, row[own], (len(used), tally.patterns.shape[0]), weights[own]) @ tally.patterns
            )
            scores = evaluate({name: tally.statistics[name]}, drawn, features)[name]
            total[model] += np.nan_to_num(scores) * labelled
            size[model] += ~np.isnan(scores) * labelled
    means = ratio(total, size)
    return means[:, 0], means[:, 1:]
