"""Confinement: a crowd's participant reaches their desk, and nothing else."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin

from annotation.errors import Forbidden
from annotation.web.middleware import refused

ALLOWED = {
    *("crowd:join", "crowd:return", "crowd:progress", "accounts:sign-in", "accounts:sign-out"),
    *("accounts:sign-in-link", "sign_on:start", "sign_on:callback", "sign_on:enter"),
    *("desk:round", "desk:updates", "desk:feedback", "desk:labels", "desk:label", "review:keep"),
    *("api:next", "api:own-labels", "api:thread-read"),
}
"""Those under a project refuse a round, a label or a question that isn't the member's own."""
ALLOWED_TO_POST = {"api:labels", "api:threads"}
LEADING_HOME = {"home", "desk:home"}


class ConfinementMiddleware(MiddlewareMixin):
    """Refuses participants every route that isn't listed, so that a new one is shut to them."""

    def process_view(self, request: HttpRequest, *view: object) -> HttpResponse | None:
        # Participants have no tokens, and a request with only a token is spared the look at its session.
        if settings.SESSION_COOKIE_NAME not in request.COOKIES or not getattr(
            request.user, "in_crowd", False
        ):
            return None
        name = request.resolver_match.view_name if request.resolver_match else None
        if name in ALLOWED or (name in ALLOWED_TO_POST and request.method == "POST"):
            return None
        if name in LEADING_HOME:
            return redirect("crowd:progress")
        return refused(
            request, Forbidden("Participants of a study reach only their own work.", code="confined")
        )
