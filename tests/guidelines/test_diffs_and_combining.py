from hypothesis import given
from hypothesis import strategies as st

from annotation.guidelines.combining import combine, combine_lines
from annotation.guidelines.content import Content, read_outlines
from annotation.guidelines.diffs import passages, word_diff

texts = st.text("ab ,\n\t猫🙂e\u0301", max_size=30)
lines = st.lists(st.sampled_from(["a", "b", "c", "d", ""]), max_size=8)


def changed(old, new):
    return [(piece.kind, piece.text.strip()) for piece in word_diff(old, new) if piece.kind != "same"]


def content(*categories, text="", **settings):
    question = {"key": "q", "type": "single_label", "categories": list(categories), **settings}
    return Content(text, read_outlines([question]))


@given(texts, texts)
def test_a_diff_holds_all_of_both_texts(old, new):
    pieces = word_diff(old, new)
    for text, absent in ((old, "added"), (new, "removed")):
        rebuilt = "".join(piece.text for piece in pieces if piece.kind != absent)
        assert "".join(rebuilt.split()) == "".join(text.split())


def test_words_change_whole_and_unspaced_scripts_by_the_character():
    assert changed("a cafe\u0301 here", "a cafes here") == [("removed", "cafe\u0301"), ("added", "cafes")]
    assert changed("我喜欢猫", "我喜欢狗") == [("removed", "猫"), ("added", "狗")]


def test_unchanged_paragraphs_are_set_apart():
    assert [p.changed for p in passages("One\n\nTwo\n\nThree", "One\n\n2\n\nThree")] == [False, True, False]
    assert passages("One\r\ntwo\r\n", "One\ntwo") == []


@given(lines, lines, lines)
def test_combining_loses_no_new_line(base, mine, theirs):
    assert {*mine, *theirs} - {*base, ""} <= set(combine_lines(base, mine, theirs))
    assert combine_lines(base, mine, base) == combine_lines(base, base, mine) == mine
    assert combine_lines(base, mine, mine) == mine


def test_where_both_rewrote_a_line_both_wordings_stay():
    base, mine, theirs = (content(text=f"Top\n{line}\nEnd") for line in ("Old", "Mine", "Theirs"))
    assert combine(base, mine, theirs).guideline == "Top\nMine\nTheirs\nEnd"


def test_changes_to_categories_combine():
    base = content("a", "b", "c", "d")
    mine = content({"key": "a", "name": "Mine"}, "b", {"name": "x"}, optional=True)
    a, c = {"key": "a", "name": "Theirs", "definition": "A."}, {"key": "c", "name": "c", "definition": "C."}
    theirs = content("b", a, c, "d", {"name": "y"})
    both = a | {"name": "Mine / Theirs"}
    assert combine(base, mine, theirs) == content("b", both, c, {"name": "y"}, {"name": "x"}, optional=True)
