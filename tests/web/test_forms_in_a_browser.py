"""What the scripts in static/js/forms/ do for every form, shown on a few."""

import pytest
from django.contrib.sessions.models import Session
from knox.models import AuthToken
from playwright.sync_api import expect

from annotation.projects.models import Project
from evaluation.splits.models import Split
from tests.cast import Cast, Person
from tests.live import assert_accessible

PASSWORD = "a long pass phrase"
LABELS = "id,text,annotator,label\n1,One,A,pos\n1,One,B,neg\n2,Two,A,neg\n2,Two,B,pos\n"
RESTORED = "What you had typed here is back."


@pytest.fixture
def cast(server, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    cast = Cast()
    for person in (cast.lead, cast.ana):
        person.account.set_password(PASSWORD)
        person.account.save()
    return cast


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def sign_in(page, username):
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(PASSWORD)
    button(page, "Sign in").click()
    expect(page.locator(".masthead summary")).to_have_text(username)


def sign_in_elsewhere(page, username):
    other = page.context.new_page()
    other.goto("/sign-in/")
    sign_in(other, username)
    other.close()


def hold_posts(page):
    """Gives the list in which the page's POST requests wait to be let through."""
    held = []
    page.route(
        "**/*", lambda route: held.append(route) if route.request.method == "POST" else route.fallback()
    )
    return held


class TestTypedWork:
    def fields(self, page):
        categories = page.locator("#question-editor .category [data-field=name]")
        return [
            page.get_by_label("Project name"),
            categories.nth(0),
            categories.nth(1),
            page.locator("#id_guideline"),
        ]

    def type(self, page):
        for field, text in zip(self.fields(page), ["Birds", "wren", "owl", "# Look"], strict=True):
            field.fill(text)

    def expect_typed(self, page):
        for field, text in zip(self.fields(page), ["Birds", "wren", "owl", "# Look"], strict=True):
            expect(field).to_have_value(text)

    @pytest.fixture
    def page(self, cast, visit):
        page = visit(cast.lead, "/new-project/")
        self.type(page)
        return page

    def test_it_outlasts_a_reload_back_and_the_tab_and_goes_once_it_is_sent(self, page):
        page.reload()
        self.expect_typed(page)
        expect(page.get_by_role("heading", name="Look")).to_be_visible()
        assert_accessible(page)
        page.get_by_text("Start from a file instead").click()
        page.get_by_role("link", name="start from their file").click()
        page.wait_for_url("**/from-labels/")
        page.go_back()
        self.expect_typed(page)
        second = page.context.new_page()
        page.close()
        second.goto("/new-project/")
        self.expect_typed(second)
        button(second, "Create the project").dblclick()
        second.wait_for_url("**/projects/birds/")
        second.goto("/new-project/")
        expect(second.get_by_label("Project name")).to_be_empty()
        assert Project.objects.count() == 2

    def test_two_tabs_each_keep_their_own(self, page):
        second = page.context.new_page()
        second.goto("/new-project/")
        second.get_by_label("Project name").fill("Fish")
        for tab in (page, second):
            tab.reload()
        self.expect_typed(page)
        expect(second.get_by_label("Project name")).to_have_value("Fish")

    def test_it_outlasts_an_expired_sign_in_for_its_account_alone(self, page):
        for username, name in [("ana", ""), ("lea", "Birds")]:
            Session.objects.all().delete()
            button(page, "Create the project").click() if username == "ana" else page.reload()
            sign_in(page, username)
            expect(page.get_by_label("Project name")).to_have_value(name)
        button(page, "Create the project").click()
        page.wait_for_url("**/projects/birds/")
        assert PASSWORD not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")

    def test_it_can_be_sent_after_signing_in_again_in_another_tab(self, page):
        Session.objects.all().delete()
        sign_in_elsewhere(page, "lea")
        button(page, "Create the project").click()
        page.wait_for_url("**/projects/birds/")

    def test_it_acts_once_though_the_answer_was_lost_and_the_form_loaded_anew(self, page):
        def lose_answer(route):
            cookies = page.context.cookies()
            route.fetch(max_redirects=0)
            page.context.clear_cookies()
            page.context.add_cookies(cookies)
            route.fulfill(status=504, body="Gateway timeout")

        page.route("**/new-project/", lose_answer, times=1)
        button(page, "Create the project").click()
        expect(page.get_by_text("Gateway timeout")).to_be_visible()
        page.goto("/new-project/")
        button(page, "Create the project").click()
        page.wait_for_url("**/projects/birds/")
        assert Project.objects.count() == 2

    def test_it_can_be_discarded(self, page):
        page.reload()
        button(page, "Discard it").click()
        expect(page.get_by_text(RESTORED)).to_have_count(0)
        expect(self.fields(page)[1]).to_be_empty()
        expect(page.get_by_label("Project name")).to_be_empty()

    @pytest.mark.parametrize(
        ("path", "label"), [("/account/password/", "Old password"), ("settings/delete/", "name")]
    )
    def test_passwords_and_confirmations_arent_kept(self, cast, visit, path, label):
        page = visit(cast.lead, path)
        for reveal in button(page, "Show").element_handles():
            reveal.click()
        page.get_by_label(label).fill("Study")
        assert "Study" not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_a_double_click_makes_one_token_and_a_reload_no_other(cast, visit):
    page = visit(cast.ana, "/account/")
    button(page, "Make a token").dblclick()
    expect(page.get_by_text("Copy your new token")).to_be_visible()
    shown = page.locator("main").inner_text()
    page.reload()
    assert page.locator("main").inner_text() == shown
    assert AuthToken.objects.count() == 1
    button(page, "Make a token").click()
    expect(button(page, "Revoke")).to_have_count(2)


def test_a_hidden_field_neither_blocks_a_form_nor_counts(cast, visit):
    cast.add_labels({f"d{n}": {"A": "pos"} for n in range(10)})
    cast.lead.post("gold/", rounds=[1], strategy="majority")
    page = visit(cast.lead, "splits/new/")
    page.get_by_label("Dev, %").fill("400")
    page.locator("[value=kfold]").check()
    page.get_by_label("Seed").press("Enter")
    page.wait_for_url("**/splits/1/**")
    assert Split.objects.get().kind == "kfold"


def test_nothing_comes_back_after_success_though_a_preview_changed_the_address(cast, visit):
    cast.add_labels({"d0": {"A": "pos", "B": "pos"}})
    page = visit(cast.lead, "gold/new/")
    page.get_by_text("More options").click()
    page.locator("[name=min_labels]").fill("2")
    page.keyboard.press("Tab")
    page.wait_for_url("**min_labels=2**")
    page.get_by_role("button", name="Build by Majority").click()
    page.wait_for_url("**/gold/1/")
    page.goto(cast.lead.url("gold/new/"))
    expect(page.locator("[name=min_labels]")).not_to_have_value("2")


def test_a_folded_field_that_blocks_a_form_is_shown(cast, visit):
    cast.add_documents(2)
    page = visit(cast.lead, "rounds/new/")
    page.get_by_text("More options").click()
    page.get_by_label("Seed").fill("-1")
    page.get_by_text("More options").click()
    button(page, "Open the round").click()
    expect(page.get_by_label("Seed")).to_be_focused()


class TestImportPreview:
    @pytest.fixture
    def page(self, cast, visit):
        page = visit(Person(cast.lead.account), "/new-project/from-labels/")
        file = {"name": "labels.csv", "mimeType": "text/csv", "buffer": LABELS.encode()}
        page.locator("[type=file]").set_input_files(file)
        expect(page.get_by_text("Ready to import")).to_be_visible()
        page.wait_for_load_state()
        return page

    def test_the_other_layout_is_previewed(self, page):
        page.get_by_label("A column per annotator").check()
        expect(page.get_by_role("columnheader", name="Annotator", exact=True)).to_be_visible()

    def test_typing_goes_on_through_a_refresh(self, page):
        held, before = hold_posts(page), page.url
        with page.expect_request(before):
            page.get_by_label("What neg means").select_option("No answer")
        page.get_by_label("Name of the project").fill("Hedge")
        held.pop().fallback()
        page.wait_for_url(lambda url: url != before)
        expect(page.locator("#summary + p")).not_to_contain_text("4 labels")
        page.keyboard.type("rows")
        expect(page.get_by_label("Name of the project")).to_have_value("Hedgerows")

    def test_offline_it_says_so_in_view_and_catches_up(self, page):
        page.set_viewport_size({"width": 390, "height": 500})
        page.context.set_offline(True)
        page.get_by_label("A column per annotator").check()
        alert = page.get_by_role("alert")
        expect(alert).to_contain_text("can't be reached")
        expect(alert).to_be_in_viewport()
        assert_accessible(page)
        page.context.set_offline(False)
        expect(page.get_by_role("columnheader", name="Annotator", exact=True)).to_be_visible()
        expect(alert).to_have_count(0)

    def test_a_refusal_or_an_error_is_put_in_words(self, page):
        page.route(page.url, lambda route: route.fulfill(status=500, body="Oops"), times=1)
        page.get_by_label("A column per annotator").check()
        expect(page.get_by_role("alert")).to_contain_text("the error 500")
        Session.objects.all().delete()
        page.get_by_label("A row per label").check()
        expect(page.get_by_role("alert")).to_contain_text("You are signed out")


class TestHtmxForms:
    @pytest.fixture
    def page(self, cast, visit):
        cast.add_labels({key: {"A": "pos", "B": "neg"} for key in ("d0", "d1")})
        cast.lead.get("rounds/1/disagreements/")
        return visit(cast.lead, "rounds/1/disagreements/")

    def causes(self, cast):
        return [case["cause"] for case in cast.lead.get("rounds/1/disagreements/")["results"]]

    def test_the_same_button_acts_each_time_but_once_for_a_double_click(self, page):
        slip = page.locator("button[id^=slip]").first
        for pressed in ("true", "false", "true"):
            slip.dblclick(delay=100)
            expect(slip).to_have_attribute("aria-pressed", pressed)
            expect(page.locator(".htmx-request, .htmx-settling")).to_have_count(0)

    def test_what_is_sent_offline_shows_as_unsaved_and_is_sent_later(self, cast, page):
        page.context.set_offline(True)
        for slip in page.locator("button[id^=slip]").all():
            slip.click()
        expect(page.locator(".badge", has_text="Not saved")).to_have_count(2)
        button(page, "Dismiss").click()
        expect(page.get_by_role("alert")).to_have_count(0)
        page.context.set_offline(False)
        expect(page.locator("button[id^=slip][aria-pressed=true]")).to_have_count(2)
        expect(page.get_by_text("Not saved")).to_have_count(0)
        assert self.causes(cast) == ["slip", "slip"]

    def test_a_form_that_stays_on_its_page_can_be_used_again(self, cast, page):
        form = page.locator(".disagreement form").first
        form.evaluate("form => form.setAttribute('hx-swap', 'none')")
        for name in ("slip", "guideline", "slip"):
            with page.expect_response(lambda response: response.status == 200):
                form.locator("button[id^=slip]" if name == "slip" else "button:not([id^=slip])").first.click()
            expect(page.locator(".htmx-request")).to_have_count(0)
        assert self.causes(cast)[0] == "slip"

    def test_a_refusal_shows_its_reason(self, cast, page):
        cast.lead.patch("", archived=True)
        page.locator("button[id^=slip]").first.click()
        expect(page.get_by_role("alert")).to_contain_text(
            "Not saved. That didn't work. This project is archived"
        )
