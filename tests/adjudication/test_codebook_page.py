from playwright.sync_api import expect

from annotation.jobs.tasks import inline_jobs
from tests.adjudication.test_codebook_decisions import CRIME, FIRE, FLOOD, NO
from tests.adjudication.test_decision_page import SPLIT, path_of
from tests.cast import CODEBOOK, TONE, Cast
from tests.live import assert_accessible, assert_accessible_without_widgets

POS = {"tone": "pos"}
TABLE = {
    "d0": {"ana": FLOOD | POS | {"why": "Water everywhere"}, "ben": FIRE | POS, "cy": NO | POS},
    "d1": {"ana": NO | POS, "ben": CRIME | POS},
}


class Expert:
    def __init__(self, visit, key="d0", query="", table=TABLE):
        with inline_jobs():
            self.cast = Cast([*CODEBOOK, TONE])
            self.cast.add_labels(table)
            self.cast.expert.page("adjudication/")
        self.page = visit(self.cast.expert, path_of(self.cast, key) + query)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def sees(self, *names, active=None):
        expect(self.page.locator(".question-head b:visible")).to_have_text(list(names))
        expect(self.page.locator(".question-head[aria-expanded=true] b")).to_have_text(
            [active] if active else []
        )

    def decided(self):
        made = self.cast.project.adjudications.not_undone()
        return {(one.document.key, one.question_key): one.value for one in made}


def test_a_document_whose_widgets_cannot_be_fetched_takes_no_answer_of_the_one_before(visit):
    with inline_jobs():
        cast = Cast()
        cast.add_labels({"d0": SPLIT})
        cast.lead.post("revisions/", summary="More", questions=[TONE, {"key": "heat", "type": "numeric"}])
        cast.add_labels({"d1": {who: {"tone": tone, "heat": 1} for who, tone in SPLIT.items()}})
        cast.expert.page("adjudication/")
    page = visit(cast.expert, path_of(cast, "d0"))
    page.route("**/widgets/numeric*", lambda route: route.abort())
    page.get_by_role("button", name="neu").click()
    expect(page.get_by_role("alert")).to_contain_text("Reload the page")
    page.get_by_role("button", name="Decide").press("Enter")
    assert [one.document.key for one in cast.project.adjudications.all()] == ["d0"]


def test_the_page_is_accessible_while_it_loads(visit):
    assert_accessible_without_widgets(Expert(visit).page)


def test_a_document_is_decided_by_keys_kept_through_a_reload_and_undone_whole(visit):
    eve = Expert(visit)
    eve.sees("relevant", active="relevant")
    expect(eve.page.get_by_text("Water everywhere")).to_be_visible()
    eve.press("Enter")
    expect(eve.page.get_by_role("alert")).to_contain_text("needs an answer")
    eve.press("1")
    eve.sees("relevant", "topic", active="topic")
    expect(eve.page.get_by_text("Not asked: cy").first).to_be_visible()
    eve.press("m", *"Smoke", "Enter", "a")
    eve.sees("relevant", "topic", "severity", active="severity")
    eve.page.reload()
    eve.sees("relevant", "topic", "severity", active="severity")
    eve.press("ArrowUp", "ArrowUp", "2")
    eve.sees("relevant")
    eve.press("ArrowUp", "1", "Enter", "2")
    eve.sees("relevant", "topic", "severity")
    assert eve.decided() == {}
    eve.press("Enter")
    expect(eve.page.locator("h1")).to_contain_text("d1 1 waiting")
    assert eve.decided() == {("d0", "relevant"): "yes", ("d0", "topic"): "fire", ("d0", "severity"): "mid"}
    assert eve.cast.project.adjudications.get(reason="Smoke").question_key == "topic"

    eve.sees("relevant", active="relevant")
    eve.press("u")
    eve.sees("relevant", "topic", "severity", active="relevant")
    assert eve.decided() == {}
    expect(eve.page.locator(".question-answer:visible")).to_have_text(
        ["yes", "nature › fire", "mid"], use_inner_text=True
    )


def test_an_agreed_question_is_unfolded_and_overruled_and_a_document_discarded(visit):
    eve = Expert(visit, "d1")
    eve.sees("relevant", active="relevant")
    eve.press("1")
    eve.sees("relevant", "topic")
    eve.press("f")
    eve.sees("relevant", "topic", "tone")
    eve.press("ArrowUp", "2", "f")
    eve.sees("relevant", "topic", "tone")
    eve.press("Enter")
    expect(eve.page.locator("h1")).to_contain_text("d0")
    eve.sees("relevant", active="relevant")
    eve.press("d")
    expect(eve.page.get_by_text("Nothing waits for an expert")).to_be_visible()
    discarded = {("d0", "relevant"): None, ("d0", "tone"): None}
    assert eve.decided() == {("d1", "relevant"): "yes", ("d1", "tone"): "neg"} | discarded


def test_in_one_questions_queue_a_key_decides_unless_it_asks_a_follow_up_anew(visit):
    table = TABLE | {"d2": {"ana": NO | POS, "ben": NO | POS}}
    eve = Expert(visit, "d2", "?question=relevant", table)
    eve.sees("relevant", active="relevant")
    eve.press("1")
    eve.sees("relevant", "topic", active="topic")
    eve.press("x")
    expect(eve.page.locator("h1")).to_contain_text("d1")
    eve.sees("relevant", active="relevant")
    eve.press("2")
    expect(eve.page.locator("h1")).to_contain_text("d0")
    assert eve.decided() == {("d2", "relevant"): "yes", ("d2", "topic"): None, ("d1", "relevant"): "no"}


def test_the_page_is_accessible_and_fits_a_narrow_screen(visit):
    eve = Expert(visit)
    eve.sees("relevant", active="relevant")
    eve.press("1", "f", "ArrowDown")
    assert_accessible(eve.page)
    eve.page.set_viewport_size({"width": 320, "height": 640})
    assert eve.page.evaluate("document.documentElement.scrollWidth") == 320
