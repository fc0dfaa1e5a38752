"""Times the agreement statistics on a million labels, beside scikit-learn and the krippendorff package.

Run with `python -m benchmarks.agreement_speed`. Times are CPU seconds, the best of three (the peers' of one).
Each side starts from its own layout of the labels, and the time to make ours is given as well.
"""

import time
from dataclasses import replace
from itertools import combinations

import krippendorff
import numpy as np
from sklearn.metrics import cohen_kappa_score

from evaluation.stats.alpha import nominal_alpha
from evaluation.stats.intervals import estimate
from evaluation.stats.pair_measures import cohen_kappa
from evaluation.stats.pairing import score_pairs
from evaluation.stats.ratings import Ratings
from evaluation.stats.raw_agreement import fleiss_kappa

LABELS, ANNOTATORS, CLASSES = 1_000_000, 50, 10
rng = np.random.default_rng(0)


def timed(work, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return min(times), result


def kappas_in_a_loop(matrix):
    kappas = []
    for a, b in combinations(matrix, 2):
        shared = ~np.isnan(a + b)
        kappas.append(cohen_kappa_score(a[shared].astype(int), b[shared].astype(int)))
    return kappas


def race(overlap):
    size = LABELS // overlap
    documents = np.arange(size).repeat(overlap)
    annotators = rng.random((size, ANNOTATORS)).argsort(axis=1)[:, :overlap].ravel()
    truth, noise = rng.integers(CLASSES, size=size)[documents], rng.integers(CLASSES, size=len(documents))
    values = np.where(rng.random(len(documents)) < 0.75, truth, noise)
    matrix = np.full((ANNOTATORS, size), np.nan)
    matrix[annotators, documents] = values

    print(f"\n{size:,} documents, each labelled by {overlap} of {ANNOTATORS} annotators")
    seconds, coded = timed(lambda: Ratings.of(documents, annotators, values, CLASSES))
    print(f"  {'Sorting the labels, once':26}{seconds:7.3f} s")
    # Each run gets a copy without the counts that an earlier one cached.
    for title, target, ours, theirs in (
        ("All pairwise kappas", 0.4, lambda r: score_pairs(r, cohen_kappa(CLASSES)).figure, kappas_in_a_loop),
        (
            "Alpha",
            0.05,
            lambda r: nominal_alpha(r).values,
            lambda m: krippendorff.alpha(m, level_of_measurement="nominal"),
        ),
        ("Fleiss' kappa", 0.05, lambda r: fleiss_kappa(r).values, None),
        ("Alpha with its interval", 0.5, lambda r: estimate(nominal_alpha(r)), None),
    ):
        seconds, figure = timed(lambda ours=ours: ours(replace(coded)))
        line = f"  {title:26}{seconds:7.3f} s (target {target})"
        if theirs:
            slower, same_figure = timed(lambda theirs=theirs: theirs(matrix), repeats=1)
            np.testing.assert_allclose(figure, same_figure)
            line += f"; the peer {slower:.2f} s, {slower / seconds:.0f} times as long"
        print(line)


if __name__ == "__main__":
    for overlap in (5, ANNOTATORS):
        race(overlap)
