"""The conversation with the provider: the code flow with PKCE, through Authlib.

Each request reads the provider's configuration anew. So a provider that is down is noticed before anyone
is sent there, and new keys are known at once.
"""

import logging
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest

from annotation.errors import Forbidden, Refusal, quote
from annotation.sign_on.models import LONGEST_CLAIM
from annotation.sign_on.results import Claims, Purpose
from config.sign_on import Provider

logger = logging.getLogger(__name__)

TIMEOUT_SECONDS = 8
CLOCK_LEEWAY_SECONDS = 120
WAITING = threading.BoundedSemaphore(4)
"""Web threads that may wait on the provider. The others stay free for those who are signed in."""


class ProviderDown(Refusal):
    status, default_code = 503, "provider_down"


class ProviderFailed(Refusal):
    status, default_code = 502, "provider_failed"


def configured_provider() -> Provider:
    if settings.OIDC_PROVIDER is None:
        raise Http404
    return settings.OIDC_PROVIDER


def authorization_url(request: HttpRequest, callback: str, purpose: Purpose, *, ask_again: bool) -> str:
    """Where to send the browser. With `ask_again`, the provider doesn't go by its own session."""
    with _conversation() as client:
        found = client.create_authorization_url(callback, **({"prompt": "login"} if ask_again else {}))
        client.save_authorize_data(request, redirect_uri=callback, purpose=asdict(purpose), **found)
        return str(found["url"])


def purpose_of(request: HttpRequest) -> Purpose | None:
    """The purpose that a callback's state was made for, if that was in this session and within an hour."""
    stored = _client().framework.get_state_data(request.session, request.GET.get("state"))
    return Purpose(**stored["purpose"]) if stored else None


def claims_of(request: HttpRequest) -> Claims:
    """Trades a callback's code for an ID token, and checks its signature, issuer, audience, age and nonce."""
    if error := request.GET.get("error"):
        logger.warning("The sign-on provider refused: %.200r", (error, request.GET.get("error_description")))
        raise Forbidden(f"The sign-on was cancelled, or the provider refused it. It said {quote(error)}.")
    provider, state = configured_provider(), request.GET["state"]
    with _conversation() as client:
        stored = client.framework.get_state_data(request.session, state)
        expected = {"iss": {"values": [provider.issuer]}, "aud": {"values": [provider.client_id]}}
        token = client.authorize_access_token(request, claims_options=expected, leeway=CLOCK_LEEWAY_SECONDS)
        # Authlib forgets the state, but a double click at the provider comes back with it twice.
        client.framework.set_state_data(request.session, state, stored)
        if "id_token" not in token:
            raise ValueError("The provider sent no ID token.")
        subject = _text(token["userinfo"], "sub")
        if not subject:
            raise ValueError("The ID token's subject is empty, too long or unprintable.")
        profile = token["userinfo"]
        if "email" not in profile:  # Some providers tell it only when asked. Signing on works without.
            with suppress(Exception):
                profile = {**profile, "email_verified": False, **client.userinfo(token=token)}
    email, username = _text(profile, "email"), _text(profile, "preferred_username")
    return Claims(
        provider.issuer,
        subject,
        name=email or username or _text(profile, "name") or subject,
        username=(username or email).partition("@")[0] or _text(profile, "name"),
        verified_email=email if profile.get("email_verified") in (True, "true") else "",
    )


def _text(profile: Mapping[str, Any], claim: str) -> str:
    value = profile.get(claim)
    return value if isinstance(value, str) and value.isprintable() and len(value) <= LONGEST_CLAIM else ""


def _client() -> Any:
    provider = configured_provider()
    from authlib.integrations.django_client import OAuth  # An installation without sign-on never loads it.

    return OAuth().register(
        "provider",
        issuer=provider.issuer,
        server_metadata_url=f"{provider.issuer.rstrip('/')}/.well-known/openid-configuration",
        client_id=provider.client_id,
        client_secret=provider.client_secret,
        client_kwargs={
            "scope": "openid profile email",
            "code_challenge_method": "S256",
            "default_timeout": TIMEOUT_SECONDS,
        },
    )


@contextmanager
def _conversation() -> Iterator[Any]:
    """A client that knows the provider's configuration. A failure is logged, and becomes a refusal."""
    client = _client()
    down = ProviderDown("The sign-on provider is down, or too slow to answer. Try again in a minute.")
    if not WAITING.acquire(timeout=1):
        raise down
    try:
        methods = client.load_server_metadata().get("token_endpoint_auth_methods_supported", ())
        if "client_secret_post" in methods and "client_secret_basic" not in methods:
            client.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"
        yield client
    except Exception as error:  # A malformed answer can make the libraries raise anything.
        cause = f"{type(error).__name__}: {error}".replace(client.client_secret, "[the client secret]")
        logger.warning("Single sign-on failed: %.1000r", cause)
        if _is_outage(error):
            raise down from None
        raise ProviderFailed(
            "The sign-on provider's answer couldn't be accepted. If that happens again, tell whoever runs "
            "this installation: the cause is in its log."
        ) from None
    finally:
        WAITING.release()


def _is_outage(error: Exception) -> bool:
    import requests

    if isinstance(error, requests.HTTPError):
        return error.response.status_code >= 500
    is_silence = isinstance(error, requests.ConnectionError | requests.Timeout)
    return is_silence and not isinstance(error, requests.exceptions.SSLError)
