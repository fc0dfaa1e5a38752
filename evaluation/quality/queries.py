from collections.abc import Iterable

from django.db.models import QuerySet

from annotation.projects.models import Member
from annotation.rounds.blindness import Blind, hidden_rounds
from annotation.rounds.models import Round
from annotation.rounds.queries import get_round
from evaluation.quality.models import Dismissal
from evaluation.quality.results import AlertKind, AnnotatorQuality, RoundQuality


def visible_round(member: Member, number: int) -> Round:
    round = get_round(member.project, number)
    if round in hidden_rounds(member):
        raise Blind(member, f"The scores and alerts of round {number}")
    return round


def find_annotator(quality: RoundQuality, name: str) -> AnnotatorQuality | None:
    return next((each for each in quality.annotators if each.annotator == name), None)


def dismissals_in(round: Round) -> QuerySet[Dismissal]:
    return Dismissal.objects.filter(participant__round=round).select_related("participant__member", "author")


def dismissed_alerts(round: Round, annotators: Iterable[AnnotatorQuality]) -> set[tuple[str, AlertKind]]:
    """By annotator and kind: those that no label has added to since a lead dismissed them."""
    stored = dismissals_in(round).values_list("participant__member__name", "kind", "last_seen_at")
    until = {(name, kind): time for name, kind, time in stored}
    return {
        (row.annotator, alert.kind)
        for row in annotators
        for alert in row.alerts
        if (time := until.get((row.annotator, alert.kind))) and alert.last_seen_at <= time
    }
