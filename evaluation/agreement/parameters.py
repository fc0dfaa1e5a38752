"""The parameters of a request about a round's agreement. Pages, API and jobs read the same query string."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from inspect import signature
from typing import Any, Self

from django.http import QueryDict
from django.utils.functional import cached_property
from rest_framework import serializers

from annotation.errors import Invalid, quote
from annotation.projects.models import Member
from annotation.question_types import Question
from annotation.rounds.blindness import check_rounds, check_visible_field
from annotation.rounds.models import Round
from annotation.rounds.queries import get_round
from annotation.web.api import validated
from annotation.web.pagination import Pagination
from annotation.web.schema import Serializer, positive
from evaluation.agreement import queries
from evaluation.agreement.models import Cause
from evaluation.agreement.results import BLIND, LABEL_CHOICES, DisagreementFilter, Selection
from evaluation.reports.tasks import Report
from evaluation.scoring.agreement.measures import DISPUTE_KINDS

UNTAGGED = "untagged"
NARROWEST_MARGIN = 0.001
MOST_POOLED = 100
LISTS = ("annotators", "with")


class QuestionQuery(Serializer):
    question = serializers.CharField(default="", help_text="Its key. Not needed where there is only one.")


class SelectionQuery(Serializer):
    annotators = serializers.ListField(
        child=serializers.CharField(),
        default=list,
        help_text="Only the labels of these people count. Repeat it for each name.",
    )
    labels = serializers.ChoiceField(
        list(LABEL_CHOICES), default=BLIND, help_text="In a round with suggestions: which labels count."
    )

    def get_fields(self) -> dict[str, Any]:
        pooled = serializers.ListField(
            child=positive(),
            default=list,
            max_length=MOST_POOLED,
            help_text="The number of another round, whose labels count too. Repeat it for several.",
        )
        return super().get_fields() | {"with": pooled}  # No attribute can have this name.


class RoundQuery(QuestionQuery, SelectionQuery):
    level = positive(default=None, help_text="Measures a tree of categories at this level. 1 is its top.")


class CodebookQuery(SelectionQuery):
    against = positive(
        default=None,
        help_text="The round since which changes are measured. By default, the last that can be compared.",
    )


class ComparisonQuery(RoundQuery):
    against = positive(help_text="The number of the round to compare with.")


class RoundAgreementQuery(RoundQuery):
    against = positive(default=None, help_text="Adds the change since that round.")
    margin = serializers.FloatField(
        min_value=NARROWEST_MARGIN,
        max_value=1,
        default=None,
        help_text="Adds `documents_needed`, for an interval of this much on either side.",
    )


class FieldQuery(RoundQuery):
    field = serializers.CharField(trim_whitespace=False, help_text="A metadata field.")


class PairQuery(RoundQuery):
    a = serializers.CharField(help_text="An annotator's name.")
    b = serializers.CharField(help_text="Another's.")


class HeadingNumbers(serializers.RegexField):
    """The numbers of two headings, as a report gave them."""

    def __init__(self, help_text: str) -> None:
        super().__init__(r"^[0-9]{1,6}-[0-9]{1,6}$", default="", help_text=help_text)


class DisagreementsQuery(RoundQuery):
    category = serializers.CharField(default="", help_text="Only where they differ over this category's key.")
    confusion = HeadingNumbers("Only those behind this entry of the report's `confusions`.")
    kind = serializers.ChoiceField(
        list(DISPUTE_KINDS), default="", allow_blank=True, help_text="Only where spans differ in this way."
    )
    annotator = serializers.CharField(default="", help_text="Only where nobody else gave this one's answer.")
    cell = HeadingNumbers("Only those in this cell of a pair's table, whether disputed or not.")
    a = serializers.CharField(default="", help_text="With `cell`: the annotator of the table's rows.")
    b = serializers.CharField(default="", help_text="With `cell`: the annotator of its columns.")
    field = serializers.CharField(
        default="", trim_whitespace=False, help_text="Only those with `value` in this metadata field."
    )
    value = serializers.CharField(
        default="", trim_whitespace=False, help_text="Empty finds the documents that lack the field."
    )
    cause = serializers.ChoiceField(
        [*Cause.values, UNTAGGED], default="", allow_blank=True, help_text="Only those tagged with it."
    )


class DisagreementPageQuery(DisagreementsQuery):
    page = serializers.IntegerField(min_value=1, default=1, help_text="The number of the page.")
    page_size = serializers.IntegerField(
        min_value=1, default=Pagination.page_size, help_text="1,000 at most."
    )


class PairsQuery(RoundQuery):
    measure = serializers.CharField(
        default="", help_text="The key of a pair's figure. By default, the first."
    )
    annotator = serializers.CharField(default="", help_text="In a table, only this one's pairs.")
    fewest = serializers.IntegerField(
        min_value=0, default=1, help_text="In a table, only pairs with so many shared documents."
    )
    rows = serializers.IntegerField(
        min_value=0, default=0, help_text="In a chart, which twelve annotators: 0 is the busiest."
    )
    columns = serializers.IntegerField(min_value=0, default=0, help_text="The same for its columns.")


class CauseQuery(QuestionQuery):
    cause = serializers.ChoiceField(Cause.choices, default=None)


class CauseTagSerializer(Serializer):
    document = serializers.CharField(trim_whitespace=False, help_text="Its id.")
    question = serializers.CharField(required=False)
    cause = serializers.ChoiceField(Cause.choices, allow_null=True, help_text="Null takes the tag away.")


class TargetsSerializer(Serializer):
    targets = serializers.DictField(
        child=serializers.FloatField(min_value=0, max_value=1, allow_null=True),
        help_text="By question key. A question that is null or absent has the project's target.",
    )


class HeadlineSerializer(Serializer):
    question = serializers.CharField(required=False, help_text="Its key. Not needed where there is only one.")
    headline = serializers.CharField(help_text="For spans: `f1`, `f1_overlap` or `alpha_unitizing`.")


@dataclass(frozen=True)
class CodebookScope:
    """The labels that a request is about, on all questions."""

    round: Round
    pooled: list[Round]
    selection: Selection
    parameters: dict[str, Any]
    """The rest of the query string, checked."""
    selected: dict[str, list[Any]]
    """The parameters that make up `selection`, for links."""

    @property
    def rounds(self) -> list[Round]:
        return [self.round, *self.pooled]

    def default_against(self, member: Member, keys: Collection[str]) -> int | None:
        """The round that pages compare with, unless the member mustn't see it."""
        is_usual = not self.pooled and self.selection.labels == BLIND
        before = queries.round_before(self.round, keys) if is_usual else None
        return before.number if before and before.number not in queries.withheld_numbers(member) else None


def _read(member: Member, number: int, data: QueryDict, query: type[Serializer]) -> CodebookScope:
    """Checks a query string. Raises `Blind` if the member mustn't see the figures of a round it names."""
    round = get_round(member.project, number)
    given = {name: list(filter(None, data.getlist(name))) if name in LISTS else data[name] for name in data}
    parameters = validated(query, {name: value for name, value in given.items() if value})
    names, numbers = (sorted(set(parameters.pop(name, ()))) for name in LISTS)
    level, against = parameters.pop("level", None), parameters.get("against")
    check_rounds(member, [number, against, *numbers])

    pooled = [queries.other_round(round, other, field="with") for other in numbers]
    if pooled and (biased := [one.number for one in (round, *pooled) if one.for_disagreement]):
        message = (
            f"Round {biased[0]}'s documents were chosen by their labels or a model, so it can't be pooled."
        )
        raise Invalid(message, field="with")
    if pooled and against:
        raise Invalid("A change is measured between two single rounds, not pooled ones.", field="against")
    annotators = queries.find_annotators([round, *pooled], names, field="annotators") if names else []
    if len(annotators) == 1:
        raise Invalid("Agreement takes at least two annotators.", field="annotators")
    labels = parameters.pop("labels", BLIND)
    selection = Selection(level, tuple(sorted(annotators)), tuple(numbers), labels)
    selected = {"annotators": names, "with": numbers, "labels": [] if labels == BLIND else [labels]}
    return CodebookScope(round, pooled, selection, parameters, selected)


def read_codebook(member: Member, number: int, data: QueryDict) -> tuple[CodebookScope, dict[str, Any]]:
    """What a `CodebookQuery` is about, and the arguments of its report."""
    scope = _read(member, number, data, CodebookQuery)
    keys = queries.measured_questions(scope.round.revision).keys()
    if not keys:
        raise Invalid(f"No question of round {number} has agreement.", code="no_agreement")
    against = scope.parameters["against"]
    if against and not keys & queries.measured_questions(queries.other_round(scope.round, against).revision):
        raise Invalid(f"Round {against} asked none of these questions.", field="against")
    return scope, {
        "round": number,
        "against": against or scope.default_against(member, keys),
        "targets": {key: member.project.target_of(key) for key in keys},
        "selection": scope.selection,
    }


@dataclass(frozen=True)
class RoundScope(CodebookScope):
    """The labels and the question that a request is about."""

    question: Question

    @classmethod
    def read(
        cls,
        member: Member,
        number: int,
        data: QueryDict,
        query: type[Serializer] = RoundQuery,
        *,
        first_by_default: bool = False,
    ) -> Self:
        scope = _read(member, number, data, query)
        round, parameters = scope.round, scope.parameters
        key = parameters.pop("question") or None
        if key is None and first_by_default:
            key = next(iter(queries.measured_questions(round.revision)), None)
        question = queries.measured_question(round.revision, key)
        for other in scope.pooled:
            if not queries.asks_alike(other, question):
                raise Invalid(
                    f"Round {other.number} didn't ask {quote(question.name)} with the same categories, "
                    "settings and condition, so it can't be pooled.",
                    field="with",
                )
        if (scope.selection.level or 0) >= question.depth:
            scope = replace(scope, selection=replace(scope.selection, level=None))
        if parameters.get("against"):
            queries.other_round(round, parameters["against"], question.key)
        if parameters.get("field"):
            check_visible_field(member, parameters["field"], field="field")
        found = cls(**vars(scope), question=question)
        if query is PairQuery:
            parameters["a"], parameters["b"] = found._pair()
        return found

    @property
    def measured(self) -> Question:
        """The question at the chosen level."""
        return self.question.at_level(self.selection.level) if self.selection.level else self.question

    def arguments(self, report: Report[Any]) -> dict[str, Any]:
        """The arguments that a report declares, taken from the request."""
        given = {"round": self.round.number, "question": self.question.key, "selection": self.selection}
        given |= self.parameters
        names = signature(report.compute).parameters
        focus = {"focus": self.disagreement_filter} if "focus" in names else {}
        return {name: value for name, value in given.items() if name in names} | focus

    @cached_property
    def disagreement_filter(self) -> DisagreementFilter:
        """What a `DisagreementsQuery` asks for."""
        parameters, keys = self.parameters, [category.key for category in self.measured.categories]
        if parameters["category"] and parameters["category"] not in keys:
            raise Invalid(f"The question has no category {quote(parameters['category'])}.", field="category")
        return DisagreementFilter(
            category=parameters["category"],
            confusion=_numbers(parameters["confusion"]),
            kind=parameters["kind"],
            annotator=self._annotator("annotator") if parameters["annotator"] else None,
            pair=self._pair() if parameters["cell"] else None,
            cell=_numbers(parameters["cell"]),
            field=parameters["field"],
            value=parameters["value"] if parameters["field"] else "",
        )

    def _annotator(self, field: str) -> int:
        name, among = self.parameters[field], self.selection.annotators
        return queries.find_annotators(self.rounds, [name], field=field, among=among)[0]

    def _pair(self) -> tuple[int, int]:
        a, b = self._annotator("a"), self._annotator("b")
        if a == b:
            raise Invalid("A pair needs two different annotators.", field="b")
        return a, b


def _numbers(code: str) -> tuple[int, int] | None:
    first, _, second = code.partition("-")
    return (int(first), int(second)) if code else None
