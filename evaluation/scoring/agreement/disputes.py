"""Where annotators disagree: on which documents, and between which categories.

A `Mask` picks some of the documents that have two or more answers. Masks combine with `&`.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from evaluation.scoring.agreement.base import AnyAgreement
from evaluation.scoring.agreement.results import ConfusedAnswers, DisputeKind
from evaluation.stats.arrays import Ints
from evaluation.stats.ratings import one_hot, ratio, row_sums

Mask: TypeAlias = NDArray[np.bool_]

MOST_CONFUSIONS = 30


def worst_first(agreement: AnyAgreement, documents: Mask) -> list[int]:
    """The ids of the documents, from the greatest disagreement to the least."""
    order = np.argsort(-agreement.disagreement().round(9), kind="stable")
    return list(agreement.ratings.documents[order[documents[order]]].tolist())


def confusions(agreement: AnyAgreement) -> list[ConfusedAnswers]:
    """The pairs of categories that account for the most disagreement, the greatest first."""
    if not agreement.question.categories:
        return []
    first, second, counts = agreement.confusion_counts
    weights = counts.T @ (1 / (agreement.ratings.sizes - 1))
    documents = np.bincount(counts.indices)
    rows = []
    for n in np.argsort(-weights.round(9), kind="stable")[:MOST_CONFUSIONS]:
        low, high = agreement.headings[first[n]], agreement.headings[second[n]]
        share = float(weights[n] / weights.sum())
        rows.append(ConfusedAnswers(low.name, high.name, int(documents[n]), share, (low, high)))
    return rows


def kinds(agreement: AnyAgreement) -> list[DisputeKind] | None:
    """How the disagreement divides among its kinds, if the type has any."""
    rows = []
    for kind, is_of_kind in agreement.dispute_kinds().items():
        counts, each = agreement.confusion_counts[2], 1 / (agreement.ratings.sizes - 1)
        own = counts @ is_of_kind
        share = float(ratio(own @ each, row_sums(counts) @ each, 0))
        rows.append(DisputeKind(kind, int(own.sum()), share, int(np.count_nonzero(own))))
    return rows or None


def of_kind(agreement: AnyAgreement, kind: str) -> Mask:
    """The documents behind one of the `kinds`."""
    counts = agreement.confusion_counts[2]
    return np.asarray(counts @ agreement.dispute_kinds().get(kind, np.zeros(counts.shape[1])) > 0)


def confusing(agreement: AnyAgreement, low: int, high: int) -> Mask:
    """The documents behind a confusion, given as the numbers of its headings."""
    first, second, counts = agreement.confusion_counts
    return np.asarray(counts @ ((first == low) & (second == high)) > 0)


def differing_on(agreement: AnyAgreement, category: int) -> Mask:
    """The documents on which annotators differ over a category."""
    first, second, counts = agreement.confusion_counts
    return np.asarray(counts @ ((first == category) | (second == category)) > 0)


def count_differing(agreement: AnyAgreement) -> Ints:
    """For each category, the number of documents that `differing_on` gives."""
    first, second, counts = agreement.confusion_counts
    size = len(agreement.headings)
    involved = counts @ (one_hot(first, size) + one_hot(second, size))
    return np.bincount(involved.indices, minlength=size)[: len(agreement.question.categories)]


def lone_answers(agreement: AnyAgreement) -> NDArray[np.bool_]:
    """For each label, whether its document is disputed and nobody else gave its answer there."""
    return np.asarray(agreement.is_lone_answer() & agreement.disputed[agreement.ratings.rows])


def answered_alone(agreement: AnyAgreement, annotator: int) -> Mask:
    """The documents of an annotator's `lone_answers`."""
    ratings = agreement.ratings
    theirs = lone_answers(agreement) & (ratings.annotators[ratings.raters] == annotator)
    return np.bincount(ratings.rows[theirs], minlength=len(ratings.documents)) > 0
