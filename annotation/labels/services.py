import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace

from django.db import connection, transaction
from django.utils import timezone
from django.utils.functional import cached_property

from annotation.documents.models import Document
from annotation.documents.passages import Neighbours, neighbours_of
from annotation.documents.queries import context_fields
from annotation.errors import Conflict, Invalid, Problem, quote
from annotation.files.chats import Message
from annotation.guidelines.models import Revision
from annotation.labels import practice, tallies
from annotation.labels.models import Label, Review
from annotation.labels.scores import Feedback, find_gold, mark
from annotation.labels.sides import ShownReply, is_swapped, shown_replies
from annotation.question_types import AnswerContext, Value
from annotation.question_types.follow_ups import is_asked, not_asked
from annotation.results import Internal, Omittable, json_property
from annotation.rounds import passes, places
from annotation.rounds.models import Participant
from annotation.rounds.suggestions import shown_on
from annotation.sql import insert, select

FEWEST_SKIPS_ALLOWED = 10
CONTENT_FIELDS = ("answers", "skipped", "unsure", "comment")
EARLIER_LABELS = """
    SELECT label.* FROM annotation_participant AS part CROSS JOIN annotation_label AS label
    WHERE part.member_id = %s AND label.round_id = part.round_id AND label.annotator_id = part.member_id
        AND label.document_id = %s AND (label.round_id = %s OR label.assisted)
    ORDER BY label.id DESC
"""
"""An annotator's labels on a document in one round, and their assisted ones on it in any other.

CROSS JOIN makes SQLite go by their rounds, and not through everybody's labels on the document.
"""

_sqlite_writer = threading.Lock()
"""Queues this process's saves. SQLite's own writers sleep and retry, so one of eight could wait a second."""


class LateLabel(Conflict):
    """The label was kept for the lead to see, but doesn't count."""

    default_code = "late"


class UnseenLabel(Conflict):
    """The annotator has another label on the document, which the client didn't show them."""

    default_code = "unseen_label"

    def __init__(self, current: Label) -> None:
        super().__init__("You have saved another label on this document meanwhile.", field="seen")
        self.current = current


@dataclass(frozen=True)
class LabelSubmission:
    """An annotator's answers or skip, as they were sent."""

    answers: Mapping[str, object] = field(default_factory=dict)
    skip: bool = False
    unsure: bool = False
    comment: str = ""
    seconds: float | None = None
    sequence: int | None = None
    seen: list[int] | None = None
    """The versions of the label that this one may replace. None for any."""


@dataclass(frozen=True)
class DocumentToLabel:
    """All that an annotator is told of a document."""

    id: str
    text: str
    context: dict[str, str]
    suggestion: dict[str, Value] | None
    """A model's answers by question key, for you to accept or change. They are no label until you save."""
    messages: Omittable[list[Message] | None] = None
    """If it is a chat, of which `text` is the transcript."""
    html: Omittable[str | None] = None
    """How the desk shows a chat, or a text in Markdown."""
    replies: Omittable[dict[str, list[ShownReply]] | None] = None
    """By the key of each question that compares two, in the order in which to show them to you."""
    neighbours: Omittable[Neighbours | None] = None
    """The passages around it, if the project shows them."""


@dataclass(frozen=True)
class NextDocuments:
    """The documents that an annotator has claimed, in order, or why there are none."""

    participant: Internal[Participant]
    documents: Internal[list[Document]]
    reason: str | None
    """Why there is no next document."""
    open: bool = True
    """False once the round is closed, or you have left it."""
    feedback: Omittable[dict[str, Feedback] | None] = None
    """After a save in a practice round: how your first answer compares with gold, by question key."""

    @json_property
    def next(self) -> DocumentToLabel | None:
        return self._shown[0] if self.documents else None

    @json_property
    def upcoming(self) -> list[DocumentToLabel]:
        return self._shown[1:]

    @cached_property
    def _shown(self) -> list[DocumentToLabel]:
        has_metadata = any(document.metadata for document in self.documents)
        round, member = self.participant.round, self.participant.member
        names = context_fields(round.project) if has_metadata else []
        around = neighbours_of(round.project, [document.pk for document in self.documents])
        suggested = shown_on(round, self.documents)
        return [
            DocumentToLabel(
                each.key,
                each.text,
                each.context(names),
                suggested.get(each.pk),
                each.messages,
                each.html(round.project),
                replies=shown_replies(round, each, is_swapped(round, member, each)) or None,
                neighbours=around.get(each.pk),
            )
            for each in self.documents
        ]


def clean_answers(revision: Revision, answers: Mapping[str, object], document: Document) -> dict[str, Value]:
    cleaned: dict[str, Value] = {}
    context = AnswerContext(document.text, document.metadata, cleaned)
    unknown = [key for key in answers if key not in revision.questions]
    problems = [Problem(f"This round has no question {quote(key)}.", field="answers") for key in unknown]
    for key, question in revision.questions.items():
        try:
            if not is_asked(question, revision.questions, cleaned):
                if answers.get(key) is not None and not problems:
                    raise not_asked(question, revision.questions)
            elif answers.get(key) is not None:
                cleaned[key] = question.clean(answers[key], context)
            elif not question.optional:
                raise Invalid(f"{quote(question.name)} needs an answer.")
        except Invalid as error:
            problems += [replace(problem, field=f"answers.{key}") for problem in error.problems]
    if problems:
        raise Invalid(problems)
    return cleaned


def next_documents(participant: Participant, *, ahead: int = 0) -> NextDocuments:
    """Claims the next document and `ahead` more, and renews the claims that the participant has."""
    with _round_locked(participant, changing=False) as closed_reason:
        return _next_documents(participant, ahead, closed_reason)


def let_claims_lapse(participant: Participant) -> None:
    """Expires the participant's claims, so that anyone with nothing else to label can take them over."""
    with _round_locked(participant, changing=False):
        participant.claims().update(expires_at=timezone.now())


def save_label(
    participant: Participant, document: Document, submission: LabelSubmission, *, ahead: int = 0
) -> NextDocuments:
    """Stores the label and claims what comes next, in one transaction. Raises `LateLabel` after storing."""
    round = participant.round
    if document.erased:
        raise Conflict("This document has been erased, and takes no more labels.", code="erased")
    if submission.skip and submission.answers:
        raise Invalid("Send answers or a skip, not both.", field="skip")
    label = Label(
        round=round,
        document=document,
        annotator_id=participant.member_id,
        answers={} if submission.skip else clean_answers(round.revision, submission.answers, document),
        skipped=submission.skip,
        unsure=submission.unsure,
        comment=submission.comment,
        seconds=submission.seconds,
        sequence=submission.sequence,
        swapped=is_swapped(round, participant.member, document),
        assisted=bool(shown_on(round, [document])),
    )
    if round.requires and not participant.passed:
        raise Conflict(passes.why_barred(participant), code="practice_required")
    if gold := find_gold(round, document):
        mark(label, gold)
    with _round_locked(participant, changing=True) as closed_reason:
        if gold and round.practice and not closed_reason:
            feedback = practice.store(participant, label, gold)
            return replace(_next_documents(participant, ahead, None), feedback=feedback)
        if _store(participant, label, seen=submission.seen, closed=bool(closed_reason)):
            return _next_documents(participant, ahead, closed_reason)
    reason = closed_reason or "There was no room left for your label on this document."
    if not closed_reason and participant.member.shown_gold.filter(document=document).exists():
        reason = "You have been shown the right answer to this document."
    raise LateLabel(f"{reason} Your answer is kept for the lead to see, but doesn't count.")


@contextmanager
def _round_locked(participant: Participant, *, changing: bool) -> Iterator[str | None]:
    """A transaction that holds the round's lock. Yields why the participant can't work in it, or None."""
    with _sqlite_writer if connection.vendor == "sqlite" else nullcontext(), transaction.atomic():
        if not participant.round.lock(changing=changing):
            yield "This round is closed."
        elif participant.round.requires and not participant.passed:
            yield passes.why_barred(participant)
        else:
            yield "You are no longer an annotator in this round." if participant.left_at else None


def _store(participant: Participant, label: Label, *, seen: list[int] | None, closed: bool) -> bool:
    """Stores the label, and returns False if it is late. A repeated or outdated save changes nothing."""
    found = select(Label, EARLIER_LABELS, [label.annotator_id, label.document_id, label.round_id])
    label.assisted |= any(other.assisted for other in found)  # A suggestion can't be unseen.
    earlier = [other for other in found if other.round_id == label.round_id]
    current = next((other for other in earlier if other.current), None)
    closed = closed or any(other.void for other in earlier)
    if current and seen is not None and not closed and current.version not in seen:
        if any(_is_repeat(label, other) for other in earlier if not other.late):
            return True
        if not _same_content(label, current):
            raise UnseenLabel(current)
    if current and _is_outdated_or_repeat(label, current):
        return True

    if label.on_gold:
        adds_a_label = not label.skipped and (current is None or current.skipped)
        has_place = not closed and places.fill_check(participant, label.document, adds_a_label=adds_a_label)
    else:
        has_place = not closed and not label.skipped and places.fill(participant, label.document)
    if not has_place and not label.round.has(label.document):
        raise Invalid(f"The document {quote(label.document.key)} isn't in this round.", field="document")
    withdraws = label.skipped and current is not None and not current.skipped
    if label.round.crowd and (withdraws or (not earlier and (label.skipped or not has_place))):
        _check_skips(participant)
    if withdraws and not closed and Review.objects.filter(label__in=earlier).exists():
        message = "This label was sent back, so it can't be skipped. Change the answer, or keep it."
        raise Conflict(message, code="sent_back")
    if withdraws or (label.on_gold and not label.skipped):  # Any other answer has been refused a place.
        closed = closed or places.knows_gold(participant, label.document)
    if closed or not (has_place or label.skipped):
        label.current, label.late = False, True
        if not (earlier and _is_outdated_or_repeat(label, earlier[0])):
            insert(label)
            tallies.add(participant, label, replaced=None)
        return False

    if current:
        Label.objects.filter(pk=current.pk).update(current=False)
    insert(label)
    tallies.add(participant, label, replaced=current)
    if label.skipped:
        places.free_after_skip(participant, label.document)
    return True


def _check_skips(participant: Participant) -> None:
    """Otherwise anyone with a crowd's link could read the whole round. A late label shows its text too."""
    allowed = max(participant.round.cap or 0, FEWEST_SKIPS_ALLOWED)
    if participant.skips + participant.late >= allowed:
        message = f"You can leave out {allowed:,} documents at most. Please answer those that you were given."
        raise Conflict(message, code="too_many_skips")


def _is_outdated_or_repeat(label: Label, last: Label) -> bool:
    if label.sequence is None or last.sequence is None:
        return False
    return label.sequence < last.sequence or _is_repeat(label, last)


def _is_repeat(label: Label, other: Label) -> bool:
    return label.sequence is not None and label.sequence == other.sequence and _same_content(label, other)


def _same_content(label: Label, other: Label) -> bool:
    return all(getattr(label, name) == getattr(other, name) for name in CONTENT_FIELDS)


def _next_documents(participant: Participant, ahead: int, closed_reason: str | None) -> NextDocuments:
    if closed_reason:
        return NextDocuments(participant, [], closed_reason, open=False)
    if participant.round.practice:
        return NextDocuments(participant, *practice.next_documents(participant, 1 + ahead))
    documents = places.claim(participant, 1 + ahead)
    return NextDocuments(participant, documents, None if documents else places.why_no_documents(participant))
