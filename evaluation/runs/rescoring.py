"""Scores that an earlier version's method gave are computed anew, in place. That spends no test run."""

import logging
from collections.abc import Sequence

from django.db import transaction
from django.db.models.signals import post_migrate
from django.dispatch import receiver

from annotation.installation.upgrades import is_current
from evaluation.gold.queries import gold_values
from evaluation.reports.tasks import METHOD_VERSION
from evaluation.runs.models import Score
from evaluation.runs.services import compute_score
from evaluation.runs.stored_predictions import RunPredictions

logger = logging.getLogger(__name__)

FIGURES = ("method_version", "documents", "abstained", "metrics_json", "answered_json", "positive")


@receiver(post_migrate)
def rescore_after_migrating(*, plan: Sequence[object] = (), **_: object) -> None:
    """Before anything is served. A restore also migrates to older tables, which this code can't read."""
    if plan and is_current():
        rescore_outdated()


def rescore_outdated() -> None:
    """The worker calls it too, which finishes an upgrade that was interrupted."""
    outdated = list(Score.objects.filter(method_version__lt=METHOD_VERSION).prefetch_related("gold", "run"))
    if outdated:
        logger.warning("Computing the scores of %d runs anew, by this version's method.", len(outdated))
    for old in outdated:
        rescore(old)


def rescore(old: Score) -> None:
    predicted = RunPredictions.load(old.run, old.gold.revision)
    score, details = compute_score(old.run, predicted, old.scope, gold_values(old.scope.items))
    with transaction.atomic():
        if Score.objects.filter(pk=old.pk).update(**{name: getattr(score, name) for name in FIGURES}):
            details.score = old
            details.save()
