"""The words of each mail, made as it is sent. One whose reason has gone meanwhile is not sent.

A mail names projects, rounds and people. It never holds a document, or what anyone wrote about one.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from email.header import Header
from email.utils import formataddr, make_msgid

from django.conf import settings
from django.core.mail import EmailMessage
from django.urls import reverse

from annotation.accounts.models import AccountLink
from annotation.mail.models import Announcement, Mail
from annotation.mail.queries import subscribers, unsubscribe_key
from annotation.mail.services import may_reset
from annotation.projects.models import Invitation, Member
from annotation.projects.roles import DESCRIPTIONS, Permission
from annotation.rounds.blindness import hidden_rounds
from annotation.rounds.models import Round
from annotation.rounds.progress import completions, is_exhausted
from annotation.web.addresses import absolute_url
from annotation.web.components import counted

RESET_LIFETIME = timedelta(hours=1)
MOST_ALERTS_LISTED = 10
BREAKS_AND_CONTROLS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


@dataclass(frozen=True)
class Words:
    subject: str
    paragraphs: list[str]
    """Each becomes one line, whatever the names in it hold."""


def compose(mail: Mail) -> EmailMessage | None:
    """The message, or None if it no longer applies. An earlier attempt's link may stop working."""
    server = settings.MAIL_SERVER
    assert server
    words = _notice(mail) if mail.kind in NOTICES else OTHERS[mail.kind](mail)
    if words is None:
        return None
    body = "\n\n".join(map(_one_line, words.paragraphs)) + "\n"
    headers = {
        "Auto-Submitted": "auto-generated",
        "Message-ID": make_msgid(domain=server.sender_address.partition("@")[2]),
    }
    if mail.kind in NOTICES and mail.account:
        url = _link("mail:unsubscribe", unsubscribe_key(mail.account))
        body += f"\n-- \nTo get no more notices of rounds, replies and alerts:\n{url}\n"
        headers |= {"List-Unsubscribe": f"<{url}>", "List-Unsubscribe-Post": "List-Unsubscribe=One-Click"}
    sender = formataddr((server.sender_name, server.sender_address))
    return EmailMessage(_as_header(words.subject), body, sender, [mail.recipient], headers=headers)


def _one_line(text: str) -> str:
    return BREAKS_AND_CONTROLS.sub(" ", text).strip()


def _as_header(text: str) -> str:
    """A name that looks like an encoded word is itself encoded, or the reader's program would decode it."""
    line = _one_line(text)
    if line.isascii() and "=?" not in line:
        return line
    return Header(line, "utf-8").encode(maxlinelen=66, linesep="")


def _link(route: str, *arguments: object) -> str:
    return absolute_url(reverse(route, args=arguments))


def _invitation(mail: Mail) -> Words | None:
    usable = Invitation.objects.usable().filter(mails=mail, author__account__is_active=True)
    invitation = usable.filter(project__archived_at=None).first()
    if invitation is None:
        return None
    return Words(
        f"You are invited to {invitation.project.name}",
        [
            f"{invitation.author} invites you to “{invitation.project.name}”, a project on Goldsmith in "
            f"which people label texts. As {invitation.role}, you {DESCRIPTIONS[invitation.role]}",
            _link("projects:accept", invitation.renew()),
            f"The link works once, until {invitation.expires_at:%-d %B %Y}. "
            "If you didn't expect it, ignore it.",
        ],
    )


def _confirmation(mail: Mail) -> Words | None:
    links = AccountLink.objects.usable().filter(purpose=AccountLink.Purpose.ADDRESS)
    link = links.filter(account=mail.account_id, email=mail.address).first()
    if link is None:
        return None
    return Words(
        "Confirm your address for Goldsmith",
        [
            f"To make this the address of the account {mail.account}, open this link and sign in:",
            _link("mail:confirm", link.renew()),
            "It works once, within a day. If you didn't ask for it, ignore it.",
        ],
    )


def _address_changed(mail: Mail) -> Words:
    return Words(
        "Your address for Goldsmith has changed",
        [
            f"This is no longer the address of the account {mail.account} at {_link('home')}",
            "If you didn't change or remove it yourself, tell whoever runs that installation at once.",
        ],
    )


def _password(mail: Mail) -> Words | None:
    if not (mail.account and may_reset(mail.account)):
        return None
    # Earlier links stay, or anyone could void them by asking for another.
    secret = AccountLink(purpose=AccountLink.Purpose.PASSWORD, account=mail.account).issue(RESET_LIFETIME)
    return Words(
        "A new password for Goldsmith",
        [
            f"Your username is {mail.account}. To set a new password, open this link:",
            _link("accounts:password-link", secret),
            "It works once, within an hour. If you didn't ask for it, ignore it, and nothing changes.",
        ],
    )


def _test(mail: Mail) -> Words:
    return Words("A test from Goldsmith", [f"E-mail works for the installation at {_link('home')}"])


def _notice(mail: Mail) -> Words | None:
    """Whoever has left the project since, or turned notices off, gets none."""
    project = mail.reply.thread.project_id if mail.reply else _round_of(mail).project_id
    member = subscribers().filter(account=mail.account_id, project=project).select_related("project").first()
    if member is None or member.project.archived_at or (mail.round and mail.round.number is None):
        return None
    words = NOTICES[mail.kind](mail, member)
    return words and Words(f"[{member.project.name}] {words.subject}", words.paragraphs)


def _round_of(mail: Mail) -> Round:
    assert mail.round
    return mail.round


def _round_opened(mail: Mail, member: Member) -> Words | None:
    round = _round_of(mail)
    participant = member.participations.at_work().filter(round=round).first()
    if participant is None:
        return None
    lines = [f"“{round.title}” is open in “{member.project.name}”, and you are one of its annotators."]
    if round.requires and not participant.passed:
        lines.append(f"It opens for you once you have passed the practice in round {round.requires}.")
    return Words(f"{round.title} is open", [*lines, _link("desk:home", member.project.slug)])


def _round_finished(mail: Mail, member: Member) -> Words | None:
    if not member.may(Permission.MANAGE):
        return None
    round = _round_of(mail)
    if round.is_open and not is_exhausted(round):  # It has been reopened, or has more work.
        return None
    done = completions([round])[round]
    wanted = counted(done.wanted, "label")
    state = "Nobody has anything left to label, so you can close it." if round.is_open else "It is closed."
    return Words(
        f"{round.title} is finished",
        [
            f"“{round.title}” in “{member.project.name}” has {done.labels:,} of {wanted}. {state}",
            _link("rounds:detail", member.project.slug, round.number),
        ],
    )


def _reply(mail: Mail, member: Member) -> Words | None:
    assert mail.reply
    thread, author = mail.reply.thread, mail.reply.author
    is_own = thread.author_id == member.pk
    if not member.may(Permission.LABEL if is_own else Permission.MANAGE):
        return None
    question = "your question" if is_own else "a question that you answered"
    return Words(
        f"A reply to {question}",
        [
            f"{author} has replied to {question} in “{member.project.name}”.",
            absolute_url(thread.get_absolute_url()),
        ],
    )


def _alerts(mail: Mail, member: Member) -> Words | None:
    round = _round_of(mail)
    told = Announcement.objects.filter(round=round, lead=member, created_at=mail.created_at)
    if not member.may(Permission.MANAGE) or round in hidden_rounds(member):
        told.delete()  # They are told once they may see them.
        return None
    alerts = [
        f"{name}: {kind.replace('_', ' ')}" for name, kind in told.values_list("annotator__name", "topic")
    ]
    if not alerts:
        return None
    what = "A new alert" if len(alerts) == 1 else f"{len(alerts):,} new alerts"
    more = len(alerts) - MOST_ALERTS_LISTED
    return Words(
        f"{what} in round {round.number}",
        [
            f"{what} in “{round.title}” of “{member.project.name}”:",
            *sorted(alerts)[:MOST_ALERTS_LISTED],
            *([f"And {more:,} more."] if more > 0 else []),
            "An alert is a reason to read the labels, and can be a false alarm. Annotators aren't told.",
            _link("quality:round", member.project.slug, round.number),
        ],
    )


NOTICES: dict[str, Callable[[Mail, Member], Words | None]] = {
    Mail.Kind.ROUND_OPENED: _round_opened,
    Mail.Kind.ROUND_FINISHED: _round_finished,
    Mail.Kind.REPLY: _reply,
    Mail.Kind.ALERT: _alerts,
}
"""The kinds that a person can turn off."""
OTHERS: dict[str, Callable[[Mail], Words | None]] = {
    Mail.Kind.INVITATION: _invitation,
    Mail.Kind.CONFIRMATION: _confirmation,
    Mail.Kind.ADDRESS_CHANGED: _address_changed,
    Mail.Kind.PASSWORD: _password,
    Mail.Kind.TEST: _test,
}
