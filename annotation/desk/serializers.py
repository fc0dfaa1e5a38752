from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annotation.desk.queries import KINDS
from annotation.labels.models import Label
from annotation.labels.serializers import TextToLabelSerializer, text_to_label
from annotation.web.schema import Serializer


class WorkSerializer(Serializer):
    round = serializers.IntegerField(source="round.number")
    name = serializers.CharField(source="round.name")
    revision = serializers.IntegerField(source="round.revision.number")
    open = serializers.BooleanField(help_text="Whether you can label in it.")
    labelled = serializers.IntegerField()
    remaining = serializers.IntegerField(help_text="Of your own share. You may go on to take over others'.")
    skipped = serializers.IntegerField()
    unsure = serializers.IntegerField()
    late = serializers.IntegerField()
    seconds = serializers.FloatField(help_text="Active time on the documents that you labelled.")


class OwnLabelFilterSerializer(Serializer):
    show = serializers.ChoiceField(list(KINDS), default="current")


class OwnLabelSerializer(serializers.ModelSerializer[Label]):
    document = serializers.SerializerMethodField()

    class Meta:
        model = Label
        fields = ["document", "answers", "skipped", "unsure", "comment", "seconds", "late", "created_at"]

    @extend_schema_field(TextToLabelSerializer)
    def get_document(self, label: Label) -> dict[str, Any]:
        return text_to_label(label.document, self.context["context_fields"])
