"""A text cut at the edges of its marked spans, since these may overlap and HTML's elements may not."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from annotation.question_types import Part

AROUND = 70
"""The characters that an excerpt has on either side of a span."""
SPACE = re.compile(r"\s+")


def segments(text: str, parts: Sequence[Part]) -> Iterator[tuple[str, list[Part]]]:
    """Each piece of the text with the parts that cover it, the innermost last.

    >>> parts = [Part("city", 0, (0, 8)), Part("duke", 1, (4, 8))]
    >>> [(piece, len(over)) for piece, over in segments("New York", parts)]
    [('New ', 1), ('York', 2)]
    """
    marks = dict.fromkeys(mark for part in parts for mark in part.marks)
    waiting = sorted(((p.span, p) for p in marks if p.span), key=lambda p: (-p[0][0], p[0][1]))
    edges = sorted({0, len(text), *(edge for span, _ in waiting for edge in span)})
    covering: list[tuple[tuple[int, int], Part]] = []
    for start, end in pairwise(edges):
        while waiting and waiting[-1][0][0] == start:
            covering.append(waiting.pop())
        covering = [entry for entry in covering if entry[0][1] > start]
        yield text[start:end], [part for _, part in covering]


def excerpt_segments(text: str, parts: Sequence[Part], most: int) -> Iterator[tuple[str, list[Part]]]:
    """`segments` of `most` characters at most. A longer text gives a line for each place that is marked.

    Without marks, it gives its start.
    """
    if len(text) <= most:
        yield from segments(text, parts)
        return
    spans = {mark: mark.span for part in parts for mark in part.marks if mark.span}
    if not spans:
        yield text[:most] + "…", []
    for number, (start, end) in enumerate(_places(text, sorted(spans.values()), most)):
        within = [
            replace(mark, span=(max(first, start) - start, min(last, end) - start))
            for mark, (first, last) in spans.items()
            if first < end and start < last
        ]
        yield ("\n\n" if number else "") + ("… " if start else ""), []
        yield from ((SPACE.sub(" ", piece), over) for piece, over in segments(text[start:end], within))
        yield " …" if end < len(text) else "", []


def _places(text: str, spans: Sequence[tuple[int, int]], most: int) -> Iterator[tuple[int, int]]:
    """The sorted spans with the words around them, joined where they meet, as far as they fit in `most`."""
    joined: list[list[int]] = []
    for start, end in spans:
        if joined and start - joined[-1][1] <= 2 * AROUND:
            joined[-1][1] = max(joined[-1][1], end)
        else:
            joined.append([start, end])
    used = 0
    for first, last in joined:
        start, end = max(first - AROUND, 0), min(last + AROUND, len(text))
        if start and (space := SPACE.search(text, start, first)):
            start = space.end()
        if end < len(text):
            end = max((space.start() for space in SPACE.finditer(text, last, end)), default=end)
        if used and used + end - start > most:
            return
        yield start, min(end, start + most)
        used += end - start
