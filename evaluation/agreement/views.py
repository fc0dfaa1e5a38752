from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from annotation.documents.queries import (
    context_fields,
    reply_fields,
)
from annotation.guidelines.diffs import compare
from annotation.projects.access import ProjectRequest, project_page
from annotation.projects.roles import Permission
from annotation.rounds.blindness import visible_fields
from annotation.rounds.queries import get_round
from annotation.web.components import counted
from annotation.web.forms import posted
from annotation.web.pagination import paginate
from annotation.web.schema import Serializer
from evaluation.agreement import disagreements, queries, services, tasks
from evaluation.agreement.disagreement_cards import disagreement_card, filter_in_words
from evaluation.agreement.forms import TargetsForm
from evaluation.agreement.heat_tables import contingency_grid, filter_pairs, pair_matrix
from evaluation.agreement.models import Cause
from evaluation.agreement.panels import latest_of_round, scope_context
from evaluation.agreement.parameters import (
    LISTS,
    UNTAGGED,
    CauseQuery,
    ComparisonQuery,
    DisagreementsQuery,
    FieldQuery,
    PairQuery,
    PairsQuery,
    RoundAgreementQuery,
    RoundQuery,
    RoundScope,
    read_codebook,
)
from evaluation.agreement.results import LeftOutOfAgreement
from evaluation.reports.tasks import Report
from evaluation.scoring import headline_choices
from evaluation.scoring.agreement.measures import EXPECTED, MEASURES, OBSERVED, with_measures
from evaluation.stats.estimate import Estimate

T = TypeVar("T")

USUAL_MARGIN = 0.1
CATEGORIES_IN_A_PAGE = 15
GROUPS_IN_A_PAGE = 50
PEOPLE_IN_A_PAGE = 25
DOCUMENTS_IN_A_PAGE = 20


def agreement_page(view: Callable[[ProjectRequest, int], HttpResponse]) -> Callable[..., HttpResponseBase]:
    """A page for reviewers about a round. If none of its questions has agreement, it says that instead."""

    @project_page(Permission.REVIEW)
    @wraps(view)
    def page(request: ProjectRequest, number: int) -> HttpResponse:
        round = get_round(request.project, number)
        if round.practice:
            return redirect(round)
        if queries.measured_questions(round.revision):
            return view(request, number)
        return render(request, "agreement/unmeasured.html", {"round": round})

    return page


def _fields(request: ProjectRequest) -> list[str]:
    """The metadata that documents can be grouped by."""
    return [name for name in visible_fields(request.member) if name not in reply_fields(request.project)]


def _read(
    request: ProjectRequest, number: int, query: type[Serializer], report: Report[T]
) -> tuple[RoundScope, T | None, dict[str, Any]]:
    """What a page on one question is about, its report's last result, and its context."""
    scope = RoundScope.read(request.member, number, request.GET, query, first_by_default=True)
    snapshot, question = (
        latest_of_round(request.member, scope.round, report, scope.arguments(report)),
        scope.question,
    )
    level = [scope.selection.level] if scope.selection.level else []
    chosen: dict[str, list[Any]] = {"question": [question.key], "level": level, **scope.selected}
    of_question = "?" + urlencode(chosen, doseq=True)
    context = scope_context(request.member, scope, snapshot)
    context |= {
        "question": question,
        "level": scope.selection.level or question.depth,
        "levels": range(1, question.depth + 1),
        "target": request.project.target_of(question.key),
        "chosen": chosen,
        "of_question": of_question,
        "disagreements_url": reverse("agreement:disagreements", args=[request.project.slug, number])
        + of_question,
        "query": "?" + urlencode(dict(request.GET.lists()) | chosen, doseq=True),
        "kept": {name: values for name, values in request.GET.lists() if name not in ("page", *LISTS)},
        "poolable": [other for other in context["poolable"] if queries.asks_alike(other, question)],
    }
    return scope, snapshot.data, context


@agreement_page
def codebook_agreement(request: ProjectRequest, number: int) -> HttpResponse:
    scope, arguments = read_codebook(request.member, number, request.GET)
    context = scope_context(
        request.member, scope, latest_of_round(request.member, scope.round, tasks.codebook_report, arguments)
    )
    kept = {name: request.GET.getlist(name) for name in ("against", "labels")}
    context |= {"query": f"?{request.GET.urlencode()}", "kept": kept}
    return render(request, "agreement/codebook.html", context)


@project_page(Permission.MANAGE)
def targets(request: ProjectRequest) -> HttpResponse:
    project = request.project
    form = TargetsForm(
        project, queries.measured_questions(project.revisions.latest()).values(), **posted(request)
    )
    number = request.GET.get("round", "")
    back = project.get_absolute_url()
    if number.isascii() and number.isdecimal():
        back = reverse("agreement:questions", args=[project.slug, number])
    if form.is_valid():
        services.set_targets(request.member, project.question_targets | form.cleaned_data)
        messages.success(request, "The targets are saved.")
        return redirect(back)
    return render(request, "agreement/targets.html", {"form": form, "back": back})


@agreement_page
def round_agreement(request: ProjectRequest, number: int) -> HttpResponse:
    revision = get_round(request.project, number).revision
    if not request.GET.get("question") and len(queries.measured_questions(revision)) > 1:
        return redirect(
            reverse("agreement:questions", args=[request.project.slug, number], query=request.GET)
        )
    scope, report, context = _read(request, number, RoundAgreementQuery, tasks.round_report)
    if report:
        margin, used = scope.parameters["margin"] or USUAL_MARGIN, report.weakest_categories
        figures, choices = report.summary.figures, headline_choices(scope.question)
        context |= {
            "figures": with_measures({key: figures[key] for key in figures if key in choices} | figures),
            "headlines": {key: MEASURES[key] for key in choices},
            "categories": paginate(request, used, CATEGORIES_IN_A_PAGE),
            "omissions": _omissions(report.left_out),
            "unused": len(report.categories) - len(used),
            "matrix": pair_matrix(report),
            "fields": _fields(request),
            "margin": margin,
            "needed": report.summary.documents_for(margin),
        }
        against = scope.default_against(request.member, [scope.question.key])
        if against and report.summary.documents:
            arguments = scope.arguments(tasks.comparison_report) | {"against": against, "brief": True}
            context["before"] = get_round(request.project, against)
            context["since"] = latest_of_round(
                request.member, scope.round, tasks.comparison_report, arguments
            )
    return render(request, "agreement/round.html", context)


@project_page(Permission.MANAGE)
@require_POST
def choose_headline(request: ProjectRequest, number: int) -> HttpResponse:
    question = queries.measured_question(
        get_round(request.project, number).revision, request.GET.get("question")
    )
    services.choose_headline(request.member, question, request.POST.get("headline", ""))
    return redirect(reverse("agreement:round", args=[request.project.slug, number], query=request.GET))


def _omissions(left_out: LeftOutOfAgreement) -> list[str]:
    counts = (
        (left_out.single_documents, "document", " with only one answer"),
        (left_out.skips, "skip", ""),
        (left_out.not_asked, "label", " where this question wasn’t asked"),
        (left_out.repeated, "label", " on a document that its annotator had in an earlier round"),
        (left_out.unanswered, "label", " with no answer to this question"),
        (left_out.late, "late label", ""),
        (left_out.void, "void label", ""),
        (left_out.corrections, "correction", " after an expert’s comment, in favour of the first answer"),
        (left_out.undefined_pairs, "pair", " of annotators with no figure, from the mean over pairs"),
    )
    return [counted(number, noun) + detail for number, noun, detail in counts if number]


@agreement_page
def pairs(request: ProjectRequest, number: int) -> HttpResponse:
    scope, report, context = _read(request, number, PairsQuery, tasks.round_report)
    if report:
        filtered = filter_pairs(report, **scope.parameters)
        choices = scope.parameters | context["chosen"] | {"measure": filtered.measure}
        context |= {
            "query": "?" + urlencode(choices, doseq=True),
            "measures": {key: MEASURES[key] for key in report.pair_measures},
            "matrix": filtered.matrix,
            "page": paginate(request, filtered.listed, PEOPLE_IN_A_PAGE),
            "lowest": filtered.lowest,
        }
    return render(request, "agreement/pairs.html", context)


@agreement_page
def pair(request: ProjectRequest, number: int) -> HttpResponse:
    _, table, context = _read(request, number, PairQuery, tasks.pair_report)
    if table and table.pair.documents:
        shares = (OBSERVED, table.pair.observed), (EXPECTED, table.pair.expected)
        figures = with_measures(table.pair.figures)
        figures += [(measure, Estimate(share)) for measure, share in shares if share is not None]
        context |= {"table": table, "grid": contingency_grid(table), "figures": figures}
    return render(request, "agreement/pair.html", context)


@agreement_page
def breakdown(request: ProjectRequest, number: int) -> HttpResponse:
    _, report, context = _read(request, number, FieldQuery, tasks.breakdown_report)
    context["rows"] = paginate(request, report.groups if report else [], GROUPS_IN_A_PAGE)
    return render(request, "agreement/breakdown.html", context | {"fields": _fields(request)})


@agreement_page
def changes(request: ProjectRequest, number: int) -> HttpResponse:
    scope = RoundScope.read(request.member, number, request.GET, ComparisonQuery, first_by_default=True)
    against, key = scope.parameters["against"], scope.question.key
    if against > number:  # People read a change forwards in time.
        query = dict(request.GET.lists()) | {"question": [key], "against": [str(number)]}
        return redirect(reverse("agreement:changes", args=[request.project.slug, against], query=query))
    _, comparison, context = _read(request, number, ComparisonQuery, tasks.comparison_report)
    other = queries.other_round(scope.round, against, key)
    old, new = sorted((other.revision, scope.round.revision), key=lambda revision: revision.number)
    between = request.project.revisions.filter(number__gt=old.number, number__lte=new.number)
    context |= {
        "other": other,
        "others": [round for round in queries.rounds_asking(request.project, key) if round != scope.round],
        "questions": [
            question for question in context["questions"] if question.key in other.revision.questions
        ],
        "revisions": between.defer("guideline"),
        "diff": compare(old, new),
        "page": paginate(request, comparison.categories if comparison else [], CATEGORIES_IN_A_PAGE),
    }
    return render(request, "agreement/changes.html", context)


@agreement_page
def annotators(request: ProjectRequest, number: int) -> HttpResponse:
    _, team, context = _read(request, number, RoundQuery, tasks.team_report)
    page = paginate(request, team.annotators if team else [], PEOPLE_IN_A_PAGE)
    return render(request, "agreement/annotators.html", context | {"tab": "annotators", "page": page})


@agreement_page
def disagreement_browser(request: ProjectRequest, number: int) -> HttpResponse:
    scope, disputed, context = _read(request, number, DisagreementsQuery, tasks.disputed_report)
    if disputed:
        documents, counts = disagreements.with_cause(scope, disputed)
        page = paginate(request, documents, DOCUMENTS_IN_A_PAGE)
        found = disagreements.load(request.member, scope, list(page))
        # What the annotators saw comes first. Who wrote a reply would sway an adjudication from here.
        others = (name for name in _fields(request) if name not in request.project.system_fields)
        fields = list(dict.fromkeys([*context_fields(request.project), *others]))
        titles = [*Cause.choices, (UNTAGGED, "Not tagged")]
        context |= {
            "conditions": filter_in_words(scope, disputed),
            "total": counts.total(),
            "page": page,
            "cards": [disagreement_card(one, scope.question, fields) for one in found],
            "causes": Cause.choices,
            "cause_counts": [(value, title, counts[value]) for value, title in titles],
        }
    return render(request, "agreement/disagreements.html", context | {"tab": "disagreements"})


@project_page(Permission.MANAGE)
@require_POST
def tag_cause(request: ProjectRequest, number: int, document: int) -> HttpResponse:
    scope = RoundScope.read(request.member, number, request.POST, CauseQuery)
    tagged = get_object_or_404(request.project.documents, pk=document)
    services.tag_cause(request.member, scope.round, scope.question, tagged, scope.parameters["cause"])
    browser = reverse("agreement:disagreements", args=[request.project.slug, number])
    return redirect(f"{browser}?{request.GET.urlencode()}#document-{document}")
