from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotation.projects.access import ProjectRequest, project_page
from annotation.projects.roles import Permission
from annotation.web.api import validated
from annotation.web.forms import posted, refusals_on
from annotation.web.pagination import paginate
from annotation.web.schema import Serializer
from evaluation.gold.queries import get_version, versions_of
from evaluation.reports.charts import Drawing, chart_response
from evaluation.runs import charts, display, serializers, services, tasks
from evaluation.runs.asking import Asked
from evaluation.runs.budget import runs_left, runs_left_in
from evaluation.runs.forms import RunForm
from evaluation.runs.models import Kind
from evaluation.runs.outcomes import check_unsealed, report_of, with_documents
from evaluation.runs.queries import get_score, may_change, scores_in
from evaluation.runs.serializers import EPSILONS, RunGoldSerializer
from evaluation.runs.waiting import at_hand
from evaluation.scoring.performance.metrics import METRICS
from evaluation.splits.seal import seals_on

HEADLINE_FIGURES = 4

benchmark_page = project_page(Permission.BENCHMARK, to_write=Permission.UPLOAD_RUNS)


def _asked(request: ProjectRequest, pk: int, serializer: type[Serializer] = RunGoldSerializer) -> Asked:
    return Asked.of(request.member, pk, serializer, request.GET)


def _run_page(request: ProjectRequest, asked: Asked, tab: str, /, **context: Any) -> HttpResponse:
    score, run = asked.score, asked.score.run
    versions = request.project.gold_versions.filter(question_key=score.gold.question_key).reverse()
    scored_on = run.scored_on
    shared = {
        "score": score,
        "run": run,
        "tab": tab,
        "question": score.gold.question,
        "query": f"?gold={score.gold.number}",
        "metric": METRICS[next(iter(score.metrics))],
        "runs_left": runs_left(request.member, score.scope),
        "may_change": may_change(request.member, run),
        "scored_on": scored_on,
        "unscored_on": versions.exclude(number__in=scored_on).values_list("number", flat=True),
    }
    return render(request, f"runs/{tab}.html", shared | context)


@benchmark_page
def run_list(request: ProjectRequest) -> HttpResponse:
    page = paginate(request, scores_in(request.project).reverse())
    return render(
        request,
        "runs/list.html",
        {"page": page, "rows": [(score, display.figures(score.metrics)[0]) for score in page]},
    )


@project_page(Permission.UPLOAD_RUNS)
def upload(request: ProjectRequest) -> HttpResponse:
    versions = versions_of(request.project)
    number = validated(RunGoldSerializer, request.GET)["gold"]
    gold = get_version(request.project, number) if number else versions.first()
    if gold is None:
        return redirect("comparison:leaderboard", request.project.slug)
    form = RunForm(gold, initial=request.GET.dict(), **posted(request))
    if form.is_valid():
        typed = {
            name: value for name, value in form.cleaned_data.items() if name != "file" and value is not None
        }
        back_url = f"{request.path}?{urlencode({'gold': gold.number} | typed)}"
        with refusals_on(form):
            return redirect(
                tasks.submit(request.member, form.cleaned_data["file"], form.submission(), back_url=back_url)
            )
    budgets = runs_left_in(request.member, seals_on(request.member, gold.question_key))
    return render(
        request, "runs/upload.html", {"form": form, "gold": gold, "versions": versions, "budgets": budgets}
    )


@benchmark_page
def detail(request: ProjectRequest, pk: int) -> HttpResponse:
    asked = _asked(request, pk)
    score, question = asked.score, asked.score.gold.question
    if score.scope.seals_on(request.member).exists():
        return _run_page(request, asked, "metrics", figures=display.figures(score.metrics, notes=False))
    report = report_of(score)
    return _run_page(
        request,
        asked,
        "overview",
        figures=display.figures(score.metrics)[:HEADLINE_FIGURES],
        matrix=report.confusion
        and display.Matrix(report.confusion, question, of_clusters=score.run.kind == Kind.CLUSTERS),
        tables=display.named_rows(report.tables, question),
        points=len(report.points),
    )


@benchmark_page
def metrics(request: ProjectRequest, pk: int) -> HttpResponse:
    asked = _asked(request, pk, serializers.BetaSerializer)
    score, context = asked.score, {}
    check_unsealed(request.member, score.scope)
    if request.GET.get("beta"):
        snapshot = tasks.f_beta.latest(request.member, **asked.f_beta())
        context = {
            "snapshot": snapshot,
            "beta_figures": snapshot.data and display.figures(snapshot.data.metrics),
            "tables": snapshot.data and display.named_rows(snapshot.data.tables, score.gold.question),
        }
    return _run_page(
        request, asked, "metrics", figures=display.figures(score.metrics), beta=asked.query["beta"], **context
    )


@benchmark_page
def curves(request: ProjectRequest, pk: int) -> HttpResponse:
    asked = _asked(request, pk)
    check_unsealed(request.member, asked.score.scope)
    names = display.category_names(asked.score.gold.question)
    return _run_page(
        request,
        asked,
        "curves",
        figures=[figure for figure in display.figures(asked.score.metrics) if figure.metric.needs_scores],
        curves=[(names[one.key], one) for one in report_of(asked.score).curves],
    )


@benchmark_page
def errors(request: ProjectRequest, pk: int) -> HttpResponse:
    asked = _asked(request, pk, serializers.OutcomeQuerySerializer)
    page = paginate(request, asked.outcomes(errors_only=True), 25)
    score, cell = asked.score, asked.cell()
    waiting = request.project.referrals.waiting().filter(question_key=score.gold.question_key)
    return _run_page(
        request,
        asked,
        "errors",
        page=page,
        rows=list(with_documents(list(page))),
        cell=cell,
        download=f"?{request.GET.urlencode()}&errors_only=1",
        referred=set(waiting.values_list("document", flat=True))
        if request.member.may(Permission.REVIEW)
        else (),
        note=f"The model {score.run.model} disagrees with gold version {score.gold.number}.",
    )


@benchmark_page
def breakdown(request: ProjectRequest, pk: int) -> HttpResponse:
    asked = _asked(request, pk, serializers.BreakdownQuerySerializer)
    arguments = asked.breakdown()
    snapshot = tasks.breakdown.latest(request.member, **arguments)
    scored = [row for row in snapshot.data.slices if row.score.value is not None] if snapshot.data else []
    return _run_page(
        request,
        asked,
        "breakdown",
        snapshot=snapshot,
        fields=asked.fields,
        field=arguments["field"],
        metrics=[METRICS[name] for name in asked.score.metrics],
        chosen=METRICS[str(arguments["metric"])],
        ends=sorted(scored, key=lambda row: row.score.value or 0),
        asked=f"?{request.GET.urlencode()}",
    )


@benchmark_page
def stand_in(request: ProjectRequest, pk: int) -> HttpResponse:
    asked = _asked(request, pk, serializers.EpsilonSerializer)
    snapshot = tasks.stand_in.latest(request.member, **asked.stand_in())
    return _run_page(
        request,
        asked,
        "stand_in",
        snapshot=snapshot,
        rows=asked.named(snapshot.data.model if snapshot.data else None),
        epsilon=asked.query["epsilon"],
        epsilons=EPSILONS,
        asked=f"?{request.GET.urlencode()}",
    )


@benchmark_page
def chart(request: ProjectRequest, pk: int, name: str, suffix: str) -> HttpResponse:
    asked = _asked(request, pk, serializers.BreakdownQuerySerializer)
    check_unsealed(request.member, asked.score.scope)
    if name == "breakdown":
        found = at_hand(request.member, tasks.breakdown, **asked.breakdown())
        draw = charts.intervals([(row.name, row.score) for row in found.slices], METRICS[found.metric].title)
        return chart_response(
            request, f"run-{pk}-{name}", suffix, Drawing(draw, charts.height_for(len(found.slices)))
        )
    if name not in charts.OF_A_REPORT:
        raise Http404
    draw = charts.OF_A_REPORT[name](report_of(asked.score), display.category_names(asked.score.gold.question))
    return chart_response(request, f"run-{pk}-{name}", suffix, Drawing(draw, 4, narrow=True))


@benchmark_page
@require_POST
def withdraw(request: ProjectRequest, pk: int) -> HttpResponse:
    run, withdrawn = get_score(request.project, pk).run, "undo" not in request.POST
    services.set_withdrawn(request.member, run, withdrawn)
    messages.success(
        request, "The run is off the leaderboard." if withdrawn else "The run is back on the leaderboard."
    )
    return redirect(run)


@benchmark_page
@require_POST
def score_again(request: ProjectRequest, pk: int) -> HttpResponse:
    run = get_score(request.project, pk).run
    gold = get_version(request.project, validated(serializers.ScoreAgainSerializer, request.POST)["gold"])
    return redirect(
        tasks.score_again.start(request.member, run=pk, gold=gold.number, back_url=run.get_absolute_url())
    )


@project_page(Permission.MANAGE)
@require_POST
def score_all_again(request: ProjectRequest, number: int) -> HttpResponse:
    return redirect(
        tasks.score_all_again.start(request.member, gold=get_version(request.project, number).number)
    )
