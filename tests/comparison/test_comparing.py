import html
import re
from urllib.parse import urlencode

import pytest

from tests.cast import TONE
from tests.runs.factories import import_gold, predictions, tones


@pytest.fixture
def gold(cast):
    gold = tones(100)
    import_gold(cast, gold)
    return gold


def chart_of(person, page):
    return person.download(html.unescape(re.search(r'<img src="(/api/.*?)"', page)[1])).decode()


def test_one_run_each_gets_a_test_on_the_documents_and_a_sentence(cast, gold):
    cast.lead.post("gold/1/runs/", model="new", predictions=predictions(gold, 2))
    cast.lead.post("gold/1/runs/", model="old", predictions=predictions(gold, 12, start=1))
    result = cast.expert.post("gold/1/comparisons/", a="new", b="old", metric="accuracy")
    assert (result["test"], result["p_value"]) == ("mcnemar", pytest.approx(2 * 13 / 2**12))
    assert result["detectable"] == pytest.approx(2.8 * 12**0.5 / 100)
    assert result["sentence"].startswith(
        "On 100 documents, the accuracy of new was higher than that of old "
        "(0.980 vs. 0.880; difference 0.100, 95% CI"
    )
    assert result["sentence"].endswith("; McNemar’s exact test, two-sided, p = 0.006).")
    assert not cast.lead.post("gold/1/comparisons/", a="new", b="old", alternative="less")["significant"]
    assert len(cast.lead.rows("gold/1/differences.jsonl?a=new&b=old")) == 12
    page = cast.modeller.page("models/compare/?a=old&b=new")
    assert "old is significantly worse than new" in page
    assert "differ on 12 documents" in page
    assert "resampled documents" in chart_of(cast.modeller, page)


@pytest.mark.long
def test_seeds_get_welch_and_the_classic_tests_on_request(cast, gold):
    for model, errors in (("new", (10, 14, 9, 16, 11, 13)), ("old", (15, 13, 17, 19, 18, 15))):
        for seed, wrong in enumerate(errors):
            cast.lead.post("gold/1/runs/", model=model, seed=seed, predictions=predictions(gold, wrong))
    for fields, test, p in (  # As scipy.stats gives them.
        ({"b": "old"}, "welch", 0.0181236),
        ({"b": "old", "test": "student", "alternative": "greater"}, "student", 0.0088298),
        ({"b": "old", "test": "paired_t"}, "paired_t", 0.0327199),
        ({"b": "old", "test": "wilcoxon"}, "wilcoxon", 0.0625),
        ({"against": 0.85}, "one_sample_t", 0.0465655),
    ):
        result = cast.lead.post("gold/1/comparisons/", a="new", metric="accuracy", **fields)
        assert (result["test"], result["p_value"]) == (test, pytest.approx(p, abs=1e-6))
        assert "holds for these documents only" in result["sentence"]
    assert "Inconclusive" in cast.lead.page("models/compare/?metric=accuracy&test=wilcoxon")
    assert "these documents only" in cast.lead.page("models/compare/?metric=accuracy")
    page = cast.lead.page("models/compare/?metric=accuracy&b=+number&against=0.85")
    assert "better than 0.85" in page
    assert "dashed: 0.85" in chart_of(cast.lead, page)


def test_a_steady_lead_on_a_few_documents_is_not_said_to_hold_beyond_them(cast, gold):
    for model, wrong, start in (("new", 20, 0), ("old", 25, 50)):
        for seed in (0, 1):
            rows = predictions(gold, wrong + seed, start=start)
            cast.lead.post("gold/1/runs/", model=model, seed=seed, predictions=rows)
    sentence = cast.lead.post("gold/1/comparisons/", a="new", b="old", metric="accuracy")["sentence"]
    assert "allowing for other documents too, the difference was inconclusive (95% CI −" in sentence
    assert "accuracy, but may not be on other documents." in cast.lead.page("models/compare/?metric=accuracy")


@pytest.mark.long
def test_a_comparison_that_cannot_be_made_says_why(cast, gold):
    for model in ("a", "b"):
        cast.lead.post("gold/1/runs/", model=model, predictions=predictions(gold))
    for fields, reason in (
        (
            {"b": "nobody"},
            "No model named “nobody” has a run on gold version 1. The latest that have: “b”, “a”.",
        ),
        ({"b": "a"}, "different models"),
        ({}, "just one of"),
        ({"b": "b", "metric": "roc_auc"}, "none of the metrics"),
        ({"b": "b", "test": "welch"}, "needs two or more runs"),
        ({"against": 0.5}, "two or more seeds"),
        ({"b": "b", "split": 3}, "no split 3"),
    ):
        assert reason in cast.lead.post("gold/1/comparisons/", 400, a="a", **fields)["detail"]
    assert "needs two or more runs" in cast.lead.page("models/compare/?test=welch")
    assert "same answer on every document" in cast.lead.page("models/compare/")
    assert "Majority class" in chart_of(cast.lead, cast.lead.page("models/compare/?b=+baseline"))
    assert b"<svg" in cast.lead.download("gold/1/comparisons.svg?a=a&b=b&metric=accuracy")


def test_models_are_compared_where_both_have_runs(cast, gold):
    cast.lead.post("splits/", gold=1, kind="holdout", dev=0.2, test=0.2, seed=1)
    for model, part in (("a", "dev"), ("b", "dev"), ("c", "test")):
        cast.lead.post("gold/1/runs/", model=model, split=1, part=part, predictions=predictions(gold))
    result = cast.lead.post("gold/1/comparisons/", a="a", b="b")
    assert (result["gold"], result["split"], result["part"]) == (1, 1, "dev")
    assert cast.lead.post("gold/1/comparisons/", 400, a="a", b="c")["detail"] == (
        "b: The model “c” has no run on gold version 1 (dev of split 1), only on: test of split 1."
    )


@pytest.mark.long
def test_wilcoxon_is_worded_by_its_ranks_where_the_mean_says_otherwise(cast, gold):
    for seed in range(11):
        for model, wrong in (("steady", 12), ("erratic", 10 if seed else 90)):
            cast.lead.post("gold/1/runs/", model=model, seed=seed, predictions=predictions(gold, wrong))
    asked = {"a": "erratic", "b": "steady", "metric": "accuracy", "test": "wilcoxon"}
    result = cast.lead.post("gold/1/comparisons/", alternative="greater", **asked)
    assert (result["difference"]["value"] < 0, result["difference"]["high"]) == (True, None)
    assert "erratic was higher than that of steady by rank, though not on average" in result["sentence"]


def test_a_one_sided_test_that_finds_nothing_names_what_it_looked_for(cast, gold):
    for model, wrong in (("bad", 60), ("good", 0)):
        cast.lead.post("gold/1/runs/", model=model, predictions=predictions(gold, wrong))
    result = cast.lead.post(
        "gold/1/comparisons/", a="bad", b="good", metric="accuracy", alternative="greater"
    )
    assert "whether the accuracy of bad was higher than that of good was inconclusive" in result["sentence"]
    page = cast.lead.page("models/compare/?a=good&b=bad&alternative=less")
    assert "doesn’t show good to be lower than bad" in page


def test_a_small_difference_doesnt_read_as_none(make_cast):
    cast, gold = (
        make_cast([{"key": "q", "type": "numeric", "min": 0, "max": 1}]),
        dict.fromkeys(tones(20), 0.5),
    )
    import_gold(cast, gold)
    for model, label in (("near", 0.51), ("far", 0.52)):
        cast.lead.post("gold/1/runs/", model=model, predictions=[{"id": key, "label": label} for key in gold])
    result = cast.lead.post("gold/1/comparisons/", a="far", b="near", metric="mse")
    assert "(0.0004 vs. 0.0001; difference 0.0003, 95% CI 0.0003 to 0.0003;" in result["sentence"]


def test_the_models_page_follows_the_order_of_the_questions(make_cast):
    cast, gold = make_cast([TONE, TONE | {"key": "mood"}]), tones()
    for question in ("mood", "tone", "mood"):
        import_gold(cast, gold, question=question)

    def shown():
        context = cast.lead.browser.get(cast.lead.url("models/?metric=accuracy")).context
        return [question.key for question in context["questions"]], context["scope"].gold.number

    assert shown() == (["tone", "mood"], 2)
    cast.lead.post("gold/1/runs/", model="m", predictions=predictions(gold))
    assert shown() == (["tone", "mood"], 1)


def test_a_model_is_found_by_the_name_that_it_was_uploaded_with(cast, gold):
    names = {"a": "cafe\u0301", "b": "two  words"}
    for wrong, name in enumerate(names.values()):
        cast.lead.post("gold/1/runs/", model=name, predictions=predictions(gold, wrong))
    assert cast.lead.post("gold/1/comparisons/", metric="accuracy", **names)["b"]["model"] == "two words"
    assert len(cast.lead.rows(f"gold/1/differences.jsonl?{urlencode(names)}")) == 1
    assert cast.lead.get("runs/?model=two++words")["count"] == 1


def test_clusterings_that_misplace_nothing_arent_called_the_same(cast):
    import_gold(cast, tones(12))
    for size in (3, 6):
        rows = [{"id": f"d{n}", "label": n % size} for n in range(12)]
        run = cast.lead.post("gold/1/runs/", model=f"k{size}", kind="clusters", predictions=rows)["id"]
    assert "though their clusters may differ" in cast.lead.page("models/compare/")
    assert "No cluster mixes categories" in cast.lead.page(f"runs/{run}/errors/")
