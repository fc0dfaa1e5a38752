from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypedDict

from annotation.errors import Invalid, quote
from annotation.question_types.base import Part, setting
from annotation.question_types.categorical import Categorical
from annotation.question_types.cells import structure_in

SHAPE = 'a list such as [{"start": 0, "end": 4, "category": "…"}]'


class Span(TypedDict):
    start: int
    end: int
    category: str


def in_order(spans: Iterable[tuple[int, int, str]]) -> list[Span]:
    return [{"start": start, "end": end, "category": key} for start, end, key in sorted(set(spans))]


def as_objects(cell: object) -> object:
    """A cell's spans, also where they are triples or name their category `label`, as other tools have it."""
    cell = structure_in(cell)
    return list(map(_as_object, cell)) if isinstance(cell, list) else cell


def _as_object(span: object) -> object:
    match span:
        case (
            {"start": start, "end": end, "category": category}
            | {"start": start, "end": end, "label": category}
            | [start, end, category]
        ):
            text = {"text": span["text"]} if isinstance(span, dict) and "text" in span else {}
            return {"start": _whole(start), "end": _whole(end), "category": category, **text}
    return span


def _check_end(span: object) -> None:
    """Some tools give the place of a span's last character, which shows where they also give its text."""
    match span:
        case {"text": str(text), "start": int(start), "end": int(end)} if (
            len(text.strip()) == end - start + 1
        ):
            raise Invalid(
                f"The span from {start} to {end} is one character shorter than its text {quote(text)}. "
                "`end` must be the place after its last character."
            )


def _whole(offset: object) -> object:
    return int(offset) if isinstance(offset, float) and offset.is_integer() else offset


@dataclass(frozen=True, kw_only=True)
class Spans(Categorical):
    """The value is a sorted list of spans, which may overlap. Offsets are half-open and count code points."""

    type = "spans"
    title = "Spans"
    description = "Annotators mark stretches of the text, and give each a category."
    may_be_empty = True
    marks_text = True

    snap: bool = setting(True, "Snap to words", "A selection grows to cover whole words.")

    @classmethod
    def suits(cls, column: str, cells: Sequence[str]) -> bool:
        return any(map(cls.mentions, cells))

    @classmethod
    def mentions(cls, cell: str) -> list[str]:
        spans = as_objects(cell)
        if not isinstance(spans, list):
            return []
        return [str(span["category"]) for span in spans if isinstance(span, dict) and "category" in span]

    def clean(self, value: object, *, length: int) -> list[Span]:
        return self._spans(value, length, self.exact_key)

    def read(self, cell: object, *, length: int) -> list[Span]:
        spans = as_objects(cell)
        for span in spans if isinstance(spans, list) else ():
            _check_end(span)
        return self._spans(spans, length, self.closest_key)

    def _spans(self, value: object, length: int, key_of: Callable[[object], str]) -> list[Span]:
        if not isinstance(value, list):
            raise Invalid(f"Spans must be {SHAPE}, not {quote(value)}.")
        spans = []
        for span in value:
            match span:
                case {"start": int(start), "end": int(end), "category": category}:
                    if not 0 <= start < end:
                        raise Invalid(f"The span from {start} to {end} covers no part of the text.")
                    if end > length:
                        raise Invalid(f"The span from {start} to {end} is past the text's end at {length}.")
                    spans.append((int(start), int(end), key_of(category)))
                case _:
                    raise Invalid(f"{quote(span)} needs a whole `start` and `end`, and a `category`.")
        return in_order(spans)

    def parts(self, value: list[Span]) -> list[Part]:
        return [self.part(span["category"], (span["start"], span["end"])) for span in value]

    def keys_in(self, value: list[Span]) -> list[str]:
        return [span["category"] for span in value]

    def rekey(self, value: list[Span], keys: Mapping[str, str]) -> list[Span]:
        return in_order((span["start"], span["end"], keys[span["category"]]) for span in value)
