"""Which annotators agree with the others clearly less than those do among themselves.

Each annotator has two contingency tables, in which every document weighs 1: their answers against the
others', and the others' against each other. Any `PairMeasure` turns these into two figures.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array, diags_array

from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.caching import cached_property
from evaluation.stats.draws import TEST_DRAWS, pseudo_weights
from evaluation.stats.intervals import BOOTSTRAP_GROUPS, MOST_PATTERNS
from evaluation.stats.pairing import Cells, PairMeasure
from evaluation.stats.ratings import Ratings, entry_rows, one_hot, ratio, renumber
from evaluation.stats.significance.results import LEVEL
from evaluation.stats.statistic import group_of, pseudo_documents
from evaluation.stats.verdicts import FEWEST_DOCUMENTS_TO_STAND_OUT, SMALLEST_TEAM, Outlier

SHARE_OF_THE_OTHERS = 0.75


def outliers(ratings: Ratings, measure: PairMeasure) -> list[Outlier]:
    """The annotators who stand out.

    It names the lowest who is flagged, removes their labels, and repeats while three annotators remain.
    Someone is flagged if under 0.05/A of the smoothed bootstrap's draws have own ≥ 0.75·others, where A
    annotators have five shared documents or more. In a crowd, one pass names several who share no document.
    """
    named: list[Outlier] = []
    while len(ratings.annotators) >= SMALLEST_TEAM:
        found = list(_OutlierTest(ratings, measure).flagged())
        if not found:
            break
        named += found
        gone = np.isin(ratings.annotators, [outlier.annotator for outlier in found])
        ratings = ratings.where(~gone[ratings.raters])
    return named


class _OutlierTest:
    """One pass of the test. It holds the two tables as matrices of answers or documents × cells.

    An answer stands for all the labels that give one value to one document, since their tables are the same.
    """

    def __init__(self, ratings: Ratings, measure: PairMeasure) -> None:
        self.ratings, distinct = ratings, ratings.distinct
        rows, values = entry_rows(ratings.counts), ratings.counts.indices.astype(np.int64)
        self.answers = np.repeat(np.arange(len(rows)), ratings.counts.data.astype(int))
        """Each label's answer."""
        others = csr_array(ratings.counts[rows] - one_hot(values, distinct))
        own_values, other_values = values[entry_rows(others)], others.indices.astype(np.int64)
        keys, cell = renumber(own_values * distinct + other_values)
        first, second = np.divmod(keys, distinct)
        pseudo = measure.pseudo_documents or pseudo_documents(distinct)
        pseudo_first, pseudo_second, self.pseudo_counts = pseudo
        pair = np.zeros(len(keys) + len(self.pseudo_counts), dtype=np.int64)
        cells = Cells(pair, np.r_[first, pseudo_first], np.r_[second, pseudo_second], 1)
        sums = measure.sums(cells)
        self.formula, self.terms = sums.formula, [cells.per_pair(1.0), *sums.terms]

        shape = len(rows), len(pair)
        mirror = np.searchsorted(keys, second * distinct + first)
        met, mirrored = (csr_array((others.data, c, others.indptr), shape) for c in (cell, mirror[cell]))
        sizes = ratings.sizes[rows]
        per_document = one_hot(rows, len(ratings.documents), ratings.counts.data).T @ met
        self.own = diags_array(1 / (sizes - 1)) @ met
        """Answers × cells: one such label against the others on its document."""
        self.everyone = csr_array(diags_array(1 / (ratings.sizes * (ratings.sizes - 1))) @ per_document)
        """Documents × cells: all pairs of its labels."""
        self.lost = diags_array(np.nan_to_num(ratio(1, (sizes - 1) * (sizes - 2)))) @ (met + mirrored)
        """With `kept`: without a label, its document's row of `everyone` is kept · that row − lost."""
        self.kept = np.nan_to_num(ratio(sizes, sizes - 2))

    def flagged(self) -> Iterator[Outlier]:
        """The lowest who is flagged, and the next lowest as long as they share no document with those."""
        ratings = self.ratings
        has_enough = np.bincount(ratings.raters) >= FEWEST_DOCUMENTS_TO_STAND_OUT
        own, others = self._figures()
        suspects = np.flatnonzero(has_enough & (own < SHARE_OF_THE_OTHERS * others))
        touched, left = np.zeros(len(ratings.documents), dtype=bool), len(ratings.annotators)
        for rater in suspects[np.argsort(own[suspects], kind="stable")]:
            labels = np.flatnonzero(ratings.raters == rater)
            if left < SMALLEST_TEAM or touched[ratings.rows[labels]].any():
                continue
            if self._share_of_passing_draws(labels) < LEVEL / has_enough.sum():
                touched[ratings.rows[labels]] = True
                left -= 1
                yield Outlier(int(ratings.annotators[rater]), float(own[rater]), float(others[rater]))

    def _figures(self) -> tuple[Floats, Floats]:
        """For each annotator, the figure against the others, and that among them."""
        own, shift = self._summed(np.arange(len(self.ratings.rows)), self.ratings.raters)
        everyone = self.everyone.sum(axis=0)
        return (
            self._figure([(own @ term).T.toarray() for term in self.terms]),
            self._figure([((shift @ term).toarray() + everyone @ term).T.round(9) for term in self.terms]),
        )

    def _summed(self, labels: Ints, rows: Ints) -> tuple[csr_array, csr_array]:
        """Rows × cells: the labels' own tables, and what their removal adds to the others' table."""
        ratings, size = self.ratings, int(rows.max()) + 1
        answers = self.answers[labels]
        of_answers = csr_array((np.ones(len(labels)), (rows, answers)), shape=(size, len(self.kept)))
        of_documents = csr_array(
            (self.kept[answers] - 1, (rows, ratings.rows[labels])), shape=(size, len(ratings.documents))
        )
        return of_answers @ self.own, of_documents @ self.everyone - of_answers @ self.lost

    def _share_of_passing_draws(self, labels: Ints) -> float:
        """The share of draws in which these labels aren't below 0.75 of the others' figure."""
        units, weights, own_prior, others_totals = self._draws
        used, rows = renumber(units[self.ratings.rows[labels]])
        own_weights = weights[used]
        own, others = (
            self._figure(
                [
                    total + (table @ term).T @ own_weights
                    for term, total in zip(self.terms, totals, strict=True)
                ]
            )
            for table, totals in zip(self._summed(labels, rows), (own_prior, others_totals), strict=True)
        )
        return 1 - float(np.mean(own < SHARE_OF_THE_OTHERS * others))

    @cached_property
    def _draws(self) -> tuple[Ints, Floats, list[Floats], list[Floats]]:
        """Each document's unit; units × draws; the pseudo-documents' totals; and everyone's, smoothed."""
        documents, rng = np.arange(len(self.ratings.documents)), np.random.default_rng(0)
        is_large = len(documents) > MOST_PATTERNS
        distinct, units = renumber(group_of(documents, BOOTSTRAP_GROUPS) if is_large else documents)
        weights = rng.standard_exponential((len(distinct), TEST_DRAWS))
        everyone = one_hot(units, len(distinct)).T @ self.everyone
        pseudo = [term[-len(self.pseudo_counts) :].T for term in self.terms]
        ours, theirs = (pseudo_weights(rng, self.pseudo_counts) for _ in range(2))
        totals = [
            (everyone @ term).T @ weights + prior @ theirs
            for term, prior in zip(self.terms, pseudo, strict=True)
        ]
        return units, weights, [prior @ ours for prior in pseudo], totals

    def _figure(self, totals: Sequence[Floats]) -> Floats:
        return np.asarray(self.formula(*totals).figure[0])
