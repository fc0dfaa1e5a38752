from dataclasses import asdict, replace
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annotation.imports.serializers import UploadSerializer
from annotation.projects.models import Member
from annotation.web.schema import LARGEST_INTEGER, Serializer
from evaluation.reports.responses import EstimateSerializer, ReportSerializer
from evaluation.runs.budget import runs_left
from evaluation.runs.models import LONGEST_NAME, Kind, Score
from evaluation.runs.outcomes import report_of

LARGEST_SEED = 2**63 - 1
EPSILONS = {0.2: "Experts", 0.15: "Skilled annotators", 0.1: "Crowd workers"}


def number(**options: Any) -> serializers.IntegerField:
    """That of a gold version or a split."""
    return serializers.IntegerField(min_value=1, max_value=LARGEST_INTEGER, **options)


class Finite(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        value = super().to_internal_value(data)
        if not abs(value) < 1e100:
            self.fail("invalid")
        return value


class PartSerializer(Serializer):
    split = number(default=None, allow_null=True)
    part = serializers.CharField(
        default="", allow_blank=True, allow_null=True, help_text="Leave it out for all the folds of a split."
    )

    def validate_part(self, part: str | None) -> str:
        return part or ""


@extend_schema_field(
    {
        "type": "array",
        "items": {
            "type": "object",
            "required": ["id", "label"],
            "properties": {
                "id": {"type": "string"},
                "label": {},
                "scores": {"type": "object", "additionalProperties": {"type": "number"}},
            },
        },
    }
)
class PredictionList(serializers.ListField):
    """The worker checks the items, as it does the rows of a file."""


class RunUploadSerializer(PartSerializer, UploadSerializer):
    model = serializers.CharField(max_length=LONGEST_NAME, help_text="Runs with one name are of one model.")
    seed = serializers.IntegerField(min_value=0, max_value=LARGEST_SEED, default=None, allow_null=True)
    kind = serializers.ChoiceField(Kind.values, default=Kind.LABELS.value)
    beyond_scale = serializers.BooleanField(default=False, help_text="Score numbers outside the scale too.")
    file = serializers.FileField(
        required=False, help_text="`id`, `label` and optionally `score_KEY` columns."
    )
    predictions = PredictionList(required=False, help_text="In place of a file.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("file" in attrs) == ("predictions" in attrs):
            raise serializers.ValidationError("Send either a `file` or a list of `predictions`.")
        return attrs


class RunGoldSerializer(Serializer):
    gold = number(default=None, help_text="A version that it was scored on; by default, the first.")


class ScoreAgainSerializer(Serializer):
    gold = number()


class RunChangeSerializer(Serializer):
    withdrawn = serializers.BooleanField()


class BetaSerializer(RunGoldSerializer):
    beta = Finite(min_value=0.01, max_value=100, default=2.0)


class BreakdownQuerySerializer(RunGoldSerializer):
    metric = serializers.CharField(default="", allow_blank=True)
    field = serializers.CharField(
        default="", allow_blank=True, help_text="Of the metadata. Without it: unanimous against disputed."
    )


class EpsilonSerializer(RunGoldSerializer):
    epsilon = Finite(
        min_value=0, max_value=1, default=0.15, help_text="Experts 0.2, skilled 0.15, crowd 0.1."
    )


class OutcomeQuerySerializer(RunGoldSerializer):
    row = serializers.IntegerField(min_value=0, default=None, help_text="Of the confusion matrix, from 0.")
    column = serializers.IntegerField(min_value=0, default=None)
    errors_only = serializers.BooleanField(default=False)


class TableQuerySerializer(OutcomeQuerySerializer, BreakdownQuerySerializer, EpsilonSerializer):
    pass


class RunSummarySerializer(Serializer):
    id = serializers.IntegerField(source="run.pk")
    model = serializers.CharField(source="run.model")
    seed = serializers.IntegerField(source="run.seed", allow_null=True)
    kind = serializers.CharField(source="run.kind")
    gold = serializers.IntegerField(source="gold.number")
    split = serializers.IntegerField(source="run.split.number", allow_null=True)
    part = serializers.CharField(source="run.part")
    author = serializers.CharField(source="run.author.name")
    created_at = serializers.DateTimeField(source="run.created_at")
    withdrawn = serializers.SerializerMethodField()
    documents = serializers.IntegerField()
    metrics = serializers.SerializerMethodField()

    @extend_schema_field(serializers.DictField(child=EstimateSerializer()))
    def get_metrics(self, score: Score) -> dict[str, Any]:
        """Without their notes, which tell of single categories."""
        return {name: asdict(replace(estimate, note=None)) for name, estimate in score.metrics.items()}

    def get_withdrawn(self, score: Score) -> bool:
        return score.run.withdrawn_at is not None


class CategoryScoreSerializer(Serializer):
    key = serializers.CharField()
    gold = serializers.IntegerField()
    predicted = serializers.IntegerField()
    metrics = serializers.DictField(child=EstimateSerializer())


class CategoryTableSerializer(Serializer):
    title = serializers.CharField()
    rows = CategoryScoreSerializer(many=True)


class ConfusionSerializer(Serializer):
    categories = serializers.ListField(child=serializers.CharField(), help_text="Of gold: the rows.")
    columns = serializers.ListField(child=serializers.CharField(), help_text="The same, or the clusters.")
    counts = serializers.ListField(child=serializers.ListField(child=serializers.IntegerField()))


class CurvesSerializer(Serializer):
    key = serializers.CharField()
    prevalence = serializers.FloatField()
    roc = serializers.ListField(child=serializers.ListField(child=serializers.FloatField()))
    roc_auc = serializers.FloatField()
    precision_recall = serializers.ListField(child=serializers.ListField(child=serializers.FloatField()))
    average_precision = serializers.FloatField()
    trapezoid = serializers.FloatField()


class RunSerializer(RunSummarySerializer):
    """Describes `run_body`."""

    scored_on = serializers.ListField(child=serializers.IntegerField())
    notes = serializers.ListField(child=serializers.CharField())
    sealed = serializers.BooleanField(help_text="If so, there are no tables, matrix or curves.")
    test_runs_left = serializers.IntegerField(allow_null=True)
    tables = CategoryTableSerializer(many=True, required=False)
    confusion = ConfusionSerializer(required=False)
    curves = CurvesSerializer(many=True, required=False)


def run_body(member: Member, score: Score) -> dict[str, Any]:
    left = runs_left(member, score.scope)
    body = dict(RunSummarySerializer(score).data) | {
        "scored_on": score.run.scored_on,
        "notes": score.run.notes,
        "sealed": left is not None,
        "test_runs_left": left,
    }
    if left is None:
        report = report_of(score)
        body |= {
            name: part for name, part in asdict(report).items() if name in ("metrics", "tables", "curves")
        }
        if confusion := report.confusion:
            body["confusion"] = {
                "categories": confusion.rows,
                "columns": confusion.columns,
                "counts": confusion.counts,
            }
    return body


class OutcomeSerializer(Serializer):
    id = serializers.CharField()
    text = serializers.CharField()
    gold = serializers.JSONField()
    predicted = serializers.JSONField()
    loss = serializers.FloatField(help_text="0 if the prediction is right.")
    confidence = serializers.FloatField(allow_null=True)


class FBetaSerializer(ReportSerializer):
    beta = serializers.FloatField()
    metrics = serializers.DictField(child=EstimateSerializer())
    tables = CategoryTableSerializer(many=True)


class RunSliceSerializer(Serializer):
    name = serializers.CharField()
    documents = serializers.IntegerField()
    score = EstimateSerializer()


class RunBreakdownSerializer(ReportSerializer):
    metric = serializers.CharField()
    field = serializers.CharField()
    slices = RunSliceSerializer(many=True)
    left_out = serializers.IntegerField()


class ReplacementSerializer(Serializer):
    annotator = serializers.IntegerField(help_text="The member's id.")
    documents = serializers.IntegerField()
    advantage = serializers.FloatField()
    p_value = serializers.FloatField()
    won = serializers.BooleanField()


class AltTestSerializer(Serializer):
    passed = serializers.BooleanField()
    winning_rate = serializers.FloatField()
    advantage = serializers.FloatField()
    annotators = ReplacementSerializer(many=True)
    left_out = serializers.IntegerField()


class StandInSerializer(ReportSerializer):
    epsilon = serializers.FloatField()
    documents = serializers.IntegerField()
    model = AltTestSerializer(allow_null=True, help_text="Null if no annotator has 30 documents.")
    baseline = AltTestSerializer(allow_null=True, help_text="If it passes too, passing says little.")


class RescoredSerializer(Serializer):
    scored = serializers.ListField(child=serializers.IntegerField())
    refused = serializers.DictField(child=serializers.CharField(), help_text="The reason, by the run's id.")
