from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from annotation.projects.models import Project
from annotation.question_types import Question
from annotation.web.schema import Serializer, positive
from evaluation.adjudication.disputes import FILTERS
from evaluation.adjudication.models import LONGEST_REASON, Adjudication, DecisionState
from evaluation.adjudication.queries import question_with_gold


def round_numbers(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=positive(), **options)


class AboutQuestionSerializer(Serializer):
    question = serializers.CharField(
        default="",
        allow_blank=True,
        allow_null=True,
        help_text="Its key. Not needed where there is only one.",
    )


def question_in(request: Request, project: Project, given: dict[str, Any]) -> Question:
    """Pops the question from validated data, or else takes it from the query string."""
    return question_with_gold(project, given.pop("question") or request.query_params.get("question"))


class DisputeQuerySerializer(AboutQuestionSerializer):
    rounds = round_numbers(default=list, help_text="Those whose labels count. Default: all.")
    show = serializers.ChoiceField(list(FILTERS), default="all", help_text="Which of those that wait.")


class DocumentDisputesQuerySerializer(DisputeQuerySerializer):
    question = serializers.CharField(
        default="", allow_blank=True, help_text="Narrows the queue to the question with this key."
    )


class CaseSerializer(AboutQuestionSerializer):
    document = serializers.CharField(trim_whitespace=False, help_text="The document's id.")


class ValueOrDiscardSerializer(Serializer):
    value = serializers.JSONField(default=None, allow_null=True)
    discard = serializers.BooleanField(default=False)
    reason = serializers.CharField(default="", allow_blank=True, max_length=LONGEST_REASON)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs.pop("discard") != (attrs["value"] is None):
            raise serializers.ValidationError({"value": "Send either a value, or `discard: true`."})
        return attrs


class DecisionSerializer(CaseSerializer, ValueOrDiscardSerializer):
    rounds = round_numbers(default=list, help_text="Those whose labels it is made on. Default: all.")
    replaces = serializers.IntegerField(
        default=None, allow_null=True, help_text="The `id` of another expert's decision, to overrule it."
    )


class QuestionDecisionSerializer(ValueOrDiscardSerializer):
    question = serializers.CharField(help_text="Its key.")


class DocumentDecisionSerializer(Serializer):
    document = serializers.CharField(trim_whitespace=False, help_text="The document's id.")
    decisions = QuestionDecisionSerializer(many=True, required=False)
    discard = serializers.BooleanField(default=False, help_text="Keeps it out of gold that heeds decisions.")
    reason = serializers.CharField(
        default="", allow_blank=True, max_length=LONGEST_REASON, help_text="For those that give none."
    )
    rounds = round_numbers(default=list, help_text="Those whose labels they are made on. Default: all.")
    replaces = serializers.ListField(
        child=positive(), default=list, help_text="The `id` of each decision that they overrule."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        keys = [decision["question"] for decision in attrs.setdefault("decisions", [])]
        if attrs["discard"] == bool(keys):
            raise serializers.ValidationError({"decisions": "Send either decisions, or `discard: true`."})
        if len(set(keys)) < len(keys):
            raise serializers.ValidationError({"decisions": "A question can have only one."})
        return attrs


class UndoSerializer(Serializer):
    together = serializers.BooleanField(
        default=False, help_text="Also undoes the decisions that were made in one request with it."
    )


class AdjudicationFilterSerializer(Serializer):
    question = serializers.CharField(required=False, help_text="Only those on the question with this key.")
    document = serializers.CharField(
        required=False, trim_whitespace=False, help_text="Only those on this id."
    )


class AdjudicationSerializer(serializers.ModelSerializer[Adjudication]):
    document = serializers.CharField(source="document.key")
    question = serializers.CharField(source="question_key")
    revision = serializers.IntegerField(source="revision.number")
    expert = serializers.CharField(source="expert.name")
    state = serializers.ChoiceField(
        DecisionState.choices, help_text="Only one that is `current` counts for gold from all rounds."
    )

    class Meta:
        model = Adjudication
        fields = [
            *("id", "document", "question", "revision", "value", "discard", "reason"),
            *("labels", "expert", "created_at", "undone_at", "state"),
        ]


class DecidedDocumentSerializer(Serializer):
    decisions = AdjudicationSerializer(many=True)


class ReferralSerializer(CaseSerializer):
    note = serializers.CharField(default="", allow_blank=True, max_length=LONGEST_REASON)
