from dataclasses import replace

import pytest
from django.core.cache import cache
from django.utils import timezone

from annotation.accounts.models import Account
from annotation.mail import sweep
from annotation.mail.models import Mail
from config.mail import MailServer
from tests.mail_server import SmtpServer

PASSWORD = "a long password"


@pytest.fixture(scope="session")
def smtp():
    with SmtpServer() as server:
        yield server


class Post:
    """Plays the worker, and reads what the server then has."""

    def __init__(self, smtp, settings):
        self.settings = settings
        self.use(smtp)
        smtp.mailbox.take()

    def use(self, smtp, username="", password=""):
        self.smtp = smtp
        self.settings.MAIL_SERVER = MailServer(
            smtp.scheme, "127.0.0.1", smtp.port, username, password, "Labels", "labels@example.org"
        )

    def use_port(self, port):
        self.settings.MAIL_SERVER = replace(self.settings.MAIL_SERVER, port=port)

    def deliver(self, *, later=False):
        if later:
            Mail.objects.update(due_at=timezone.now())
        sweep.send_due()
        return self.smtp.mailbox.take()

    def recipients(self, **options):
        return sorted(mail["Delivered-To"].removesuffix("@example.org") for mail in self.deliver(**options))


@pytest.fixture
def post(smtp, settings, monkeypatch):
    settings.PUBLIC_URL = "https://labels.example.org"
    monkeypatch.setattr(sweep, "PAUSE_SECONDS", 0)
    monkeypatch.setattr("django.core.mail.utils.DNS_NAME._fqdn", "localhost", raising=False)
    cache.clear()
    return Post(smtp, settings)


@pytest.fixture
def cast(cast):
    """Every member has a confirmed address and a password, and the lead is the operator."""
    for person in (cast.lead, cast.expert, cast.ana, cast.ben, cast.modeller):
        person.account.email = f"{person.account.username}@example.org"
        person.account.is_operator = person is cast.lead
        person.account.set_password(PASSWORD)
        person.account.save()
    return cast


def address_of(username):
    return Account.objects.get(username=username).email


def invite(cast, email="kim@example.org", **more):
    return cast.lead.post("invitations/", role="annotator", email=email, **more)
