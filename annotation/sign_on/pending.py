"""What the provider has confirmed, kept in the session until it has opened, made or joined an account."""

import time
from dataclasses import dataclass

import msgspec
from django.http import HttpRequest

from annotation.sign_on.results import Claims, Purpose

SESSION_KEY = "sign_on"
LIFETIME_SECONDS = 15 * 60


@dataclass(frozen=True)
class PendingSignOn:
    ticket: str
    """The digest of the provider's code. Someone who has planted the session's cookie doesn't know it."""
    claims: Claims
    purpose: Purpose
    expires_at: float


def keep(request: HttpRequest, ticket: str, claims: Claims, purpose: Purpose) -> None:
    sign_on = PendingSignOn(ticket, claims, purpose, time.time() + LIFETIME_SECONDS)
    request.session[SESSION_KEY] = msgspec.to_builtins(sign_on)


def find(request: HttpRequest, ticket: str) -> PendingSignOn | None:
    stored = request.session.get(SESSION_KEY)
    sign_on = msgspec.convert(stored, PendingSignOn) if stored else None
    return sign_on if sign_on and sign_on.ticket == ticket and sign_on.expires_at > time.time() else None


def forget(request: HttpRequest) -> None:
    request.session.pop(SESSION_KEY, None)
