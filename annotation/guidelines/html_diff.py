"""A word-level diff of two versions of sanitised HTML, marked with `<del>` and `<ins>`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from html import escape, unescape
from itertools import groupby

import regex
from django.utils.functional import cached_property

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
WORD = regex.compile(rf"(?:[\w--[{UNSPACED}]]+|\X)\s*", regex.V1)
TAG_OR_TEXT = regex.compile(r'(<(/?)(\w+)(?:"[^"]*"|[^">])*>\s*)|[^<]+')
EMPTY_ELEMENTS = {"br", "hr"}
MAX_DEPTH = 50
MOST_PAIRS = 1_000_000
"""Matching exactly takes time in proportion to the pairs of items. Past this, difflib skips common items."""
MOST_EQUALS = 10
MATCH_WINDOW = 20


@dataclass(frozen=True)
class Node:
    """An element or, without a `tag`, a word. Both include the space that follows them."""

    start: str
    tag: str = ""
    children: Sequence["Node"] = ()
    end: str = ""

    @cached_property
    def html(self) -> str:
        return self.start + "".join(child.html for child in self.children) + self.end

    @cached_property
    def words(self) -> list[str]:
        if self.tag:
            return [word for child in self.children for word in child.words]
        return [self.start.strip()] if self.start[0].isalnum() else []

    def resembles(self, other: "Node") -> bool:
        """Whether the other element is alike enough to be shown as a rewording of this one."""
        if not self.tag or self.start.strip() != other.start.strip():
            return False
        mine, theirs = set(self.words), set(other.words)
        alike = 3 * len(mine & theirs) >= min(len(mine), len(theirs))
        return alike or len(mine | theirs) <= 2 or self.tag in ("ul", "ol", "tbody", "thead")


def matcher(old: Sequence[str], new: Sequence[str]) -> "SequenceMatcher[str]":
    return SequenceMatcher(None, old, new, autojunk=len(old) * len(new) > MOST_PAIRS)


def parse(html: str) -> list[Node]:
    """The top-level nodes of HTML that we have rendered, in which every element is closed."""
    open_elements: list[tuple[str, list[Node]]] = [("", [])]
    for found in TAG_OR_TEXT.finditer(html):
        markup, closes, tag = found.groups()
        if not markup:
            open_elements[-1][1].extend(Node(escape(word)) for word in WORD.findall(unescape(found[0])))
        elif tag in EMPTY_ELEMENTS:
            open_elements[-1][1].append(Node(markup, tag))
        elif not closes:
            open_elements.append((markup, []))
        else:
            start, children = open_elements.pop()
            too_deep = len(open_elements) > MAX_DEPTH
            open_elements[-1][1].extend(children if too_deep else [Node(start, tag, children, markup)])
    return open_elements[0][1]


def diff_runs(old: Sequence[Node], new: Sequence[Node]) -> Iterator[Sequence[Node] | str]:
    """Each unchanged run as its nodes, and each changed run as marked HTML, in order.

    >>> *_, changed = diff_runs(parse("<p>Threats never count.</p>"), parse("<p>Threats always count.</p>"))
    >>> changed
    '<p>Threats <del>never </del><ins>always </ins>count.</p>'
    """
    before, after = ([node.html.rstrip() for node in nodes] for nodes in (old, new))
    if _too_slow_to_match(before, after):
        yield _marked(old, "del") + _marked(new, "ins")
        return
    for tag, a, b, c, d in matcher(before, after).get_opcodes():
        if tag == "equal":
            # Where words went from the end, only the old version has the space before them.
            yield [
                max(pair, key=lambda node: len(node.html)) for pair in zip(new[c:d], old[a:b], strict=True)
            ]
        else:
            yield "".join(_replaced(old[a:b], new[c:d]))


def _too_slow_to_match(old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether the lists are too long or repetitive: difflib tries each item against all its equals."""
    counts = Counter(new)
    equals = sum(counts[item] for item in old)
    return equals > MOST_EQUALS * (len(old) + len(new)) or len(old) * len(new) > 100 * MOST_PAIRS


def as_html(run: Sequence[Node] | str) -> str:
    return run if isinstance(run, str) else "".join(node.html for node in run)


def _replaced(old: Sequence[Node], new: Sequence[Node]) -> Iterator[str]:
    deleted: list[Node] = []
    for node in old:
        place = next((at for at, other in enumerate(new[:MATCH_WINDOW]) if node.resembles(other)), None)
        if place is None:
            deleted.append(node)
        else:
            yield _marked(deleted, "del") + _marked(new[:place], "ins") + _reworded(node, new[place])
            deleted, new = [], new[place + 1 :]
    yield _marked(deleted, "del") + _marked(new, "ins")


def _reworded(old: Node, new: Node) -> str:
    if new.tag == "tr" and len(old.children) == len(new.children):
        inner = map(_reworded, old.children, new.children)  # Or cells would slip out of their columns.
    else:
        inner = map(as_html, diff_runs(old.children, new.children))
    return new.start + "".join(inner) + new.end


def _marked(nodes: Sequence[Node], mark: str) -> str:
    """The nodes' HTML with `mark` around their words only, which is valid in lists and tables too."""
    parts = []
    for are_elements, run in groupby(nodes, key=lambda node: bool(node.tag)):
        if are_elements:
            parts += [node.start + _marked(node.children, mark) + node.end for node in run]
        else:
            parts.append(f"<{mark}>{as_html(list(run))}</{mark}>")
    return "".join(parts)
