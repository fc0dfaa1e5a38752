"""What a request about a round's agreement asks for. Pages and API read the same query string."""

from dataclasses import dataclass
from typing import Any, Self

from django.http import QueryDict
from rest_framework import serializers

from annotation.documents.queries import check_field
from annotation.errors import Invalid
from annotation.projects.models import Project
from annotation.question_types import Question
from annotation.rounds.models import Round
from annotation.rounds.queries import get_round
from annotation.web.api import validated
from annotation.web.schema import LARGEST_INTEGER, Serializer
from evaluation.agreement.models import Cause
from evaluation.agreement.queries import find_annotator, other_round

UNTAGGED = "untagged"
NARROWEST_MARGIN = 0.001


class QuestionQuery(Serializer):
    question = serializers.CharField(default="", help_text="Its key. Not needed where there is only one.")


class ComparisonQuery(QuestionQuery):
    against = serializers.IntegerField(
        min_value=1, max_value=LARGEST_INTEGER, help_text="The number of the round to compare with."
    )


class EnquiryQuery(QuestionQuery):
    against = serializers.IntegerField(
        min_value=1, max_value=LARGEST_INTEGER, default=None, help_text="Adds the change since that round."
    )
    margin = serializers.FloatField(
        min_value=NARROWEST_MARGIN,
        max_value=1,
        default=None,
        help_text="Adds `documents_needed`, for an interval of this much on either side.",
    )


class GroupsQuery(QuestionQuery):
    field = serializers.CharField(trim_whitespace=False, help_text="A metadata field.")


class PairQuery(QuestionQuery):
    a = serializers.CharField(help_text="An annotator's name.")
    b = serializers.CharField(help_text="Another's.")


class DisagreementsQuery(QuestionQuery):
    confusion = serializers.CharField(default="", help_text="Only those behind this entry of `confusions`.")
    cell = serializers.CharField(default="", help_text="Or those in this cell of the table of `a` and `b`.")
    a = serializers.CharField(default="")
    b = serializers.CharField(default="")
    field = serializers.CharField(
        default="", trim_whitespace=False, help_text="Or those with `value` in this field."
    )
    value = serializers.CharField(default="", trim_whitespace=False)
    cause = serializers.ChoiceField([*Cause.values, UNTAGGED], default="", allow_blank=True)


class PairsQuery(QuestionQuery):
    measure = serializers.CharField(default="")
    annotator = serializers.CharField(default="")
    fewest = serializers.IntegerField(min_value=0, default=1)
    rows = serializers.IntegerField(min_value=0, default=0)
    columns = serializers.IntegerField(min_value=0, default=0)


class CauseQuery(QuestionQuery):
    cause = serializers.ChoiceField(Cause.choices, default=None)


@dataclass(frozen=True)
class Scope:
    round: Round
    question: Question
    asked: dict[str, Any]
    """The rest of the query string, checked."""

    @classmethod
    def read(
        cls,
        project: Project,
        number: int,
        data: QueryDict,
        query: type[Serializer] = QuestionQuery,
        *,
        first_by_default: bool = False,
    ) -> Self:
        round, asked = (
            get_round(project, number),
            validated(query, {name: data[name] for name in data if data[name]}),
        )
        key = asked.pop("question") or (next(iter(round.revision.questions)) if first_by_default else None)
        question = round.revision.question(key)
        if asked.get("against"):
            other_round(round, asked["against"], question.key)
        if asked.get("field"):
            check_field(project, asked["field"], field="field")
        if query is PairQuery or asked.get("cell"):
            asked |= {side: find_annotator(round, asked[side], field=side) for side in "ab"}
            if asked["a"] == asked["b"]:
                raise Invalid("A pair needs two different annotators.", field="b")
        return cls(round, question, asked)

    def arguments(self, *names: str) -> dict[str, Any]:
        """For a report: the round, the question, and the named parts of the query."""
        return {"round": self.round.number, "question": self.question.key} | {n: self.asked[n] for n in names}
