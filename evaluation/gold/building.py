"""Loads the labels and decisions that a recipe selects, and resolves each document. Stores nothing."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec
import numpy as np
from django.db.models import Exists, Max, OuterRef

from annotation.errors import Conflict, Invalid, quote
from annotation.guidelines.models import Revision
from annotation.guidelines.queries import AnswerMapping, prerequisites
from annotation.labels.models import Label
from annotation.projects.models import Member, Project
from annotation.projects.services import members_named
from annotation.question_types import Question, Value
from annotation.rounds.blindness import check_rounds
from annotation.rounds.models import Round
from annotation.rounds.sampling import was_least_sure
from annotation.web.components import counted
from evaluation.adjudication.latest_answers import (
    RevisionAnswers,
    answering,
    as_follow_up,
    as_over,
    finished_labels,
    is_called_for,
    latest_answers,
    withdrawn,
)
from evaluation.adjudication.queries import chosen_rounds
from evaluation.agreement.queries import rounds_asking
from evaluation.gold.queries import assisted_in, document_count, voidings_in
from evaluation.gold.recipes import STRATEGY_NAMES, Recipe
from evaluation.scoring import consensus_for, has_gold
from evaluation.scoring.answers import Answers
from evaluation.scoring.consensus.base import Consensus
from evaluation.scoring.consensus.results import ConsensusResult, Outcome, Resolution, Strategy
from evaluation.stats.caching import cached_property

Decisions = Mapping[tuple[int, int], Value | None]
"""The experts' values, by document and basis. `None` is a decision to discard."""

FEW_LABELS = 20
LEAST_SURE = (
    "Round {} has the documents that a model was least sure of, so this gold is no random sample. Its shares "
    "aren’t those of the corpus, and models will tend to score lower on it."
)
LEFT_OUT = {outcome: Resolution(outcome, ()) for outcome in Outcome}


def check_recipe(lead: Member, recipe: Recipe) -> list[Round]:
    """The recipe's rounds, if it can work and the lead isn't blind to them."""
    check_rounds(lead, recipe.rounds)
    rounds, _, _ = _resolve(lead.project, recipe)
    return rounds


def _resolve(project: Project, recipe: Recipe) -> tuple[list[Round], Revision, list[int]]:
    """The recipe's rounds, the revision that its gold is in, and the annotators that it leaves out."""
    if recipe.question:
        rounds = rounds_asking(project, recipe.question, recipe.rounds)
    else:
        rounds = chosen_rounds(project, recipe.rounds)
    newest = max(round.revision.number for round in rounds)
    revision = project.revisions.filter(number=recipe.revision or newest, number__gte=newest).first()
    if revision is None or (recipe.question and recipe.question not in revision.questions):
        raise Invalid(f"Choose revision {newest}, or a later one that has this question.", field="revision")
    if recipe.question:
        consensus_for(revision.question(recipe.question))  # It refuses a type that has no gold.
    named = members_named(project, recipe.leave_out) if recipe.leave_out else {}
    if unknown := [name for name, member in named.items() if member.pk is None]:
        raise Invalid(f"Not among the members: {', '.join(map(quote, unknown))}.", field="leave_out")
    return rounds, revision, [member.pk for member in named.values()]


@dataclass(frozen=True)
class GoldInputs:
    """The labels and decisions that count for one question, all in the categories of one revision."""

    recipe: Recipe
    """With its defaults filled in."""
    revision: Revision
    consensus: Consensus[Any]
    answers: Answers
    decisions: dict[int, Value | None]
    documents: frozenset[int]
    """Those that get an outcome. A follow-up's are all that were labelled, whether it was asked or not."""
    left_out_only: set[int]
    """The documents that only annotators who are left out have labelled."""
    withdrawn: int
    """How many labelled documents are withdrawn."""
    notes: list[str]
    last_label: int
    """The primary key of the newest label at the time."""
    voidings: list[int]
    """Those that held in its rounds."""
    assisted: set[int]
    not_blind: set[int]
    """The `assisted` documents, and the others that are outside a round's blind share."""
    parent: "GoldInputs | None"
    """Those of the question that a follow-up depends on."""
    underlying: "GoldInputs | None"
    """Those of the question that it is over."""
    _golds: dict[Strategy, ConsensusResult] = field(default_factory=dict)

    @classmethod
    def load(cls, project: Project, recipe: Recipe) -> "GoldInputs":
        return cls.load_all(project, recipe)[-1]

    @classmethod
    def load_all(cls, project: Project, recipe: Recipe) -> list["GoldInputs"]:
        """The inputs of the recipe's question, after those it depends on. Without one, of all with gold."""
        last_label = Label.objects.aggregate(last=Max("pk", default=0))["last"]
        rounds, revision, left_out = _resolve(project, recipe)
        voidings, (assisted, not_blind) = voidings_in(rounds), assisted_in(rounds)
        if recipe.question:
            questions = prerequisites(revision, recipe.question)
        else:
            questions = list(filter(has_gold, revision.questions.values()))
        keys = [question.key for question in questions]
        parts = latest_answers(finished_labels(project, rounds), rounds, keys)
        total = document_count(project) - withdrawn(project).count()
        loaded: dict[str, GoldInputs] = {}
        for question in questions:
            key, consensus = question.key, consensus_for(question)
            if key == recipe.question or consensus.tolerance is not None:
                consensus = consensus.with_tolerance(recipe.tolerance)
            asking = [round for round in rounds if key in round.revision.questions]
            live = project.adjudications.not_undone().filter(question_key=key)
            made = {(pk, basis): value for pk, basis, value in live.values_list("document", "basis", "value")}
            answers, decisions, left_out_only = _in_revision(revision, key, parts[key], made, left_out)
            labelled = Label.objects.counted().filter(
                answering(key), round__in=asking, document=OuterRef("pk")
            )
            loaded[key] = cls(
                recipe=replace(
                    recipe,
                    question=key,
                    rounds=[round.number for round in asking if round.number],
                    revision=revision.number,
                    tolerance=consensus.tolerance,
                ),
                revision=revision,
                consensus=consensus,
                answers=answers,
                decisions=decisions,
                documents=frozenset().union(*(part.documents for part in parts[key])),
                left_out_only=left_out_only,
                withdrawn=withdrawn(project).filter(Exists(labelled)).count(),
                notes=[
                    *_coverage_notes(total, parts[key]),
                    *_decision_notes(parts[key], made, decisions),
                    *_underlying_notes(question),
                    *(LEAST_SURE.format(round.number) for round in asking if was_least_sure(round)),
                ],
                last_label=last_label,
                voidings=voidings,
                assisted=assisted,
                not_blind=not_blind,
                parent=loaded[question.ask_if.question] if question.ask_if else None,
                underlying=loaded.get(question.over),
            )
        return list(loaded.values())

    @property
    def question(self) -> Question:
        return self.revision.question(self.recipe.question)

    @property
    def strategies(self) -> list[Strategy]:
        """Those that suit its type, or that of a question which it depends on."""
        above = [one for other in (self.parent, self.underlying) if other for one in other.strategies]
        return [one for one in Strategy if one in self.consensus.strategies or one in above]

    def suited(self, strategy: Strategy) -> Strategy:
        """The strategy, or the plain vote where it doesn't suit."""
        return strategy if strategy in self.strategies else Strategy.MAJORITY

    @cached_property
    def _tally(self) -> dict[int, Resolution]:
        return self.consensus.tally(self.answers)

    def gold(self, strategy: Strategy) -> ConsensusResult:
        """The resolution of each of the `documents`."""
        if strategy not in self._golds:
            for_parent_only = strategy in self.strategies and strategy not in self.consensus.strategies
            voted = self.consensus.gold(
                self.answers,
                Strategy.MAJORITY if for_parent_only else strategy,
                decisions=self.decisions,
                min_labels=self.recipe.min_labels,
                min_share=self.recipe.min_share,
                tally=self._tally,
            )
            resolutions = voted.resolutions
            for document in self.left_out_only - resolutions.keys():
                resolutions[document] = LEFT_OUT[Outcome.TOO_FEW_LABELS]
            if self.parent:
                parents = self.parent.gold(self.parent.suited(strategy)).resolutions
                resolutions = self._as_follow_up(resolutions, parents)
            if self.underlying:
                underlying = self.underlying.gold(self.underlying.suited(strategy)).resolutions
                resolutions = as_over(self.question, resolutions, underlying)
            self._golds[strategy] = replace(voted, resolutions=resolutions)
        return self._golds[strategy]

    def _as_follow_up(
        self, own: Mapping[int, Resolution], parents: Mapping[int, Resolution]
    ) -> dict[int, Resolution]:
        """Applies the rule for follow-ups, and says why each document that it leaves out has no gold."""
        question, questions = self.question, self.revision.questions
        covered = {document: parents[document] for document in self.documents if document in parents}
        asked = as_follow_up(question, questions, own, covered)
        reasons: dict[int, Resolution] = {}  # By the identity of the parent, which most documents share.

        def left_out(document: int) -> Resolution:
            if (parent := parents.get(document)) is None:
                # If it has votes, they were given before it depended on a question that has none here.
                return LEFT_OUT[Outcome.TOO_FEW_LABELS if document in own else Outcome.NOT_ASKED]
            if id(parent) not in reasons:
                if is_called_for(question, questions, parent):
                    outcome = Outcome.UNANSWERED
                elif parent.value is not None or parent.outcome is Outcome.UNANSWERED:
                    outcome = Outcome.NOT_ASKED
                else:
                    outcome = parent.outcome
                reasons[id(parent)] = LEFT_OUT[outcome]
            return reasons[id(parent)]

        return {document: asked.get(document) or left_out(document) for document in sorted(self.documents)}

    def outcomes(self, gold: ConsensusResult) -> dict[str, int]:
        outcomes = Counter[str](resolution.outcome for resolution in gold.resolutions.values())
        outcomes[Outcome.WITHDRAWN] = self.withdrawn
        return {outcome: count for outcome, count in outcomes.items() if count}

    def strategy_notes(self, strategy: Strategy) -> list[str]:
        if strategy not in self.consensus.strategies:
            return [f"{STRATEGY_NAMES[strategy]} suits only some types. For the others the vote is plain."]
        gold = self.gold(strategy)
        notes = list(gold.notes)
        if gold.reliability and np.median([one.labels for one in gold.reliability]) < FEW_LABELS:
            notes.append(
                f"Most annotators have under {FEW_LABELS} labels, too few to tell how reliable they are. "
                "The plain vote is safer."
            )
        return notes


def _in_revision(
    revision: Revision, key: str, parts: Sequence[RevisionAnswers], made: Decisions, left_out: list[int]
) -> tuple[Answers, dict[int, Value | None], set[int]]:
    """The `answers`, `decisions` and `left_out_only` of `GoldInputs`."""
    decisions: dict[int, Value | None] = {}
    voting, left_out_only = [], set[int]()
    for part in parts:
        to_revision = RevisionMapper(key, part.revision, revision)
        # Decisions are matched first: leaving an annotator out doesn't undo an expert's work.
        for document, value in part.standing(made).items():
            decisions[document] = None if value is None else to_revision(value)
        answers = part.answers.where(~np.isin(part.answers.annotators, left_out))
        if left_out:
            left_out_only.update(np.setdiff1d(part.answers.documents, answers.documents).tolist())
        used = np.unique(answers.codes).tolist()
        voting.append((answers, {code: to_revision(answers.values[code]) for code in used}))
    return _merged(voting), decisions, left_out_only


def _coverage_notes(total: int, parts: Sequence[RevisionAnswers]) -> Iterator[str]:
    """Notes on documents without labels, or with labels only under an older revision."""
    sizes = [len(part.documents) for part in parts]
    if older := sum(sizes[1:]):
        yield (
            f"The labels of {counted(older, 'document')} were given before revision "
            f"{parts[0].revision.number}, and may not follow it."
        )
    if parts and total > sum(sizes):
        yield f"These rounds don't cover {total - sum(sizes):,} of the project's {total:,} documents."


def _decision_notes(parts: Sequence[RevisionAnswers], made: Decisions, kept: Iterable[int]) -> Iterator[str]:
    """A note on the decisions that were made on other labels, if there are any."""
    others = list({document for document, _ in made}.difference(kept))
    if ignored := sum(int(np.isin(others, part.answers.documents).sum()) for part in parts):
        yield (
            f"Experts decided {counted(ignored, 'document')} on other labels than these rounds now have, "
            "so those decisions don't count."
        )


def _underlying_notes(question: Question) -> Iterator[str]:
    if question.underlying:
        yield (
            f"A document has gold for {quote(question.name)} only once {quote(question.underlying.name)} is "
            "settled too, with all that this one needs of it."
        )


class RevisionMapper:
    """Maps a value of one revision to a newer one. Raises `Conflict` if it has no equivalent there."""

    def __init__(self, question_key: str, old: Revision, new: Revision) -> None:
        self.old, self.new = old, new
        self.question: Question = new.question(question_key)
        self.mapping = AnswerMapping(question_key, old, new)

    def __call__(self, value: Value) -> Value:
        if self.old == self.new:
            return value
        if retired := self.mapping.retired(value):
            question, key = retired[0]
            raise Conflict(
                f"Labels under revision {self.old.number} use the category {quote(key)} of "
                f"{quote(self.new.question(question.key).name)}, which is retired in revision "
                f"{self.new.number}. Merge it into another in a new revision and build in that one, label "
                "those documents again, or leave out the older rounds."
            )
        try:
            return self.question.clean(self.mapping(value), None)
        except Invalid as error:
            raise Conflict(
                f"A label under revision {self.old.number} doesn't fit revision {self.new.number}: {error}"
            ) from None


def _merged(parts: Sequence[tuple[Answers, Mapping[int, Value]]]) -> Answers:
    """The parts as one `Answers`. Each comes with the new value for every code that it uses."""
    known: dict[bytes, int] = {}
    columns = [np.empty((3, 0), dtype=np.int64)]
    for answers, values in parts:
        recode = np.zeros(len(answers.values), dtype=np.int64)
        for code, value in values.items():
            recode[code] = known.setdefault(msgspec.json.encode(value, order="sorted"), len(known))
        columns.append(np.stack([answers.documents, answers.annotators, recode[answers.codes]]))
    documents, annotators, codes = np.concatenate(columns, axis=1)
    return Answers(documents, annotators, codes, [msgspec.json.decode(text) for text in known])
