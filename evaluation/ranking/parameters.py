from django.http import QueryDict
from rest_framework import serializers

from annotation.documents.queries import check_field
from annotation.errors import Forbidden, Invalid, quote
from annotation.projects.models import Member
from annotation.rounds.blindness import hidden_fields
from annotation.rounds.queries import get_round
from annotation.web.schema import Serializer
from evaluation.agreement.parameters import QuestionQuery, RoundScope, SelectionQuery
from evaluation.ranking.results import BY_DOCUMENT, BY_TEXT, FEWEST_PROMPTS


class RankingQuery(QuestionQuery, SelectionQuery):
    cluster_by = serializers.CharField(
        default="",
        trim_whitespace=False,
        help_text=f"The intervals resample whole prompts (`{BY_TEXT}`), single pairs (`{BY_DOCUMENT}`), or "
        f"those that share a metadata field's value. By default prompts, given {FEWEST_PROMPTS} or more.",
    )


class HeadToHeadQuery(QuestionQuery, SelectionQuery):
    system = serializers.CharField(help_text="A system's name. The wins and losses are its own.")
    opponent = serializers.CharField(help_text="Another's.")


def read_scope(
    member: Member,
    number: int,
    data: QueryDict,
    query: type[Serializer] = RankingQuery,
    *,
    first_by_default: bool = False,
) -> RoundScope:
    """What a query string is about. Raises `Blind` if the member mustn't see the round's figures."""
    keys = [question.key for question in get_round(member.project, number).revision.with_replies]
    given = data.copy()
    if keys and not given.get("question") and (first_by_default or len(keys) == 1):
        given["question"] = keys[0]
    scope = RoundScope.read(member, number, given, query, first_by_default=not keys)
    if scope.question.key not in keys:
        message = f"{quote(scope.question.name)} compares no replies, so it has no ranking."
        raise Invalid(message, field="question", code="no_ranking")
    if (field := scope.parameters.get("cluster_by", "")) not in ("", BY_TEXT, BY_DOCUMENT):
        check_field(member.project, field, field="cluster_by")
    return scope


def read_head_to_head(member: Member, number: int, data: QueryDict) -> RoundScope:
    """The pairs of two systems tell who wrote each reply, which a ranking doesn't."""
    if hidden_fields(member):
        message = "These pairs say who wrote each reply. Only leads see that, while they aren't annotating."
        raise Forbidden(message, code="hidden_field")
    return read_scope(member, number, data, HeadToHeadQuery)
