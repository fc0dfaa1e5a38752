"""Rounds that require a pass in a practice round.

Whoever fails it has another try in any later practice round whose pass mark is no lower.
A result is copied to the participant in each such round, so that a save there needn't look it up.
Whoever takes both rounds' locks takes the practice round's first.
"""

from typing import cast

from django.db.models import Q

from annotation.errors import Conflict
from annotation.projects.models import Member
from annotation.rounds.assignment import reassign
from annotation.rounds.design import Assessment
from annotation.rounds.models import Participant, ParticipantQuerySet, Round
from annotation.rounds.queries import required_practice


def record_result(participant: Participant, *, passed: bool) -> None:
    """Stores a result in practice. The places of one who fails go to others. Hold the practice's lock."""
    participant.passed = passed
    participant.save(update_fields=["passed"])
    practice = participant.round
    for round in practice.project.rounds.filter(requires=practice.number):
        round.lock()
        _apply(round.participants.filter(member=participant.member_id), passed=passed)
    _readmit(participant.member)


def apply_to_new_round(round: Round) -> None:
    """Copies the results so far, and adds to an open practice round those who aren't in it."""
    practice = _required(round)
    if practice.lock():
        new = round.participants.exclude(member__in=practice.participants.values("member"))
        Participant.objects.bulk_create(
            (Participant(round=practice, member_id=each.member_id) for each in new), ignore_conflicts=True
        )
    for passed in (True, False):
        decided = _with_result(practice, passed=passed).values("member")
        _apply(round.participants.filter(member__in=decided), passed=passed)


def enrol(round: Round, member: Member) -> bool | None:
    """Adds the member to the practice that the round requires, if it is open. Returns their result."""
    practice = _required(round)
    if practice.is_open:
        practice.participants.get_or_create(member=member)
    if _with_result(practice, passed=False).filter(member=member).exists():
        message = (
            f"{member.name} didn't pass the practice in round {practice.number}, which this round requires. "
            "For another try, open another practice round for them."
        )
        raise Conflict(message, code="practice_failed")
    return _with_result(practice, passed=True).filter(member=member).exists() or None


def passed_at_another_try(practice: Round) -> ParticipantQuerySet:
    return _with_result(practice, passed=True).filter(passed=False)


def why_barred(participant: Participant) -> str:
    """Why someone who hasn't passed gets no documents."""
    number = participant.round.requires
    if participant.passed is False:
        return f"This round is for those who passed the practice in round {number}, and you didn't."
    if participant.member.participations.at_work().filter(round__number=number).exists():
        return f"This round opens for you once you have passed the practice in round {number}."
    return (
        f"This round needs a pass in the practice of round {number}, which isn't open to you. Ask the lead."
    )


def _with_result(practice: Round, *, passed: bool) -> ParticipantQuerySet:
    """Its participants who have passed, there or at another try, or else those who have only failed."""
    mark = cast(Assessment, practice.assessment).pass_mark
    later = practice.project.rounds.filter(practice=True, number__gt=practice.number)
    tries = later.filter(assessment_json__pass_mark__gte=mark)
    made_up = Q(member__in=Participant.objects.filter(round__in=tries, passed=True).values("member"))
    return practice.participants.filter(
        Q(passed=True) | Q(passed=False) & made_up if passed else Q(passed=False) & ~made_up
    )


def _readmit(member: Member) -> None:
    """Puts the member back into the rounds that took them out for a failure which they have made up for."""
    barred = member.participations.filter(passed=False, round__requires__gt=0, round__number__isnull=False)
    for participant in barred.select_related("round").order_by("round"):
        round = participant.round
        if _with_result(_required(round), passed=True).filter(member=member).exists():
            participant.passed = True
            if is_open := round.lock():
                participant.left_at = None
            participant.save(update_fields=["passed", "left_at"])
            if is_open:
                reassign(round)


def _required(round: Round) -> Round:
    return required_practice(round.project, cast(int, round.requires))


def _apply(participants: ParticipantQuerySet, *, passed: bool) -> None:
    participants.update(passed=passed)
    if not passed:
        participants.filter(left_at=None).leave()
