from typing import Any

import msgspec
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.functional import cached_property

from annotation.documents.models import Document
from annotation.guidelines.models import Revision
from annotation.jobs.models import Batch, Numbered
from annotation.labels.models import Label, LabelQuerySet
from annotation.projects.models import Member, Project
from annotation.question_types import Question, Value
from annotation.rounds.models import DependsOnRounds, Round
from evaluation.gold.recipes import SOURCES, STRATEGY_NAMES, Recipe
from evaluation.scoring import consensus_for
from evaluation.scoring.consensus.base import Consensus
from evaluation.scoring.consensus.results import Outcome, Votes


class GoldVersion(DependsOnRounds):
    """The gold values for one question. Its content never changes once it has its number."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="gold_versions")
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="+")
    number = models.PositiveIntegerField(null=True, help_text="Given when its job publishes it.")
    question_key = models.CharField(max_length=64)
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    recipe_json = models.JSONField(null=True, help_text="Null for one that was imported.")
    file_name = models.CharField(max_length=255, blank=True, help_text="That it was imported from.")
    last_label = models.BigIntegerField(default=0, help_text="Labels with a higher id came after it.")
    voidings = models.JSONField(default=list, help_text="The ids of those that held when it was built.")
    size = models.PositiveIntegerField()
    assisted = models.PositiveIntegerField(default=0, help_text="How many of its items are.")
    fingerprint = models.CharField(max_length=64, help_text="A digest of its ids, texts and labels.")
    outcomes = models.JSONField(help_text="Its documents by source, and those left out by reason.")
    balance = models.JSONField(help_text="The `name` of each class, and its number of `documents`.")
    reliability = models.JSONField(default=list, help_text="Each `annotator`'s `labels` and `accuracy`.")
    notes = models.JSONField(default=list)
    labels_erased = models.BooleanField(default=False, help_text="Some of those in its rounds, since.")
    author = models.ForeignKey(Member, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    handed_out_at = models.DateTimeField(null=True, help_text="When a lead gave modellers its labels.")

    objects = Numbered["GoldVersion"]()
    with_staged = models.Manager()

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="gold_number")]

    def get_absolute_url(self) -> str:
        return reverse("gold:detail", args=[self.project.slug, self.number])

    @classmethod
    def deletion_obstacles(cls, round: Round) -> list[str]:
        recipes = cls.objects.filter(project=round.project_id).values_list("number", "recipe_json")
        built = (number for number, recipe in recipes if recipe and round.number in recipe["rounds"])
        return [f"Gold version {number} was built on it." for number in built]

    @property
    def title(self) -> str:
        """Its number, and its question where the revision has several."""
        about = f" ({self.question.name})" if len(self.revision.questions) > 1 else ""
        return f"Version {self.number}{about}"

    @property
    def question(self) -> Question:
        return self.revision.question(self.question_key)

    @property
    def telling_omissions(self) -> models.QuerySet["Omission"]:
        """A follow-up's omissions. Whoever can tell them from its items learns the labels of its parent."""
        return self.omissions.all() if self.question.ask_if else self.omissions.none()

    @property
    def open_to_modellers(self) -> bool:
        """Whether modellers get its unsealed labels: once there is a split, or a lead has handed it out."""
        return self.handed_out_at is not None or self.project.splits.exists()

    @cached_property
    def consensus(self) -> Consensus[Any]:
        return consensus_for(self.question)

    @cached_property
    def recipe(self) -> Recipe | None:
        return msgspec.convert(self.recipe_json, Recipe) if self.recipe_json else None

    @property
    def rounds(self) -> models.QuerySet[Round]:
        """The rounds that it was built from. An imported version has none."""
        return self.project.rounds.filter(number__in=self.recipe.rounds if self.recipe else [])

    def labels_in(self, round: Round) -> LabelQuerySet:
        """The round's labels that counted when the version was built."""
        return Label.objects.filter(round=round).counted_as_of(self.last_label, self.voidings)

    @property
    def strategy(self) -> str:
        return (self.recipe.strategy if self.recipe else Outcome.IMPORTED).value

    @property
    def strategy_name(self) -> str:
        return STRATEGY_NAMES.get(self.strategy, "Imported")

    @property
    def unresolved(self) -> int:
        return int(self.outcomes.get(Outcome.UNRESOLVED, 0))

    @property
    def not_asked(self) -> int:
        return int(self.outcomes.get(Outcome.NOT_ASKED, 0))

    @property
    def dropped(self) -> int:
        return int(sum(self.outcomes.values())) - self.size - self.unresolved - self.not_asked


class GoldItem(models.Model):
    version = models.ForeignKey(GoldVersion, models.CASCADE, related_name="items", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="gold_items")
    value = models.JSONField()
    source = models.CharField(max_length=20, choices={str(source): name for source, name in SOURCES.items()})
    support = models.FloatField(null=True, help_text="The share of votes behind it, or its probability.")
    labels = models.JSONField(
        default=list, help_text="What it was made from: pairs of an annotator's id and their value."
    )
    assisted = models.BooleanField(default=False, help_text="Its document has an assisted label.")
    blind = models.BooleanField(
        default=True, help_text="All its document's labels are. Runs are scored on it."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "document"], name="gold_item_once")]

    @property
    def votes(self) -> Votes:
        return votes_in(self.labels)


class Omission(models.Model):
    """A labelled document that has no gold in a version, and why. Versions of release 0.1.0 have none."""

    version = models.ForeignKey(GoldVersion, models.CASCADE, related_name="omissions", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    outcome = models.CharField(max_length=20)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "document"], name="omission_once")]


def votes_in(labels: list[tuple[int, Value]]) -> Votes:
    """The distinct values of `GoldItem.labels` with their counts, the commonest first.

    >>> votes_in([(1, ["a"]), (2, []), (3, [])])
    (([], 2), (['a'], 1))
    """
    values = [value for _, value in labels]
    distinct = [value for position, value in enumerate(values) if values.index(value) == position]
    return tuple(sorted(((value, values.count(value)) for value in distinct), key=lambda vote: -vote[1]))
