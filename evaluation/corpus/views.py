import math
from dataclasses import asdict
from typing import Any

import msgspec
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from annotation.documents.queries import field_values, reply_fields
from annotation.errors import Conflict, Invalid
from annotation.guidelines.queries import find_question
from annotation.projects.access import ProjectRequest, project_page
from annotation.projects.roles import Permission
from annotation.question_types import Question
from annotation.question_types.numeric import number_in
from annotation.rounds.blindness import blind_documents, visible_fields
from annotation.rounds.design import Sample
from annotation.rounds.models import Round
from annotation.rounds.queries import check_design, get_round
from annotation.rounds.serializers import SampleSerializer
from annotation.rounds.tasks import open_round
from annotation.web.api import validated
from annotation.web.schema import positive
from evaluation.corpus import sentences, services, tables
from evaluation.corpus.dates import IN_DIGITS, PERIODS, look_like_dates, without_time
from evaluation.corpus.parameters import CorpusScope, rounds_asking, runs_predicting
from evaluation.corpus.randomness import doubt_about
from evaluation.corpus.results import CorpusEstimate, Period
from evaluation.corpus.tasks import corpus_report
from evaluation.runs.models import Run
from evaluation.scoring import has_estimate, quantities_of

FIRST_SAMPLE = 300
MOST_RUNS, MOST_ROWS = 20, 200
DOCUMENTS_LOOKED_AT = 100
OF_GROUPS = ("field", "period", "dates", "group", "against")


@project_page(Permission.REVIEW)
def estimate(request: ProjectRequest) -> HttpResponse:
    project = request.project
    questions = list(project.revisions.latest().questions.values())
    first = next(filter(has_estimate, questions), questions[0])
    question = find_question(project, request.GET.get("question") or first.key)
    context: dict[str, Any] = {"questions": questions, "question": question}
    try:
        quantities_of(question)
    except Invalid as refusal:
        return render(request, "corpus/estimate.html", context | {"no_estimate": refusal})
    rounds, runs = rounds_asking(project, question), runs_predicting(project, question)
    if runs and not blind_documents(request.member).exists():
        runs = list(
            filter(CorpusScope.read(request.member, _query(request, question, rounds, [])).fits, runs)
        )
    else:
        runs = []
    scope = CorpusScope.read(request.member, _query(request, question, rounds, runs))
    context |= {
        "scope": scope,
        "rounds": [(round, doubt_about(round)) for round in rounds],
        "runs": list(dict.fromkeys([*runs[:MOST_RUNS], *filter(None, [scope.run])])),
        "may_open": request.member.may(Permission.MANAGE) and not project.archived_at,
        "kept": _kept(request, "rounds", "run", "assume_random", "group", "against"),
    }
    context["assumable"] = [round for round, doubt in context["rounds"] if doubt and doubt.can_be_assumed]
    try:
        scope.check_sample()
    except Conflict:
        return render(request, "corpus/estimate.html", context | {"first_sample": FIRST_SAMPLE})
    whole = scope.only(field="", period=None, dates=None, group=None, against=None)
    snapshot = context["snapshot"] = corpus_report.latest(request.member, order=whole.order)
    if result := snapshot.data:
        context |= {
            "result": result,
            "query": whole.query,
            "live": any(round.is_open for round in scope.rounds),
            "unit": sentences.Unit(scope, result.category),
            "rows": tables.overall_rows(scope, result),
            "precision": _precision(request, scope, result),
            "groups": _groups(request, scope),
        }
    return render(request, "corpus/estimate.html", context)


def _query(request: ProjectRequest, question: Question, rounds: list[Round], runs: list[Run]) -> QueryDict:
    """The page's query as the API's. It starts with a run, and drops what was chosen for another question."""
    given = request.GET.copy()
    given["question"] = question.key
    given.pop("margin", None)
    given.setlist("rounds", [str(one.number) for one in rounds if str(one.number) in given.getlist("rounds")])
    if given.get("run") not in ("", *(str(run.pk) for run in runs)):
        given["run"] = str(runs[0].pk) if runs else ""
    if given.get("category") not in question.paths:
        given["category"] = ""
    if not given.get("field"):
        for name in OF_GROUPS:
            given.pop(name, None)
    elif "period" not in given:
        given["period"] = Period.AUTO
    return given


def _kept(request: ProjectRequest, *changed: str) -> dict[str, list[str]]:
    """The parameters that a form sends again."""
    return {name: values for name, values in request.GET.lists() if name not in changed}


def _groups(request: ProjectRequest, scope: CorpusScope) -> dict[str, Any]:
    field, replies = scope.order.field, reply_fields(request.project)
    context: dict[str, Any] = {
        "fields": [name for name in visible_fields(request.member) if name not in replies],
        "kept": _kept(request, *OF_GROUPS),
    }
    if not field:
        return context
    first = request.project.documents.order_by("pk")[:DOCUMENTS_LOOKED_AT]
    values = [value for _, value in field_values(first, field)]
    snapshot = corpus_report.latest(request.member, order=scope.order)
    context |= {
        "snapshot": snapshot,
        "query": scope.query,
        "periods": PERIODS if look_like_dates(values) or (snapshot.data and snapshot.data.period) else (),
        "may_be_ambiguous": any(IN_DIGITS.fullmatch(without_time(value)) for value in values),
        "kept_by_period": _kept(request, "period", "dates", "group", "against"),
        "kept_by_pair": _kept(request, "group", "against"),
    }
    if result := snapshot.data:
        unit = sentences.Unit(scope, result.category)
        context |= {
            "result": result,
            "rows": tables.group_rows(scope, result)[:MOST_ROWS],
            "comparable": [group for group in result.groups if group.labelled],
            "difference": result.difference and sentences.difference(unit, result.difference),
            "notes": [note for note in result.notes if note.code in ("undated", "many_groups")],
        }
    return context


def _precision(request: ProjectRequest, scope: CorpusScope, result: CorpusEstimate) -> dict[str, Any] | None:
    """What it takes to get `within` so many points, by default a round number below the present margin."""
    if not result.margin or result.labelled == result.documents:
        return None
    factor = sentences.Unit(scope, result.category).factor
    now = result.margin * factor
    within = number_in(request.GET.get("within", "")[:20]) or 0
    if not 1e-9 < within < 1e15:
        step = 10.0 ** math.floor(math.log10(0.8 * now))
        within = float(f"{step * max(n for n in (1, 2, 3, 5) if n == 1 or n * step <= 0.8 * now):.1g}")
    context = {"now": now, "within": f"{within:.15g}", "kept": _kept(request, "within")}
    if more := result.needed_for(within / factor):
        sample = services.further_sample(request.project, result, more)
        like = max((round for round in scope.rounds if round.number in result.rounds), key=lambda one: one.pk)
        given = {name: value for name, value in asdict(sample).items() if value}
        design = services.further_round(like, sample)
        proposal = given | {"order": design.order, "overlap": design.overlap, "requires": like.requires or ""}
        context |= {
            "more": more,
            "sample": given,
            "like": like,
            "design": design,
            "proposal": urlencode(proposal),
        }
    return context


class FurtherSample(SampleSerializer):
    like = positive()


@project_page(Permission.MANAGE)
@require_POST
def label_more(request: ProjectRequest) -> HttpResponse:
    given = validated(FurtherSample, request.POST.dict())
    design = services.further_round(get_round(request.project, given["like"]), msgspec.convert(given, Sample))
    check_design(request.member, design)
    return redirect(open_round.start(request.member, design=design))
