from dataclasses import fields
from typing import Any

from rest_framework import serializers

from annotation.documents.passages import MOST_AROUND
from annotation.labels.serializers import LabelSerializer
from annotation.projects.serializers import ActivitySerializer
from annotation.web.schema import FiniteField, Serializer, optional_number
from evaluation.adjudication.serializers import AdjudicationSerializer
from evaluation.browser.filters import DocumentSearch, Show
from evaluation.browser.search import MOST_COUNTED

MOST_FILTERS = 20

CHAT = "Null unless it is a chat, of which `text` is the transcript."


def position(help_text: str) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=2**62, default=None, help_text=help_text)


def strings(help_text: str) -> serializers.ListField:
    child = serializers.CharField(allow_blank=True, trim_whitespace=False)
    return serializers.ListField(child=child, default=list, max_length=MOST_FILTERS, help_text=help_text)


def words(help_text: str) -> serializers.CharField:
    return serializers.CharField(default="", allow_blank=True, max_length=500, help_text=help_text)


def limit(help_text: str) -> serializers.FloatField:
    return FiniteField(default=None, allow_null=True, help_text=help_text)


class DocumentSearchSerializer(Serializer):
    q = words("A part of the text or the id. Case, accents and the kind of apostrophe don't matter.")
    show = serializers.ListField(
        child=serializers.ChoiceField(Show.choices, allow_blank=True),
        default=list,
        max_length=MOST_FILTERS,
        help_text="Only these. Repeat it, and all must hold.",
    )
    field = strings("A metadata field. Repeat it, with a `value` each, to filter by several.")
    value = strings("That field's whole value. Empty finds the documents that lack it.")
    question = words("A label answers this question. It also narrows `disputed`, `adjudicated` and `gold`.")
    category = words("That answer has this category, or one that lies under it.")
    at_least = limit("That answer is a number of at least this.")
    at_most = limit("That answer is a number of at most this.")
    answer = words("That answer is a free text with these words.")
    annotator = words("Only this member's labels are looked at.")
    round = optional_number("Only this round's labels are looked at.")
    comment = words("A label's comment, or the reason for a skip, has these words.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        names, values = attrs.pop("field"), attrs.pop("value")
        if len(names) != len(values):
            raise serializers.ValidationError({"value": "Give one value for each field."})
        attrs["metadata"] = list(dict.fromkeys(pair for pair in zip(names, values, strict=True) if pair[0]))
        attrs["show"] = [show for show in dict.fromkeys(attrs["show"]) if show]
        search = DocumentSearch(**{field.name: attrs.pop(field.name) for field in fields(DocumentSearch)})
        return attrs | {"search": search}


class PagedSearchSerializer(DocumentSearchSerializer):
    after = position("As given in `next`.")
    before = position("As given in `previous`.")
    page_size = serializers.IntegerField(
        min_value=1, max_value=MOST_COUNTED, default=100, help_text="How many in a page."
    )


class DocumentIdSerializer(Serializer):
    id = serializers.CharField(
        trim_whitespace=False, help_text="It may hold anything, so it isn't in the path."
    )


class WithdrawalSerializer(Serializer):
    withdrawn = serializers.BooleanField(
        help_text="A withdrawn document enters no new round or gold version."
    )


class TurnSerializer(Serializer):
    role = serializers.CharField()
    content = serializers.CharField()


class VisibleMetadata(serializers.DictField):
    """Without the fields that the serializer's context has as `hidden`."""

    child = serializers.CharField()

    def to_representation(self, value: dict[str, str]) -> dict[str, str]:
        return {name: text for name, text in value.items() if name not in self.context["hidden"]}


class DocumentSerializer(Serializer):
    id = serializers.CharField(source="key")
    text = serializers.CharField()
    messages = TurnSerializer(many=True, allow_null=True, help_text=CHAT)
    metadata = VisibleMetadata()
    withdrawn = serializers.BooleanField()
    erased = serializers.BooleanField(help_text="Its text is a stand-in.")


class DocumentPageSerializer(Serializer):
    count = serializers.IntegerField(
        allow_null=True, help_text="Of all that match. Only the first page says."
    )
    next = serializers.CharField(allow_null=True)
    previous = serializers.CharField(allow_null=True)
    results = DocumentSerializer(many=True)


class HistoryLabelSerializer(LabelSerializer):
    round = serializers.IntegerField(source="round.number")

    class Meta(LabelSerializer.Meta):
        fields = ["round", *LabelSerializer.Meta.fields]


class HistoryMessageSerializer(Serializer):
    author = serializers.CharField(source="author.name")
    text = serializers.CharField()
    created_at = serializers.DateTimeField()


class HistoryThreadSerializer(HistoryMessageSerializer):
    id = serializers.IntegerField()
    state = serializers.CharField()
    replies = HistoryMessageSerializer(many=True)


class HistoryGoldSerializer(Serializer):
    gold = serializers.IntegerField(source="version.number")
    question = serializers.CharField(source="version.question_key")
    label = serializers.JSONField(source="value")  # type: ignore[assignment]
    source = serializers.CharField()  # type: ignore[assignment]


class HistorySplitSerializer(Serializer):
    split = serializers.IntegerField(source="split.number")
    part = serializers.CharField()


class CauseSerializer(Serializer):
    round = serializers.IntegerField(source="round.number")
    question = serializers.CharField()
    cause = serializers.CharField()
    tagged_by = serializers.CharField(source="tagged_by.name")
    tagged_at = serializers.DateTimeField()


class DocumentHistorySerializer(Serializer):
    id = serializers.CharField(source="document.key")
    text = serializers.CharField(source="document.text")
    messages = TurnSerializer(source="document.messages", many=True, allow_null=True, help_text=CHAT)
    metadata = VisibleMetadata(source="document.metadata")
    withdrawn = serializers.BooleanField(source="document.withdrawn")
    erased = serializers.BooleanField(source="document.erased", help_text="Its text is a stand-in.")
    example = serializers.BooleanField(source="is_example", help_text="It is an example in the guideline.")
    blind = serializers.BooleanField(help_text="You have yet to label it, so others' answers are left out.")
    labels = HistoryLabelSerializer(many=True)
    threads = HistoryThreadSerializer(many=True)
    adjudications = AdjudicationSerializer(many=True)
    causes = CauseSerializer(many=True, help_text="Why annotators disagreed, as a lead has tagged it.")
    activity = ActivitySerializer(many=True, help_text="Withdrawals, tags and referrals, newest first.")
    gold = HistoryGoldSerializer(many=True)
    splits = HistorySplitSerializer(many=True)


class MetadataFieldSerializer(Serializer):
    name = serializers.CharField()
    context = serializers.BooleanField(  # type: ignore[assignment]
        source="is_context", help_text="Annotators and modellers see it beside the text."
    )


class ContextSerializer(Serializer):
    fields = serializers.ListField(  # type: ignore[assignment]
        child=serializers.CharField(trim_whitespace=False), max_length=1_000
    )


class PassagesSerializer(Serializer):
    file_field = serializers.CharField(
        default="",
        allow_blank=True,
        help_text="The metadata that names the longer text. Default: all is one.",
    )
    position_field = serializers.CharField(
        default="", allow_blank=True, help_text="The metadata that orders its passages. Default: as imported."
    )
    around = serializers.IntegerField(
        min_value=0, max_value=MOST_AROUND, default=1, help_text="How many passages to show on each side."
    )
