"""A moved project's documents have other keys in the same order, and must give the same intervals."""

import numpy as np
import pytest

from evaluation.stats import intervals, pairing, unitizing
from evaluation.stats.alpha import nominal_alpha
from evaluation.stats.changes import differences
from evaluation.stats.pair_measures import cohen_kappa
from evaluation.stats.ratings import Ratings

SPANS = [[(0, 5, 0)], [(2, 9, 0)], [(10, 14, 0), (15, 20, 1)]]


def kappa(ratings):
    return pairing.mean_of_pairs(ratings, cohen_kappa(3)).pick([0])


def unitizing_alpha(ratings):
    return unitizing.UnitizingAlpha(ratings, SPANS, 2, [20] * len(ratings.documents)).per_category()


def labelled(ids, values):
    """Two of three annotators have each document."""
    annotators = (np.arange(len(ids))[:, None] + [0, 1]) % 3
    return Ratings.of(np.repeat(ids, 2), annotators.ravel(), values, distinct=3)


@pytest.fixture(autouse=True)
def as_in_a_large_round(monkeypatch):
    monkeypatch.setattr(intervals, "MOST_PATTERNS", 3)
    monkeypatch.setattr(intervals, "BOOTSTRAP_GROUPS", 20)
    monkeypatch.setattr(pairing, "MOST_LABEL_PAIRS_UNPOOLED", 5)
    monkeypatch.setattr(unitizing, "MOST_LABEL_PAIRS_UNPOOLED", 5)


@pytest.mark.parametrize("statistic", [nominal_alpha, kappa, unitizing_alpha])
def test_pooled_documents_give_the_same_intervals_under_other_ids(statistic):
    values = np.random.default_rng(0).integers(3, size=(2, 200))

    def figures(ids):
        after, before = statistic(labelled(ids[:100], values[0])), statistic(labelled(ids[50:], values[1]))
        return intervals.estimates(after), differences([(after, before)])

    assert figures(np.arange(150)) == figures(3001 + 2 * np.arange(150))


@pytest.mark.parametrize("statistic", [kappa, unitizing_alpha])
def test_a_document_of_two_large_rounds_is_in_the_same_group_in_both(statistic):
    ids, values = np.arange(903), np.random.default_rng(0).integers(3, size=2 * 903)
    before = statistic(labelled(ids, values))

    def width(after):
        change = differences([(statistic(after), before)])[0][0].estimate
        return change.high - change.low

    assert width(labelled(ids[3:], values[6:])) < width(labelled(ids[3:] + 1000, values[6:])) / 4
