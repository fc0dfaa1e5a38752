"""What a lead chooses for a round, and the values that a round stores of it."""

import hashlib
import math
from dataclasses import dataclass, field
from typing import TypeAlias

from django.db import models

from annotation.results import Internal, Omittable

PASS_MARK, CHECK_SHARE, LARGEST_CHECK_SHARE = 0.8, 0.1, 0.5
BLIND_SHARE, LARGEST_BLIND_SHARE = 0.3, 0.9


class SampleSource(models.TextChoices):
    ALL = "all", "All documents"
    UNLABELLED = "unlabelled", "Documents that nobody has labelled"
    ROUND = "round", "The same documents as an earlier round"
    DISPUTED = "disputed", "The disputed documents of an earlier round"
    SELECTION = "selection", "A list of ids"


class Order(models.TextChoices):
    """In which order a round gives its documents."""

    SHUFFLED = "shuffled", "At random"
    READING = "reading", "In reading order, text by text"
    LISTED = "listed", "As they were imported or listed"


FROM_A_ROUND = (SampleSource.ROUND, SampleSource.DISPUTED)
OF_THE_CORPUS = (SampleSource.ALL, SampleSource.UNLABELLED)
Filter: TypeAlias = dict[str, str | list[str]]


@dataclass(frozen=True)
class Sample:
    """How a round's documents are chosen. Without a `size`, all that the source has are taken."""

    source: SampleSource = SampleSource.ALL
    round: int | None = None
    size: int | None = None
    seed: int = 0
    stratify_by: str = ""
    ids: Internal[list[str] | None] = None
    """A round doesn't store them: every save reads its row, and its places say which documents it has."""
    filter: Omittable[Filter | None] = None
    """The search that made a selection. Annotators, and whoever is blind to its documents, don't get it."""
    by_run: Omittable[int | None] = None
    """The run from each of whose predicted categories as many were drawn at random."""
    least_sure_of: Omittable[int | None] = None
    """The run that was least sure of them. They are no random sample."""


@dataclass(frozen=True)
class Practice:
    gold: list[int]
    pass_mark: float = PASS_MARK


@dataclass(frozen=True)
class Checks:
    gold: list[int]
    share: float = CHECK_SHARE
    pass_mark: float = PASS_MARK


@dataclass(frozen=True)
class Suggestions:
    runs: list[int]
    blind_share: float = BLIND_SHARE


@dataclass(frozen=True)
class RoundDesign:
    """What a lead chooses when opening a round."""

    name: str
    annotators: list[str]
    overlap: int = 1
    overlap_share: float = 1
    cap: int | None = None
    sample: Sample = field(default_factory=Sample)
    crowd: bool = False
    order: Order | None = None
    """By default, a sample of a given size is shuffled, and any other is as listed."""
    practice: Practice | None = None
    requires: int | None = None
    checks: Checks | None = None
    suggestions: Suggestions | None = None


@dataclass(frozen=True)
class Assessment:
    """How a round scores its annotators on gold: as practice, or with hidden checks."""

    gold: list[int]
    """The gold versions, at most one for each question."""
    pass_mark: float
    documents: int
    """The gold documents that the round can use. In practice, those of both sets."""
    share: Omittable[float | None] = None
    """For checks: their share of what an annotator labels, if the gold has enough documents."""
    labels_each: Internal[int] = 0
    """For checks: the size of an annotator's share when the round was opened."""
    secret: Internal[str] = ""
    """For checks: decides where they come."""

    def check_share(self, cap: int | None) -> float:
        """The share of checks among an annotator's documents. Scarce gold is spread over all their work."""
        return min(self.share or 0, self.documents / min(self.documents + self.labels_each, cap or math.inf))

    def chance(self, name: str, number: int) -> float:
        """A secret number from 0 to 1. By name and not by primary key, which changes in a move."""
        seed = f"{self.secret}/{name}/{number}"
        return int.from_bytes(hashlib.sha256(seed.encode()).digest()[:6]) / 2**48

    def slot(self, name: str, check: int, cap: int | None) -> int:
        """How many of this annotator's documents come before this check, counted from 0."""
        return int((check + self.chance(name, check)) / self.check_share(cap))

    def checks_within(self, name: str, cap: int) -> int:
        """How many of the documents that the cap allows this annotator are checks."""
        count = min(self.documents, int(cap * self.check_share(cap)))
        return count + (count < self.documents and self.slot(name, count, cap) < cap)

    def planned_checks(self, cap: int | None) -> int:
        """How many checks an annotator gets who does their share."""
        if not (share := self.check_share(cap)):
            return 0
        return max(1, round(share * min(self.labels_each / (1 - share), cap or math.inf)))


@dataclass(frozen=True)
class SuggestingRun:
    id: int
    model: str
    question: str


@dataclass(frozen=True)
class Assistance:
    """Which runs suggest a round's answers, and on how many of its documents."""

    runs: list[SuggestingRun]
    blind_share: float
    blind: int
    """The documents that were drawn to stay blind."""
    suggested: int
    """The documents that come with a suggestion. On the rest, which are in neither count, no run has one."""
