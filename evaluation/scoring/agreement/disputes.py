"""Where annotators disagree: on which documents, and between which categories.

A `Mask` picks some of the documents that have two or more answers. Masks combine with `&`.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from evaluation.scoring.agreement.base import AnyAgreement
from evaluation.scoring.agreement.results import Confusion
from evaluation.stats.ratings import Ints, one_hot

Mask: TypeAlias = NDArray[np.bool_]

MOST_CONFUSIONS = 30


def worst_first(agreement: AnyAgreement, documents: Mask) -> list[int]:
    order = np.argsort(-agreement.disagreement().round(9), kind="stable")
    return list(agreement.ratings.documents[order[documents[order]]].tolist())


def confusions(agreement: AnyAgreement) -> list[Confusion]:
    """The pairs of categories that account for the most disagreement, the greatest first."""
    if not agreement.question.categories:
        return []
    (first, second, confused), headings = agreement.confused, agreement.headings
    weights = confused.T @ (1 / (agreement.ratings.sizes - 1))
    documents = np.bincount(confused.indices)
    return [
        Confusion(
            headings[first[n]], headings[second[n]], int(documents[n]), float(weights[n] / weights.sum())
        )
        for n in np.argsort(-weights.round(9), kind="stable")[:MOST_CONFUSIONS]
    ]


def confusing(agreement: AnyAgreement, low: int, high: int) -> Mask:
    """The documents behind a confusion, given as the numbers of its headings."""
    first, second, confused = agreement.confused
    return np.asarray(confused @ ((first == low) & (second == high)) > 0)


def differing_on(agreement: AnyAgreement, category: int) -> Mask:
    """The documents on which annotators differ over a category."""
    first, second, confused = agreement.confused
    return np.asarray(confused @ ((first == category) | (second == category)) > 0)


def count_differing(agreement: AnyAgreement) -> Ints:
    """For each category, the number of documents that `differing_on` gives."""
    (first, second, confused), size = agreement.confused, len(agreement.headings)
    involved = confused @ (one_hot(first, size) + one_hot(second, size))
    return np.bincount(involved.indices, minlength=size)[: len(agreement.question.categories)]


def lone_answers(agreement: AnyAgreement) -> NDArray[np.bool_]:
    """For each label: is its document disputed, and its answer one that nobody else gave there?"""
    return np.asarray(agreement.unshared() & agreement.disputed[agreement.ratings.rows])


def answered_alone(agreement: AnyAgreement, annotator: int) -> Mask:
    """The documents of an annotator's `lone_answers`."""
    ratings = agreement.ratings
    theirs = lone_answers(agreement) & (ratings.annotators[ratings.raters] == annotator)
    return np.bincount(ratings.rows[theirs], minlength=len(ratings.documents)) > 0
