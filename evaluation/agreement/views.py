from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from annotation.documents.queries import context_fields, field_names
from annotation.guidelines.diffs import compare
from annotation.projects.access import ProjectRequest, project_page
from annotation.projects.roles import Permission
from annotation.web.pagination import paginate
from annotation.web.schema import Serializer
from evaluation.agreement import disagreements, queries, services, tasks
from evaluation.agreement.camps import exhibit
from evaluation.agreement.contingency import grid
from evaluation.agreement.matrix import pair_list, pair_matrix
from evaluation.agreement.models import Cause
from evaluation.agreement.results import Groups
from evaluation.agreement.scope import (
    UNTAGGED,
    CauseQuery,
    ComparisonQuery,
    DisagreementsQuery,
    EnquiryQuery,
    GroupsQuery,
    PairQuery,
    PairsQuery,
    QuestionQuery,
    Scope,
)
from evaluation.reports.tasks import Snapshot
from evaluation.scoring.agreement.measures import EXPECTED, MEASURES, OBSERVED, named
from evaluation.scoring.agreement.results import FEW_SHARED_DOCUMENTS
from evaluation.stats.estimate import Estimate

USUAL_MARGIN = 0.1
CATEGORIES_IN_A_PAGE = 15
CASES_IN_A_PAGE = 20


def _scope(request: ProjectRequest, number: int, query: type[Serializer] = QuestionQuery) -> Scope:
    return Scope.read(request.project, number, request.GET, query, first_by_default=True)


def _page(
    request: ProjectRequest, name: str, scope: Scope, snapshot: Snapshot[Any], **context: object
) -> HttpResponse:
    shared = {
        "tab": "agreement",
        "round": scope.round,
        "question": scope.question,
        "asked": scope.asked,
        "snapshot": snapshot,
        "data": snapshot.data,
        "query": "?" + urlencode(request.GET.dict() | {"question": scope.question.key}),
    }
    return render(request, f"agreement/{name}.html", shared | context)


@project_page(Permission.REVIEW)
def round_agreement(request: ProjectRequest, number: int) -> HttpResponse:
    scope = _scope(request, number, EnquiryQuery)
    snapshot = tasks.round_report.latest(request.member, **scope.arguments())
    if (report := snapshot.data) is None:
        return _page(request, "round", scope, snapshot)
    margin = scope.asked["margin"] or USUAL_MARGIN
    others = [
        other for other in queries.rounds_asking(request.project, scope.question.key) if other != scope.round
    ]
    used = report.weakest_categories
    return _page(
        request,
        "round",
        scope,
        snapshot,
        figures=named(report.standing.summary.figures),
        categories=paginate(request, [(row, named(row.figures)) for row in used], CATEGORIES_IN_A_PAGE),
        unused=len(report.categories) - len(used),
        matrix=pair_matrix(report),
        others=others,
        previous=max((other.number or 0 for other in others if (other.number or 0) < number), default=None),
        fields=field_names(request.project),
        margin=margin,
        needed=report.standing.documents_for(margin),
    )


@project_page(Permission.REVIEW)
def pairs(request: ProjectRequest, number: int) -> HttpResponse:
    scope = _scope(request, number, PairsQuery)
    snapshot, asked = tasks.round_report.latest(request.member, **scope.arguments()), scope.asked
    if (report := snapshot.data) is None:
        return _page(request, "pairs", scope, snapshot)
    measures = {key: MEASURES[key] for key in report.pairs.measures}
    measure = asked["measure"] if asked["measure"] in measures else report.pairs.measures[0]
    listed = pair_list(report, measure, annotator=asked["annotator"], fewest=asked["fewest"])
    return _page(
        request,
        "pairs",
        scope,
        snapshot,
        measures=measures,
        matrix=pair_matrix(report, measure, rows=asked["rows"], columns=asked["columns"]),
        page=paginate(request, listed, 25),
        lowest=next((cell for cell in listed if not cell.is_faint and cell.figure.value is not None), None),
        names=sorted(report.names.values(), key=str.casefold),
    )


@project_page(Permission.REVIEW)
def pair(request: ProjectRequest, number: int) -> HttpResponse:
    scope = _scope(request, number, PairQuery)
    snapshot = tasks.pair_report.latest(request.member, **scope.arguments("a", "b"))
    if snapshot.data is None or (table := snapshot.data.table) is None:
        return _page(request, "pair", scope, snapshot)
    is_faint = table.pair.documents < FEW_SHARED_DOCUMENTS
    shares = (OBSERVED, table.pair.observed), (EXPECTED, table.pair.expected)
    figures = named(table.pair.figures) + [
        (measure, Estimate(share)) for measure, share in shares if share is not None
    ]
    return _page(
        request, "pair", scope, snapshot, table=table, grid=grid(table), figures=figures, is_faint=is_faint
    )


@project_page(Permission.REVIEW)
def groups(request: ProjectRequest, number: int) -> HttpResponse:
    scope = _scope(request, number, GroupsQuery)
    snapshot = tasks.groups_report.latest(request.member, **scope.arguments("field"))
    rows = [(group, named(group.figures)) for group in snapshot.data.groups] if snapshot.data else []
    return _page(request, "groups", scope, snapshot, fields=field_names(request.project), rows=rows)


@project_page(Permission.REVIEW)
def comparison(request: ProjectRequest, number: int) -> HttpResponse:
    scope = _scope(request, number, ComparisonQuery)
    if (against := scope.asked["against"]) > number:  # People read a change forwards in time.
        query = {"question": scope.question.key, "against": number}
        return redirect(reverse("agreement:comparison", args=[request.project.slug, against], query=query))
    other = queries.other_round(scope.round, against, scope.question.key)
    old, new = sorted((other.revision, scope.round.revision), key=lambda revision: revision.number)
    snapshot = tasks.comparison_report.latest(request.member, **scope.arguments("against"))
    return _page(
        request,
        "comparison",
        scope,
        snapshot,
        other=other,
        questions=[q for key, q in scope.round.revision.questions.items() if key in other.revision.questions],
        revisions=request.project.revisions.filter(number__gt=old.number, number__lte=new.number).defer(
            "guideline"
        ),
        diff=compare(old, new),
        page=paginate(
            request, snapshot.data.change.categories if snapshot.data else [], CATEGORIES_IN_A_PAGE
        ),
    )


@project_page(Permission.REVIEW)
def annotators(request: ProjectRequest, number: int) -> HttpResponse:
    scope = _scope(request, number)
    snapshot = tasks.team_report.latest(request.member, **scope.arguments())
    page = paginate(request, snapshot.data.annotators if snapshot.data else [], 25)
    return _page(request, "annotators", scope, snapshot, tab="annotators", page=page)


@project_page(Permission.REVIEW)
def disagreement_browser(request: ProjectRequest, number: int) -> HttpResponse:
    scope = _scope(request, number, DisagreementsQuery)
    report, arguments = disagreements.source_of(scope)
    snapshot = report.latest(request.member, **arguments)
    if snapshot.data is None:
        return _page(request, "disagreements", scope, snapshot, tab="disagreements")
    selection = disagreements.select(request.member, scope, snapshot.data)
    page = paginate(request, selection.documents, CASES_IN_A_PAGE)
    cases = disagreements.cases(request.member, scope, list(page))
    # What the annotators saw comes first.
    fields = list(dict.fromkeys([*context_fields(request.project), *field_names(request.project)]))
    titles = [*Cause.choices, (UNTAGGED, "Not tagged")]
    return _page(
        request,
        "disagreements",
        scope,
        snapshot,
        tab="disagreements",
        is_narrowed=any(scope.asked[name] for name in ("cell", "confusion", "field")),
        selection=selection,
        total=sum(selection.causes.values()),
        page=page,
        exhibits=[exhibit(case, scope.question, fields) for case in cases],
        headings=None
        if isinstance(snapshot.data, Groups)
        else snapshot.data.headings_of(disagreements.part_of(scope)),
        causes=Cause.choices,
        cause_counts=[(value, title, selection.causes.get(value, 0)) for value, title in titles],
    )


@project_page(Permission.MANAGE)
@require_POST
def tag_cause(request: ProjectRequest, number: int, document: int) -> HttpResponse:
    scope = Scope.read(request.project, number, request.POST, CauseQuery)
    tagged = get_object_or_404(request.project.documents, pk=document)
    services.tag_cause(request.member, scope.round, scope.question, tagged, scope.asked["cause"])
    browser = reverse("agreement:disagreements", args=[request.project.slug, number])
    return redirect(f"{browser}?{request.GET.urlencode()}#document-{document}")
