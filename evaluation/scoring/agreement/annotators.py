"""The agreement of each pair of annotators, and of each annotator with the others."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from evaluation.scoring.agreement.approximate import approximate_note, noted, noted_if_few
from evaluation.scoring.agreement.base import AnyAgreement
from evaluation.scoring.agreement.disputes import Mask, lone_answers
from evaluation.scoring.agreement.results import (
    AnnotatorAgreement,
    Figures,
    Habit,
    PairAgreement,
    Pairs,
    PairTable,
    TableCell,
)
from evaluation.stats.arrays import Ints
from evaluation.stats.estimate import Estimate
from evaluation.stats.intervals import estimate, estimates
from evaluation.stats.outliers import outliers
from evaluation.stats.pairing import mean_of_pairs, score_pairs
from evaluation.stats.ratings import Ratings, defined, one_hot

MOST_PAIRS_LISTED = 20_000
MOST_INTERVALS = 120
MOST_LABELS_SCANNED_FOR_INTERVALS = 10_000_000
MOST_HEADINGS_IN_FULL = 12
CONSTANT = "One of the two always gave the same answer, which makes kappa 0 whatever the other did."
NOBODY_LEFT = "Without them, no two annotators share a document, or all answers are the same."


def all_pairs(agreement: AnyAgreement, names: Mapping[int, str], *, first: int | None = None) -> Pairs:
    """Every pair that shares documents or, given the lowest annotator as `first`, only that one's pairs.

    With many pairs, only `pair_table` gives their intervals.
    """
    ratings, measures = agreement.ratings, agreement.pair_measures
    scores = {key: score_pairs(ratings, measure) for key, measure in measures.items()}
    main = next(iter(scores.values()))
    busiest = np.argsort(-main.documents, kind="stable")
    kept = np.sort((busiest if first is None else busiest[main.a[busiest] == first])[:MOST_PAIRS_LISTED])
    scanned = len(kept) * len(ratings.rows)
    listed = []
    for n in kept:
        a, b = int(main.a[n]), int(main.b[n])
        if len(kept) <= MOST_INTERVALS and scanned <= MOST_LABELS_SCANNED_FOR_INTERVALS:
            figures = _figures_with_intervals(agreement, a, b)
        else:
            figures = {key: _point(scores[key].figure[n], measures[key].why_undefined) for key in measures}
        shares = defined(main.observed[n]), defined(main.expected[n])
        listed.append(PairAgreement(names[a], names[b], int(main.documents[n]), figures, *shares))
    return Pairs(listed, len(main.a) - len(listed), int(np.isnan(main.figure).sum()))


def _point(value: float, why_undefined: str) -> Estimate:
    return Estimate.undefined(why_undefined) if np.isnan(value) else Estimate(float(value))


def _between(ratings: Ratings, a: int, b: int) -> Ratings:
    return ratings.where(np.isin(ratings.annotators, (a, b))[ratings.raters])


def _values_of(two: Ratings, annotator: int) -> Ints:
    return two.values.compress(two.annotators[two.raters] == annotator)


def _answers_of(two: Ratings, a: int, b: int) -> list[tuple[int, int]]:
    return list(zip(_values_of(two, a).tolist(), _values_of(two, b).tolist(), strict=True))


def _figures_with_intervals(agreement: AnyAgreement, a: int, b: int) -> Figures:
    two = _between(agreement.ratings, a, b)
    figures = {
        key: estimate(mean_of_pairs(two, measure).pick([0]))
        for key, measure in agreement.pair_measures.items()
    }
    is_constant = any(np.ptp(_values_of(two, annotator)) == 0 for annotator in (a, b))
    if is_constant and "kappa" in figures and figures["kappa"].value is not None:
        figures["kappa"] = replace(figures["kappa"], note=CONSTANT)
    note = approximate_note(agreement.subset(np.isin(agreement.answers.annotators, (a, b))))
    return {key: noted(figure, note) for key, figure in figures.items()}


def pair_table(agreement: AnyAgreement, a: int, b: int, names: Mapping[int, str]) -> PairTable:
    """The contingency table of two annotators. It is empty if they share no document."""
    two, headings = _between(agreement.ratings, a, b), agreement.headings
    if not len(two.documents):
        return PairTable(PairAgreement(names[a], names[b], 0, {}, None, None), [], [], [], [], "")
    scores = score_pairs(two, next(iter(agreement.pair_measures.values())))
    figures = _figures_with_intervals(agreement, a, b)
    shares = defined(scores.observed[0]), defined(scores.expected[0])
    pair = PairAgreement(names[a], names[b], len(two.documents), figures, *shares)

    counts = Counter[tuple[int, int]]()
    for values, count in Counter(_answers_of(two, a, b)).items():
        for cell in agreement.align(*values):
            counts[cell] += count
    rows, columns = {row for row, _ in counts}, {column for _, column in counts}
    on_both_axes = set(range(agreement.uses.shape[1]))
    if len(on_both_axes) > MOST_HEADINGS_IN_FULL:
        on_both_axes &= rows | columns
    return PairTable(
        pair,
        cells=[
            TableCell(headings[row].name, headings[column].name, count, row, column)
            for (row, column), count in sorted(counts.items())
        ],
        working=[] if np.isnan(scores.figure[0]) else agreement.working(pair, counts),
        rows=[headings[n] for n in sorted(on_both_axes | rows)],
        columns=[headings[n] for n in sorted(on_both_axes | columns)],
        caption=agreement.table_caption,
    )


def in_cell(agreement: AnyAgreement, a: int, b: int, cell: tuple[int, int]) -> Mask:
    """The documents behind a cell of a `pair_table`."""
    two = _between(agreement.ratings, a, b)
    is_in = np.array([cell in agreement.align(*values) for values in _answers_of(two, a, b)], dtype=bool)
    return np.isin(agreement.ratings.documents, two.documents[is_in])


def per_annotator(agreement: AnyAgreement, names: Mapping[int, str]) -> list[AnnotatorAgreement]:
    """Each annotator who shares a document with another."""
    ratings = agreement.ratings
    if not len(ratings.annotators):
        return []
    documents, note = np.bincount(ratings.raters), approximate_note(agreement)
    with_others = estimates(agreement.mean)[1:]
    without = agreement.headline_without_each()
    flagged = {one.annotator: one for one in outliers(ratings, next(iter(agreement.pair_measures.values())))}
    lone = np.bincount(ratings.raters[lone_answers(agreement)], minlength=len(documents))
    habits = _habits(agreement)
    return [
        AnnotatorAgreement(
            annotator=names[annotator],
            documents=int(documents[n]),
            lone_answers=int(lone[n]),
            with_others=noted_if_few(noted(with_others[n], note), documents[n], "they share"),
            without=_point(without[n], NOBODY_LEFT),
            habits=habits[n],
            outlier=flagged.get(annotator),
        )
        for n, annotator in enumerate(ratings.annotators.tolist())
    ]


def _habits(agreement: AnyAgreement) -> list[list[Habit]]:
    """For each annotator, the headings whose use differs most from the others' on the same documents."""
    ratings, uses = agreement.ratings, agreement.uses
    documents = np.bincount(ratings.raters)
    mean = one_hot(ratings.raters, len(documents), 1 / documents[ratings.raters]).T.tocsr()
    each_other = 1 / (ratings.sizes[ratings.rows] - 1)
    own = mean @ one_hot(ratings.values, ratings.distinct) @ uses
    everyone = mean @ one_hot(ratings.rows, len(ratings.documents), each_other) @ (ratings.counts @ uses)
    others = everyone - mean @ one_hot(ratings.values, ratings.distinct, each_other) @ uses

    habits = []
    for ours, theirs in zip(own.toarray(), others.toarray().clip(0), strict=True):
        widest = np.sort(np.argsort(-np.abs(ours - theirs), kind="stable")[:MOST_HEADINGS_IN_FULL])
        headings = [agreement.headings[n] for n in widest]
        habits.append(
            [Habit(h.name, h.position, float(ours[h.number]), float(theirs[h.number])) for h in headings]
        )
    return habits
