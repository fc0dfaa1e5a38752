from typing import Any, get_args

from drf_spectacular.utils import OpenApiExample, extend_schema_serializer
from rest_framework import serializers

from annotation.web.schema import FiniteField, optional_number, positive
from evaluation.runs.serializers import ModelNameField, PartSerializer, versions_field
from evaluation.scoring.performance.metrics import TESTS
from evaluation.stats.significance.results import Alternative


class DocumentsQuery(PartSerializer):
    split = optional_number(
        "By default, all documents if there are runs on them, or else where the latest run is."
    )


class ByQuestionQuery(DocumentsQuery):
    versions = versions_field("By default, every question's newest that has runs on these documents.")


class SelectionQuery(DocumentsQuery):
    metric = serializers.CharField(
        default="", allow_blank=True, help_text="By default, the question type's first."
    )


class LeaderboardQuery(SelectionQuery):
    tests = serializers.BooleanField(default=True, help_text="`false` gives the ranking alone, and sooner.")


class PageQuery(SelectionQuery):
    gold = positive(default=None)
    question = serializers.CharField(default="", allow_blank=True)


class DifferencesQuery(SelectionQuery):
    a = ModelNameField(help_text="A model.")
    b = ModelNameField(help_text="Another model.")


@extend_schema_serializer(
    examples=[OpenApiExample("Two models", {"a": "new", "b": "old", "split": 1, "part": "dev"})]
)
class ComparisonQuerySerializer(SelectionQuery):
    a = ModelNameField(help_text="A model's name.")
    b = ModelNameField(default=None, allow_null=True, help_text="Another model.")
    baseline = serializers.BooleanField(
        default=False, help_text="In place of `b`: the majority class, or the mean."
    )
    against = FiniteField(
        default=None, allow_null=True, help_text="In place of `b`: a number to test against."
    )
    test = serializers.ChoiceField(
        list(TESTS), default=None, allow_null=True, help_text="By default, what fits the runs."
    )
    alternative = serializers.ChoiceField(
        get_args(Alternative), default="two-sided", help_text="Of `a` against `b`."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        given = [attrs["b"] is not None, attrs["baseline"], attrs["against"] is not None]
        if given.count(True) != 1:
            raise serializers.ValidationError("Give just one of `b`, `baseline` and `against`.")
        if attrs["a"] == attrs["b"]:
            raise serializers.ValidationError("Choose two different models.")
        return attrs
