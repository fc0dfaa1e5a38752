"""How far a round has come, and how much work a new one would be."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.core.cache import cache
from django.db.models import Avg, Count, Max, Min, Q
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


def _tallies(round: Round) -> tuple[dict[int, Mapping[str, Any]], dict[int | None, int]]:
    """By member: their labels, and the unfilled places that are planned for them."""
    answered = Q(current=True, skipped=False)
    tallies = round.labels.values("annotator").annotate(
        labels=Count("pk", filter=answered),
        skips=Count("pk", filter=Q(current=True, skipped=True)),
        doubts=Count("pk", filter=Q(current=True, unsure=True)),
        latecomers=Count("pk", filter=Q(late=True)),
        seconds_each=Avg("seconds", filter=answered),
        first_at=Min("created_at"),
        last_at=Max("created_at"),
    )
    by_member: dict[int, Mapping[str, Any]] = {tally["annotator"]: tally for tally in tallies}
    planned = dict(round.places.filter(filled=False).values_list("planned_for").annotate(Count("pk")))
    return by_member, planned


def annotator_progress(round: Round) -> list[AnnotatorProgress]:
    by_member, planned = round.remembered("tallies", lambda: _tallies(round))
    now, rows = timezone.now(), []
    for participant in round.participants.select_related("member").order_by("member__name"):
        tally = by_member.get(participant.member_id, {})
        labels, present = tally.get("labels", 0), participant.left_at is None
        remaining = planned.get(participant.member_id, 0) if present else 0
        if round.cap:
            remaining = max(0, min(remaining, round.cap - labels))
        finish = None
        if round.is_open and remaining and labels >= LABELS_BEFORE_A_FORECAST:
            finish = now + min((now - tally["first_at"]) / labels * remaining, FURTHEST_FORECAST)
        rows.append(
            AnnotatorProgress(
                name=participant.member.name,
                present=present,
                labels=labels,
                remaining=remaining,
                skips=tally.get("skips", 0),
                unsure=tally.get("doubts", 0),
                late=tally.get("latecomers", 0),
                seconds_each=tally.get("seconds_each"),
                last_at=None if round.imported else tally.get("last_at"),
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
