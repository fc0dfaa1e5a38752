from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlencode

from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotation.errors import Invalid
from annotation.guidelines.queries import published_questions
from annotation.projects.access import ProjectRequest, project_page
from annotation.projects.roles import Permission
from annotation.web.api import validated
from annotation.web.forms import refusals_on
from annotation.web.pagination import paginate
from evaluation.comparison import requests, sentences, tasks
from evaluation.comparison.display import upload_commands
from evaluation.comparison.forms import CompareForm
from evaluation.comparison.queries import RunSelection, default_gold
from evaluation.comparison.results import DocumentDifference
from evaluation.comparison.serializers import PageQuery
from evaluation.comparison.summary import leaderboard_context
from evaluation.gold.queries import versions_of
from evaluation.gold.recipes import STRATEGY_NAMES
from evaluation.runs.budget import runs_left
from evaluation.runs.display import AnswerLine, model_line, side_by_side
from evaluation.runs.labelled_documents import answers_hidden
from evaluation.runs.models import RunKind
from evaluation.runs.queries import has_several_questions, unscored_runs, versions_to_score, with_documents
from evaluation.runs.scopes import suggested_scope
from evaluation.scoring.performance.metrics import TESTS

Context = dict[str, Any]
TabView = Callable[[ProjectRequest, RunSelection], Context]


def models_tab(tab: str, permission: Permission) -> Callable[[TabView], Any]:
    """Makes a page of a function that returns one tab's context for the runs that the query selects."""

    def decorate(view: TabView) -> Any:
        @wraps(view)
        def page(request: ProjectRequest) -> HttpResponse:
            if not request.project.gold_versions.exists():
                return redirect("runs:list", request.project.slug)
            if tab == "leaderboard" and not request.GET and has_several_questions(request.project):
                return redirect("comparison:by-question", request.project.slug)
            selection = _selection(request)
            context = {"tab": tab} | view(request, selection) | _header(request, selection)
            return render(request, f"comparison/{tab}.html", context)

        return project_page(permission)(page)

    return decorate


def _selection(request: ProjectRequest) -> RunSelection:
    given = validated(PageQuery, request.GET)
    keys = [given["question"]] if given["question"] else list(published_questions(request.project))
    gold = given["gold"] or default_gold(request.project, keys)
    if gold is None:
        raise Invalid("Models are scored against gold, and there is none for this question yet.")
    return requests.selection_for(request.member, gold, given)


def _header(request: ProjectRequest, selection: RunSelection) -> Context:
    versions = versions_of(request.project)
    questions = [version.question for version in versions_to_score(request.project)]
    return {
        "questions": questions,
        "several": len(questions) > 1,
        "selection": selection,
        "scope": selection.scope,
        "query": selection.query,
        "suggested": suggested_scope(request.member, selection.scope),
        "versions": [one for one in versions if one.question_key == selection.scope.gold.question_key],
        "sealed": selection.scope.hidden_from(request.member),
        "runs_left": runs_left(request.member, selection.scope),
    }


@models_tab("leaderboard", Permission.BENCHMARK)
def leaderboard(request: ProjectRequest, selection: RunSelection) -> Context:
    member, scope = request.member, selection.scope
    context = leaderboard_context(member, selection)
    if selection.models and scope.gold.recipe and not answers_hidden(member, scope):
        context["humans"] = tasks.human_baseline.latest(member, **requests.human_arguments(member, selection))
    newest = request.project.gold_versions.filter(question_key=scope.gold.question_key).last()
    suggested = suggested_scope(member, scope)
    return context | {
        "commands": upload_commands(request, suggested, scope.gold.number) if suggested else None,
        "newest": newest,
        "unscored": unscored_runs(newest).exclude(scores=None).count() if newest else 0,
        "never_scored": unscored_runs(scope.gold).filter(scores=None).count(),
    }


@project_page(Permission.BENCHMARK)
def by_question(request: ProjectRequest) -> HttpResponse:
    if not request.project.gold_versions.exists():
        return redirect("runs:list", request.project.slug)
    member, selection = request.member, requests.questions_for(request.member, request.GET)
    snapshot = tasks.by_question.latest(member, **selection.arguments)
    widest = max(selection.scopes, key=lambda scope: scope.gold.size)
    suggested, newest = suggested_scope(member, widest), versions_to_score(request.project)
    named = "".join(f"&versions={one.gold.number}" for one in selection.scopes if "versions" in request.GET)
    context = {
        "tab": "by_question",
        "several": True,
        "snapshot": snapshot,
        "finding": sentences.across_questions(snapshot.data)
        if snapshot.data and snapshot.data.models
        else "",
        "documents": selection.others,
        "here": widest,
        "query": selection.scopes[0].address.query,
        "part_query": widest.address.part_query,
        "named": named,
        "older": 0 if named else sum(scope.gold not in newest for scope in selection.scopes),
        "sealed": widest.hidden_from(member),
        "suggested": suggested,
        "commands": upload_commands(request, suggested) if suggested else None,
    }
    return render(request, "comparison/by_question.html", context)


@models_tab("compare", Permission.BENCHMARK)
def compare(request: ProjectRequest, selection: RunSelection) -> Context:
    form, context = CompareForm(selection, request.GET.dict()), {}
    if selection.seeds and form.is_valid():
        with refusals_on(form):
            context = _comparison_context(request, selection, form.cleaned_data)
    return {"form": form} | context


def _comparison_context(request: ProjectRequest, selection: RunSelection, given: dict[str, Any]) -> Context:
    snapshot = tasks.compare.latest(
        request.member, **requests.comparison_arguments(request.member, selection, given)
    )
    chosen = {name: value for name, value in given.items() if value not in (None, "") and name != "metric"}
    context: Context = {"snapshot": snapshot, "full_query": f"{selection.query}&{urlencode(chosen)}"}
    if snapshot.data:
        context["verdict"] = sentences.verdict(snapshot.data)
        context["test_title"] = TESTS[snapshot.data.test.test]
    if given["b"] and not selection.scope.hidden_from(request.member):
        context |= _differences_context(request, selection, given["a"], given["b"])
    return context


def _differences_context(request: ProjectRequest, selection: RunSelection, a: str, b: str) -> Context:
    member = request.member
    snapshot = tasks.differences.latest(member, **requests.difference_arguments(member, selection, a, b))
    rows = snapshot.data or []
    page, of_clusters = paginate(request, rows, 10), selection.kind == RunKind.CLUSTERS

    def lines(row: DocumentDifference) -> list[AnswerLine]:
        return [
            AnswerLine("Gold", row.gold),
            model_line(a, row.a, row.a_loss, row.b_loss, of_clusters=of_clusters),
            model_line(b, row.b, row.b_loss, row.a_loss, of_clusters=of_clusters),
        ]

    return {
        "differences": snapshot,
        "a": a,
        "b": b,
        "page": page,
        "documents": [
            side_by_side(document, lines(row), selection.scope.gold.question)
            for row, document in with_documents(list(page))
        ],
        "several_seeds": len(selection.models[a]) > 1 or len(selection.models[b]) > 1,
        "a_closer": sum(row.a_loss < row.b_loss for row in rows),
        "b_closer": sum(row.a_loss > row.b_loss for row in rows),
    }


@models_tab("strategies", Permission.REVIEW)
def strategies(request: ProjectRequest, selection: RunSelection) -> Context:
    if not selection.models or not selection.scope.gold.recipe:
        return {}
    snapshot = tasks.strategy_check.latest(request.member, **requests.strategy_arguments(selection))
    if snapshot.data is None:
        return {"snapshot": snapshot}
    golds = [(STRATEGY_NAMES[gold.strategy], gold) for gold in snapshot.data.golds]
    return {"snapshot": snapshot, "golds": golds, "finding": sentences.across_strategies(snapshot.data)}
