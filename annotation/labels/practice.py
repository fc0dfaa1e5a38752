"""Working through a practice round. Call `store` and `next_documents` with `round.lock()` held."""

import math
from typing import cast

from django.db.models import Exists, OuterRef

from annotation.documents.models import Document
from annotation.errors import Conflict, Invalid, quote
from annotation.labels import tallies
from annotation.labels.models import Label
from annotation.labels.scores import Feedback, compare, scores
from annotation.rounds import passes
from annotation.rounds.blindness import blind_documents, blind_rounds
from annotation.rounds.design import Assessment
from annotation.rounds.models import Participant, RoundGold, ShownGold

CLEARLY_BELOW = 0.05


def decide(right: float, documents: int, pass_mark: float, *, has_second_set: bool) -> bool | None:
    """Whether a score passes, or None if it is near enough to the mark for a second set.

    It is near unless someone whose true rate is the mark would do as badly in under 5% of attempts.

    >>> [decide(right, 20, 0.8, has_second_set=True) for right in (12, 13, 15, 16)]
    [False, None, None, True]
    """
    if round(right - pass_mark * documents, 6) >= 0:
        return True
    as_bad = sum(
        math.comb(documents, k) * pass_mark**k * (1 - pass_mark) ** (documents - k)
        for k in range(math.ceil(right) + 1)
    )
    return None if has_second_set and as_bad >= CLEARLY_BELOW else False


def store(participant: Participant, label: Label, gold: RoundGold) -> dict[str, Feedback]:
    """Stores an answer, and returns the feedback on the first. A later one only goes into the history."""
    round, document = participant.round, label.document
    own = round.labels.filter(annotator=participant.member_id, document=document)
    if first := own.scored().first():
        if not own.filter(answers=label.answers, comment=label.comment, unsure=label.unsure).exists():
            label.current = False
            label.save()
        return compare(round.revision.questions, first, gold)
    if gold.position >= _end_of_set(participant):
        raise Invalid(f"The document {quote(document.key)} isn't in this round.", field="document")
    if blind_documents(participant.member).filter(pk=document.pk).exists():
        raise Conflict(_why_waiting(participant), code="blind_to_gold")
    label.save()
    tallies.add(participant, label, replaced=None)
    ShownGold.objects.get_or_create(member=participant.member, document=document)
    _decide_at_end_of_set(participant)
    return compare(round.revision.questions, label, gold)


def _decide_at_end_of_set(participant: Participant) -> None:
    participant.refresh_from_db(fields=["labels", "skips"])
    round, done = participant.round, participant.labels + participant.skips
    if done % round.size == 0:
        score = scores(round, [participant])[participant.member_id]
        assessment = cast(Assessment, round.assessment)
        more = done < assessment.documents
        passed = decide(score.right, score.documents, assessment.pass_mark, has_second_set=more)
        if passed is not None:
            passes.record_result(participant, passed=passed)


def _pass_over(participant: Participant, erased: Document) -> None:
    """Stores a skip without credit, which takes the document's place in the set and enters no score."""
    skip = participant.round.labels.create(
        document=erased, annotator_id=participant.member_id, skipped=True, on_gold=True
    )
    tallies.add(participant, skip, replaced=None)
    _decide_at_end_of_set(participant)


def next_documents(participant: Participant, count: int) -> tuple[list[Document], str | None]:
    """The next documents of the participant's set, or why there are none."""
    round, end = participant.round, _end_of_set(participant)
    if participant.passed is not None:
        return [], "You have passed the practice." if participant.passed else "You didn't pass the practice."
    answered = round.labels.current().filter(annotator=participant.member_id, document=OuterRef("document"))
    left = round.gold.filter(~Exists(answered), position__lt=end)
    left = left.exclude(document__in=blind_documents(participant.member))
    documents = [row.document for row in left.select_related("document").order_by("position")[:count]]
    if erased := next((document for document in documents if document.erased), None):
        _pass_over(participant, erased)
        return next_documents(participant, count)
    return documents, None if documents else _why_waiting(participant)


def _end_of_set(participant: Participant) -> int:
    """The position after the last document that is open to the participant, as they stand now."""
    participant.refresh_from_db(fields=["labels", "skips", "passed"])
    return participant.labels + participant.skips + participant.practice_left


def _why_waiting(participant: Participant) -> str:
    rounds = " and ".join(f"round {round.number}" for round in blind_rounds(participant.member))
    return f"The rest of the practice waits until you have labelled the same documents in {rounds}."
