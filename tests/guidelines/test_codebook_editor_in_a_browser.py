from playwright.sync_api import expect

from annotation.guidelines.queries import key_mapping
from annotation.projects.models import Project
from annotation.question_types import Condition
from tests.cast import CODEBOOK, Cast, Person
from tests.guidelines.test_editor_in_a_browser import ASK, choose
from tests.guidelines.test_importing_codebooks import AS_KEPT
from tests.live import assert_accessible


def card(page, number):
    return page.get_by_role("group", name=f"Question {number}", exact=True)


def act(question, action):
    question.locator(".question-head summary").click()
    question.get_by_role("button", name=action).click()


def publish(page):
    page.get_by_role("button", name="Review and publish").click()
    page.get_by_label("What changed, and why?").fill("Tidied.")
    page.get_by_role("button", name="Publish", exact=True).click()
    expect(page.get_by_text("Revision 2 is published")).to_be_visible()


def test_a_follow_up_and_a_tree_are_made_without_keys_and_survive_renaming(visit):
    page = visit(Person("nina"), "/new-project/")
    page.get_by_label("Project name").fill("News")
    expect(page.get_by_label("Section")).to_be_hidden()
    page.get_by_label(ASK).fill("Topic")
    page.get_by_label("Name of category 1").focus()
    page.keyboard.type("Natur\nCrime")
    choose(page, 1, "Add a category under it")
    page.keyboard.type("Flood\nFire")
    page.get_by_role("button", name="Add a question").click()
    first, second = card(page, 1), card(page, 2)
    second.get_by_label(ASK).fill("Where?")
    second.get_by_label("Kind of answer").select_option(label="Free text")
    second.get_by_label("Section").fill("Details")
    second.get_by_label("When is it asked?").select_option(label="Only after some answers to 1. Topic")
    expect(second).to_contain_text("Choose the answers to “1. Topic”")
    second.get_by_label("Natur (any)").check()
    first.get_by_label("Name of category 1").fill("Nature")
    first.get_by_label(ASK).fill("Main topic")
    expect(second.get_by_label("Nature (any)")).to_be_checked()
    assert_accessible(page)

    with page.expect_navigation():
        page.get_by_role("button", name="Create the project").click()

    topic, where = Project.objects.get(slug="news").revisions.get().questions.values()
    tree = [(category.key, category.parent) for category in topic.tree]
    assert tree == [("Nature", None), ("Flood", "Nature"), ("Fire", "Nature"), ("Crime", None)]
    assert (where.type, where.section) == ("text", "Details")
    assert where.ask_if == Condition("main_topic", ("Nature",))


def test_the_editor_says_what_a_change_does_to_follow_ups(visit):
    cast = Cast(CODEBOOK)
    page, asked = visit(cast.lead, "guideline/edit/"), []
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.accept()))
    expect(card(page, 3)).to_contain_text("Scale · 3 categories · if 2 is nature")
    expect(page.get_by_label(ASK)).to_have_count(0)
    page.get_by_role("button", name="Unfold all").click()

    act(card(page, 1), "Retire")
    expect(card(page, 1)).to_contain_text("The question that it follows up on is gone")
    assert "when to ask “2. topic”" in asked[0]
    page.get_by_role("button", name="Bring back").click()
    act(card(page, 3), "Move up")
    expect(card(page, 2)).to_contain_text("It must come after “3. topic”")
    act(card(page, 2), "Move down")

    topic = card(page, 2)
    choose(topic, 4, "Move under another")
    expect(page.locator("#nest")).to_contain_text("More answers will lead to “3. severity”")
    page.get_by_role("button", name="Cancel").click()
    choose(topic, 4, "Add a category under it")
    page.keyboard.type("Theft\nOther crime")
    topic.get_by_role("button", name="Count them for another").click()
    page.get_by_label("Into").select_option("crime › Other crime")
    page.get_by_role("button", name="Merge", exact=True).click()
    choose(topic, 1, "Retire")
    expect(card(page, 3)).to_contain_text("if 2 is flood or fire")
    expect(page.locator("#save-state")).to_have_text("Saved")
    publish(page)

    old, new = cast.project.revisions.all()
    assert list(new.questions) == list(old.questions)
    assert new.question("severity").ask_if == Condition("topic", ("flood", "fire"))
    assert key_mapping("topic", old, new) == {"flood": "flood", "fire": "fire", "crime": "Other crime"}


def test_a_pasted_codebook_starts_a_project(visit):
    page = visit(Person("nina"), "/new-project/")
    page.get_by_label("Project name").fill("News")
    page.get_by_role("button", name="Import a codebook").click()
    pasted, use = page.get_by_label("Paste it"), page.get_by_role("button", name="Use these questions")
    pasted.fill(AS_KEPT.replace("= yes", "= yep"))
    expect(page.locator("#import")).to_contain_text("Row 4 In the condition")
    expect(use).to_be_disabled()
    pasted.fill(AS_KEPT)
    expect(page.locator("#import")).to_contain_text("4 questions with 8 categories")
    assert_accessible(page)
    use.click()
    expect(card(page, 3)).to_contain_text("if 2 is Flood or Fire")

    with page.expect_navigation():
        page.get_by_role("button", name="Create the project").click()

    questions = Project.objects.get(slug="news").revisions.get().questions
    assert questions["harm"].ask_if == Condition("topic", ("Flood", "Fire"))
