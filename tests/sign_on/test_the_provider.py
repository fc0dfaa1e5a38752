"""Providers that refuse, fail, or send what must not be believed."""

import json
import socket
import threading
import time
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import pytest
import requests
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc import jwt
from joserfc.jwk import RSAKey

from annotation.accounts.services import create_account
from annotation.sign_on import client
from tests.sign_on.people import Visitor, give_identity

pytestmark = pytest.mark.slow

KEY, OTHER_KEY = (RSAKey.generate_key(parameters={"kid": "k"}) for _ in range(2))


@pytest.fixture
def olga(provider):
    give_identity(create_account("olga"), "s1")
    return Visitor("s1")


@pytest.fixture
def alter(monkeypatch):
    """`alter(path, change)` passes the provider's answers at that path through `change(answer, request)`."""
    changes, send = {}, requests.Session.send

    def altered(session, request, **options):
        response = send(session, request, **options)
        if change := changes.get(urlsplit(request.url).path):
            response._content = json.dumps(change(response.json(), request)).encode()
        return response

    monkeypatch.setattr(requests.Session, "send", altered)
    return changes.__setitem__


def sign_on_with(olga, provider, settings, alter, key=KEY, **changed):
    """The provider's ID token is replaced by one with these changes, under a key of the test's."""
    url = olga.leave()
    claims = {
        "iss": provider.url,
        "aud": settings.OIDC_PROVIDER.client_id,
        "sub": "s1",
        "iat": int(time.time()),
        "exp": int(time.time()) + 3600,
        "nonce": parse_qs(urlsplit(url).query)["nonce"][0],
    }
    token = jwt.encode({"alg": "RS256", "kid": "k"}, claims | changed, key)
    alter("/jwks", lambda *_: {"keys": [KEY.as_dict(private=False)]})
    alter("/oauth2/token", lambda answer, _: answer | {"id_token": token})
    return olga.open(olga.authorize(url))


@pytest.mark.parametrize(
    "wrong",
    [
        {"iss": "https://example.org"},
        {"aud": "x"},
        {"exp": 1},
        {"nonce": "x"},
        {"sub": ""},
        {"key": OTHER_KEY},
    ],
    ids=lambda wrong: next(iter(wrong)),
)
def test_a_wrong_id_token_signs_nobody_in(olga, provider, settings, alter, wrong):
    assert sign_on_with(olga, provider, settings, alter, **wrong).status_code == 502
    assert olga.account is None


def test_what_the_id_token_lacks_is_asked_for(olga, provider, settings, alter):
    Visitor("s1", email="olga@example.org", email_verified=True)
    sign_on_with(olga, provider, settings, alter)
    assert olga.account.email == "olga@example.org"


def test_claims_without_an_id_token_are_not_believed(olga, alter):
    alter("/oauth2/token", lambda *_: {"access_token": "a", "userinfo": {"sub": "s1"}})
    assert olga.sign_on().status_code == 502


def test_the_code_goes_with_its_verifier_and_the_secret_where_the_provider_wants_it(olga, alter):
    sent, only_post = {}, {"token_endpoint_auth_methods_supported": ["client_secret_post"]}
    alter("/.well-known/openid-configuration", lambda answer, _: answer | only_post)
    alter("/oauth2/token", lambda answer, request: sent.update(parse_qs(request.body)) or answer)
    url = olga.leave()
    olga.open(olga.authorize(url))
    assert f"code_challenge={create_s256_code_challenge(sent['code_verifier'][0])}" in url
    assert "client_secret" in sent


def test_a_refusal_is_shown_and_the_way_on_is_kept(olga):
    url = olga.leave("/account/")
    state = parse_qs(urlsplit(url).query)["state"][0]
    page = olga.open(f"/sign-on/callback/?error=access_denied&state={state}")
    assert page.status_code == 403
    assert "access_denied" in page.text
    assert 'href="/sign-on/?next=%2Faccount%2F"' in page.text
    assert olga.open(olga.authorize(url, action="deny")).status_code in (403, 409)


def test_a_wrong_secret_is_explained_in_the_log_and_shown_nowhere(olga, settings, alter, caplog):
    settings.OIDC_PROVIDER = replace(settings.OIDC_PROVIDER, client_secret="hush-hush")
    alter("/oauth2/token", lambda answer, _: answer | {"error_description": "Not hush-hush."})
    page = olga.sign_on()
    assert page.status_code == 502
    assert "invalid_client" in caplog.text
    assert (
        "hush-hush"
        not in f"{caplog.text} {page.text} {settings.OIDC_PROVIDER} {[*olga.browser.session.items()]}"
    )


def test_another_issuer_is_named_in_the_log(olga, provider, settings, caplog):
    settings.OIDC_PROVIDER = replace(settings.OIDC_PROVIDER, issuer=f"{provider.url}/")
    assert olga.open("/sign-on/").status_code == 502
    assert "does not match" in caplog.text


@pytest.mark.parametrize("listens", [False, True], ids=["down", "silent"])
def test_a_provider_that_does_not_answer_gives_a_page(olga, settings, monkeypatch, listens):
    callback = olga.authorize(olga.leave())
    monkeypatch.setattr(client, "TIMEOUT_SECONDS", 0.05)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listens:
            port.listen()
        issuer = f"http://127.0.0.1:{port.getsockname()[1]}"
        settings.OIDC_PROVIDER = replace(settings.OIDC_PROVIDER, issuer=issuer)
        for url in "/sign-on/", callback:
            assert olga.open(url).status_code == 503
            assert "down, or too slow" in olga.page.text


def test_only_so_many_threads_wait_for_it(olga, monkeypatch):
    monkeypatch.setattr(client, "WAITING", threading.Semaphore(0))
    assert olga.open("/sign-on/").status_code == 503
