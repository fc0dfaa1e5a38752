from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.db.models import Count, QuerySet
from django.utils.crypto import constant_time_compare, salted_hmac

from annotation.accounts.models import Account
from annotation.mail.models import Mail
from annotation.projects.models import Member, MemberQuerySet
from annotation.projects.roles import Permission
from annotation.rounds.models import Round

MOST_LISTED = 50


def subscribers() -> MemberQuerySet:
    """The members who get notices."""
    members = Member.objects.active().exclude(account__email="")
    return members.filter(account__wants_notices=True, account__is_active=True, account__in_crowd=False)


def subscribed_leads(round: Round) -> list[Member]:
    leads = subscribers().allowed_to(Permission.MANAGE)
    return list(leads.filter(project=round.project_id).select_related("project").order_by("pk"))


def watched_rounds() -> QuerySet[Round]:
    """The open rounds that have labels, and a lead who gets notices."""
    projects = subscribers().allowed_to(Permission.MANAGE).values("project")
    rounds = Round.objects.filter(project__in=projects, project__archived_at=None, closed_at=None)
    return rounds.filter(changes__gt=0).select_related("project")


def unsubscribe_key(account: Account) -> str:
    """What lets a mail's reader turn notices off. It is stored nowhere, and ends with the address."""
    signed = f"{account.pk} {account.email}"
    return f"{account.pk}-{salted_hmac('mail.unsubscribe', signed, algorithm='sha256').hexdigest()[:32]}"


def account_with_key(key: str) -> Account | None:
    pk = key.partition("-")[0]
    account = Account.objects.filter(pk=pk).first() if pk.isdecimal() and len(pk) < 19 else None
    return account if account and constant_time_compare(key, unsubscribe_key(account)) else None


@dataclass(frozen=True)
class MailOutline:
    kind: Mail.Kind
    recipient: str
    state: Mail.State
    attempts: int
    error: str | None
    """Why the last attempt failed."""
    created_at: datetime
    next_attempt_at: datetime | None

    @classmethod
    def of(cls, mail: Mail) -> "MailOutline":
        kind, state = Mail.Kind(mail.kind), Mail.State(mail.state)
        due_at = mail.due_at if state == Mail.State.WAITING else None
        return cls(kind, mail.recipient, state, mail.attempts, mail.error or None, mail.created_at, due_at)


@dataclass(frozen=True)
class Outbox:
    """The mail of the last two weeks."""

    server: str
    sender: str
    waiting: int
    sent: int
    failed: int
    troubled: list[MailOutline]
    """The newest 50 of those that have failed, or wait for another attempt."""
    last_test: MailOutline | None


def outbox() -> Outbox:
    server = settings.MAIL_SERVER
    assert server
    counts = dict(Mail.objects.values_list("state").annotate(Count("pk")))
    mails = Mail.objects.select_related("account", "invitation").order_by("-pk")
    troubled = mails.exclude(error="").exclude(kind=Mail.Kind.TEST)[:MOST_LISTED]
    test = mails.filter(kind=Mail.Kind.TEST).first()
    return Outbox(
        server=f"{server.host}:{server.port}",
        sender=server.sender_address,
        **{state.value: counts.get(state, 0) for state in Mail.State},
        troubled=[MailOutline.of(mail) for mail in troubled],
        last_test=MailOutline.of(test) if test else None,
    )
