import pytest

from annotation.labels.scores import scores
from annotation.labels.tallies import SUMS, recount
from tests.practice.conftest import GOLD, open_practice, right, work, wrong

CHECKS = {"gold": [1], "share": 0.25}


@pytest.fixture
def round(study):
    """Twelve ordinary documents for each of two, and so three to five checks."""
    return study.open_round(checks=CHECKS)


def checks_among(replies):
    return [key for key in replies if key in GOLD]


def until_a_check(person):
    while (key := person.post("rounds/1/next/")["next"]["id"]) not in GOLD:
        person.post("rounds/1/labels/", document=key, answers=right(key))
    return key


def test_checks_make_the_score_and_nothing_else(study, round):
    anas = work(study.ana, 1)
    bens = work(study.ben, 1, lambda key: wrong(key) if key in GOLD else right(key))
    assert 3 <= len(checks_among(anas)) <= 4
    found = scores(round, list(round.participants.all()))
    assert [found[one.member.pk].value for one in (study.ana, study.ben)] == [1, 0]

    progress = study.lead.get("rounds/1/progress/")
    assert [progress["labels"], *(row["labels"] for row in progress["annotators"])] == [24, 12, 12]
    assert study.lead.get("rounds/1/agreement/")["documents"] == round.size == 12
    assert len(study.lead.rows("rounds/1/labels.jsonl")) == study.lead.get("rounds/1/labels/")["count"] == 24
    assert len(study.lead.get("documents/?show=labelled")["results"]) == 12
    listed = study.lead.get("rounds/1/labels/?show=wrong")["results"]
    assert {label["document"] for label in listed} == set(checks_among(bens))
    assert study.lead.post("gold/", rounds=[1], strategy="majority")["size"] == 12

    kept = list(round.participants.order_by("pk").values(*SUMS))
    recount(round)
    assert kept == list(round.participants.order_by("pk").values(*SUMS))


@pytest.mark.long
@pytest.mark.parametrize("ahead", [0, 3])
@pytest.mark.parametrize("cap", [None, 9])
def test_the_count_goes_down_by_one_whatever_the_document(study, ahead, cap):
    study.open_round(checks=CHECKS, cap=cap)
    reply, left, shapes = study.ana.post("rounds/1/next/", ahead=ahead), [], set()
    while reply["next"]:
        left.append(study.ana.get("work/1/")["remaining"])
        key, upcoming = reply["next"]["id"], reply["upcoming"]
        answer = {"skip": True} if len(left) % 3 == 0 and not cap else {"answers": right(key)}
        reply = study.ana.post("rounds/1/labels/", document=key, ahead=ahead, **answer)
        assert [reply["next"], *reply["upcoming"]][: len(upcoming)] == upcoming
        shapes.add(tuple(reply))
    assert left == list(range(len(left), 0, -1))
    assert len(left) == cap or len(left) >= 15
    assert shapes == {("reason", "open", "next", "upcoming")}


def test_an_annotators_lists_treat_checks_as_any_label(study, round):
    done = list(work(study.ana, 1))
    for route in ("rounds/1/labels/", "rounds/1/labels/?show=all", "work/1/labels/"):
        labels = study.ana.get(route)
        assert labels["count"] == len(done)
        assert not {"on_gold", "credit"} & labels["results"][0].keys()
    assert [label["document"] for label in labels["results"]] == done[::-1]
    assert study.ana.get("work/1/")["labels"] == len(done)
    assert "checks" not in study.ana.get("rounds/")["results"][0]
    study.ana.get("rounds/1/labels/?show=checks", 403)
    ordinary = [key for key in done if key not in GOLD]
    assert ordinary != [f"d{n}" for n in range(12)]


def test_a_check_can_be_asked_about_skipped_changed_and_late(study, round):
    key, ana = until_a_check(study.ana), study.ana
    score = lambda: scores(round, list(round.participants.all()))[ana.member.pk].value  # noqa: E731
    ana.post("threads/", round=1, document=key, text="Is this irony?")
    ana.post("rounds/1/labels/", document=key, skip=True, comment="Unclear")
    assert score() is None
    assert study.lead.get("rounds/1/agreement/")["left_out"]["skips"] == 0
    assert not study.lead.get("documents/?show=flagged")["results"]
    for answer, expected in ((wrong, 0), (right, 1)):
        ana.post("rounds/1/labels/", document=key, answers=answer(key))
        assert score() == expected
    study.lead.post("rounds/1/close/")
    assert ana.post("rounds/1/labels/", 409, document=key, answers=wrong(key))["late"]
    assert score() == 1


def test_a_newcomer_gets_checks_among_the_work_and_none_after_it(study):
    study.open_round(overlap=1, checks=CHECKS | {"share": 0.5})
    cy, dee = study.join("cy"), study.join("dee")
    for name in ("cy", "dee"):
        study.lead.post("rounds/1/annotators/", annotator=name)
    done = list(work(cy, 1))
    assert len(checks_among(done)) >= 11
    assert done[-1] not in GOLD
    assert not work(dee, 1)


def test_scarce_gold_is_spread_over_the_whole_round(study):
    ids = [*(f"d{n}" for n in range(12)), *list(GOLD)[:38]]
    study.open_round(["ana"], 1, checks=CHECKS, sample={"source": "selection", "ids": ids})
    places = [place for place, key in enumerate(work(study.ana, 1)) if key not in ids]
    assert places[0] < 26
    assert all(place >= 26 for place in places[1:])


def test_a_document_from_practice_is_no_check(study):
    study.open_round(["ana"], 1, checks=CHECKS | {"share": 0.5})
    open_practice(study, 37, ["ben"])
    shown = work(study.ben, 2)
    study.lead.post("rounds/1/annotators/", annotator="ben")
    assert set(checks_among(work(study.ben, 1))) == GOLD.keys() - shown.keys()


def test_a_round_with_checks_can_be_deleted(study, round):
    until_a_check(study.ana)
    study.lead.delete("rounds/1/")
    assert not study.project.rounds.exists()


def test_no_answer_is_changed_or_taken_back_once_its_gold_was_shown(study, round):
    check = until_a_check(study.ben)
    study.ben.post("rounds/1/labels/", document=check, answers=wrong(check))
    ordinary = next(key for key in work(study.ben, 1, limit=3) if key not in GOLD)
    for key in (check, ordinary):
        study.ben.member.shown_gold.create(document=study.project.documents.get(key=key))
    for key, change in (
        (check, {"answers": right(check)}),
        (check, {"skip": True}),
        (ordinary, {"skip": True}),
    ):
        assert (
            "shown the right answer"
            in study.ben.post("rounds/1/labels/", 409, document=key, **change)["detail"]
        )
    own = round.labels.answered().filter(annotator=study.ben.member, document__key__in=[check, ordinary])
    assert dict(own.values_list("document__key", "answers")) == {
        check: wrong(check),
        ordinary: right(ordinary),
    }
    assert study.ben.page("work/1/feedback/?document=%00") == ""
