"""Applying each kind of alert to a round, and putting what it finds into words."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import numpy as np

from annotation.errors import quote
from annotation.labels.scores import Score
from annotation.question_types import Question
from annotation.rounds.design import Order
from annotation.rounds.models import Round
from annotation.web.components import counted, percent
from evaluation.quality.loading import Timeline
from evaluation.quality.results import Alert, AlertKind, Evidence, Watch
from evaluation.stats.alerts.checks import failing_checks
from evaluation.stats.alerts.drift import FEWEST_PAIRS, Choice, drifting
from evaluation.stats.alerts.evidence import Stretch
from evaluation.stats.alerts.order import comes_in_runs
from evaluation.stats.alerts.pace import FEWEST_OF_A_KIND, WINDOW, rushing, usual_seconds
from evaluation.stats.arrays import Floats, Ints

EPOCH, MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
MOST_POINTS, FEWEST_POINTS, POINTS_IN_ALL = 200, 20, 40_000
"""How long a stored series can be. In a large team, only those with an alert get the most."""
MOST_NAMED = 3


@dataclass(frozen=True)
class Findings:
    """What one kind of alert has found, by member."""

    watch: Watch
    alerts: dict[int, Alert] = field(default_factory=dict)
    evidence: dict[int, Evidence] = field(default_factory=dict)


def off(kind: AlertKind, reason: str) -> Findings:
    return Findings(Watch(kind, on=False, note=reason))


def watch_checks(round: Round, scores: Mapping[int, Score]) -> Findings:
    if not round.has_checks or round.assessment is None:
        return off(AlertKind.CHECKS, "This round has no hidden checks.")
    rows = [(member, label) for member, score in sorted(scores.items()) for label in score.labels]
    members = np.array([member for member, _ in rows], np.int64)
    times = np.array([(label.created_at - EPOCH) // MICROSECOND for _, label in rows], np.int64)
    credits, pass_mark = np.array([label.credit for _, label in rows]), round.assessment.pass_mark
    evidence, found = failing_checks(members, credits, pass_mark=pass_mark, planned=round.planned_checks)

    def message(stretch: Stretch) -> str:
        some = credits[stretch.first : stretch.last + 1]
        return (
            f"They scored {percent(some.mean())} on {counted(len(some), 'check')} in a row. "
            f"The pass mark is {percent(pass_mark)}."
        )

    watch = Watch(AlertKind.CHECKS, on=True)
    return _findings(watch, members, times, evidence, np.ones(len(rows)), list(found.values()), message)


def watch_drift(labels: Timeline) -> Findings:
    if reason := _why_drift_is_off(labels):
        return off(AlertKind.DRIFT, reason)
    choices, names, in_runs = _choices(labels)
    evidence, found = drifting(labels.annotators, labels.documents, choices)
    note = _runs_in_words(in_runs, labels)
    if not np.isfinite(evidence).any():
        waiting = f"It starts once the others have given {FEWEST_PAIRS} pairs of labels among themselves."
        return off(AlertKind.DRIFT, note if note and not choices else waiting)
    if labels.round.assistance:
        note = f"It goes by the labels that were given without a suggestion. {note or ''}".strip()
    drifts = {drift.stretch: drift for drift in found.values()}

    def message(stretch: Stretch) -> str:
        drift = drifts[stretch]
        return (
            f"Over {counted(drift.documents, 'shared document')}, their answers{names[drift.choice]} match "
            f"the others’ {percent(drift.own)} of the time. Among the others it is {percent(drift.others)}."
        )

    watch, members = Watch(AlertKind.DRIFT, on=True, note=note), labels.members[labels.annotators]
    return _findings(watch, members, labels.times, evidence, np.ones(len(members)), list(drifts), message)


def _why_drift_is_off(labels: Timeline) -> str | None:
    round = labels.round
    if round.order == Order.READING:
        return "The documents come in reading order, where a run of one kind would look like drifting."
    if round.overlap == 1 or not round.overlap_share:
        return "No document gets two labels, so there is nothing to compare with."
    if round.participants.count() < 3:
        return "It takes three annotators to tell who differs from the others."
    if not labels.questions:
        return "None of the questions has answers that can be compared."
    return None


def _choices(labels: Timeline) -> tuple[list[Choice], list[str], list[Question]]:
    """The choices to watch, the words that name each, and the questions of which some had to be left out."""
    positions = None if labels.round.order == Order.SHUFFLED else labels.positions()
    choices, names, in_runs = [], [], {}
    for question in labels.questions.values():
        made = list(labels.choices(question))
        for key, codes in made:
            if positions is not None and comes_in_runs(labels.annotators, positions, codes):
                in_runs[question.key] = question
                continue
            choices.append(Choice(codes, one_of=len(labels.questions) * len(made)))
            about = f" about {quote(question.paths[key][-1].name)}" if key else ""
            names.append(about + (f" on {quote(question.name)}" if len(labels.questions) > 1 else ""))
    return choices, names, list(in_runs.values())


def _runs_in_words(questions: list[Question], labels: Timeline) -> str | None:
    if not questions:
        return None
    named = ", ".join(quote(question.name) for question in questions[:MOST_NAMED])
    more = f" and {len(questions) - MOST_NAMED} more" if len(questions) > MOST_NAMED else ""
    where = f" on {named}{more}" if len(labels.questions) > 1 else ""
    return (
        f"The documents aren’t shuffled, and some answers{where} come in runs. "
        "Those are left out, since a run looks like drifting."
    )


def watch_pace(labels: Timeline) -> tuple[Findings, dict[int, float]]:
    """Also each member's median time, as a share of the others'."""
    timed = np.isfinite(labels.seconds)
    usual = np.full(len(timed), np.nan)
    ways, sizes = labels.ways_of_working(), labels.sizes()
    for way in np.unique(ways[timed]):  # Accepting is quick, so it is compared with accepting only.
        own = timed & (ways == way)
        usual[own] = usual_seconds(labels.annotators[own], labels.seconds[own], sizes[own])
    known = usual > 0
    members, seconds, usual = labels.members[labels.annotators][known], labels.seconds[known], usual[known]
    shares = seconds / usual
    medians, limits, found = rushing(members, shares)
    typical = {member: float(np.median(shares[part])) for member, part in _parts(members).items()}
    if not np.isfinite(medians).any():
        reason = f"It starts once someone has {WINDOW} timed labels, and someone else has {FEWEST_OF_A_KIND}."
        return off(AlertKind.RUSHING, reason), typical

    def message(stretch: Stretch) -> str:
        # The windows at its ends reach into slower work, which would blur the medians of a short stretch.
        part = slice(stretch.first, stretch.last + 1)
        quick = shares[part] < limits[part]
        return (
            f"They spent about {np.median(seconds[part][quick]):,.1f} s each on {quick.sum():,} of "
            f"{counted(len(quick), 'document')} in a row, "
            f"where the others take {np.median(usual[part][quick]):,.1f} s."
        )

    watch, times = Watch(AlertKind.RUSHING, on=True), labels.times[known]
    return _findings(watch, members, times, medians, limits, list(found.values()), message), typical


def _parts(members: Ints) -> dict[int, slice]:
    """Where each member's labels lie."""
    found, starts = np.unique(members, return_index=True)
    bounds = pairwise([*starts.tolist(), len(members)])
    return {member: slice(*ends) for member, ends in zip(found.tolist(), bounds, strict=True)}


def _findings(
    watch: Watch,
    members: Ints,
    times: Ints,
    values: Floats,
    limits: Floats,
    stretches: list[Stretch],
    message: Callable[[Stretch], str],
) -> Findings:
    findings, parts = Findings(watch), _parts(members)
    stretch_of = {int(members[stretch.first]): stretch for stretch in stretches}
    usual_points = min(MOST_POINTS, max(FEWEST_POINTS, POINTS_IN_ALL // max(len(parts), 1)))
    for member, part in parts.items():
        points = part.start + np.flatnonzero(np.isfinite(values[part]))
        if not len(points):
            continue
        stretch, ends = stretch_of.get(member), None
        if len(points) > (most := MOST_POINTS if stretch else usual_points):
            points = points[np.linspace(0, len(points) - 1, most).round().astype(int)]
        if stretch:
            since, until = (EPOCH + int(times[n]) * MICROSECOND for n in (stretch.first, stretch.last))
            findings.alerts[member] = Alert(watch.kind, since, until, message(stretch))
            points = np.union1d(points, [stretch.raised, stretch.last])
            ends = stretch.first - part.start + 1, stretch.last - part.start + 1
        findings.evidence[member] = Evidence(
            numbers=(points - part.start + 1).tolist(),
            timestamps=(times[points] // 1_000_000).tolist(),
            values=values[points].round(3).tolist(),
            limits=limits[points].round(3).tolist(),
            stretch=ends,
        )
    return findings
