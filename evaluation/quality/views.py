from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotation.projects.access import ProjectRequest, project_page
from annotation.projects.roles import Permission
from annotation.rounds.models import Round
from annotation.rounds.queries import get_annotator
from annotation.web.addresses import safe_next_url
from annotation.web.api import validated
from annotation.web.name_search import sought_name
from annotation.web.pagination import paginate
from evaluation.quality import queries, services
from evaluation.quality.panels import EvidenceCard, alerts_panel
from evaluation.quality.results import RoundQuality
from evaluation.quality.serializers import AlertQuery, NewDismissalSerializer
from evaluation.quality.tasks import quality_report
from evaluation.reports.tasks import Snapshot


@project_page(Permission.REVIEW)
def round_quality(request: ProjectRequest, number: int) -> HttpResponse:
    round = queries.visible_round(request.member, number)
    snapshot, sought = quality_report.latest(request.member, round=number), sought_name(request)
    rows = snapshot.data.annotators if snapshot.data else []
    page = paginate(request, [row for row in rows if sought.casefold() in row.annotator.casefold()])
    dismissed = queries.dismissed_alerts(round, page)
    people = [
        (row, [(alert, (row.annotator, alert.kind) in dismissed) for alert in row.alerts]) for row in page
    ]
    context = _context(round, snapshot) | {"page": page, "people": people, "sought": sought}
    return render(request, "quality/round.html", context)


@project_page(Permission.REVIEW)
def annotator(request: ProjectRequest, number: int) -> HttpResponse:
    round, name = queries.visible_round(request.member, number), request.GET.get("annotator", "")
    get_annotator(round, name)
    snapshot = quality_report.latest(request.member, round=number)
    context = _context(round, snapshot) | {"name": name}
    if person := snapshot.data and queries.find_annotator(snapshot.data, name):
        alerts = {alert.kind: alert for alert in person.alerts}
        kinds = sorted(person.evidence, key=lambda kind: kind not in alerts)
        dismissed = queries.dismissed_alerts(round, [person])
        cards = [
            EvidenceCard(round, name, kind, alerts.get(kind), snapshot.computed_at, (name, kind) in dismissed)
            for kind in kinds
        ]
        context |= {"person": person, "cards": cards}
    return render(request, "quality/annotator.html", context)


@project_page(Permission.MANAGE)
@require_POST
def dismiss(request: ProjectRequest, number: int) -> HttpResponse:
    given = request.POST.dict()
    if "undo" in given:
        services.undo_dismissal(request.member, number, **validated(AlertQuery, given))
        messages.success(request, "The alert is back on the overview.")
    else:
        services.dismiss(request.member, number, **validated(NewDismissalSerializer, given))
        messages.success(request, "The alert is dismissed. It returns if later labels add to it.")
    return redirect(safe_next_url(given, otherwise=request.project.get_absolute_url()))


def _context(round: Round, snapshot: Snapshot[RoundQuality]) -> dict[str, Any]:
    return {"round": round, "tab": "quality", "snapshot": snapshot, "data": snapshot.data}


@project_page(Permission.REVIEW)
def alerts(request: ProjectRequest) -> HttpResponse:
    """The overview's panel alone, which asks for itself while a round runs."""
    context = alerts_panel(request.member, request.project.rounds.filter(closed_at=None).reverse())
    return render(request, "quality/alerts_panel.html", context)
