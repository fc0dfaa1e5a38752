"""Where annotators disagree: on which documents, and between which categories."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from evaluation.scoring.agreement.base import AnyAgreement
from evaluation.scoring.agreement.results import Confusion
from evaluation.stats.ratings import Ints, coincidences, renumber, tally_rows

MOST_CONFUSIONS = 30


class Disputes:
    def __init__(self, agreement: AnyAgreement) -> None:
        self.agreement = agreement

    @cached_property
    def _worst_first(self) -> Ints:
        order = np.argsort(-self.agreement.disagreement().round(9), kind="stable")
        return order[self.agreement.agreeing_shares()[order] < 1]

    def documents(self) -> list[int]:
        """The documents on which not all agree, worst first."""
        return list(self.agreement.ratings.documents[self._worst_first].tolist())

    @cached_property
    def _confused(self) -> tuple[Ints, csr_array]:
        """The keys of pairs of headings, and documents × those: how many pairs of answers differ that way."""
        agreement, size = self.agreement, len(self.agreement.headings)
        low, high, meetings = coincidences(agreement.ratings.counts)
        cells = [
            [min(cell) * size + max(cell) for cell in agreement.align(*values) if cell[0] != cell[1]]
            for values in zip(low.tolist(), high.tolist(), strict=True)
        ]
        tally = tally_rows(cells, size**2)
        keys, columns = renumber(tally.indices.astype(int))
        return keys, meetings @ csr_array((tally.data, columns, tally.indptr), shape=(len(cells), len(keys)))

    def confusions(self) -> list[Confusion]:
        """The pairs of categories that account for the most disagreement, the greatest first."""
        if not self.agreement.question.categories:
            return []
        (keys, confused), headings = self._confused, self.agreement.headings
        weights = confused.T @ (1 / (self.agreement.ratings.sizes - 1))
        documents = np.bincount(confused.indices)
        first, second = np.divmod(keys, len(headings))
        return [
            Confusion(
                headings[first[n]], headings[second[n]], int(documents[n]), float(weights[n] / weights.sum())
            )
            for n in np.argsort(-weights.round(9), kind="stable")[:MOST_CONFUSIONS]
        ]

    def confused_documents(self, first: int, second: int) -> list[int]:
        """The documents behind a confusion, given as the numbers of its headings. Worst first."""
        keys, confused = self._confused
        involved = confused @ (keys == first * len(self.agreement.headings) + second) > 0
        return list(self.agreement.ratings.documents[self._worst_first[involved[self._worst_first]]].tolist())
