import re

import pytest
from django.test import Client

from annotation.accounts.models import Account, AccountLink
from annotation.mail.models import Mail, ResetRequest
from annotation.mail.services import CONFIRMATIONS_AN_HOUR, RESET_REQUESTS_AN_HOUR, RESETS_AN_HOUR
from tests.mail.conftest import PASSWORD, address_of, invite
from tests.mail_server import link_in

EMAIL = "/api/v1/account/email/"
NEW = {"new_password1": "another long one", "new_password2": "another long one"}


def forget(name, **options):
    return Client().post("/forgot-password/", {"name": name, "idempotency_key": "abc."}, **options)


def ask(name):
    return Client().post("/forgot-password/", {"name": name})


def test_without_a_server_nothing_speaks_of_mail(cast):
    cast.add_documents(2)
    cast.open_round()
    cast.lead.submit("members/", role="annotator", names="kim@example.org")
    pages = [cast.lead.page(path) for path in ("/account/", "members/", "/status/", "/accounts/")]
    text = re.sub(
        r'value="[^"]*"|hx-headers=.*|<code>.*', "", "".join([*pages, Client().get("/sign-in/").text])
    )
    assert "mail" not in text.lower()
    for path in ("/account/email/", "/forgot-password/", "/status/mail/", "/unsubscribe/1-a/"):
        cast.lead.page(path, expect=404)
    refusals = [
        invite(cast, expect=409),
        cast.lead.patch(EMAIL, notices=False, expect=409),
        cast.lead.get("/api/v1/status/mail/", expect=409),
    ]
    assert {each["errors"][0]["code"] for each in refusals} == {"mail_off"}
    assert not Mail.objects.exists()


def test_an_address_counts_once_its_own_account_confirms_it(cast, post):
    page = cast.ana.submit("/account/email/", address="new@example.org", password=PASSWORD)
    assert "To confirm <b><bdi>new@example.org" in page
    (mail,) = post.deliver()
    assert (mail["To"], mail["From"]) == ("new@example.org", "Labels <labels@example.org>")
    link = link_in(mail)
    assert Client().post(link)["Location"].startswith("/sign-in/")
    cast.ben.submit(link, expect=404)
    assert "Confirm it" in cast.ana.page(link)
    assert (address_of("ana"), address_of("ben")) == ("ana@example.org", "ben@example.org")

    ask("ana")
    (reset,) = post.deliver()
    assert reset["To"] == "ana@example.org"
    cast.ana.submit(link)
    assert address_of("ana") == "new@example.org"
    assert post.recipients() == ["ana"]  # The earlier address is told.
    assert Client().get(link_in(reset)).status_code == 404
    cast.ana.submit(link, expect=404)


def test_the_api_changes_confirms_and_removes_an_address_but_only_with_the_password(cast, post):
    for password in ({}, {"password": "wrong"}):
        refusal = cast.ana.patch(EMAIL, address="new@example.org", **password, expect=400)
        assert refusal["errors"][0]["code"] == "wrong_password"
    for address in ("typo@example.org", "new@example.org"):
        state = cast.ana.patch(EMAIL, address=address, password=PASSWORD)
    assert state == {"address": "ana@example.org", "pending": "new@example.org", "notices": True}
    (mail,) = post.deliver()
    secret = link_in(mail).split("/")[-2]
    cast.ben.post(f"{EMAIL}confirm/", secret=secret, expect=400)
    assert cast.ana.post(f"{EMAIL}confirm/", secret=secret)["address"] == "new@example.org"
    assert cast.ana.patch(EMAIL, address="", password=PASSWORD)["address"] == ""
    assert post.recipients() == ["ana", "new"]


def test_wrong_passwords_there_lead_to_the_lock_too(cast, post, settings):
    for _ in range(settings.AXES_FAILURE_LIMIT):
        cast.ana.client.patch(EMAIL, {"address": "", "password": "wrong"}, "application/json")
    cast.ana.patch(EMAIL, address="", password=PASSWORD, expect=429)
    assert address_of("ana")


def test_what_is_no_plain_address_is_refused(cast, post):
    for address in (
        "ana",
        "a@b",
        '"a@b.org"@example.org',
        "=?utf-8?q?a?=@example.org",
        "a@b.org\nBcc: c@d.org",
    ):
        cast.ana.patch(EMAIL, address=address, password=PASSWORD, expect=400)
        invite(cast, address, expect=400)


def test_an_address_cannot_be_flooded_with_confirmations(cast, post):
    for _ in range(CONFIRMATIONS_AN_HOUR):
        cast.ana.patch(EMAIL, address="new@example.org", password=PASSWORD)
        assert post.recipients() == ["new"]
    cast.ana.patch(EMAIL, address="new@example.org", password=PASSWORD, expect=429)


@pytest.mark.parametrize("name", ["ANA", "Ana@Example.org"])
def test_a_forgotten_password_is_reset_by_mail(cast, post, name):
    assert "Forgot your password?" in Client().get("/sign-in/").text
    forget(name), forget(name)
    assert not AccountLink.objects.exists()
    (mail,) = post.deliver()
    assert Client().post(link_in(mail), NEW).status_code == 302
    assert Account.objects.get(username="ana").check_password("another long one")
    assert Client().get(link_in(mail)).status_code == 404
    assert not ResetRequest.objects.exclude(name="").exists()


def test_asking_tells_nobody_whether_an_account_exists(cast, post, django_assert_max_num_queries):
    Account.objects.filter(username="ben").update(is_active=False)
    Account.objects.filter(username="eve").update(password="!signs on")
    seen = set()
    for name in ("ana", "ben", "eve", "otto", "stranger@example.org"):
        with django_assert_max_num_queries(30) as queries:
            response = forget(name, follow=True)
        assert not any('"annotation_account"' in query["sql"] for query in queries)
        seen.add((len(queries), re.sub(r'value="[^"]*"|hx-headers=.*', "", response.text)))
    assert len(seen) == 1
    assert post.recipients() == ["ana"]


def test_resets_are_limited_for_an_account_and_for_a_network(cast, post):
    mails = []
    for _ in range(RESET_REQUESTS_AN_HOUR):
        assert ask("ana").status_code == 302
        mails += post.deliver()
    assert len(mails) == RESETS_AN_HOUR
    assert Client().get(link_in(mails[0])).status_code == 200
    assert ask("ben").status_code == 429
    assert forget("ben", REMOTE_ADDR="192.0.2.7").status_code == 302


def test_there_is_no_reset_while_passwords_are_off(cast, post, settings):
    ask("ana")
    settings.PASSWORDS_ON = False
    assert ask("ana").status_code == 403
    assert post.deliver() == []
    assert 'name="password"' not in cast.ana.page("/account/email/")
