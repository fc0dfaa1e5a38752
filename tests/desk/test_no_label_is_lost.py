import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotation.accounts.models import AccountLink
from annotation.accounts.services import issue_link
from annotation.labels.models import Label

SAVES = "**/rounds/1/labels/"
POS, NEG, NEU = ({"tone": key} for key in ("pos", "neg", "neu"))


def sign_in(page, person):
    page.goto(issue_link(AccountLink.Purpose.DEMO, person.account))


def test_the_next_text_shows_before_any_reply_and_each_decision_is_one_request(sit_down):
    desk = sit_down()
    held, requests = [], []
    desk.page.route(SAVES, lambda route: held.append(route))
    desk.page.on("request", lambda request: requests.append(request.url))
    ids = [desk.label(key) for key in "123"]
    expect(desk.state).to_have_text("Saving…")
    assert not Label.objects.exists()

    desk.page.unroute(SAVES)
    assert desk.saved() == list(zip(ids, (POS, NEG, NEU), strict=True))
    assert [url.rsplit("/", 2)[1] for url in requests] == ["labels"] * 3


def test_a_failed_save_and_a_lost_reply_are_retried_without_a_double(sit_down):
    desk = sit_down()
    seen = []

    def misbehave(route):
        seen.append(route)
        if len(seen) == 2:
            route.fulfill(status=500, body="Server error")
        elif len(seen) == 3:
            route.fetch()
            route.abort()
        elif len(seen) > 4:
            route.continue_()

    desk.page.route(SAVES, misbehave)
    ids = [desk.label(key) for key in "123"]
    fourth = desk.text.text_content()
    seen[0].continue_()
    expect(desk.state).to_have_text("Offline · 2 unsaved")
    while len(seen) < 4:
        desk.page.wait_for_timeout(50)
    seen[3].continue_()
    assert sorted(desk.saved()) == sorted(zip(ids, (POS, NEG, NEU), strict=True))
    expect(desk.text).to_have_text(fourth)


@pytest.mark.slow
def test_labels_outlast_being_offline_and_a_reload(sit_down):
    desk = sit_down()
    page = desk.page
    page.context.set_offline(True)
    ids = [desk.label("1") for _ in range(6)]
    expect(desk.state).to_have_text("Offline · 6 unsaved")
    expect(page.get_by_role("heading", name="Waiting for the server")).to_be_visible()

    page.route("**/api/**", lambda route: route.abort())
    page.context.set_offline(False)
    page.goto(desk.cast.ana.url("work/"))
    page.get_by_role("link", name="Open the desk to send it").click()
    expect(desk.state).to_have_text("Offline · 6 unsaved")
    page.unroute("**/api/**")
    ids.append(desk.label("1"))
    assert desk.saved() == [(id, POS) for id in ids]
    assert len(set(ids)) == 7
    expect(page.locator("#progress")).to_contain_text("7 of 12")


@pytest.mark.process
@pytest.mark.slow
def test_labels_outlast_a_restart_of_the_server(sit_down, server):
    desk = sit_down()
    ids = [desk.label("1")]
    server.kill()
    try:
        ids += [desk.label("1"), desk.label("1")]
        expect(desk.state).to_contain_text("Offline")
    finally:
        server.start()
    assert desk.saved() == [(id, POS) for id in ids]


def test_labels_wait_for_their_own_author_to_sign_in_again(sit_down):
    desk = sit_down()
    desk.cast.lead.post("rounds/1/annotators/", annotator="ben")
    Session.objects.all().delete()
    first = desk.label("2")
    expect(desk.state).to_have_text("Signed out · 1 unsaved")

    other_tab = desk.page.context.new_page()
    expect(desk.notices.get_by_role("link", name="Sign in")).to_be_visible()
    with desk.page.expect_response("**/work/1/"):
        sign_in(other_tab, desk.cast.ben)
    expect(desk.state).to_have_text("Signed out · 1 unsaved")
    assert not Label.objects.exists()

    sign_in(other_tab, desk.cast.ana)
    assert desk.saved() == [(first, NEG)]
    assert Label.objects.get().annotator.name == "ana"


def test_a_refused_save_stays_in_sight_until_it_is_dealt_with(sit_down):
    desk = sit_down()
    desk.cast.project.archived_at = desk.cast.project.created_at
    desk.cast.project.save()
    first = desk.label("1")
    expect(desk.state).to_have_text("1 refused")
    desk.page.reload()
    expect(desk.notices).to_contain_text("wasn't saved. This project is archived.")

    desk.cast.project.archived_at = None
    desk.cast.project.save()
    desk.click("Try again")
    assert desk.saved() == [(first, POS)]

    expect(desk.text).to_be_visible()
    desk.cast.lead.post("rounds/1/close/")
    desk.label("2")
    expect(desk.notices).to_contain_text("came late. This round is closed.")
    expect(desk.notices).to_contain_text("This document is no longer waiting for you.")
    desk.click("OK")
    desk.click("Move on")
    expect(desk.page.locator("#empty")).to_contain_text("This round is closed.")
    assert Label.objects.get(late=True).answers == NEG


def test_a_held_key_and_a_double_click_each_label_one_document(sit_down):
    desk = sit_down()
    for _ in range(10):
        desk.page.keyboard.down("1")
    desk.page.keyboard.up("1")
    desk.page.get_by_role("button", name="neg").dblclick()
    assert [answers for _, answers in desk.saved()] == [POS, NEG]


def test_the_desk_works_where_the_browser_stores_nothing(sit_down):
    desk = sit_down()
    desk.page.evaluate("() => { Storage.prototype.setItem = () => { throw new DOMException('Full') } }")
    desk.page.context.set_offline(True)
    first = desk.label("1")
    expect(desk.notices).to_contain_text("Leave this page open")
    desk.page.context.set_offline(False)
    assert desk.saved() == [(first, POS)]
