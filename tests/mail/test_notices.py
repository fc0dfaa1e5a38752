import re
from datetime import timedelta

import pytest
from django.core.cache import cache
from django.db import connection, transaction
from django.db.models import F
from django.test import Client
from django.test.utils import CaptureQueriesContext

from annotation.accounts.models import Account
from annotation.feedback.models import Thread
from annotation.feedback.services import reply
from annotation.mail.models import Mail
from annotation.projects.models import Member
from evaluation.quality.sweep import watch_rounds
from evaluation.reports.models import StoredReport
from tests.mail_server import link_in
from tests.quality.test_alerts import careless_ben, work

POS = {"tone": "pos"}


def watch():
    """As the worker would, an hour later."""
    cache.clear()
    StoredReport.objects.update(computed_at=F("computed_at") - timedelta(hours=1))
    watch_rounds()


def second_lead(cast):
    cast.join("lou", "lead")
    Account.objects.filter(username="lou").update(email="lou@example.org")


@pytest.fixture
def cast(cast):
    cast.add_documents({f"d{n}": f"Telltale {n}" for n in range(120)})
    return cast


def small_round(cast, annotators=("ana",)):
    return cast.open_round(annotators, overlap=1, sample={"source": "selection", "ids": ["d0"]})


def test_an_opened_round_is_told_to_those_of_its_annotators_who_want_it(cast, post):
    cast.join("kim")
    cast.expert.patch("/api/v1/account/email/", notices=False)
    cast.open_round(["ana", "lea", "eve", "kim"], name="Pilot")
    (mail,) = post.deliver()
    assert (mail["To"], mail["Subject"]) == ("ana@example.org", "[Study] Round 1: Pilot is open")
    assert "Pilot" in cast.ana.page(link_in(mail))
    for told in (["ben"], []):
        cast.lead.post("rounds/1/annotators/", annotator="ben")
        assert post.recipients() == told
    cast.lead.upload("rounds/import/", "id,annotator,tone\nd1,ana,pos\n")
    assert post.deliver() == []


@pytest.mark.parametrize(
    "change",
    [
        lambda cast: cast.lead.post("rounds/1/close/"),
        lambda cast: cast.lead.delete("rounds/1/"),
        lambda cast: cast.lead.delete("members/ana/"),
        lambda cast: cast.lead.delete("?name=Study"),
        lambda cast: cast.ana.submit("/account/notices/", wanted="False"),
        lambda cast: Account.objects.filter(username="ana").update(in_crowd=True),
    ],
)
def test_a_notice_that_no_longer_applies_is_dropped(cast, post, change):
    small_round(cast)
    assert Mail.objects.count() == 1
    change(cast)
    assert post.deliver() == []
    assert not Mail.objects.exists()


def test_a_round_that_is_reopened_before_the_mail_goes_is_not_said_to_be_finished(cast, post):
    second_lead(cast)
    small_round(cast)
    post.deliver()
    cast.lead.post("rounds/1/close/")
    assert Mail.objects.filter(kind=Mail.Kind.ROUND_FINISHED).exists()
    cast.lead.post("rounds/1/reopen/")
    assert post.deliver() == []


def test_the_link_in_a_notice_turns_notices_off_without_signing_in(cast, post):
    small_round(cast)
    (mail,) = post.deliver()
    url = re.fullmatch("<(.+)>", dict(mail.raw_items())["List-Unsubscribe"].strip())[1]
    assert url in mail.get_content()
    path, program = url.removeprefix("https://labels.example.org"), Client(enforce_csrf_checks=True)
    assert "Turn them off" in program.get(path).text
    assert (
        program.post(path.replace(f"/{cast.ana.account.pk}-", f"/{cast.ben.account.pk}-")).status_code == 404
    )
    assert cast.ana.get("/api/v1/account/email/")["notices"]
    assert "Notices are off" in program.post(path, {"List-Unsubscribe": "One-Click"}).text
    assert "Turn them on" in cast.ana.page("/account/")


def test_a_reply_is_told_without_anyones_words(cast, post):
    small_round(cast, ["lea", "ana"])
    post.deliver()
    thread = cast.ana.post("threads/", text="Telltale?", round=1, document="d0")["id"]
    assert post.deliver() == []
    for _ in range(2):
        cast.lead.post(f"threads/{thread}/replies/", text="Telltale!")
    (mail,) = post.deliver()
    assert (mail["To"], mail["Subject"]) == ("ana@example.org", "[Study] A reply to your question")
    assert not re.search(r"Telltale|\bd0\b", mail.get_content())
    assert "Telltale!" in cast.ana.page(link_in(mail))
    cast.ana.post(f"threads/{thread}/replies/", text="And then?")
    assert post.recipients() == ["lea"]
    with transaction.atomic():
        reply(cast.lead.member, Thread.objects.get(), "Never mind")
        transaction.set_rollback(True)
    assert post.deliver() == []


def test_leads_hear_once_that_a_round_is_finished(cast, post):
    second_lead(cast)
    small_round(cast)
    post.deliver()
    watch()
    assert post.deliver() == []
    with CaptureQueriesContext(connection) as queries:
        cast.ana.post("rounds/1/labels/", document="d0", answers=POS)
    assert not any(re.search("annotation_(mail|announcement)", query["sql"]) for query in queries)
    watch(), watch()
    first, _ = post.deliver()
    assert first["Subject"] == "[Study] Round 1 is finished"
    assert "has 1 of 1 label." in first.get_content()
    cast.lead.post("rounds/1/close/")
    assert post.deliver() == []

    small_round(cast, ["lea"])
    cast.lead.post("rounds/2/close/")
    assert post.recipients() == ["lou"]


def alert_mails(post):
    return [mail for mail in post.deliver() if "alert" in mail["Subject"]]


def test_an_alert_goes_once_to_leads_and_never_to_its_annotator(cast, post):
    Member.objects.filter(name="ben").update(role="lead")
    round = work(cast, careless_ben(seconds=0.5))
    watch()
    (mail,) = alert_mails(post)
    assert (mail["To"], mail["Subject"]) == ("lea@example.org", "[Study] 2 new alerts in round 1")
    assert re.findall(r"ben: (\w+)", mail.get_content()) == ["drifting", "rushing"]
    assert "Rushing" in cast.lead.page(link_in(mail))
    round.lock(changing=True)
    watch()
    assert alert_mails(post) == []

    round.labels.update(created_at=F("created_at") + timedelta(days=1))  # As if it began anew.
    round.lock(changing=True)
    watch()
    assert len(alert_mails(post)) == 1


@pytest.mark.parametrize("blind_since", ["before the alert", "before its mail"])
def test_a_blind_lead_hears_of_an_alert_only_afterwards(cast, post, blind_since):
    second_lead(cast)
    work(cast, careless_ben())
    if blind_since == "before its mail":
        watch()
    small_round(cast, ["lea"])
    watch()
    assert [mail["To"] for mail in alert_mails(post)] == ["lou@example.org"]
    cast.lead.post("rounds/2/labels/", document="d0", answers=POS)
    watch()
    assert [mail["To"] for mail in alert_mails(post)] == ["lea@example.org"]


def test_many_recipients_cost_no_more_queries_and_hold_up_no_link(cast, post):
    accounts = Account.objects.bulk_create(
        Account(username=f"p{n}", email=f"p{n}@example.org") for n in range(60)
    )
    Member.objects.bulk_create(Member(project=cast.project, account=a, name=a.username) for a in accounts)
    with CaptureQueriesContext(connection) as queries:
        cast.open_round([account.username for account in accounts])
    assert sum("annotation_mail" in query["sql"] for query in queries) <= 2
    Client().post("/forgot-password/", {"name": "ana"})
    mails = post.deliver()
    assert (mails[0]["To"], len(mails), len({mail["To"] for mail in mails})) == ("ana@example.org", 61, 61)
