"""What agreement reports hold. Annotators and documents are the integers that `Answers` had."""

from dataclasses import dataclass
from typing import TypeAlias

from evaluation.stats.estimate import Estimate
from evaluation.stats.planning import Verdict, verdict

Figures: TypeAlias = dict[str, Estimate]
"""By their keys in `MEASURES`, the most important first."""

FEW_SHARED_DOCUMENTS = 20


@dataclass(frozen=True)
class Summary:
    documents: int
    """Those with two or more answers. The others are left out of every figure."""
    labels: int
    annotators: int
    headline: str
    mean: str
    """The key of the figure that is the mean over pairs of annotators."""
    figures: Figures
    notes: list[str]
    single_documents: int
    disputed: int


@dataclass(frozen=True)
class Pair:
    a: int
    b: int
    documents: int
    figures: Figures
    observed: float | None
    expected: float | None


@dataclass(frozen=True)
class Pairs:
    measures: list[str]
    listed: list[Pair]
    unlisted: int
    """How many pairs, those with the fewest shared documents, were too many to list."""
    undefined: int
    """How many pairs have no figure, and so no part in the mean."""


@dataclass(frozen=True)
class CategoryAgreement:
    key: str
    name: str
    position: int
    documents: int
    """Those on which anyone used it."""
    uses: int
    disputed: int
    """The documents on which annotators differ over it."""
    figures: Figures


@dataclass(frozen=True)
class Heading:
    """What a part of an answer is filed under: a category, a range of numbers, or no counterpart."""

    number: int
    name: str
    position: int | None = None
    """The category's place in the question, if it is one."""


@dataclass(frozen=True)
class Confusion:
    first: Heading
    second: Heading
    documents: int
    share: float
    """Its share of all disagreement."""

    @property
    def code(self) -> str:
        return f"{self.first.number}-{self.second.number}"


@dataclass(frozen=True)
class TableCell:
    row: int
    column: int
    count: int

    @property
    def code(self) -> str:
        return f"{self.row}-{self.column}"


@dataclass(frozen=True)
class PairTable:
    """What `b` (columns) answered where `a` (rows) did. Cells name their headings by number."""

    pair: Pair
    rows: list[Heading]
    columns: list[Heading]
    cells: list[TableCell]
    caption: str
    working: list[str]
    """How the figure follows from the table, step by step."""


@dataclass(frozen=True)
class Habit:
    """One annotator's uses of a heading per answer, and the others' on the same documents."""

    heading: Heading
    own: float
    others: float


@dataclass(frozen=True)
class AnnotatorAgreement:
    annotator: int
    documents: int
    lone_answers: int
    """On how many disputed documents nobody else gave their answer."""
    with_others: Estimate
    """The weighted mean of their pairs' figures."""
    without: Estimate
    """The headline figure among the others."""
    habits: list[Habit]


@dataclass(frozen=True)
class GroupAgreement:
    value: str
    documents: int
    disputed: int
    figures: Figures

    @property
    def name(self) -> str:
        return self.value or "(no value)"


@dataclass(frozen=True)
class CategoryChange:
    key: str
    name: str
    position: int
    before: float | None
    after: float | None
    change: Estimate

    @property
    def verdict(self) -> Verdict | None:
        return verdict(self.change)


@dataclass(frozen=True)
class Change:
    """This round's figures less another's."""

    headline: Estimate
    mean: Estimate
    categories: list[CategoryChange]
    shared_documents: int
