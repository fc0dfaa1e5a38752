from typing import Any

from rest_framework import serializers

from annotation.labels.serializers import LabelSerializer
from annotation.web.schema import Serializer
from evaluation.adjudication.serializers import AdjudicationSerializer
from evaluation.browser.search import MOST_COUNTED, Search, State

MOST_FILTERS = 20


def position(help_text: str) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=2**62, default=None, help_text=help_text)


def strings(help_text: str) -> serializers.ListField:
    child = serializers.CharField(allow_blank=True, trim_whitespace=False)
    return serializers.ListField(child=child, default=list, max_length=MOST_FILTERS, help_text=help_text)


class DocumentSearchSerializer(Serializer):
    q = serializers.CharField(
        default="", allow_blank=True, max_length=500, help_text="A part of the text or the id, in any case."
    )
    state = serializers.ChoiceField(State.choices, default="", allow_blank=True)
    field = strings("A metadata field. Repeat it, with a `value` each, to filter by several.")
    value = strings("That field's whole value. Empty finds the documents that lack it.")
    after = position("As given in `next`.")
    before = position("As given in `previous`.")
    page_size = serializers.IntegerField(min_value=1, max_value=MOST_COUNTED, default=100)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if len(attrs["field"]) != len(attrs["value"]):
            raise serializers.ValidationError({"value": "Give one value for each field."})
        pairs = [(name, value) for name, value in zip(attrs["field"], attrs["value"], strict=True) if name]
        return attrs | {"search": Search(attrs["q"], attrs["state"], pairs)}


class DocumentIdSerializer(Serializer):
    id = serializers.CharField(
        trim_whitespace=False, help_text="It may hold anything, so it isn't in the path."
    )


class WithdrawalSerializer(Serializer):
    withdrawn = serializers.BooleanField(
        help_text="A withdrawn document enters no new round or gold version."
    )


class DocumentSerializer(Serializer):
    id = serializers.CharField(source="key")
    text = serializers.CharField()
    metadata = serializers.DictField(child=serializers.CharField())
    withdrawn_at = serializers.DateTimeField(allow_null=True)


class DocumentPageSerializer(Serializer):
    next = serializers.CharField(allow_null=True)
    previous = serializers.CharField(allow_null=True)
    results = DocumentSerializer(many=True)


class DossierLabelSerializer(LabelSerializer):
    round = serializers.IntegerField(source="round.number")

    class Meta(LabelSerializer.Meta):
        fields = ["round", *LabelSerializer.Meta.fields]


class DossierMessageSerializer(Serializer):
    author = serializers.CharField(source="author.name")
    text = serializers.CharField()
    created_at = serializers.DateTimeField()


class DossierThreadSerializer(DossierMessageSerializer):
    id = serializers.IntegerField()
    state = serializers.CharField()
    replies = DossierMessageSerializer(many=True)


class DossierGoldSerializer(Serializer):
    version = serializers.IntegerField(source="version.number")
    question = serializers.CharField(source="version.question_key")

    def get_fields(self) -> dict[str, Any]:
        # Declared as attributes, these would hide the serializer's own.
        named = {"label": serializers.JSONField(source="value"), "source": serializers.CharField()}
        return super().get_fields() | named


class DossierSplitSerializer(Serializer):
    split = serializers.IntegerField(source="split.number")
    part = serializers.CharField()


class DossierSerializer(Serializer):
    id = serializers.CharField(source="document.key")
    text = serializers.CharField(source="document.text")
    metadata = serializers.DictField(source="document.metadata", child=serializers.CharField())
    withdrawn_at = serializers.DateTimeField(source="document.withdrawn_at", allow_null=True)
    is_example = serializers.BooleanField()
    blind = serializers.BooleanField(help_text="You have yet to label it, so others' answers are left out.")
    labels = DossierLabelSerializer(many=True)
    threads = DossierThreadSerializer(many=True)
    adjudications = AdjudicationSerializer(many=True)
    gold = DossierGoldSerializer(many=True)
    splits = DossierSplitSerializer(many=True)


class MetadataFieldSerializer(Serializer):
    name = serializers.CharField()
    is_context = serializers.BooleanField(help_text="Annotators and modellers see it beside the text.")


class ContextSerializer(Serializer):
    names = serializers.ListField(child=serializers.CharField(trim_whitespace=False), max_length=1_000)
