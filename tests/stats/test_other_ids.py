"""A moved project's documents have other keys in the same order, and must give the same intervals."""

import numpy as np

from evaluation.stats import intervals
from evaluation.stats.alpha import nominal_alpha
from evaluation.stats.changes import differences
from evaluation.stats.ratings import Ratings


def test_pooled_documents_give_the_same_intervals_under_other_ids(monkeypatch):
    monkeypatch.setattr(intervals, "MOST_PATTERNS", 3)
    monkeypatch.setattr(intervals, "BOOTSTRAP_GROUPS", 20)
    values = np.random.default_rng(0).integers(3, size=(2, 200))

    def figures(ids):
        after, before = (
            nominal_alpha(Ratings.of(np.repeat(some, 2), [1, 2] * 100, given, distinct=3))
            for some, given in zip((ids[:100], ids[50:]), values, strict=True)
        )
        return intervals.estimate(after), differences([(after, before)])

    assert figures(np.arange(150)) == figures(3001 + 2 * np.arange(150))
