from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest
from drf_spectacular.utils import OpenApiParameter
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from annotation.results import to_json

T = TypeVar("T")

USUAL_PAGE_SIZE = 100
PAGING = [
    OpenApiParameter("page", int, description="The page, from 1."),
    OpenApiParameter("page_size", int, description="How many results a page has."),
]
"""The query parameters of a route that returns a `ResultPage`."""


class Pagination(PageNumberPagination):
    page_size = USUAL_PAGE_SIZE
    page_size_query_param = "page_size"
    max_page_size = 1_000
    invalid_page_message = "The list has no such page."


@dataclass(frozen=True)
class ResultPage(Generic[T]):
    count: int
    next: str | None
    previous: str | None
    results: list[T]


def result_page(
    request: Request, rows: Any, present: Callable[[list[Any]], Iterable[T]], *, size: int | None = None
) -> ResultPage[T]:
    """The page that an API request asks for. `present` turns its rows into result dataclasses.

    `size` is a default in place of the usual one. The links keep it, since it may depend on the rows.
    """
    pages = Pagination()
    pages.page_size = size or USUAL_PAGE_SIZE
    results = list(present(pages.paginate_queryset(rows, request) or []))
    assert pages.page is not None
    after, before = (
        replace_query_param(link, "page_size", pages.page.paginator.per_page) if link and size else link
        for link in (pages.get_next_link(), pages.get_previous_link())
    )
    return ResultPage(pages.page.paginator.count, after, before, results)


def page_response(request: Request, rows: Any, present: Callable[[Any], object]) -> Response:
    """A `result_page` as JSON. Here `present` takes one row at a time."""
    return Response(to_json(result_page(request, rows, lambda page: map(present, page))))


@dataclass(frozen=True)
class Counted:
    """A queryset with a known length, which spares the paginator a slow `COUNT`."""

    rows: QuerySet[Any]
    number: int

    def __len__(self) -> int:
        return self.number

    def __getitem__(self, part: slice) -> QuerySet[Any]:
        return self.rows[part]


def paginate(request: HttpRequest, rows: Any, size: int = 50, *, parameter: str = "page") -> "Page[Any]":
    """The page that `?page=` names, for the `pager` component."""
    return Paginator(rows, size).get_page(request.GET.get(parameter))
