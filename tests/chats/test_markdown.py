import re

import pytest

from annotation.web.texts import render_text
from tests.cast import ALL_TYPES, TONE

SPANS = ALL_TYPES[-1]
REPLY = "# Plan\n\n**Bold**\nnext line\n\n```html\n<b>code</b>\n```\n\n| a | b |\n|---|--:|\n| 1 | 2 |"


def rendered(text):
    return render_text(text, markdown=True)


def test_markdown_has_code_blocks_tables_and_line_breaks():
    html = rendered(REPLY)
    assert ">Plan</h2>" in html
    assert "<strong>Bold</strong><br>" in html
    assert "<pre><code>&lt;b&gt;code&lt;/b&gt;" in html
    assert 'class="align-right">2</td>' in html


@pytest.mark.parametrize(
    ("text", "visible"),
    [
        ("<script>alert(1)</script>", "&lt;script&gt;alert(1)&lt;/script&gt;"),
        ("<!-- aside --> <think>Hm</think>", "&lt;!-- aside --&gt; &lt;think&gt;Hm"),
        ("[a](javascript:alert(1))", "[a](javascript:alert(1))"),
        ("[a](/projects/study/)", "[a](/projects/study/)"),
        ("![a](data:image/png;base64,AAAA)", "![a](data:image/png;base64,AAAA)"),
        ("See [1].\n\n[1]: https://example.org/source", "[1]: https://example.org/source"),
        (">" * 60 + " deep", "deep"),
        ("| a |\n|---|\n| 1 | beyond |", "beyond"),
        pytest.param("|a" * 250 + "\n" + "|-" * 250 + "\nx" * 250, "|a|a", id="sparse table"),
        (" \n", "Empty"),
    ],
)
def test_nothing_in_a_text_acts_or_goes_missing(text, visible):
    html = rendered(text)
    assert visible in html
    assert set(re.findall(r"<(\w+)", html)) <= {"div", "p"}


def test_an_image_is_a_link_that_opens_elsewhere():
    html = rendered('![A "cat"](https://example.org/cat.png)')
    assert "<img" not in html
    assert 'href="https://example.org/cat.png" target="_blank" rel="noopener noreferrer">[Image: A' in html


def test_a_project_shows_markdown_once_it_is_switched_on(cast):
    (document,) = cast.add_documents({"d": REPLY})
    cast.open_round()
    assert "html" not in cast.ana.post("rounds/1/next/")["next"]
    cast.lead.submit("settings/", name="Study", markdown="on")
    assert cast.ana.get("")["markdown"] is True

    shown = cast.ana.post("rounds/1/next/")["next"]
    assert (shown["text"], shown["html"]) == (REPLY, rendered(REPLY))
    for person, tone in ((cast.ana, "pos"), (cast.ben, "neg")):
        person.post("rounds/1/labels/", document="d", answers={"tone": tone})
    assert cast.ana.get("work/1/labels/")["results"][0]["html"] == rendered(REPLY)
    for page in (f"documents/{document.pk}/", f"adjudication/{document.pk}/"):
        assert rendered(REPLY) in cast.lead.page(page)


def test_spans_and_markdown_are_refused_in_either_order(make_cast):
    def refusal(answer):
        return [(error["field"], error["code"]) for error in answer["errors"]]

    lead = make_cast([TONE, SPANS]).lead
    assert refusal(lead.patch("", 400, markdown=True)) == [("markdown", "spans_in_markdown")]
    assert "marks spans" in lead.submit("settings/", name="Study", markdown="on")
    assert lead.get("")["markdown"] is False

    new = {"name": "Chats", "slug": "chats", "markdown": True}
    refused = [("questions", "spans_in_markdown")]
    assert refusal(lead.post("/api/v1/projects/", 400, **new, questions=[SPANS])) == refused
    lead.post("/api/v1/projects/", **new, questions=[TONE])
    assert refusal(lead.post("/api/v1/projects/chats/revisions/", 400, questions=[TONE, SPANS])) == refused


def test_code_without_a_fence_keeps_its_stars_and_indentation():
    html = rendered("def f(i):\n    return i*4 + (i)*2 + i**2 + i**3\n\n- *One*\n  **item**")
    assert "<br>\n&nbsp;&nbsp;&nbsp;&nbsp;return i*4 + (i)*2 + i**2 + i**3" in html
    assert "<em>One</em><br>\n<strong>item</strong>" in html


def test_bold_initials_are_bold():
    assert "<strong>N</strong>atural <strong>L</strong>anguage" in rendered("**N**atural **L**anguage")
    assert "x**y**2 + z**2" in rendered("x**y**2 + z**2")
