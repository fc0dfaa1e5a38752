from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.apps import apps
from django.core.cache import cache
from django.test import Client
from django.utils import timezone

from annotation.accounts.models import Account
from annotation.crowd.models import CrowdMember
from annotation.rounds.models import Participant, Place
from tests.crowd.people import Visitor, open_link


@pytest.fixture
def cast(cast):
    cast.add_documents(4)
    return cast


def row_counts():
    return {model: model._base_manager.count() for model in apps.get_models()}


def statuses(cast):
    return {row["prolific_pid"]: row["status"] for row in cast.lead.rows("rounds/1/crowd/participants.jsonl")}


def let_time_pass(minutes):
    then = timezone.now() - timedelta(minutes=minutes)
    Participant.objects.update(joined_at=then)
    Participant.objects.exclude(last_label_at=None).update(last_label_at=then)
    Place.objects.exclude(expires_at=None).update(expires_at=then + timedelta(minutes=15))


def test_from_consent_to_the_code(cast):
    visitor = Visitor(open_link(cast), "p1", STUDY_ID="s1", SESSION_ID="x1")
    assert "<strong>tone</strong>" in visitor.browser.get(visitor.url).text
    assert "Rules" in visitor.agree().page

    visitor.label(most=1)
    early = visitor.go_on() + visitor.browser.get("/take-part/?leave").text
    assert "DONE42" not in early
    assert "labelled 1 of 2 documents" in visitor.browser.get(visitor.url, follow=True).text
    (last,) = visitor.label()
    assert "DONE42" in visitor.go_on()

    assert "DONE42" in visitor.browser.get(visitor.url, follow=True).text
    (row,) = cast.lead.get("rounds/1/crowd/participants/")["results"]
    expected = {"prolific_pid": "p1", "study_id": "s1", "session_id": "x1", "status": "completed"}
    assert (expected | {"code": "DONE42", "documents": 2, "active_minutes": 1}).items() <= row.items()
    assert b"p1" not in cast.lead.download("rounds/1/labels.csv")
    visitor.round = "/api/v1/projects/study/rounds/1/"
    assert visitor.call("labels/", 409, document=last, answers={"tone": "neg"})["late"]


def test_looking_and_declining_store_nothing(cast):
    visitor = Visitor(open_link(cast, most=1), "p1")
    before = row_counts()
    visitor.browser.get(visitor.url)
    visitor.browser.head(visitor.url)
    assert "nothing about you is stored" in visitor.agree(decline="", idempotency_key="k.").page
    assert row_counts() == before


def test_the_wording_that_each_agreed_to_is_kept(cast):
    link = open_link(cast)
    first = Visitor(link, "p1").agree()
    details = cast.lead.patch("rounds/1/crowd/", consent="Now we study mood.")
    assert [each["text"] for each in details["consent_wordings"]] == [
        "We study **tone**.",
        details["consent"],
    ]

    second = Visitor(link, "p2").agree(409)
    assert "read it again" in second.page
    assert "mood" in second.page
    second.agree(consent=2)

    assert [row["consent"] for row in cast.lead.rows("rounds/1/crowd/participants.jsonl")] == [1, 2]
    assert "mood" not in first.browser.get("/take-part/").text


@pytest.mark.parametrize("id", ["abc1", "ABC1", " abc1 "])
def test_a_known_id_from_another_browser_gets_nothing(cast, id):
    link = open_link(cast)
    Visitor(link, "abc1", SESSION_ID="x").agree().label()
    stranger = Visitor(link, id, SESSION_ID="x").agree(409)
    assert "lets you back in" in stranger.page
    assert "sessionid" not in stranger.browser.cookies
    assert CrowdMember.objects.count() == 1


def test_an_id_is_asked_for_if_the_link_has_none_and_may_be_left_out(cast):
    link = open_link(cast)
    unfilled = Visitor(link, "{{%PROLIFIC_PID%}}")
    assert "Your participant id" in unfilled.browser.get(unfilled.url).text
    unfilled.agree(prolific_pid="typed")
    Visitor(link).agree(), Visitor(link).agree()
    for bad in ("a\0b", "x" * 101):
        assert "Your participant id:" in Visitor(link, bad).agree(409).page
    assert list(CrowdMember.objects.order_by("pk").values_list("prolific_pid", flat=True)) == [
        "typed",
        "",
        "",
    ]


def test_another_id_in_the_same_browser_is_another_person(cast):
    link = open_link(cast)
    first = Visitor(link, "p1").agree()
    first.label(most=1)
    second = Visitor(link, "p2", first.browser)
    assert "unfinished work" in second.browser.get(second.url).text
    assert len(second.agree().label()) == 2


def test_the_lead_lets_someone_back_in_once(cast):
    lost = Visitor(open_link(cast), "p1").agree()
    lost.label(most=1)
    name = CrowdMember.objects.get().member.name
    assert "/come-back/" in cast.lead.submit("rounds/1/crowd/", name=name)
    path = urlsplit(cast.lead.post(f"rounds/1/crowd/participants/{name}/return-link/")["url"]).path
    cast.lead.patch("rounds/1/crowd/", open=False)
    Client().get(path)
    assert "hasn't been used up" in cast.lead.submit(path)

    assert "labelled 1 of 2" in Client().post(path, follow=True).text

    assert Client().post(path).status_code == 404
    assert lost.browser.get("/take-part/")["Location"].startswith("/sign-in/")
    cast.lead.post("rounds/1/crowd/participants/ana/return-link/", 404)


def test_someone_with_an_account_gets_a_preview_and_stays_signed_in(cast):
    link = open_link(cast)
    assert "only a preview" in cast.lead.page(link)
    assert "only a preview" in cast.lead.submit(link, 409, consent=1)
    assert not CrowdMember.objects.exists()
    assert "Nobody has joined yet" in cast.lead.page("rounds/1/crowd/")


def test_a_closed_link_lets_nobody_in_and_those_inside_finish(cast):
    link = open_link(cast)
    inside = Visitor(link, "p1").agree()
    assert "Nobody can join now" in cast.lead.submit("rounds/1/crowd/switch/", open="False")
    assert Client().get(link).status_code == 409
    assert "is closed" in Visitor(link, "p2").agree(409).page
    inside.label()
    assert "DONE42" in inside.go_on()
    cast.lead.submit("rounds/1/crowd/switch/", open="True")
    Visitor(link, "p2").agree()


@pytest.mark.parametrize(
    "end",
    [lambda lead: lead.post("rounds/1/close/"), lambda lead: lead.patch("", archived=True)],
    ids=["closed", "archived"],
)
def test_a_round_that_ends_early_gives_no_completion_code(cast, end):
    link = open_link(cast)
    visitor = Visitor(link, "p1").agree()
    visitor.label(most=1)
    end(cast.lead)
    Visitor(link, "p2").agree(409)
    page = visitor.go_on()
    assert "EMPTY7" in page
    assert "DONE42" not in page
    assert "labelled 1 of 2" in page


def test_reopening_a_round_keeps_its_crowd(cast):
    visitor = Visitor(open_link(cast), "p1").agree()
    cast.lead.post("rounds/1/close/"), cast.lead.post("rounds/1/reopen/")
    assert len(visitor.label()) == 2


def test_skipping_everything_earns_no_completion_code(cast):
    visitor = Visitor(open_link(cast), "p1").agree()
    visitor.go_on()
    while document := visitor.call("next/")["next"]:
        visitor.call("labels/", document=document["id"], skip=True, comment="No")
    assert "DONE42" not in visitor.go_on()
    assert statuses(cast) == {"p1": "no_work"}


def test_nobody_reads_a_whole_round_by_skipping(make_cast):
    cast = make_cast(slug="large")
    cast.add_documents(30)
    visitor = Visitor(open_link(cast), "p1").agree()
    visitor.go_on()
    for _ in range(10):
        visitor.call("labels/", document=visitor.call("next/")["next"]["id"], skip=True, comment="No")

    refusal = visitor.call("labels/", 409, document=visitor.call("next/")["next"]["id"], skip=True)
    assert refusal["errors"][0]["code"] == "too_many_skips"
    assert len(visitor.label()) == 2
    unseen = cast.project.documents.filter(labels=None).first().key
    visitor.call("labels/", 409, document=unseen, answers={"tone": "pos"})
    assert len(cast.lead.rows("rounds/1/labels.jsonl?history=true")) == 12
    assert "DONE42" in visitor.go_on()


def test_someone_who_is_taken_out_gets_no_code_and_makes_room(cast):
    link = open_link(cast, most=1)
    visitor = Visitor(link, "p1").agree()
    assert "all the participants" in Visitor(link, "p2").agree(409).page
    cast.lead.delete(f"rounds/1/annotators/{CrowdMember.objects.get().member.name}/")
    assert "no code" in visitor.go_on()
    Visitor(link, "p2").agree()


def test_whoever_leaves_halfway_gives_way_to_a_newcomer(cast):
    link = open_link(cast, most=2, overlap=1)
    leaver, forgetful = Visitor(link, "leaver").agree(), Visitor(link, "forgetful").agree()
    leaver.label(most=1), forgetful.label()
    let_time_pass(30)
    Visitor(link, "newcomer").agree(409)
    let_time_pass(90)

    assert len(Visitor(link, "newcomer").agree().label()) == 1

    assert cast.lead.get("rounds/1/progress/")["labels"] == 4
    assert statuses(cast) == {"leaver": "timed_out", "forgetful": "completed", "newcomer": "working"}
    assert "went to someone else" in leaver.go_on()
    assert "DONE42" in forgetful.go_on()


def test_a_share_is_safe_while_its_owner_works(cast):
    link = open_link(cast, each=3, overlap=1)
    slow, quick = Visitor(link, "slow").agree(), Visitor(link, "quick").agree()
    assert "given out" in Visitor(link, "third").agree(409).page
    slow.go_on()
    slow.browser.delete(slow.round + "next/")  # As the desk does when its tab is hidden.
    assert len(quick.label()) == 1
    let_time_pass(20)
    assert len(quick.label()) == 2
    assert len(slow.label()) == 1


@pytest.mark.long
@pytest.mark.parametrize(("documents", "overlap", "each"), [(10, 3, 6), (7, 4, 4), (9, 2, 3)])
def test_just_enough_participants_fill_the_round_exactly(cast, documents, overlap, each):
    cast.add_documents({f"more{n}": f"More {n}" for n in range(documents - 4)})
    people = documents * overlap // each
    link = open_link(cast, most=people, each=each, overlap=overlap)
    assert [len(Visitor(link, f"p{n}").agree().label()) for n in range(people)] == [each] * people
    assert not Place.objects.filter(filled=False).exists()


def test_the_redirect_is_a_page_that_leaves_once_and_only_when_earned(cast):
    address = 'http://127.0.0.1:9/complete?cc=A&b="x"'
    visitor = Visitor(open_link(cast, completion_url=address), "p1").agree()
    assert "127.0.0.1:9" not in visitor.page + visitor.go_on()
    visitor.label()
    assert 'content="0; url=http://127.0.0.1:9/complete?cc=A&amp;b=&quot;x&quot;"' in visitor.go_on()
    assert "refresh" not in visitor.browser.get("/take-part/").text


def test_a_deleted_round_or_project_leaves_no_link_and_no_ids(cast):
    first, second = open_link(cast), open_link(cast)
    visitor = Visitor(first, "p1").agree()
    cast.lead.delete("rounds/1/")
    assert visitor.browser.get("/take-part/").status_code == Client().get(first).status_code == 404
    assert not CrowdMember.objects.exists()
    Visitor(second, "p2").agree().label()
    cast.lead.delete("?name=Study")
    assert Client().get(second).status_code == 404
    assert not Account.objects.filter(in_crowd=True).exists()


def test_a_crowd_behind_one_address_meets_no_throttle(cast, settings):
    link = open_link(cast, most=8, each=1)
    settings.API_REQUESTS_PER_MINUTE = 4
    cache.clear()
    for _ in range(11):
        Client().post("/sign-in/", {"username": "lea", "password": "wrong"})
    assert all(Visitor(link, f"p{n}").agree().label() for n in range(8))


def test_who_replaces_a_leaver_gets_their_share_set_aside(cast):
    link = open_link(cast, overlap=1)
    Visitor(link, "leaver").agree().go_on()
    Visitor(link, "done").agree().label()
    let_time_pass(30)
    newcomer = Visitor(link, "newcomer").agree()
    newcomer.go_on()
    assert "given out" in Visitor(link, "next").agree(409).page
    assert len(newcomer.label()) == 2
    assert "DONE42" in newcomer.go_on()


def test_nobody_reads_a_whole_round_by_taking_answers_back(make_cast):
    cast = make_cast(slug="large")
    cast.add_documents(30)
    visitor = Visitor(open_link(cast), "p1").agree()
    for status in [200] * 10 + [409]:
        (document,) = visitor.label(most=1)
        visitor.call("labels/", status, document=document, skip=True)


def test_what_is_set_aside_survives_a_skippers_second_thought(cast):
    link = open_link(cast, overlap=1)
    skipper = Visitor(link, "skipper").agree()
    skipper.go_on()
    skipped = skipper.call("next/")["next"]["id"]
    skipper.call("labels/", document=skipped, skip=True)
    newcomer = Visitor(link, "newcomer").agree()
    newcomer.go_on()
    skipper.call("labels/", 409, document=skipped, answers={"tone": "pos"})
    assert skipped in newcomer.label()


def test_it_survives_an_undone_voiding_too_and_void_work_keeps_its_time(cast):
    link = open_link(cast, each=4, overlap=1)
    Visitor(link, "first").agree().label()
    void = f"rounds/1/annotators/{CrowdMember.objects.get().member.name}/void/"
    cast.lead.post(void, reason="Careless")
    assert cast.lead.rows("rounds/1/crowd/participants.jsonl")[0]["active_minutes"] == 2
    newcomer = Visitor(link, "newcomer").agree()
    newcomer.go_on()
    cast.lead.delete(void)
    assert len(newcomer.label()) == 4
    cast.lead.submit("rounds/1/crowd/", 404, name="\0")
