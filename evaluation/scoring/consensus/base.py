"""The strategies for building gold. They are the same for every question type, which supplies the vote."""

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
from evaluation.scoring.consensus.results import (
    ClassSize,
    ConsensusResult,
    Outcome,
    Resolution,
    Strategy,
    Votes,
)

Q = TypeVar("Q", bound=Question, covariant=True)

ROUNDING = 1e-9


class Consensus(ABC, Generic[Q]):
    """How the answers to one question become gold. `votes.py` has a subclass for each type."""

    strategies: ClassVar[tuple[Strategy, ...]] = (Strategy.MAJORITY, Strategy.EXPERT, Strategy.DISCARD)
    rule: ClassVar[str]
    """What `vote` takes, as words that follow "took"."""
    feature: ClassVar[dict[str, object]]
    """The type of its values, as a Hugging Face dataset card declares it."""
    value_note: ClassVar[str] = ""
    """What a dataset card must add, for a reader to understand the values."""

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
        """The classes of an answer, as positions in `classes`. There is at least one."""

    @property
    @abstractmethod
    def task(self) -> str:
        """What an answer is, as words that follow "labelled with"."""

    @property
    def indicators(self) -> list[str]:
        """Where an answer is a set of keys, all those it may hold. A table has a 0/1 column for each."""
        return []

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

    def with_tolerance(self, tolerance: float | None) -> Self:
        """A copy in which answers this close agree. `None` keeps the question's own tolerance."""
        if tolerance:
            raise Invalid("Only numbers have a tolerance.", field="tolerance")
        return self

    def tally(self, answers: Answers) -> dict[int, Resolution]:
        """The plain vote on each document. Documents with the same votes share one resolution."""

        @cache
        def resolve(codes: tuple[int, ...]) -> Resolution:
            return self._resolve(tuple((answers.values[c], n) for c, n in Counter(codes).most_common()))

        order = np.lexsort((answers.codes, answers.documents))
        documents, starts = np.unique(answers.documents[order], return_index=True)
        codes = tuple(answers.codes[order].tolist())
        bounds = pairwise([*starts.tolist(), len(codes)])
        return {d: resolve(codes[a:b]) for d, (a, b) in zip(documents.tolist(), bounds, strict=True)}

    def gold(
        self,
        answers: Answers,
        strategy: Strategy,
        *,
        decisions: Mapping[int, Value | None] | None = None,
        min_labels: int = 1,
        min_share: float = 0,
        tally: dict[int, Resolution] | None = None,
    ) -> ConsensusResult:
        """The resolution of each document that has an answer or a decision.

        `decisions` are the experts', by document, with `None` for "discard". One outranks the votes,
        `min_labels` and `min_share`. A winner with less support than `min_share` is left to an expert.
        Give the answers' `tally` to share it between strategies.
        """
        if strategy not in self.strategies:
            offered = ", ".join(self.strategies)
            raise Invalid(f"For this type of question, the strategies are {offered}.", field="strategy")
        tally = tally or self.tally(answers)
        gold = (
            self._dawid_skene(answers, tally) if strategy is Strategy.DAWID_SKENE else ConsensusResult(tally)
        )

        # Most documents share their resolution with others, so the strategy is applied once to each object.
        distinct = {id(voted): voted for voted in gold.resolutions.values()}
        applied = {key: _apply(strategy, voted, min_labels, min_share) for key, voted in distinct.items()}
        resolutions = {document: applied[id(voted)] for document, voted in gold.resolutions.items()}
        if decisions and strategy is not Strategy.DISCARD:
            for document, value in decisions.items():
                votes = resolutions[document].votes if document in resolutions else ()
                outcome = Outcome.DISCARDED if value is None else Outcome.EXPERT
                resolutions[document] = Resolution(outcome, votes, value)
        return replace(gold, resolutions=resolutions)

    def _dawid_skene(self, answers: Answers, tally: dict[int, Resolution]) -> ConsensusResult:
        """The weighted vote. Only for the types that list `dawid_skene` among their strategies."""
        raise NotImplementedError

    def _resolve(self, votes: Votes) -> Resolution:
        if len(votes) == 1:
            value, count = votes[0]
            return Resolution(Outcome.SINGLE if count == 1 else Outcome.UNANIMOUS, votes, value, 1.0)
        winner = self.vote(votes)
        if winner is None:
            return Resolution(Outcome.UNRESOLVED, votes)
        agreed = self.question.agree([value for value, _ in votes])
        return Resolution(Outcome.UNANIMOUS if agreed else Outcome.MAJORITY, votes, *winner)


def voters(votes: Sequence[tuple[Value, int]]) -> int:
    return sum(count for _, count in votes)


def _apply(strategy: Strategy, resolution: Resolution, min_labels: int, min_share: float) -> Resolution:
    """The result of a vote, after the strategy and the recipe's thresholds."""
    if min_labels > 1 and voters(resolution.votes) < min_labels:
        return Resolution(Outcome.TOO_FEW_LABELS, resolution.votes)
    if resolution.outcome in (Outcome.SINGLE, Outcome.UNANIMOUS):
        return resolution
    if strategy is Strategy.DISCARD:
        return Resolution(Outcome.DISPUTED, resolution.votes)
    if strategy is Strategy.EXPERT or (resolution.support or 0) < min_share - ROUNDING:
        return Resolution(Outcome.UNRESOLVED, resolution.votes)
    return resolution
