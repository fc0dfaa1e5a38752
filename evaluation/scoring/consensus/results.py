"""The strategies for building gold, and their results."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TypeAlias, TypedDict

from annotation.question_types import Value

AMONG_LABELS = "With so many categories, Dawid–Skene chose only among the labels that a document was given."


class Strategy(StrEnum):
    MAJORITY = "majority"
    EXPERT = "expert"
    DISCARD = "discard"
    DAWID_SKENE = "dawid_skene"


class Outcome(StrEnum):
    """The source of a document's gold label, or the reason why it has none."""

    SINGLE = "single"
    UNANIMOUS = "unanimous"
    MAJORITY = "majority"
    DAWID_SKENE = "dawid_skene"
    EXPERT = "expert"
    IMPORTED = "imported"

    UNRESOLVED = "unresolved"
    DISPUTED = "disputed"
    DISCARDED = "discarded"
    TOO_FEW_LABELS = "too_few_labels"
    WITHDRAWN = "withdrawn"
    NOT_ASKED = "not_asked"
    UNANSWERED = "unanswered"


Votes: TypeAlias = tuple[tuple[Value, int], ...]
"""A document's distinct answers, each with the number of people who gave it, the commonest first."""


@dataclass(frozen=True, slots=True)
class Resolution:
    """The gold value of one document, or the reason why it has none."""

    outcome: Outcome
    votes: Votes
    value: Value | None = None
    """`None` for a document that is left out."""
    support: float | None = None
    """The share of the votes behind the value or, where annotators were weighed, its probability."""


class ClassSize(TypedDict):
    """The number of documents in a category, in a range of numbers, or with the empty answer."""

    name: str
    documents: int


@dataclass(frozen=True)
class Reliability:
    """An annotator's accuracy, as Dawid–Skene estimates it."""

    annotator: int
    labels: int
    accuracy: float


@dataclass(frozen=True)
class ConsensusResult:
    resolutions: dict[int, Resolution]
    """By document."""
    reliability: tuple[Reliability, ...] = ()
    notes: tuple[str, ...] = ()
    """What a paper should say of the method."""

    def gold_values(self) -> dict[int, Value]:
        """The gold value of each document that has one."""
        return {document: one.value for document, one in self.resolutions.items() if one.value is not None}
