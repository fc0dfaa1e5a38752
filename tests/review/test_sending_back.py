import pytest
from playwright.sync_api import expect

from annotation.labels.models import Label
from tests.live import assert_accessible
from tests.voiding.test_voiding import released, truth, work

SEND = "rounds/1/labels/send-back/"


@pytest.fixture
def slip(cast):
    """Ana and Ben agree on six documents, but for Ben's slip on d0."""
    cast.add_documents(6)
    cast.open_round()
    work(cast.ana, truth)
    work(cast.ben, lambda id: "neu" if id == "d0" else truth(id))
    return {"document": "d0", "annotator": "ben", "comment": "See rule 2"}


def reviews(person):
    return [label["review"] for label in person.get("rounds/1/labels/?show=sent_back")["results"]]


def test_a_correction_goes_into_gold_and_does_not_raise_agreement(cast, slip):
    before = cast.lead.get("rounds/1/agreement/")["alpha"]
    cast.expert.post(SEND, **slip)
    assert (cast.ben.get("work/1/")["sent_back"], reviews(cast.ana)) == (1, [])
    assert "sent 1 label back" in cast.ben.page("work/")
    assert "See rule 2" in cast.ben.page("work/1/labels/?show=sent_back")
    for tone in ("neg", "pos"):
        cast.ben.post("rounds/1/labels/", document="d0", answers={"tone": tone})
        if tone == "neg":
            cast.expert.post(SEND, **slip)
    assert cast.ben.get("work/1/")["sent_back"] == 0
    assert [review["state"] for review in reviews(cast.expert)] == ["changed", "changed"]

    after = cast.lead.get("rounds/1/agreement/")
    assert (after["alpha"], after["left_out"]["corrections"]) == (before, 1)
    (disputed,) = cast.lead.get("rounds/1/disagreements/")["results"]
    assert [label["value"] for label in disputed["labels"]] == ["pos", "neu"]
    assert cast.lead.post("gold/", rounds=[1], strategy="majority")["size"] == 6
    card = released(cast, 1)[1]
    assert "experts sent 2 labels back" in card
    assert f"{before['value']:.2f}" in card

    cast.lead.post("rounds/1/annotators/ben/void/", reason="Why", since=Label.objects.latest("pk").created_at)
    assert cast.lead.get("rounds/1/agreement/")["documents"] == 5


def test_an_annotator_keeps_their_answer_with_a_reason(cast, slip):
    label = Label.objects.get(document__key="d0", annotator__name="ben").pk
    assert "Sent back" in cast.expert.submit(f"rounds/1/labels/{label}/send-back/", comment="See rule 2")
    cast.ana.post("rounds/1/labels/keep/", 409, document="d0")
    cast.ana.page(f"work/1/labels/{label}/keep/", 404)
    cast.ben.submit(f"work/1/labels/{label}/keep/", reply="It is irony")
    assert [(one["state"], one["reply"]) for one in reviews(cast.lead)] == [("kept", "It is irony")]
    assert cast.ben.get("work/1/")["sent_back"] == 0
    cast.expert.post(SEND, 409, **slip)


def test_only_a_label_that_can_be_changed_and_seen_is_sent_back(cast, slip):
    cast.expert.post(SEND, 400, **slip | {"comment": ""})
    cast.expert.post(SEND, 400, **slip | {"annotator": "nobody"})
    cast.open_round(["eve"], overlap=1)
    cast.expert.post(SEND, 400, **slip)
    cast.lead.delete("rounds/1/annotators/ben/")
    assert "left" in cast.lead.post(SEND, 409, **slip)["detail"]
    cast.lead.post("rounds/1/close/")
    assert "closed" in cast.lead.post(SEND, 409, **slip | {"annotator": "ana"})["detail"]


def test_the_desk_shows_the_comment(visit, cast, slip):
    cast.expert.post(SEND, **slip)
    page = visit(cast.ben, "work/1/labels/?show=sent_back")
    assert_accessible(page)
    page.get_by_role("link", name="Change").click()
    expect(page.locator("#revisiting")).to_contain_text("eve sent this back: “See rule 2”")


def test_a_skip_cannot_take_the_first_answer_out_of_agreement(cast, slip):
    cast.expert.post(SEND, **slip)
    refusal = cast.ben.post("rounds/1/labels/", 409, document="d0", skip=True)
    assert (refusal["errors"][0]["code"], cast.lead.get("rounds/1/disagreements/")["count"]) == (
        "sent_back",
        1,
    )
