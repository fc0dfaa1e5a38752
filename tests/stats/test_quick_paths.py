"""Each quick way to a statistic, held against the plain way or against scipy."""

import numpy as np
import pytest
from scipy import stats

from annotation.question_types import parse_question
from evaluation.scoring import performance_class
from evaluation.scoring.answers import Answers
from evaluation.scoring.performance.humans import LeaveOneOut
from evaluation.scoring.performance.metrics import METRICS
from evaluation.scoring.performance.predictions import Predictions
from evaluation.stats.metrics import family, leave_one_out, rare
from evaluation.stats.metrics.labels import LabelCounts
from evaluation.stats.metrics.resampling import Grouping, thin_gammas
from evaluation.stats.significance import documents
from evaluation.stats.significance.alt_test import alt_test
from evaluation.stats.significance.permutation import _random_swaps, permutation
from tests.cast import ALL_TYPES
from tests.runs.factories import VALUES


def label_counts(categories, size):
    rng = np.random.default_rng(0)
    gold = rng.integers(categories, size=size)
    guesses = rng.integers(categories, size=(2, size))
    return LabelCounts(gold, np.where(rng.random((2, size)) < [[0.8], [0.76]], gold, guesses))


def test_swaps_are_binomial_and_independent():
    counts = np.array([1] * 70 + [2, 2, 17, 64, 65, 300])
    swaps = _random_swaps(counts, 9_999)
    for count, column in zip(counts, swaps.T, strict=True):
        below = np.bincount(column, minlength=count + 1).cumsum() / len(column)
        assert below == pytest.approx(stats.binom.cdf(np.arange(count + 1), count, 0.5), abs=0.02)
    assert np.corrcoef(swaps.T) == pytest.approx(np.eye(len(counts)), abs=0.05)


@pytest.mark.parametrize("alternative", ["two-sided", "less"])
@pytest.mark.parametrize(
    "name", ["macro_f1", "macro_precision", "balanced_accuracy", "weighted_f1", "micro_f1"]
)
def test_skipping_the_swaps_that_are_in_no_doubt_changes_no_p(monkeypatch, name, alternative):
    counts = label_counts(150, 500)
    assert counts.nearly_linear
    quick = permutation(counts, name, 0, 1, alternative, 2_000)
    monkeypatch.setattr(LabelCounts, "nearly_linear", False)
    assert quick == permutation(counts, name, 0, 1, alternative, 2_000)


def test_a_clear_difference_among_many_categories_needs_few_evaluations():
    gold = np.arange(3_000) % 600
    counts = LabelCounts(gold, np.array([gold, np.roll(gold, 1) * (gold % 7 == 0) + gold * (gold % 7 > 0)]))
    plain, samples = counts.statistics["macro_f1"], []
    counts.statistics["macro_f1"] = lambda totals: samples.append(len(totals)) or plain(totals)
    assert permutation(counts, "macro_f1", 0, 1) == 1e-4
    assert sum(samples) < 200


def test_thin_weights_are_gamma_distributed():
    weights = thin_gammas(np.random.default_rng(0), 0.5, 5, 5_000).toarray()
    assert stats.kstest(weights.sum(axis=1), stats.gamma(0.5).cdf).statistic < 0.025
    assert stats.kstest(weights[:, 0], stats.gamma(0.1).cdf).statistic < 0.025


def test_thin_weights_give_the_intervals_of_dense_ones(monkeypatch):
    def ends():
        counts = label_counts(20, 40)
        found = counts.estimates()["macro_f1"], documents.difference(counts, "macro_f1", [0], [1])[0]
        return [end for estimate in found for end in (estimate.low, estimate.high)]

    monkeypatch.setattr(rare, "FEWEST_RARE", 100)  # Their added spread would blur the comparison.
    dense = ends()
    monkeypatch.setattr(family, "MOST_UNITS", 0)
    assert ends() != dense
    assert ends() == pytest.approx(dense, abs=0.015)


class OneByOne:
    """Scores each group with a metric family of its own."""

    undefined = ""

    def __init__(self, build, name, gold, runs):
        self.of = lambda own: build(name, [gold[n] for n in own], [run.take(own) for run in runs])

    def by_group(self, name, grouping):
        def scores(own, weights):
            alone = self.of(own)
            totals = (weights[grouping.blocks[own]].T * grouping.weights[own]) @ alone.patterns[alone.rows[0]]
            found = alone.statistics[name](totals)
            return found + alone.shift(name, 0, found)

        members = [np.flatnonzero(grouping.groups == group) for group in range(grouping.size)]
        return lambda weights: np.array([scores(own, weights) for own in members])


@pytest.mark.parametrize("question", ALL_TYPES, ids=lambda question: question["type"])
def test_annotators_scored_at_once_get_the_scores_of_each_alone(monkeypatch, question):
    rng, values, parsed = np.random.default_rng(0), VALUES[question["key"]], parse_question(question)
    # Annotator 6 has one document, on which everybody gives the first value: for sets and spans, nothing.
    rows = [(n, who, values[rng.integers(3)]) for n in range(12) for who in rng.permutation(6)[:3].tolist()]
    answers = Answers.of([*rows, (12, 0, values[0]), (12, 6, values[0])])
    performance = performance_class(parsed)(parsed)
    run = Predictions([None, *(values[code] for code in rng.integers(3, size=12))])
    humans = LeaveOneOut(performance, answers, np.arange(13))
    monkeypatch.setattr(leave_one_out, "DRAWS", 50)

    def figures():
        names = [name for name in performance.names if not METRICS[name].needs_scores]
        found = [humans.human_baseline(name, {"m": [run]}).models[0] for name in names[:9]]
        estimates = [one for row in found for one in (row.annotators, row.score, row.difference)]
        return [number for one in estimates for number in (one.value, one.low, one.high)]

    at_once = figures()
    build = performance.family
    monkeypatch.setattr(performance, "family", lambda *args: OneByOne(build, *args))
    assert at_once == pytest.approx(figures(), abs=1e-7)


def test_spearman_by_group_bins_a_large_group_as_it_would_alone():
    rng = np.random.default_rng(0)
    gold, groups = rng.normal(size=5_000), np.repeat([1, 0], [4_500, 500])
    run = Predictions((gold + rng.normal(size=5_000)).round(1).tolist())
    parsed = parse_question(ALL_TYPES[3])
    build, arguments = performance_class(parsed)(parsed).family, ("spearman", gold.tolist(), [run])
    grouping, weights = Grouping(groups, np.arange(5_000) % 50, np.ones(5_000)), rng.poisson(1.0, (50, 4))
    alone = OneByOne(build, *arguments).by_group("spearman", grouping)(weights)
    assert build(*arguments).by_group("spearman", grouping)(weights) == pytest.approx(alone)


def test_the_alt_test_is_scipys_t_test_for_each_annotator():
    rng = np.random.default_rng(0)
    annotators, (human, model) = rng.integers(8, size=600), rng.integers(3, size=(2, 600)) / 2
    leads = [np.sign(human - model)[annotators == who] for who in range(8)]
    p_values = [stats.ttest_1samp(own, 0.2, alternative="less").pvalue for own in leads]
    found = alt_test(annotators, human, model, epsilon=0.2).annotators
    assert [row.p_value for row in found] == pytest.approx(
        stats.false_discovery_control(p_values, method="by")
    )
    assert [row.advantage for row in found] == pytest.approx([(own <= 0).mean() for own in leads])
