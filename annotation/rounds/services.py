from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from typing import cast

from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone

from annotation.documents.passages import shows_neighbours
from annotation.errors import Conflict, Invalid, Problem, quote
from annotation.files.writers import batched
from annotation.jobs.attempts import Attempt
from annotation.jobs.bulk import as_json, insert_rows, purge
from annotation.projects.events import Event
from annotation.projects.models import Member, Project
from annotation.rounds import assignment, deletion, frames, passes, places, round_gold, sampling, suggestions
from annotation.rounds.design import Order, RoundDesign
from annotation.rounds.models import (
    Participant,
    Place,
    Round,
    RoundGold,
    ShownGold,
    Suggestion,
    next_round_number,
)
from annotation.rounds.queries import able_to_label, annotators_named, check_design

NAMES_PER_PURGE = 5_000

work_given = Signal()
"""Sent with the `lead`, a `round` and its new `participants`, as the lead opens it or adds someone."""
round_closed = Signal()
"""Sent with the `lead` and the `round`. Both signals are sent in the transaction of their cause."""


def stage_round(attempt: Attempt, design: RoundDesign) -> Round:
    """Writes a round on the newest revision, with its places. Nobody sees it before `publish_round`."""
    project = attempt.member.project
    team, revision = check_design(attempt.member, design), project.revisions.latest()
    annotators = [member.pk for member in team]
    attempt.progress(0, "Drawing the sample")
    choice = round_gold.choose(attempt.member, design, revision, team)
    documents = choice.documents
    plan = suggestions.plan(design.suggestions, revision, team, choice) if design.suggestions else None
    round = Round.objects.create(
        project=project,
        batch=attempt.batch,
        name=design.name,
        revision=revision,
        size=len(documents),
        sample_json=asdict(replace(design.sample, ids=None)),
        overlap=None if design.practice else design.overlap,
        overlap_share=design.overlap_share,
        cap=design.cap,
        order=sampling.order_of(design),
        showed_neighbours=shows_neighbours(project),
        crowd=design.crowd,
        for_disagreement=sampling.chosen_by_answers(project, design.sample),
        practice=bool(design.practice),
        assessment_json=asdict(choice.assessment) if choice.assessment else None,
        assistance_json=asdict(plan.assistance) if plan else None,
        requires=design.requires,
    )
    insert_rows(Participant(round=round), ["member"], zip(annotators))
    insert_rows(
        RoundGold(round=round),
        ["document", "position", "answers", "reasons"],
        (
            (row.document_id, n, as_json(row.answers), as_json(row.reasons))
            for n, row in enumerate(choice.gold)
        ),
    )
    if round.practice:
        return round
    frames.store_frame(round, choice.pool, documents)
    if plan:
        _store_suggestions(round, plan, [*documents, *(row.document_id for row in choice.gold)])
    teams = assignment.plan(
        len(documents), [] if design.crowd else annotators, design.overlap, design.overlap_share
    )
    if round.order == Order.READING:
        teams = assignment.in_stretches(teams)
    rows = (
        (document, position, member)
        for position, (document, team) in enumerate(zip(documents, teams, strict=True))
        for member in team
    )
    most = len(documents) * design.overlap
    insert_rows(
        Place(round=round),
        ["document", "position", "planned_for"],
        rows,
        on_progress=lambda written: attempt.progress(written / most, "Sharing out the documents"),
    )
    if ShownGold.objects.filter(member__in=annotators).exists():
        places.free_where_gold_is_known(round)
    return round


def _store_suggestions(round: Round, plan: suggestions.Plan, documents: Sequence[int]) -> None:
    rows = (
        (pk, as_json(plan.answers[pk]) if pk in plan.answers else None, pk in plan.blind) for pk in documents
    )
    insert_rows(Suggestion(round=round), ["document", "answers", "blind"], rows)


@transaction.atomic
def publish_round(lead: Member, round: Round) -> None:
    lead.project.lock()
    sampling.earlier_round(lead.project, round.sample)  # It may have been deleted meanwhile.
    if round.assessment and round.gold.filter(document__sealed=True).exists():
        raise Conflict("Some of the gold was sealed while the round was being opened. Open it again.")
    if round.assistance and round.suggestions.shown().filter(document__sealed=True).exists():
        raise Conflict("Some of the documents were sealed while the round was being opened. Open it again.")
    round.number = next_round_number(lead.project)
    round.name = round.name or f"Round {round.number}"
    round.save(update_fields=["number", "name"])
    if round.requires:
        passes.apply_to_new_round(round)
    lead.record(Event.ROUND_IMPORTED if round.imported else Event.ROUND_OPENED, round=round.number)
    work_given.send(__name__, lead=lead, round=round, participants=round.participants.all())


@transaction.atomic
def close_round(lead: Member, round: Round) -> None:
    if not round.lock(changing=True):
        raise Conflict(f"Round {round.number} is closed already.")
    round.closed_at = timezone.now()
    round.save(update_fields=["closed_at"])
    lead.record(Event.ROUND_CLOSED, round=round.number)
    round_closed.send(__name__, lead=lead, round=round)


@transaction.atomic
def reopen_round(lead: Member, round: Round) -> None:
    if round.imported:
        raise Conflict("An imported round can't be opened. Open a new one on the same documents.")
    if round.lock(changing=True):
        raise Conflict(f"Round {round.number} is open already.")
    round.closed_at = None
    round.showed_neighbours |= shows_neighbours(round.project)
    round.save(update_fields=["closed_at", "showed_neighbours"])
    able = able_to_label(round.project, with_crowds=True)
    moved = round.project.members.filter(had_account=True, account=None, removed_at=None, erased_at=None)
    round.participants.filter(left_at=None).exclude(member__in=able).exclude(member__in=moved).leave()
    places.free_where_gold_is_known(round)
    lead.record(Event.ROUND_REOPENED, round=round.number)


@transaction.atomic
def update_round(lead: Member, round: Round, *, name: str, cap: int | None) -> None:
    if round.practice and cap:
        raise Invalid("A practice round has no cap: everyone gets the same documents.", field="cap")
    if round.crowd and round.cap and not cap:
        raise Invalid("A crowd's round keeps its cap: that many documents earn the code.", field="cap")
    round.lock()
    round.name, round.cap = name, cap
    round.save(update_fields=["name", "cap"])
    for participant in round.participants.all():
        if participant.room is not None:
            places.release(participant, keep=participant.room)
    assignment.reassign(round)
    lead.record(Event.ROUND_CHANGED, round=round.number)


@transaction.atomic
def join_round(lead: Member, round: Round, name: str) -> None:
    _lock_open(round)
    (member,) = annotators_named(lead.project, [name])
    is_new = not round.participants.filter(member=member, left_at=None).exists()
    add_participant(round, member)
    lead.record(Event.PARTICIPANT_ADDED, name=member.name, round=round.number)
    if is_new:
        work_given.send(
            __name__, lead=lead, round=round, participants=round.participants.filter(member=member)
        )


def add_participant(round: Round, member: Member) -> Participant:
    """Adds the member to the round, and to the practice that it requires. Hold `round.lock()`."""
    state = {"passed": passes.enrol(round, member)} if round.requires else {}
    participant, _ = round.participants.update_or_create(member=member, defaults={"left_at": None, **state})
    assignment.reassign(round)
    return participant


@transaction.atomic
def leave_round(lead: Member, round: Round, name: str) -> None:
    _lock_open(round)
    named = round.participants.filter(member__name=name, left_at=None)
    if not named.exists():
        raise Invalid(f"{quote(name)} isn't annotating in round {round.number}.", field="name")
    named.leave()
    lead.record(Event.PARTICIPANT_REMOVED, name=name, round=round.number)


@transaction.atomic
def hide_round(lead: Member, round: Round) -> None:
    """The first step of deleting: without its number, nobody sees it or works in it any more."""
    lead.project.lock()
    check_rounds_remain(lead.project, [round.number])
    round.lock()
    if obstacles := deletion.obstacles(round):
        raise Conflict(
            Problem(f"Round {round.number} can't be deleted. {reason}", code="in_use") for reason in obstacles
        )
    for rows in deletion.related_rows(round):
        rows.delete()
    Round.objects.filter(pk=round.pk).update(number=None, closed_at=timezone.now())
    lead.project.deleted_rounds.create(number=cast(int, round.number))
    lead.record(Event.ROUND_DELETED, round=round.number)


def purge_round(project: Project, pk: int, annotators: Sequence[int]) -> None:
    """Deletes a hidden round in batches, with its imported annotators who have no other round."""
    purge(Round.with_staged.filter(pk=pk))
    invited = project.invitations.exclude(member=None).values("member")
    for some in batched(annotators, NAMES_PER_PURGE):
        names = project.members.filter(pk__in=some, account=None, had_account=False, participations=None)
        purge(names.exclude(pk__in=invited))


def check_rounds_remain(project: Project, numbers: Iterable[int | None]) -> None:
    """Raises `Conflict` if one of the rounds was deleted while a job ran. Hold `project.lock()`."""
    if gone := project.deleted_rounds.filter(number__in=numbers).first():
        raise Conflict(f"Round {gone.number} has been deleted meanwhile.")


def _lock_open(round: Round) -> None:
    if not round.lock():
        raise Conflict(f"Round {round.number} is closed. Reopen it first.")
