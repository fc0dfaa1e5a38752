"""A round's suggestions: copying them from runs, drawing the blind share, and looking them up at the desk."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, cast

from django.dispatch import Signal

from annotation.documents.models import Document
from annotation.documents.search import listed
from annotation.errors import Invalid
from annotation.guidelines.models import Revision
from annotation.projects.models import Member
from annotation.question_types import Value
from annotation.rounds import round_gold
from annotation.rounds.design import Assistance, SuggestingRun, Suggestions
from annotation.rounds.models import Round, Suggestion
from annotation.sql import select

SHOWN = """
    SELECT id, document_id, answers FROM annotation_suggestion
    WHERE round_id = %s AND document_id IN ({}) AND NOT blind AND answers IS NOT NULL
"""  # In SQL for speed, as in `places`.
LEAST_RATE_ON_CHECKS = 0.75
"""Of the rate at which other documents have a suggestion. Below it, checks would stand out."""

reading_suggestions = Signal()
"""Sent with a `revision` and the `ids` of runs. A later stage answers with a `Runs`, or raises `Invalid`."""


class Runs(Protocol):
    def described(self) -> list[SuggestingRun]: ...

    def answers(self, documents: Collection[int]) -> dict[int, dict[str, Value]]:
        """Valid answers in the revision's categories, for those of the documents that have any."""


@dataclass(frozen=True)
class Plan:
    """The suggestions that a round would have."""

    assistance: Assistance
    answers: Mapping[int, dict[str, Value]]
    blind: set[int]


def read_runs(revision: Revision, ids: Sequence[int]) -> Runs:
    ((_, runs),) = reading_suggestions.send(None, revision=revision, ids=ids)
    return cast(Runs, runs)


def plan(wanted: Suggestions, revision: Revision, team: Sequence[Member], choice: round_gold.Choice) -> Plan:
    runs, checks = read_runs(revision, wanted.runs), [row.document_id for row in choice.gold]
    work, answers = _blind_first(choice.documents), runs.answers([*choice.documents, *checks])
    if answers.keys().isdisjoint(work):
        raise _refusal("The model has an answer for none of the round's documents.", "no_suggestions")
    answers = {document: answers[document] for document in _may_be_shown(set(answers), revision, team)}
    if answers.keys().isdisjoint(work):
        message = (
            "No suggestion can be shown. The documents are sealed, or these annotators have yet to label "
            "them without one in an open round."
        )
        raise _refusal(message, "blind_to_suggestions")
    blind = work[: max(1, round(wanted.blind_share * len(work)))] if wanted.blind_share else []
    suggested = sum(document in answers for document in work[len(blind) :])
    assistance = Assistance(runs.described(), wanted.blind_share, len(blind), suggested)
    return Plan(assistance, answers, {*blind, *_blind_checks(checks, answers, suggested / len(work))})


def shown_on(round: Round, documents: Sequence[Document]) -> dict[int, dict[str, Value]]:
    """The suggestions that annotators get, by document. It costs nothing in a round without any."""
    if round.assistance_json is None or not documents:
        return {}
    statement = SHOWN.format(", ".join(["%s"] * len(documents)))
    rows = select(Suggestion, statement, [round.pk, *(document.pk for document in documents)])
    return {row.document_id: cast(dict[str, Value], row.answers) for row in rows}


def _blind_first(documents: Sequence[int]) -> list[int]:
    """In a random order that depends on their ids alone, so a document tends to stay blind next time."""
    keys = Document.with_staged.filter(pk__in=listed(list(documents))).values_list("pk", "key")
    rank = {pk: hashlib.blake2b(key.encode(), person=b"blind share").digest() for pk, key in keys}
    return sorted(rank, key=rank.__getitem__)


def _may_be_shown(documents: set[int], revision: Revision, team: Sequence[Member]) -> set[int]:
    """Without sealed documents, and those that one of the team has yet to label unassisted elsewhere."""
    project = revision.project
    documents = documents.difference(project.documents.filter(sealed=True).values_list("pk", flat=True))
    return round_gold.without_blind(documents, team, unless_suggested=True)


def _blind_checks(checks: Sequence[int], answers: Collection[int], rate: float) -> set[int]:
    """The hidden checks that get no suggestion, so that as many have one as of the other documents."""
    covered, wanted = [one for one in _blind_first(checks) if one in answers], round(rate * len(checks))
    if len(covered) < LEAST_RATE_ON_CHECKS * wanted:
        message = (
            f"The model has an answer for only {len(covered):,} of the {len(checks):,} hidden checks, so "
            "annotators could tell them from other documents. Let it predict the gold documents too."
        )
        raise _refusal(message, "checks_stand_out")
    return set(checks).difference(covered[::-1][:wanted])


def _refusal(message: str, code: str) -> Invalid:
    return Invalid(message, field="suggestions", code=code)
