from datetime import datetime

from django.db import transaction
from django.db.models import Count, Max, Min, Q
from django.utils import timezone

from annotation.errors import Conflict, quote
from annotation.files.writers import batched
from annotation.labels.models import Voiding
from annotation.labels.tallies import recount
from annotation.projects.events import Event
from annotation.projects.models import Member
from annotation.rounds.assignment import PLACES_PER_STATEMENT, reassign
from annotation.rounds.models import FREE, Participant, Place
from annotation.rounds.places import give_up_erased
from annotation.rounds.services import leave_round
from evaluation.voiding.queries import labels_to_void


@transaction.atomic
def void(
    lead: Member, participant: Participant, *, reason: str, since: datetime | None, take_out: bool
) -> Voiding:
    """Stops the participant's labels from counting, and gives their places to others."""
    round, annotator = participant.round, participant.member
    is_open = round.lock(changing=True)
    labels = labels_to_void(participant, since)
    if not (count := labels.counted().count()):
        when = " from that time on" if since else ""
        raise Conflict(f"{quote(annotator.name)} has no labels{when} that count.", field="since")
    voiding = round.voidings.create(
        annotator=annotator,
        since=since,
        last_label=labels.aggregate(last=Max("pk"))["last"],
        labels=count,
        reason=reason,
        author=lead,
    )
    documents = list(labels.values_list("document", flat=True))
    for some in batched(documents, PLACES_PER_STATEMENT):
        free_places(participant, some)
        # With the answers that they replaced, from which an earlier gold version may have been built.
        round.labels.filter(voiding.covers, document__in=some).make_void()
    recount(round, annotator)
    lead.record(Event.LABELS_VOIDED, count=voiding.labels, name=annotator.name, round=round.number)
    if take_out and is_open and not participant.left_at:
        leave_round(lead, round, annotator.name)
    else:
        reassign(round)
    return voiding


@transaction.atomic
def undo(lead: Member, participant: Participant) -> None:
    """Lets all of the participant's void labels count again, beside any that others have given instead."""
    round, annotator = participant.round, participant.member
    round.lock(changing=True)
    if not round.voidings.in_force().filter(annotator=annotator).update(undone_at=timezone.now()):
        raise Conflict(f"{quote(annotator.name)} has no void labels in round {round.number}.")
    documents = round.labels.filter(annotator=annotator).restore_void()
    if not round.imported:
        for some in batched(documents, PLACES_PER_STATEMENT):
            _fill_places(participant, some)
    recount(round, annotator)
    lead.record(Event.VOIDING_UNDONE, name=annotator.name, round=round.number)


def free_places(participant: Participant, documents: list[int]) -> None:
    """A place beyond the overlap, which undoing has made, is deleted instead."""
    round = participant.round
    places = round.places.filter(document__in=documents)
    own = places.filter(holder=participant.member_id)
    crowded = places.values("document").annotate(n=Count("pk")).filter(n__gt=round.overlap or 0)
    own.filter(document__in=crowded.values("document")).delete()
    own.update(planned_for=None, **FREE)
    give_up_erased(round)


def _fill_places(participant: Participant, documents: list[int]) -> None:
    """Fills a free place on each document, or else an extra one, so that nobody's work is made late."""
    round, member = participant.round, participant.member_id
    places = round.places.filter(document__in=documents).values_list("document")
    of_nobody_else = Q(planned_for=None) | Q(planned_for=member) if round.crowd else Q()
    free = dict(places.filter(of_nobody_else, holder=None).annotate(Max("pk")))
    round.places.filter(pk__in=free.values()).update(holder=member, planned_for=member, filled=True)
    Place.objects.bulk_create(
        Place(round=round, document_id=document, position=position, holder_id=member, filled=True)
        for document, position in places.annotate(Min("position"))
        if document not in free
    )
