"""How far a round has come, and how much work a new one would be."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.core.cache import cache
from django.db.models import Avg, Count, Q
from django.utils import timezone

from annotation.projects.models import Project
from annotation.rounds import planning, sampling
from annotation.rounds.models import Round
from annotation.rounds.services import RoundDesign, check_design

LABELS_BEFORE_A_FORECAST = 5
FURTHEST_FORECAST = timedelta(days=3650)


@dataclass(frozen=True)
class AnnotatorProgress:
    name: str
    present: bool
    labels: int
    remaining: int
    """Of their own share. They may go on to take over other people's."""
    skips: int
    unsure: int
    late: int
    seconds_each: float | None
    last_at: datetime | None
    expected_finish: datetime | None
    """If they go on at their rate since their first label, breaks included."""

    @property
    def share(self) -> int:
        return self.labels + self.remaining


@dataclass(frozen=True)
class Completion:
    labels: int
    wanted: int

    @property
    def share(self) -> float:
        return self.labels / self.wanted if self.wanted else 1


def labels_wanted(documents: int, overlap: int, share: float) -> int:
    return documents + planning.shared_count(documents, share) * (overlap - 1)


def completions(rounds: Sequence[Round]) -> dict[Round, Completion]:
    given = _labels_given(rounds)
    return {
        round: Completion(
            labels=given[round],
            wanted=labels_wanted(round.size, round.overlap, round.overlap_share)
            if round.overlap
            else given[round],
        )
        for round in rounds
    }


def _labels_given(rounds: Sequence[Round]) -> dict[Round, int]:
    given = {round: cache.get(round.cache_key("labels")) for round in rounds}
    if unknown := [round for round in rounds if given[round] is None]:
        answered = Q(labels__current=True, labels__skipped=False)
        counted = Round.objects.filter(answered, pk__in=[round.pk for round in unknown]).order_by()
        counts = dict(counted.values_list("pk").annotate(Count("labels")))
        for round in unknown:
            given[round] = counts.get(round.pk, 0)
            cache.set(round.cache_key("labels"), given[round])
    return given


def annotator_progress(round: Round) -> list[AnnotatorProgress]:
    tallies = round.remembered("tallies", lambda: round.labels.tallied_by("annotator"))
    waiting = round.places.filter(filled=False).values_list("planned_for").annotate(Count("pk"))
    planned = round.remembered("planned", lambda: dict(waiting))
    now, rows = timezone.now(), []
    for participant in round.participants.select_related("member").order_by("member__name"):
        tally, present = tallies[participant.member_id], participant.left_at is None
        remaining = round.within_cap(
            planned.get(participant.member_id, 0) if present else 0, given=tally.given
        )
        finish = None
        if round.is_open and remaining and tally.first_at and tally.given >= LABELS_BEFORE_A_FORECAST:
            finish = now + min((now - tally.first_at) / tally.given * remaining, FURTHEST_FORECAST)
        rows.append(
            AnnotatorProgress(
                name=participant.member.name,
                present=present,
                labels=tally.given,
                remaining=remaining,
                skips=tally.skips,
                unsure=tally.doubts,
                late=tally.latecomers,
                seconds_each=tally.seconds_each,
                last_at=None if round.imported else tally.last_at,
                expected_finish=finish,
            )
        )
    return rows


@dataclass(frozen=True)
class Workload:
    available: int
    documents: int
    shared: int
    """The documents that get more than one label."""
    labels: int
    labels_each: int
    shared_by_a_pair: int
    minutes_each: int | None
    """At the pace of the project's last round."""
    beyond_caps: int
    """Labels that nobody would be allowed to give."""


def workload(project: Project, design: RoundDesign) -> Workload:
    people, overlap = len(check_design(project, design)), design.overlap
    available = len(sampling.candidates(project, design.sample))
    documents = sampling.size_of(design.sample, available)
    shared = planning.shared_count(documents, design.overlap_share) if overlap > 1 else 0
    labels = labels_wanted(documents, overlap, design.overlap_share)
    each = min(math.ceil(labels / people), design.cap or labels)
    last = project.rounds.filter(imported=False).last()
    seconds = last.labels.answered().aggregate(mean=Avg("seconds"))["mean"] if last else None
    return Workload(
        available=available,
        documents=documents,
        shared=shared,
        labels=labels,
        labels_each=each,
        shared_by_a_pair=shared * math.comb(overlap, 2) // max(1, math.comb(people, 2)),
        minutes_each=math.ceil(each * seconds / 60) if seconds else None,
        beyond_caps=max(0, labels - each * people),
    )
