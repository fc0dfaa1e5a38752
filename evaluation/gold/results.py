"""A gold version as the API gives it."""

from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any, Self, TypedDict, TypeVar

from annotation.projects.models import Member
from annotation.projects.roles import Permission
from annotation.results import Inline
from evaluation.gold.models import GoldVersion
from evaluation.gold.queries import on_void_labels
from evaluation.gold.recipes import Recipe
from evaluation.scoring.consensus.results import ClassSize

T = TypeVar("T")


def from_row(kind: type[T], row: object, **given: Any) -> T:
    """A result dataclass whose fields are `given`, or else the row's attributes of the same names."""
    copied = {field.name: getattr(row, field.name) for field in fields(kind) if field.name not in given}  # type: ignore[arg-type]
    return kind(**copied, **given)


class AnnotatorReliability(TypedDict):
    """An annotator's accuracy, as Dawid–Skene estimates it."""

    annotator: str
    labels: int
    accuracy: float


@dataclass(frozen=True)
class VersionDetails:
    """The fields that modellers don't get, since sealed labels might be worked out from them."""

    fingerprint: str
    """Equal for equal ids, texts and labels."""
    recipe: Recipe | None
    outcomes: dict[str, int]
    """Its documents by source, and those left out by reason."""
    balance: list[ClassSize]
    reliability: list[AnnotatorReliability]
    notes: list[str]
    labels_erased: bool
    """Whether some of the labels behind it have been erased with their annotator. Its values stay."""
    on_void_labels: int
    """Its documents whose gold was made from a label that has been voided since."""


@dataclass(frozen=True)
class VersionSummary:
    number: int
    question: str
    revision: int
    strategy: str
    """That of its recipe, or `imported`."""
    size: int
    assisted: int
    """Its documents that have an assisted label. Runs aren't scored on them."""
    unresolved: int
    dropped: int
    not_asked: int
    """The documents on which the gold of an earlier question doesn't call for this one."""
    created_at: datetime
    handed_out_at: datetime | None
    """When a lead gave modellers its labels."""
    details: Inline[VersionDetails | None]

    @classmethod
    def of(cls, version: GoldVersion, member: Member) -> Self:
        details = None
        if member.may(Permission.REVIEW):
            details = from_row(VersionDetails, version, on_void_labels=len(on_void_labels(version)))
        question, revision = version.question_key, version.revision.number
        return from_row(cls, version, question=question, revision=revision, details=details)


@dataclass(frozen=True)
class BuiltVersions:
    versions: list[VersionSummary]
    """In the order of the questions. One in which nothing has changed keeps its number."""
    without_labels: list[str]
    """The keys of the questions that got no version, since these rounds have no labels for them."""
