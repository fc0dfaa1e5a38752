"""Figures that depend on the documents only through sums, which makes them cheap to resample."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.caching import cached_property
from evaluation.stats.ratings import batches, one_hot, renumber

NO_SHARED_DOCUMENTS = "No shared documents: none has answers from two annotators."
MOST_CLASSES_IN_FULL = 12
SAMPLED_PSEUDO_DOCUMENTS = 64


@dataclass(frozen=True)
class PooledDocuments:
    """The documents of a statistic that is too large for a row each, and was summed by group at once."""

    ids: Ints
    at_positions: Callable[[Ints], "Statistic"]
    """Sums it again, with the groups of these positions instead of 0, 1, 2 and so on."""


@dataclass(frozen=True)
class Statistic:
    """One or more figures, as a formula of the column totals of some matrices.

    Each of `terms` has a row for each of `units`, and then one for each pseudo-document. `formula` takes
    their weighted totals, each as columns × replicates, and gives figures × replicates, NaN for undefined.
    """

    units: Ints
    """Document ids; or, if `groups` is set, the groups that `group_of` puts their positions in."""
    terms: tuple[csr_array, ...]
    formula: Callable[..., Floats]
    why_undefined: str
    pseudo_counts: Floats = field(default_factory=lambda: np.empty(0))
    groups: int | None = None
    note: str | None = None
    """A caveat that goes with each figure."""
    pooled_documents: PooledDocuments | None = None

    @cached_property
    def totals(self) -> list[Floats]:
        real = np.r_[np.ones(len(self.units)), np.zeros(len(self.pseudo_counts))]
        return [(term.T @ real)[:, None] for term in self.terms]

    @cached_property
    def values(self) -> Floats:
        """The figures on the real documents."""
        return self.evaluate(self.totals)[:, 0]

    @property
    def documents(self) -> Ints:
        return self.pooled_documents.ids if self.pooled_documents else self.units

    @property
    def width(self) -> int:
        return sum(term.shape[1] for term in self.terms)

    def evaluate(self, totals: Sequence[Floats]) -> Floats:
        return np.atleast_2d(self.formula(*totals))

    def draws(self, weights: Floats, rows: Ints | slice = slice(None)) -> Floats:
        """Figures × draws, from weights as rows × draws."""
        terms = [term[rows].T.toarray() for term in self.terms]
        parts = batches(np.full(weights.shape[1], self.width))
        return np.hstack([self.evaluate([term @ weights[:, some] for term in terms]) for some in parts])

    def pick(self, figures: Sequence[int]) -> Self:
        """The statistic with only these of its figures."""
        return replace(self, formula=lambda *totals: self.evaluate(totals)[list(figures)])

    def by_position(self, documents: Ints) -> Self:
        """With its documents' places among these for ids, which stay the same when a project is moved."""
        if not self.pooled_documents:
            return self if self.groups else replace(self, units=np.searchsorted(documents, self.units))
        positions = np.searchsorted(documents, self.documents)
        if np.array_equal(positions, np.arange(len(positions))):
            return self
        again = self.pooled_documents.at_positions(positions)
        return replace(self, units=again.units, terms=again.terms, pooled_documents=None)

    def pooled(self, groups: int) -> Self:
        """The same figures from fewer rows: random groups of documents, to be resampled as wholes."""
        if self.groups:
            return self
        units, places = renumber(group_of(self.units, groups))
        size = len(units) + len(self.pseudo_counts)
        mover = one_hot(np.r_[places, len(units) : size], size).T.tocsr()
        return replace(self, units=units, terms=tuple(mover @ term for term in self.terms), groups=groups)


def group_of(positions: Ints, groups: int) -> Ints:
    """A group for each document that depends on its position alone, and follows no pattern in those."""
    mixed = positions.astype(np.uint64)
    for _ in range(3):
        mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
    return (mixed >> np.uint64(32)).astype(np.int64) % groups


def pseudo_documents(classes: int) -> tuple[Ints, Ints, Floats]:
    """The two labels and the count of each pseudo-document: 1 in all that agree, and 1 in all that don't.

    With many classes, a fixed sample of their pairs is used.

    >>> pseudo_documents(2)
    (array([0, 0, 1, 1]), array([0, 1, 0, 1]), array([0.5, 0.5, 0.5, 0.5]))
    """
    if classes <= MOST_CLASSES_IN_FULL:
        first, second = np.divmod(np.arange(classes**2), classes)
    else:
        rng = np.random.default_rng(0)
        some = rng.integers(classes, size=SAMPLED_PSEUDO_DOCUMENTS)
        others = (some + rng.integers(1, classes, size=len(some))) % classes
        first, second = np.r_[some, some], np.r_[some, others]
    agree = first == second
    return first, second, 1 / np.where(agree, agree.sum(), (~agree).sum())


def smoothed(counts: csr_array) -> tuple[csr_array, Floats]:
    """Documents × classes with the pseudo-documents below them, and how much each of those counts."""
    classes = counts.shape[1]
    first, second, pseudo_counts = pseudo_documents(classes)
    return vstack([counts, one_hot(first, classes) + one_hot(second, classes)], format="csr"), pseudo_counts
