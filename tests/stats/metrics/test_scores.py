import numpy as np
import pytest
from scipy.special import softmax
from sklearn import metrics

from evaluation.stats.metrics.curves import MOST_POINTS, precision_recall, roc
from evaluation.stats.metrics.scores import RankingMetrics, average_precision, label_losses


def test_binary_scores_with_ties():
    gold, ones = np.array([1, 0, 1, 1, 0, 0, 1, 0]), np.array([0.9, 0.8, 0.8, 0.6, 0.4, 0.4, 0.3, 0.1])
    ranking = RankingMetrics(gold[:, None] == 1, ones[None, :, None])
    losses = label_losses(gold, np.column_stack([1 - ones, ones])[None])
    assert ranking.value("roc_auc") == pytest.approx(0.71875, abs=1e-9)
    assert ranking.value("average_precision") == pytest.approx(0.747023809524, abs=1e-9)
    assert precision_recall(gold == 1, ones)[1] == pytest.approx(0.769345238095, abs=1e-9)
    assert losses.value("log_loss") == pytest.approx(0.597469021336, abs=1e-9)
    assert losses.value("brier") == pytest.approx(0.20875, abs=1e-9)


def test_several_categories_match_scikit_learn():
    rng = np.random.default_rng(0)
    gold = rng.integers(4, size=1500)
    truth = gold[:, None] == np.arange(4)
    scores = softmax(truth + rng.normal(size=truth.shape).round(1), axis=1)
    scores[0] = ~truth[0] / 3
    found = RankingMetrics(truth, scores[None]).estimates() | label_losses(gold, scores[None]).estimates()
    wanted = {
        "roc_auc": metrics.roc_auc_score(truth, scores),
        "average_precision": metrics.average_precision_score(truth, scores),
        "log_loss": metrics.log_loss(gold, scores),
        "brier": ((scores - truth) ** 2).sum(axis=1).mean(),
    }
    for name, value in wanted.items():
        assert found[name].value == pytest.approx(value)
        assert found[name].low < value < found[name].high


def test_binned_resampling_gives_the_interval_of_the_plain_bootstrap():
    rng = np.random.default_rng(3)
    truth = rng.random(1500) < 0.3
    scores = truth + rng.normal(size=1500)
    found = RankingMetrics(truth[:, None], scores[None, :, None]).estimates()["average_precision"]
    drawn, ranked = rng.multinomial(1500, np.full(1500, 1 / 1500), size=400), truth[scores.argsort()]
    plain = average_precision(drawn * ranked, drawn * ~ranked)
    assert [found.low, found.high] == pytest.approx(np.quantile(plain, [0.025, 0.975]), abs=0.01)


def test_categories_without_positives_are_left_out():
    truth = np.array([[1, 0, 0], [0, 1, 0], [1, 0, 0]], dtype=bool)
    ranking = RankingMetrics(truth, truth[None].astype(float))
    assert ranking.categories.tolist() == [0, 1]
    assert ranking.value("roc_auc") == 1
    assert RankingMetrics(truth[:1], truth[None, :1].astype(float)).estimates()["roc_auc"].value is None


def test_the_curves_are_scikit_learns():
    rng = np.random.default_rng(0)
    truth = rng.random(150) < 0.3
    scores = (truth + rng.normal(size=150)).round(1)
    expected = np.transpose(metrics.roc_curve(truth, scores, drop_intermediate=False)[:2])
    assert np.array(roc(truth, scores)) == pytest.approx(expected, abs=1e-5)
    precision, recall, _ = metrics.precision_recall_curve(truth, scores)
    points, area = precision_recall(truth, scores)
    assert np.array(points) == pytest.approx(np.transpose([recall, precision])[::-1], abs=1e-5)
    assert area == pytest.approx(metrics.auc(recall, precision))


def test_a_thinned_curve_keeps_its_ends_and_its_area():
    rng = np.random.default_rng(0)
    truth = rng.random(20_000) < 0.1
    scores = 2 * truth + rng.normal(size=20_000)
    points = roc(truth, scores)
    assert len(points) <= MOST_POINTS
    assert (points[0], points[-1]) == ((0, 0), (1, 1))
    assert metrics.auc(*np.transpose(points)) == pytest.approx(metrics.roc_auc_score(truth, scores), abs=1e-3)


def test_the_interval_of_average_precision_over_rare_categories_holds_that_of_other_samples():
    rng, shares = np.random.default_rng(0), 1 / np.arange(1, 41)
    found = []
    for _ in range(30):
        truth = rng.choice(40, 150, p=shares / shares.sum())[:, None] == np.arange(40)
        family = RankingMetrics(truth, (rng.normal(size=truth.shape) + 2 * truth)[None])
        found.append(family.estimates("average_precision", draws=100)["average_precision"])
    usual = np.mean([one.value for one in found])
    assert sum(one.low <= usual <= one.high for one in found) >= 28
