from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

import msgspec

from annotation.results import Internal
from evaluation.stats.estimate import Estimate


class AlertKind(StrEnum):
    CHECKS = "failing_checks"
    DRIFT = "drifting"
    RUSHING = "rushing"

    @property
    def heading(self) -> str:
        return "Drifting from the others" if self == self.DRIFT else self.replace("_", " ").capitalize()

    @property
    def description(self) -> str:
        return DESCRIPTIONS[self]


DESCRIPTIONS = {
    AlertKind.CHECKS: "Wrong checks add to the evidence, and right ones take from it.",
    AlertKind.DRIFT: "Answers that differ from the others’ add to the evidence, if they look like guesses or "
    "are always the same.",
    AlertKind.RUSHING: "The limit is a sixth of the others’ time, for the median of the last 20 documents.",
}


@dataclass(frozen=True)
class Alert:
    """A stretch of one annotator's labels that looks careless."""

    kind: AlertKind
    since: datetime
    """The time of the stretch's first label."""
    last_seen_at: datetime
    """The time of its last label so far."""
    message: str


@dataclass(frozen=True)
class Evidence:
    """What one kind of alert watches, over an annotator's labels. A long series is thinned."""

    numbers: list[int]
    """Of the labels or checks, counted from 1."""
    timestamps: list[int]
    values: list[float]
    limits: list[float]
    stretch: tuple[int, int] | None
    """The numbers at which an alert's stretch begins and ends."""


@dataclass(frozen=True)
class AnnotatorQuality:
    annotator: str
    labels: int
    """Without hidden checks and void labels."""
    void: int
    score: Estimate
    """The share of practice or check documents that are right. One that is partly right adds that part."""
    scored: int
    """The documents that the score is of."""
    passed: bool | None
    """In a practice round, once that is decided."""
    relative_time: float | None
    """The median of their times, each as a share of what the others take on such a document."""
    alerts: list[Alert]
    evidence_json: Internal[msgspec.Raw]
    """Left encoded, since a page needs one annotator's at most, of perhaps thousands."""

    @property
    def evidence(self) -> dict[AlertKind, Evidence]:
        return msgspec.json.decode(self.evidence_json, type=dict[AlertKind, Evidence])


@dataclass(frozen=True)
class Watch:
    """Whether one kind of alert works in a round."""

    kind: AlertKind
    on: bool
    note: str | None = None
    """Why it is off, or what it leaves out."""


@dataclass(frozen=True)
class RoundQuality:
    round: int
    pass_mark: float | None
    """Null without practice or checks."""
    watches: list[Watch]
    annotators: list[AnnotatorQuality] = field(default_factory=list)
    """Those with alerts come first, then the lowest scores."""

    @property
    def alerted(self) -> list[AnnotatorQuality]:
        return [each for each in self.annotators if each.alerts]

    @property
    def passed(self) -> int:
        return sum(each.passed is True for each in self.annotators)

    @property
    def failed(self) -> int:
        return sum(each.passed is False for each in self.annotators)

    @property
    def is_watched(self) -> bool:
        return any(watch.on for watch in self.watches)
