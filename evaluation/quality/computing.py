"""Putting a round's scores and alerts together."""

from typing import cast

import msgspec
from django.db.models import Sum

from annotation.labels.scores import scores
from annotation.rounds.models import Round
from annotation.rounds.queries import participants_by_name
from evaluation.quality.loading import Timeline
from evaluation.quality.results import AlertKind, AnnotatorQuality, RoundQuality
from evaluation.quality.watching import off, watch_checks, watch_drift, watch_pace
from evaluation.stats.estimate import Estimate
from evaluation.stats.proportions import clopper_pearson

IMPORTED = "These labels were made elsewhere, in an order that isn’t known to be shuffled, at unknown times."
PRACTICE = "In practice, the score alone decides."


def round_quality(round: Round) -> RoundQuality:
    participants = list(participants_by_name(round))
    scored = scores(round, participants)
    relative_times: dict[int, float] = {}
    if round.imported or round.practice:
        found = [off(kind, IMPORTED if round.imported else PRACTICE) for kind in AlertKind]
    else:
        labels = Timeline(round)
        pace, relative_times = watch_pace(labels)
        # Where others accept a suggestion, whoever corrects it would seem to drift.
        drift = watch_drift(Timeline(round, unassisted=True) if round.assistance else labels)
        found = [watch_checks(round, scored), drift, pace]

    no_score = Estimate.undefined("None yet" if round.assessment else "The round has no practice or checks.")
    void = dict(round.voidings.in_force().order_by().values_list("annotator").annotate(Sum("labels")))
    rows = []
    for each in participants:
        member, score = each.member_id, scored[each.member_id]
        evidence = {one.watch.kind: one.evidence[member] for one in found if member in one.evidence}
        rows.append(
            AnnotatorQuality(
                annotator=each.member.name,
                labels=each.labels - each.checks,
                void=void.get(member, 0),
                score=clopper_pearson(score.right, score.documents) if score.documents else no_score,
                scored=score.documents,
                passed=score.passed,
                relative_time=relative_times.get(member),
                alerts=[one.alerts[member] for one in found if member in one.alerts],
                evidence_json=msgspec.Raw(msgspec.json.encode(evidence)),
            )
        )
    rows.sort(key=lambda row: (-len(row.alerts), not row.scored, row.score.value or 0))
    pass_mark = round.assessment.pass_mark if round.assessment else None
    return RoundQuality(cast(int, round.number), pass_mark, [one.watch for one in found], rows)
