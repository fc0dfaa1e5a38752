from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from annotation.imports.serializers import UploadSerializer
from annotation.projects.models import Project
from annotation.web.schema import FiniteField, Serializer, optional_number, positive
from evaluation.adjudication.serializers import AboutQuestionSerializer, question_in, round_numbers
from evaluation.gold.recipes import Recipe
from evaluation.scoring.consensus.results import Strategy


def share(**options: Any) -> serializers.FloatField:
    return FiniteField(min_value=0, max_value=1, **options)


class OptionsSerializer(Serializer):
    rounds = round_numbers(min_length=1, help_text="Their numbers.")
    min_labels = positive(default=1, help_text="A document with fewer labels is dropped.")
    min_share = share(default=0, help_text="A winner with a smaller share of the votes is left to an expert.")
    tolerance = FiniteField(
        min_value=0,
        default=None,
        allow_null=True,
        help_text="Numbers this close agree. Default: the question's own.",
    )
    leave_out = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="The names of annotators."
    )
    revision = optional_number(
        "The one whose categories the gold is in. Default: the newest among the rounds'."
    )


class GoldOptionsSerializer(OptionsSerializer, AboutQuestionSerializer):
    pass


class RecipeForAllSerializer(OptionsSerializer):
    strategy = serializers.ChoiceField([strategy.value for strategy in Strategy])


class RecipeSerializer(RecipeForAllSerializer, AboutQuestionSerializer):
    pass


def recipe_in(request: Request, project: Project, given: dict[str, Any]) -> Recipe:
    """The recipe in the data that one of the serializers above has validated."""
    canonical: dict[str, Any] = {
        "question": question_in(request, project, given).key if "question" in given else "",
        "rounds": sorted(set(given["rounds"])),
        "leave_out": sorted(set(given["leave_out"])),
        "strategy": Strategy(given.get("strategy", Strategy.MAJORITY)),
    }
    return Recipe(**given | canonical)


class GoldUploadSerializer(UploadSerializer, AboutQuestionSerializer):
    pass


class VersionChangesQuerySerializer(Serializer):
    against = positive(default=None, help_text="Another version of the question. Default: the one before.")
