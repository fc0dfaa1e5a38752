"""What the scoring of every type of question must do, and what is particular to each."""

import msgspec
import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from annotation.question_types import parse_question
from evaluation.scoring.answers import Answers
from evaluation.scoring.performance.classification import Classification, OrdinalClassification
from evaluation.scoring.performance.comparer import ModelComparer
from evaluation.scoring.performance.humans import LeaveOneOut, human_baseline
from evaluation.scoring.performance.metrics import METRICS
from evaluation.scoring.performance.predictions import Predictions
from evaluation.scoring.performance.regression import Regression
from evaluation.scoring.performance.results import DifferenceTest, Scorecard
from evaluation.scoring.performance.sets import MultiLabelClassification
from evaluation.scoring.performance.spans import RelationExtraction, SpanExtraction
from tests.scoring.agreement.kinds import linked


def question(kind, keys="abc"):
    return parse_question({"key": "q", "type": kind, "categories": list(keys)})


def spans(*marks):
    return [{"start": start, "end": end, "category": key} for start, end, key in marks]


SINGLE = Classification(question("single_label"))
SETS = MultiLabelClassification(question("multi_label"))
SPANS = SpanExtraction(question("spans"))
NUMBERS = Regression(parse_question({"key": "q", "type": "numeric", "min": 1, "max": 9}))
TYPES = {
    "single_label": (SINGLE, ["a", "b", "c"]),
    "ordinal": (OrdinalClassification(question("ordinal")), ["a", "b", "c"]),
    "multi_label": (SETS, [[], ["a"], ["a", "b"], ["b", "c"]]),
    "numeric": (NUMBERS, [1, 2.5, 4, 9]),
    "spans": (SPANS, [[], spans((0, 4, "a")), spans((1, 4, "a"), (5, 9, "b"))]),
    "relations": (
        RelationExtraction(question("relations")),
        [[], linked((0, 1, "a")), linked((1, 0, "a"), (0, 2, "b"))],
    ),
    "clusters": (SINGLE.clustering(), ["a", "b", "c"]),
}
every_type = pytest.mark.parametrize(("performance", "values"), TYPES.values(), ids=TYPES)


def panel_of(performance, answers):
    return LeaveOneOut(performance, answers, np.unique(answers.documents))


def noisy(values, right, seed, size=60):
    rng = np.random.default_rng(seed)
    return [values[(i if rng.random() < right else rng.integers(99)) % len(values)] for i in range(size)]


@every_type
def test_gold_against_itself_is_perfect(performance, values):
    gold = noisy(values, 1, 0)
    card = performance.scorecard(gold, Predictions(gold))
    assert list(card.metrics) == [name for name in performance.names if not METRICS[name].needs_scores]
    for name, estimate in card.metrics.items():
        if name != "mutual_information":
            assert estimate.value == pytest.approx(int(METRICS[name].higher_is_better)), name
    assert not performance.losses(gold, gold).any()


@every_type
@pytest.mark.parametrize("size", [1, 2, 60])
def test_any_scorecard_is_plain_json(performance, values, size):
    gold = noisy(values, 1, 0, size)
    for run in (performance.baseline(gold), Predictions(noisy(values, 0.3, 1, size))):
        card = performance.scorecard(gold, run, beta=2)
        assert msgspec.json.decode(msgspec.json.encode(card), type=Scorecard) == card
        for estimate in card.metrics.values():
            assert estimate.reason or estimate.low <= estimate.value <= estimate.high


@pytest.mark.long
@every_type
def test_a_good_model_beats_a_poor_one_on_every_metric(performance, values):
    gold = noisy(values, 1, 0)
    models = {
        name: {None: Predictions(noisy(values, right, 1))} for name, right in (("poor", 0.1), ("good", 0.95))
    }
    for metric in map(METRICS.get, performance.names):
        if not metric.needs_scores:
            comparer = ModelComparer(performance, metric.name, gold, models)
            comparison = comparer.compare("good", "poor")
            assert [one.model for one in comparer.ranking()] == ["good", "poor"]
            assert comparison.result.p_value < 0.01, metric.name
            assert (comparison.result.difference.low > 0) == metric.higher_is_better
    assert msgspec.json.decode(msgspec.json.encode(comparison), type=DifferenceTest) == comparison


@pytest.mark.parametrize("kind", list(TYPES)[:-1])
def test_a_model_as_good_as_the_annotators_ties_with_them_and_can_replace_one(kind):
    performance, values = TYPES[kind]
    rows = [(i, who, value) for who in range(3) for i, value in enumerate(noisy(values, 0.8, who, 400))]
    leave_one_out, model = panel_of(performance, Answers.of(rows)), Predictions(noisy(values, 0.8, 9, 400))
    [row] = leave_one_out.human_baseline(performance.names[0], {"model": [model]}).models
    assert row.difference.low < 0 < row.difference.high
    verdicts = leave_one_out.alt_test(model, performance.baseline(noisy(values, 1, 0, 400)), epsilon=0.2)
    assert verdicts.model.passed
    assert not verdicts.baseline.passed


def test_the_human_baseline_leaves_each_annotator_out_and_splits_ties():
    votes = ["aab", "aaa", "ab", "c"]
    answers = Answers.of((i, who, vote) for i, row in enumerate(votes) for who, vote in enumerate(row))
    found = panel_of(SINGLE, answers).human_baseline("accuracy", {"m": [Predictions(list("aabc"))]})
    assert (found.documents, found.annotators) == (3, 3)
    assert found.score.value == pytest.approx((0.5 + 0.5 + 0 + 3 + 0) / 8)
    assert found.models[0].score.value == pytest.approx((0.5 + 0.5 + 1 + 3 + 1) / 8)


@pytest.mark.parametrize("metric", ["macro_f1", "macro_recall", "balanced_accuracy"])
def test_a_category_that_an_annotator_never_met_doesnt_count_against_them(metric):
    gold = list("aabbcc")
    answers = Answers.of((i, who + 2 * (key == "c"), key) for i, key in enumerate(gold) for who in range(2))
    found = panel_of(SINGLE, answers).human_baseline(metric, {"m": [Predictions(gold)]})
    assert found.score.value == found.models[0].score.value == 1


def test_the_human_baseline_ranks_exactly_where_resamples_are_binned():
    rng = np.random.default_rng(0)
    ratings = rng.normal(size=2100) + rng.normal(scale=0.1, size=(2, 2100))
    answers = Answers.of((i, who, x) for who, own in enumerate(ratings.tolist()) for i, x in enumerate(own))
    found = panel_of(NUMBERS, answers).human_baseline("spearman", {})
    assert found.score.value == pytest.approx(stats.spearmanr(*ratings).statistic, abs=1e-9)


def test_without_overlap_there_is_no_human_baseline():
    for rows in ([], [(0, 1, "a")]):
        leave_one_out, run = panel_of(SINGLE, Answers.of(rows)), Predictions(["a"])
        assert "two annotators" in leave_one_out.human_baseline("accuracy", {}).score.reason
        assert leave_one_out.alt_test(run, run, epsilon=0.2).model is None


def test_label_sets_match_scikit_learn():
    rng = np.random.default_rng(0)
    truth = rng.random((200, 3)) < 0.3
    scores = (truth + 2 * rng.random(truth.shape)) / 3
    gold, labels = ([list(np.array(list("abc"))[row]) for row in chosen] for chosen in (truth, scores > 0.5))
    found = SETS.scorecard(gold, Predictions(labels, scores)).metrics
    wanted = {
        "accuracy": metrics.accuracy_score(truth, scores > 0.5),
        "hamming_loss": metrics.hamming_loss(truth, scores > 0.5),
        "micro_f1": metrics.f1_score(truth, scores > 0.5, average="micro"),
        "macro_recall": metrics.recall_score(truth, scores > 0.5, average="macro"),
        "roc_auc": metrics.roc_auc_score(truth, scores),
        "log_loss": metrics.log_loss(truth.ravel(), scores.ravel()),
    }
    assert {name: found[name].value for name in wanted} == pytest.approx(wanted)


def test_spans_are_scored_exactly_and_by_overlap():
    gold = [spans((0, 4, "a"), (5, 9, "b")), spans((0, 9, "a"))]
    run = Predictions([spans((0, 4, "a"), (5, 9, "a")), spans((0, 3, "a"), (4, 9, "a"))])
    card = SPANS.scorecard(gold, run)
    assert card.metrics["micro_f1"].value == pytest.approx(2 * 1 / (3 + 4))
    assert card.metrics["overlap_micro_f1"].value == pytest.approx(2 * 2 / (3 + 4))
    assert [(row.key, row.gold, row.predicted) for row in card.tables[1].rows] == [("a", 2, 4), ("b", 1, 0)]


@pytest.mark.parametrize(
    ("keys", "sizes", "positive"),
    [
        (["0", "1"], [1, 9], "1"),
        (["1", "-1"], [9, 1], "1"),
        (["yes", "no"], [9, 1], "yes"),
        (["neg", "pos"], [1, 9], "pos"),
        (["a", "not a"], [9, 1], "a"),
        (["spam", "ham"], [1, 9], "spam"),
        (["ham", "spam"], [9, 1], "spam"),
        (["notable", "plain"], [1, 9], "notable"),
        (["a", "b"], [5, 5], "b"),
    ],
)
def test_of_two_categories_the_conventional_or_else_the_rarer_is_positive(keys, sizes, positive):
    run = Predictions(keys, np.eye(2))
    card = Classification(question("single_label", keys), sizes).scorecard(keys, run)
    assert [curves.key for curves in card.curves] == [positive]
    assert positive in card.metrics["average_precision"].note


@pytest.mark.parametrize(
    ("performance", "gold", "stray"),
    [
        (SINGLE, ["a", "b"], "c"),
        (TYPES["ordinal"][0], ["a", "b"], "c"),
        (SETS, [["a"], ["b"]], ["c"]),
        (SPANS, [spans((0, 4, "a")), spans((0, 4, "b"))], spans((0, 4, "c"))),
    ],
    ids=["single_label", "ordinal", "multi_label", "spans"],
)
def test_macro_averages_are_over_golds_categories_whatever_is_predicted(performance, gold, stray):
    gold = gold * 20
    models = {"perfect": {None: Predictions(gold)}, "stray": {None: Predictions([stray, *gold[1:]])}}
    comparer = ModelComparer(performance, "macro_f1", gold, models)
    assert comparer.model_score("perfect").score.value == 1
    assert comparer.model_score("stray").score.value == pytest.approx((38 / 39 + 1) / 2)
    note = performance.scorecard(gold, models["stray"][None]).metrics["macro_f1"].note
    assert f"gives {(38 / 39 + 1) / 3:.3f}" in note


def test_the_note_on_label_sets_counts_unused_categories_as_scikit_learn_does():
    truth = np.array([[1, 0, 0], [0, 1, 0]])
    found = SETS.scorecard([["a"], ["b"]], Predictions([["a"], ["b"]])).metrics["macro_f1"]
    assert found.value == 1
    assert f"{metrics.f1_score(truth, truth, average='macro', zero_division=0):.3f}" in found.note


@every_type
@pytest.mark.parametrize("seed", range(2))
def test_an_interval_agrees_with_its_test_and_is_mirrored_by_a_swap(performance, values, seed):
    gold = noisy(values, 1, 0, 40)
    a, b = ({None: Predictions(noisy(values, right, seed + n, 40))} for n, right in enumerate((0.85, 0.6)))
    for name in performance.names[:3]:
        there = ModelComparer(performance, name, gold, {"a": a, "b": b}).compare("a", "b").result
        back = ModelComparer(performance, name, gold, {"b": b, "a": a}).compare("b", "a").result
        gap = there.difference
        assert (gap.low > 0 or gap.high < 0) == (there.p_value < 0.05)
        assert back.p_value == there.p_value
        assert (-back.difference.high, -back.difference.low) == pytest.approx((gap.low, gap.high), abs=1e-12)


def test_what_one_model_lacks_changes_no_other_models_gap_to_the_annotators():
    votes = ["aaa", "bbb", "abc", "aab"] * 5
    answers = Answers.of((i, who, vote) for i, row in enumerate(votes) for who, vote in enumerate(row))
    labels, every = Predictions([row[0] for row in votes]), np.arange(20)
    untied = every[every % 4 != 2]
    whole, partial = {"whole": (every, [labels])}, {"partial": (untied, [labels.take(untied)])}
    both = human_baseline(SINGLE, answers, "accuracy", whole | partial)
    rows = {row.model: row for row in both.models}
    for models in (whole, partial):
        [alone] = human_baseline(SINGLE, answers, "accuracy", models).models
        assert rows[alone.model] == alone
    assert (both.documents, both.score.value) == (20, pytest.approx(7 / 12))
    assert (rows["partial"].unpredicted, rows["partial"].annotators.value) == (5, pytest.approx(7 / 9))
    assert "5 of the 20" in rows["partial"].note
    assert rows["whole"].note is None


def test_the_areas_name_the_categories_that_they_leave_out():
    card = SINGLE.scorecard(["a", "b"], Predictions(["a", "b"], np.eye(3)[:2]))
    assert "“c”" in card.metrics["roc_auc"].note


def test_scores_are_completed_and_must_sum_to_one():
    scores, problems = SINGLE.complete_scores(
        np.array([[0.5, 0.5, np.nan], [0.33, 0.33, 0.33], [0.9, 0.9, 0]])
    )
    assert scores[0].tolist() == [0.5, 0.5, 0]
    assert list(problems) == [2]
    binary = Classification(question("single_label", "ab"))
    assert binary.complete_scores(np.array([[np.nan, 0.75]]))[0].tolist() == [[0.25, 0.75]]


def test_another_models_stray_categories_dont_lower_the_human_baseline():
    gold = list("aabb")
    answers = Answers.of((i, who, key) for i, key in enumerate(gold) for who in range(2))
    models = {"right": [Predictions(gold)], "stray": [Predictions(list("aabc"))]}
    found = panel_of(SINGLE, answers).human_baseline("macro_f1", models)
    assert found.score.value == found.models[0].score.value == found.score.high == 1
    assert found.models[1].score.value == pytest.approx(
        metrics.f1_score(gold, list("aabc"), labels=["a", "b"], average="macro")
    )


def test_the_human_baseline_of_a_crowd_lies_inside_its_interval():
    gold = list("aaaaaaaabc") * 30
    rows = [
        (i, i // 10 * 2 + who, "b" if who and i % 10 == 0 else key)
        for i, key in enumerate(gold)
        for who in range(2)
    ]
    found = panel_of(SINGLE, Answers.of(rows)).human_baseline("macro_f1", {}).score
    assert found.high - found.value == pytest.approx(found.value - found.low, rel=0.3)


def test_misses_of_the_same_size_are_equal_losses():
    assert NUMBERS.losses([0.2, 0.2, 0.1 + 0.2], [0.1, 0.3, 0.3]).tolist() == [0.1, 0.1, 0]
