"""Krippendorff's unitizing alpha (2004): how far annotators mark the same stretches of a text, beyond chance.

The documents are laid end to end, to a length L. For one category, m annotators and N units of lengths l:

    Do = Σ δ² / (m(m−1)·L²), over ordered pairs of annotators
    De = 2/L · Σ_units [(N−1)/3·(2l³−3l²+l) + l²·Σ_{gaps g ≥ l} (g−l+1)] / (mL(mL−1) − Σ l(l−1))

Two units that overlap have δ² = Δstart² + Δend², and one that overlaps none has l². Alpha is 1 − Do/De, and
over all categories 1 − ΣDo/ΣDe.

That needs a team in which everyone has every document. Otherwise each pair of annotators is a team, on the
documents that the two share, and alpha is the mean over the teams, weighted by their lengths.

That mean is too low in a crowd, whose pairs share few documents. There a document's first label is taken as
one annotator's, its second as another's, and so on: like any alpha, this one doesn't ask who gave a label.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import csr_array, hstack

from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.caching import cached_property
from evaluation.stats.pairing import GROUPS, MOST_LABEL_PAIRS_UNPOOLED
from evaluation.stats.ratings import Ratings, batches, coincidences, entry_rows, one_hot, ratio, renumber
from evaluation.stats.span_f1 import NO_SPANS, Spans
from evaluation.stats.statistic import PooledDocuments, Statistic, group_of
from evaluation.stats.verdicts import FEW_DOCUMENTS

Units: TypeAlias = list[tuple[int, int, int]]
"""One annotator's (category, start, end) in a document, sorted. Those of a category don't overlap."""

NO_TEXTS = "Unitizing alpha needs the documents’ texts."
MOST_PAIRS_OF_A_TEAM = 10
ARRAYS_PER_UNIT = 10
"""About how many arrays a batch holds with an element for each unit."""


def joined(spans: Spans) -> Units:
    """The spans as units. Those of a category that overlap become one.

    >>> joined([(0, 4, 1), (2, 6, 1), (6, 8, 1), (3, 5, 0)])
    [(0, 3, 5), (1, 0, 6), (1, 6, 8)]
    """
    units: Units = []
    for category, start, end in sorted((category, start, end) for start, end, category in spans):
        if units and units[-1][0] == category and start < units[-1][2]:
            units[-1] = category, units[-1][1], max(end, units[-1][2])
        else:
            units.append((category, start, end))
    return units


def squared_distances(first: Units, second: Units) -> Counter[int]:
    """Σ δ² between two annotators in one document, by category.

    >>> squared_distances([(0, 0, 4), (0, 10, 13)], [(0, 1, 6)])
    Counter({0: 14})
    """
    totals, alone = Counter[int](), ({*first}, {*second})
    i = j = 0
    while i < len(first) and j < len(second):
        (category, start, end), (other, other_start, other_end) = first[i], second[j]
        if category == other and start < other_end and other_start < end:
            totals[category] += (start - other_start) ** 2 + (end - other_end) ** 2
            alone[0].discard(first[i])
            alone[1].discard(second[j])
        if (category, end) <= (other, other_end):
            i += 1
        else:
            j += 1
    for category, start, end in (*alone[0], *alone[1]):
        totals[category] += (end - start) ** 2
    return totals


@dataclass(frozen=True)
class _Teams:
    """Some teams of one size. A passage is one team's reading of one document; they are sorted by team."""

    members: Ints
    """Teams × annotators."""
    team: Ints
    """Of each passage, like all that follows."""
    row: Ints
    """Its document's."""
    values: Ints
    """Passages × annotators."""
    distances: csr_array
    """Passages × categories: Σ δ² over the unordered pairs of annotators."""


class _Terms(NamedTuple):
    """What alpha sums over the documents. A slot is a category that a team used."""

    length: csr_array
    """Documents × teams. The others are documents × slots."""
    distance: csr_array
    units: csr_array
    cubes: csr_array
    """Σ 2l³−3l²+l."""
    fits: csr_array
    """Σ l²·Σ(g−l+1), per character of the slot's gaps. A gap can run through many documents, so this is how
    the term is shared out among them: exactly for all documents, and approximately for a resample."""
    covered: csr_array
    """Σ l."""
    squares: csr_array
    """Σ l(l−1)."""


@dataclass(frozen=True)
class _Sums:
    """The terms of all teams, and the formula that turns their totals into alpha."""

    terms: _Terms
    members: Ints
    team: Ints
    """Of each slot, like `category`."""
    category: Ints

    def alphas(self, totals: Sequence[Floats], *, per_category: bool) -> tuple[Floats, Floats]:
        """Each team's alpha, or each slot's, times its weight; and that weight, which is 0 if undefined."""
        lengths, distance, units, cubes, fits, covered, squares = totals
        m, length = self.members.shape[1], lengths[self.team]
        chance = (units - 1) / 3 * cubes + fits * (m * length - covered)
        # Both times L². Subtracting a document that has all of a slot's units can leave rounding errors.
        expected = (units > 0) * ratio(2 * length * chance, m * length * (m * length - 1) - squares, 0)
        observed = 2 * distance / (m * (m - 1))
        if not per_category:
            of_team = one_hot(self.team, len(lengths)).T
            observed, expected, length = of_team @ observed, of_team @ expected, lengths
        weights = length * (expected > 0)
        return (1 - ratio(observed, expected, 0)) * weights, weights


class UnitizingAlpha:
    """Alpha among ratings whose value v stands for `spans[v]`. `lengths` are those of their documents.

    >>> spans = [[(75, 145, 0), (220, 250, 0)], [(70, 150, 0), (205, 225, 0), (250, 270, 0)]]
    >>> UnitizingAlpha(Ratings.of([1, 1], [1, 2], [0, 1], 2), spans, 1, [300]).overall().values.round(4)
    array([0.7286])
    """

    def __init__(
        self,
        ratings: Ratings,
        spans: Sequence[Spans],
        categories: int,
        lengths: Sequence[int] | Ints,
        positions: Ints | None = None,
    ) -> None:
        self.ratings, self.spans, self.categories = ratings, spans, categories
        self.lengths = np.asarray(lengths, dtype=np.int64)
        ends = np.array([max((end for _, end, _ in some), default=0) for some in spans], dtype=np.int64)
        has_texts = (ends[ratings.values] <= self.lengths[ratings.rows]).all()
        self.why_undefined = NO_SPANS if has_texts else NO_TEXTS
        self.units = [joined(some) if has_texts else [] for some in spans]
        self.bounds = np.cumsum([0, *map(len, self.units)])
        self.table = np.array([unit for units in self.units for unit in units], np.int64).reshape(-1, 3)

        self._label_pairs = int(ratings.sizes @ (ratings.sizes - 1)) // 2
        is_large = self._label_pairs > MOST_LABEL_PAIRS_UNPOOLED
        self.groups = GROUPS if is_large and not _is_one_team(ratings) else None
        positions = np.arange(len(ratings.documents)) if positions is None else positions
        units = group_of(positions, self.groups) if self.groups else ratings.documents
        self.resampled, self.place = renumber(units)

    def overall(self) -> Statistic:
        return self._statistic(one_hot(np.zeros(len(self._sums.members), int), 1), per_category=False)

    def per_category(self) -> Statistic:
        return self._statistic(one_hot(self._sums.category, self.categories), per_category=True)

    def _statistic(self, figure_of: csr_array, *, per_category: bool) -> Statistic:
        sums = self._sums

        def formula(*totals: Floats) -> Floats:
            weighted, weights = sums.alphas(totals, per_category=per_category)
            return ratio(figure_of.T @ weighted, figure_of.T @ weights)

        def again(positions: Ints) -> Statistic:
            return UnitizingAlpha(
                self.ratings, self.spans, self.categories, self.lengths, positions
            ).overall()

        pooled = PooledDocuments(self.ratings.documents, again) if self.groups else None
        return Statistic(
            self.resampled,
            sums.terms,
            formula,
            self.why_undefined,
            groups=self.groups,
            pooled_documents=pooled,
        )

    def without_each(self) -> Floats:
        """For each annotator, `overall` among the others."""
        ratings, people = self.ratings, len(self.ratings.annotators)
        if people < 3 or self._is_crowd:
            return np.full(people, np.nan)
        figures = np.full(people, np.nan)
        if not _is_one_team(ratings):
            inside = one_hot(self._sums.members[:, 0], people) + one_hot(self._sums.members[:, 1], people)
            weighted, weights = (part.sum() - inside.T @ part for part in self._team_alphas(self._sums))
            figures = ratio(weighted, weights)
        # The others can be one team only if nobody else lacks a document that most have.
        if ratings.sizes.max() >= people - 1:
            for rater in range(people):
                left = ratings.sizes - np.bincount(ratings.rows, ratings.raters == rater)
                if ((left < 2) | (left == people - 1)).all() and (left > 1).any():
                    others = ratings.where(ratings.raters != rater)
                    figures[rater] = ratio(*self._team_alphas(self._summed(self._one_team(others))))[0]
        return figures

    def _team_alphas(self, sums: _Sums) -> tuple[Floats, Floats]:
        totals: list[Floats] = [(term.T @ np.ones(term.shape[0]))[:, None] for term in sums.terms]
        weighted, weights = sums.alphas(totals, per_category=False)
        return weighted[:, 0], weights[:, 0]

    @cached_property
    def _is_crowd(self) -> bool:
        ratings = self.ratings
        if _is_one_team(ratings):
            return False
        labelled = csr_array((np.ones(len(ratings.rows)), (ratings.rows, ratings.raters)))
        pairs = ((labelled.T @ labelled).nnz - len(ratings.annotators)) // 2
        return bool(pairs > MOST_PAIRS_OF_A_TEAM and self._label_pairs < FEW_DOCUMENTS * pairs)

    @cached_property
    def _sums(self) -> _Sums:
        if _is_one_team(self.ratings):
            return self._summed(self._one_team(self.ratings))
        parts = [self._summed(teams) for teams in self._pairs()]
        firsts = np.cumsum([0, *(len(part.members) for part in parts)])
        return _Sums(
            _Terms(*(hstack(same, format="csr") for same in zip(*(p.terms for p in parts), strict=True))),
            np.vstack([part.members for part in parts]),
            np.concatenate([part.team + int(first) for part, first in zip(parts, firsts, strict=False)]),
            np.concatenate([part.category for part in parts]),
        )

    @cached_property
    def _distances(self) -> tuple[Ints, csr_array]:
        """Keys of the pairs of different values that meet; and those, then an empty row, × categories."""
        low, high, _ = coincidences(self.ratings.counts)
        pairs = zip(low.tolist(), high.tolist(), strict=True)
        found = (squared_distances(self.units[a], self.units[b]) for a, b in pairs)
        entries = [(row, *entry) for row, totals in enumerate(found) for entry in totals.items() if entry[1]]
        rows, columns, data = np.array(entries, dtype=np.int64).reshape(-1, 3).T
        shape = len(low) + 1, self.categories
        return low * self.ratings.distinct + high, csr_array((data.astype(float), (rows, columns)), shape)

    def _between(self, low: Ints, high: Ints) -> csr_array:
        """Pairs of values × categories: Σ δ²."""
        keys, distances = self._distances
        rows = np.searchsorted(keys, low * self.ratings.distinct + high)
        return csr_array(distances[np.where(low == high, len(keys), rows)])

    def _one_team(self, ratings: Ratings) -> _Teams:
        """These ratings, which are all or some of its own, as one team."""
        people = max(len(ratings.annotators), 2)
        values = np.zeros((len(ratings.documents), people), dtype=np.int64)
        values[ratings.rows, ratings.raters] = ratings.values
        low, high, products = coincidences(ratings.counts)
        rows = np.searchsorted(self.ratings.documents, ratings.documents)
        distances = products @ self._between(low, high)
        return _Teams(np.arange(people)[None], np.zeros_like(rows), rows, values, distances)

    def _pairs(self) -> Iterator[_Teams]:
        """Every pair of annotators that shares documents, a batch of first annotators at a time."""
        ratings, people = self.ratings, len(self.ratings.annotators)
        sizes, starts = ratings.sizes[ratings.rows], np.r_[0, ratings.sizes.cumsum()][ratings.rows]
        work = sizes * (1 + np.diff(self.bounds)[ratings.values]) * ARRAYS_PER_UNIT
        who = np.arange(len(starts)) - starts if self._is_crowd else ratings.raters
        for firsts in batches(np.bincount(who, work)):
            own = np.flatnonzero((who >= firsts.start) & (who < firsts.stop))
            of_own, theirs = _runs(starts[own], sizes[own])
            labels = np.c_[own[of_own], theirs][who[own[of_own]] < who[theirs]]
            pairs, team = renumber(who[labels] @ [people, 1])
            order = np.argsort(team, kind="stable")
            values, rows = ratings.values[labels[order]], ratings.rows[labels[order, 0]]
            distances = self._between(values.min(axis=1), values.max(axis=1))
            yield _Teams(np.c_[pairs // people, pairs % people], team[order], rows, values, distances)

    def _summed(self, teams: _Teams) -> _Sums:
        count, m = teams.members.shape
        lengths = self.lengths[teams.row]
        whole = np.bincount(teams.team, lengths, count).astype(np.int64)
        offsets = lengths.cumsum() - lengths - (whole.cumsum() - whole)[teams.team]

        values = teams.values.ravel()
        label, unit = _runs(self.bounds[values], np.diff(self.bounds)[values])
        passage, member = np.divmod(label, m)
        slots, slot = renumber(teams.team[passage] * self.categories + self.table[unit, 0])
        team, category = np.divmod(slots, self.categories)
        starts, ends = (self.table[unit, side] + offsets[passage] for side in (1, 2))
        size = (ends - starts).astype(float)
        room = m * whole[team] - np.bincount(slot, size, len(slots))
        fits = ratio(size**2 * _placements(slot, member, starts, ends, whole[team], m), room[slot], 0)

        def by_document(passages: Ints, columns: Ints, amounts: Floats, width: int = len(slots)) -> csr_array:
            rows = self.place[teams.row[passages]]
            return csr_array((amounts, (rows, columns)), (len(self.resampled), width))

        apart = entry_rows(teams.distances)
        apart_slot = np.searchsorted(slots, teams.team[apart] * self.categories + teams.distances.indices)
        amounts = np.ones(len(size)), size * (size - 1) * (2 * size - 1), fits, size, size * (size - 1)
        terms = _Terms(
            by_document(np.arange(len(lengths)), teams.team, lengths.astype(float), count),
            by_document(apart, apart_slot, teams.distances.data),
            *(by_document(passage, slot, amount) for amount in amounts),
        )
        return _Sums(terms, teams.members, team, category)


def _is_one_team(ratings: Ratings) -> bool:
    return len(ratings.rows) == len(ratings.documents) * len(ratings.annotators)


def _runs(starts: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """The runs of consecutive numbers, one after another: the run that each number is in, and the number.

    >>> _runs(np.array([5, 0]), np.array([2, 1]))
    (array([0, 0, 1]), array([5, 6, 0]))
    """
    run = np.repeat(np.arange(len(sizes)), sizes)
    return run, np.arange(len(run)) + (starts - sizes.cumsum() + sizes)[run]


def _placements(slot: Ints, member: Ints, starts: Ints, ends: Ints, lengths: Ints, members: int) -> Ints:
    """For each unit, Σ (g−l+1) over its slot's gaps g ≥ l: the ways to lay it wholly into one of them."""
    # Each member has a line of text in each slot. An empty unit at its end closes the line's last gap.
    lines = np.arange(len(lengths) * members)
    line = np.r_[slot * members + member, lines]
    closing = lengths[lines // members]
    order = np.lexsort((np.r_[starts, closing], line))
    line, after, before = line[order], np.r_[starts, closing][order], np.r_[ends, closing][order]
    gaps = after - np.where(np.diff(line, prepend=-1) > 0, 0, np.roll(before, 1))

    scale, sizes = int(lengths.max(initial=0)) + 1, ends - starts
    keys = np.sort(line // members * scale + gaps)
    running = np.r_[0, (keys % scale).cumsum()]
    first, last = np.searchsorted(keys, slot * scale + sizes), np.searchsorted(keys, (slot + 1) * scale)
    return np.asarray(running[last] - running[first] - (last - first) * (sizes - 1))
