from itertools import product

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar as their_mcnemar

from evaluation.stats.estimate import Estimate
from evaluation.stats.metrics.labels import LabelCounts
from evaluation.stats.metrics.means import Accuracy, MeanLosses
from evaluation.stats.metrics.scores import RankingMetrics
from evaluation.stats.significance import documents
from evaluation.stats.significance.permutation import permutation

GOLD = np.array([0, 0, 1, 1, 2, 2, 0, 1, 2, 0])
MODELS = np.array([[0, 0, 1, 1, 2, 2, 0, 1, 0, 0], [0, 1, 0, 1, 1, 0, 2, 2, 2, 0]])


def outcomes(both, only_a, only_b):
    return Accuracy(np.repeat([[True, True, False], [True, False, True]], [both, only_a, only_b], axis=1))


def test_small_cases_are_enumerated():
    counts = LabelCounts(GOLD, MODELS)
    assert documents.mcnemar(Accuracy(GOLD == MODELS), 0, 1) == pytest.approx(0.125, abs=1e-9)
    assert permutation(counts, "macro_f1", 0, 1) == pytest.approx(0.109375, abs=1e-9)
    assert documents.difference(counts, "macro_f1", [0], [1])[0].value == pytest.approx(
        0.507407407407, abs=1e-9
    )


@pytest.mark.parametrize("alternative", ["two-sided", "less", "greater"])
@pytest.mark.parametrize(("only_a", "only_b"), [(30, 18), (400, 430), (7, 7)])
def test_mcnemar_is_the_binomial_test_and_permutation_agrees(only_a, only_b, alternative):
    family = outcomes(100, only_a, only_b)
    wanted = stats.binomtest(only_a, only_a + only_b, alternative=alternative).pvalue
    assert documents.mcnemar(family, 0, 1, alternative) == pytest.approx(wanted)
    assert permutation(family, "accuracy", 0, 1, alternative) == pytest.approx(wanted, abs=0.015)
    assert documents.mcnemar(family, 0, 1) == pytest.approx(
        their_mcnemar([[100, only_a], [only_b, 0]]).pvalue
    )


def test_equal_predictions_give_p_one():
    assert documents.mcnemar(outcomes(9, 0, 0), 0, 1) == 1
    assert permutation(LabelCounts(GOLD, MODELS[[0, 0]]), "macro_f1", 0, 1) == 1


def test_p_is_never_zero():
    assert permutation(outcomes(0, 900, 100), "accuracy", 0, 1) == pytest.approx(1e-4)


@pytest.mark.parametrize("size", [200, 20_000])
def test_sign_flips_agree_with_the_paired_t_test(size):
    losses = np.random.default_rng(4).exponential(size=(2, size))
    p = permutation(MeanLosses({"loss": losses}), "loss", 0, 1)
    assert p == pytest.approx(stats.ttest_rel(*losses).pvalue, abs=0.03)


def test_delong_matches_its_definition_by_pairs():
    rng = np.random.default_rng(0)
    positive = rng.random(120) < 0.4
    scores = (positive * np.array([[1.2], [0.8]]) + rng.normal(size=(2, 120))).round(1)
    wins = (np.sign(scores[:, positive, None] - scores[:, None, ~positive]) + 1) / 2
    covariance = np.cov(wins.mean(axis=2)) / positive.sum() + np.cov(wins.mean(axis=1)) / (~positive).sum()
    contrast = np.array([1, -1])
    z = contrast @ wins.mean(axis=(1, 2)) / np.sqrt(contrast @ covariance @ contrast)
    p = documents.delong(RankingMetrics(positive[:, None], scores[:, :, None]), 0, 1)
    assert p == pytest.approx(2 * stats.norm.sf(abs(z)))


def test_ranks_are_swapped_so_the_scale_of_scores_doesnt_matter():
    rng = np.random.default_rng(0)
    positive, scores = rng.random((200, 1)) < 0.3, rng.random((200, 1))
    assert (
        permutation(RankingMetrics(positive, np.array([scores, scores**9])), "average_precision", 0, 1) == 1
    )


def test_the_smallest_detectable_accuracy_difference_agrees_with_the_bootstrap():
    family = outcomes(800, 100, 100)
    assert documents.detectable_accuracy(family, 0, 1) == pytest.approx(2.8 * (0.2 / 1000) ** 0.5)
    assert 2.8 * documents.difference(family, "accuracy", [0], [1])[1] == pytest.approx(0.0396, rel=0.05)


def test_seeds_and_documents_adds_the_two_variances():
    right = np.random.default_rng(0).random((6, 400)) < 0.8
    gaps, means = right[:3].mean(axis=0) - right[3:].mean(axis=0), right.mean(axis=1)
    variance = gaps.var() / 400 + means[:3].var(ddof=1) / 3 + means[3:].var(ddof=1) / 3
    finding = documents.seeds_and_documents(Accuracy(right), "accuracy", [0, 1, 2], [3, 4, 5])
    assert finding.statistic == pytest.approx(gaps.mean() / variance**0.5, rel=0.05)


def test_a_paired_interval_of_accuracy_is_that_of_the_smoothed_cells():
    _, only_a, only_b, _ = np.random.default_rng(1).dirichlet([20.5, 5.5, 0.5, 0.5], 400_000).T
    gap, _ = documents.difference(outcomes(20, 5, 0), "accuracy", [0], [1])
    assert (gap.low, gap.high) == pytest.approx(np.quantile(only_a - only_b, [0.025, 0.975]), abs=0.015)


def test_a_paired_interval_of_macro_f1_is_that_of_the_smoothed_cells():
    cells = {(0, 0, 0): 40, (0, 0, 1): 2, (1, 1, 0): 2, (1, 1, 1): 1}  # Gold, A and B, with a rare category.
    gold, *models = np.repeat(list(cells), list(cells.values()), axis=0).T
    every = list(product((0, 1), repeat=3))
    weights = np.random.default_rng(1).gamma([cells.get(cell, 0) + 0.25 for cell in every], size=(200_000, 8))
    truth, *sides = np.transpose(every)

    def macro_f1(side):
        return sum(
            weights @ ((truth == k) & (side == k)) / (weights @ (1 * (truth == k) + (side == k)))
            for k in (0, 1)
        )

    gap, _ = documents.difference(LabelCounts(gold, np.array(models)), "macro_f1", [0], [1])
    wanted = np.quantile(macro_f1(sides[0]) - macro_f1(sides[1]), [0.025, 0.975])
    assert (gap.low, gap.high) == pytest.approx(wanted, abs=0.025)


def test_equal_predictions_on_few_documents_dont_make_a_difference_certain():
    gap, _ = documents.difference(outcomes(20, 0, 0), "accuracy", [0], [1])
    assert gap.low < -0.03 < 0.03 < gap.high


@pytest.mark.parametrize(
    ("interval", "p", "wanted"),
    [
        ((0.1, 0.01, 0.2), 0.05, (0, 0.2)),
        ((-0.1, -0.2, -0.01), 0.3, (-0.2, 0)),
        ((0.1, -0.01, 0.2), 0.01, (0.1 * (1 - 1.959964 / 2.575829), 0.2)),
        ((-0.1, -0.2, 0.0), 0.01, (-0.2, -0.1 * (1 - 1.959964 / 2.575829))),
        ((0.1, -0.01, 0.2), 0, (0.1, 0.2)),
        ((0.1, 0.01, 0.2), 0.01, (0.01, 0.2)),
        ((0.1, -0.01, 0.2), None, (-0.01, 0.2)),
    ],
)
def test_an_interval_is_moved_to_agree_with_its_test(interval, p, wanted):
    found = documents.consistent_with_p(Estimate(*interval), p)
    assert (found.low, found.high) == pytest.approx(wanted, abs=1e-7)
