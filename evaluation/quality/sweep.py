"""Watching open rounds, to mail their leads what otherwise only an open page would find."""

from datetime import timedelta

from django.core.cache import cache
from django.utils import timezone

from annotation.mail.notices import RaisedAlert, tell_of_alerts, watch_for_finished_rounds
from annotation.mail.queries import subscribed_leads, watched_rounds
from annotation.rounds.blindness import hidden_rounds
from evaluation.quality.tasks import quality_report

WATCH_EVERY = timedelta(seconds=30)
REFRESH_EVERY = timedelta(minutes=5)
"""How often one worker has a round's report computed, at most, and only if its labels have changed."""


def watch_rounds() -> None:
    if cache.add("rounds-watched", True, WATCH_EVERY.total_seconds()):
        watch_for_finished_rounds()
        watch_for_alerts()


def watch_for_alerts() -> None:
    for round in watched_rounds().filter(practice=False):
        leads = [lead for lead in subscribed_leads(round) if round not in hidden_rounds(lead)]
        if not leads:
            continue
        if cache.add(f"alerts-refreshed-{round.pk}", True, REFRESH_EVERY.total_seconds()):
            report = quality_report.latest(leads[0], round=round.number)
        else:
            report = quality_report.stored(round.project, round=round.number)
        if report.data is None or report.computed_at is None:
            continue
        if report.stale and timezone.now() - report.computed_at > REFRESH_EVERY:
            continue  # Its labels may have been voided since.
        alerts = [
            RaisedAlert(row.annotator, alert.kind, alert.since, alert.last_seen_at)
            for row in report.data.alerted
            for alert in row.alerts
        ]
        for lead in leads:
            tell_of_alerts(lead, round, alerts)
