"""Dawid and Skene's (1979) model: each annotator confuses the true categories in a way of their own."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evaluation.stats.arrays import Floats, Ints

PRIOR_RIGHT, PRIOR_WRONG = 7, 3
"""Pseudo-counts in each row of a confusion matrix. Without them, small projects do better with a vote."""
MOST_ITERATIONS = 30
SETTLED = 1e-4
FEW_CATEGORIES, FEW_CELLS = 100, 5_000_000
"""Past both, a probability for each document and category would take seconds."""
TIED = 1e-9
"""Probabilities that are closer than this."""


@dataclass(frozen=True)
class DawidSkeneFit:
    candidates: Ints
    """A row of categories for each document. Any that it lacks has no chance."""
    posterior: NDArray[np.float64]
    """For each of those, the probability that it is the true one."""
    reliability: NDArray[np.float64]
    """Per annotator: the probability of a right label on a document drawn from the estimated categories."""
    among_labels: bool = False
    """Whether a document's only candidates were its labels."""

    @property
    def winners(self) -> Ints:
        return np.take_along_axis(self.candidates, self.posterior.argmax(axis=1)[:, None], axis=1)[:, 0]


def dawid_skene(documents: Ints, annotators: Ints, labels: Ints, *, categories: int) -> DawidSkeneFit:
    """Expectation-maximisation from the vote shares, with a prior that annotators are mostly right.

    The arrays have an entry per label. Documents and annotators are numbered from 0, without gaps.

        E:  P(document is k) ∝ prior[k] · Π confusion[annotator, k, label]
        M:  confusion[a, k, l] ∝ Σ P(document is k) over a's labels l, plus 7 if k = l, else 3/(K − 1)

    >>> documents, annotators = np.divmod(np.arange(9), 3)
    >>> fit = dawid_skene(documents, annotators, np.array([0, 0, 1, 1, 1, 0, 0, 0, 0]), categories=2)
    >>> fit.winners, int(fit.reliability.argmin())
    (array([0, 1, 0]), 2)
    """
    cells = (int(documents.max()) + 1) * categories
    pairs_of_labels = (np.bincount(documents) ** 2).sum()  # What a fit among the labels costs at most.
    if categories > FEW_CATEGORIES and cells > max(FEW_CELLS, pairs_of_labels):
        return _fit_among_labels(documents, annotators, labels, categories)
    return _fit(documents, annotators, labels, categories)


def _fit(documents: Ints, annotators: Ints, labels: Ints, categories: int) -> DawidSkeneFit:
    from scipy.sparse import csr_array  # The web process votes too, and must start without scipy.

    # Only the pairs of annotator and label that occur get a column: a crowd leaves most of them unused.
    pairs, columns = np.unique(annotators * categories + labels, return_inverse=True)
    who, said = np.divmod(pairs, categories)
    given = csr_array((np.ones(len(labels)), (documents, columns)))
    by_annotator = csr_array((np.ones(len(pairs)), (who, np.arange(len(pairs)))))
    right = said[:, None] == np.arange(categories)
    pseudo = np.where(right, PRIOR_RIGHT, PRIOR_WRONG / (categories - 1))

    # A row per category, because numpy reduces across a few long rows far faster than along short ones.
    posterior = np.ascontiguousarray((given @ right.astype(float)).T)
    posterior /= posterior.sum(axis=0)
    for _ in range(MOST_ITERATIONS):
        counts = given.T @ posterior.T
        totals = by_annotator @ counts + PRIOR_RIGHT + PRIOR_WRONG
        prior = (posterior.sum(axis=1) + 1) / (posterior.shape[1] + categories)

        updated = np.ascontiguousarray((given @ np.log((counts + pseudo) / totals[who])).T)
        updated += np.log(prior)[:, None]
        updated -= updated.max(axis=0)
        np.exp(updated, out=updated)
        updated /= updated.sum(axis=0)

        posterior -= updated
        change, posterior = max(posterior.max(), -posterior.min()), updated
        if change < SETTLED:
            break
    reliability = (by_annotator @ (counts * right) + PRIOR_RIGHT) / totals @ prior
    return DawidSkeneFit(np.broadcast_to(np.arange(categories), posterior.T.shape), posterior.T, reliability)


def _fit_among_labels(documents: Ints, annotators: Ints, labels: Ints, categories: int) -> DawidSkeneFit:
    """The same steps, where a document's category is one of those that it was given.

    A document's only label would then prove itself right, so it counts in no confusion matrix.
    """
    from scipy.sparse import csr_array

    votes = csr_array((np.ones(len(labels)), (documents, labels)))  # Each entry is a candidate.
    starts, widths, sizes = votes.indptr[:-1], np.diff(votes.indptr), np.bincount(documents)
    document, category = np.repeat(np.arange(len(sizes)), widths), votes.indices
    place = np.arange(votes.nnz) - starts[document]

    # From here, an entry for each label and each candidate of its document.
    label, candidate = csr_array((np.ones(votes.nnz), (document, np.arange(votes.nnz))))[documents].nonzero()
    rows, row = np.unique(annotators[label] * categories + category[candidate], return_inverse=True)
    cell = np.unique(row * categories + labels[label], return_inverse=True)[1]
    right, compared = labels[label] == category[candidate], sizes[documents[label]] > 1
    pseudo = np.where(right, PRIOR_RIGHT, PRIOR_WRONG / (categories - 1))

    posterior = votes.data / sizes[document]
    for _ in range(MOST_ITERATIONS):
        weights = posterior[candidate] * compared
        totals = np.bincount(row, weights) + PRIOR_RIGHT + PRIOR_WRONG
        prior = (np.bincount(category, posterior, categories) + 1) / (len(sizes) + categories)

        confusion = (np.bincount(cell, weights)[cell] + pseudo) / totals[row]
        logs = np.log(prior[category]) + np.bincount(candidate, np.log(confusion))
        updated: Floats = np.exp(logs - np.maximum.reduceat(logs, starts)[document])
        updated /= np.add.reduceat(updated, starts)[document]

        change, posterior = np.abs(updated - posterior).max(), updated
        if change < SETTLED:
            break
    unseen, (who, truth) = PRIOR_RIGHT / (PRIOR_RIGHT + PRIOR_WRONG), np.divmod(rows, categories)
    diagonal = (np.bincount(row, weights * right) + PRIOR_RIGHT) / totals
    shape = len(sizes), widths.max()
    candidates, chances = np.zeros(shape, np.int64), np.zeros(shape)
    candidates[document, place], chances[document, place] = category, posterior
    reliability = unseen + np.bincount(who, prior[truth] * (diagonal - unseen)).astype(float)
    return DawidSkeneFit(candidates, chances, reliability, among_labels=True)
