"""The strategies, which are the same for every type of question. The vote itself is each type's own."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import ClassVar, Generic, Self, TypeVar

import msgspec
import numpy as np

from annotation.errors import Invalid
from annotation.question_types import Question, Value
from evaluation.scoring.answers import Answers
from evaluation.scoring.consensus.verdicts import ClassSize, Gold, Outcome, Strategy, Verdict, Votes

Q = TypeVar("Q", bound=Question, covariant=True)

ROUNDING = 1e-9


class Consensus(ABC, Generic[Q]):
    strategies: ClassVar[tuple[Strategy, ...]] = (Strategy.MAJORITY, Strategy.EXPERT, Strategy.DISCARD)
    rule: ClassVar[str]
    """What `vote` takes, as words that follow "took"."""
    feature: ClassVar[dict[str, object]]
    """The type of its values, as a Hugging Face dataset card declares it."""

    def __init__(self, question: Q) -> None:
        self.question = question

    @abstractmethod
    def vote(self, votes: Votes) -> tuple[Value, float] | None:
        """The winning answer and the share of the votes behind it, or `None` for a tie."""

    @property
    @abstractmethod
    def classes(self) -> list[str]:
        """The names of the classes by which gold is counted and stratified."""

    @abstractmethod
    def classes_of(self, value: Value) -> list[int]:
        """The positions in `classes` of those that an answer is in: one at least."""

    @property
    @abstractmethod
    def task(self) -> str:
        """What an answer is, as words that follow "labelled with"."""

    def balance(self, values: Iterable[Value]) -> list[ClassSize]:
        """How many of the values are in each class."""
        balance = [ClassSize(name=name, documents=0) for name in self.classes]
        for text, count in Counter(map(msgspec.json.encode, values)).items():
            for position in self.classes_of(msgspec.json.decode(text)):
                balance[position]["documents"] += count
        return balance

    @property
    def tolerance(self) -> float | None:
        """How far apart answers may be and still agree, for a type in which they can be."""
        return None

    def within(self, tolerance: float | None) -> Self:
        """The consensus in which answers this close agree. `None` leaves it to the question."""
        if tolerance:
            raise Invalid("Only numbers have a tolerance.", field="tolerance")
        return self

    def tally(self, answers: Answers) -> dict[int, Verdict]:
        """The plain vote on each document. Documents with the same votes share one verdict."""

        @cache
        def verdict(codes: tuple[int, ...]) -> Verdict:
            return self._verdict(tuple((answers.values[c], n) for c, n in Counter(codes).most_common()))

        order = np.lexsort((answers.codes, answers.documents))
        documents, starts = np.unique(answers.documents[order], return_index=True)
        codes = tuple(answers.codes[order].tolist())
        bounds = pairwise([*starts.tolist(), len(codes)])
        return {d: verdict(codes[a:b]) for d, (a, b) in zip(documents.tolist(), bounds, strict=True)}

    def gold(
        self,
        answers: Answers,
        strategy: Strategy,
        *,
        decisions: Mapping[int, Value | None] | None = None,
        min_labels: int = 1,
        min_share: float = 0,
    ) -> Gold:
        """A verdict on each document that has an answer or a decision.

        `decisions` are the experts', by document, with `None` for "discard". One outranks the votes,
        `min_labels` and `min_share`. A winner with less support than `min_share` is left to an expert.
        """
        if strategy not in self.strategies:
            offered = ", ".join(self.strategies)
            raise Invalid(f"For this type of question, the strategies are {offered}.", field="strategy")
        gold = self._weigh(answers) if strategy is Strategy.DAWID_SKENE else Gold(self.tally(answers))

        distinct = {id(verdict): verdict for verdict in gold.verdicts.values()}
        ruled = {key: _apply(strategy, verdict, min_labels, min_share) for key, verdict in distinct.items()}
        verdicts = {document: ruled[id(verdict)] for document, verdict in gold.verdicts.items()}
        if decisions and strategy is not Strategy.DISCARD:
            for document, value in decisions.items():
                votes = verdicts[document].votes if document in verdicts else ()
                verdicts[document] = Verdict(
                    Outcome.DISCARDED if value is None else Outcome.EXPERT, votes, value
                )
        return replace(gold, verdicts=verdicts)

    def _weigh(self, answers: Answers) -> Gold:
        """For the types that list `dawid_skene` among their strategies."""
        raise NotImplementedError

    def _verdict(self, votes: Votes) -> Verdict:
        if len(votes) == 1:
            value, count = votes[0]
            return Verdict(Outcome.SINGLE if count == 1 else Outcome.UNANIMOUS, votes, value, 1.0)
        winner = self.vote(votes)
        if winner is None:
            return Verdict(Outcome.UNRESOLVED, votes)
        agreed = self.question.agree([value for value, _ in votes])
        return Verdict(Outcome.UNANIMOUS if agreed else Outcome.MAJORITY, votes, *winner)


def voters(votes: Sequence[tuple[Value, int]]) -> int:
    return sum(count for _, count in votes)


def _apply(strategy: Strategy, verdict: Verdict, min_labels: int, min_share: float) -> Verdict:
    if min_labels > 1 and voters(verdict.votes) < min_labels:
        return Verdict(Outcome.TOO_FEW_LABELS, verdict.votes)
    if verdict.outcome in (Outcome.SINGLE, Outcome.UNANIMOUS):
        return verdict
    if strategy is Strategy.DISCARD:
        return Verdict(Outcome.DISPUTED, verdict.votes)
    if strategy is Strategy.EXPERT or (verdict.support or 0) < min_share - ROUNDING:
        return Verdict(Outcome.UNRESOLVED, verdict.votes)
    return verdict
