from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from annotation.mail.models import Mail
from annotation.mail.services import delete_expired_mail
from annotation.projects.models import Activity, Invitation
from tests.mail.conftest import PASSWORD, address_of, invite
from tests.mail_server import link_in


def test_the_page_mails_addresses_and_shows_the_links_of_names(cast, post):
    names = "Kim Lee <kim@example.org>\njo@example.org\tJo\nsam@example.org\nPat"
    cast.lead.page("members/")
    for _ in range(2):
        page = cast.lead.submit("members/", role="expert", names=names, idempotency_key="abc.")
    assert "3 invitations are being mailed" in page
    assert page.count("/join/") == 1
    assert [each.note for each in Invitation.objects.order_by("pk")] == ["Kim Lee", "Jo", "", "Pat"]
    assert post.recipients() == ["jo", "kim", "sam"]
    assert cast.lead.page("members/").count(">Mailed<") == 3
    assert "@" not in str(list(Activity.objects.values_list("fields")))


def test_with_no_link_to_show_the_page_can_be_reloaded(cast, post):
    fields = {"role": "annotator", "names": "kim@example.org"}
    assert cast.lead.browser.post("/projects/study/members/", fields).status_code == 302


@pytest.mark.parametrize(
    ("names", "reason"),
    [
        ("a@example.org, b@example.org", "its own line"),
        ("kim@example.org\njo@", "isn&#x27;t an e-mail address"),
        ("kim@example.org\nKIM@example.org", "has an invitation already"),
    ],
)
def test_a_wrong_line_invites_nobody(cast, post, names, reason):
    assert reason in cast.lead.submit("members/", role="annotator", names=names)
    assert not Invitation.objects.exists()
    assert post.deliver() == []


@pytest.mark.parametrize(("tick", "address"), [({"own_address": "on"}, "kim@example.org"), ({}, "")])
def test_a_newcomer_gets_the_address_by_calling_it_their_own(cast, post, tick, address):
    made = invite(cast)
    assert (made["url"], made["delivery"]) == (None, "waiting")
    assert invite(cast, expect=409)["errors"][0]["code"] == "already_invited"
    (mail,) = post.deliver()
    assert mail["Subject"] == "You are invited to Study"
    assert "kim@example.org is my own address" in Client().get(link_in(mail)).text
    Client().post(link_in(mail), {"username": "kim", "password": PASSWORD, **tick})
    assert address_of("kim") == address
    assert Invitation.objects.get().email == ""


def test_an_existing_account_never_gets_the_invitations_address(cast, post):
    invite(cast)
    (mail,) = post.deliver()
    cast.outsider.submit(link_in(mail), own_address="on")
    assert cast.outsider.member
    assert address_of("otto") == ""


def test_a_revoked_invitation_is_not_sent_and_a_refused_one_says_so(cast, post):
    cast.lead.delete(f"invitations/{invite(cast)['id']}/")
    invite(cast, "nobody@example.org")
    assert post.deliver() == []
    assert [each["delivery"] for each in cast.lead.get("invitations/")["results"]] == ["failed"]
    assert "Couldn't be mailed" in cast.lead.page("members/")


def test_the_address_goes_when_the_invitation_expires(cast, post):
    invite(cast)
    long_ago = timezone.now() - timedelta(days=15)
    Invitation.objects.update(expires_at=long_ago)
    Mail.objects.update(created_at=long_ago)
    delete_expired_mail()
    assert (Invitation.objects.get().email, Mail.objects.count()) == ("", 0)


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("A\r\nBcc: ben@example.org\r\n\r\n.", "A Bcc: ben@example.org ."),
        ("=?utf-8?q?=0ABcc:_x?= " * 6 + "end", None),
        ("Zürich 研究 🙂 <b> " * 8 + "end", None),
    ],
)
def test_a_projects_name_stays_text(cast, post, name, shown):
    cast.project.name = name
    cast.project.save()
    invite(cast)
    (mail,) = post.deliver()
    assert mail["Subject"] == f"You are invited to {shown or name}"
    assert (mail["Delivered-To"], mail["Bcc"]) == ("kim@example.org", None)
    assert f"“{shown or name}”" in mail.get_content()
