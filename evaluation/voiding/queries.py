from dataclasses import dataclass
from datetime import datetime

from annotation.errors import Invalid
from annotation.labels.models import LabelQuerySet, Voiding, saved_since
from annotation.rounds.models import Participant


@dataclass(frozen=True)
class VoidingDetails:
    labels: int
    """How many stopped counting."""
    since: datetime | None
    reason: str
    author: str
    created_at: datetime


def details(voiding: Voiding) -> VoidingDetails:
    return VoidingDetails(
        voiding.labels, voiding.since, voiding.reason, voiding.author.name, voiding.created_at
    )


def voidings_of(participant: Participant) -> list[Voiding]:
    """Those that are in force."""
    own = participant.round.voidings.in_force().filter(annotator=participant.member_id)
    return list(own.select_related("author"))


def labels_to_void(participant: Participant, since: datetime | None) -> LabelQuerySet:
    """The participant's current answers from that time on. With checks, which would otherwise stand out."""
    round = participant.round
    if round.practice:
        raise Invalid("Practice labels count for nothing as it is.")
    if since and round.imported:
        raise Invalid("An imported round doesn't know when its labels were given.", field="since")
    return round.labels.answered().filter(saved_since(participant.member_id, since))
