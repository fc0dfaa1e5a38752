"""Validating the input of API routes, and turning errors into their JSON."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from django.core.exceptions import ObjectDoesNotExist, RequestDataTooBig
from django.http import Http404, HttpRequest, JsonResponse, QueryDict
from rest_framework.exceptions import ErrorDetail, NotAuthenticated, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer, Serializer
from rest_framework.views import exception_handler

from annotation.errors import Invalid, Problem, Refusal, TooLarge, quote
from annotation.web.addresses import with_prefix, without_prefix

ALWAYS_ALLOWED = {"question"}
"""A client may send it to any route, also where the address implies it."""
NO_SUCH_ROUTE = f"There is no such route. Most end in a slash; {with_prefix('/api/v1/docs/')} lists them all."
BODY_TOO_LARGE = "The request is too large. Send its content as a file."


@dataclass(frozen=True)
class RefusalBody:
    detail: str
    errors: list[Problem]


def is_api(request: HttpRequest) -> bool:
    return is_api_path(request.path)


def is_api_path(path: str) -> bool:
    return without_prefix(path).startswith("/api/")


def validated(serializer: type[BaseSerializer[Any]], data: object) -> dict[str, Any]:
    """A query string or a page's form as the serializer accepts it. Raises `Invalid`."""
    return _accepted(serializer(data=data))


def body_of(request: Request, serializer: type[Serializer[Any]], *, partial: bool = False) -> dict[str, Any]:
    """A request's validated body. An unknown field is refused, so that a misspelt option is noticed."""
    bound = serializer(data=request.data, partial=partial)
    _refuse_unknown_fields(bound, request.data, whole=request.method == "PUT")
    return _accepted(bound)


def _accepted(bound: BaseSerializer[Any]) -> dict[str, Any]:
    if not bound.is_valid():
        raise Invalid(_problems(bound.errors))
    return dict(bound.validated_data)


def _refuse_unknown_fields(serializer: Serializer[Any], data: object, *, whole: bool) -> None:
    """`whole` allows read-only fields, so that a PUT can send back what a GET gave."""
    if not isinstance(data, Mapping):
        return
    fields = {name: field for name, field in serializer.fields.items() if whole or not field.read_only}
    if unknown := data.keys() - fields.keys() - ALWAYS_ALLOWED:
        message = f"There is no field {quote(min(unknown))} to set. The fields are {', '.join(fields)}."
        raise Invalid(message, field=serializer.field_name)
    for name, field in fields.items():
        if isinstance(field, Serializer):
            if isinstance(data, QueryDict) and data.get(name):  # REST framework would drop it.
                raise Invalid("A form can't hold an object. Send the request as JSON.", field=name)
            _refuse_unknown_fields(field, data.get(name), whole=whole)


def refusal_body(problems: Sequence[Problem]) -> dict[str, Any]:
    first = problems[0]
    detail = f"{first.field}: {first}" if first.field else str(first)
    more = f" ({len(problems) - 1:,} more in `errors`.)" if len(problems) > 1 else ""
    return asdict(RefusalBody(detail + more, list(problems)))


def no_such_route(request: HttpRequest) -> JsonResponse:
    return JsonResponse(refusal_body([Problem(NO_SUCH_ROUTE, code="not_found")]), status=404)


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    match error:
        case ValidationError():
            error = Invalid(_problems(error.detail))
        case RequestDataTooBig():
            error = TooLarge(BODY_TOO_LARGE)
        case RecursionError():
            error = Invalid("The JSON is nested too deeply.")
        case NotAuthenticated():
            error.detail = ErrorDetail(
                "Send an API token, as `Authorization: Bearer TOKEN`.", "not_authenticated"
            )
        case Http404(__context__=ObjectDoesNotExist(), __suppress_context__=False):
            # From `get_object_or_404`, whose message names a model.
            error = Http404("There is nothing at this address.")
    if isinstance(error, Refusal):
        return Response(refusal_body(error.problems), error.status)
    if response := exception_handler(error, context):
        detail = response.data["detail"]
        response.data = refusal_body([Problem(str(detail), code=detail.code)])
    return response


def _problems(detail: object, path: tuple[str, ...] = ()) -> Iterator[Problem]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _problems(inner, path if name == "non_field_errors" else (*path, str(name)))
    elif isinstance(detail, list):
        for index, inner in enumerate(detail):
            yield from _problems(inner, path if isinstance(inner, str) else (*path, str(index)))
    else:
        yield Problem(
            str(detail), field=".".join(path) or None, code=getattr(detail, "code", None) or "invalid"
        )
