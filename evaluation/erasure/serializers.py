from rest_framework import serializers

from annotation.rounds.serializers import FilterValue
from annotation.web.schema import Serializer
from evaluation.erasure.results import Labels

ABOUT_LABELS = "`keep` leaves them under a pseudonym."


def confirmation() -> serializers.CharField:
    return serializers.CharField(help_text="As the preview gives it.")


class PersonChoicesSerializer(Serializer):
    labels = serializers.ChoiceField(Labels.choices, default=Labels.KEEP, help_text=ABOUT_LABELS)
    mentions = serializers.BooleanField(
        default=True, help_text="Also replace the name where people have typed it, as in the guideline."
    )


class PersonToEraseSerializer(PersonChoicesSerializer):
    name = serializers.CharField(help_text="A member's name, or a participant's Prolific id.")


class ConfirmedPersonSerializer(PersonToEraseSerializer):
    labels = serializers.ChoiceField(Labels.choices, help_text=ABOUT_LABELS)
    confirm = confirmation()


class ConfirmedAccountSerializer(PersonChoicesSerializer):
    labels = serializers.ChoiceField(Labels.choices, help_text=ABOUT_LABELS)
    confirm = confirmation()
    new_lead = serializers.CharField(
        default="", allow_blank=True, help_text="The username that takes over the projects in `only_lead_of`."
    )


class DocumentsToEraseSerializer(Serializer):
    ids = serializers.ListField(child=serializers.CharField(trim_whitespace=False), required=False)
    filter = serializers.DictField(
        child=FilterValue(allow_blank=True, trim_whitespace=False),
        required=False,
        help_text="In place of `ids`: the filters of `GET documents/`. A repeated one is a list.",
    )
    copies = serializers.BooleanField(default=True, help_text="Also other documents with the same text.")


class ConfirmedDocumentsSerializer(DocumentsToEraseSerializer):
    confirm = confirmation()
