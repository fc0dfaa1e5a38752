import numpy as np
import pytest
from scipy import stats

from annotation.errors import Invalid
from annotation.question_types import parse_question
from evaluation.scoring.performance.all_pairs import with_groups_and_gaps
from evaluation.scoring.performance.classification import Classification
from evaluation.scoring.performance.comparer import ModelComparer
from evaluation.scoring.performance.predictions import Predictions
from evaluation.scoring.performance.results import PairTests

BINARY = Classification(parse_question({"key": "q", "type": "single_label", "categories": ["a", "b"]}))
GOLD = ["a", "b"] * 100
FOLDS = np.split(np.arange(200), 5)


def run(right, seed=0):
    rng = np.random.default_rng(seed)
    of_gold = np.where(rng.random(200) < right, 1, -1) * rng.uniform(0.01, 0.49, 200) + 0.5
    of_b = np.where(np.array(GOLD) == "b", of_gold, 1 - of_gold)
    return Predictions(["ab"[p > 0.5] for p in of_b.tolist()], np.column_stack([1 - of_b, of_b]))


def seeds(right, *numbers):
    return {seed: run(right, seed) for seed in numbers}


def ranking_with_tests(comparer):
    ranking = {row.model: row for row in comparer.ranking()}
    return with_groups_and_gaps(comparer, ranking, {model: model for model in ranking}, PairTests())[0]


@pytest.mark.parametrize(
    ("metric", "a", "b", "folds", "test"),
    [
        ("accuracy", seeds(0.9, 1), seeds(0.7, 2), (), "mcnemar"),
        ("macro_f1", seeds(0.9, 1), seeds(0.7, 2), (), "permutation"),
        ("log_loss", seeds(0.9, 1), seeds(0.7, 2), (), "permutation"),
        ("average_precision", seeds(0.9, 1), seeds(0.7, 2), (), "permutation"),
        ("roc_auc", seeds(0.9, 1), seeds(0.7, 2), (), "delong"),
        ("accuracy", seeds(0.9, 1, 2, 3), seeds(0.7, 4, 5, 6), (), "welch"),
        ("accuracy", seeds(0.9, 1, 2, 3), seeds(0.7, 4), (), "z"),
        ("accuracy", {1: run(0.9), 2: run(0.9)}, {1: run(0.7), 2: run(0.7)}, (), "z"),
        ("accuracy", seeds(0.9, 1), seeds(0.6, 2), FOLDS, "corrected_t"),
        ("accuracy", seeds(0.9, 1, 2), seeds(0.6, 3), FOLDS, "corrected_t"),
        ("accuracy", seeds(1, 1), {None: BINARY.baseline(GOLD)}, FOLDS, "mcnemar"),
    ],
)
def test_the_default_test_fits_what_was_uploaded(metric, a, b, folds, test):
    comparer = ModelComparer(BINARY, metric, GOLD, {"a": a, "b": b}, folds)
    comparison = comparer.compare("a", "b")
    assert comparison.test == test
    assert comparison.result.p_value < 0.05
    assert all(comparer.compare("a", "b", other).test == other for other in comparer.tests("a", "b"))


def test_pairs_are_matched_by_seed_whatever_their_order():
    comparer = ModelComparer(BINARY, "accuracy", GOLD, {"a": seeds(0.9, 1, 2, 3), "b": seeds(0.8, 3, 1, 2)})
    a, b = ([np.mean(np.equal(run(right, seed).labels, GOLD)) for seed in (1, 2, 3)] for right in (0.9, 0.8))
    assert comparer.compare("a", "b", "paired_t").result.p_value == pytest.approx(
        stats.ttest_rel(a, b).pvalue
    )


@pytest.mark.parametrize(
    ("test", "needs"),
    [
        ("welch", "two or more runs"),
        ("delong", "ROC-AUC"),
        ("corrected_t", "folds"),
        ("wilcoxon", "same seeds"),
    ],
)
def test_a_test_that_doesnt_fit_says_what_it_needs(test, needs):
    comparer = ModelComparer(BINARY, "accuracy", GOLD, {"a": seeds(0.9, 1), "b": seeds(0.8, 2)})
    with pytest.raises(Invalid, match=f"{needs}.*mcnemar, permutation"):
        comparer.compare("a", "b", test)


def test_a_metric_of_scores_needs_them_from_both():
    models = {"a": seeds(0.9, 1), "b": {None: Predictions(GOLD)}}
    with pytest.raises(Invalid, match="needs a score"):
        ModelComparer(BINARY, "log_loss", GOLD, models).compare("a", "b")


def test_more_seeds_dont_hide_how_few_documents_there_are():
    one = run(0.9)
    nearly = Predictions(["b", *one.labels[1:]] if one.labels[0] == "a" else ["a", *one.labels[1:]])
    comparer = ModelComparer(BINARY, "accuracy", GOLD, {"one": {0: one}, "two": {0: one, 1: nearly}})
    single, seeded = (comparer.model_score(model).score for model in ("one", "two"))
    assert seeded.high - seeded.low == pytest.approx(single.high - single.low, rel=0.15)


def test_an_interval_stays_within_what_the_metric_can_be():
    nearly = Predictions(["b", *GOLD[1:]])
    assert ModelComparer(BINARY, "accuracy", GOLD, {"m": {0: nearly}}, FOLDS).model_score("m").score.high == 1


def test_the_ranking_groups_the_models_that_cannot_be_told_apart():
    models = {"guess": {None: BINARY.baseline(GOLD)}, "one": seeds(0.9, 1), "two": seeds(0.9, 2, 3)}
    ranking = ranking_with_tests(ModelComparer(BINARY, "accuracy", GOLD, models))
    assert {row.model: row.groups for row in ranking} == {"one": ["a"], "two": ["a"], "guess": ["b"]}
    assert ranking[-1].score.value == 0.5


def test_groups_allow_for_the_number_of_pairs():
    def groups(**models):
        ranking = ranking_with_tests(ModelComparer(BINARY, "accuracy", GOLD, models))
        return {row.model: row.groups for row in ranking}

    flawless, six_wrong = {0: Predictions(GOLD)}, {0: Predictions(GOLD[1:7] + GOLD[6:])}  # p = 0.031
    assert groups(a=flawless, b=six_wrong) == {"a": ["a"], "b": ["b"]}
    assert groups(a=flawless, b=six_wrong, c=flawless) == {"a": ["a"], "b": ["a"], "c": ["a"]}


def test_folds_with_seeds_are_corrected_for_the_folds_shared_training_data():
    comparer = ModelComparer(BINARY, "accuracy", GOLD, {"a": seeds(0.9, 1, 2), "b": seeds(0.8, 1, 2)}, FOLDS)
    found, share = comparer.compare("a", "b"), 1 / 10 + 1 / 4
    scores, gaps = np.array(found.a.scores), np.subtract(found.a.scores, found.b.scores)
    assert found.result.statistic == pytest.approx(gaps.mean() / np.sqrt(share * gaps.var(ddof=1)))
    margin = stats.t(9).ppf(0.975) * np.sqrt(share * scores.var(ddof=1))
    assert found.a.score.low == pytest.approx(scores.mean() - margin)


def test_many_random_clusters_dont_differ_from_few_in_adjusted_mutual_information():
    rng = np.random.default_rng(0)
    models = {str(size): {None: Predictions(rng.integers(size, size=200).tolist())} for size in (2, 60)}
    comparer = ModelComparer(BINARY.clustering(), "adjusted_mutual_information", GOLD, models)
    assert comparer.compare("2", "60").result.p_value > 0.05


def test_the_baseline_brings_no_category_into_a_fold():
    gold = list("aaaabb")
    models = {"right": {None: Predictions(gold)}, "": {None: BINARY.baseline(gold)}}
    comparer = ModelComparer(BINARY, "macro_f1", gold, models, np.split(np.arange(6), 3))
    assert (comparer.model_score("right").scores, comparer.model_score("").scores) == ([1, 1, 1], [1, 1, 0])


@pytest.mark.parametrize(("a", "test"), [(seeds(0.9, 1), "permutation"), (seeds(0.9, 1, 2), "z")])
def test_a_test_on_the_folds_documents_shows_the_scores_that_it_tested(a, test):
    found = ModelComparer(BINARY, "macro_f1", GOLD, {"a": a, "b": seeds(0.6, 3)}, FOLDS).compare(
        "a", "b", test
    )
    assert found.result.difference.value == pytest.approx(found.a.score.value - found.b.score.value)


def test_a_fold_without_a_score_is_named_as_the_reason():
    comparer = ModelComparer(BINARY, "roc_auc", GOLD, {"a": seeds(0.9, 1)}, [np.arange(1), np.arange(1, 200)])
    assert comparer.model_score("a").score.reason.startswith("A fold has no score.")


@pytest.mark.parametrize(("folds", "limit"), [((), "other documents"), (FOLDS, "training data")])
def test_a_test_against_a_number_says_what_it_leaves_out(folds, limit):
    assert (
        limit
        in ModelComparer(BINARY, "accuracy", GOLD, {"a": seeds(0.9, 1, 2)}, folds)
        .against("a", 0.8, "one_sample_t")
        .reason
    )


def test_the_interval_of_a_difference_stays_within_what_the_metric_allows():
    comparer = ModelComparer(
        BINARY, "accuracy", GOLD, {"a": seeds(1, 1) | seeds(0.7, 2), "b": seeds(0, 1, 2)}
    )
    assert comparer.compare("a", "b").result.difference.high == 1
    against = comparer.against("a", 0.75).result.difference
    assert (against.low, against.high) == (-0.75, 0.25)


def test_the_clusters_of_folds_are_not_pooled():
    comparer = ModelComparer(BINARY.clustering(), None, GOLD, {"a": seeds(0.9, 1), "b": seeds(0.7, 2)}, FOLDS)
    assert comparer.compare("a", "b").test == "corrected_t"
    with pytest.raises(Invalid, match="clusters of its own"):
        comparer.compare("a", "b", "permutation")


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
@pytest.mark.parametrize(
    ("metric", "a", "b", "folds"),
    [
        ("roc_auc", seeds(0.85, 1), seeds(0.78, 2), ()),
        ("average_precision", seeds(0.85, 1), seeds(0.78, 2), ()),
        ("accuracy", seeds(0.85, 1, 2, 3), seeds(0.8, 1, 2, 3), ()),
        ("macro_f1", seeds(0.85, 1), seeds(0.78, 2), FOLDS),
    ],
)
def test_every_tests_interval_leaves_out_0_just_where_it_is_significant(metric, a, b, folds, alternative):
    comparer = ModelComparer(BINARY, metric, GOLD, {"a": a, "b": b}, folds)
    for test in comparer.tests("a", "b"):
        comparison = comparer.compare("a", "b", test, alternative)
        for finding in filter(None, (comparison.result, comparison.beyond_these_documents)):
            assert (finding.difference.low > 0 or finding.difference.high < 0) == finding.significant, test


def test_the_gap_to_the_best_agrees_with_the_corrected_p():
    def gap(**models):
        ranking = ranking_with_tests(ModelComparer(BINARY, "accuracy", GOLD, models))
        return next((row.p_value, row.gap) for row in ranking if row.model == "b")

    flawless, six_wrong = {0: Predictions(GOLD)}, {0: Predictions(GOLD[1:7] + GOLD[6:])}
    (p, alone), (corrected, among) = gap(a=flawless, b=six_wrong), gap(a=flawless, b=six_wrong, c=flawless)
    assert (p, corrected) == pytest.approx((2 / 64, 3 * 2 / 64))
    assert alone.value == among.value == pytest.approx(-0.03)
    assert alone.high < 0 == among.high


def test_folds_against_a_number_are_corrected_for_their_shared_training_data():
    comparer = ModelComparer(BINARY, "accuracy", GOLD, {"a": seeds(0.9, 1)}, FOLDS)
    found, plain = comparer.against("a", 0.85), comparer.against("a", 0.85, "one_sample_t")
    assert plain.result.p_value == pytest.approx(stats.ttest_1samp(found.a.scores, 0.85).pvalue)
    assert found.test == "corrected_t"
    assert found.result.statistic == pytest.approx(plain.result.statistic / np.sqrt(1 + 5 / 4))
    with pytest.raises(Invalid, match="corrected_t, one_sample_t"):
        comparer.against("a", 0.85, "welch")


@pytest.mark.long
def test_many_categories_get_the_corrected_p_values_of_the_plain_test(monkeypatch):
    rng, keys = np.random.default_rng(0), np.array([f"c{n}" for n in range(130)])
    question = parse_question({"key": "q", "type": "single_label", "categories": keys.tolist()})
    gold = rng.choice(keys, 400)
    models = {
        str(n): {0: Predictions(np.where(rng.random(400) < right, gold, rng.choice(keys, 400)).tolist())}
        for n, right in enumerate([0.85, 0.8, 0.8, 0.8, 0.75])
    }
    comparer = ModelComparer(Classification(question), "macro_f1", gold.tolist(), models)
    assert comparer.pooled.nearly_linear
    quick = ranking_with_tests(comparer)
    monkeypatch.setattr(type(comparer.pooled), "nearly_linear", False)
    assert quick == ranking_with_tests(comparer)
    assert any(0.05 < row.p_value < 1 for row in quick[1:])
