import socket
import zipfile
from urllib.parse import quote

import pytest
from django.apps import apps
from django.test import Client

from annotation.installation.backups import write_backup
from annotation.mail import sweep
from annotation.mail.models import Mail
from config.mail import MailServer, mail_server
from tests import mail_server as real
from tests.cast import Cast
from tests.client import eventually
from tests.mail.conftest import PASSWORD, invite
from tests.mail_server import SmtpServer, link_in
from tests.processes import UsedServer

OUTBOX = "/api/v1/status/mail/"
VARIABLES = {
    "GOLDSMITH_MAIL_URL": "smtp+tls://me%40example.org:p%2F+s@mail.example.org",
    "GOLDSMITH_MAIL_FROM": '"Labels, Inc." <labels@example.org>',
    "GOLDSMITH_URL": "https://labels.example.org",
}
WRONG_URLS = [
    "",
    "mail.example.org",
    "smtps://mail.example.org",
    "smtp://mail.example.org:99999",
    "smtp://me:hunter2@mail.example.org",
    "smtp+tls://me:hunter2/x@mail.example.org",
    "smtp+tls://me:hunter2ä@mail.example.org",
]


def read_variables(monkeypatch, **changes):
    for name, value in (VARIABLES | changes).items():
        monkeypatch.setenv(name, value)
    return mail_server()


def test_the_variables_are_read(monkeypatch):
    assert read_variables(monkeypatch) == MailServer(
        "smtp+tls", "mail.example.org", 587, "me@example.org", "p/+s", "Labels, Inc.", "labels@example.org"
    )
    assert read_variables(monkeypatch, GOLDSMITH_MAIL_FROM="a@example.org").sender_name == "Goldsmith"
    assert read_variables(monkeypatch, GOLDSMITH_MAIL_URL="", GOLDSMITH_MAIL_FROM="") is None


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("GOLDSMITH_MAIL_URL", url) for url in WRONG_URLS),
        ("GOLDSMITH_MAIL_FROM", ""),
        ("GOLDSMITH_MAIL_FROM", "a@example.org, b@example.org"),
        ("GOLDSMITH_URL", ""),
    ],
)
def test_a_wrong_variable_is_named_without_the_password(monkeypatch, name, value):
    with pytest.raises(SystemExit, match=f"^{name} must be") as exit:
        read_variables(monkeypatch, **{name: value})
    assert "hunter2" not in str(exit.value)


@pytest.fixture
def closed_port():
    """Bound, so that nothing else can come to listen on it."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def test_mail_waits_for_a_server_that_is_down_and_is_given_up_in_the_end(cast, post, smtp, closed_port):
    invite(cast), invite(cast, "jo@example.org")
    post.use_port(closed_port)
    post.deliver()
    assert [each["attempts"] for each in cast.lead.get(OUTBOX)["troubled"]] == [1, 1]
    assert "Next attempt at" in cast.lead.page("/status/mail/")
    for _ in sweep.WAITS:
        assert cast.lead.get(OUTBOX)["waiting"] == 2
        post.deliver(later=True)
    page = cast.lead.page("/status/mail/")
    assert "Given up after 13 attempts" in page
    assert "refused" in page
    post.use(smtp)
    assert post.deliver(later=True) == []
    assert cast.lead.post(f"{OUTBOX}retry/")["waiting"] == 2
    assert post.recipients() == ["jo", "kim"]
    assert post.deliver(later=True) == []


def test_a_refused_address_holds_up_no_other(cast, post):
    for name in ("nobody", "busy", "filter", "kim"):
        invite(cast, f"{name}@example.org")
    assert post.recipients() == ["kim"]
    assert [(each["state"], each["error"]) for each in cast.lead.get(OUTBOX)["troubled"]] == [
        ("failed", "The server answered: 554 Spam: (a link)"),
        ("waiting", "The server answered: 451 Try later"),
        ("failed", "The server answered: 550 No such user"),
    ]


def test_a_mail_on_which_the_server_hangs_up_costs_the_others_no_attempt(cast, post):
    invite(cast, "drop@example.org"), invite(cast)
    assert post.recipients() + post.recipients() == ["kim"]
    assert Mail.objects.get(state="sent").attempts == 1
    assert Mail.objects.waiting().get().recipient == "drop@example.org"


def test_the_mail_of_a_killed_worker_is_sent_when_its_claim_ends(cast, post, monkeypatch):
    def die(*_):
        raise SystemExit

    invite(cast)
    with monkeypatch.context() as patch:
        patch.setattr(sweep.EmailBackend, "send_messages", die)
        with pytest.raises(SystemExit):
            post.deliver()
    assert post.deliver() == []  # To another worker, it is still under way.
    (mail,) = post.deliver(later=True)
    assert Client().get(link_in(mail)).status_code == 200


def test_the_operator_sends_a_test_and_sees_how_it_went(cast, post):
    assert "is being sent" in cast.lead.submit("/status/mail/", address="me@example.org")
    assert post.recipients() == ["me"]
    assert "The server accepted the test" in cast.lead.page("/status/mail/")
    cast.lead.post(f"{OUTBOX}test/", address="busy@example.org")
    post.deliver()
    assert cast.lead.get(OUTBOX)["last_test"]["state"] == "failed"
    cast.ana.post(f"{OUTBOX}test/", address="me@example.org", expect=403)
    cast.ana.page("/status/mail/", expect=403)


def test_no_secret_of_a_link_is_stored(cast, post):
    invite(cast)
    cast.ana.patch("/api/v1/account/email/", address="new@example.org", password=PASSWORD)
    Client().post("/forgot-password/", {"name": "ben"})
    secrets = [link_in(mail).split("/")[-2] for mail in post.deliver()]
    stored = str([list(model._base_manager.values_list()) for model in apps.get_models()])
    assert [secret in stored for secret in secrets] == [False] * 3


def test_a_backup_has_no_outbox(transactional_db, post, tmp_path):
    invite(Cast())
    write_backup(tmp_path / "backup.zip")
    names = set(zipfile.ZipFile(tmp_path / "backup.zip").namelist())
    assert "annotation.announcement.jsonl" in names
    assert names.isdisjoint(["annotation.mail.jsonl", "annotation.resetrequest.jsonl"])


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["smtp+tls", "smtp+ssl"])
def test_tls_checks_the_certificate(cast, post, monkeypatch, scheme):
    with SmtpServer(scheme) as smtp:
        post.use(smtp, *((real.USER, real.PASSWORD) if scheme == "smtp+tls" else ()))
        invite(cast)
        assert post.deliver() == []
        assert "certificate verify failed" in Mail.objects.get().error
        monkeypatch.setenv("SSL_CERT_FILE", str(smtp.certificate))
        assert post.recipients(later=True) == ["kim"]
        if scheme == "smtp+tls":
            post.use(smtp, real.USER, "wrong")
            invite(cast, "jo@example.org")
            assert post.deliver() == []
            assert " 535 " in Mail.objects.waiting().get().error


@pytest.mark.slow
def test_a_real_worker_sends_with_starttls_and_a_password_after_being_killed():
    with SmtpServer("smtp+tls") as smtp:
        credentials = f"{quote(real.USER, safe='')}:{quote(real.PASSWORD, safe='')}"
        variables = VARIABLES | {
            "GOLDSMITH_MAIL_URL": f"smtp+tls://{real.USER}:wrong@127.0.0.1:{smtp.port}",
            "GOLDSMITH_URL": "http://labels.example.org",
            "SSL_CERT_FILE": str(smtp.certificate),
        }
        with UsedServer(**variables) as server:
            lead = server.lead
            lead.create_project()
            lead.post("invitations/", role="annotator", email="kim@example.org")
            eventually(lambda: lead.get(OUTBOX)["troubled"])
            server.kill()
            server.environment["GOLDSMITH_MAIL_URL"] = f"smtp+tls://{credentials}@127.0.0.1:{smtp.port}"
            server.start()
            lead = lead.at(server)
            lead.post(f"{OUTBOX}retry/")
            (mail,) = eventually(smtp.mailbox.take)
            assert lead.send("GET", link_in(mail))[0] == 200
