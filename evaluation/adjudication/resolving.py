"""What each question comes to on each document, from the labels, the decisions and the follow-ups' rule.

The queue, the page for deciding and the state of a decision are all read from this.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from django.db.models import QuerySet
from django.utils.functional import cached_property

from annotation.guidelines.models import Revision
from annotation.guidelines.queries import key_mapping
from annotation.labels.models import Label
from annotation.projects.models import Project
from annotation.question_types import Question, Value
from annotation.rounds.models import Round
from evaluation.adjudication.latest_answers import (
    RevisionAnswers,
    as_follow_up,
    as_over,
    finished_labels,
    is_called_for,
    latest_answers,
)
from evaluation.adjudication.models import Adjudication, DecisionState
from evaluation.scoring import consensus_for, has_gold
from evaluation.scoring.consensus.results import Outcome, Resolution


@dataclass(frozen=True)
class ResolvedQuestion:
    """One question on many documents. Each mapping is by document."""

    question: Question
    revision: Revision
    """The newest that has the question. As in gold, its condition holds for older labels too."""
    parts: list[RevisionAnswers]
    decisions: dict[tuple[int, int], tuple[int, Value | None]]
    """The primary key and value of the last decision that wasn't undone, by document and basis."""
    parent: "ResolvedQuestion | None"
    underlying: "ResolvedQuestion | None"
    """The question that it is over."""

    @cached_property
    def bases(self) -> dict[int, int]:
        """The digests of the labels of the documents that have decisions."""
        documents = {document for document, _ in self.decisions}
        return {pk: basis for part in self.parts for pk, basis in part.bases(documents).items()}

    @cached_property
    def voted(self) -> dict[int, Resolution]:
        """The decision on these labels or else the vote, whatever the parent says."""
        found: dict[int, Resolution] = {}
        for part in self.parts:
            found |= consensus_for(part.revision.question(self.question.key)).tally(part.answers)
        for document, basis in self.bases.items():
            if (document, basis) in self.decisions:
                _, value = self.decisions[document, basis]
                outcome = Outcome.DISCARDED if value is None else Outcome.EXPERT
                found[document] = Resolution(outcome, (), value)
        if self.underlying:  # While that is disputed, the page shows how this one's own vote stands.
            under = self.underlying.by_expert
            settled = {
                pk: one
                for pk, one in found.items()
                if pk not in under or under[pk].outcome is not Outcome.UNRESOLVED
            }
            found |= as_over(self.question, settled, under)
        return found

    @cached_property
    def by_majority(self) -> dict[int, Resolution]:
        """As in gold of the strategy `majority`."""
        own = self._under(self.parent.by_majority, self.voted) if self.parent else self.voted
        return as_over(self.question, own, self.underlying.by_majority) if self.underlying else own

    @cached_property
    def by_expert(self) -> dict[int, Resolution]:
        """As in gold of the strategy `expert`: each dispute is unresolved until it is decided."""
        disputed = Resolution(Outcome.UNRESOLVED, ())
        own = {pk: disputed if one.outcome is Outcome.MAJORITY else one for pk, one in self.voted.items()}
        own = self._under(self.parent.by_expert, own) if self.parent else own
        return as_over(self.question, own, self.underlying.by_expert) if self.underlying else own

    def _under(self, parents: dict[int, Resolution], own: dict[int, Resolution]) -> dict[int, Resolution]:
        mine = frozenset[int]().union(*(part.documents for part in self.parts))
        found: dict[int, Resolution] = {}
        for part, question in self._conditions:
            some = {pk: parents[pk] for pk in part.documents & mine if pk in parents}
            found |= as_follow_up(question, part.revision.questions, own, some)
        return found

    @cached_property
    def _conditions(self) -> list[tuple[RevisionAnswers, Question]]:
        """Each part of the parent's answers, with the question's condition in that part's categories."""
        parts = self.parent.parts if self.parent else []
        return [(part, _with_condition_in(part.revision, self.question, self.revision)) for part in parts]

    def on(self, document: int) -> tuple[Question, bool | None]:
        """The question with its condition in the categories of a document's labels, and `is_called_for`."""
        for part, question in self._conditions:
            if self.parent and document in part.documents:
                parent = self.parent.by_expert.get(document)
                return question, is_called_for(question, part.revision.questions, parent)
        return self.question, self.parent is None

    def state_of(self, decision: Adjudication) -> DecisionState:
        document = decision.document_id
        if decision.undone_at:
            return DecisionState.UNDONE
        if self.decisions.get((document, decision.basis), [None])[0] != decision.pk:
            return DecisionState.REPLACED
        if self.bases.get(document) != decision.basis:
            return DecisionState.OTHER_LABELS
        return DecisionState.NOT_ASKED if self.on(document)[1] is False else DecisionState.CURRENT


def _with_condition_in(revision: Revision, follow_up: Question, own: Revision) -> Question:
    """A follow-up of the revision `own`, with a condition that names the categories of another."""
    if revision == own or (condition := follow_up.ask_if) is None:
        return follow_up
    renamed = key_mapping(condition.question, revision, own) if revision.number < own.number else {}
    paths = own.question(condition.question).paths
    asking = tuple(
        category.key
        for category in revision.question(condition.question).categories
        if any(up.key in condition.any_of for up in paths.get(renamed.get(category.key, category.key), ()))
    )
    return replace(follow_up, ask_if=replace(condition, any_of=asking))


def newest_revisions(rounds: Sequence[Round], keys: Collection[str] | None = None) -> dict[str, Revision]:
    """The newest of the rounds' revisions for each question that has gold, with parents before follow-ups.

    With `keys`, only for those questions and the ones that they follow up on or are over.
    """
    newest: dict[str, Revision] = {}
    for revision in sorted({round.revision for round in rounds}, key=lambda revision: -revision.number):
        newest |= {
            key: revision for key, q in revision.questions.items() if key not in newest and has_gold(q)
        }
    wanted = set(newest if keys is None else keys)
    for key, revision in reversed(newest.items()):
        if key in wanted:
            wanted.update(revision.questions[key].depends_on)
    return {key: revision for key, revision in newest.items() if key in wanted}


def resolve(
    project: Project,
    rounds: Sequence[Round],
    *,
    documents: Collection[int] | None = None,
    keys: Collection[str] | None = None,
    unfinished: bool = False,
    blind: bool = False,
) -> dict[str, ResolvedQuestion]:
    """The questions of `newest_revisions`, on these documents or on all.

    With `unfinished`, a document that is short of labels is taken as it is. It can be decided too, which
    counts if its round closes without more. With `blind`, only labels given without a suggestion count.
    """
    newest = newest_revisions(rounds, keys)
    some = {} if documents is None else {"document__in": documents}
    labels = finished_labels(project, rounds).filter(**some)
    every = Label.objects.counted().filter(round__in=rounds, **some)
    if blind:
        labels, every = labels.blind(rounds), every.blind(rounds)
    parts = latest_answers(labels, rounds, newest)
    if unfinished and every.count() > labels.count():
        _add_unfinished(parts, every, rounds)

    live = project.adjudications.not_undone().filter(question_key__in=newest, **some)
    decisions: dict[str, dict[tuple[int, int], tuple[int, Value | None]]] = defaultdict(dict)
    for pk, key, document, basis, value in live.values_list(
        "pk", "question_key", "document", "basis", "value"
    ):
        decisions[key][document, basis] = pk, value
    resolved: dict[str, ResolvedQuestion] = {}
    for key, revision in newest.items():
        question = revision.questions[key]
        parent = resolved[question.ask_if.question] if question.ask_if else None
        resolved[key] = ResolvedQuestion(
            question, revision, parts[key], decisions[key], parent, resolved.get(question.over)
        )
    return resolved


def _add_unfinished(
    finished: Mapping[str, list[RevisionAnswers]], labels: QuerySet[Label], rounds: Sequence[Round]
) -> None:
    for key, parts in latest_answers(labels, rounds, finished).items():
        known = [document for part in finished[key] for document in part.documents]
        for part in parts:
            answers = part.answers.where(~np.isin(part.answers.documents, known))
            finished[key].append(RevisionAnswers(part.revision, answers, part.unanswered.difference(known)))
