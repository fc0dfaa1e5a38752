"""Alerts as pages show them, and the context of the overview's `quality/alerts_panel.html`."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from urllib.parse import urlencode

from django.utils.timezone import get_current_timezone_name

from annotation.projects.models import Member
from annotation.rounds.blindness import hidden_rounds
from annotation.rounds.models import Round
from evaluation.quality.queries import dismissed_alerts
from evaluation.quality.results import Alert, AlertKind, AnnotatorQuality
from evaluation.quality.tasks import quality_report

MOST_IN_THE_OVERVIEW = 3


@dataclass(frozen=True)
class EvidenceCard:
    """One kind of evidence on one annotator, with its alert if there is one."""

    round: Round
    annotator: str
    kind: AlertKind
    alert: Alert | None
    computed_at: datetime | None
    dismissed: bool = False

    def chart_query(self) -> str:
        return urlencode(
            {"annotator": self.annotator, "kind": self.kind, "time_zone": get_current_timezone_name()}
        )

    def labels_query(self) -> str:
        query = {"annotator": self.annotator} | (
            {"since": self.alert.since.isoformat()} if self.alert else {}
        )
        return urlencode(query | ({"show": "checks"} if self.kind == AlertKind.CHECKS else {}))


def alerts_panel(member: Member, rounds: Iterable[Round]) -> dict[str, Any]:
    """The alerts last seen in the open rounds among these, unless dismissed. Empty if none is open."""
    running = [round for round in rounds if round.is_open and not round.practice]
    if not running:
        return {}
    hidden = hidden_rounds(member)
    snapshots = {r: quality_report.latest(member, round=r.number) for r in running if r not in hidden}
    alerts: list[tuple[Round, AnnotatorQuality, Alert]] = []
    for round, snapshot in snapshots.items():
        if snapshot.data and (rows := snapshot.data.alerted):
            dismissed = dismissed_alerts(round, rows)
            alerts += [
                (round, row, alert)
                for row in rows
                for alert in row.alerts
                if (row.annotator, alert.kind) not in dismissed
            ]
    alerted = list(dict.fromkeys(round for round, _, _ in alerts))
    alerts.sort(key=lambda each: each[2].last_seen_at, reverse=True)
    panel = {
        "cards": [
            EvidenceCard(round, row.annotator, alert.kind, alert, snapshots[round].computed_at)
            for round, row, alert in alerts[:MOST_IN_THE_OVERVIEW]
        ],
        "count": len(alerts),
        "rounds": alerted,
        "hidden": [round for round in running if round in hidden],
        "is_refreshing": any(each.is_refreshing for each in snapshots.values()),
        "computed": " ".join(str(each.computed_at) for each in snapshots.values()),
    }
    return {"alerts": panel}
