from copy import copy
from typing import Any

from rest_framework import serializers

from annotation.labels.models import Label, Review
from annotation.web.schema import Serializer

MOST_AHEAD = 10
SECONDS_IN_A_WEEK = 7 * 24 * 3600


class NextSerializer(Serializer):
    ahead = serializers.IntegerField(
        min_value=0, max_value=MOST_AHEAD, default=0, help_text="Claim this many more, given as `upcoming`."
    )

    def get_fields(self) -> dict[str, Any]:
        """Shallow copies. REST framework's deep ones would take a tenth of a save's time."""
        return {name: copy(field) for name, field in self._declared_fields.items()}


class SubmissionSerializer(NextSerializer):
    document = serializers.CharField(trim_whitespace=False, help_text="Its id.")
    answers = serializers.DictField(default=dict, help_text="Values by question key.")
    skip = serializers.BooleanField(default=False)
    unsure = serializers.BooleanField(default=False)
    comment = serializers.CharField(
        default="", allow_blank=True, max_length=10_000, help_text="Or a skip's reason."
    )
    seconds = serializers.FloatField(min_value=0, max_value=SECONDS_IN_A_WEEK, default=None, allow_null=True)
    sequence = serializers.IntegerField(
        min_value=0,
        max_value=2**53,
        default=None,
        allow_null=True,
        help_text="A save with a lower number than the last one for this document is ignored.",
    )
    seen = serializers.ListField(
        child=serializers.IntegerField(),
        default=None,
        allow_null=True,
        help_text="The `version`s of your label that this may replace; another gives 409. Default: any.",
    )


class ReviewSerializer(serializers.ModelSerializer[Review]):
    expert = serializers.CharField(source="expert.name")
    state = serializers.ChoiceField(["waiting", "changed", "kept", "void"])

    class Meta:
        model = Review
        fields = ["expert", "comment", "state", "reply", "created_at"]


class LabelSerializer(serializers.ModelSerializer[Label]):
    document = serializers.CharField(source="document.key")
    annotator = serializers.CharField(source="annotator.name")
    answers = serializers.DictField(help_text="Values by question key.")
    state = serializers.ChoiceField(["current", "replaced", "late", "void"])
    version = serializers.IntegerField(help_text="The `sequence` that it was saved with, if any.")
    review = ReviewSerializer(allow_null=True, help_text="If it was sent back.")

    class Meta:
        model = Label
        fields = [
            "document",
            "annotator",
            "answers",
            "skipped",
            "unsure",
            "comment",
            "seconds",
            "swapped",
            "assisted",
            "state",
            "version",
            "review",
            "created_at",
        ]


class ScoredLabelSerializer(LabelSerializer):
    """In a round with practice or checks, leads and experts also get `on_gold` and `credit`."""

    class Meta(LabelSerializer.Meta):
        fields = [*LabelSerializer.Meta.fields, "on_gold", "credit"]
