"""Requests in and refusals out, the same way on every route."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.http import Http404, HttpRequest, JsonResponse
from rest_framework.exceptions import ErrorDetail, NotAuthenticated, ValidationError
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer
from rest_framework.views import exception_handler

from annotation.errors import Invalid, Problem, Refusal, TooLarge


def validated(serializer: type[BaseSerializer[Any]], data: object, **options: Any) -> dict[str, Any]:
    """A body or a query string as the serializer accepts it. Pages may use it too: it raises `Invalid`."""
    checked = serializer(data=data, **options)
    if not checked.is_valid():
        raise Invalid(_problems(checked.errors))
    return dict(checked.validated_data)


def refusal_body(problems: Sequence[Problem]) -> dict[str, Any]:
    first = problems[0]
    detail = f"{first.field}: {first}" if first.field else str(first)
    more = f" ({len(problems) - 1:,} more in `errors`.)" if len(problems) > 1 else ""
    return {"detail": detail + more, "errors": [asdict(problem) for problem in problems]}


def refusal_response(problems: Sequence[Problem], status: int) -> Response:
    return Response(refusal_body(problems), status)


def no_such_route(request: HttpRequest) -> JsonResponse:
    problem = Problem("There is no such route. Most end in a slash; /api/v1/docs/ lists them all.")
    return JsonResponse(refusal_body([problem]), status=404)


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    match error:
        case ValidationError():
            error = Invalid(_problems(error.detail))
        case RequestDataTooBig():
            error = TooLarge("The request is too large. Send its content as a file.")
        case RecursionError():
            error = Invalid("The JSON is nested too deeply.")
        case NotAuthenticated():
            error.detail = ErrorDetail("Send an API token, as `Authorization: Bearer TOKEN`.")
        case Http404() if str(error).endswith("matches the given query."):  # Django's words name a model.
            error = Http404("There is nothing at this address.")
    if isinstance(error, Refusal):
        return refusal_response(error.problems, error.status)
    if response := exception_handler(error, context):
        response.data = refusal_body([Problem(str(response.data["detail"]))])
    return response


def _problems(detail: object, path: tuple[str, ...] = ()) -> Iterator[Problem]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _problems(inner, path if name == "non_field_errors" else (*path, str(name)))
    elif isinstance(detail, list):
        for index, inner in enumerate(detail):
            yield from _problems(inner, path if isinstance(inner, str) else (*path, str(index)))
    else:
        yield Problem(str(detail), field=".".join(path) or None)
