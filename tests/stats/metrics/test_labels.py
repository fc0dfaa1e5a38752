from dataclasses import astuple

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn import metrics

from evaluation.stats.metrics.labels import LabelCounts, MatchCounts, OrdinalMetrics
from evaluation.stats.metrics.means import Accuracy


def from_table(table):
    """Gold and predictions from a table whose rows are predictions."""
    predicted, gold = np.nonzero(table)
    counts = np.array(table)[predicted, gold]
    return np.repeat(gold, counts), np.repeat(predicted, counts)[None]


def noisy(rng, documents, categories, right=0.7):
    gold = rng.integers(categories, size=documents)
    return gold, np.where(rng.random(documents) < right, gold, rng.integers(categories, size=documents))


# The first three tables are from the lecture "Experimental Setup and Evaluation" (CMSC 678, UMBC), the last
# from "Evaluation & Statistical significance testing" (Glavaš & Keller 2023).
LECTURES = [
    (
        [[80, 9, 11], [7, 86, 7], [2, 8, 9]],
        {"macro_f1": 0.695051944927, "weighted_f1": 0.790776569387, "balanced_accuracy": 0.689053731379},
        0.799086757991,
        {
            "precision": [0.8, 0.86, 0.473684210526],
            "recall": [0.898876404494, 0.834951456311, 0.333333333333],
            "f1": [0.846560846561, 0.847290640394, 0.391304347826],
        },
    ),
    (
        [[30, 40, 30], [25, 30, 50], [30, 35, 35]],
        {"macro_f1": 0.311873335129, "weighted_f1": 0.311506321419, "balanced_accuracy": 0.314334429424},
        0.311475409836,
        {
            "precision": [0.3, 0.285714285714, 0.35],
            "recall": [0.352941176471, 0.285714285714, 0.304347826087],
            "f1": [0.324324324324, 0.285714285714, 0.325581395349],
        },
    ),
    (
        [[7, 3, 90], [4, 8, 88], [3, 7, 90]],
        {"macro_f1": 0.249176890888, "weighted_f1": 0.450823109112, "balanced_accuracy": 0.426755113322},
        0.35,
        {
            "precision": [0.07, 0.08, 0.9],
            "recall": [0.5, 0.444444444444, 0.335820895522],
            "f1": [0.122807017544, 0.135593220339, 0.489130434783],
        },
    ),
    (
        [[2962, 38], [0, 0]],
        {"macro_f1": 0.49681314995, "weighted_f1": 0.981040366767, "balanced_accuracy": 0.5},
        0.987333333333,
        {"precision": [0.987333333333, 0], "recall": [1, 0], "f1": [0.993626299899, 0]},
    ),
]


@pytest.mark.parametrize(("table", "averages", "accuracy", "per_category"), LECTURES)
def test_confusion_tables_from_lectures(table, averages, accuracy, per_category):
    gold, predicted = from_table(table)
    counts = LabelCounts(gold, predicted)
    assert {name: counts.value(name) for name in averages} == pytest.approx(averages, abs=1e-9)
    assert Accuracy(gold == predicted).value("accuracy") == pytest.approx(accuracy, abs=1e-9)
    rows = counts.per_category()
    for name, values in per_category.items():
        assert [row[name].value for row in rows] == pytest.approx(values, abs=1e-9)


def test_macro_is_a_mean_and_micro_pools():
    counts = MatchCounts(csr_array([[10.0, 90, 20, 100, 20, 100]]), np.array([[0]]))
    assert counts.value("macro_precision") == pytest.approx(0.7, abs=1e-9)
    assert counts.value("micro_precision") == pytest.approx(0.833333333333, abs=1e-9)


def test_categories_absent_from_one_side_count_as_zero_and_are_flagged():
    counts = LabelCounts(np.array([0, 0, 0, 1, 1, 2]), np.array([[0, 0, 3, 1, 0, 0]]))
    found, rows = counts.estimates(), counts.per_category()
    assert counts.categories.tolist() == [0, 1, 2, 3]
    assert [row["f1"].value for row in rows] == pytest.approx(
        [0.571428571429, 0.666666666667, 0, 0], abs=1e-9
    )
    assert found["macro_precision"].value == pytest.approx(0.5, abs=1e-9)
    assert found["macro_f1"].value == pytest.approx(0.412698412698, abs=1e-9)
    assert "gives 0.375" in found["macro_precision"].note
    assert "gives 0.310" in found["macro_f1"].note
    assert found["balanced_accuracy"].value == pytest.approx(0.388888888889, abs=1e-9)
    assert "never predicted" in rows[2]["precision"].note
    assert "never predicted" in found["macro_precision"].note
    assert found["micro_precision"].note is None


def test_one_stray_prediction_is_one_miss_and_scikit_learns_default_is_noted():
    gold = np.arange(200) % 2
    predicted = np.r_[2, gold[1:]]
    found = LabelCounts(gold, predicted[None]).estimates()["macro_f1"]
    assert found.value == pytest.approx(metrics.f1_score(gold, predicted, labels=[0, 1], average="macro"))
    assert round(found.value, 3) == 0.997
    assert found.low > 0.95
    assert f"gives {metrics.f1_score(gold, predicted, average='macro'):.3f}." in found.note


@pytest.mark.parametrize("categories", [1, 2, 5])
def test_a_models_figures_and_intervals_are_the_same_beside_any_other(categories):
    gold, predicted = noisy(np.random.default_rng(0), 30, categories)
    alone = LabelCounts(gold + 1, predicted[None] + 1).estimates()
    beside = LabelCounts(gold + 1, np.array([np.arange(30) % 9, predicted + 1])).estimates(model=1)
    for name, estimate in alone.items():
        assert astuple(beside[name]) == pytest.approx(astuple(estimate)), name


@pytest.mark.parametrize(("documents", "categories"), [(40, 9), (3000, 60)])
def test_averages_match_scikit_learn(documents, categories):
    gold, predicted = noisy(np.random.default_rng(1), documents, categories)
    found = LabelCounts(gold, predicted[None], beta=2).estimates()
    for average, labels in (("macro", np.unique(gold)), ("micro", None), ("weighted", None)):
        wanted = metrics.precision_recall_fscore_support(
            gold, predicted, beta=2, average=average, zero_division=0, labels=labels
        )
        for name, value in zip(("precision", "recall", "fbeta"), wanted, strict=False):
            assert found[f"{average}_{name}"].value == pytest.approx(value)


def test_a_flawless_small_sample_still_has_an_interval():
    gold = np.arange(30) % 2
    f1 = LabelCounts(gold, gold[None]).estimates()["macro_f1"]
    assert f1.value == f1.high == 1
    assert 0.8 < f1.low < 0.95


@pytest.mark.parametrize("name", ["macro_f1", "macro_recall"])
def test_the_interval_of_a_macro_average_of_rare_categories_covers_the_truth(name):
    """The model knows 80% and guesses the rest by the shares, so precision, recall and F1 are alike."""
    rng, shares = np.random.default_rng(0), 1 / np.arange(1, 129)
    shares /= shares.sum()
    covered, widths = 0, []
    for _ in range(40):
        gold, guesses = rng.choice(128, (2, 500), p=shares)
        counts = LabelCounts(gold, np.where(rng.random(500) < 0.8, gold, guesses)[None])
        found = counts.estimates(name, draws=200)[name]
        covered += found.low <= 0.8 + 0.2 * shares[np.unique(gold)].mean() <= found.high
        widths.append(found.high - found.low)
    assert covered >= 36
    assert np.mean(widths) < 0.17


def test_two_models_that_are_the_same_differ_in_no_draw_of_rare_categories():
    gold, predicted = noisy(np.random.default_rng(0), 100, 40)
    first, second = LabelCounts(gold, np.tile(predicted, (2, 1))).joint_draws("macro_f1", [0, 1])
    assert (first == second).all()


def test_blocks_of_documents_give_the_interval_that_the_documents_would():
    gold, predicted = noisy(np.random.default_rng(2), 20_000, 50)
    micro = LabelCounts(gold, predicted[None]).estimates("micro_f1")["micro_f1"]
    exact = Accuracy((gold == predicted)[None]).estimates()["accuracy"]
    assert micro.high - micro.low == pytest.approx(exact.high - exact.low, rel=0.1)


def test_steps_follow_the_declared_scale():
    gold, predicted = np.array([0, 1, 4, 4, 0, 1, 1, 4]), np.array([[0, 4, 4, 1, 1, 1, 0, 4]])
    assert OrdinalMetrics(gold, predicted, size=5).value("kappa_quadratic") == pytest.approx(
        0.562841530055, abs=1e-9
    )
    constant = OrdinalMetrics(np.ones(5, dtype=int), np.ones((1, 5), dtype=int), size=3).estimates()
    assert constant["kappa_quadratic"].value is None
    assert constant["mae"].value == 0


def test_an_interval_does_not_tell_which_category_is_the_common_one():
    gold, predicted = np.repeat([0, 1, 2], [9, 5, 2]), np.array([[0] * 7 + [1] * 5 + [3] * 2 + [2, 0]])
    renamed = np.array([2, 3, 0, 1])
    one, other = LabelCounts(gold, predicted), LabelCounts(renamed[gold], renamed[predicted])
    for name, estimate in one.estimates().items():
        twin = other.estimates(name)[name]
        assert (twin.low, twin.high) == (estimate.low, estimate.high)
