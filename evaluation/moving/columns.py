"""What a project's file holds: its tables, their columns, and the type of each.

Every model that leads to `Project` by foreign keys is moved, with all its fields, unless it is in `LEFT_OUT`.
"""

from dataclasses import dataclass
from datetime import datetime
from functools import cache
from graphlib import TopologicalSorter
from typing import Annotated, Any, Literal, TypeAlias, TypedDict

from django.apps import apps
from django.db import models
from django.utils.functional import cached_property
from msgspec import Meta

from annotation.crowd.models import LONGEST_CONSENT
from annotation.files.limits import MAX_TEXT
from annotation.guidelines.content import LONGEST_GUIDELINE
from annotation.projects.models import Project
from annotation.projects.roles import Role
from annotation.question_types import Value
from annotation.rounds.design import Assessment, Assistance, Sample
from annotation.web.schema import LARGEST_INTEGER
from evaluation.gold.recipes import Recipe
from evaluation.language_models.recipes import Recipe as ModelRecipe
from evaluation.learner.recipes import LearnerRecipe
from evaluation.runs.models import RunSource
from evaluation.scoring.consensus.results import ClassSize, Outcome

Model: TypeAlias = type[models.Model]
Field: TypeAlias = "models.Field[Any, Any]"

LEFT_OUT = {
    # They belong to the installation, or let someone in.
    *("Member.account", "Invitation", "CrowdLink.secret", "ModelServer_projects"),
    *("Job", "Batch.job", "Batch.published", "Upload", "Chunk", "IdempotencyKey"),
    *("Mail", "Announcement"),
    # They are computed anew, so that a file can't claim a figure.
    *("StoredReport", "SearchText", "IndexProgress", "Passage", "Details"),
    *(f"Score.{name}" for name in ("metrics_json", "answered_json", "positive", "method_version")),
    *(f"Participant.{name}" for name in ("labels", "checks", "skips", "unsure", "late", "void", "timed")),
    *(f"Participant.{name}" for name in ("seconds", "first_label_at", "last_label_at")),
}

HIDDEN_REFERENCES = {
    "Activity": ["Run"],
    "Frame": ["Document"],
    "GoldVersion": ["Label", "Voiding"],
    "Label": ["Participant"],
    "Payload": ["Document"],
    "Run": ["Prompt", "Completion"],
    "Training": ["Document"],
    "Voiding": ["Label"],
}
"""The tables that must be stored before each, though it has no foreign key to them."""

Count = Annotated[int, Meta(ge=0, le=LARGEST_INTEGER)]
Positive = Annotated[int, Meta(ge=1, le=LARGEST_INTEGER)]
Key = Annotated[int, Meta(ge=0, le=2**63 - 1)]
"""A primary key of the installation that made the file."""
Share = Annotated[float, Meta(ge=0, le=1)]
Guideline = Annotated[str, Meta(max_length=LONGEST_GUIDELINE)]
Answers: TypeAlias = dict[str, Value]
Scalar: TypeAlias = str | bool | int | float | None


class NoSettings(TypedDict):
    pass


class DecidedLabel(TypedDict):
    annotator: str
    value: Value


class Accuracy(TypedDict):
    annotator: str
    labels: Count
    accuracy: float


class SplitPart(TypedDict):
    name: Annotated[str, Meta(pattern=r"^[\w-]{1,10}\Z")]
    share: float
    size: Count


TYPES: dict[str, Any] = {
    "Project.slug": Annotated[str, Meta(pattern=r"^[-a-zA-Z0-9_]{1,60}\Z")],
    "Project.description": Annotated[str, Meta(max_length=2_000)],
    "Project.target": Share,
    "Project.question_targets": dict[str, Share | None],
    "Project.headlines": dict[str, str],
    "Project.passages": dict[str, Any],
    "Project.reply_fields": list[tuple[str, str]],
    "Project.system_fields": list[str],
    "Member.earlier_roles": list[Role],
    "Activity.fields": dict[str, Scalar | list[Scalar]],
    "Document.text": Annotated[str, Meta(max_length=MAX_TEXT)],
    "Document.turns": list[tuple[Count, Count]],
    "Document.metadata": dict[str, str],
    "Revision.guideline": Guideline,
    "Revision.questions_json": list[Any],
    "Draft.guideline": Guideline,
    "Draft.questions_json": list[Any],
    "Round.sample_json": Sample,
    "Round.overlap": Positive,
    "Round.overlap_share": Share,
    "Round.cap": Positive,
    "Round.assessment_json": Assessment,
    "Round.assistance_json": Assistance,
    "Round.shared_gold": list[Positive],
    "Round.changes": Annotated[int, Meta(ge=0, le=2**53)],
    "Frame.documents": bytes,
    "Frame.strata": bytes,
    "RoundGold.answers": Answers,
    "RoundGold.reasons": dict[str, str],
    "Suggestion.answers": Answers,
    "Label.answers": Answers,
    "Label.seconds": Annotated[float, Meta(ge=0, le=1e15)],
    "Label.sequence": Key,
    "Label.credit": Share,
    "Voiding.last_label": Key,
    "Consent.text": Annotated[str, Meta(max_length=LONGEST_CONSENT)],
    "Adjudication.value": Value,
    "Adjudication.labels": list[DecidedLabel],
    "Adjudication.basis": Key,
    "GoldVersion.recipe_json": Recipe,
    "GoldVersion.last_label": Key,
    "GoldVersion.voidings": list[Key],
    "GoldVersion.outcomes": dict[Outcome, Count],
    "GoldVersion.balance": list[ClassSize],
    "GoldVersion.reliability": list[Accuracy],
    "GoldVersion.notes": list[str],
    "GoldItem.value": Value,
    "GoldItem.labels": list[tuple[Key, Value]],
    "Omission.outcome": Literal[tuple(outcome.value for outcome in Outcome)],
    "Split.versions": list[Positive],
    "Split.parts": Annotated[list[SplitPart], Meta(min_length=1, max_length=1_000)],
    "Run.seed": Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)],
    "Run.recipe": dict[str, Any],
    "Run.notes": list[str],
    "Payload.documents": bytes,
    "Payload.labels": bytes,
    "Payload.scores": bytes,
    "Training.documents": bytes,
    "Prompt.refused": list[str],
    "Release.versions": list[Positive],
    "Release.size": Key,
    "ReleaseChunk.data": bytes,
}
"""Every JSON, binary and 64-bit field is here, since a primary key can hide in those, and each field that is
narrower than its column. A key that one holds is replaced by a rule in `staging/`."""

RECIPES: dict[str, Any] = {
    RunSource.UPLOAD: NoSettings,
    RunSource.LEARNER: LearnerRecipe,
    RunSource.LANGUAGE_MODEL: ModelRecipe,
}
"""The type of `Run.recipe`, by the run's source."""

PLAIN_TYPES: dict[str, Any] = {
    "BigAutoField": Key,
    "BooleanField": bool,
    "DateTimeField": Annotated[datetime, Meta(tz=True)],
    "FloatField": float,
    "ForeignKey": Key,
    "OneToOneField": Key,
    "PositiveIntegerField": Count,
    "TextField": str,
}


@dataclass(frozen=True)
class Table:
    model: Model

    @property
    def name(self) -> str:
        return self.model._meta.label_lower

    @cached_property
    def fields(self) -> list[Field]:
        """Those that the file has."""
        return [field for field in self.model._meta.concrete_fields if name_of(field) not in LEFT_OUT]

    @cached_property
    def references(self) -> dict[str, Model]:
        """What each foreign key points to."""
        return {f.name: f.target_field.model for f in self.fields if isinstance(f, models.ForeignKey)}

    @cached_property
    def path_to_project(self) -> str:
        if self.model is Project:
            return "pk"
        owner = next(field for field in self.fields if field.name in self.references and not field.null)
        return f"{owner.name}__{Table(self.references[owner.name]).path_to_project}"

    def rows_of(self, project: Project) -> models.QuerySet[Any]:
        """With those that are staged."""
        return self.model._base_manager.filter(**{self.path_to_project: project.pk})


def name_of(field: Field) -> str:
    return f"{field.model.__name__}.{field.name}"


def type_of(field: Field) -> Any:
    """What a file may hold in this field, for msgspec to check."""
    if name_of(field) in TYPES:
        kind = TYPES[name_of(field)]
    elif isinstance(field, models.CharField):
        choices = [str(value) for value, _ in field.flatchoices]
        if choices:
            kind = Literal[tuple([*choices, ""] if field.blank else choices)]
        else:
            kind = Annotated[str, Meta(max_length=field.max_length)]
    elif field.name == "number":
        return Positive  # Only a row that is staged has none.
    else:
        kind = PLAIN_TYPES[field.get_internal_type()]
    return kind | None if field.null else kind


def project_models() -> list[Model]:
    """`Project`, and every model with a foreign key to one of these."""
    found: list[Model] = [Project]
    for owner in found:  # It grows meanwhile.
        for model in apps.get_models(include_auto_created=True):
            if model not in found and any(f.related_model is owner for f in model._meta.concrete_fields):
                found.append(model)
    return found


@cache
def tables() -> list[Table]:
    """Those that are moved, each after the ones that it refers to."""
    moved = {model.__name__: Table(model) for model in project_models() if model.__name__ not in LEFT_OUT}
    earlier = {
        name: [*(model.__name__ for model in table.references.values()), *HIDDEN_REFERENCES.get(name, ())]
        for name, table in moved.items()
    }
    return [moved[name] for name in TopologicalSorter(earlier).static_order()]
