from dataclasses import replace
from operator import itemgetter
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotation.documents.queries import erased_documents
from annotation.errors import Conflict
from annotation.guidelines.queries import find_question, published_questions
from annotation.imports.pages import import_page
from annotation.projects.access import ProjectRequest, project_page
from annotation.projects.models import Project
from annotation.projects.roles import Permission, Role
from annotation.question_types import Question
from annotation.web.forms import refusals_on
from annotation.web.pagination import Counted, paginate
from evaluation.agreement.queries import rounds_asking
from evaluation.gold import tasks
from evaluation.gold.building import check_recipe
from evaluation.gold.forms import RecipeForm
from evaluation.gold.importing import NewGold
from evaluation.gold.models import GoldItem, GoldVersion
from evaluation.gold.queries import (
    decided_since,
    get_version,
    newest_versions,
    on_void_labels,
    other_versions,
    version_to_compare,
    versions_of,
    withdrawn_since,
)
from evaluation.gold.recipes import OMISSIONS, SOURCES, STRATEGY_NAMES, STRATEGY_SUMMARIES
from evaluation.gold.tables import class_rows, outcome_rows
from evaluation.scoring import has_gold, has_learner
from evaluation.scoring.consensus.results import Strategy


@project_page(Permission.BENCHMARK)
def versions(request: ProjectRequest) -> HttpResponse:
    strategies = [(name, STRATEGY_SUMMARIES[key]) for key, name in STRATEGY_NAMES.items()]
    every = list(versions_of(request.project))
    context: dict[str, Any] = {"versions": every, "strategies": strategies}
    if len({version.question_key for version in every}) > 1:
        newest = newest_versions(request.project)
        split = request.project.splits.order_by("sealed", "number").last()
        context |= {
            "by_question": [(version, _behind_parent(version, newest)) for version in newest],
            "earlier": [version for version in every if version not in newest],
            "query": f"split={split.number}" if split else "",
        }
    return render(request, "gold/list.html", context)


def _behind_parent(version: GoldVersion, others: list[GoldVersion]) -> bool:
    parents = (other for other in others if other.question_key in version.question.depends_on)
    return any(parent.created_at > version.created_at for parent in parents)


def _with_gold(project: Project) -> list[Question]:
    """The questions that can have gold, the newest revision's first."""
    questions = published_questions(project)
    keys = dict.fromkeys([*project.revisions.latest().questions, *questions])
    return [questions[key] for key in keys if has_gold(questions[key])]


@project_page(Permission.MANAGE)
def build(request: ProjectRequest) -> HttpResponse:
    project, questions = request.project, _with_gold(request.project)
    key = request.GET.get("question") or (questions[0].key if len(questions) == 1 else "")
    question = find_question(project, key) if key else None
    context: dict[str, Any] = {"question": question, "questions": questions}
    rounds = (
        rounds_asking(project, key)
        if key
        else list(project.rounds.filter(practice=False).prefetch_related("revision"))
    )
    data = (request.POST if request.method == "POST" else request.GET).copy()
    if "rounds" not in data and "chosen" not in data:
        closed = [round for round in rounds if not round.is_open]
        data.setlist("rounds", [str(round.number) for round in closed or rounds])
    form = RecipeForm(project, question, rounds, data=data)
    if rounds and form.is_valid():
        with refusals_on(form):
            recipe = form.recipe()
            chosen = check_recipe(request.member, recipe)
            if request.method == "POST":
                back = f"{request.path}?{RecipeForm.query_for(recipe)}"
                task = tasks.build_gold if question else tasks.build_all_gold
                return redirect(task.start(request.member, recipe=recipe, back_url=back))
            if question:  # Its preview has every strategy.
                snapshot: Any = tasks.preview.latest(
                    request.member, recipe=replace(recipe, strategy=Strategy.MAJORITY)
                )
            else:
                snapshot = tasks.preview_all.latest(request.member, recipe=recipe)
            context |= {
                "recipe": recipe,
                "snapshot": snapshot,
                "open_rounds": [r for r in chosen if r.is_open],
            }
            if question and (preview := snapshot.data):
                context["classes"] = class_rows([(one.balance, one.size) for one in preview.strategies])
    return render(request, "gold/build.html", context | {"form": form, "has_rounds": bool(rounds)})


@project_page(Permission.MANAGE)
@require_POST
def build_again(request: ProjectRequest, number: int) -> HttpResponse:
    version = get_version(request.project, number)
    if version.recipe is None:
        raise Conflict(f"Gold version {number} was imported, so it has no recipe.")
    check_recipe(request.member, version.recipe)
    back = version.get_absolute_url()
    return redirect(tasks.build_gold.start(request.member, recipe=version.recipe, back_url=back))


@project_page(Permission.MANAGE)
def import_file(request: ProjectRequest, job: UUID | None = None) -> HttpResponse:
    key = request.GET.get("question") or next((one.key for one in _with_gold(request.project)), None)
    return import_page(request, NewGold(request.member, find_question(request.project, key)), job)


@project_page(Permission.BENCHMARK)
def detail(request: ProjectRequest, number: int) -> HttpResponse:
    version = get_version(request.project, number)
    if not request.member.may(Permission.REVIEW):
        return render(request, "gold/for_modellers.html", {"version": version})
    is_newest = not other_versions(version).filter(number__gt=number).exists()
    context: dict[str, Any] = {
        "decided_since": decided_since(version) if is_newest else 0,
        "voided_since": len(on_void_labels(version)),
        "has_modellers": request.project.members.filter(role=Role.MODELLER).exists(),
        "withdrawn_since": withdrawn_since(version),
        "erased_since": version.items.filter(document__in=erased_documents([version.project_id])).count(),
        "sources": outcome_rows(version.outcomes, SOURCES),
        "omissions": outcome_rows(version.outcomes, OMISSIONS),
        "classes": class_rows([(version.balance, version.size)]),
        "reliability": sorted(version.reliability, key=itemgetter("accuracy")),
    }
    return render(request, "gold/detail.html", _version_context(version, "summary") | context)


@project_page(Permission.REVIEW)
def items(request: ProjectRequest, number: int) -> HttpResponse:
    version = get_version(request.project, number)
    source, rows, size = request.GET.get("source", ""), version.items.all(), version.size
    if source in SOURCES:
        rows, size = rows.filter(source=source), version.outcomes.get(source, 0)
    else:
        source = ""
    page = paginate(request, Counted(rows.order_by("document").values_list("document", flat=True), size), 25)
    shown = version.items.filter(document__in=list(page)).select_related("document").order_by("document")
    context = {
        "page": page,
        "items": shown,
        "source": source,
        "sources": outcome_rows(version.outcomes, SOURCES),
    }
    return render(request, "gold/items.html", _version_context(version, "items") | context)


@project_page(Permission.REVIEW)
def changes(request: ProjectRequest, number: int) -> HttpResponse:
    version = get_version(request.project, number)
    numbers = {str(other.number): other.number for other in other_versions(version)}
    old = version_to_compare(version, numbers.get(request.GET.get("against", "")))
    snapshot = tasks.changes.latest(request.member, old=old.number, new=number)
    context: dict[str, Any] = {"old": old, "snapshot": snapshot}
    if found := snapshot.data:
        kinds = {"changed": found.changed, "added": found.added, "removed": found.removed}
        kinds = {kind: documents for kind, documents in kinds.items() if documents}
        shown = request.GET.get("show", "")
        shown = shown if shown in kinds else next(iter(kinds), "")
        page = paginate(request, kinds.get(shown, []), 25)
        documents = list(request.project.documents.filter(key__in=list(page)).order_by("pk"))
        items = GoldItem.objects.filter(version__in=[old, version], document__in=documents)
        by_key = {(item.version_id, item.document_id): item for item in items}
        rows = [
            (document, [(one, by_key.get((one.pk, document.pk))) for one in (old, version)])
            for document in documents
        ]
        context |= {"kinds": kinds, "shown": shown, "page": page, "rows": rows}
    return render(request, "gold/changes.html", _version_context(version, "changes") | context)


def _version_context(version: GoldVersion, tab: str) -> dict[str, Any]:
    """What `gold/version.html` needs."""
    return {
        "version": version,
        "question": version.question,
        "tab": tab,
        "others": other_versions(version),
        "has_learner": has_learner(version.question),
    }
