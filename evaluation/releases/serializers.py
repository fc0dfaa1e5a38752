from rest_framework import serializers

from annotation.web.schema import Serializer, optional_number, positive
from evaluation.corpus.parameters import CorpusQuery
from evaluation.releases.models import LICENCES


class ReleasePlanSerializer(Serializer):
    gold = optional_number("A version's number, to release that alone.")
    versions = serializers.ListField(
        child=positive(),
        default=list,
        help_text="Those to release together. Default: each question's newest.",
    )
    split = optional_number("Without one, all items are in one file.")
    licence = serializers.ChoiceField(
        [key for key in LICENCES if key], default="", allow_blank=True, help_text="For the card."
    )
    include_sealed = serializers.BooleanField(
        default=False, help_text="Publish sealed test labels too. The seal then claims nothing for them."
    )
    corpus = CorpusQuery(
        default=None, allow_null=True, help_text="Adds the estimate that `GET corpus/` gives for these."
    )
