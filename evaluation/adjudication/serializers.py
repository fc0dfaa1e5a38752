from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from annotation.documents.models import Document
from annotation.guidelines.queries import find_question
from annotation.projects.models import Project
from annotation.question_types import Question
from annotation.web.schema import LARGEST_INTEGER, Serializer
from evaluation.adjudication.disputes import Queue
from evaluation.adjudication.models import Adjudication, Referral

LONGEST_REASON = 10_000
MOST_LISTED = 500
FILTERS = {"all": "All", "ties": "Ties only", "overtaken": "Overtaken", "referred": "Sent back"}


def round_numbers(**options: Any) -> serializers.ListField:
    number = serializers.IntegerField(min_value=1, max_value=LARGEST_INTEGER)
    return serializers.ListField(child=number, **options)


class AboutQuestionSerializer(Serializer):
    question = serializers.CharField(
        default="",
        allow_blank=True,
        allow_null=True,
        help_text="Its key. Not needed where there is only one.",
    )


def question_in(request: Request, project: Project, given: dict[str, Any]) -> Question:
    """Takes the question out of what was validated. It may be in the query string instead."""
    return find_question(project, given.pop("question") or request.query_params.get("question"))


class DisputeQuerySerializer(AboutQuestionSerializer):
    rounds = round_numbers(default=list, help_text="Those whose labels count. Default: all.")
    show = serializers.ChoiceField(list(FILTERS), default="all")


class DecisionSerializer(AboutQuestionSerializer):
    document = serializers.CharField(trim_whitespace=False, help_text="Its id.")
    value = serializers.JSONField(default=None, allow_null=True)
    discard = serializers.BooleanField(default=False)
    reason = serializers.CharField(default="", allow_blank=True, max_length=LONGEST_REASON)
    rounds = round_numbers(default=list, help_text="Those whose labels it is made on. Default: all.")
    replaces = serializers.IntegerField(
        default=None, allow_null=True, help_text="The `id` of another expert's decision, to overrule it."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs.pop("discard") != (attrs["value"] is None):
            raise serializers.ValidationError({"value": "Send either a value, or `discard: true`."})
        return attrs


class AdjudicationFilterSerializer(Serializer):
    question = serializers.CharField(required=False)
    document = serializers.CharField(required=False, trim_whitespace=False)


class AdjudicationSerializer(serializers.ModelSerializer[Adjudication]):
    document = serializers.CharField(source="document.key")
    question = serializers.CharField(source="question_key")
    revision = serializers.IntegerField(source="revision.number")
    expert = serializers.CharField(source="expert.name")

    class Meta:
        model = Adjudication
        fields = [
            *("id", "document", "question", "revision", "value", "discard", "reason"),
            *("labels", "expert", "created_at", "undone_at"),
        ]


class ReferralSerializer(AboutQuestionSerializer):
    document = serializers.CharField(trim_whitespace=False, help_text="Its id.")
    note = serializers.CharField(default="", allow_blank=True, max_length=LONGEST_REASON)

    def to_representation(self, instance: Referral) -> dict[str, Any]:
        return {"document": instance.document.key, "question": instance.question_key, "note": instance.note}


class OpenDisputesSerializer(Serializer):
    waiting = serializers.IntegerField(help_text="The documents that wait for an expert.")
    ties = serializers.IntegerField()
    overtaken = serializers.IntegerField(help_text="Decided on labels that have changed since.")
    referred = serializers.IntegerField()
    decided = serializers.IntegerField()
    documents = serializers.ListField(
        child=serializers.CharField(), help_text=f"The ids of the first {MOST_LISTED} that `show` names."
    )


def queue_body(queue: Queue, show: str) -> dict[str, Any]:
    first = queue.showing(show)[:MOST_LISTED]
    keys = dict(Document.objects.filter(pk__in=first).values_list("pk", "key"))
    counts = {name: len(queue.showing(name)) for name in ("waiting", "ties", "overtaken", "referred")}
    return counts | {"decided": queue.decided, "documents": [keys[document] for document in first]}
