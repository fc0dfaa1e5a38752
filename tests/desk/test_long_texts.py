import pytest
from playwright.sync_api import expect

from tests.cast import ALL_TYPES, TONE

WINDOWS = [(1440, 900), (1280, 620), (1024, 640), (700, 384), (360, 700), (320, 568)]
SPANS, HEAT = ALL_TYPES[4], ALL_TYPES[3]


def text_of(words):
    return "\n".join(" ".join(f"w{n}" for n in range(start, start + 50)) for start in range(0, words, 50))


@pytest.mark.parametrize(
    "questions", [*([one] for one in ALL_TYPES), ALL_TYPES], ids=lambda all: f"{all[0]['key']}{len(all)}"
)
def test_text_and_answers_are_both_in_view_at_any_length(open_desk, questions):
    desk = open_desk({f"d{words}": text_of(words) for words in (400, 1000, 20_000)}, questions)
    page, answers = desk.page, desk.page.locator("#answers")
    for _ in range(3):
        for width, height in WINDOWS:
            page.set_viewport_size({"width": width, "height": height})
            expect(page.locator("#side")).to_be_visible(visible=width > 896)
            for part in (page.locator("#document"), answers, page.get_by_role("button", name="Skip")):
                expect(part).to_be_in_viewport(ratio=0.99)
            expect(answers.locator("button, input").first).to_be_in_viewport(ratio=0.99)
            assert page.locator("#document").bounding_box()["height"] > height / 3
            assert page.evaluate("document.documentElement.scrollWidth") == width
            if len(questions) == 1 and height > 600:
                assert answers.evaluate("all => all.scrollHeight - all.clientHeight") <= 1
        shown = desk.text.text_content()
        desk.press("s", "x", "Enter")
        page.wait_for_function(
            "shown => text.hidden || text.textContent != shown || !empty.hidden", arg=shown
        )


def test_several_questions_stand_beside_the_text_where_there_is_room(open_desk):
    page = open_desk({"d": text_of(1000)}, ALL_TYPES, viewport={"width": 1440, "height": 900}).page
    text, answers = (page.locator(part).bounding_box() for part in ("#document", "#answers"))
    assert text["x"] + text["width"] <= answers["x"]
    assert min(text["height"], answers["height"]) > 700


@pytest.mark.parametrize("questions", [[TONE], [HEAT, TONE]])
def test_a_long_text_is_read_by_keyboard_alone(open_desk, questions):
    desk = open_desk({"d": text_of(1000)}, questions)
    document = desk.page.locator("#document")

    def turn(key):
        """A frame for each key, since a piece of the text gets its true height when it is painted."""
        for _ in range(30):
            desk.press(key)
            desk.page.evaluate(
                "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
            )

    turn("PageDown")
    assert document.evaluate("text => text.scrollHeight - text.scrollTop - text.clientHeight") < 1
    turn("PageUp")
    assert document.evaluate("text => text.scrollTop") == 0


def test_marking_by_keyboard_goes_on_from_the_page_in_view(open_desk):
    desk = open_desk({"d": text_of(1000)}, [SPANS])
    desk.press("ArrowRight", "1", "PageDown", "PageDown")
    scrolled = desk.page.locator("#document").evaluate("text => text.scrollTop")
    desk.press("ArrowRight", "2", "Enter")
    ((_, answers),) = desk.saved()
    first, second = answers["names"]
    assert scrolled > 0
    assert first["start"] == 0
    assert 400 < second["start"] < 3000


def test_a_phone_keeps_line_breaks_and_wraps_long_names(visit, make_cast):
    cast = make_cast()
    cast.add_documents({"d": "One line\nand another"})
    cast.open_round(["ana", "lea"], name="an_unbroken_name_" * 5)
    cast.lead.post("rounds/1/labels/", document="d", answers={"tone": "pos"})
    page = visit(cast.lead, "/", viewport={"width": 320, "height": 568})
    for path in ("/", "work/", "rounds/", "rounds/1/", "rounds/1/delete/", "gold/new/"):
        page.goto(cast.lead.url(path))
        assert page.evaluate("document.documentElement.scrollWidth") == 320, path
    for path in ("work/1/labels/", "rounds/1/labels/", "documents/"):
        page.goto(cast.lead.url(path))
        assert page.locator(".reading").inner_text() == "One line\nand another", path
