import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotation.accounts.models import AccountLink
from annotation.accounts.services import issue_link
from annotation.projects.models import Project
from tests.cast import Cast, Person
from tests.live import assert_accessible

ASK = "What do you ask of each document?"


def choose(page, category, action):
    page.get_by_label(f"More for category {category}").click()
    page.get_by_role("button", name=action).click()


def test_a_newcomer_makes_a_project_with_every_type_of_question(visit):
    page = visit(Person("nina"), "/new-project/")
    page.get_by_label("Project name").fill("Café reviews")
    page.get_by_label(ASK).fill("Is it rude?")
    page.get_by_label("Name of category 1").focus()
    page.keyboard.type("Yes\nNo\n")
    lists = {
        "Several categories": "\n".join(f"Topic {n}: About {n}" for n in range(30)),
        "Scale": "-1, 0, 1",
    }
    for title, pasted in (lists | {"Spans": "PER\tA person\nLOC\t", "Number": ""}).items():
        page.get_by_role("button", name="Add a question").click()
        card = page.locator(".question").last
        card.get_by_label(ASK).fill(title)
        card.get_by_label("Kind of answer").select_option(label=title)
        if pasted:
            card.get_by_role("button", name="Paste a list").click()
            page.get_by_label("One on each line").fill(pasted)
            page.get_by_role("button", name="Add them").click()
    card.get_by_label("Highest").fill("0")
    page.get_by_role("searchbox", name="Find a category").fill("topic 29")
    expect(page.get_by_label("Definition of category 30")).to_have_value("About 29")
    page.get_by_label("Text", exact=True).fill("Be **fair**.")
    expect(page.get_by_role("region", name="Preview").locator("strong")).to_have_text("fair")
    page.get_by_role("button", name="Create the project").click()

    expect(page.get_by_role("alert")).to_contain_text("Question 5: The lowest value")
    assert_accessible(page)
    card.get_by_label("Highest").fill("7.5")
    with page.expect_navigation():
        page.get_by_role("button", name="Create the project").click()
    revision = Project.objects.get(slug="cafe-reviews").revisions.get()
    rude, topics, scale, spans, number = revision.questions.values()
    assert revision.guideline == "Be **fair**."
    assert (rude.key, list(rude.positions)) == ("is_it_rude", ["Yes", "No"])
    assert (topics.type, len(topics.categories)) == ("multi_label", 30)
    assert list(scale.positions) == ["-1", "0", "1"]
    assert (spans.snap, spans.categories[0].definition, number.max) == (True, "A person", 7.5)


def test_two_leads_revise_at_once(visit):
    cast = Cast()
    lea, liv = visit(cast.lead, "guideline/edit/"), visit(cast.join("liv", "lead"), "guideline/edit/")
    lea.get_by_label("Name of category 1").fill("Glad")
    choose(lea, 2, "Retire")
    expect(lea.get_by_text("neg: retired")).to_be_visible()
    lea.get_by_role("button", name="Bring back").click()
    choose(lea, 3, "Merge into another")
    lea.get_by_label("Into").select_option("neg")
    lea.get_by_role("button", name="Merge", exact=True).click()
    expect(lea.get_by_text("neu: merged into neg")).to_be_visible()
    expect(lea.locator("#save-state")).to_have_text("Saved")

    liv.get_by_label("Text", exact=True).fill("# Rules\n\nBe fair.")
    choose(liv, 1, "Add an example")
    liv.keyboard.type("Hooray")
    liv.get_by_role("button", name="Combine their changes").click()
    expect(liv.get_by_label("Name of category 1")).to_have_value("Glad")
    liv.get_by_role("button", name="Review and publish").click()
    liv.get_by_label("What changed, and why?").fill("Fewer categories.")
    assert_accessible(liv)
    liv.get_by_role("button", name="Publish", exact=True).click()
    expect(liv.get_by_text("Revision 2 is published")).to_be_visible()
    revision = cast.project.revisions.latest()
    glad, neg = revision.question().categories
    assert (glad.key, glad.name, glad.examples[0].text, neg.merges) == ("pos", "Glad", "Hooray", ("neu",))
    assert revision.guideline == "# Rules\n\nBe fair."


def test_a_draft_outlasts_being_offline_or_signed_out(visit):
    cast = Cast()
    page = visit(cast.lead, "guideline/edit/")
    page.context.set_offline(True)
    page.get_by_label("Definition of category 1").fill("Written on a train.")
    page.get_by_role("button", name="Review and publish").click()
    expect(page.locator("#save-state")).to_contain_text("Not saved")
    page.context.set_offline(False)
    expect(page.locator("#save-state")).to_have_text("Saved")
    page.reload()
    expect(page.get_by_label("Definition of category 1")).to_have_value("Written on a train.")

    text, preview = page.get_by_label("Text", exact=True), page.get_by_role("region", name="Preview")
    Session.objects.all().delete()
    text.fill("Be")
    expect(page.get_by_role("alert")).to_contain_text("You are signed out")
    expect(preview).to_have_text("Rules")
    page.get_by_role("button", name="Review and publish").click()
    expect(page.locator("#save-state")).to_contain_text("sign in again")
    page.context.new_page().goto(issue_link(AccountLink.Purpose.DEMO, cast.lead.account))
    text.fill("Be fair.")
    expect(preview).to_have_text("Be fair.")
    text.fill("Be kind.")
    page.get_by_role("button", name="Review and publish").click()
    expect(page.locator("ins", has_text="Be kind.")).to_be_visible()


@pytest.mark.parametrize("last", ["Be fair, always.", "# Rules"])
def test_typing_goes_on_after_a_saves_reply_was_lost(visit, last):
    cast = Cast()
    page = visit(cast.lead, "guideline/edit/")
    text, state = page.get_by_label("Text", exact=True), page.locator("#save-state")
    page.route("**/draft/", lambda route: (route.fetch(), route.abort()), times=1)
    text.fill("Be fair")
    expect(state).to_contain_text("Not saved")
    assert cast.lead.get("draft/")["guideline"] == "Be fair"

    text.fill(last)

    expect(state).to_have_text("Saved")
    assert cast.lead.get("draft/")["guideline"] == last


def test_unsaved_work_outlasts_signing_in_again_in_the_same_tab(visit):
    cast = Cast()
    page = visit(cast.lead, "guideline/edit/")
    page.on("dialog", lambda dialog: dialog.accept())
    Session.objects.all().delete()
    page.get_by_label("Definition of category 1").fill("Glad, on the whole.")
    expect(page.locator("#save-state")).to_contain_text("sign in again")

    page.reload()
    page.goto(issue_link(AccountLink.Purpose.DEMO, cast.lead.account))
    page.goto(cast.lead.url("guideline/edit/"), wait_until="commit")

    expect(page.get_by_label("Definition of category 1")).to_have_value("Glad, on the whole.")
    assert cast.lead.get("draft/")["questions"][0]["categories"][0]["definition"] == "Glad, on the whole."


def test_a_second_tab_that_is_reloaded_keeps_its_work_and_the_first_ones(visit):
    cast = Cast()
    first, second = visit(cast.lead, "guideline/edit/"), visit(cast.lead, "guideline/edit/")
    second.on("dialog", lambda dialog: dialog.accept())
    first.get_by_label("Text", exact=True).fill("# Rules\nFirst")
    expect(first.locator("#save-state")).to_have_text("Saved")
    second.get_by_label("Text", exact=True).fill("Second\n# Rules")
    expect(second.get_by_role("button", name="Combine their changes")).to_be_visible()

    second.reload(wait_until="commit")

    expect(second.get_by_label("Text", exact=True)).to_have_value("Second\n# Rules\nFirst")


def test_the_print_view_has_a_button_that_prints(cast, visit):
    page = visit(cast.lead, "guideline/revisions/1/print/")
    page.evaluate("() => { window.print = () => (window.printed = true); }")
    page.get_by_role("button", name="Print").click()
    assert page.evaluate("window.printed")
