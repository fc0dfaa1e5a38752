"""A measure for every pair of annotators at once, each on the documents that the two share.

With X the indicator of documents × (annotator, value), XᵀX holds every pair's contingency table.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, hstack

from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.ratings import Ratings, batches, entry_rows, one_hot, ratio, renumber
from evaluation.stats.statistic import PooledDocuments, Statistic, group_of

MOST_LABEL_PAIRS_UNPOOLED = 300_000
GROUPS = 32
MOST_PAIRS_SMOOTHED = 66


@dataclass(frozen=True)
class Cells:
    """Cells of contingency tables: in cell i, pair number `pair[i]` answered `first[i]` and `second[i]`."""

    pair: Ints
    first: Ints
    second: Ints
    pairs: int

    def per_pair(self, amounts: ArrayLike) -> csr_array:
        """Cells × pairs, to sum an amount for each pair."""
        return one_hot(self.pair, self.pairs, amounts)

    def per_category(self, *amounts: csr_array) -> tuple[Ints, Ints, list[csr_array]]:
        """From matrices of cells × categories to cells × slots, with each slot's pair and category.

        A slot is a category that occurs for a pair. Slots are sorted by pair, then category.
        """
        width = amounts[0].shape[1]
        keys = [self.pair[entry_rows(matrix)] * width + matrix.indices for matrix in amounts]
        slots, places = renumber(np.concatenate(keys))
        parts = np.split(places, np.cumsum([len(part) for part in keys[:-1]]))
        matrices = [
            csr_array((matrix.data, part, matrix.indptr), shape=(len(self.pair), len(slots)))
            for matrix, part in zip(amounts, parts, strict=True)
        ]
        return slots // width, slots % width, matrices


class PairFigures(NamedTuple):
    """A measure with its observed and expected agreement, each pairs × replicates and NaN where undefined."""

    figure: Floats
    observed: Floats
    expected: Floats


@dataclass(frozen=True)
class PairSums:
    """The terms that a measure sums over cells, and its formula of each pair's documents and those sums."""

    terms: list[csr_array]
    formula: Callable[..., PairFigures]
    slots: tuple[Ints, Ints] | None = None
    """The pair and the category of each figure, if there are figures per category."""


@dataclass(frozen=True)
class PairMeasure:
    """A measure of two annotators' agreement that follows from their contingency table."""

    sums: Callable[[Cells], PairSums]
    why_undefined: str
    pseudo_documents: tuple[Ints, Ints, Floats] | None = None


@dataclass(frozen=True)
class PairScores:
    """A measure's result for each pair a < b with shared documents, in order."""

    a: Ints
    b: Ints
    documents: Ints
    figure: Floats
    observed: Floats
    expected: Floats


@dataclass(frozen=True)
class _PairTables:
    """The tables of some pairs of raters: `counts[i]` documents of unit `units[i]` are in cell i."""

    a: Ints
    b: Ints
    cells: Cells
    units: Ints
    counts: Floats

    def summed(self, measure: PairMeasure, units: int) -> PairSums:
        sums = measure.sums(self.cells)
        by_unit = one_hot(self.units, units, self.counts).T.tocsr()
        terms = [self.cells.per_pair(np.ones(len(self.units))), *sums.terms]
        return replace(sums, terms=[by_unit @ term for term in terms])

    def smoothed(self, first: Ints, second: Ints, *, first_unit: int, labels: int) -> "_PairTables":
        """The tables with pseudo-documents, which all pairs share. Each weighs as much as two labels."""
        cells = self.cells
        shares = np.bincount(cells.pair, self.counts) * 2 / labels
        pair, pseudo = np.divmod(np.arange(cells.pairs * len(first)), len(first))
        more = np.r_[cells.pair, pair], np.r_[cells.first, first[pseudo]], np.r_[cells.second, second[pseudo]]
        units, counts = np.r_[self.units, first_unit + pseudo], np.r_[self.counts, shares[pair]]
        return _PairTables(self.a, self.b, Cells(*more, cells.pairs), units, counts)


def _indicator(ratings: Ratings, columns: Ints, width: int) -> csr_array:
    """Documents × columns, from a column for each label. Its product is bound by memory, hence 32 bits."""
    bounds = np.r_[0, ratings.sizes.cumsum()].astype(np.int32)
    ones = np.ones(len(columns), dtype=np.int32)
    return csr_array((ones, columns.astype(np.int32), bounds), shape=(len(ratings.documents), width))


def _tables(ratings: Ratings, units: Ints) -> Iterator[_PairTables]:
    """Every pair's table within each unit, a batch of first annotators at a time."""
    people, distinct = len(ratings.annotators), ratings.distinct
    answers, answer = renumber(ratings.raters * distinct + ratings.values)
    rater_of, value_of = np.divmod(answers, distinct)
    given = _indicator(ratings, answer, len(answers))
    span = int(units.max(initial=0)) + 1
    keys, key = renumber(answer * span + units[ratings.rows])
    own_answer, own_unit = np.divmod(keys, span)
    own = _indicator(ratings, key, len(keys)).T.tocsr()
    for raters in batches(np.bincount(ratings.raters, ratings.sizes[ratings.rows] / 2)):
        start, end = np.searchsorted(rater_of[own_answer], [raters.start, raters.stop])
        skipped = np.searchsorted(rater_of, raters.start + 1)
        product = own[start:end] @ given[:, skipped:]
        rows, theirs = entry_rows(product) + start, product.indices + skipped
        keep = np.flatnonzero(rater_of[own_answer][rows] < rater_of[theirs])
        rows, theirs = rows[keep], theirs[keep]
        ours = own_answer[rows]
        pairs, pair = renumber(rater_of[ours] * people + rater_of[theirs])
        cells = Cells(pair, value_of[ours], value_of[theirs], len(pairs))
        yield _PairTables(
            pairs // people, pairs % people, cells, own_unit[rows], product.data[keep].astype(float)
        )


def score_pairs(ratings: Ratings, measure: PairMeasure) -> PairScores:
    """The measure for each pair of annotators, without intervals."""
    parts = []
    for tables in _tables(ratings, np.zeros_like(ratings.documents)):
        sums = tables.summed(measure, 1)
        shared, *totals = (term.T.toarray() for term in sums.terms)
        scores = (score[:, 0] for score in sums.formula(shared, *totals))
        parts.append(
            (ratings.annotators[tables.a], ratings.annotators[tables.b], shared[:, 0].astype(int), *scores)
        )
    return PairScores(*map(np.concatenate, zip(*parts, strict=True)))


def mean_of_pairs(ratings: Ratings, measure: PairMeasure, *, categories: int = 0) -> Statistic:
    """Σ n·figure / Σ n over the pairs whose figure is defined, n being their shared documents.

    The figures are the mean of all pairs, then that of each annotator's pairs; or, for a measure with figures
    for each of `categories`, the mean for each of those. Weighting keeps pairs with few documents, whose
    figures are noisy and biased, from dominating.
    """
    return _mean_of_pairs(ratings, measure, categories, np.arange(len(ratings.documents)))


def _mean_of_pairs(ratings: Ratings, measure: PairMeasure, categories: int, positions: Ints) -> Statistic:
    people = len(ratings.annotators)
    label_pairs = (ratings.sizes * (ratings.sizes - 1)).sum() / 2
    groups = GROUPS if label_pairs > MOST_LABEL_PAIRS_UNPOOLED else None
    units, unit = renumber(group_of(positions, groups) if groups else ratings.documents)
    pseudo_counts: Floats = np.empty(0)
    batch_sums, means = [], []
    for tables in _tables(ratings, unit):
        if measure.pseudo_documents and not groups and tables.cells.pairs <= MOST_PAIRS_SMOOTHED:
            first, second, pseudo_counts = measure.pseudo_documents  # Unpooled tables come in one batch.
            tables = tables.smoothed(first, second, first_unit=len(units), labels=len(ratings.rows))
        sums = tables.summed(measure, len(units) + len(pseudo_counts))
        batch_sums.append(sums)
        if sums.slots:
            means.append(one_hot(sums.slots[1], categories).T)
        else:
            either = one_hot(tables.a, people) + one_hot(tables.b, people)
            means.append(hstack([one_hot(np.zeros_like(tables.a), 1), either]).T)

    bounds = list(pairwise(accumulate((len(sums.terms) for sums in batch_sums), initial=0)))

    def scored(*totals: Floats) -> Iterator[tuple[Floats, Floats]]:
        for sums, (start, end) in zip(batch_sums, bounds, strict=True):
            shared = totals[start][sums.slots[0]] if sums.slots else totals[start]
            yield sums.formula(*totals[start:end]).figure, shared

    def formula(*totals: Floats) -> Floats:
        weighted = weights = np.zeros((1, 1))
        for mean, real, (figure, shared) in zip(means, defined, scored(*totals), strict=True):
            counted = real & ~np.isnan(figure)
            weighted = weighted + mean @ np.where(counted, figure * shared, 0)
            weights = weights + mean @ (counted * shared)
        return ratio(weighted, weights)

    terms = tuple(term for sums in batch_sums for term in sums.terms)
    again = partial(_mean_of_pairs, ratings, measure, categories)
    pooled = PooledDocuments(ratings.documents, again) if groups else None
    statistic = Statistic(
        units, terms, formula, measure.why_undefined, pseudo_counts, groups, pooled_documents=pooled
    )
    # Pseudo-documents must not bring in a pair for which the real ones define nothing.
    defined = [~np.isnan(figure) for figure, _ in scored(*statistic.totals)]
    return statistic
