from collections import Counter

import pytest
from scipy.stats import binom

from annotation.labels.practice import decide
from annotation.labels.scores import scores
from tests.cast import ALL_TYPES, CODEBOOK, PREFERENCE
from tests.practice.conftest import GOLD, add_gold, open_practice, right, work, wrong, wrong_at_first

NEW = {"source": "selection", "ids": ["d0", "d1", "d2", "d3"]}


def score_of(cast, person, number=1):
    round = cast.project.rounds.get(number=number)
    return scores(round, list(round.participants.all()))[person.member.pk]


def test_everyone_gets_the_same_balanced_documents_with_feedback(study):
    assert open_practice(study, 8)["practice"] == {"gold": [1], "pass_mark": 0.8, "documents": 16}
    anas, bens = work(study.ana, 1), work(study.ben, 1, wrong)

    assert list(anas) == list(bens)
    assert Counter(GOLD[key] for key in anas) == {"pos": 4, "neg": 4}
    for key, reply in bens.items():
        told = {"correct": False, "expected": GOLD[key], "given": "neu", "credit": 0, "reason": ""}
        assert reply["feedback"] == {"tone": told}
    assert [score_of(study, one).value for one in (study.ana, study.ben)] == [1, 0]
    assert [row["passed"] for row in study.lead.get("rounds/1/progress/")["annotators"]] == [True, False]


def test_the_first_answer_counts_and_a_skip_is_wrong(study):
    open_practice(study)
    (key,) = work(study.ana, 1, wrong, limit=1)
    for _ in range(2):
        again = study.ana.post("rounds/1/labels/", document=key, answers=right(key))
    assert not again["feedback"]["tone"]["correct"]
    assert study.project.rounds.get().labels.count() == 2

    study.ana.post("rounds/1/labels/", document=again["next"]["id"], skip=True, comment="Too hard")
    assert study.ana.get("work/1/")["remaining"] == 2
    assert (score_of(study, study.ana).documents, score_of(study, study.ana).right) == (2, 0)


@pytest.mark.long
@pytest.mark.parametrize(
    ("mistakes", "documents", "passed"), [(1, 5, True), (2, 10, True), (3, 10, False), (4, 5, False)]
)
def test_a_near_miss_gets_a_second_set_and_both_are_pooled(study, mistakes, documents, passed):
    open_practice(study, 5)
    assert len(work(study.ana, 1, wrong_at_first(mistakes))) == documents
    assert score_of(study, study.ana).passed is passed


def test_without_fresh_gold_a_near_miss_fails(study):
    open_practice(study, 21)
    assert len(work(study.ana, 1, wrong_at_first(5))) == 21
    assert score_of(study, study.ana).passed is False


@pytest.mark.parametrize("size", [10, 20, 30])
def test_the_rule_follows_the_binomial_distribution(size):
    for correct in range(size + 1):
        near = binom.cdf(correct, size, 0.8) >= 0.05
        expected = True if correct * 5 >= size * 4 else None if near else False
        assert decide(correct, size, 0.8, has_second_set=True) is expected


def test_the_second_set_and_other_documents_cannot_be_asked_for(study):
    open_practice(study)
    second = study.project.rounds.get().gold.get(position=4).document.key
    for key in (second, "d0"):
        study.ana.post("rounds/1/labels/", 400, document=key, answers=right(key))


def test_a_closed_practice_shows_no_answers(study):
    open_practice(study)
    key = study.ana.post("rounds/1/next/")["next"]["id"]
    study.lead.post("rounds/1/close/")
    assert "feedback" not in study.ana.post("rounds/1/labels/", 409, document=key, answers=right(key))
    study.lead.post("rounds/1/reopen/")
    assert len(work(study.ana, 1)) == 4


def test_every_type_is_scored_and_spans_in_part(make_cast):
    cast = make_cast(ALL_TYPES)
    anna, oslo = {"start": 13, "end": 17, "category": "person"}, {"start": 21, "end": 25, "category": "place"}
    gold = {"tone": "pos", "topics": [], "stars": "mid", "heat": 0, "names": [anna, oslo]}
    for question, value in gold.items():
        add_gold(cast, {"g": value}, question)
    open_practice(cast, gold=[1, 2, 3, 4, 5])

    assert all(one["correct"] for one in work(cast.ana, 1, lambda _: gold)["g"]["feedback"].values())
    given = gold | {"topics": ["food"], "heat": 9, "names": [anna]}
    told = work(cast.ben, 1, lambda _: given)["g"]["feedback"]
    credits = {"tone": 1, "topics": 0, "stars": 1, "heat": 0, "names": 2 / 3}
    assert {key: one["credit"] for key, one in told.items()} == pytest.approx(credits)
    assert score_of(cast, cast.ben).value == pytest.approx(8 / 15)


def test_relations_and_preferences_are_practised(make_cast):
    links = {"key": "links", "type": "relations", "over": "names", "categories": ["in"]}
    cast = make_cast([ALL_TYPES[-1], links, PREFERENCE | {"systems": ["model_a", "model_b"]}])
    fields = ["reply_a", "reply_b", "model_a", "model_b"]
    cast.add_documents({"g": "Anna in Oslo"}, lambda _: {field: field for field in fields})
    anna, oslo = {"start": 0, "end": 4, "category": "person"}, {"start": 8, "end": 12, "category": "place"}
    link, better = {"head": anna, "tail": oslo, "category": "in"}, PREFERENCE["key"]
    gold = {"names": [anna, oslo], "links": [link], better: "a"}
    cast.add_labels({"g": {"x": gold, "y": gold}})
    cast.lead.post("gold/all/", rounds=[1], strategy="majority")
    open_practice(cast, gold=[1, 2, 3])

    given = gold | {"links": [link, link | {"head": oslo, "tail": anna}], better: "b"}
    told = work(cast.ana, 2, lambda _: given)["g"]["feedback"]
    assert [one["credit"] for one in told.values()] == pytest.approx([1, 2 / 3, 0])
    page = cast.ana.page("work/2/feedback/?document=g")
    assert "Not in gold" in page
    assert "reply_a" in page
    assert "model_a" not in page


def test_follow_ups_count_where_gold_asks_them_with_the_experts_reason(make_cast):
    cast = make_cast(CODEBOOK)
    crime, no = {"relevant": "yes", "topic": "crime"}, {"relevant": "no"}
    cast.add_labels({"a": {"x": crime, "y": crime}, "b": {"x": no, "y": crime}})
    cast.expert.post("adjudications/", document="b", question="relevant", value="no", reason="An advert.")
    versions = cast.lead.post("gold/all/", rounds=[1], strategy="majority")["versions"]
    open_practice(cast, gold=[version["number"] for version in versions])

    told = {key: one["feedback"] for key, one in work(cast.ana, 2, {"a": no, "b": crime}.get).items()}
    assert {key: one["expected"] for key, one in told["a"].items()} == crime
    assert told["a"]["topic"]["given"] is None
    assert {key: one["reason"] for key, one in told["b"].items()} == {"relevant": "An advert."}


def test_gold_is_read_in_the_newest_categories(study):
    categories = [{"key": "good", "merges": ["pos"]}, "neu"]
    questions = [{"key": "tone", "type": "single_label", "categories": categories}]
    study.lead.post("revisions/", guideline="# New", questions=questions, summary="No more neg")
    open_practice(study)
    assert {one["feedback"]["tone"]["expected"] for one in work(study.ana, 1, wrong).values()} == {"good"}


def test_a_round_waits_for_a_pass_and_gives_a_failures_work_to_others(study):
    open_practice(study, annotators=["ana"])
    study.open_round(overlap=1, requires=1, sample=NEW)

    assert "once you have passed" in study.ben.post("rounds/2/next/")["reason"]
    refusal = study.ben.post("rounds/2/labels/", 409, document="d0", answers=right("d0"))
    assert refusal["errors"][0]["code"] == "practice_required"
    assert study.ben.get("work/2/")["needs_practice"] == 1

    work(study.ana, 1), work(study.ben, 1, wrong)
    assert "you didn't" in study.ben.post("rounds/2/next/")["reason"]
    assert study.ana.get("work/2/")["remaining"] == 4
    assert "Close round 1" not in study.lead.page(""), "A newcomer to round 2 would need it."
    assert len(work(study.ana, 2)) == 4
    assert (
        study.lead.post("rounds/2/annotators/", 409, annotator="ben")["errors"][0]["code"]
        == "practice_failed"
    )
    study.lead.delete("rounds/1/", 409)


def test_results_hold_for_later_rounds_and_later_people(study):
    open_practice(study)
    work(study.ana, 1), work(study.ben, 1, wrong)
    assert study.lead.post("rounds/", annotators=["ana", "ben"], overlap=1, requires=1)["annotators"] == [
        "ana"
    ]
    cy = study.join("cy")
    study.lead.post("rounds/2/annotators/", annotator="cy")
    assert not work(cy, 2)
    practised = work(cy, 1)
    assert len(practised) == 4
    assert work(cy, 2, limit=1)
    assert not study.project.rounds.get(number=2).documents().filter(key__in=practised)


def test_practice_labels_count_for_nothing_else(study):
    open_practice(study)
    work(study.ana, 1), work(study.ben, 1, wrong)
    study.lead.post("rounds/1/close/")

    assert (
        study.lead.post("gold/", 400, rounds=[1], strategy="majority")["errors"][0]["code"]
        == "practice_round"
    )
    assert study.lead.get("rounds/1/agreement/")["documents"] == 0
    assert not study.lead.rows("rounds/1/labels.jsonl")
    assert {row["state"] for row in study.lead.rows("rounds/1/labels.jsonl?history=true")} == {"practice"}
    for query in ("show=labelled", "show=disputed", "annotator=ana"):
        assert not study.lead.get(f"documents/?{query}")["results"]


def test_sealed_documents_are_never_used_and_shown_ones_never_sealed(study):
    open_practice(study, 10)
    shown = set(work(study.ana, 1))
    study.lead.delete("rounds/1/")
    study.lead.post("splits/", gold=1, kind="holdout", test=0.5, sealed=True)
    sealed = set(study.project.documents.filter(sealed=True).values_list("key", flat=True))
    assert sealed
    assert not sealed & shown

    open_practice(study, 40, ["ben"])
    assert set(work(study.ben, 2)) == GOLD.keys() - sealed


def test_whoever_was_shown_gold_cannot_label_that_document(study):
    open_practice(study, annotators=["ana"])
    shown = list(work(study.ana, 1))
    sample = {"source": "selection", "ids": [*shown, "d0"]}
    assert study.open_round(sample=sample).size == 1
    study.open_round(overlap=1, sample=sample)

    assert list(work(study.ana, 3)) == ["d0"]
    assert study.ana.get("work/3/")["remaining"] == 0
    refusal = study.ana.post("rounds/3/labels/", 409, document=shown[0], answers=right(shown[0]))
    assert "shown the right answer" in refusal["errors"][0]["message"]
    assert set(work(study.ben, 3)) == set(shown)


def test_gold_is_withheld_from_whoever_has_yet_to_label_its_document(study):
    study.open_round(["ben"], 1)
    assert open_practice(study, expect=400)["errors"][0]["code"] == "blind_to_gold"
    open_practice(study, annotators=["ana"])
    study.lead.post("rounds/2/annotators/", annotator="ben")
    key = study.ana.post("rounds/2/next/")["next"]["id"]
    assert "round 1" in study.ben.post("rounds/2/next/")["reason"]
    study.ben.post("rounds/2/labels/", 409, document=key, answers=right(key))

    study.ben.post("rounds/1/labels/", document=key, answers=wrong(key))
    assert list(work(study.ben, 2)) == [key]
    assert study.ben.post("rounds/1/labels/", 409, document=key, answers=right(key))["late"]


@pytest.mark.long
def test_reopening_frees_the_claims_on_documents_practised_meanwhile(study):
    study.open_round(overlap=1, sample={"source": "selection", "ids": ["g0", "g1"]})
    study.ana.post("rounds/1/next/", ahead=1)
    study.lead.post("rounds/1/close/")
    open_practice(study, 40, ["ana"])
    work(study.ana, 2)
    study.lead.post("rounds/1/reopen/")
    assert not work(study.ana, 1)
    assert len(work(study.ben, 1)) == 2


@pytest.mark.parametrize(
    ("design", "field"),
    [
        ({}, "overlap"),
        ({"practice": {"gold": [9]}}, "practice"),
        ({"practice": {"gold": [1]}, "checks": {"gold": [1]}}, "checks"),
        ({"practice": {"gold": [1]}, "sample": NEW}, "practice"),
        ({"overlap": 1, "requires": 1}, "requires"),
        (
            {"overlap": 1, "checks": {"gold": [1]}, "sample": {"source": "selection", "ids": [*GOLD]}},
            "checks",
        ),
    ],
)
def test_a_design_that_cannot_work_is_refused(study, design, field):
    for route in ("rounds/", "rounds/preview/"):
        assert study.lead.post(route, 400, annotators=["ana"], **design)["errors"][0]["field"] == field
