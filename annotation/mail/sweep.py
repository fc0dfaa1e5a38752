"""Sending the outbox. Each worker does it on one thread beside its jobs, so neither waits for the other."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from smtplib import SMTPDataError, SMTPRecipientsRefused, SMTPResponseException

from django.conf import settings
from django.core.mail.backends.smtp import EmailBackend
from django.db.models import F
from django.utils import timezone
from django.utils.encoding import force_str

from annotation.jobs.attempts import DATABASE_OUTAGES
from annotation.mail.composing import compose
from annotation.mail.models import Mail, MailQuerySet
from annotation.mail.services import queue_resets

logger = logging.getLogger(__name__)

WAITS = [timedelta(minutes=minutes) for minutes in (0.25, 1, 2, 4, 8, 15, 30, 60, 120, 240, 480, 480)]
"""Before each further attempt. They add up to a day."""
CLAIM_LASTS = timedelta(minutes=5)
"""A mail whose worker was killed is due again after this."""
TIMEOUT_SECONDS = 30
MAILS_PER_CONNECTION = 50
PAUSE_SECONDS = 0.05
"""After each mail. It leaves SQLite's one write lock to those who are labelling."""
LONGEST_ERROR = 300


def send_due() -> None:
    queue_resets()
    try:
        while Mail.objects.due().exists():
            with _connection() as connection:
                for _ in range(MAILS_PER_CONNECTION):
                    if (mail := _claim()) is None or not _send(mail, connection):
                        return
                    time.sleep(PAUSE_SECONDS)
    except OSError as error:  # As all of smtplib's are. Without a connection, every mail would fail alike.
        logger.warning("The mail server can't be used: %s", _describe(error))
        _postpone(Mail.objects.due(), error)


@contextmanager
def _connection() -> Iterator[EmailBackend]:
    server = settings.MAIL_SERVER
    assert server
    connection = EmailBackend(
        host=server.host,
        port=server.port,
        username=server.username,
        password=server.password,
        use_tls=server.scheme == "smtp+tls",
        use_ssl=server.scheme == "smtp+ssl",
        timeout=TIMEOUT_SECONDS,
    )
    try:
        connection.open()
        yield connection
    finally:
        with suppress(OSError):
            connection.close()


def _claim() -> Mail | None:
    """The next mail that is due. A password link doesn't wait behind the notices of a large round."""
    while True:
        due = Mail.objects.due().select_related("account", "round").order_by("due_at")
        mail = due.exclude(kind=Mail.Kind.ROUND_OPENED).first() or due.first()
        if mail is None or Mail.objects.due().filter(pk=mail.pk).update(due_at=timezone.now() + CLAIM_LASTS):
            return mail


def _send(mail: Mail, connection: EmailBackend) -> bool:
    """Stores the outcome, and returns whether the connection is of further use."""
    row = Mail.objects.filter(pk=mail.pk)
    try:
        if message := compose(mail):
            connection.send_messages([message])
            row.update(state=Mail.State.SENT, attempts=F("attempts") + 1, error="")
        else:
            row.delete()
    except (SMTPRecipientsRefused, SMTPDataError) as error:
        _postpone(row, error, for_good=_reply_in(error)[0] >= 500)
    except OSError as error:
        _postpone(row, error)
        return False
    except DATABASE_OUTAGES:
        raise
    except Exception as error:  # It must end all the same, or it would be attempted for ever.
        logger.exception("Mail %s couldn't be written.", mail.pk)
        _postpone(row, error, for_good=True)
    return True


def _postpone(mails: MailQuerySet, error: Exception, *, for_good: bool = False) -> None:
    """Counts a failed attempt. A test has only one, since the operator is waiting for its outcome."""
    outcome = {"attempts": F("attempts") + 1, "error": _describe(error)}
    ending = mails if for_good else mails.filter(kind=Mail.Kind.TEST) | mails.filter(attempts__gte=len(WAITS))
    ending.update(state=Mail.State.FAILED, **outcome)
    for attempts in sorted(set(mails.waiting().values_list("attempts", flat=True)), reverse=True):
        mails.waiting().filter(attempts=attempts).update(due_at=timezone.now() + WAITS[attempts], **outcome)


def _reply_in(error: SMTPRecipientsRefused | SMTPResponseException) -> tuple[int, bytes | str]:
    if isinstance(error, SMTPRecipientsRefused):
        return next(iter(error.recipients.values()))
    return error.smtp_code, error.smtp_error


def _describe(error: Exception) -> str:
    """The reason, on one line. A spam filter may quote a link, whose secret mustn't be stored."""
    text = str(error) or type(error).__name__
    if isinstance(error, SMTPRecipientsRefused | SMTPResponseException):
        code, reply = _reply_in(error)
        text = f"The server answered: {code} {force_str(reply, errors='replace')}"
    words = ("(a link)" if settings.PUBLIC_URL in word else word for word in text.replace("\0", " ").split())
    return " ".join(words)[:LONGEST_ERROR]
