"""Labels as arrays. The database joins each column into one string, so Python never handles a row."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, cycle
from operator import getitem
from typing import Any, Self, TypeVar

import msgspec
import numpy as np
from django.db.models import Aggregate, BigIntegerField, Expression, F, QuerySet, TextField
from django.db.models.functions import Cast, Coalesce, Least, Length
from msgspec.structs import astuple
from numpy.typing import NDArray

from annotation.documents.models import Document
from annotation.files.writers import batched
from annotation.labels.models import Label
from annotation.question_types import Value
from evaluation.scoring.answers import Answers

T = TypeVar("T")

DOCUMENTS_AT_ONCE = 5_000
MILLISECONDS = Cast(Least(Coalesce("seconds", -1.0), 1e9) * 1000, BigIntegerField())
"""A label's time as an integer, which is negative if it has none."""


class Lines(Aggregate):
    """A column's values, a line each, without the nulls. Those of one query are all in the same order."""

    output_field = TextField()
    template = "STRING_AGG((%(expressions)s)::text, CHR(10))"

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template="GROUP_CONCAT(%(expressions)s, CHAR(10))")


def line_chunks(labels: QuerySet[Any], *columns: Expression | F) -> Iterator[list[str]]:
    """The columns' `Lines`, for a chunk of documents at a time."""
    documents, end = labels.order_by("document").values_list("document", flat=True), 0
    while (start := documents.filter(document__gte=end).first()) is not None:
        end = start + DOCUMENTS_AT_ONCE
        some = labels.filter(document__gte=start, document__lt=end)
        texts = some.aggregate(**{f"column{n}": Lines(column) for n, column in enumerate(columns)})
        yield [text or "" for text in texts.values()]


def _integers(texts: list[str]) -> NDArray[np.int64]:
    return np.stack([np.fromstring(text, np.int64, sep="\n") for text in texts])


def load_integers(labels: QuerySet[Any], *columns: Expression | F) -> NDArray[np.int64]:
    """Columns × labels, of columns that hold no nulls. Other rows that have a `document` will do too."""
    return np.hstack([_integers([""] * len(columns)), *map(_integers, line_chunks(labels, *columns))])


def text_lengths(documents: list[int]) -> list[int]:
    """In code points, as the offsets of spans count them."""
    lengths: dict[int, int] = {}
    for some in batched(documents, DOCUMENTS_AT_ONCE):
        lengths.update(Document.with_staged.filter(pk__in=some).values_list("pk", Length("text")))
    return [lengths.get(document, 0) for document in documents]


@dataclass(frozen=True)
class LabelTable:
    """Labels, with their answers to some questions."""

    columns: dict[str, NDArray[np.int64]]
    """The labels' `document` and `annotator`, and any further fields that were asked for."""
    codes: dict[str, NDArray[np.int32]]
    """By question: the place of each label's answer in `values`, or −1 if it has none."""
    values: dict[str, Sequence[Value]]

    def take(self, rows: NDArray[Any]) -> Self:
        """Some of the labels, given as a mask or as their positions."""
        columns = {name: column[rows] for name, column in self.columns.items()}
        return type(self)(columns, {key: codes[rows] for key, codes in self.codes.items()}, self.values)

    def answers(self, key: str, over: str = "") -> Answers:
        """The answers to a question and, if it is `over` another, to that too."""
        codes, underlying = self.codes[key].astype(np.int64), self.answers(over) if over else None
        answers = Answers(
            self.columns["document"],
            self.columns["annotator"],
            codes,
            self.values[key],
            text_lengths,
            underlying,
        )
        return answers if (codes >= 0).all() else answers.where(codes >= 0)


def _answers_decoder(keys: Sequence[str]) -> msgspec.json.Decoder[Any]:
    """Splits a label's answers by question. Each stays JSON, so that equal ones are decoded only once."""
    null = msgspec.Raw(b"null")
    fields = [(f"q{n}", msgspec.Raw, msgspec.field(name=key, default=null)) for n, key in enumerate(keys)]
    return msgspec.json.Decoder(msgspec.defstruct("RawAnswers", fields, gc=False))


def load_table(labels: QuerySet[Any], keys: Sequence[str], *fields: str) -> LabelTable:
    """Reads the labels once for all these questions. `fields` are further integer fields to load.

    Labels come by document and annotator, and values by their first use. Otherwise the database's order of
    rows would reach the random draws, and the same labels could give another interval.
    """
    names = ["document", "annotator", *fields]
    decoder = _answers_decoder(keys)
    texts = [defaultdict[bytes, int](count().__next__) for _ in keys]
    integers, numbered = [_integers([""] * len(names))], [np.empty((len(keys), 0), np.int32)]
    for answers, *others in line_chunks(labels, F("answers"), *map(F, names)):
        integers.append(_integers(others))
        # Labels with equal answers to all questions are of one kind, which is parsed once.
        kinds = defaultdict[str, int](count().__next__)
        kind = np.fromiter(map(kinds.__getitem__, answers.split("\n") if answers else ()), np.int64)
        cells = map(bytes, chain.from_iterable(map(astuple, map(decoder.decode, kinds))))
        numbers = np.fromiter(map(getitem, cycle(texts), cells), np.int32)
        numbered.append(numbers.reshape(len(kinds), len(keys))[kind].T)

    columns = np.hstack(integers)
    order = np.lexsort(columns[::-1])
    codes, values = {}, {}
    for key, seen, unordered in zip(keys, texts, np.hstack(numbered), strict=True):
        column, used = by_first_use(unordered[order], list(seen))
        decoded = enumerate(map(msgspec.json.decode, used))
        distinct = Answers.of((number, 0, value) for number, value in decoded if value is not None)
        places = np.full(len(seen), -1, np.int32)
        places[distinct.documents] = distinct.codes
        codes[key], values[key] = places[column], distinct.values
    return LabelTable(dict(zip(names, columns[:, order], strict=True)), codes, values)


def by_first_use(codes: NDArray[Any], values: Sequence[T]) -> tuple[NDArray[np.int64], list[T]]:
    """The codes and their values, numbered anew in the order in which they first occur.

    >>> by_first_use(np.array([2, 0, 2, 1]), ["a", "b", "c"])
    (array([0, 1, 0, 2]), ['c', 'a', 'b'])
    """
    first = np.full(len(values), len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    order = np.argsort(first)
    return np.argsort(order)[codes], [values[place] for place in order.tolist()]


def load_answers(labels: QuerySet[Label], question_key: str, over: str = "") -> Answers:
    """The labels' answers to a question."""
    return load_table(labels, [question_key, over] if over else [question_key]).answers(question_key, over)
