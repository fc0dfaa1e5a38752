import re

from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotation.accounts.models import AccountLink
from annotation.accounts.services import issue_link
from annotation.jobs.tasks import inline_jobs
from tests.cast import ALL_TYPES, Cast

SPLIT = {"ana": "pos", "ben": "neg"}


def path_of(cast, key):
    return f"adjudication/{cast.project.documents.get(key=key).pk}/"


def hidden_fields(page):
    return dict(re.findall(r'name="(basis|replaces)" value="(\d*)"', page))


def test_a_second_expert_is_shown_the_decision_before_overruling_it(cast):
    cast.add_labels({"d0": SPLIT})
    path = path_of(cast, "d0")
    seen = hidden_fields(cast.lead.page(path))
    cast.expert.submit(path, value='"pos"', reason="Plainly.", **seen)
    page = cast.lead.submit(path, value='"neg"', reason="Sarcasm.", **seen)
    assert all(words in page for words in ("eve has decided", "Plainly.", "Sarcasm."))
    assert "Nothing waits" in cast.lead.submit(path, value='"neg"', **hidden_fields(page))
    assert [decision.value for decision in cast.project.adjudications.standing()] == ["pos", "neg"]


def test_a_decision_on_labels_that_changed_meanwhile_is_refused(cast):
    cast.add_labels({"d0": SPLIT})
    seen = hidden_fields(cast.expert.page(path_of(cast, "d0")))
    cast.add_labels({"d0": {"cy": "neu"}})
    assert "have changed since you opened" in cast.expert.submit(path_of(cast, "d0"), value='"pos"', **seen)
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
    expect(page.locator(".contests tbody tr")).to_have_text([re.compile(r"Oslo place\s+●\s*–")])
    page.keyboard.press("b")
    expect(page.locator("h1")).to_contain_text("d1")
    expect(page.locator("#case .widget")).to_be_visible()
    Session.objects.all().delete()
    for key in ("Shift+A", ".", "Delete", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("alert")).to_contain_text("You are signed out")
    page.context.new_page().goto(issue_link(AccountLink.Purpose.DEMO, cast.expert.account))
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing waits for an expert")).to_be_visible()
    assert [decision.value for decision in cast.project.adjudications.standing()] == [[anna], [oslo]]
