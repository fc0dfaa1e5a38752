"""The shares and means that each type of question has over a corpus."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from annotation.question_types import Category, Question, Value
from annotation.question_types.categorical import Categorical, affirmative_of
from annotation.question_types.numeric import Numeric, number_in
from evaluation.scoring.consensus.base import voters
from evaluation.scoring.consensus.results import Votes
from evaluation.stats.caching import cached_property
from evaluation.stats.estimate import Estimate

Q = TypeVar("Q", bound=Question, covariant=True)
Codes = NDArray[np.int64]

QUINTILES = (0.2, 0.4, 0.6, 0.8)


@dataclass(frozen=True)
class Predicted:
    """A model's answer on each document, as a place in `values`, or -1 where it has none."""

    codes: Codes
    values: Sequence[Value]

    @classmethod
    def of(cls, labels: Iterable[Value | None]) -> Self:
        """
        >>> Predicted.of([["a"], None, [], ["a"]])
        Predicted(codes=array([ 0, -1,  1,  0]), values=[['a'], []])
        """
        places: dict[object, int] = {None: -1}
        keys = (tuple(label) if isinstance(label, list) else label for label in labels)
        codes = np.fromiter((places.setdefault(key, len(places) - 1) for key in keys), dtype=np.int64)
        return cls(codes, [list(key) if isinstance(key, tuple) else key for key in places][1:])

    def spread(self, by_value: Sequence[float] | NDArray[np.generic], missing: float) -> NDArray[np.generic]:
        """For each document, its value's entry."""
        return np.append(by_value, missing)[self.codes]


class Quantities(ABC, Generic[Q]):
    """What is estimated for one question: the share of each of its `categories`, and perhaps a mean."""

    rule: ClassVar[str]
    """How a document's labels are combined, as words that follow "by"."""
    strata_by_category: ClassVar[bool] = False
    """Whether a category's estimate has strata of its own: predicted, and not."""

    def __init__(self, question: Q) -> None:
        self.question = question

    @property
    def categories(self) -> tuple[Category, ...]:
        return self.question.all_categories

    @property
    def scale(self) -> tuple[float, float] | None:
        """The least and the greatest `number`, where answers have a mean."""
        return None

    def main_key(self, shares: Mapping[str, Estimate]) -> str:
        """What a finding is about at first: the mean, which has the empty key, or else a category."""
        if self.scale:
            return ""
        keys = [category.key for category in self.question.categories]
        return affirmative_of(keys) or max(keys, key=lambda key: shares[key].value or 0)

    def shares(self, votes: Votes) -> Mapping[str, float]:
        """How much a document with these votes counts for each category, if at all."""
        return {}

    def share_in(self, votes: Votes, keys: Collection[str]) -> float:
        """How much it counts for any of the categories or those under them. Only for a type with some."""
        raise NotImplementedError

    def number(self, votes: Votes) -> float:
        """What a document with these votes adds to the mean. Only for a type with a `scale`."""
        raise NotImplementedError

    @abstractmethod
    def label(self, votes: Votes) -> Value | None:
        """The answer that the votes come to, or `None` for a tie."""

    @abstractmethod
    def strata(self, predicted: Predicted) -> Codes:
        """Each document's stratum for a draw, from 1. Those without a prediction get 0."""

    def _with_parents(self, leaves: Iterable[str]) -> set[str]:
        return {above.key for key in leaves for above in self.question.paths[key]}


class CategoryShares(Quantities[Categorical]):
    rule = "the plurality of its labels, with a tie split evenly"

    def shares(self, votes: Votes) -> Mapping[str, float]:
        """The plurality. Each of t tied categories gets 1/t."""
        winners = self._winners(votes)
        counts = Counter(key for winner in winners for key in self._with_parents([winner]))
        return {key: count / len(winners) for key, count in counts.items()}

    def share_in(self, votes: Votes, keys: Collection[str]) -> float:
        winners = self._winners(votes)
        return sum(not self._with_parents([winner]).isdisjoint(keys) for winner in winners) / len(winners)

    def label(self, votes: Votes) -> str | None:
        first, *tied = self._winners(votes)
        return None if tied else first

    def strata(self, predicted: Predicted) -> Codes:
        positions = [self.question.positions[key] + 1 for key in predicted.values]
        return predicted.spread(positions, 0).astype(np.int64)

    def _winners(self, votes: Votes) -> list[str]:
        counts = Counter[str]()
        for key, count in votes:
            counts[key] += count
        most = max(counts.values())
        return [key for key, count in counts.items() if count == most]


class ScaleShares(CategoryShares):
    @cached_property
    def points(self) -> dict[str, float]:
        """The keys if they are numbers in order, and otherwise 1, 2, 3…"""
        keys = list(self.question.positions)
        numbers = [number for number in map(number_in, keys) if number is not None]
        in_order = len(set(numbers)) == len(keys) and sorted(numbers) in (numbers, numbers[::-1])
        return dict(zip(keys, numbers if in_order else range(1, len(keys) + 1), strict=True))

    @property
    def scale(self) -> tuple[float, float]:
        return min(self.points.values()), max(self.points.values())

    def number(self, votes: Votes) -> float:
        return sum(self.points[key] * share for key, share in self.shares(votes).items())


class SetShares(Quantities[Categorical]):
    rule = "a majority vote on each category, with a tie as a half"
    strata_by_category = True

    def shares(self, votes: Votes) -> Mapping[str, float]:
        """A vote on each category by itself, in which a tie gives a half."""
        counts = Counter(key for keys, count in votes for key in [*self._with_parents(keys)] * count)
        total = voters(votes)
        return {key: _majority(count, total) for key, count in counts.items() if 2 * count >= total}

    def share_in(self, votes: Votes, keys: Collection[str]) -> float:
        having = sum(count for own, count in votes if not self._with_parents(own).isdisjoint(keys))
        return _majority(having, voters(votes))

    def label(self, votes: Votes) -> list[str] | None:
        shares = self.shares(votes)
        leaves = [key for key in self.question.positions if key in shares]
        return None if any(shares[key] < 1 for key in leaves) else leaves

    def strata(self, predicted: Predicted) -> Codes:
        """A set goes with its rarest category, so that rare ones get their turn."""
        positions, sizes = self.question.positions, Counter[str]()
        documents = np.bincount(predicted.codes + 1, minlength=len(predicted.values) + 1)[1:]
        for keys, count in zip(predicted.values, documents.tolist(), strict=True):
            sizes.update(dict.fromkeys(keys, count))
        rarest = [positions[min(keys, key=sizes.__getitem__)] + 2 if keys else 1 for keys in predicted.values]
        return predicted.spread(rarest, 0).astype(np.int64)


def _majority(count: float, total: float) -> float:
    return 1 if 2 * count > total else 0.5 if 2 * count == total else 0


class NumberMean(Quantities[Numeric]):
    rule = "the mean of its labels"

    @property
    def scale(self) -> tuple[float, float]:
        return self.question.min, self.question.max

    def number(self, votes: Votes) -> float:
        return float(sum(number * count for number, count in votes) / voters(votes))

    def label(self, votes: Votes) -> float:
        number = float(f"{self.number(votes):.15g}")
        return int(number) if number.is_integer() else number

    def strata(self, predicted: Predicted) -> Codes:
        """The quintiles of the predictions. Equal ones stay together."""
        numbers = np.array(predicted.values, dtype=float)
        given = numbers[predicted.codes[predicted.codes >= 0]]
        cuts = np.unique(np.quantile(given, QUINTILES, method="lower")) if len(given) else np.empty(0)
        if len(cuts) and cuts[-1] == given.max() and (given < cuts[-1]).any():
            cuts[-1] = given[given < cuts[-1]].max()  # Or the greatest would share a stratum with the next.
        return predicted.spread(np.searchsorted(cuts, numbers) + 1, 0).astype(np.int64)
