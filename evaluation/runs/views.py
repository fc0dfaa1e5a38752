from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotation.projects.access import ProjectRequest, project_page
from annotation.projects.roles import Permission
from annotation.web.api import validated
from annotation.web.forms import posted, refusals_on
from annotation.web.pagination import paginate
from annotation.web.schema import Serializer
from evaluation.gold.queries import get_version, versions_of
from evaluation.runs import display, serializers, services, tasks
from evaluation.runs.budget import runs_left, runs_left_in
from evaluation.runs.forms import RunForm, UnscoredForm
from evaluation.runs.makers import MAKERS, new_run_page
from evaluation.runs.models import Run, RunKind, Score
from evaluation.runs.predictions import PredictionFilter, ReadableRun, check_readable, may_read
from evaluation.runs.queries import (
    find_score,
    get_run,
    has_several_questions,
    listed_runs,
    may_change,
    rounds_beside,
    scores_in,
    versions_to_score,
    with_documents,
    with_scores,
)
from evaluation.runs.requests import RunRequest
from evaluation.runs.results import decoded
from evaluation.runs.scopes import Scope, ScopeAddress, every_scope
from evaluation.runs.stored_predictions import performance_for
from evaluation.runs.training import obstacle
from evaluation.runs.without_gold import predictable
from evaluation.scoring.performance.metrics import METRICS
from evaluation.splits.seal import seals_on

HEADLINE_FIGURES = 4

benchmark_page = project_page(Permission.BENCHMARK, to_write=Permission.UPLOAD_RUNS)


Context = dict[str, Any]
TabView = Callable[[ProjectRequest, RunRequest], Context]


def run_tab(tab: str, query: type[Serializer] = serializers.RunQuery) -> Callable[[TabView], Any]:
    """Makes a page of a function that returns one tab's context. That may name another `tab` to render."""

    def decorate(view: TabView) -> Any:
        @wraps(view)
        def page(request: ProjectRequest, pk: int) -> HttpResponse:
            if not get_run(request.project, pk).scores.exists():
                return _predictions_page(request, pk)
            run = RunRequest(request.member, pk, query, request.GET)
            context = {"tab": tab} | view(request, run) | _header(request, run.score.run, run.score)
            return render(request, f"runs/{context['tab']}.html", context)

        return benchmark_page(page)

    return decorate


def _header(request: ProjectRequest, run: Run, score: Score | None) -> Context:
    member = request.member
    context = {
        "score": score,
        "run": run,
        "question": score.gold.question if score else run.question,
        "full_query": f"?{request.GET.urlencode()}",
        "may_change": may_change(member, run),
        "may_read": may_read(member, run),
        "scores": scores_in(request.project).filter(run=run).order_by("gold__number", "pk"),
        "scorable": request.project.gold_versions.filter(question_key=run.question_key).exists(),
    }
    if score is None:
        return context
    first = next(iter(score.metrics))
    return context | {
        "query": score.query,
        "metric": METRICS[first],
        "on_answered": score.on_answered.get(first),
        "sealed": score.scope.hidden_from(member),
        "runs_left": runs_left(member, score.scope),
    }


@benchmark_page
def run_list(request: ProjectRequest) -> HttpResponse:
    project, filters = request.project, validated(serializers.RunsQuery, request.GET)
    page = paginate(request, listed_runs(project, **filters))
    rows = [
        (run, score, score and display.figures(score)[0]) for run, score in with_scores(project, list(page))
    ]
    context = {
        "page": page,
        "rows": rows,
        "several": has_several_questions(project),
        "name_questions": len({run.question_key for run, *_ in rows}) > 1 or has_several_questions(project),
        "without_gold": not project.gold_versions.exists(),
    }
    return render(request, "runs/list.html", context | filters)


@project_page(Permission.UPLOAD_RUNS)
def upload(request: ProjectRequest) -> HttpResponse:
    versions = versions_of(request.project)
    number = validated(serializers.RunQuery, request.GET)["gold"]
    several = has_several_questions(request.project)
    if several and not number:
        return _upload_for_all(request)
    gold = get_version(request.project, number) if number else versions.first()
    if gold is None:
        return redirect("runs:upload-unscored", request.project.slug)
    form = RunForm(request.member, gold, initial=request.GET.dict(), **posted(request))
    if form.is_valid():
        back_url = f"{request.path}?{urlencode({'gold': gold.number} | form.entered())}"
        with refusals_on(form):
            return redirect(
                tasks.submit(request.member, form.cleaned_data["file"], form.submission(), back_url=back_url)
            )
    context = {
        "form": form,
        "gold": gold,
        "versions": versions.filter(question_key=gold.question_key),
        "several": several,
        "budgets": runs_left_in(request.member, gold),
        "takes_scores": performance_for(gold, RunKind.LABELS).takes_scores,
    }
    return new_run_page(request, "runs/upload.html", context)


def _upload_for_all(request: ProjectRequest) -> HttpResponse:
    member, versions = request.member, versions_to_score(request.project)
    largest = max(versions, key=lambda version: version.size)
    form = RunForm(member, largest, wide=True, initial=request.GET.dict(), **posted(request))
    if form.is_valid():
        file, back_url = form.cleaned_data["file"], f"{request.path}?{urlencode(form.entered())}"
        submission = replace(form.submission(), kind=RunKind.LABELS.value)
        with refusals_on(form):
            return redirect(tasks.submit_wide(member, file, submission, [], back_url=back_url))
    rows = [(version, min(runs_left_in(member, version).values(), default=None)) for version in versions]
    return new_run_page(
        request, "runs/upload_for_all.html", {"form": form, "rows": rows, "seals": seals_on(member)}
    )


@project_page(Permission.UPLOAD_RUNS)
def upload_unscored(request: ProjectRequest) -> HttpResponse:
    questions = predictable(request.project.revisions.latest())
    form = UnscoredForm(questions, initial=request.GET.dict(), **posted(request))
    if form.is_valid():
        file, back_url = form.cleaned_data["file"], f"{request.path}?{urlencode(form.entered())}"
        with refusals_on(form):
            return redirect(tasks.submit_unscored(request.member, file, form.upload(), back_url=back_url))
    has_numbers = not all(question.categories for question in questions)
    context = {"form": form, "questions": questions, "has_numbers": has_numbers}
    return new_run_page(request, "runs/upload_unscored.html", context)


@benchmark_page
def predictions(request: ProjectRequest, pk: int) -> HttpResponse:
    check_readable(request.member, get_run(request.project, pk))
    return _predictions_page(request, pk)


def _predictions_page(request: ProjectRequest, pk: int) -> HttpResponse:
    run, given = get_run(request.project, pk), validated(serializers.PredictionsQuery, request.GET)
    score = find_score(request.project, pk, **validated(serializers.RunQuery, request.GET))
    context = _header(request, run, score) | {"tab": "predictions", "question": run.question}
    if context["may_read"]:
        readable = ReadableRun(request.member, run)
        page = paginate(request, readable.find(PredictionFilter(**given)), 25)
        filters = {name: request.GET[name] for name in given if request.GET.get(name)}
        context |= {
            "readable": readable,
            "shares": display.predicted_shares(readable),
            "wanted": given,
            "filters": f"?{urlencode(filters)}" if filters else "",
            "page": page,
            "documents": list(readable.shown(list(page))),
            "rounds": rounds_beside(request.member, run),
            "panels": [one.panel for one in MAKERS.values() if one.panel and one.source == run.source],
        }
    return render(request, "runs/predictions.html", context)


@run_tab("overview")
def detail(request: ProjectRequest, run: RunRequest) -> Context:
    score, question = run.score, run.score.gold.question
    if score.scope.hidden_from(request.member):
        return {"tab": "metrics", "figures": display.figures(score, notes=False)}
    card, of_clusters = run.scorecard(), score.run.kind == RunKind.CLUSTERS
    matrix = display.MatrixView(card.confusion, question, of_clusters=of_clusters) if card.confusion else None
    return {
        "figures": display.figures(score)[:HEADLINE_FIGURES],
        "matrix": matrix,
        "tables": display.named_rows(card.tables, question),
        "points": len(card.points),
    }


@run_tab("metrics", serializers.BetaQuery)
def metrics(request: ProjectRequest, run: RunRequest) -> Context:
    run.score.scope.hand_out(request.member)
    context = {"figures": display.figures(run.score), "beta": run.query["beta"]}
    if request.GET.get("beta"):
        snapshot = tasks.f_beta.latest(request.member, **run.f_beta_arguments())
        context["snapshot"] = snapshot
        if snapshot.data:
            context["beta_figures"] = display.figures(run.score, snapshot.data.metrics)
            context["tables"] = display.named_rows(snapshot.data.tables, run.score.gold.question)
    return context


@run_tab("curves")
def curves(request: ProjectRequest, run: RunRequest) -> Context:
    names = display.category_names(run.score.gold.question)
    return {
        "figures": [figure for figure in display.figures(run.score) if figure.metric.needs_scores],
        "curves": [(names[one.key], one) for one in run.scorecard().curves],
    }


@run_tab("errors", serializers.RunDocumentsQuery)
def errors(request: ProjectRequest, run: RunRequest) -> Context:
    page, score = paginate(request, run.results(errors_only=True), 25), run.score
    question, of_clusters = score.gold.question, score.run.kind == RunKind.CLUSTERS
    waiting = request.project.referrals.waiting().filter(question_key=score.gold.question_key)
    return {
        "page": page,
        "documents": [
            display.side_by_side(
                document, display.error_lines(decoded(result), question, of_clusters=of_clusters), question
            )
            for result, document in with_documents(list(page))
        ],
        "cell": run.cell(),
        "may_refer": request.member.may(Permission.REVIEW) and bool(score.gold.recipe),
        "referred": set(waiting.values_list("document", flat=True)),
        "note": f"The model {score.run.model} disagrees with gold version {score.gold.number}.",
    }


@run_tab("breakdown", serializers.RunBreakdownQuery)
def breakdown(request: ProjectRequest, run: RunRequest) -> Context:
    arguments = run.breakdown_arguments()
    snapshot = tasks.breakdown.latest(request.member, **arguments)
    scored = [row for row in snapshot.data.groups if row.score.value is not None] if snapshot.data else []
    return {
        "snapshot": snapshot,
        "fields": run.fields,
        "field": arguments["field"],
        "metrics": [run.score.metric(name) for name in run.score.metrics],
        "chosen": run.score.metric(str(arguments["metric"])),
        "ends": sorted(scored, key=lambda row: row.score.value or 0),
    }


@run_tab("alt_test", serializers.AltTestQuery)
def alt_test(request: ProjectRequest, run: RunRequest) -> Context:
    snapshot = tasks.alt_test.latest(request.member, **run.alt_test_arguments())
    return {"snapshot": snapshot, "epsilon": run.query["epsilon"], "epsilons": display.EPSILONS}


@benchmark_page
@require_POST
def withdraw(request: ProjectRequest, pk: int) -> HttpResponse:
    run, withdrawn = get_run(request.project, pk), "undo" not in request.POST
    services.set_withdrawn(request.member, run, withdrawn)
    if run.scores.exists():
        messages.success(request, f"The run is {'off' if withdrawn else 'back on'} the leaderboard.")
    else:
        messages.success(request, "The run is withdrawn." if withdrawn else "The run is back.")
    return redirect(run)


@benchmark_page
def score_again(request: ProjectRequest, pk: int) -> HttpResponse:
    """Lists the parts of a gold version that a run can be scored on."""
    member, run = request.member, get_run(request.project, pk)
    if request.method == "POST":
        address = ScopeAddress(**validated(serializers.ScoreAgainSerializer, request.POST))
        return redirect(tasks.start_scoring(member, run, address))
    versions = versions_of(request.project).filter(question_key=run.question_key)
    number = validated(serializers.RunQuery, request.GET)["gold"]
    gold = get_version(request.project, number) if number else versions.first()
    scopes = [] if gold is None else [Scope(gold, run.split, run.part)] if run.split else every_scope(gold)
    scores = {score.scope: score for score in scores_in(request.project).filter(run=run, gold=gold)}
    rows = [(scope, scores.get(scope), runs_left(member, scope), obstacle(run, scope)) for scope in scopes]
    context = {
        "run": run,
        "gold": gold,
        "versions": versions,
        "rows": rows,
        "may_change": may_change(member, run),
    }
    return render(request, "runs/score.html", context)


@project_page(Permission.MANAGE)
@require_POST
def score_all_again(request: ProjectRequest, number: int) -> HttpResponse:
    gold = get_version(request.project, number).number
    return redirect(tasks.score_all_again.start(request.member, gold=gold))
