from dataclasses import dataclass
from datetime import datetime

from annotation.jobs.attempts import Attempt
from annotation.labels.models import saved_since
from annotation.rounds.queries import get_round
from evaluation.agreement import tasks as agreement
from evaluation.agreement.results import EVERYTHING, RoundSummary
from evaluation.reports.tasks import report
from evaluation.stats.estimate import Estimate
from evaluation.voiding.queries import labels_to_void


@dataclass(frozen=True)
class MainFigure:
    agreement: Estimate
    documents: int
    """Those with two or more answers."""

    @classmethod
    def of(cls, summary: RoundSummary) -> "MainFigure":
        return cls(summary.main, summary.documents)


@dataclass(frozen=True)
class VoidingEffect:
    question: str
    name: str
    measure: str
    """The name of the main figure."""
    before: MainFigure
    after: MainFigure


@dataclass(frozen=True)
class VoidingPreview:
    labels: int
    """How many would stop counting."""
    remaining: int
    """The annotator's other labels that count."""
    questions: list[VoidingEffect]
    """Those that have agreement."""


@report("Computing agreement without these labels", basis=agreement.named_rounds)
def preview(attempt: Attempt, *, round: int, annotator: int, since: datetime | None) -> VoidingPreview:
    from evaluation.agreement.measuring import RoundLabels  # It brings scipy, and this is the worker.

    found = get_round(attempt.member.project, round)
    before = agreement.summaries_report.result(attempt, round=round)
    rest = RoundLabels(found, list(before), EVERYTHING, saved_since(annotator, since))
    effects = [
        VoidingEffect(
            key,
            found.revision.questions[key].name,
            summary.measure.name,
            MainFigure.of(summary),
            MainFigure.of(rest.summary(rest.agreement(key), brief=True)),
        )
        for key, summary in before.items()
    ]
    participant = found.participants.get(member=annotator)
    labels = labels_to_void(participant, since).counted().count()
    return VoidingPreview(labels, participant.labels - participant.checks - labels, effects)
