"""How far a round has come, and how much work a new one would be."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from django.db.models import Count, Exists, F, FloatField, OuterRef, Sum
from django.utils import timezone

from annotation.documents.queries import erased_documents
from annotation.projects.models import Member
from annotation.results import Omittable
from annotation.rounds import assignment, round_gold, suggestions
from annotation.rounds.assignment import labels_wanted
from annotation.rounds.design import Assistance, RoundDesign
from annotation.rounds.models import Participant, Place, Round, ShownGold
from annotation.rounds.queries import check_design, participants_by_name

LABELS_BEFORE_A_FORECAST = 5
FURTHEST_FORECAST = timedelta(days=3650)


@dataclass(frozen=True)
class ShareProgress:
    """How far one annotator has come with their share of a round."""

    present: bool
    """False once the annotator has left the round."""
    labels: int
    remaining: int
    """Of the annotator's own share. After it, they may take over other people's documents."""
    skips: int
    unsure: int
    late: int
    void: int
    passed: bool | None
    """In a practice round, or one that requires it. Null until that is decided, and in other rounds."""

    @property
    def share(self) -> int:
        return self.labels + self.remaining


@dataclass(frozen=True)
class AnnotatorProgress(ShareProgress):
    annotator: str
    mean_seconds: float | None
    last_label_at: datetime | None
    expected_finish_at: datetime | None
    """If they go on at their rate since their first label, breaks included."""


@dataclass(frozen=True)
class Completion:
    """How many labels a round has, of those that its design asks for."""

    labels: int
    wanted: int

    @property
    def share(self) -> float:
        return self.labels / self.wanted if self.wanted else 1


@dataclass(frozen=True)
class RoundProgress(Completion):
    annotators: list[AnnotatorProgress]


def completions(rounds: Sequence[Round]) -> dict[Round, Completion]:
    """Checks aren't among a round's labels. A practice round's are the answers that its sets ask for."""
    participants = Participant.objects.filter(round__in=rounds)
    given = dict(participants.values_list("round").annotate(given=Sum(F("labels") - F("checks"))))
    erased = erased_documents({round.project_id for round in rounds})
    given_up = dict(
        Place.objects.filter(document__in=erased, holder=None).values_list("round").annotate(Count("pk"))
    )
    to_practise = {}
    if any(round.practice for round in rounds):
        undecided = participants.filter(round__practice=True, passed=None, left_at=None)
        left = Sum(F("round__size") - (F("labels") + F("skips")) % F("round__size"))
        to_practise = dict(undecided.values_list("round").annotate(left=left))

    def completion(round: Round) -> Completion:
        labels = given.get(round.pk, 0)
        if round.practice:
            return Completion(labels, labels + to_practise.get(round.pk, 0))
        wanted = labels_wanted(round.size, round.overlap, round.overlap_share) if round.overlap else labels
        return Completion(labels, wanted - given_up.get(round.pk, 0))

    return {round: completion(round) for round in rounds}


def round_progress(round: Round, only: Sequence[Participant] | None = None) -> RoundProgress:
    """The round's progress, with that of each annotator, or `only` of some."""
    waiting = round.places.filter(filled=False)
    if only is not None:
        waiting = waiting.filter(planned_for__in=[each.member_id for each in only])
    planned = dict(waiting.values_list("planned_for").annotate(Count("pk")))
    now, rows = timezone.now(), []
    for each in participants_by_name(round) if only is None else only:
        present = each.left_at is None
        remaining = each.within_cap(planned.get(each.member_id, 0) if present else 0)
        if round.practice and present:
            remaining = each.practice_left
        finish = None
        if round.is_open and remaining and each.first_label_at and each.labels >= LABELS_BEFORE_A_FORECAST:
            finish = now + min((now - each.first_label_at) / each.labels * remaining, FURTHEST_FORECAST)
        rows.append(
            AnnotatorProgress(
                annotator=each.member.name,
                present=present,
                labels=each.labels - each.checks,
                passed=each.passed,
                remaining=remaining,
                skips=each.skips,
                unsure=each.unsure,
                late=each.late,
                void=each.void,
                mean_seconds=each.seconds / each.timed if each.timed else None,
                last_label_at=None if round.imported else each.last_label_at,
                expected_finish_at=finish,
            )
        )
    completion = completions([round])[round]
    return RoundProgress(completion.labels, completion.wanted, rows)


def is_exhausted(round: Round) -> bool:
    """Whether nobody can add a label: whoever is below the cap has seen all the documents that lack one."""
    if round.practice:
        return not round.participants.filter(left_at=None, passed=None).exists()
    if round.crowd:  # Someone new may come.
        return not round.places.filter(filled=False).exists()
    seen = round.labels.given().filter(annotator=OuterRef("member"), document=OuterRef(OuterRef("document")))
    knows_gold = ShownGold.objects.filter(member=OuterRef("member"), document=OuterRef(OuterRef("document")))
    able = round.participants.filter(left_at=None)
    if round.cap is not None:
        able = able.filter(labels__lt=round.cap - F("void"))
        if not able.exists():
            return True
    new_to_someone = Exists(able.filter(~Exists(seen), ~Exists(knows_gold)))
    return not round.places.filter(new_to_someone, filled=False).exists()


def lacks_annotators(round: Round) -> bool:
    """Whether some places are in nobody's share because fewer annotators are left than the overlap."""
    at_work = round.participants.filter(left_at=None)
    if round.crowd or at_work.count() >= (round.overlap or 0):
        return False
    return round.places.filter(filled=False).exclude(planned_for__in=at_work.values("member")).exists()


@dataclass(frozen=True)
class Workload:
    """How much work a round's design would be."""

    available: int
    """The documents that the sample is drawn from."""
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
    checks_each: Omittable[int | None] = None
    """The hidden checks among `labels_each`."""
    second_set: Omittable[bool | None] = None
    """In practice: whether the gold has another set for those who come near the pass mark."""
    suggestions: Omittable[Assistance | None] = None


def workload(lead: Member, design: RoundDesign) -> Workload:
    project, team = lead.project, check_design(lead, design)
    quicker = replace(design, order=None, sample=replace(design.sample, stratify_by=""))
    revision = project.revisions.latest()
    choice = round_gold.choose(lead, quicker, revision, team)
    plan = suggestions.plan(design.suggestions, revision, team, choice) if design.suggestions else None
    people, documents = max(1, len(team)), len(choice.documents)
    overlap, share = (people, 1) if design.practice else (design.overlap, design.overlap_share)
    shared = assignment.shared_count(documents, share) if overlap > 1 and not design.practice else 0
    labels = labels_wanted(documents, overlap, share)
    checks = choice.assessment.planned_checks(design.cap) if choice.assessment else 0
    if design.crowd and not design.practice:
        room = max(1, design.cap - checks) if design.cap else labels
        people = max(overlap, math.ceil(labels / room))
    each = min(math.ceil(labels / people) + checks, design.cap or labels + checks)
    last = Participant.objects.filter(round=project.rounds.filter(imported=False).last(), timed__gt=0)
    seconds = last.aggregate(mean=Sum("seconds") / Sum("timed", output_field=FloatField()))["mean"]
    return Workload(
        available=len(choice.pool),
        documents=documents,
        shared=shared,
        labels=labels,
        labels_each=each,
        shared_by_a_pair=shared * math.comb(overlap, 2) // max(1, math.comb(people, 2)),
        minutes_each=math.ceil(each * seconds / 60) if seconds else None,
        beyond_caps=max(0, labels - (each - checks) * people),
        checks_each=checks or None,
        second_set=len(choice.gold) > documents if design.practice else None,
        suggestions=plan.assistance if plan else None,
    )
