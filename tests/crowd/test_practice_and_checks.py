import pytest

from annotation.rounds.models import Place
from tests.crowd.people import Visitor, open_link
from tests.practice.conftest import GOLD, add_gold, right, wrong


@pytest.fixture
def cast(cast):
    """Round 1 is a practice for a crowd, on 3 of 40 gold documents. 9 documents have no gold."""
    add_gold(cast, GOLD)
    cast.add_documents(9)
    cast.lead.post("rounds/", crowd=True, practice={"gold": [1]}, sample={"size": 3})
    return cast


def test_practice_comes_before_the_work_and_both_scores_are_in_the_table(cast):
    link = open_link(cast, each=4, design={"requires": 1, "checks": {"gold": [1], "share": 0.25}})
    visitor = Visitor(link, "p1").agree()
    assert "Start the practice" in visitor.page
    assert visitor.browser.post("/api/v1/projects/study/rounds/2/next/").status_code == 403
    visitor.label(most=1, answer=right)
    assert cast.lead.rows("rounds/2/crowd/participants.jsonl")[0]["status"] == "practising"
    assert len(visitor.label(answer=right)) == 2

    assert len(visitor.label(answer=wrong)) == 4

    assert "DONE42" in visitor.go_on()
    (row,) = cast.lead.rows("rounds/2/crowd/participants.jsonl")
    scores = {"practice_documents": 3, "practice_score": 1, "checks": 1, "check_score": 0}
    assert (scores | {"documents": 4, "active_minutes": 3.5}).items() <= row.items()
    assert "100%" in cast.lead.page("rounds/2/crowd/")


def test_the_table_keeps_the_check_score_of_someone_whose_labels_are_void(cast):
    link = open_link(cast, each=4, design={"checks": {"gold": [1], "share": 0.25}})
    Visitor(link, "p1").agree().label(answer=wrong)
    (before,) = cast.lead.rows("rounds/2/crowd/participants.jsonl")

    cast.lead.post(f"rounds/2/annotators/{before['annotator']}/void/", reason="Failed the checks.")

    (row,) = cast.lead.rows("rounds/2/crowd/participants.jsonl")
    assert row["void"]
    assert (row["documents"], row["checks"], row["check_score"]) == (4, 1, 0)


def test_who_fails_gets_the_other_code_no_work_and_no_second_try(cast):
    link = open_link(cast, most=1, design={"requires": 1})
    failing = Visitor(link, "p1").agree()
    Visitor(link, "p2").agree(409)
    failing.label(answer=wrong)

    Visitor(link, "p2").agree()

    page = failing.go_on()
    assert "FAILED1" in page
    assert "DONE42" not in page
    assert failing.browser.post("/api/v1/projects/study/rounds/2/next/").status_code == 403
    cast.lead.patch("rounds/2/crowd/", most_participants=5)
    assert "joined with this participant id" in Visitor(link, "p1").agree(409).page


def test_who_passes_when_the_work_is_gone_gets_the_code_for_that(cast):
    link = open_link(cast, overlap=1, design={"requires": 1, "sample": {"size": 2}})
    first, second = Visitor(link, "p1").agree(), Visitor(link, "p2").agree()
    first.label(answer=right), second.label(answer=right), first.go_on()
    assert "EMPTY7" in second.go_on()


def test_a_closed_practice_shuts_the_link_and_has_no_link_of_its_own(cast):
    link = open_link(cast, design={"requires": 1})
    cast.lead.post("rounds/1/crowd/", 409, consent="Agree?", most_participants=1, documents_each=1)
    assert "no link of its own" in cast.lead.page("rounds/1/crowd/")
    inside = Visitor(link, "p1").agree()
    cast.lead.post("rounds/1/close/")
    Visitor(link, "p2").agree(409)
    assert "EMPTY7" in inside.go_on()


def test_a_share_that_ends_with_a_check_can_be_completed_when_the_round_is_full(cast, monkeypatch):
    monkeypatch.setattr("annotation.rounds.design.Assessment.chance", lambda *_: 0.99)
    link = open_link(cast, each=4, overlap=1, design={"checks": {"gold": [1], "share": 0.25}})
    assert [len(Visitor(link).agree().label()) for _ in range(3)] == [4, 4, 4]
    assert not Place.objects.filter(filled=False).exists()


def test_freed_places_go_to_newcomers_and_not_to_those_who_have_a_check_to_come(cast):
    sample = {"source": "selection", "ids": [f"d{n}" for n in range(6)]}
    link = open_link(
        cast, each=4, overlap=1, design={"sample": sample, "checks": {"gold": [1], "share": 0.25}}
    )
    for id in ("out", "working"):
        Visitor(link, id).agree().go_on()
    out = cast.lead.rows("rounds/2/crowd/participants.jsonl")[0]["annotator"]
    cast.lead.delete(f"rounds/2/annotators/{out}/")
    assert Place.objects.filter(round__number=2, planned_for=None).count() == 3
    assert len(Visitor(link, "newcomer").agree().label(answer=right)) == 4
