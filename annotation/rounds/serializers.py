from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annotation.rounds.models import Round, Source
from annotation.web.schema import LARGEST_INTEGER, Serializer


class SampleSerializer(Serializer):
    round = serializers.IntegerField(
        min_value=1,
        max_value=LARGEST_INTEGER,
        default=None,
        allow_null=True,
        help_text="The earlier round, for a `source` that needs one.",
    )
    size = serializers.IntegerField(min_value=1, default=None, allow_null=True, help_text="Default: all.")
    seed = serializers.IntegerField(min_value=0, max_value=LARGEST_INTEGER, default=0)
    stratify_by = serializers.CharField(default="", allow_blank=True, help_text="A metadata field.")

    def get_fields(self) -> dict[str, Any]:
        # Declared as an attribute, the field would hide the serializer's own `source`.
        return {"source": serializers.ChoiceField(Source.choices, default=Source.ALL)} | super().get_fields()


class RoundDesignSerializer(Serializer):
    name = serializers.CharField(max_length=200, default="", allow_blank=True)
    annotators = serializers.ListField(child=serializers.CharField(), min_length=1, help_text="Their names.")
    overlap = serializers.IntegerField(min_value=1, help_text="How many annotators label a shared document.")
    overlap_share = serializers.FloatField(
        min_value=0,
        max_value=1,
        default=1,
        help_text="The share of documents that get it; the rest get one label.",
    )
    cap = serializers.IntegerField(
        min_value=1,
        max_value=LARGEST_INTEGER,
        default=None,
        allow_null=True,
        help_text="The most documents for one annotator.",
    )
    sample = SampleSerializer(default=dict)


class RoundAnnotatorSerializer(Serializer):
    annotator = serializers.CharField(help_text="A member's name.")


class WorkloadSerializer(Serializer):
    available = serializers.IntegerField(help_text="The documents that the sample is drawn from.")
    documents = serializers.IntegerField()
    shared = serializers.IntegerField(help_text="The documents that get more than one label.")
    labels = serializers.IntegerField()
    labels_each = serializers.IntegerField()
    shared_by_a_pair = serializers.IntegerField()
    minutes_each = serializers.IntegerField(allow_null=True, help_text="At the pace of the last round.")
    beyond_caps = serializers.IntegerField(help_text="Labels that nobody would be allowed to give.")


class AnnotatorProgressSerializer(Serializer):
    annotator = serializers.CharField(source="name")
    present = serializers.BooleanField(help_text="False once they have left the round.")
    labels = serializers.IntegerField()
    remaining = serializers.IntegerField(help_text="Of their own share.")
    skips = serializers.IntegerField()
    unsure = serializers.IntegerField()
    late = serializers.IntegerField()
    mean_seconds = serializers.FloatField(source="seconds_each", allow_null=True)
    last_label_at = serializers.DateTimeField(source="last_at", allow_null=True)
    expected_finish_at = serializers.DateTimeField(source="expected_finish", allow_null=True)


class RoundProgressSerializer(Serializer):
    labels = serializers.IntegerField()
    wanted = serializers.IntegerField()
    annotators = AnnotatorProgressSerializer(many=True)


class RoundSerializer(serializers.ModelSerializer[Round]):
    revision = serializers.IntegerField(source="revision.number", read_only=True)
    state = serializers.SerializerMethodField()
    documents = serializers.IntegerField(source="size", read_only=True)
    annotators = serializers.SerializerMethodField()
    sample = SampleSerializer(read_only=True)

    class Meta:
        model = Round
        read_only_fields = ["number", "overlap", "overlap_share", "imported", "opened_at", "closed_at"]
        fields = [*read_only_fields, "name", "cap", "state", "revision", "documents", "annotators", "sample"]
        extra_kwargs = {"cap": {"min_value": 1, "max_value": LARGEST_INTEGER}}

    @extend_schema_field(serializers.ChoiceField(["open", "closed"]))
    def get_state(self, round: Round) -> str:
        return "open" if round.is_open else "closed"

    def get_annotators(self, round: Round) -> list[str]:
        return sorted(one.member.name for one in round.participants.all() if not one.left_at)
