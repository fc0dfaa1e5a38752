from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypedDict

from annotation.errors import Invalid, quote
from annotation.question_types.base import AnswerContext, Part, Value, setting
from annotation.question_types.categorical import Categorical
from annotation.question_types.quotations import QUOTATION, locate, strict_object
from annotation.question_types.span_reader import SpanReader
from annotation.question_types.span_shapes import SHAPE, written_spans


class Span(TypedDict):
    start: int
    end: int
    category: str


def in_order(triples: Iterable[tuple[int, int, str]]) -> list[Span]:
    return [{"start": start, "end": end, "category": key} for start, end, key in sorted(set(triples))]


@dataclass(frozen=True, kw_only=True)
class Spans(Categorical):
    """The value is a sorted list of spans, which may overlap. Offsets are half-open and count code points."""

    type = "spans"
    title = "Spans"
    description = "Annotators mark stretches of the text, and give each a category."
    may_be_empty = True
    file_formats = {"conll": "CoNLL", "brat.zip": "brat"}
    reader_class = SpanReader

    snap: bool = setting(True, "Snap to words", "A selection grows to cover whole words.")

    @classmethod
    def suits(cls, name: str, cells: Sequence[str]) -> bool:
        return any(map(cls.mentions, cells))

    @classmethod
    def mentions(cls, cell: str) -> list[str]:
        with suppress(Invalid):
            return [str(span.category) for span in written_spans(cell)]
        return []

    def clean(self, value: object, context: AnswerContext | None) -> list[Span]:
        if not isinstance(value, list):
            raise Invalid(f"Spans must be {SHAPE}, not {quote(value)}.", code="not_spans")
        triples = []
        for span in value:
            match span:
                case {"start": int(start), "end": int(end), "category": category}:
                    if not 0 <= start < end:
                        message = f"The span from {start} to {end} covers no part of the text."
                        raise Invalid(message, code="span_outside_text")
                    if context and end > len(context.text):
                        message = (
                            f"The span from {start} to {end} is past the text's end at {len(context.text)}."
                        )
                        raise Invalid(message, code="span_outside_text")
                    triples.append((int(start), int(end), self.exact_key(category)))
                case _:
                    message = f"{quote(span)} needs a whole `start` and `end`, and a `category`."
                    raise Invalid(message, code="not_spans")
        return in_order(triples)

    @property
    def model_schema(self) -> dict[str, Any]:
        span = {"quote": {"type": "string"}, "occurrence": {"type": "integer"}, "category": self.key_schema}
        return {"type": "array", "items": strict_object(span)}

    @property
    def model_format(self) -> str:
        return (
            f"a list that has {QUOTATION} for each stretch of the text to mark, or [] if there is none. "
            '"quote" is its words, copied exactly. "occurrence" is 1 for the first place where the text has '
            'those words, 2 for the second, and so on. "category" is the key of a category.'
        )

    def from_model(self, answer: object, context: AnswerContext) -> list[Span]:
        if not isinstance(answer, list):
            raise Invalid(f"{quote(answer)} is no list of quotations.", code="not_spans")
        return self.clean([self.quoted_span(one, context.text) for one in answer], context)

    def quoted_span(self, quotation: object, text: str) -> Span:
        match quotation:
            case {"quote": str(words), "category": category, **rest}:
                start, end = locate(words, rest.get("occurrence"), text)
                return {"start": start, "end": end, "category": self.model_key(category)}
        raise Invalid(f"{quote(quotation)} needs a `quote` and a `category`.", code="not_spans")

    def check_markdown(self) -> None:
        raise Invalid(
            f"The question {quote(self.name)} marks spans, which count the characters of a text as it is "
            "written. So the project's settings can't also show texts as Markdown.",
            code="spans_in_markdown",
        )

    def parts(self, value: list[Span]) -> list[Part]:
        return [self.part(span["category"], (span["start"], span["end"])) for span in value]

    def lacking(self, value: list[Span], other: list[Span]) -> list[Span]:
        theirs = {(span["start"], span["end"], span["category"]) for span in other}
        return [span for span in value if (span["start"], span["end"], span["category"]) not in theirs]

    def marks(self, value: list[Span], underlying: Value | None = None) -> tuple[list[Span], list[Value]]:
        return value, []

    def stand_in(self, text: str) -> str:
        return "█" * len(text)

    def keys_in(self, value: list[Span]) -> list[str]:
        return [span["category"] for span in value]

    def rekey(self, value: list[Span], keys: Mapping[str, str]) -> list[Span]:
        return in_order((span["start"], span["end"], keys[span["category"]]) for span in value)
