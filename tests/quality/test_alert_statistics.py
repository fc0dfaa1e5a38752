"""The vectorised statistics against the same rules, worked out label by label."""

import math
from collections import Counter
from itertools import permutations
from statistics import median

import numpy as np
import pytest

from benchmarks.alerts import EVEN, SKEWED, Design
from evaluation.stats.alerts.checks import failing_checks
from evaluation.stats.alerts.drift import Choice, compare, drifting
from evaluation.stats.alerts.evidence import cusum, firsts
from evaluation.stats.alerts.order import comes_in_runs
from evaluation.stats.alerts.pace import rushing, usual_seconds


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_the_sum_starts_anew_for_each_annotator(rng):
    annotators, steps = np.sort(rng.integers(30, size=500)), rng.normal(size=500)
    sums, starts = cusum(steps, firsts(annotators))
    for n, step in enumerate(steps):
        if n == 0 or annotators[n] != annotators[n - 1]:
            total, start = 0, n
        total = max(0, total + step)
        start = start if total else n + 1
        assert (sums[n], starts[n]) == (pytest.approx(total), start)


def test_an_answer_is_held_against_the_others_pairs_alone(rng):
    annotators, documents = np.nonzero(rng.random((5, 60)) < 0.6)
    codes = rng.integers(-1, 3, size=len(annotators))
    rows = [row for row in zip(annotators, documents, codes, strict=True) if row[2] >= 0]
    compared = compare(annotators, documents, codes)
    assert len(compared.labels) > 100
    for label, probability in list(zip(compared.labels, compared.probability, strict=True))[::9]:
        others, c = [row for row in rows if row[0] != annotators[label]], codes[label]
        table = Counter((a[2], b[2]) for a, b in permutations(others, 2) if a[1] == b[1])
        margin = [sum(table[o, k] for k in range(3)) for o in range(3)]
        share = (margin[c] + 1) / (sum(margin) + 3)
        given = [(table[o, c] + 2 * share) / (margin[o] + 2) for _, d, o in others if d == documents[label]]
        assert probability == pytest.approx(0.75 * np.mean(given) + 0.25 * share)


def test_usual_times_are_the_others_recent_ones_on_like_documents(rng):
    annotators = np.repeat(range(5), [300, 5, 40, 60, 25])
    seconds, kinds = rng.lognormal(size=len(annotators)), rng.integers(2, size=len(annotators))
    usual = usual_seconds(annotators, seconds, kinds[:, None] + 1)
    for label in range(0, len(annotators), 4):
        times = [
            seconds[(annotators == n) & (kinds == kinds[label])] for n in {*range(5)} - {annotators[label]}
        ]
        assert usual[label] == pytest.approx(median(median(each[-100:]) for each in times if len(each) >= 10))


def test_rushing_is_dated_from_the_start_of_its_window():
    shares = np.array([0.1] * 19 + [1.0] * 50 + [0.1] * 30 + [1.0] * 50)
    (who, stretch), *others = rushing(np.repeat([0, 1], [19, 130]), shares)[2].items()
    assert (who, stretch.first, stretch.raised, stretch.last, others) == (1, 60, 79, 98, [])


@pytest.mark.parametrize("pass_mark", [0, 0.8, 1])
def test_any_pass_mark_gives_finite_evidence(pass_mark):
    evidence, _ = failing_checks(np.zeros(3, int), np.array([1, 0, 0.5]), pass_mark=pass_mark, planned=0)
    assert all(map(math.isfinite, evidence))


def test_one_use_of_a_category_that_nobody_else_uses_is_no_alert():
    annotators, documents = np.nonzero(np.ones((40, 300)))
    codes = documents % 2
    codes[7] = 2
    assert drifting(annotators, documents, [Choice(codes)])[1] == {}


def test_a_careless_annotators_only_partner_on_a_document_is_not_named(rng):
    design = Design(EVEN, 0.9, 900, overlap=2)
    for _ in range(10):
        answers = design.answers(rng, 900)
        answers[0, 0, 600:] = np.where(answers[0, 0, 600:] >= 0, 0, -1)
        assert design.named(answers, 900) == {0}


@pytest.mark.parametrize("design", [Design(SKEWED, 0.5, questions=17), Design(SKEWED, 0.5, 3_000)])
def test_false_alarms_are_rare_with_many_questions_and_in_long_rounds(rng, design):
    assert design.false_alarms(rng, 15) < 0.05


def test_a_careless_run_is_no_run_of_the_documents(rng):
    annotators, positions = np.nonzero(np.ones((3, 400)))
    codes = (rng.random(400) < 0.2)[positions].astype(int)
    codes[200:400] = 1
    assert not comes_in_runs(annotators, positions, codes)
    assert not comes_in_runs(annotators, positions, np.full(1_200, -1))
