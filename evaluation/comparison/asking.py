"""What a request asks about several models, checked in the same way for pages and API."""

from typing import Any

import msgspec

from annotation.errors import Invalid
from annotation.projects.models import Member
from annotation.question_types import Value
from evaluation.comparison.lineup import BASELINE, Lineup
from evaluation.runs.models import Kind
from evaluation.runs.outcomes import Outcome, check_unsealed, outcomes_of, with_documents
from evaluation.runs.scopes import Address
from evaluation.runs.tables import Table


def lineup_for(member: Member, gold: int, given: dict[str, Any]) -> Lineup:
    models = [given[side] for side in "ab" if given.get(side)]
    return Lineup.asked(member.project, Address(gold, given["split"], given["part"]), given["metric"], models)


def duel_arguments(lineup: Lineup, given: dict[str, Any]) -> dict[str, object]:
    arguments, b = lineup.arguments, BASELINE if given["baseline"] else given["b"]
    lineup.check(given["a"], field="a")
    lineup.check(b or BASELINE, field="b")
    chosen = {"test": given["test"] or "", "alternative": given["alternative"], "against": given["against"]}
    return arguments | {"a": given["a"], "b": b} | chosen


def human_arguments(member: Member, lineup: Lineup) -> dict[str, object]:
    check_unsealed(member, lineup.scope)
    return lineup.arguments


def strategy_arguments(lineup: Lineup) -> dict[str, object]:
    """Not for modellers: other strategies' gold may have sealed documents that this version lacks."""
    if not lineup.scope.gold.recipe:
        raise Invalid("This gold version was imported, so it has no labels to apply other strategies to.")
    return lineup.arguments


class Difference(msgspec.Struct, frozen=True, gc=False):
    document: int
    gold: Value
    a: Value
    b: Value
    lead: float
    """How much closer to gold `a` is."""


def differences(member: Member, lineup: Lineup, a: str, b: str) -> list[Difference]:
    """The documents on which two models' first seeds differ, the largest differences first."""
    lineup.check(a, field="a")
    lineup.check(b, field="b")
    first, second = (_outcomes(member, lineup, model) for model in (a, b))
    found = [
        Difference(document, own.gold, own.predicted, other.predicted, other.loss - own.loss)
        for document, own in first.items()
        if (other := second.get(document))
        and (own.loss != other.loss or (own.predicted != other.predicted and lineup.kind != Kind.CLUSTERS))
    ]
    return sorted(found, key=lambda difference: (-abs(difference.lead), difference.document))


def _outcomes(member: Member, lineup: Lineup, model: str) -> dict[int, Outcome]:
    scores = next(iter(lineup.models[model].values()))
    wanted = set(lineup.scope.items.values_list("document", flat=True)) if lineup.scope.is_fold else None
    return {
        outcome.document: outcome
        for score in reversed(scores)
        for outcome in outcomes_of(member, score)
        if wanted is None or outcome.document in wanted
    }


def difference_table(found: list[Difference]) -> Table:
    rows = (
        (document.key, document.text, row.gold, row.a, row.b, row.lead)
        for row, document in with_documents(found)
    )
    return ("id", "text", "gold", "a", "b", "lead_of_a"), rows
