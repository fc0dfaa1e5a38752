import json
from contextlib import suppress
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.contrib.messages.storage.cookie import CookieStorage
from django.core.exceptions import MiddlewareNotUsed
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.deprecation import MiddlewareMixin

from annotation.errors import Problem, Refusal
from annotation.web.addresses import without_prefix
from annotation.web.api import NO_SUCH_ROUTE, is_api, is_api_path, refusal_body
from annotation.web.parameters import check_parameters

CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
PLAIN_ERRORS = {
    400: "The server can't read this request. If its address is right, set GOLDSMITH_URL to it.",
    404: NO_SUCH_ROUTE,
    500: "Something went wrong on the server. The cause is in its log.",
}


def refused(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    """A refusal as JSON for the API, and otherwise as a page."""
    if is_api(request):
        return refused_without_database(request.path, refusal)
    return render(request, "errors/refusal.html", {"refusal": refusal}, status=refusal.status)


def refused_without_database(path: str, refusal: Refusal) -> HttpResponse:
    """As `refused`, but the page doesn't say who is signed in, which would take a query."""
    if is_api_path(path):
        return JsonResponse(refusal_body(refusal.problems), status=refusal.status)
    return HttpResponse(render_to_string("errors/refusal.html", {"refusal": refusal}), status=refusal.status)


class PathPrefixMiddleware(MiddlewareMixin):
    """Under a sub-path, puts back the prefix if a proxy has stripped it, and keeps all cookies within it."""

    def __init__(self, get_response: Any) -> None:
        if not settings.PATH_PREFIX:
            raise MiddlewareNotUsed
        super().__init__(get_response)

    def process_request(self, request: HttpRequest) -> None:
        request.path = request.path_info = settings.PATH_PREFIX + without_prefix(request.path_info)

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        for cookie in response.cookies.values():
            cookie["path"] = f"{settings.PATH_PREFIX}/"
        return response


class MessageStorage(CookieStorage):
    cookie_name = f"messages{settings.COOKIE_SUFFIX}"


class ApiErrorsMiddleware(MiddlewareMixin):
    """Under `/api/`, an error that Django would answer with a page is JSON like any other.

    A chart that is refused stays an SVG notice, for the `<img>` that asked for it.
    """

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        is_deliberate = response.get("Content-Type") in ("application/json", "image/svg+xml")
        if is_api(request) and response.status_code >= 400 and not is_deliberate:
            message = PLAIN_ERRORS.get(response.status_code, f"{response.reason_phrase}.")
            problem = Problem(message, code=HTTPStatus(response.status_code).name.lower())
            response.content = json.dumps(refusal_body([problem]))
            response["Content-Type"], response["Content-Length"] = "application/json", len(response.content)
        return response


class QueryParametersMiddleware(MiddlewareMixin):
    """Refuses a query parameter that an API route doesn't take."""

    def process_view(self, request: HttpRequest, *view: object) -> HttpResponse | None:
        if is_api(request) and request.GET and request.resolver_match:
            try:
                check_parameters(request, request.resolver_match)
            except Refusal as refusal:
                return refused(request, refusal)
        return None


class SignInRequiredMiddleware(LoginRequiredMiddleware):
    """Sends whoever posted a form back to its page after signing in, as its target may take only a POST."""

    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> HttpResponseRedirect:
        if request.method != "POST":
            return super().handle_no_permission(request, view_func)
        try:
            page = urlsplit(request.headers.get("Referer", reverse("home")))
        except ValueError:
            page = urlsplit(reverse("home"))
        return redirect_to_login(page._replace(scheme="", netloc="").geturl())


class ContentSecurityPolicyMiddleware(MiddlewareMixin):
    """Forbids inline script and style, and anything from another host."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        return response


class TimeZoneMiddleware(MiddlewareMixin):
    """Pages show times in the zone that the browser has put in a cookie. The API keeps to UTC."""

    def process_request(self, request: HttpRequest) -> None:
        if not is_api(request) and (name := request.COOKIES.get(f"time_zone{settings.COOKIE_SUFFIX}")):
            with suppress(ZoneInfoNotFoundError, ValueError, OSError):
                timezone.activate(ZoneInfo(name))

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        timezone.deactivate()
        return response


class RefusalMiddleware(MiddlewareMixin):
    """Shows a refusal that no form caught as a page of its own."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return refused(request, error) if isinstance(error, Refusal) else None


class UnstorableArgumentsMiddleware(MiddlewareMixin):
    """Answers 404 for an address with a huge number or a NUL in it, on which a query would fail."""

    def process_view(
        self, request: HttpRequest, view: object, args: object, kwargs: dict[str, object]
    ) -> HttpResponse | None:
        for value in kwargs.values():
            if "\0" in str(value) or (isinstance(value, int) and value >= 2**63):
                raise Http404
        return None
