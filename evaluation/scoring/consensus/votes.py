"""The vote of each question type. A tie is never broken."""

import math
from abc import abstractmethod
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from typing import Any, Self

import numpy as np

from annotation.errors import Invalid, TooLarge
from annotation.question_types import Value
from annotation.question_types.categorical import Categorical
from annotation.question_types.numeric import Numeric
from annotation.question_types.spans import Span, in_order
from evaluation.scoring.answers import Answers
from evaluation.scoring.consensus.base import ROUNDING, Consensus, voters
from evaluation.scoring.consensus.results import (
    AMONG_LABELS,
    ConsensusResult,
    Outcome,
    Reliability,
    Resolution,
    Strategy,
    Votes,
)
from evaluation.stats.arrays import Ints
from evaluation.stats.caching import cached_property
from evaluation.stats.dawid_skene import TIED, DawidSkeneFit, dawid_skene

MOST_PROBABILITIES = 20_000_000
"""Dawid–Skene holds a few arrays of this many numbers at once, and a worker has a gigabyte."""
MOST_RANGES = 10


class Plurality(Consensus[Categorical]):
    strategies = tuple(Strategy)
    rule = "the category with the most votes"
    feature = {"dtype": "string"}

    def vote(self, votes: Votes) -> tuple[str, float] | None:
        (key, count), *others = votes
        return None if others and others[0][1] == count else (key, count / voters(votes))

    @property
    def task(self) -> str:
        return f"one of {len(self.classes)} categories"

    @property
    def classes(self) -> list[str]:
        return [category.name for category in self.question.categories]

    def classes_of(self, value: str) -> list[int]:
        return [self.question.positions[value]]

    def _dawid_skene(self, answers: Answers, tally: dict[int, Resolution]) -> ConsensusResult:
        """The weighted vote. It settles disputes only, and never overrules labels that agree."""
        resolutions = dict(tally)
        if not resolutions:
            return ConsensusResult(resolutions)
        keys = list(self.question.positions)
        _, documents = np.unique(answers.documents, return_inverse=True)
        people, annotators, sizes = np.unique(answers.annotators, return_inverse=True, return_counts=True)
        if max(len(resolutions), min(len(answers), len(people) * len(keys))) * len(keys) > MOST_PROBABILITIES:
            raise TooLarge(f"{len(keys):,} categories are too many for Dawid–Skene on this many labels.")
        positions = np.array([self.question.positions.get(key, -1) for key in answers.values])
        fit = self._fit(documents, annotators, positions[answers.codes])

        best = fit.posterior.max(axis=1)
        tied = (fit.posterior > best[:, None] - TIED).sum(axis=1) > 1
        winners = zip(fit.winners.tolist(), best.tolist(), tied.tolist(), strict=True)
        for (document, voted), (winner, probability, tie) in zip(resolutions.items(), winners, strict=True):
            if tie and len(voted.votes) > 1:
                resolutions[document] = Resolution(Outcome.UNRESOLVED, voted.votes)
            elif len(voted.votes) > 1:
                resolutions[document] = Resolution(
                    Outcome.DAWID_SKENE, voted.votes, keys[winner], probability
                )
        reliability = map(Reliability, people.tolist(), sizes.tolist(), fit.reliability.tolist())
        return ConsensusResult(resolutions, tuple(reliability), (AMONG_LABELS,) if fit.among_labels else ())

    def _fit(self, documents: Ints, annotators: Ints, labels: Ints) -> DawidSkeneFit:
        return dawid_skene(documents, annotators, labels, categories=len(self.question.positions))


class PreferenceVote(Plurality):
    rule = "the answer with the most votes"
    value_note = (
        "`a` and `b` mean the first and the second of a row's replies, on whichever side they were shown."
    )

    @property
    def task(self) -> str:
        return "the better of two replies, or a tie"

    def _fit(self, documents: Ints, annotators: Ints, labels: Ints) -> DawidSkeneFit:
        """Annotators can't tell `a` from `b`, so a habit of choosing one would be noise, and tilt the gold.

        Fitting each pair in both orders leaves the model no such habit to learn.
        """
        positions, size = self.question.positions, documents.max() + 1
        mirror = np.array([positions[self.question.mirrored(key)] for key in positions])
        fit = super()._fit(
            np.concatenate([documents, documents + size]),
            np.tile(annotators, 2),
            np.concatenate([labels, mirror[labels]]),
        )
        return replace(fit, candidates=fit.candidates[:size], posterior=fit.posterior[:size])


class Median(Plurality):
    rule = "the median"

    @property
    def task(self) -> str:
        return f"a point on an ordered scale of {len(self.classes)}"

    def vote(self, votes: Votes) -> tuple[str, float] | None:
        keys = sorted(_each_vote(votes), key=self.question.positions.__getitem__)
        low, high = keys[(len(keys) - 1) // 2], keys[len(keys) // 2]
        return (low, keys.count(low) / len(keys)) if low == high else None


class Mean(Consensus[Numeric]):
    rule = "the mean"
    feature = {"dtype": "float64"}

    @property
    def task(self) -> str:
        return f"a number from {self.question.min:g} to {self.question.max:g}"

    @property
    def tolerance(self) -> float:
        return self.question.tolerance

    def with_tolerance(self, tolerance: float | None) -> Self:
        if tolerance is None:
            return self
        try:
            return type(self)(replace(self.question, tolerance=tolerance))
        except Invalid as error:
            raise Invalid(str(error), field="tolerance") from None

    def vote(self, votes: Votes) -> tuple[float, float]:
        """The support is the largest share of the numbers that agree with each other."""
        numbers = sorted(_each_vote(votes))
        reach = self.question.tolerance + ROUNDING
        agreeing = max(bisect_right(numbers, number + reach) - i for i, number in enumerate(numbers))
        mean = float(f"{math.fsum(numbers) / len(numbers):.15g}")  # 0.15, and not 0.15000000000000002
        return self.question.clean(min(max(mean, numbers[0]), numbers[-1]), None), agreeing / len(numbers)

    @cached_property
    def _cuts(self) -> list[float]:
        """Round numbers that cut the scale into ranges."""
        low, high = self.question.min, self.question.max
        unit = 10.0 ** math.floor(math.log10((high - low) / MOST_RANGES))
        width = next(unit * n for n in (1, 2, 5, 10, 20) if (high - low) / (unit * n) <= MOST_RANGES)
        cuts = (float(f"{n * width:.15g}") for n in range(math.floor(low / width), math.ceil(high / width)))
        return [cut for cut in cuts if low < cut < high]

    @property
    def classes(self) -> list[str]:
        *ranges, last = pairwise(
            f"{edge:.15g}" for edge in (self.question.min, *self._cuts, self.question.max)
        )
        return [*(f"{low} to under {high}" for low, high in ranges), " to ".join(last)]

    def classes_of(self, value: float) -> list[int]:
        return [bisect_right(self._cuts, value)]


class ItemVote(Consensus[Categorical]):
    """A separate vote on each item of a set. The support is that of the closest vote."""

    empty_class: str
    """The name of the class of the empty set."""

    @abstractmethod
    def items(self, value: Value) -> set[Any]: ...

    @abstractmethod
    def value_of(self, items: Iterable[Any]) -> Value: ...

    def vote(self, votes: Votes) -> tuple[Value, float] | None:
        total = voters(votes)
        chosen = Counter(item for value in _each_vote(votes) for item in self.items(value))
        closest = min((max(count, total - count) for count in chosen.values()), default=total)
        if 2 * closest == total:
            return None
        return self.value_of(item for item, count in chosen.items() if 2 * count > total), closest / total

    @property
    def classes(self) -> list[str]:
        return [*(category.name for category in self.question.categories), self.empty_class]

    def classes_of(self, value: Value) -> list[int]:
        positions = self.question.positions
        return sorted({positions[key] for key in self.question.keys_in(value)}) or [len(positions)]


class CategoryVote(ItemVote):
    rule = "each category that more than half of the annotators chose"
    feature = {"sequence": "string"}
    empty_class = "None of these"
    task = "any number of categories"

    @property
    def indicators(self) -> list[str]:
        return list(self.question.positions)

    def items(self, value: list[str]) -> set[str]:
        return set(value)

    def value_of(self, items: Iterable[str]) -> list[str]:
        return sorted(items)


class SpanVote(ItemVote):
    rule = "each span that more than half of the annotators marked with the same boundaries and category"
    feature = {
        "list": [
            {"name": "start", "dtype": "int64"},
            {"name": "end", "dtype": "int64"},
            {"name": "category", "dtype": "string"},
        ]
    }
    value_note = (
        "A span is `text[start:end]` in Python: offsets count Unicode code points from 0, without the end."
    )
    empty_class = "No spans"
    task = "spans of text, each in a category"

    def items(self, value: list[Span]) -> set[tuple[int, int, str]]:
        return {(span["start"], span["end"], span["category"]) for span in value}

    def value_of(self, items: Iterable[tuple[int, int, str]]) -> list[Span]:
        return in_order(items)


def _each_vote(votes: Votes) -> list[Value]:
    return [value for value, count in votes for _ in range(count)]
