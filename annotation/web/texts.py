"""A document's text or chat as HTML. Unlike a guideline's Markdown, none of it may go missing."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import nh3
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, newline
from markdown_it.token import Token

from annotation.files.chats import AFTER_ROLE, BETWEEN_TURNS, Message
from annotation.web.markdown import ATTRIBUTES, fit_into_page

DEEPEST = 40
"""The parser drops what is nested more deeply, so such a text is shown plain."""
LONGEST = 100_000
"""A longer text is shown plain, since an annotator's save would wait for it to be parsed."""
MOST_CELLS = 50_000
"""The parser fills short rows up, so a few lines under a wide header can make millions of cells."""
ADDRESS = re.compile(r"(?i)https?://|mailto:")
CELL_BORDER = re.compile(r"(?<!\\)\|")
TIMES = re.compile(r"(?<=[A-Za-z0-9)\]])(?<!(?<![\w)\]])\*\*[A-Za-z])\*+(?=[A-Za-z0-9(])")
"""Stars within a word or a formula, but for those that end a bold initial, as in `**N**atural`."""
ALLOWED = ATTRIBUTES | {"div": {"class", "tabindex"}, "th": {"class"}, "td": {"class"}}


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        """Any other link stays text: a relative one would lead to a page of ours."""
        return ADDRESS.match(url) is not None


def _image(renderer: Any, tokens: Sequence[Token], place: int, *_: object) -> str:
    """A link, since the pages load nothing from other hosts."""
    image = tokens[place]
    name = f"Image: {image.content}" if image.content else "Image"
    return f'<a href="{escape(image.attrs["src"])}">[{escape(name)}]</a>'


def _times(state: StateInline, silent: bool) -> bool:
    """The stars of `2*3*4` stay, where CommonMark would make it 234."""
    if not (stars := TIMES.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.pending += stars[0]
    state.pos = stars.end()
    return True


def _indented_newline(state: StateInline, silent: bool) -> bool:
    """Code that isn't fenced keeps its indentation."""
    start = state.pos
    if not newline(state, silent):
        return False
    if not silent:
        state.pending += "\N{NO-BREAK SPACE}" * len(state.src[start + 1 : state.pos].expandtabs(4))
    return True


# A reference's definition, such as a list of sources, would be shown nowhere.
parser = _Parser("commonmark", {"html": False, "breaks": True, "maxNesting": DEEPEST})
parser.enable(["table", "strikethrough"]).disable("reference")
parser.inline.ruler.before("emphasis", "times", _times)
parser.inline.ruler.at("newline", _indented_newline)
parser.add_render_rule("image", _image)
parser.add_render_rule("table_open", lambda *_: '<div class="wide" tabindex="0"><table>')
parser.add_render_rule("table_close", lambda *_: "</table></div>")


def render_text(text: str, *, markdown: bool) -> SafeString:
    """One text as an element, for a container of the class `reading`.

    >>> render_text("<b>*a*", markdown=False)
    '<div class="verbatim" dir="auto">&lt;b&gt;*a*</div>'
    """
    return _rendered(text, markdown) if text.strip() else mark_safe('<div class="hint">Empty</div>')


def render_chat(messages: Sequence[Message], *, markdown: bool) -> SafeString:
    """Without Markdown, the elements hold just the transcript, so that spans can be marked in them."""
    turns = (
        (
            " from-user" if message["role"].lower() == "user" else "",
            message["role"] + AFTER_ROLE,
            _rendered(message["content"], markdown),
            BETWEEN_TURNS if number < len(messages) else "",
        )
        for number, message in enumerate(messages, 1)
    )
    items = format_html_join("", '<li class="turn{}"><bdi class="role">{}</bdi>{}{}</li>', turns)
    return format_html('<ol class="chat">{}</ol>', items)


def _rendered(text: str, markdown: bool) -> SafeString:
    if markdown and len(text) <= LONGEST and (html := _from_markdown(text)):
        return format_html('<div class="prose">{}</div>', html)
    return format_html('<div class="verbatim" dir="auto">{}</div>', text)


@lru_cache(maxsize=128)  # The desk is sent each upcoming document several times.
def _from_markdown(text: str) -> SafeString | None:
    lines = re.split(r"\r\n?|\n", text)
    if len(lines) * max(line.count("|") for line in lines) > MOST_CELLS:
        return None
    tokens = parser.parse(text)
    if _loses_text(lines, tokens):
        return None
    fit_into_page(tokens, top_level=2)
    for token in tokens:
        if alignment := token.attrs.pop("style", None):
            token.attrSet("class", str(alignment).removeprefix("text-").replace(":", "-"))
    html = parser.renderer.render(tokens, parser.options, {})
    return mark_safe(
        nh3.clean(html, attributes=ALLOWED, set_tag_attribute_values={"a": {"target": "_blank"}})
    )


def _loses_text(lines: Sequence[str], tokens: Sequence[Token]) -> bool:
    """Whether something is nested too deeply, or a table's row has more cells than its header."""
    width = 0
    for token in tokens:
        if token.level >= DEEPEST - 1:
            return True
        if token.type == "tr_open" and token.map and not width:
            width = _cells_in(lines[token.map[0]])
        elif token.type == "tr_open" and token.map and _cells_in(lines[token.map[0]]) > width:
            return True
        elif token.type == "table_close":
            width = 0
    return False


def _cells_in(row: str) -> int:
    return len(CELL_BORDER.split(row.strip("> \t").removeprefix("|").removesuffix("|")))
