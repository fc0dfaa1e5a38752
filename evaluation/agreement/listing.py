"""A page of disagreements for the API. It depends on who asks, so its job is no shared report."""

from typing import Any
from urllib.parse import urlsplit

from django.core.paginator import Paginator
from django.http import QueryDict
from rest_framework.utils.urls import replace_query_param

from annotation.jobs.attempts import Attempt
from annotation.jobs.tasks import task
from annotation.projects.models import Member
from annotation.web.pagination import Pagination
from evaluation.agreement import disagreements
from evaluation.agreement.scope import DisagreementsQuery, Scope
from evaluation.reports.tasks import Snapshot


def page_body(member: Member, scope: Scope, snapshot: Snapshot[Any], url: str) -> dict[str, Any]:
    assert snapshot.data is not None
    assert snapshot.computed_at
    selection = disagreements.select(member, scope, snapshot.data)
    page = Paginator(selection.documents, Pagination.page_size).get_page(_query(url).get("page"))
    return {
        "count": len(selection.documents),
        "hidden": selection.hidden,
        "next": replace_query_param(url, "page", page.number + 1) if page.has_next() else None,
        "previous": replace_query_param(url, "page", page.number - 1) if page.has_previous() else None,
        "results": list(map(disagreements.case_body, disagreements.cases(member, scope, list(page)))),
        "computed_at": snapshot.computed_at.isoformat(),
        "stale": snapshot.stale,
    }


def _query(url: str) -> QueryDict:
    return QueryDict(urlsplit(url).query)


@task("Finding the disagreements")
def list_disagreements(attempt: Attempt, *, number: int, url: str) -> None:
    scope = Scope.read(attempt.member.project, number, _query(url), DisagreementsQuery)
    report, arguments = disagreements.source_of(scope)
    attempt.finish(page_body(attempt.member, scope, report.fresh(attempt, **arguments), url), status=200)
