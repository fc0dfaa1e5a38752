from datetime import datetime

from annotation.projects.models import Member
from annotation.rounds.queries import get_annotator
from evaluation.quality.models import Dismissal
from evaluation.quality.queries import visible_round


def dismiss(lead: Member, number: int, *, annotator: str, kind: str, last_seen_at: datetime) -> Dismissal:
    participant = get_annotator(visible_round(lead, number), annotator)
    return participant.dismissals.update_or_create(
        kind=kind, defaults={"last_seen_at": last_seen_at, "author": lead}
    )[0]


def undo_dismissal(lead: Member, number: int, *, annotator: str, kind: str) -> None:
    get_annotator(visible_round(lead, number), annotator).dismissals.filter(kind=kind).delete()
