"""Who gets which account, with a real provider."""

from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from django.test import Client

from annotation.accounts.models import Account, AccountLink
from annotation.accounts.services import create_account, issue_link, set_active, set_password
from annotation.sign_on import pending
from annotation.sign_on.models import Identity
from tests.cast import Person
from tests.crowd import people as crowd
from tests.sign_on.people import Visitor, give_identity

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("provider")]

PASSWORD = "plum-orchard-77"


def invitation(cast, **fields):
    return urlsplit(cast.lead.post("invitations/", role="annotator", **fields)["url"]).path


@pytest.fixture
def open_sign_up(settings, provider):
    settings.OIDC_PROVIDER = replace(settings.OIDC_PROVIDER, sign_up=True)


def test_a_stranger_gets_no_account_though_name_and_address_match(cast):
    Account.objects.filter(username="lea").update(email="lea@example.org")
    before = Account.objects.count()
    stranger = Visitor("lea", preferred_username="lea", email="lea@example.org", email_verified=True)

    assert "No account here is linked" in stranger.sign_on().text
    assert stranger.submit(username="mallory").status_code == 403
    assert (stranger.account, Account.objects.count(), Identity.objects.count()) == (None, before, 0)


@pytest.mark.parametrize("passwords", [True, False])
def test_an_invitation_is_accepted_by_signing_on(cast, settings, passwords):
    settings.PASSWORDS_ON, link = passwords, invitation(cast)
    nia = Visitor("s1", preferred_username="ANA", email="nia@example.org", email_verified=True)

    assert 'value="ANA2"' in nia.sign_on(link).text
    assert "username is taken" in nia.submit(username="Ana").text
    assert nia.submit(username="nia").status_code == 200

    assert nia.path.startswith("/projects/study/")
    assert (nia.account.username, nia.account.email) == ("nia", "nia@example.org")
    assert nia.account.memberships.get().role == "annotator"
    assert not nia.account.has_usable_password()
    assert Client().get(link).status_code == 404
    renamed = Visitor("s1", email="other@example.org", email_verified=True)
    renamed.sign_on()
    assert (renamed.account, renamed.account.email) == (nia.account, "nia@example.org")


def test_an_invitation_that_is_used_meanwhile_admits_nobody_else(cast):
    link, first, second = invitation(cast, note="Nia Obi"), Visitor("s1"), Visitor("s2")
    assert 'value="Nia_Obi"' in first.sign_on(link).text
    second.sign_on(link)
    first.submit(username="nia")
    assert second.submit(username="noa").status_code == 403
    assert second.account is None


def test_someone_with_an_account_comes_back_to_the_invitation(cast):
    give_identity(cast.outsider.account, "s1")
    link, visitor = invitation(cast), Visitor("s1")
    assert "Join as" in visitor.sign_on(link).text
    visitor.submit()
    assert cast.outsider.account.memberships.get().project == cast.project


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/account/%3Fa%3D1%26b%3D2", "/account/?a=1&b=2"), ("//example.org/", "/"), ("", "/")],
)
def test_next_survives_if_it_is_ours(wanted, reached):
    give_identity(create_account("olga"), "s1")
    visitor = Visitor("s1")
    page = visitor.open(visitor.authorize(visitor.browser.get(f"/sign-on/?next={wanted}")["Location"]))
    assert page.redirect_chain[-1][0] == reached


def test_open_sign_up_gives_an_account_and_no_project(cast, open_sign_up):
    visitor = Visitor("s1", email="<b>nia@example.org")
    assert "&lt;b&gt;nia@example.org" in visitor.sign_on("/projects/study/").text
    assert visitor.submit(username="nia").status_code == 404
    assert visitor.path == "/projects/study/"
    assert (visitor.account.is_operator, visitor.account.memberships.count()) == (False, 0)


def test_only_the_first_link_makes_the_operator(open_sign_up, settings):
    settings.PASSWORDS_ON = False
    link, visitor = issue_link(AccountLink.Purpose.FIRST_ACCOUNT), Visitor("s1")
    assert visitor.sign_on().status_code == visitor.submit(username="olga").status_code == 403
    visitor.sign_on(link)
    assert "Start your first project" in visitor.submit(username="olga").text
    assert visitor.account.is_operator


@pytest.mark.parametrize(
    ("claims", "stored"),
    [
        ({"email": "a@example.org", "email_verified": True}, "a@example.org"),
        ({"email": "a@example.org", "email_verified": "false"}, ""),
        ({"email": "a@example.org"}, ""),
        ({"email": "no address", "email_verified": True}, ""),
        ({"email": "a\0@example.org", "email_verified": True}, ""),
    ],
)
def test_only_a_verified_address_is_taken(claims, stored):
    give_identity(create_account("olga"), "s1")
    visitor = Visitor("s1", **claims)
    visitor.sign_on()
    assert visitor.account.email == stored


def test_an_account_that_is_switched_off_stays_out(cast, open_sign_up):
    give_identity(cast.outsider.account, "s1")
    set_active(cast.outsider.account, active=False)
    visitor = Visitor("s1")
    assert "switched off" in visitor.sign_on(invitation(cast)).text
    assert visitor.submit(username="again").status_code == 403
    assert visitor.account is None


def test_the_same_subject_at_another_issuer_is_someone_else():
    Identity.objects.create(account=create_account("olga"), issuer="https://old.example.org", subject="s1")
    assert Visitor("s1").sign_on().status_code == 403


def test_linking_takes_a_confirmation_and_an_identity_has_one_account():
    olga, otto = (Person(create_account(name, PASSWORD)) for name in ("olga", "otto"))
    linking = Visitor("s1", olga.browser, email="o@example.org")
    assert "o@example.org" in linking.sign_on("/account/").text
    assert not Identity.objects.exists()
    assert "You can now sign in as o@example.org" in linking.submit().text

    rival = Visitor("s1", otto.browser)
    rival.sign_on("/account/")
    assert rival.submit().status_code == 409
    assert rival.account == otto.account
    later = Visitor("s1")
    later.sign_on()
    assert later.account == olga.account


def test_linking_gives_an_account_with_a_password_no_address_to_reset_it_by():
    olga = Person(create_account("olga", PASSWORD))
    passer_by = Visitor("s1", olga.browser, email="ben@example.org", email_verified=True)
    passer_by.sign_on("/account/")
    passer_by.submit()
    again = Visitor("s1", email="ben@example.org", email_verified=True)
    again.sign_on()
    assert (again.account, again.account.email) == (olga.account, "")


def test_the_provider_asks_again_also_after_someone_with_a_password_signs_out():
    visitor = Visitor("s1", Person(create_account("ben", PASSWORD)).browser)
    assert "sign-on provider" not in visitor.browser.post("/sign-out/", follow=True).text
    assert "prompt=login" in visitor.leave()


def test_the_last_way_in_cannot_be_unlinked(settings):
    olga, nia = Person(create_account("olga", PASSWORD)), Person(create_account("nia"))
    own, first, second = (
        f"/account/identities/{give_identity(person.account, subject).pk}/unlink/"
        for person, subject in [(olga, "s0"), (nia, "s1"), (nia, "s2")]
    )
    Identity.objects.create(account=nia.account, issuer="https://old.example.org", subject="s1")
    olga.submit(first, 404)
    assert "only way to sign in" in nia.submit(first)
    nia.submit(second, 409)
    settings.PASSWORDS_ON = False
    olga.submit(own, 409)
    settings.PASSWORDS_ON = True
    olga.submit(own)
    assert not olga.account.identities.exists()


def test_a_new_password_unlinks_what_the_old_one_could_have_linked():
    olga, nia = create_account("olga", PASSWORD), create_account("nia")
    for account in olga, nia:
        give_identity(account, account.username)
        set_password(account, "another-one-88")
    assert Identity.objects.get().account == nia


def test_a_participant_cannot_link_but_their_browser_can_sign_on(cast):
    cast.add_documents(4)
    visitor = Visitor("s1", crowd.Visitor(crowd.open_link(cast), "p1").agree().browser)
    assert visitor.open("/account/identities/new/").status_code == 403
    visitor.sign_on()
    assert visitor.account.in_crowd
    assert not Identity.objects.exists()
    give_identity(cast.lead.account, "s1")
    visitor.sign_on()
    assert visitor.account == cast.lead.account


def test_a_callback_can_be_repeated_and_serves_only_its_own_browser():
    give_identity(create_account("olga"), "s1")
    visitor, other = Visitor("s1"), Visitor("s1")
    at_provider = visitor.leave("/account/")
    callback, second_click = visitor.authorize(at_provider), visitor.authorize(at_provider)
    assert other.open(callback).status_code == 409

    onward = visitor.browser.get(callback)["Location"]
    assert visitor.browser.get(callback)["Location"] == onward
    assert other.open(onward).status_code == visitor.open("/sign-on/enter/guess/").status_code == 409
    for url in (second_click, callback):
        visitor.open(url)
        assert (visitor.path, visitor.account.username) == ("/account/", "olga")
    assert visitor.open(onward).status_code == 200

    visitor.browser.post("/sign-out/")
    assert visitor.open(callback).status_code == 409
    assert visitor.account is other.account is None


def test_a_sign_on_that_is_left_waiting_expires(cast, monkeypatch):
    monkeypatch.setattr(pending, "LIFETIME_SECONDS", -1)
    assert "has expired" in Visitor("s1").sign_on(invitation(cast)).text


def test_after_signing_out_the_provider_is_told_to_ask_again():
    give_identity(create_account("olga"), "s1")
    visitor = Visitor("s1")
    assert "prompt=" not in visitor.leave()
    visitor.sign_on()
    assert "not at your sign-on provider" in visitor.browser.post("/sign-out/", follow=True).text
    assert "prompt=login" in visitor.leave()
