"""A list of tokens with a list of tags in each row, as Hugging Face's datasets have them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from annotation.errors import Ambiguous, Invalid, Reading, quote
from annotation.files.findings import Findings
from annotation.files.source import Source
from annotation.files.table import Row, Table
from annotation.names import fold
from annotation.question_types.cells import list_in
from annotation.question_types.offsets import respaced
from annotation.question_types.tags import OUTSIDE, split_tag, tagged_spans

TOKENS = ("tokens", "words")
USUAL_TAGS = ("ner_tags", "tags", "labels", "label")
ROWS_SAMPLED = 200
OPENED_INSIDE = "Entities that start with I- instead of B-"


def spans_on(tokens: Sequence[str], tags: Sequence[str], text: str) -> tuple[str, list[Any], list[int]]:
    """A text, its spans, and the places of the tokens whose tags opened a span from the inside.

    It is the given `text` if the tokens make that up, and otherwise the tokens with spaces between them.
    """
    joined = " ".join(tokens)
    starts = [0, *accumulate(len(token) + 1 for token in tokens)]
    spans = tagged_spans(tags)
    ranges = [(starts[span.first], starts[span.last + 1] - 1) for span in spans]
    if (moved := respaced(ranges, joined, text)) is None:
        text, moved = joined, ranges
    return (
        text,
        [
            {"start": start, "end": end, "category": span.category, "text": text[start:end]}
            for span, (start, end) in zip(spans, moved, strict=True)
        ],
        [span.first for span in spans if span.opened_inside],
    )


def with_tags_as_spans(table: Table, source: Source) -> Table:
    """The table with a text in place of its tokens, and spans in place of its tags, if it has those."""
    tokens_at = next((at for at, name in enumerate(table.columns) if fold(name) in TOKENS), None)
    if tokens_at is None or table.answer_columns:
        return table
    sample = table.head(ROWS_SAMPLED)
    if not any(_listed(cells[tokens_at]) for cells in sample):
        return table
    names = dict(enumerate(source.options.tags))
    places, numbered = _tag_columns(table, sample, tokens_at, source)
    text_at = table.find("text")
    columns = [
        name if at != tokens_at or text_at is not None else "text" for at, name in enumerate(table.columns)
    ]

    def rows(findings: Findings) -> Iterator[Row]:
        for number, row in table.rows(findings):
            cells, tokens = list(row), _listed(row[tokens_at]) or []
            given = "" if text_at is None else str(row[text_at] or "")
            cells[tokens_at if text_at is None else text_at] = given or " ".join(tokens)
            try:
                for at in places:
                    cells[at], inside = _spans(tokens, _listed(row[at]), names, given)
                    for _ in inside:
                        findings.tally(number, OPENED_INSIDE)
            except Invalid as error:
                findings.refuse(number, error)
            else:
                yield number, cells

    answer_columns = [columns[at] for at in places]
    return replace(table, columns=columns, rows=rows, answer_columns=answer_columns, numbered_tags=numbered)


def _listed(cell: object) -> list[str] | None:
    if isinstance(cell, list):
        return None if None in cell else list(map(str, cell))
    return list_in(cell) if isinstance(cell, str) else None


def _tag_columns(
    table: Table, sample: list[Sequence[Any]], tokens_at: int, source: Source
) -> tuple[list[int], bool]:
    """The places of the columns with tags for spans, and whether those are numbers that need their names."""
    named, numbered = [], []
    for at in set(range(len(table.columns))) - {tokens_at}:
        lists = [(_listed(cells[at]), _listed(cells[tokens_at]) or []) for cells in sample]
        if 2 * sum(tags is not None and len(tags) == len(tokens) for tags, tokens in lists) > len(lists):
            tags = {tag for tags, _ in lists for tag in tags or ()}
            if all(tag.isdecimal() for tag in tags):
                numbered.append(at)
            elif tags.intersection(OUTSIDE) or all(map(split_tag, tags)):
                named.append(at)
    if named or not numbered or not source.for_answers:
        return sorted(named), False
    wanted = [*map(fold, source.options.answers.values()), *USUAL_TAGS]
    folded = {fold(table.columns[at]): at for at in numbered}
    places = [folded[name] for name in wanted if name in folded][:1] or sorted(numbered)
    if len(places) > 1:
        key = source.questions[0].key if source.questions else "label"
        readings = (Reading({key: table.columns[at]}, quote(table.columns[at])) for at in places)
        raise Ambiguous("Which column has the tags of the spans?", "answers", *readings)
    return places, True


def _spans(
    tokens: list[str], tags: list[str] | None, names: dict[int, str], text: str
) -> tuple[Any, list[int]]:
    if tags is None:
        return None, []
    if len(tags) != len(tokens):
        raise Invalid(f"There are {len(tokens):,} tokens, and {len(tags):,} tags.", code="wrong_tags")
    if tags and all(tag.isdecimal() for tag in tags):
        if unnamed := [tag for tag in tags if len(tag) > 9 or int(tag) not in names]:
            cause = f"The tag {quote(unnamed[0])} has no name." if names else "The tags are numbers."
            raise Invalid(
                f"{cause} List the names of all in the option `tags`, "
                'from 0 up, as in ["O", "B-PER", "I-PER"].',
                code="wrong_tags",
            )
        tags = [names[int(tag)] for tag in tags]
    found, spans, inside = spans_on(tokens, tags, text)
    if text and found != text:
        raise Invalid(f"The tokens don’t make up the text {quote(text)}.", code="other_text")
    return spans, inside
