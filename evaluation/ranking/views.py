from django.http import HttpResponse
from django.shortcuts import render
from django.utils.http import urlencode

from annotation.documents.queries import never_context
from annotation.guidelines.queries import find_question
from annotation.projects.access import ProjectRequest, project_page
from annotation.projects.roles import Permission
from annotation.rounds.blindness import hidden_fields, visible_fields
from annotation.web.pagination import paginate
from annotation.web.texts import render_text
from evaluation.agreement.panels import latest_of_round, scope_context
from evaluation.agreement.parameters import LISTS
from evaluation.agreement.queries import asks_alike
from evaluation.ranking.parameters import read_head_to_head, read_scope
from evaluation.ranking.tables import wins_grid, with_replies
from evaluation.ranking.tasks import head_to_head_report, ranking_report

PAIRS_IN_A_PAGE = 10


@project_page(Permission.REVIEW)
def ranking(request: ProjectRequest, number: int) -> HttpResponse:
    scope = read_scope(request.member, number, request.GET, first_by_default=True)
    snapshot = latest_of_round(request.member, scope.round, ranking_report, scope.arguments(ranking_report))
    context = scope_context(request.member, scope, snapshot)
    chosen = {"question": scope.question.key, **scope.selected}
    context |= {
        "tab": "ranking",
        "question": find_question(request.project, scope.question.key),
        "questions": scope.round.revision.with_replies,
        "poolable": [other for other in context["poolable"] if asks_alike(other, scope.question)],
        "kept": {name: values for name, values in request.GET.lists() if name not in LISTS},
        "of_question": "?" + urlencode(chosen, doseq=True),
        "query": "?" + urlencode(chosen | scope.parameters, doseq=True),
        "fields": [
            name for name in visible_fields(request.member) if name not in never_context(request.project)
        ],
        "grid": snapshot.data and wins_grid(snapshot.data),
        "sees_systems": not hidden_fields(request.member),
    }
    return render(request, "ranking/round.html", context)


@project_page(Permission.MANAGE)
def head_to_head(request: ProjectRequest, number: int) -> HttpResponse:
    scope = read_head_to_head(request.member, number, request.GET)
    snapshot = latest_of_round(
        request.member, scope.round, head_to_head_report, scope.arguments(head_to_head_report)
    )
    page = paginate(request, snapshot.data.pairs if snapshot.data else [], PAIRS_IN_A_PAGE)
    question, markdown = find_question(request.project, scope.question.key), request.project.markdown
    chosen = {"question": question.key, **scope.selected}
    context = scope_context(request.member, scope, snapshot) | {
        "tab": "ranking",
        "of_question": "?" + urlencode(chosen, doseq=True),
        "query": "?" + urlencode(chosen | scope.parameters, doseq=True),
        "page": page,
        "pairs": [
            (pair, document, render_text(own, markdown=markdown), render_text(other, markdown=markdown))
            for pair, document, own, other in with_replies(list(page), question)
        ],
    }
    return render(request, "ranking/head_to_head.html", context)
