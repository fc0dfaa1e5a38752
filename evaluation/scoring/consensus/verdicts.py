"""The words in which gold is asked for, and in which it comes back."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TypeAlias, TypedDict

from annotation.question_types import Value


class Strategy(StrEnum):
    MAJORITY = "majority"
    EXPERT = "expert"
    DISCARD = "discard"
    DAWID_SKENE = "dawid_skene"


class Outcome(StrEnum):
    """What became of a document: the source of its gold label, or why it has none."""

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


Votes: TypeAlias = tuple[tuple[Value, int], ...]
"""A document's distinct answers, each with the number of people who gave it, the commonest first."""


@dataclass(frozen=True, slots=True)
class Verdict:
    outcome: Outcome
    votes: Votes
    value: Value | None = None
    """`None` for a document that is left out."""
    support: float | None = None
    """The share of the votes behind the value or, where annotators were weighed, its probability."""


class ClassSize(TypedDict):
    name: str
    documents: int


@dataclass(frozen=True)
class Reliability:
    annotator: int
    labels: int
    accuracy: float


@dataclass(frozen=True)
class Gold:
    verdicts: dict[int, Verdict]
    """By document."""
    reliability: tuple[Reliability, ...] = ()
