import shlex
from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from annotation.errors import Invalid
from annotation.projects.access import ProjectRequest, project_page
from annotation.projects.models import Member
from annotation.projects.roles import Permission
from annotation.web.addresses import public_url
from annotation.web.api import validated
from annotation.web.forms import refusals_on
from annotation.web.pagination import paginate
from evaluation.comparison import asking, charts, tasks, wording
from evaluation.comparison.forms import CompareForm
from evaluation.comparison.lineup import Lineup
from evaluation.comparison.serializers import BoardPageSerializer
from evaluation.comparison.summary import board_context, usual_gold
from evaluation.gold.queries import versions_of
from evaluation.gold.recipes import STRATEGY_NAMES
from evaluation.reports.charts import Drawing, chart_response
from evaluation.runs.budget import runs_left
from evaluation.runs.charts import height_for
from evaluation.runs.outcomes import with_documents
from evaluation.runs.queries import unscored_runs
from evaluation.runs.scopes import Scope
from evaluation.runs.waiting import at_hand
from evaluation.scoring.performance.metrics import TESTS
from evaluation.splits.models import DEV, TEST


def _lineup(request: ProjectRequest) -> Lineup:
    given = validated(BoardPageSerializer, request.GET)
    gold = given["gold"] or usual_gold(request.project, given["question"])
    if gold is None:
        raise Invalid("Models are scored against gold, and there is none for this question yet.")
    return asking.lineup_for(request.member, gold, given)


def _page(request: ProjectRequest, lineup: Lineup, tab: str, /, **context: Any) -> HttpResponse:
    versions = versions_of(request.project)
    newest = {version.question_key: version for version in reversed(versions)}
    shared = {
        "tab": tab,
        "questions": [version.question for version in newest.values()],
        "lineup": lineup,
        "scope": lineup.scope,
        "query": lineup.query,
        "versions": [one for one in versions if one.question_key == lineup.scope.gold.question_key],
        "runs_left": runs_left(request.member, lineup.scope),
    }
    return render(request, f"comparison/{tab}.html", shared | context)


def _curl(request: ProjectRequest, scope: Scope) -> str:
    url = public_url(request, reverse("api:runs", args=[request.project.slug, scope.gold.number]))
    fields = {
        "model": "my-model",
        "split": scope.address.split,
        "part": scope.part,
        "file": "@predictions.csv",
    }
    form = " ".join(f"-F {name}={value}" for name, value in fields.items() if value)
    return f'curl -H "Authorization: Bearer $GOLDSMITH_TOKEN" -H "Prefer: wait=60" {form} {shlex.quote(url)}'


@project_page(Permission.BENCHMARK)
def leaderboard(request: ProjectRequest) -> HttpResponse:
    if not request.project.gold_versions.exists():
        return render(request, "comparison/no_gold.html")
    member, lineup = request.member, _lineup(request)
    scope, context = lineup.scope, board_context(member, lineup)
    if lineup.models and scope.gold.recipe and not scope.seals_on(member).exists():
        context["humans"] = tasks.human_baseline.latest(member, **asking.human_arguments(member, lineup))
    newest = request.project.gold_versions.filter(question_key=scope.gold.question_key).last()
    return _page(
        request,
        lineup,
        "leaderboard",
        curl=_curl(request, _suggested(member, scope)),
        newest=newest,
        unscored=unscored_runs(newest).count() if newest else 0,
        **context,
    )


def _suggested(member: Member, scope: Scope) -> Scope:
    """A line that is copied without thought mustn't spend a test run."""
    seal = scope.seals_on(member).first()
    return Scope(scope.gold, seal, DEV if DEV in seal.part_names else TEST) if seal else scope


@project_page(Permission.BENCHMARK)
def compare(request: ProjectRequest) -> HttpResponse:
    if not request.project.gold_versions.exists():
        return redirect("comparison:leaderboard", request.project.slug)
    lineup = _lineup(request)
    form, context = CompareForm(lineup, request.GET.dict()), {}
    if lineup.seeds and form.is_valid():
        with refusals_on(form):
            context = _duel_context(request, lineup, form.cleaned_data)
    return _page(request, lineup, "compare", form=form, asked=lineup.query + "&" + form.query, **context)


def _duel_context(request: ProjectRequest, lineup: Lineup, given: dict[str, Any]) -> dict[str, Any]:
    snapshot = tasks.duel.latest(request.member, **asking.duel_arguments(lineup, given))
    context: dict[str, Any] = {"snapshot": snapshot}
    if duel := snapshot.data:
        context |= {
            "duel": duel,
            "verdict": wording.verdict(duel),
            "sentence": wording.sentence(duel),
            "test": TESTS[duel.comparison.test],
        }
        if given["b"] and not lineup.scope.seals_on(request.member).exists():
            found = asking.differences(request.member, lineup, given["a"], given["b"])
            page = paginate(request, found, 10)
            context |= {
                "page": page,
                "rows": list(with_documents(list(page))),
                "several_seeds": any(len(lineup.models[given[side]]) > 1 for side in "ab"),
                "a_closer": sum(row.lead > 0 for row in found),
                "b_closer": sum(row.lead < 0 for row in found),
            }
    return context


@project_page(Permission.REVIEW)
def strategies(request: ProjectRequest) -> HttpResponse:
    if not request.project.gold_versions.exists():
        return redirect("comparison:leaderboard", request.project.slug)
    lineup = _lineup(request)
    if not lineup.models or not lineup.scope.gold.recipe:
        return _page(request, lineup, "strategies")
    snapshot = tasks.strategy_check.latest(request.member, **asking.strategy_arguments(lineup))
    golds = [(STRATEGY_NAMES[gold.strategy], gold) for gold in snapshot.data.golds] if snapshot.data else []
    return _page(request, lineup, "strategies", snapshot=snapshot, golds=golds)


@project_page(Permission.BENCHMARK)
def leaderboard_chart(request: ProjectRequest, suffix: str) -> HttpResponse:
    board = at_hand(request.member, tasks.leaderboard, **_lineup(request).arguments)
    height = height_for(min(len(board.entries), charts.MOST_MODELS))
    return chart_response(request, "leaderboard", suffix, Drawing(charts.leaderboard(board), height))


@project_page(Permission.BENCHMARK)
def comparison_chart(request: ProjectRequest, suffix: str) -> HttpResponse:
    lineup = _lineup(request)
    form = CompareForm(lineup, request.GET.dict())
    if not form.is_valid():
        raise Invalid("Choose two models on the comparison's page.")
    duel = at_hand(request.member, tasks.duel, **asking.duel_arguments(lineup, form.cleaned_data))
    return chart_response(request, "comparison", suffix, Drawing(charts.distributions(duel), 2.4))
