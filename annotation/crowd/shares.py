"""The documents that are set aside for a participant on joining. Hold `round.lock()` meanwhile."""

from collections import defaultdict

from annotation.rounds import places
from annotation.rounds.checks import Schedule
from annotation.rounds.models import FREE, Participant

MOST_PLACES_LOOKED_AT = 10_000


def set_aside(participant: Participant) -> None:
    """Plans as many places for a newcomer as the cap allows, on the documents that lack most labels.

    Were places handed out in order, the last participants would find several left on one document, of which
    each can fill only one. This way a round of N × cap labels is filled by N participants. Only the next
    `overlap` × cap places are looked at, which is enough for that, and completes documents early.
    If these are too few, the rest comes from the shares of those who have left.
    """
    round = participant.round
    if round.cap is None:
        return
    wanted = round.cap - (Schedule.of(participant).within(round.cap) if round.has_checks else 0)
    unplanned = round.places.filter(filled=False, planned_for=None, expires_at=None).order_by("position")
    by_document = defaultdict(list)
    looked_at = min(wanted * (round.overlap or 1), MOST_PLACES_LOOKED_AT)
    for place, document in unplanned.values_list("pk", "document")[:looked_at]:
        by_document[document].append(place)
    neediest = sorted(by_document, key=lambda document: len(by_document[document]), reverse=True)
    chosen = {document: by_document[document][0] for document in neediest[:wanted]}
    if len(chosen) < wanted:
        for place, document in places.for_a_newcomer(round, MOST_PLACES_LOOKED_AT):
            if len(chosen) < wanted:
                chosen.setdefault(document, place)
    round.places.filter(pk__in=chosen.values()).update(planned_for=participant.member_id, **FREE)


def give_back(participant: Participant) -> None:
    """Leaves their unfilled places to whoever comes next."""
    participant.claims().update(**FREE)
    participant.round.places.filter(filled=False, planned_for=participant.member_id).update(planned_for=None)
