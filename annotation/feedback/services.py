from collections.abc import Iterable

from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone

from annotation.documents.models import Document
from annotation.errors import Invalid, quote
from annotation.feedback.models import ClarificationRead, Reply, Thread, ThreadState
from annotation.feedback.queries import unread_clarifications
from annotation.guidelines.models import Revision
from annotation.projects.access import admit
from annotation.projects.events import Event
from annotation.projects.models import Member
from annotation.projects.roles import Permission
from annotation.rounds.models import Round

replied = Signal()
"""Sent with the `reply`, in the transaction that adds it."""


@transaction.atomic
def ask(member: Member, text: str, *, round: Round | None = None, document: Document | None = None) -> Thread:
    """Starts a thread. The same question, sent again before any reply, returns the same thread."""
    if document and not (round and round.has(document)):
        raise Invalid(f"Name a round that has the document {quote(document.key)}.", field="round")
    asked = {"round": round, "document": document, "text": text, "state": ThreadState.WAITING}
    same = member.threads.filter(replies=None, **asked).first()
    return same or member.threads.create(project=member.project, **asked)


@transaction.atomic
def reply(member: Member, thread: Thread, text: str, *, clarifies: bool = False) -> Reply:
    """Adds a reply. One from the thread's author puts it back in the inbox, even if it was resolved."""
    if clarifies:
        admit(member, Permission.MANAGE)
        if thread.round is None:
            raise Invalid(
                "This question wasn't asked in a round, so there is none to tell.", field="clarifies"
            )
        member.record(Event.CLARIFICATION_POSTED, round=thread.round.number)
    if member.pk == thread.author_id and not clarifies:
        thread.state, thread.revision = ThreadState.WAITING, None
    elif thread.state == ThreadState.WAITING:
        thread.state = ThreadState.ANSWERED
    _record_response(member, thread)
    posted = thread.replies.create(author=member, text=text, clarifies=clarifies)
    if clarifies:
        posted.reads.create(member=member)
    replied.send(__name__, reply=posted)
    return posted


@transaction.atomic
def edit_clarification(lead: Member, clarification: Reply, text: str) -> None:
    """Rewords a clarification and announces it again. The activity log keeps the earlier wording."""
    if text == clarification.text:
        return
    lead.record(Event.CLARIFICATION_EDITED, text=clarification.text)
    clarification.text, clarification.edited_at = text, timezone.now()
    clarification.save(update_fields=["text", "edited_at"])
    clarification.reads.all().delete()
    clarification.reads.create(member=lead)
    _record_response(lead, clarification.thread)


@transaction.atomic
def withdraw_clarification(lead: Member, clarification: Reply) -> None:
    """Hides a clarification from its round. Its thread keeps it, marked as withdrawn."""
    clarification.clarifies, clarification.withdrawn_at = False, timezone.now()
    clarification.save(update_fields=["clarifies", "withdrawn_at"])
    _record_response(lead, clarification.thread)
    lead.record(Event.CLARIFICATION_WITHDRAWN, text=clarification.text)


def mark_clarifications_read(member: Member, shown: Iterable[Reply]) -> None:
    if ids := [clarification.pk for clarification in shown]:
        unread = unread_clarifications(member).filter(pk__in=ids)
        reads = [ClarificationRead(reply=each, member=member) for each in unread]
        ClarificationRead.objects.bulk_create(reads, ignore_conflicts=True)


@transaction.atomic
def resolve(lead: Member, thread: Thread, revision: Revision | None = None) -> None:
    thread.state, thread.revision = ThreadState.RESOLVED, revision
    _record_response(lead, thread)
    if revision:
        lead.record(Event.THREAD_RESOLVED_BY_REVISION, name=thread.author.name, revision=revision.number)
    else:
        lead.record(Event.THREAD_RESOLVED, name=thread.author.name)


@transaction.atomic
def reopen(lead: Member, thread: Thread) -> None:
    thread.state, thread.revision = ThreadState.WAITING, None
    thread.save(update_fields=["state", "revision"])
    lead.record(Event.THREAD_REOPENED, name=thread.author.name)


def mark_read(member: Member, thread: Thread) -> None:
    """Marks the member's thread as read, unless a response has come since it was loaded."""
    if thread.unread:
        member.threads.filter(pk=thread.pk, updated_at=thread.updated_at).update(unread=False)


def _record_response(actor: Member, thread: Thread) -> None:
    """Saves the thread, as unread unless its own author acted."""
    thread.unread = actor.pk != thread.author_id
    thread.updated_at = timezone.now()
    thread.save(update_fields=["state", "revision", "unread", "updated_at"])
