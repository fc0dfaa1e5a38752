import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotation.accounts.models import AccountLink
from annotation.accounts.services import issue_link
from annotation.labels.models import Label

SAVES = "**/rounds/1/labels/"
POS, NEG, NEU = ({"tone": key} for key in ("pos", "neg", "neu"))
# Once it is released, the page has dealt with the reply before the next task runs.
HOLD_NEXT_REPLY = """() => {
  const real = fetch;
  window.fetch = (...request) => new Promise((resolve) => {
    window.fetch = real;
    window.releaseReply = async () => {
      const text = await (await real(...request)).text();
      resolve({ status: 200, text: () => text });
    };
  });
}"""


def sign_in(page, person):
    page.goto(issue_link(AccountLink.Purpose.DEMO, person.account))


def test_the_next_text_shows_before_any_reply_and_each_decision_is_one_request(open_desk):
    desk = open_desk()
    held, requests = [], []
    desk.page.route(SAVES, lambda route: held.append(route))
    desk.page.on("request", lambda request: requests.append(request.url))
    ids = [desk.label(key) for key in "123"]
    expect(desk.state).to_have_text("Saving…")
    assert not Label.objects.exists()

    desk.page.unroute(SAVES)
    assert desk.saved() == list(zip(ids, (POS, NEG, NEU), strict=True))
    assert [url.rsplit("/", 2)[1] for url in requests] == ["labels"] * 3


def test_a_failed_save_and_a_lost_reply_are_retried_without_a_double(open_desk):
    desk = open_desk()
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


def test_labels_outlast_being_offline_and_a_reload(open_desk):
    desk = open_desk()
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
def test_labels_outlast_a_restart_of_the_server(open_desk, server):
    desk = open_desk()
    ids = [desk.label("1")]
    server.kill()
    try:
        ids += [desk.label("1"), desk.label("1")]
        expect(desk.state).to_contain_text("Offline")
    finally:
        server.start()
    assert desk.saved() == [(id, POS) for id in ids]


def test_a_label_that_a_proxy_turns_away_holds_up_nothing_else(open_desk):
    desk = open_desk()

    def firewall(route):
        if route.request.post_data_json["answers"] == POS:
            route.fulfill(status=403, content_type="text/html", body="<h1>Blocked</h1>")
        else:
            route.continue_()

    desk.page.route(SAVES, firewall)
    blocked = desk.label("1")
    desk.page.reload()
    with desk.page.expect_response(lambda response: response.url.endswith("/labels/") and response.ok):
        passed = desk.label("2")
    desk.page.unroute(SAVES)
    desk.page.evaluate("dispatchEvent(new Event('online'))")
    assert desk.saved() == [(passed, NEG), (blocked, POS)]


def test_a_slow_step_back_does_not_move_a_skip_to_another_document(open_desk):
    desk = open_desk()
    first = desk.label("1")
    desk.saved()
    desk.page.reload()
    expect(desk.text).to_be_visible()
    desk.page.evaluate(HOLD_NEXT_REPLY)
    desk.press("b", "s", "x")
    desk.page.evaluate("releaseReply()")
    skipped = desk.label("Enter")
    assert desk.saved() == [(first, POS), (skipped, {})]
    assert skipped != first


def test_labels_wait_for_their_own_author_to_sign_in_again(open_desk):
    desk = open_desk()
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


def test_a_refused_save_stays_in_sight_until_it_is_dealt_with(open_desk):
    desk = open_desk()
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


def test_a_held_key_and_a_double_click_each_label_one_document(open_desk):
    desk = open_desk()
    for _ in range(10):
        desk.page.keyboard.down("1")
    desk.page.keyboard.up("1")
    neg = desk.page.get_by_role("button", name="neg")
    neg.dblclick()
    # The first half closes a dialog, and the second falls on the answer that lay under it.
    desk.page.evaluate("Object.defineProperty(Event.prototype, 'timeStamp', { value: 1e9 })")
    desk.page.evaluate("performance.now = () => 1e9")
    desk.press("s")
    desk.click("Cancel")
    neg.dispatch_event("click", {"detail": 2})
    assert [answers for _, answers in desk.saved()] == [POS, NEG]


def test_the_desk_works_where_the_browser_stores_nothing(open_desk):
    desk = open_desk()
    desk.page.evaluate("() => { Storage.prototype.setItem = () => { throw new DOMException('Full') } }")
    desk.page.context.set_offline(True)
    first = desk.label("1")
    expect(desk.notices).to_contain_text("Leave this page open")
    desk.page.context.set_offline(False)
    assert desk.saved() == [(first, POS)]

    desk.press("u", "x", "Enter")
    desk.label("b")
    desk.label("f")
    expect(desk.page.get_by_label("Comment")).to_have_value("x")
    assert not desk.page.evaluate("dispatchEvent(new Event('beforeunload', { cancelable: true }))")
