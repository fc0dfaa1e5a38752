"""Drawing relations, and keeping them in step with their spans."""

from playwright.sync_api import expect

from tests.live import assert_accessible
from tests.relations.study import ANNA, BOTH, LINKS, NAMES, TEXT, ULM, link, span

MARK_ALL = ["ArrowRight", "1", *["ArrowRight"] * 3, "2", *["ArrowRight"] * 3, "2"]


def listed(page):
    return (
        page.get_by_role("list", name="Relations", exact=True)
        .get_by_role("button", name="→")
        .filter(has_text="→")
    )


def marked_desk(open_desk, text=TEXT, questions=(NAMES, LINKS), **browser):
    """With Anna, Rome and Ulm marked, and the keys at the relations."""
    desk = open_desk({"d": text}, questions, **browser)
    desk.press(*MARK_ALL)
    expect(desk.text.locator("mark")).to_have_text(["Anna", "Rome", "Ulm"])
    desk.press("Enter")
    return desk


def test_relations_are_drawn_changed_and_removed_by_keyboard(open_desk):
    desk = marked_desk(open_desk)
    desk.press("ArrowRight", "Space", "ArrowRight", "1", "ArrowLeft", "Space", "ArrowRight", "1")
    expect(listed(desk.page)).to_have_text(["Anna lives_in → Rome", "Ulm lives_in → Anna"])
    expect(desk.page.locator(".arc text")).to_have_text(["lives_in"] * 2)
    desk.press(",", "v", "2", ".", "Delete")
    expect(listed(desk.page)).to_have_text(["Anna visits → Ulm"])
    assert_accessible(desk.page)
    desk.press("Control+z")
    expect(listed(desk.page)).to_have_count(2)
    desk.page.reload()
    expect(listed(desk.page)).to_have_count(2)
    desk.press("Control+Enter")
    expect(desk.text).to_be_hidden()
    assert desk.saved() == [("d", BOTH)]


def test_relations_follow_their_spans_and_come_back_with_them(open_desk):
    desk = marked_desk(open_desk, TEXT.replace("lives", "l\U0001d422ves"))
    page = desk.page
    desk.drag(desk.centre("Anna"), desk.centre("Rome"))
    desk.press("1")
    for word in ("Anna", "Ulm"):
        page.mouse.click(*desk.centre(word))
    page.get_by_role("button", name="visits").click()
    expect(listed(page)).to_have_count(2)

    desk.press("ArrowUp", ".", "Delete")
    expect(listed(page)).to_have_count(0)
    expect(page.get_by_text("Removed “Anna” and its 2 relations.").first).to_be_visible()
    page.get_by_role("button", name="Undo").first.click()
    expect(listed(page)).to_have_count(2)

    page.mouse.click(*desk.centre("Ulm"))
    desk.press("1")
    desk.drag(desk.centre("in", "in Rome"), desk.centre("Rome"))
    desk.press("2")
    page.get_by_role("button", name="Remove Rome place").click()
    expect(listed(page)).to_have_text(["Anna lives_in → in Rome", "Anna visits → Ulm"])
    desk.press("Control+Enter")
    expect(desk.text).to_be_hidden()
    wider, person = span(11, 18, "place"), ULM | {"category": "person"}
    links = [link(ANNA, "lives_in", wider), link(ANNA, "visits", person)]
    assert desk.saved() == [("d", {"names": [ANNA, wider, person], "links": links})]


def test_two_taps_make_a_relation_of_the_only_category(open_desk):
    phone = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
    desk = marked_desk(open_desk, questions=[NAMES, LINKS | {"categories": ["visits"]}], **phone)
    for word in ("Anna", "Ulm"):
        desk.page.touchscreen.tap(*desk.centre(word))
    expect(listed(desk.page)).to_have_text(["Anna visits → Ulm"])


def test_without_two_spans_there_is_nothing_to_answer(open_desk):
    desk = open_desk({"d": TEXT}, [NAMES, LINKS])
    desk.press("ArrowRight", "1", "Enter")
    expect(desk.text).to_be_hidden()
    assert desk.saved() == [("d", {"names": [ANNA], "links": []})]


def test_in_a_chapter_only_the_lines_with_a_relation_make_room_for_arcs(open_desk):
    desk = marked_desk(open_desk, TEXT + "\nNothing happened that day." * 200)
    expect(desk.text.locator(".under-arcs")).to_have_count(0)
    desk.press("ArrowRight", "Space", "ArrowRight", "1")
    expect(desk.text.locator(".under-arcs")).to_have_text(["Anna", "Rome"])
    expect(desk.page.locator(".arc text")).to_have_text(["lives_in"])
    desk.press(",", "Delete")
    expect(desk.text.locator(".under-arcs")).to_have_count(0)
