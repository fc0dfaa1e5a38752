import logging
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from http.cookies import SimpleCookie
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import RequestDataTooBig
from django.db import DatabaseError, connection
from django.db.models import Q, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotation.errors import Conflict, Refusal, TooLarge
from annotation.idempotency.keys import KeyedRequest, keyed_request
from annotation.idempotency.models import KEYS_ARE_KEPT, IdempotencyKey
from annotation.idempotency.services import Reservation, reserve_key
from annotation.projects.models import Project
from annotation.web.api import BODY_TOO_LARGE, is_api
from annotation.web.forms import KEY_FIELD
from annotation.web.middleware import MessageStorage, refused

logger = logging.getLogger(__name__)

REPLAYED = "Idempotent-Replayed"
UNANSWERED = (
    "This request was sent before and has made a change, but it is still under way or was cut off. "
    "Look at what it did before you send it anew."
)
SENT_BEFORE = "You had sent that form before, so nothing was done this time."
OTHER_ACCOUNT = "Another account has signed in since this page was loaded. Reload it."
SENT_COOKIE = f"sent_forms{settings.COOKIE_SUFFIX}"
FORMS_IN_COOKIE, KEY_START = 10, 8


@dataclass
class RequestState:
    """What the middleware keeps about a request from before its view until after."""

    cleanup: ExitStack
    reservation: Reservation | None = None
    project: int | None = None
    acted: bool = False
    cookies: SimpleCookie = field(default_factory=SimpleCookie)


class IdempotencyMiddleware:
    """Gives a repeated write the first response. It wraps the session middleware, to see its cookie."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        with ExitStack() as cleanup:
            state = request.META[__name__] = RequestState(cleanup)
            response = self.get_response(request)
        response.cookies.update(state.cookies)
        if state.reservation:
            try:
                state.acted = _finish(request, state.reservation, response, state.project)
            except DatabaseError:  # The work is done, and its sender should hear of it.
                logger.exception("A response couldn't be stored for repeats of its request.")
        if state.acted and response.status_code < 400 and not is_api(request):
            _report_sent(request, response)
        return response

    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponse | None:
        state: RequestState = request.META[__name__]
        try:
            if (keyed := keyed_request(request)) is None:
                return None
            reservation = reserve_key(keyed)
            if isinstance(reservation, IdempotencyKey):
                response = _replay(request, keyed, first=reservation)
                # Set last, or the session's middleware would delete a cookie that it takes for stale.
                state.cookies.update(response.cookies)
                state.acted = REPLAYED in response
                return response
        except RequestDataTooBig:
            return refused(request, TooLarge(BODY_TOO_LARGE))
        except Refusal as refusal:
            return refused(request, refusal)
        state.reservation = reservation
        state.cleanup.enter_context(connection.execute_wrapper(reservation.watch))
        if not is_api(request) and _is_from_another_account(request):
            return refused(request, Conflict(OTHER_ACCOUNT))
        return None


def store_interim_response(
    request: HttpRequest, response: Callable[[], HttpResponse], project: int | None
) -> None:
    """Stores the response that a repeat gets if this request is slow to end, or never ends."""
    state: RequestState | None = request.META.get(__name__)
    if state and state.reservation:
        state.project = project
        state.reservation.row.update(response=state.reservation.request.encrypt(response()), project=project)


def _is_from_another_account(request: HttpRequest) -> bool:
    """Whether the form was loaded by another account than the one that is signed in now."""
    owner = request.POST[KEY_FIELD].partition(".")[2]
    return bool(owner) and request.user.is_authenticated and owner != str(request.user.pk)


def _finish(
    request: HttpRequest, reservation: Reservation, response: HttpResponse, project: int | None
) -> bool:
    """Stores the response under the project that the request named, made or joined. True if it acted."""
    account = request.user.pk or reservation.request.account
    slug = request.resolver_match.kwargs.get("slug") if request.resolver_match else None
    if slug or project:
        about = Q(slug=slug) | Q(pk=project)
    else:
        about = Q(members__account=account, members__created_at__gte=reservation.key.created_at)
    projects = Project.objects.filter(about).values("pk")
    return reservation.store(response, finished=True, account=account, project=Subquery(projects[:1]))


def _report_sent(request: HttpRequest, response: HttpResponse) -> None:
    """Tells `static/js/forms/typed.js` which forms have acted, so that it forgets what was typed in them."""
    starts = [request.POST[KEY_FIELD][:KEY_START], *request.COOKIES.get(SENT_COOKIE, "").split(".")]
    sent = ".".join(start for start in starts[:FORMS_IN_COOKIE] if start.isascii() and start.isalnum())
    response.set_cookie(SENT_COOKIE, sent, max_age=KEYS_ARE_KEPT, samesite="Lax")


def _replay(request: HttpRequest, keyed: KeyedRequest, first: IdempotencyKey) -> HttpResponse:
    """The first response again, if the repeat has the same account or the same cookies."""
    same_account = keyed.account is not None and keyed.account == first.account_id
    same_cookies = keyed.cookies_digest == first.cookies_digest
    if not same_account and not same_cookies:
        return redirect("home")
    if first.response is None:
        raise Conflict(UNANSWERED)
    response = keyed.decrypt(bytes(first.response))
    response[REPLAYED] = "true"
    if not same_cookies:  # The browser has this session already, or a newer one.
        response.cookies.pop(settings.SESSION_COOKIE_NAME, None)
        response.cookies.pop(settings.CSRF_COOKIE_NAME, None)
    later = IdempotencyKey.objects.filter(account=first.account_id, pk__gt=first.pk, acted=True)
    if same_account and not is_api(request) and "Location" in response and later.exists():
        # What the first one said, such as that a project is archived, may have been undone since.
        response.cookies.pop(MessageStorage.cookie_name, None)
        messages.warning(request, SENT_BEFORE)
    return response
