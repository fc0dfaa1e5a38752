"""Dawid and Skene's (1979) model: each annotator confuses the true categories in a way of their own."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from evaluation.stats.arrays import Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

PRIOR_RIGHT, PRIOR_WRONG = 7, 3
"""Pseudo-counts in each row of a confusion matrix. Without them, small projects do better with a vote."""
MOST_ITERATIONS = 30
SETTLED = 1e-4
FEW_CATEGORIES = 100
NEGLIGIBLE = 1e-3
"""A count that adds less than this share to its pseudo-count may be left out."""


@dataclass(frozen=True)
class DawidSkeneFit:
    candidates: Ints
    """A row of categories for each document. Any that it lacks has next to no chance."""
    posterior: NDArray[np.float64]
    """For each of those, the probability that it is the true one."""
    reliability: NDArray[np.float64]
    """Per annotator: the probability of a right label on a document drawn from the estimated categories."""
    precision: float = 1e-9
    """Probabilities that are closer than this are tied."""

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
    from scipy.sparse import csr_array  # The web process votes too, and must start without scipy.

    # Only the pairs of annotator and label that occur get a column: a crowd leaves most of them unused.
    pairs, columns = np.unique(annotators * categories + labels, return_inverse=True)
    who, said = np.divmod(pairs, categories)
    given = csr_array((np.ones(len(labels)), (documents, columns)))
    by_annotator = csr_array((np.ones(len(pairs)), (who, np.arange(len(pairs)))))
    sparse = _sparse_fit(given, by_annotator, who, said, categories) if categories > FEW_CATEGORIES else None
    return sparse or _dense_fit(given, by_annotator, who, said, categories)


def _dense_fit(
    given: "csr_array", by_annotator: "csr_array", who: Ints, said: Ints, categories: int
) -> DawidSkeneFit:
    """`given` is documents × pairs, and `by_annotator` annotators × pairs. In a pair, `who` gave `said`."""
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


def _sparse_fit(
    given: "csr_array", by_annotator: "csr_array", who: Ints, said: Ints, categories: int
) -> DawidSkeneFit | None:
    """The same steps, on the confusion counts that aren't negligible. `None` if too many aren't.

    A document's candidates are the categories for which one of its labels has a count. Any other has only
    pseudo-counts, so its chance is in proportion to prior[k] / Π totals[annotator, k]. Documents with the
    same team of annotators share that `background`, which goes into the totals and the prior in closed form.
    It is left out of the single counts, which takes three labels on each document to be harmless.
    """
    from scipy.sparse import csr_array

    size, wrong = given.shape[0], PRIOR_WRONG / (categories - 1)
    labelled = given @ by_annotator.T
    fingerprints = np.random.default_rng(0).integers(2**63, size=labelled.shape[1], dtype=np.uint64)
    _, first, team = np.unique(
        labelled.astype(np.uint64) @ fingerprints, return_index=True, return_inverse=True
    )
    teams, taken = labelled[first], given.T.tocsr()
    right = csr_array((np.ones(len(said)), (np.arange(len(said)), said)), shape=(len(said), categories))

    posterior = csr_array(given @ right / given.sum(axis=1)[:, None])
    excess, background = posterior, np.zeros((len(first), categories))
    for _ in range(MOST_ITERATIONS):
        totals = (labelled.T @ excess).toarray() + teams.T @ background + PRIOR_RIGHT + PRIOR_WRONG
        prior = (excess.sum(axis=0) + background.sum(axis=0) + 1) / (size + categories)
        counts = taken @ posterior
        gains = (counts + right * (PRIOR_RIGHT - wrong)) / wrong
        gains.data = np.where(gains.data < NEGLIGIBLE, 0, np.log1p(gains.data))
        gains.eliminate_zeros()

        updated = given @ gains
        if updated.nnz > size * categories / 10:
            return None
        starts, rows = updated.indptr[:-1], np.repeat(np.arange(size), np.diff(updated.indptr))
        background = np.log(prior) - teams @ np.log(totals)
        background -= background.max(axis=1, keepdims=True)
        gain = updated.data
        logs = gain + background[team[rows], updated.indices]
        top = np.maximum(np.maximum.reduceat(logs, starts), 0)
        np.exp(background, out=background)
        chances, floor = np.exp(logs - top[rows]), np.exp(-top)
        above = chances * -np.expm1(-gain)
        whole = np.add.reduceat(above, starts) + floor * background.sum(axis=1)[team]
        if (taken @ (floor / whole)).max() > NEGLIGIBLE * wrong:
            return None
        background *= np.bincount(team, floor / whole)[:, None]
        excess = updated.copy()  # What the candidates have beyond their background.
        updated.data, excess.data = chances / whole[rows], above / whole[rows]

        change, posterior = np.abs((updated - posterior).data).max(initial=0), updated
        if change < SETTLED:
            break
    cells = rows, np.arange(len(rows)) - starts[rows]
    candidates = np.zeros((size, cells[1].max() + 1), dtype=np.int64)
    compact = np.zeros(candidates.shape)
    candidates[cells], compact[cells] = posterior.indices, posterior.data
    hits = (by_annotator @ counts.multiply(right)).toarray()
    return DawidSkeneFit(candidates, compact, (hits + PRIOR_RIGHT) / totals @ prior, precision=1e-5)
