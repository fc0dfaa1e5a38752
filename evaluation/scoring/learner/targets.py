"""How each type's answers become the numbers that the learner fits, and those become answers again."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import compress
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array

from annotation.question_types import Question, Value
from annotation.question_types.numeric import Numeric
from evaluation.scoring.performance.predictions import Predictions
from evaluation.stats.arrays import Floats
from evaluation.stats.learning.links import Link, Number, OneOfMany, YesOrNo
from evaluation.stats.metrics.resampling import sparse_table


class Targets(ABC):
    link: ClassVar[Link]

    def __init__(self, question: Question, values: Sequence[Value]) -> None:
        self.question, self.values = question, values
        used = {key for value in values for key in question.keys_in(value)}
        self.seen = np.array([category.key in used for category in question.categories], dtype=bool)
        self.keys = [category.key for category in question.categories if category.key in used]
        """Only categories with an example are learnt."""

    def table(self) -> csr_array:
        """Documents × targets. By default, whether the answer has each of the `keys`."""
        places = {key: place for place, key in enumerate(self.keys)}
        chosen = [self.question.keys_in(value) for value in self.values]
        rows = np.repeat(np.arange(len(chosen)), [len(keys) for keys in chosen])
        columns = [places[key] for keys in chosen for key in keys]
        return sparse_table(rows, columns, (len(chosen), len(places)))

    @abstractmethod
    def predictions(self, expected: Floats) -> Predictions:
        """From what the link expects of each target."""

    def _scores(self, of_keys: Floats) -> Floats:
        scores = np.zeros((len(of_keys), len(self.seen)))
        scores[:, self.seen] = of_keys
        return scores


class CategoryTargets(Targets):
    link = OneOfMany()

    def predictions(self, expected: Floats) -> Predictions:
        return Predictions([self.keys[place] for place in expected.argmax(axis=1)], self._scores(expected))


class SetTargets(Targets):
    link = YesOrNo()

    def predictions(self, expected: Floats) -> Predictions:
        labels = [sorted(compress(self.keys, row)) for row in (expected > 0.5).tolist()]
        return Predictions(labels, self._scores(expected))


class ScaleTargets(Targets):
    """For each point but the last, whether the answer lies above it. The prediction is the median."""

    link = YesOrNo()

    def table(self) -> csr_array:
        points = super().table().argmax(axis=1)
        return csr_array(np.greater.outer(points, np.arange(len(self.keys) - 1)))

    def predictions(self, expected: Floats) -> Predictions:
        above = -np.sort(-expected, axis=1)
        labels = [self.keys[place] for place in (above > 0.5).sum(axis=1)]
        return Predictions(labels, self._scores(np.abs(np.diff(above, axis=1, prepend=1, append=0))))


class NumberTargets(Targets):
    link = Number()

    def __init__(self, question: Question, values: Sequence[float]) -> None:
        super().__init__(question, values)
        self.numbers = np.array(values, dtype=float)
        self.mean, self.unit = self.numbers.mean(), self.numbers.std() or 1

    def table(self) -> csr_array:
        return csr_array((self.numbers[:, None] - self.mean) / self.unit)

    def predictions(self, expected: Floats) -> Predictions:
        assert isinstance(self.question, Numeric)
        digits = 4 - int(np.floor(np.log10(self.unit)))
        numbers = (self.mean + self.unit * expected[:, 0]).round(digits)
        return Predictions(numbers.clip(self.question.min, self.question.max).tolist())
