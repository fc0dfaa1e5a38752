import unicodedata
from collections.abc import Sequence
from typing import Self

import msgspec
import numpy as np
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.functional import cached_property

from annotation.documents.models import Document
from annotation.guidelines.models import Revision
from annotation.projects.models import Member, Project
from annotation.question_types import Question
from evaluation.gold.models import GoldVersion
from evaluation.reports.tasks import METHOD_VERSION
from evaluation.runs.scopes import Scope
from evaluation.scoring.performance.metrics import METRICS, Metric
from evaluation.splits.models import Split
from evaluation.stats.estimate import Estimate

LONGEST_NAME = 100
LARGEST_SEED = 2**63 - 1


def model_name(typed: str) -> str:
    """A model's name, normalised as it is stored."""
    return unicodedata.normalize("NFC", " ".join(typed.split()))


class RunKind(models.TextChoices):
    LABELS = "labels", "Answers to the question"
    CLUSTERS = "clusters", "Clusters that the model found by itself"


class RunSource(models.TextChoices):
    UPLOAD = "upload", "Uploaded"
    LEARNER = "learner", "The built-in learner"
    LANGUAGE_MODEL = "language_model", "A language model"


class Run(models.Model):
    """A model's predictions for one question. Of its runs with the same seed and part, the last counts."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    model = models.CharField(max_length=LONGEST_NAME)
    seed = models.BigIntegerField(null=True)
    kind = models.CharField(max_length=10, choices=RunKind, default=RunKind.LABELS)
    question_key = models.CharField(max_length=64)
    revision = models.ForeignKey(
        Revision, models.CASCADE, related_name="+", help_text="It has the categories."
    )
    source = models.CharField(max_length=20, choices=RunSource, default=RunSource.UPLOAD)
    recipe = models.JSONField(default=dict, help_text="How a run that was made here was made.")
    documents = models.PositiveIntegerField(help_text="With those that it abstained on.")
    abstained = models.PositiveIntegerField(help_text="Its documents without a prediction.")
    split = models.ForeignKey(Split, models.CASCADE, null=True, related_name="+")
    part = models.CharField(
        max_length=10, blank=True, help_text="Empty for all the folds of a split at once."
    )
    notes = models.JSONField(default=list, help_text="On what in its file wasn't taken as it stood.")
    author = models.ForeignKey(Member, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    withdrawn_at = models.DateTimeField(null=True)

    def get_absolute_url(self) -> str:
        return reverse("runs:detail", args=[self.project.slug, self.pk])

    @property
    def question(self) -> Question:
        return self.revision.question(self.question_key)

    @property
    def title(self) -> str:
        """Tells it from the project's other runs."""
        return f"{self.model}, run {self.pk}" + (
            f" ({self.question.name})" if len(self.revision.questions) > 1 else ""
        )

    @property
    def answered(self) -> int:
        return self.documents - self.abstained

    @property
    def has_scores(self) -> bool:
        return Payload.objects.filter(run=self).exclude(scores=b"").exists()

    @property
    def scored_on(self) -> list[int | None]:
        """The numbers of the gold versions."""
        return list(self.scores.order_by("gold__number").values_list("gold__number", flat=True).distinct())


class Payload(models.Model):
    """All of a run's predictions. They are only ever read whole, which is far quicker from one row."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="payload")
    documents = models.BinaryField(help_text="Primary keys, ascending, as 64-bit integers.")
    labels = models.BinaryField(help_text="A JSON list.")
    scores = models.BinaryField(help_text="Documents × categories, as 64-bit floats; or nothing.")


class Training(models.Model):
    """The documents whose gold a run learnt from, if it was trained here."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="training")
    documents = models.BinaryField(help_text="Primary keys, as 64-bit integers.")
    folds_of = models.ForeignKey(
        Split, models.CASCADE, null=True, related_name="+", help_text="Its folds were this split's."
    )

    @classmethod
    def of(cls, run: Run, documents: Sequence[int], *, folds_of: Split | None) -> Self:
        return cls(run=run, documents=np.array(documents, dtype="<i8").tobytes(), folds_of=folds_of)

    def is_among(self, documents: models.QuerySet[Document]) -> bool:
        """Whether it learnt from any of these."""
        own = set(np.frombuffer(self.documents, dtype="<i8").tolist())
        return not own.isdisjoint(documents.values_list("pk", flat=True))


class Score(models.Model):
    """A run against a gold version or a part of one. It changes only when the method does."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="scores")
    gold = models.ForeignKey(GoldVersion, models.CASCADE, related_name="scores")
    split = models.ForeignKey(Split, models.CASCADE, null=True, related_name="+")
    part = models.CharField(max_length=10, blank=True, help_text="The run's, if it was uploaded for a split.")
    documents = models.PositiveIntegerField()
    partial = models.BooleanField(
        default=False, help_text="The run lacks some of the part's documents, and did in any earlier gold."
    )
    abstained = models.PositiveIntegerField(default=0, help_text="Its documents without a prediction.")
    metrics_json = models.TextField(help_text="Text, since PostgreSQL's JSON wouldn't keep their order.")
    answered_json = models.TextField(default="{}", help_text="With abstentions: the metrics of the rest.")
    positive = models.TextField(blank=True, help_text="The category that ROC-AUC is of, if it is of one.")
    # With this default, raising the version takes a migration, after which older scores are computed anew.
    method_version = models.PositiveSmallIntegerField(default=METHOD_VERSION)

    replaced_by: int | None
    """The later run that counts in its place. `queries.scores_in` sets it."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["run", "gold", "split", "part"], name="scored_once_on_a_part"),
            models.UniqueConstraint(
                fields=["run", "gold"], condition=models.Q(split=None), name="scored_once"
            ),
        ]

    def get_absolute_url(self) -> str:
        return self.run.get_absolute_url() + self.query

    @property
    def query(self) -> str:
        """What tells it from its run's other scores."""
        return f"?gold={self.gold.number}" if self.run.split_id else self.scope.address.query

    @cached_property
    def on_answered(self) -> dict[str, Estimate]:
        return msgspec.json.decode(self.answered_json, type=dict[str, Estimate])

    @cached_property
    def metrics(self) -> dict[str, Estimate]:
        return msgspec.json.decode(self.metrics_json, type=dict[str, Estimate])

    def metric(self, name: str) -> Metric:
        """The metric, with the positive category in its title where it has one."""
        if not self.positive:
            return METRICS[name]
        names = {category.key: category.name for category in self.gold.question.categories}
        return METRICS[name].of_category(names[self.positive])

    @property
    def scope(self) -> Scope:
        return Scope(self.gold, self.split, self.part)


class Details(models.Model):
    """The large parts of a score, which a seal hides and lists needn't load."""

    score = models.OneToOneField(Score, models.CASCADE, primary_key=True, related_name="details")
    scorecard = models.BinaryField(help_text="JSON.")
    outcomes = models.BinaryField(help_text="JSON.")


class TestUse(models.Model):
    """A test run: a member had a run scored on a split's test part. Withdrawing the run doesn't undo it."""

    split = models.ForeignKey(Split, models.CASCADE, related_name="test_uses")
    score = models.ForeignKey(Score, models.CASCADE, related_name="+")
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
