"""Queueing the mail that work in a project causes. A receiver runs in the transaction of its cause."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.dispatch import receiver
from django.utils import timezone

from annotation.feedback.models import Reply
from annotation.feedback.services import replied
from annotation.jobs.bulk import insert_rows
from annotation.mail.models import Announcement, Mail
from annotation.mail.queries import subscribed_leads, subscribers, watched_rounds
from annotation.projects.models import Invitation, Member
from annotation.projects.services import invited
from annotation.rounds.models import Participant, Round
from annotation.rounds.progress import is_exhausted
from annotation.rounds.services import round_closed, work_given


@receiver(invited)
def queue_invitation(invitation: Invitation, **_: object) -> None:
    invitation.mails.create(kind=Mail.Kind.INVITATION)


@receiver(work_given)
def tell_annotators(lead: Member, round: Round, participants: QuerySet[Participant], **_: object) -> None:
    if settings.MAIL_SERVER and round.is_open:
        members = subscribers().filter(pk__in=participants.filter(left_at=None).values("member"))
        queued = Mail.objects.waiting().filter(kind=Mail.Kind.ROUND_OPENED, round=round).values("account")
        accounts = list(members.exclude(pk=lead.pk).exclude(account__in=queued).values_list("account"))
        insert_rows(Mail(kind=Mail.Kind.ROUND_OPENED, round=round), ["account"], accounts)


@receiver(replied)
def tell_of_reply(reply: Reply, **_: object) -> None:
    """Tells the thread's author, and whoever has replied in it before."""
    if settings.MAIL_SERVER:
        thread = reply.thread
        members = subscribers().filter(Q(pk=thread.author_id) | Q(pk__in=thread.replies.values("author")))
        queued = Mail.objects.waiting().filter(reply__thread=thread).values("account")
        for member in members.exclude(pk=reply.author_id).exclude(account__in=queued):
            Mail.objects.create(kind=Mail.Kind.REPLY, account_id=member.account_id, reply=reply)


@receiver(round_closed)
def tell_other_leads(lead: Member, round: Round, **_: object) -> None:
    if settings.MAIL_SERVER:
        _tell_finished(round, [each for each in subscribed_leads(round) if each != lead])


def watch_for_finished_rounds() -> None:
    """For the worker, so that no save has to ask whether it was its round's last."""
    for round in watched_rounds():
        if round.practice and round.participants.filter(member__account__in_crowd=True).exists():
            continue  # It would seem finished whenever nobody happens to be practising.
        told = _told_finished(round)
        if not is_exhausted(round):
            if told.exists():  # There is work in it again, so it will finish anew.
                told.delete()
        elif any(not told.filter(lead=lead).exists() for lead in subscribed_leads(round)):
            with transaction.atomic():
                if round.lock():
                    _tell_finished(round, subscribed_leads(round))


def _told_finished(round: Round) -> QuerySet[Announcement]:
    return Announcement.objects.filter(round=round, topic=Announcement.FINISHED)


def _tell_finished(round: Round, leads: Iterable[Member]) -> None:
    """Hold `round.lock()`."""
    for lead in leads:
        if not _told_finished(round).filter(lead=lead).exists():
            Announcement.objects.create(round=round, lead=lead, topic=Announcement.FINISHED)
            Mail.objects.create(kind=Mail.Kind.ROUND_FINISHED, account_id=lead.account_id, round=round)


@dataclass(frozen=True)
class RaisedAlert:
    """An alert on one annotator, as a later stage has found it."""

    annotator: str
    kind: str
    since: datetime
    last_seen_at: datetime


def tell_of_alerts(lead: Member, round: Round, alerts: Iterable[RaisedAlert]) -> None:
    """Queues one mail for those that are new to the lead, and not about the lead."""
    others = [alert for alert in alerts if alert.annotator != lead.name]
    if not _untold(lead, round, others):
        return
    with transaction.atomic():
        round.lock()  # Another worker may have found the same.
        now, members = timezone.now(), dict(round.participants.values_list("member__name", "member"))
        if Announcement.objects.bulk_create(
            Announcement(
                round=round,
                lead=lead,
                topic=alert.kind,
                annotator_id=members[alert.annotator],
                last_seen_at=alert.last_seen_at,
                created_at=now,
            )
            for alert in _untold(lead, round, others)
            if alert.annotator in members
        ):
            Mail.objects.create(kind=Mail.Kind.ALERT, account_id=lead.account_id, round=round, created_at=now)


def _untold(lead: Member, round: Round, alerts: list[RaisedAlert]) -> list[RaisedAlert]:
    told = Announcement.objects.filter(round=round, lead=lead).order_by("last_seen_at")
    until = {
        (name, kind): at for name, kind, at in told.values_list("annotator__name", "topic", "last_seen_at")
    }
    return [
        alert for alert in alerts if not (at := until.get((alert.annotator, alert.kind))) or alert.since > at
    ]
