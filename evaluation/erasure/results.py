"""What an erasure is asked to do, and what it touches. No result holds a name or a text that is erased."""

from dataclasses import dataclass
from datetime import datetime
from typing import Generic, TypeVar

from django.db import models

from annotation.results import Inline

T = TypeVar("T")


class Labels(models.TextChoices):
    KEEP = "keep", "Keep them, under a pseudonym"
    DELETE = "delete", "Delete them"


@dataclass(frozen=True)
class PersonChoices:
    labels: Labels = Labels.KEEP
    mentions: bool = True
    """Whether the name is also replaced where people have typed it, as in the guideline."""

    @property
    def keeps_labels(self) -> bool:
        return self.labels == Labels.KEEP


@dataclass(frozen=True)
class TouchedBackups:
    """No backup is changed. Those that were made between these times still hold what is erased."""

    first_at: datetime
    last_at: datetime
    files: list[str]
    """Those of them that are in the data folder."""


@dataclass(frozen=True)
class Touched:
    revisions: list[int]
    """Those of the guideline that lose an example, a quotation or the name."""
    gold_versions: list[int] | None
    """They keep their values. Null while gold is hidden from you."""
    releases: list[int] | None
    """They are deleted. Null while gold is hidden from you."""


@dataclass(frozen=True)
class PersonInProject:
    project: str
    """Its slug."""
    pseudonym: str
    labels: int
    rounds: list[int]
    touched: Inline[Touched]


@dataclass(frozen=True)
class PersonErasure:
    labels_kept: bool
    person: Inline[PersonInProject]
    backups: TouchedBackups


@dataclass(frozen=True)
class AccountErasure:
    labels_kept: bool
    projects: list[PersonInProject]
    only_lead_of: list[str]
    """The slugs of the projects that have no other lead, and get `new_lead`."""
    backups: TouchedBackups


@dataclass(frozen=True)
class DocumentErasure:
    documents: int
    """Those that were chosen."""
    copies: int
    """The further ones that have one of their texts, and are erased too."""
    new_ids: int
    """How many get a new id, as theirs was made from the text."""
    touched: Inline[Touched]
    backups: TouchedBackups


@dataclass(frozen=True)
class ErasurePreview(Generic[T]):
    confirm: str
    """What to send as `confirm`."""
    erasure: Inline[T]
