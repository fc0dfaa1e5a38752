import html
import json
import re

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotation.accounts.models import AccountLink
from annotation.accounts.services import issue_link
from annotation.jobs.tasks import inline_jobs
from tests.cast import ALL_TYPES, TONE, Cast
from tests.live import assert_accessible

SPLIT = {"ana": "pos", "ben": "neg"}


def path_of(cast, key):
    return f"adjudication/{cast.project.documents.get(key=key).pk}/"


def hidden_fields(page):
    return {"seen": html.unescape(re.search(r'name="seen" value="(.*?)"', page)[1])}


def tone(value, reason=""):
    return json.dumps({"tone": {"value": value, "reason": reason}})


def test_a_second_expert_is_shown_the_decision_before_overruling_it(cast):
    cast.add_labels({"d0": SPLIT})
    path = path_of(cast, "d0")
    seen = hidden_fields(cast.lead.page(path))
    cast.expert.submit(path, decisions=tone("pos", "Plainly."), **seen)
    page = cast.lead.submit(path, decisions=tone("neg", "Sarcasm."), **seen)
    assert all(words in page for words in ("eve has decided", "Plainly."))
    assert "Nothing waits" in cast.lead.submit(path, decisions=tone("neg"), **hidden_fields(page))
    assert [decision.value for decision in cast.project.adjudications.not_undone()] == ["pos", "neg"]


def test_a_decision_on_labels_that_changed_meanwhile_is_refused(cast):
    cast.add_labels({"d0": SPLIT})
    seen = hidden_fields(cast.expert.page(path_of(cast, "d0")))
    cast.add_labels({"d0": {"cy": "neu"}})
    assert "have changed since you opened" in cast.expert.submit(
        path_of(cast, "d0"), decisions=tone("pos"), **seen
    )
    assert not cast.project.adjudications.exists()


def test_votes_and_comments_can_be_anonymous(cast):
    cast.add_labels({"d0": {"Carla": "pos", "Dmitri": "neg"}}).labels.update(comment="Hard one")
    assert "Carla" in cast.expert.page(path_of(cast, "d0"))
    page = cast.expert.page(path_of(cast, "d0") + "?anonymous=1")
    assert ("Carla" in page, "Hard one" in page) == (False, True)


def test_a_document_is_sent_back_from_another_page(cast):
    cast.add_labels({"d0": {"ana": "pos"}})
    page = cast.lead.submit(
        path_of(cast, "d0") + "refer/", note="Look again", next=cast.lead.url("adjudication/")
    )
    assert "Sent back" in page
    assert "Look again" in cast.expert.page(path_of(cast, "d0"))
    cast.expert.submit(path_of(cast, "d0") + "refer/", cancel=1)
    assert "Nothing waits" in cast.expert.page("adjudication/")


def test_one_key_decides_discards_skips_or_undoes(visit):
    with inline_jobs():
        cast = Cast()
        cast.add_labels(dict.fromkeys(["d0", "d1", "d2"], SPLIT))
        cast.expert.page("adjudication/")
    page = visit(cast.expert, path_of(cast, "d0"))

    def press(key, then):
        expect(page.locator("#case .widget")).to_be_visible()
        page.keyboard.press(key)
        expect(page.locator("h1")).to_contain_text(then)

    expect(page.locator("#case .widget")).to_be_visible()
    page.keyboard.press("g")
    expect(page.locator("#guideline")).to_have_attribute("open", "")
    for _ in range(3):
        page.keyboard.down("m")
    page.keyboard.up("m")
    page.keyboard.type("Neither")
    page.locator("#reason").dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    page.keyboard.type(" 1 nor 2\n")
    press("3", "d1 2 waiting")
    page.context.set_offline(True)
    page.keyboard.press("1")
    expect(page.get_by_role("alert")).to_contain_text("wasn't saved")
    page.context.set_offline(False)
    press("d", "d2 1 waiting")
    page.evaluate("Object.defineProperty(Event.prototype, 'timeStamp', { value: 0 })")
    page.get_by_role("button", name="neg").dispatch_event("click", {"detail": 2})
    press("u", "d1 2 waiting")
    press("s", "d2 2 waiting")
    made = cast.project.adjudications.order_by("pk")
    assert [(one.value, one.reason, bool(one.undone_at)) for one in made] == [
        ("neu", "Neither 1 nor 2", False),
        (None, "", True),
    ]


def test_spans_are_lined_up_then_taken_or_edited(visit):
    anna, oslo = {"start": 2, "end": 6, "category": "person"}, {"start": 11, "end": 15, "category": "place"}
    with inline_jobs():
        cast = Cast(ALL_TYPES[-1:])
        cast.add_documents({"d0": "🙂 Anna\r\nin Oslo", "d1": "🙂 Anna\r\nin Oslo."})
        cast.add_labels(
            {key: {"ana": [anna, oslo], "ben": [anna, oslo], "cy": [anna]} for key in ("d0", "d1")}
        )
        cast.expert.page("adjudication/")
    page = visit(cast.expert, path_of(cast, "d0"))
    expect(page.locator("#case .widget")).to_be_visible()
    expect(page.locator("button.version .version-who")).to_have_text(["ana, ben", "cy"])
    page.keyboard.press("b")
    expect(page.locator("h1")).to_contain_text("d1")
    expect(page.locator("#case .widget")).to_be_visible()
    Session.objects.all().delete()
    for key in ("Shift+A", ",", "Delete", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("alert")).to_contain_text("You are signed out")
    page.context.new_page().goto(issue_link(AccountLink.Purpose.DEMO, cast.expert.account))
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing waits for an expert")).to_be_visible()
    assert [decision.value for decision in cast.project.adjudications.not_undone()] == [[anna], [oslo]]


def test_a_second_tab_is_shown_ones_own_decision_before_replacing_it(cast):
    cast.add_labels({"d0": SPLIT})
    path = path_of(cast, "d0")
    seen = hidden_fields(cast.expert.page(path))
    cast.expert.submit(path, decisions=tone("pos"), **seen)
    page = cast.expert.submit(path, decisions=tone("neg"), **seen)
    assert "You have decided this document already" in page
    assert [decision.value for decision in cast.project.adjudications.all()] == ["pos"]
    cast.expert.submit(path, decisions=tone("neg"), **hidden_fields(page))
    assert [decision.value for decision in cast.project.adjudications.not_undone()] == ["pos", "neg"]


def open_document(visit, table, questions=ALL_TYPES[:1], texts=None, **options):
    with inline_jobs():
        cast = Cast(questions)
        cast.add_documents(texts or {})
        cast.add_labels(table)
        cast.expert.page("adjudication/")
    page = visit(cast.expert, path_of(cast, "d0"), **options)
    expect(page.locator("#case .widget:visible")).to_be_visible()
    return cast, page


def test_only_keys_that_are_shown_act(visit):
    cast, page = open_document(visit, dict.fromkeys(["d0", "d1"], SPLIT))
    for key in ("a", "b", "c", "Shift+A", "Enter", "s"):
        page.keyboard.press(key)
    expect(page.locator("h1")).to_contain_text("d1 2 waiting")
    assert not cast.project.adjudications.exists()


def test_a_reason_outlasts_a_reload_a_skip_an_undo_and_a_reopening(visit):
    cast, page = open_document(visit, dict.fromkeys(["d0", "d1"], SPLIT))
    reason, unsaved = page.locator("#reason"), page.get_by_text("Not saved yet")

    def press(key, then):
        expect(page.locator("#case .widget")).to_be_visible()
        page.keyboard.press(key)
        expect(page.locator("h1")).to_contain_text(then)

    reason.fill("Irony.\nSee rule 4.")
    page.reload()
    press("s", "d1")
    expect(reason).to_have_value("")
    press("d", "d0")
    expect(reason).to_have_value("Irony.\nSee rule 4.")
    expect(unsaved).to_be_visible()
    press("2", "Adjudication")
    page.wait_for_load_state()
    page.keyboard.press("u")
    expect(reason).to_have_value("Irony.\nSee rule 4.")
    press("3", "Adjudication")

    page.goto(cast.expert.url(path_of(cast, "d0")))
    expect(page.locator("#case .widget")).to_be_visible()
    expect(unsaved).to_be_hidden()
    press("1", "Adjudication")
    made = cast.project.adjudications.filter(document__key="d0").order_by("pk")
    assert [(one.value, one.reason) for one in made] == [
        (value, "Irony.\nSee rule 4.") for value in ("neg", "neu", "pos")
    ]


def test_an_answer_that_is_refused_or_not_sent_stays_entered(visit):
    cast, page = open_document(visit, {"d0": {"ana": ["price"], "ben": ["food"]}}, ALL_TYPES[1:2])
    pressed = page.locator(".widget [aria-pressed=true]")
    page.keyboard.press("2")
    page.reload()
    expect(pressed).to_contain_text(["staff"])
    cast.lead.post("adjudications/", document="d0", value=["food"])
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("lea has decided")
    expect(pressed).to_contain_text(["staff"])
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing waits for an expert")).to_be_visible()
    assert cast.project.adjudications.not_undone().last().value == ["staff"]


@pytest.mark.parametrize("position", range(len(ALL_TYPES)))
def test_text_and_answers_are_both_in_view_and_fit_a_narrow_screen(visit, position):
    names = [f"A category with quite a long name, number {n}" for n in range(12)]
    questions = [TONE | {"categories": names}, *ALL_TYPES[1:]]
    spans = [{"start": 10 * n, "end": 10 * n + 9, "category": "person"} for n in range(40)]
    ana = {"tone": names[0], "topics": ["price"], "stars": "low", "heat": 1, "names": spans}
    ben = {"tone": names[1], "topics": ["food"], "stars": "high", "heat": 9, "names": spans[:20]}
    question, key = questions[position], questions[position]["key"]
    table, texts = {"d0": {"ana": ana[key], "B" * 60: ben[key]}}, {"d0": "Something " * 1000 + "W" * 80}
    cast, page = open_document(visit, table, [question], texts, viewport={"width": 1440, "height": 900})
    cast.expert.post("adjudications/", document="d0", value=ana[key], reason="R" * 90)
    page.reload()
    expect(page.locator("#case .widget")).to_be_visible()
    for part in (".passage", "#answers", ".widget-place", "[data-skip]"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    expect(page.locator(".votes > li").first).to_be_in_viewport()
    assert page.locator(".passage").bounding_box()["height"] > 200
    assert_accessible(page)
    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_a_post_that_the_page_would_not_send_decides_nothing(cast):
    cast.add_labels({"d0": SPLIT})
    path = path_of(cast, "d0")
    seen = hidden_fields(cast.expert.page(path))
    for decisions in ("", "[", '{"tone": 1}', '{"other": {"value": 1}}', tone("pos", "\0"), tone("maybe")):
        assert 'role="alert" hidden' not in cast.expert.submit(path, decisions=decisions, **seen), decisions
    cast.expert.submit(path, decisions=tone("pos"), seen="{}")
    assert not cast.project.adjudications.exists()
