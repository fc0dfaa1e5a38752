from contextlib import suppress
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.deprecation import MiddlewareMixin

from annotation.errors import Refusal
from annotation.web.api import no_such_route
from annotation.web.policy import POLICY


class ContentSecurityPolicyMiddleware(MiddlewareMixin):
    """No inline script or style, and nothing from another host."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response


class TimeZoneMiddleware(MiddlewareMixin):
    """Pages show times in the zone that the browser has put in a cookie. The API keeps to UTC."""

    def process_request(self, request: HttpRequest) -> None:
        if not request.path.startswith("/api/") and (name := request.COOKIES.get("time_zone")):
            with suppress(ZoneInfoNotFoundError, ValueError, OSError):
                timezone.activate(ZoneInfo(name))

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        timezone.deactivate()
        return response


class RefusalMiddleware(MiddlewareMixin):
    """Shows a refusal that no form caught as a page of its own."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Refusal):
            return None
        return render(request, "errors/refusal.html", {"refusal": error}, status=error.status)


class UnstorableArgumentsMiddleware(MiddlewareMixin):
    """An address with a huge number or a NUL in it names nothing, and a database would choke on it."""

    def process_view(
        self, request: HttpRequest, view: object, args: object, kwargs: dict[str, object]
    ) -> HttpResponse | None:
        if all(v < 2**63 if isinstance(v, int) else "\0" not in str(v) for v in kwargs.values()):
            return None
        if request.path.startswith("/api/"):
            return no_such_route(request)
        raise Http404
