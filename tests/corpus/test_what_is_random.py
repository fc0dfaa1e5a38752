"""Which rounds and documents an estimate may rest on."""

import pytest

from annotation.rounds.models import Frame
from tests.cast import TONE
from tests.corpus.studies import codes, covers, drawn, estimate, first, label, open_round, sample, upload


@pytest.fixture
def cast(make_cast):
    cast = make_cast()
    cast.add_documents(400)
    return cast


def listed(cast, numbers, answer):
    return sample(cast, answer, source="selection", ids=[f"d{n}" for n in numbers])


def test_without_a_random_sample_there_is_no_estimate(cast):
    assert codes(estimate(cast, expect=409)) == ["no_random_sample"]
    listed(cast, range(20), first(10))
    cast.add_labels({"d30": {"x": "pos", "y": "neg"}})
    label(cast, open_round(cast, source="disputed", round=2), first(10))
    sample(cast, first(10), source="round", round=1)
    for number in (1, 2, 3, 4):
        assert codes(estimate(cast, f"rounds={number}", 409)) == ["no_random_sample"]
    assert codes(estimate(cast, "rounds=1&assume_random=true")) == ["assumed_random"]
    estimate(cast, "rounds=3&assume_random=true", 409)
    open_round(cast, size=10)
    assert codes(estimate(cast, expect=409)) == ["no_labels"]


def test_half_a_round_counts_only_if_it_is_shuffled(cast):
    label(cast, open_round(cast), first(100), range(100))
    assert "300 left" in str(estimate(cast, "rounds=1", 409))
    shuffled = open_round(cast, "shuffled")
    label(cast, shuffled, first(100), drawn(shuffled)[:100])
    found = estimate(cast)
    assert (found["rounds"], found["labelled"], found["missing"]["unfinished"]) == ([2], 100, 300)
    assert covers(found["shares"]["pos"], 0.25)


@pytest.mark.long
@pytest.mark.parametrize("has_frame", [True, False], ids=["now", "in 0.1.0"])
def test_later_imports_are_left_out_until_a_sample_reaches_them(cast, has_frame):
    sample(cast, first(400), size=80)
    if not has_frame:
        Frame.objects.all().delete()
    assert estimate(cast)["not_covered"] == 0
    cast.add_documents({f"d{n}": "Later." for n in range(400, 800)})
    found = estimate(cast)
    assert (found["documents"], found["not_covered"], codes(found)) == (400, 400, ["not_covered"])
    sample(cast, first(400), size=40, source="unlabelled", seed=1)
    for query in ("", "rounds=2"):
        found = estimate(cast, query)
        assert (found["documents"], found["shares"]["pos"]["value"]) == (800, 0.5)


def test_withdrawn_documents_and_examples_are_no_part_of_it(cast):
    cast.lead.post("draft/examples/", document="d0", category="pos")
    round = sample(cast, first(100), size=50)
    estimate(cast)
    cast.lead.patch(f"document/?id=d{drawn(round)[0]}", withdrawn=True)
    found = estimate(cast)
    assert (found["documents"], found["not_covered"], found["labelled"]) == (398, 1, 49)


def test_the_unlabelled_after_a_selection_stand_only_for_themselves(cast):
    listed(cast, range(100), first(100))
    sample(cast, first(100), source="unlabelled", size=60)
    alone, both = estimate(cast), estimate(cast, "rounds=1&rounds=2")
    assert (alone["documents"], alone["not_covered"], alone["shares"]["pos"]["value"]) == (300, 100, 0)
    assert (both["documents"], both["labelled"], both["rounds"]) == (400, 160, [2])
    assert both["shares"]["pos"]["value"] == both["shares"]["pos"]["low"] == 0.25


def test_a_selection_within_reach_adds_nothing(cast):
    sample(cast, first(100), size=60)
    listed(cast, range(100), first(100))
    assert estimate(cast, "rounds=1&rounds=2")["shares"] == estimate(cast, "rounds=1")["shares"]


def test_random_rounds_are_pooled_unless_a_selection_came_between(cast):
    rounds = [sample(cast, first(100), source="unlabelled", size=40, seed=seed) for seed in (1, 2)]
    numbers = {n for round in rounds for n in drawn(round)}
    found = estimate(cast)
    assert (found["labelled"], found["notes"]) == (80, [])
    assert found["shares"]["pos"]["value"] == pytest.approx(sum(n < 100 for n in numbers) / 80)
    assert estimate(cast, "rounds=2")["documents"] == 400

    listed(cast, set(range(100)) - numbers, first(100))
    sample(cast, first(100), source="unlabelled", size=30, seed=3)
    again = estimate(cast)
    assert (again["rounds"], codes(again), again["shares"]) == ([1, 2], ["not_pooled"], found["shares"])


def test_an_ordered_round_under_way_leaves_no_random_rest(cast):
    ordered = open_round(cast, "listed", size=100)
    label(cast, ordered, first(200), drawn(ordered)[:50])
    sample(cast, first(200), source="unlabelled", size=30)
    label(cast, ordered, first(200), drawn(ordered)[50:])
    found = estimate(cast)
    assert (found["rounds"], codes(found)) == ([1], ["not_pooled"])


def test_strata_hold_whichever_run_is_named_and_pool_across_rounds(cast):
    run, other = upload(cast, [first(40)(n) for n in range(400)]), upload(cast, ["neu"] * 400, "other")
    sample(cast, first(40), size=30, by_run=run)
    sample(cast, first(40), size=20, by_run=run, source="unlabelled", seed=1)
    sample(cast, first(40), size=30, source="unlabelled", seed=2)
    for query in ("", f"run={run}", f"run={other}", "rounds=3"):
        found = estimate(cast, query)
        assert (found["shares"]["pos"]["value"], found["stratified_by"], found["documents"]) == (
            0.1,
            [run],
            400,
        )
    assert codes(estimate(cast, f"run={other}")) == ["other_strata"]


def test_quotas_that_rounding_has_bent_are_weighted_back(make_cast):
    cast = make_cast()
    shelves = {f"d{n}": f"four {n // 4}" if n < 200 else f"two {n // 2}" for n in range(400)}
    cast.add_documents(400, lambda id: {"shelf": shelves[id]})
    assert sum(n < 200 for n in drawn(sample(cast, first(200), size=60, stratify_by="shelf"))) == 50
    assert estimate(cast)["shares"]["pos"]["value"] == 0.5


def test_what_is_missing_is_counted_by_its_reason(cast):
    round = open_round(cast, size=20)
    numbers = drawn(round)
    label(cast, round, first(200), numbers[:15])
    cast.ana.post("rounds/1/labels/", document=f"d{numbers[15]}", skip=True, comment="Garbled.")
    round.labels.filter(document__key=f"d{numbers[0]}").make_void()
    round.labels.filter(document__key=f"d{numbers[1]}").update(assisted=True)
    cast.expert.post("adjudications/", document=f"d{numbers[2]}", discard=True, reason="Not a text.")
    found = estimate(cast)
    reasons = {"skipped": 1, "unfinished": 4, "void": 1, "unanswered": 0, "discarded": 1, "assisted": 1}
    assert (found["labelled"], found["missing"], codes(found)) == (12, reasons, ["missing", "assisted"])
    assert "1 document skipped" in found["methods"]


def test_the_methods_report_void_labels_whose_documents_others_have_labelled(cast):
    round = cast.open_round(["ana", "ben"], overlap=2, sample={"size": 3})
    for who in ("ana", "ben"):
        for n in drawn(round):
            getattr(cast, who).post("rounds/1/labels/", document=f"d{n}", answers={"tone": "pos"})
    cast.lead.post("rounds/1/annotators/ben/void/", reason="Guessing.")
    assert "In round 1, 3 labels were excluded as void." in estimate(cast)["methods"]
    cast.lead.delete("rounds/1/annotators/ben/void/")
    assert "excluded" not in estimate(cast)["methods"]


def test_the_methods_call_simulated_annotators_so(cast):
    cast.project.simulated = True
    cast.project.save()
    cast.add_labels({f"d{n}": {"ana": "pos"} for n in range(5)})
    assert cast.lead.get("corpus/?rounds=1&assume_random=true")["methods"].startswith("Simulated annotators")


def test_revisions_are_pooled_through_merges_but_not_across_a_split(cast):
    def revise(*categories):
        question = TONE | {"categories": categories}
        cast.lead.post("revisions/", guideline="# Rules", questions=[question], summary="Changed")

    sample(cast, lambda n: "neu", size=30)
    revise("pos", {"key": "neg", "merges": ["neu"]})
    sample(cast, lambda n: "neg", size=40, source="unlabelled")
    assert estimate(cast)["rounds"] == [2]
    both = estimate(cast, "rounds=1&rounds=2")
    assert (both["labelled"], both["shares"]["neg"]["value"], codes(both)) == (70, 1, ["revisions"])
    revise("pos", "sad", "angry")
    sample(cast, lambda n: "sad", size=5, source="unlabelled")
    assert codes(estimate(cast, "rounds=2&rounds=3", 409)) == ["retired_category"]


def test_a_run_with_gaps_helps_unless_the_sample_made_them(cast):
    numbers = drawn(sample(cast, first(100), size=80))
    truth = {n: first(100)(n) for n in range(400)}
    gaps = estimate(cast, f"run={upload(cast, {n: truth[n] for n in truth if n % 4})}")
    assert codes(gaps) == ["no_prediction", "perfect_run"]
    assert covers(gaps["shares"]["pos"], 0.25)
    for some in (numbers, truth.keys() - numbers):
        found = estimate(cast, f"run={upload(cast, {n: truth[n] for n in some})}")
        assert (codes(found), found["shares"]) == (["run_not_used"], estimate(cast)["shares"])
