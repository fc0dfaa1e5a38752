from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet

from annotation.guidelines.models import Revision
from annotation.labels.models import Label
from annotation.projects.models import Member
from annotation.rounds.models import Participant, Place, Round

KINDS = {
    "current": Q(current=True),
    "unsure": Q(current=True, unsure=True),
    "skipped": Q(current=True, skipped=True),
    "late": Q(late=True),
}


@dataclass(frozen=True)
class Work:
    """An annotator's own progress in a round."""

    round: Round
    open: bool
    remaining: int
    """Of their own share. After it, they may take over documents that others haven't reached."""
    labelled: int
    skipped: int
    unsure: int
    late: int
    seconds: float

    @property
    def share(self) -> int:
        return self.labelled + self.remaining

    @property
    def minutes_left(self) -> int:
        """At their pace so far; zero until they have one."""
        return round(self.seconds / self.labelled * self.remaining / 60) if self.labelled else 0


def participations(member: Member) -> QuerySet[Participant]:
    """Newest round first."""
    published = member.participations.filter(round__number__isnull=False)
    return published.select_related("round__revision").order_by("-round__number")


def work_of(member: Member, participants: Sequence[Participant]) -> list[Work]:
    rounds = [participant.round_id for participant in participants]
    tallies = member.labels.filter(round__in=rounds).tallied_by("round")
    waiting = Place.objects.filter(round__in=rounds, planned_for=member, filled=False)
    planned = dict(waiting.values_list("round").annotate(Count("pk")))
    works = []
    for participant in participants:
        round, tally = participant.round, tallies[participant.round_id]
        is_open = round.is_open and participant.left_at is None
        works.append(
            Work(
                round=round,
                open=is_open,
                remaining=round.within_cap(planned.get(round.pk, 0) if is_open else 0, given=tally.given),
                labelled=tally.given,
                skipped=tally.skips,
                unsure=tally.doubts,
                late=tally.latecomers,
                seconds=tally.total_seconds,
            )
        )
    return works


def work_in(participant: Participant) -> Work:
    return work_of(participant.member, [participant])[0]


def own_labels(participant: Participant, kind: str = "current") -> QuerySet[Label]:
    """Newest first."""
    labels = participant.round.labels.filter(KINDS[kind], annotator=participant.member_id)
    return labels.select_related("document").order_by("-pk")


def revision_last_used(participant: Participant) -> Revision | None:
    """The newest revision that the annotator has labelled under, if this round's is newer still."""
    member, revision = participant.member, participant.round.revision
    rounds = member.project.rounds.filter(Exists(member.labels.filter(round=OuterRef("pk"))))
    used = rounds.filter(revision__number__lte=revision.number).aggregate(last=Max("revision__number"))[
        "last"
    ]
    return member.project.revisions.filter(number=used).exclude(pk=revision.pk).first() if used else None
