import random

import numpy as np
from scipy.optimize import linear_sum_assignment

from evaluation.stats.span_matching import exact_matches, overlap_matches


def test_spans_that_only_touch_do_not_overlap():
    assert overlap_matches([(0, 4, "x")], [(4, 8, "x")]) == {}


def test_categories_must_be_the_same():
    assert exact_matches([(0, 4, "x")], [(0, 4, "y")]) == overlap_matches([(0, 4, "x")], [(0, 4, "y")]) == {}


def test_overlap_matching_is_as_large_as_an_optimal_assignment():
    rng = random.Random(0)

    def spans():
        starts = rng.choices(range(20), k=rng.randint(1, 8))
        return [(start, start + rng.randint(1, 8), "x") for start in starts]

    for _ in range(500):
        a, b = spans(), spans()
        overlaps = np.array([[p[0] < q[1] and q[0] < p[1] for q in b] for p in a])
        best = overlaps[linear_sum_assignment(overlaps, maximize=True)].sum()
        assert overlap_matches(a, b)["x"] == overlap_matches(b, a)["x"] == best
