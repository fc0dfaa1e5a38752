import os
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from django.core.management import CommandError
from django.test import Client

from annotation.accounts.models import Account, AccountLink
from annotation.accounts.services import create_account, issue_link, set_active
from config import sign_on
from tests.accounts.test_signing_in import PASSWORD, command
from tests.cast import Person
from tests.crowd.people import Visitor, open_link

SET_UP = {"OIDC_ISSUER": "https://example.org/Staff/", "OIDC_CLIENT_ID": "id", "OIDC_CLIENT_SECRET": "hush"}


@pytest.fixture
def switch_off(settings, db):
    def switch_off():
        settings.OIDC_PROVIDER, settings.PASSWORDS_ON = sign_on.Provider(*SET_UP.values()), False

    return switch_off


def read(monkeypatch, **variables):
    for name, value in variables.items():
        monkeypatch.setenv(f"GOLDSMITH_{name}", value)
    return sign_on.provider(), sign_on.passwords_on()


def test_the_issuer_is_kept_to_the_letter_and_sign_up_is_shut(monkeypatch):
    assert read(monkeypatch) == (None, True)
    provider, passwords = read(monkeypatch, **SET_UP, PASSWORDS="Off")
    assert (provider.issuer, provider.sign_up, passwords) == ("https://example.org/Staff/", False, False)


@pytest.mark.parametrize(
    ("variables", "named"),
    [
        ({"PASSWORDS": "off"}, "PASSWORDS"),
        ({"PASSWORDS": "maybe"}, "PASSWORDS"),
        ({"OIDC_NAME": "Staff"}, "OIDC_ISSUER"),
        (SET_UP | {"OIDC_CLIENT_SECRET": ""}, "OIDC_CLIENT_SECRET"),
        (SET_UP | {"OIDC_ISSUER": "http://example.org"}, "OIDC_ISSUER"),
        (SET_UP | {"OIDC_ISSUER": "https://example.org/.well-known/openid-configuration"}, "OIDC_ISSUER"),
        (SET_UP | {"OIDC_SIGN_UP": "example.org"}, "OIDC_SIGN_UP"),
    ],
)
def test_a_wrong_variable_is_named(monkeypatch, variables, named):
    with pytest.raises(SystemExit, match=f"^GOLDSMITH_{named} "):
        read(monkeypatch, **variables)


def test_without_a_provider_nothing_shows(cast, client):
    assert "sign-on" not in client.get("/sign-in/").text + cast.lead.page("/account/")
    for path in ("/sign-on/", "/sign-on/callback/", "/sign-on/enter/x/", "/account/identities/new/"):
        cast.lead.page(path, 404)


@pytest.mark.slow
def test_without_a_provider_authlib_is_not_loaded():
    script = "import sys, config.wsgi, config.urls; sys.exit('authlib' in sys.modules)"
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "config.settings"}
    assert subprocess.run([sys.executable, "-c", script], env=environment).returncode == 0


def test_no_password_is_asked_for_taken_or_set(switch_off, cast):
    Account.objects.filter(pk=create_account("olga", PASSWORD).pk).update(is_operator=True)
    olga = Person("olga")
    reset = issue_link(AccountLink.Purpose.PASSWORD, olga.account)
    join = urlsplit(cast.lead.post("invitations/", role="annotator")["url"]).path
    switch_off()
    new = dict.fromkeys(["new_password1", "new_password2"], "another-one-88")

    for path, fields in [
        ("/sign-in/", {"username": "olga", "password": PASSWORD}),
        (join, {"username": "nia", "password": PASSWORD}),
        (reset, new),
    ]:
        browser = Client()
        assert 'type="password"' not in browser.get(path).text
        assert browser.post(path, fields).status_code in (200, 403)
        assert not browser.session.keys()
    olga.submit("/account/password/", 403, old_password=PASSWORD, **new)
    olga.submit(f"/accounts/{olga.account.pk}/password-link/", 403)
    assert "passwords_off" in str(olga.post("/api/v1/accounts/olga/password-link/", 403))
    with pytest.raises(CommandError, match="switched off"):
        command("password_link", "olga")
    assert "password" not in (olga.page("/account/") + olga.page("/accounts/")).lower()
    assert Account.objects.named("olga").check_password(PASSWORD)
    assert not Account.objects.named("nia")


def test_the_first_account_gets_no_password(switch_off, client):
    switch_off()
    client.post(issue_link(AccountLink.Purpose.FIRST_ACCOUNT), {"username": "olga", "password": PASSWORD})
    assert not Account.objects.exists()


def test_the_command_line_lets_the_operator_back_in_once(switch_off, client):
    create_account("olga")
    switch_off()
    link = urlsplit(command("sign_in_link", "olga")).path
    assert "Sign in as olga" in Client().get(link).text
    assert "Link your account" in client.post(link, follow=True).text
    assert Client().post(link).status_code == 404


def test_the_operator_gives_sign_in_links_to_accounts_that_are_on(switch_off):
    olga, nia = Person(create_account("olga")), Person(create_account("nia"))
    switch_off()
    assert "signs them in" in olga.submit(f"/accounts/{nia.account.pk}/sign-in-link/")
    nia.post("/api/v1/accounts/olga/sign-in-link/", 403)
    link = urlsplit(olga.post("/api/v1/accounts/nia/sign-in-link/")["url"]).path
    set_active(nia.account, active=False)
    assert Client().post(link).status_code == 404
    olga.post("/api/v1/accounts/nia/sign-in-link/", 409)


def test_tokens_and_a_crowds_link_keep_working(switch_off, cast):
    switch_off()
    cast.add_documents(4)
    Visitor(open_link(cast), "p1").agree().label(most=1)
    assert len(cast.lead.rows("rounds/1/labels.jsonl")) == 1
