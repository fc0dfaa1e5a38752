"""Handing out a round's places. Call everything here in a transaction that holds `round.lock()`."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.documents.models import Document
from annotation.rounds.models import Participant, Place

CLAIM_LIFETIME = timedelta(minutes=15)
FREE = {"holder": None, "claimed_at": None, "expires_at": None, "filled": False}


def claim(participant: Participant, count: int) -> list[Document]:
    """The participant's next `count` documents: those that they hold, then newly claimed ones."""
    now = timezone.now()
    held = list(_held(participant).select_related("document").order_by("claimed_at", "pk")[:count])
    if any(place.expires_at and place.expires_at < now + CLAIM_LIFETIME / 2 for place in held):
        Place.objects.filter(pk__in=[place.pk for place in held]).update(expires_at=now + CLAIM_LIFETIME)
    wanted = count - len(held)
    if (room := _room(participant)) is not None:
        held, wanted = held[:room], min(wanted, room - len(held))
    for _ in range(wanted):
        if (place := _next_place(participant)) is None:
            break
        claimed = {"claimed_at": timezone.now(), "expires_at": now + CLAIM_LIFETIME}
        Place.objects.filter(pk=place.pk).update(holder=participant.member_id, **claimed)
        held.append(place)
    return [place.document for place in held]


def fill(participant: Participant, document: Document) -> bool:
    """Gives the participant's label a place on the document, if there is one for it."""
    places = participant.round.places.filter(document=document)
    if places.filter(holder=participant.member_id).update(filled=True):
        return True
    spare = sorted(_unclaimed(places), key=lambda place: place.planned_for_id != participant.member_id)
    if not spare or _room(participant) == 0:
        return False
    places.filter(pk=spare[0].pk).update(holder=participant.member_id, filled=True)
    return True


def give_up(participant: Participant, document: Document) -> None:
    """After a skip, the document goes to someone else."""
    places = participant.round.places.filter(document=document)
    places.filter(holder=participant.member_id).update(**FREE)
    places.filter(planned_for=participant.member_id).update(planned_for=None)


def release(participant: Participant) -> None:
    _held(participant).update(**FREE)


def why_none(participant: Participant) -> str:
    """Why `claim` found nothing."""
    if _room(participant) == 0:
        return (
            f"You have reached this round's limit of {participant.round.cap:,} documents for one annotator."
        )
    unfilled = participant.round.places.filter(filled=False)
    if _new_to(participant, unfilled).exists():
        minutes = CLAIM_LIFETIME // timedelta(minutes=1)
        return (
            f"Others are on the last documents. Any that they leave for {minutes} minutes will come to you."
        )
    if unfilled.exists():
        return "You have done your part. What is left needs labels from other annotators."
    return "Every document in this round has all its labels."


def _held(participant: Participant) -> QuerySet[Place]:
    return participant.round.places.filter(holder=participant.member_id, filled=False)


def _room(participant: Participant) -> int | None:
    """How many more documents the cap allows."""
    if (cap := participant.round.cap) is None:
        return None
    return max(0, cap - participant.round.labels.answered().filter(annotator=participant.member_id).count())


def _unclaimed(places: QuerySet[Place]) -> QuerySet[Place]:
    return places.filter(Q(expires_at=None) | Q(expires_at__lt=timezone.now()), filled=False)


def _new_to(participant: Participant, places: QuerySet[Place]) -> QuerySet[Place]:
    round, member = participant.round, participant.member_id
    return places.filter(
        ~Exists(round.labels.current().filter(document=OuterRef("document"), annotator=member)),
        ~Exists(round.places.filter(document=OuterRef("document"), holder=member)),
    )


def _next_place(participant: Participant) -> Place | None:
    """Their own share comes first, which balances the pairs; then anyone's, so that nobody is waited for."""
    places = _new_to(participant, _unclaimed(participant.round.places.all()))
    places = places.select_related("document").order_by("position")
    if place := places.filter(planned_for=participant.member_id).first():
        return place
    # The cursor spares each search the documents that the participant has passed already.
    cursor = participant.cursor
    place = places.filter(position__gte=cursor).first() or places.filter(position__lt=cursor).first()
    if place:
        participant.cursor = place.position
        participant.save(update_fields=["cursor"])
    return place
