"""Reading spans from a file, whose offsets are checked against the text and may count something else."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from annotation.errors import Ambiguous, Invalid, Reading, quote
from annotation.question_types.categorical import CategoryReader
from annotation.question_types.columns import Column, RowDocument
from annotation.question_types.offsets import (
    COUNTINGS,
    SLIGHT_DIFFERENCES,
    Counting,
    Range,
    composed,
    cuts_a_word,
    respaced,
    to_code_points,
)
from annotation.question_types.span_shapes import WrittenSpan, same_words, written_spans

if TYPE_CHECKING:
    from annotation.question_types.spans import Span, Spans

RIVALS: dict[Counting, tuple[Counting, ...]] = {
    "code_points": ("utf16", "crlf_once", "composed"),
    "utf16": ("graphemes", "code_points"),
}
"""For the counting that a format usually has, those that its files turn out to have instead."""
BEFORE_DECOMPOSING: dict[Counting, Counting] = {"code_points": "composed", "utf16": "utf16_composed"}


class SpanReader(CategoryReader):
    """Reads spans. Their own texts settle what the offsets count; word boundaries only raise a doubt."""

    question: "Spans"

    def __init__(self, question: "Spans", column: Column) -> None:
        super().__init__(question, column)
        self.counting: Counting = column.chosen.offsets or column.usual.offsets or "code_points"
        self._proven: set[Counting] = set()
        self._misfits: Counter[Counting] = Counter()
        self._doubts: dict[Counting, Ambiguous] = {}

    def parse(self, cell: object) -> list["Span"]:
        return self.question.clean(self.as_written(written_spans(cell)), None)

    def read(self, cell: object, document: RowDocument) -> list["Span"]:
        return self.question.clean(self.in_document(written_spans(cell), document), None)

    def as_written(self, spans: Sequence[WrittenSpan]) -> list["Span"]:
        """The spans in the order given, with their categories' keys."""
        return self._keyed(spans, [(span.start, span.end) for span in spans])

    def in_document(self, spans: Sequence[WrittenSpan], document: RowDocument) -> list["Span"]:
        """As `as_written`, with offsets that count the code points of the document's text."""
        if not spans or not (stored := document.text):
            return self.as_written(spans)
        text = document.text_in_row or stored
        ranges = [_trimmed(at, span, text) for at, span in zip(self._locate(spans, text), spans, strict=True)]
        moved = respaced(ranges, text, stored)
        if moved is None:
            raise Invalid(
                f"The spans are on another text than the document’s: {quote(stored)}.", code="other_text"
            )
        if moved != ranges and not all(span.text for span in spans):
            if composed(text) != stored:
                message = f"The text differs from the document’s only in {SLIGHT_DIFFERENCES}"
                raise Invalid(f"{message}, but that moves the spans.", code="other_text")
            rival = BEFORE_DECOMPOSING.get(self.counting)
            if rival and not self.column.chosen.offsets and (others := _ranges(spans, text, rival)):
                raise _doubt(text, {self.counting: ranges, rival: others})
        return self._keyed(spans, moved)

    def finish(self) -> None:
        for counting in sorted(self._doubts, key=lambda counting: (self._misfits[counting], counting)):
            own, rival = self._misfits[self.counting], self._misfits[counting]
            # Our own convention stands unless the text speaks against it. Other tools have settings.
            likely = rival <= own if self.column.usual.offsets else 2 * rival < own
            if counting in self._proven or (counting in RIVALS[self.counting] and likely):
                raise self._doubts[counting]

    def _keyed(self, spans: Sequence[WrittenSpan], ranges: Sequence[Range]) -> list["Span"]:
        keys = (self.key(span.category) for span in spans)
        return [{"start": a, "end": b, "category": key} for (a, b), key in zip(ranges, keys, strict=True)]

    def _locate(self, spans: Sequence[WrittenSpan], text: str) -> list[Range]:
        own = _ranges(spans, text, self.counting)
        quoted = any(span.text for span in spans)
        if not self.column.chosen.offsets and quoted and own is None:
            return self._by_own_text(spans, text)
        if not (self.column.chosen.offsets or quoted) and (not text.isascii() or "\r\n" in text):
            self._weigh_rivals(spans, text, own)
        if own is None:
            raise _misplaced(spans, text, self.counting)
        return own

    def _by_own_text(self, spans: Sequence[WrittenSpan], text: str) -> list[Range]:
        fitting = {counting: found for counting in COUNTINGS if (found := _ranges(spans, text, counting))}
        if not fitting:
            raise _misplaced(spans, text, self.counting)
        counting, ranges = next(iter(fitting.items()))
        for other, others in fitting.items():
            if any(end <= a or b <= start for (start, end), (a, b) in zip(ranges, others, strict=True)):
                raise _doubt(text, {counting: ranges, other: others})
        self._proven.add(counting)
        self.column.note(f"Answers whose offsets count {COUNTINGS[counting]}, as their spans’ texts show")
        return ranges

    def _weigh_rivals(self, spans: Sequence[WrittenSpan], text: str, own: list[Range] | None) -> None:
        readings = {self.counting: own}
        for counting in {*RIVALS[self.counting], *self._proven}:
            readings[counting] = _ranges(spans, text, counting)
            if readings[counting] not in (None, own) and counting not in self._doubts:
                self._doubts[counting] = _doubt(text, {self.counting: own, counting: readings[counting]})
        if any(ranges != own for ranges in readings.values()):
            for counting, ranges in readings.items():
                self._misfits[counting] += (
                    sum(cuts_a_word(text, *r) for r in ranges) if ranges else len(spans)
                )


def _trimmed(place: Range, span: WrittenSpan, text: str) -> Range:
    """Without the space before it, if its own text has none: some tokenisers count that into a word."""
    start, end = place
    if span.text and not span.text[0].isspace():
        start = end - len(text[start:end].lstrip() or text[start:end])
    return start, end


def _ranges(spans: Sequence[WrittenSpan], text: str, counting: Counting) -> list[Range] | None:
    """Where the spans lie if their offsets count this, or `None` if they can't."""
    ranges = to_code_points([(span.start, span.end) for span in spans], text, counting)
    fits = ranges and all(
        0 <= start < end <= len(text) and (span.text is None or same_words(span.text, text[start:end]))
        for span, (start, end) in zip(spans, ranges, strict=True)
    )
    return ranges if fits else None


def _misplaced(spans: Sequence[WrittenSpan], text: str, counting: Counting) -> Invalid:
    everywhere = to_code_points([(span.start, span.end) for span in spans], text, counting)
    if everywhere is None:
        return Invalid("A span starts or ends in the middle of a character.", code="span_outside_text")
    for span, (start, end) in zip(spans, everywhere, strict=True):
        name = f"The span from {span.start} to {span.end}"
        if not 0 <= start < end:
            return Invalid(f"{name} covers no part of the text.", code="span_outside_text")
        if end > len(text):
            return Invalid(f"{name} is past the text's end at {len(text)}.", code="span_outside_text")
        if span.text and not same_words(span.text, text[start:end]):
            message = (
                f"{name} says that it is {quote(span.text)}, but the text has {quote(text[start:end])} there."
            )
            return Invalid(message, code="span_contradicts_text")
    raise AssertionError("The spans fit the text.")


def _doubt(text: str, readings: dict[Counting, list[Range] | None]) -> Ambiguous:
    first, second = (ranges or [] for ranges in readings.values())
    place = next((n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b), 0)

    def meaning(counting: Counting, ranges: list[Range] | None) -> str:
        marked = (
            f"a span is {quote(text[slice(*ranges[place])])}" if ranges else "a span doesn’t fit its text"
        )
        return f"They count {COUNTINGS[counting]}, and {marked}"

    options = (Reading(counting, meaning(counting, ranges)) for counting, ranges in readings.items())
    return Ambiguous("What do the offsets of the spans count?", "offsets", *options)
