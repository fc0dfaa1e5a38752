"""Scoring where an answer is a number."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from annotation.question_types import Question
from annotation.question_types.numeric import LARGEST, Numeric
from evaluation.scoring.performance.base import Performance
from evaluation.scoring.performance.predictions import Predictions
from evaluation.scoring.performance.results import Scorecard
from evaluation.stats.arrays import Floats
from evaluation.stats.metrics.family import MetricFamily
from evaluation.stats.metrics.numbers import Pearson, RegressionErrors, Spearman
from evaluation.stats.metrics.resampling import SEED

MOST_POINTS = 2_000
DECIMALS = 12


class Regression(Performance):
    names = ("rmse", "mae", "mse", "pearson", "spearman")
    baseline_name = "Mean"

    def prediction_question(self, *, beyond_scale: bool) -> Question:
        """A number off the scale is often a mistake of units, but a linear model may give one."""
        if beyond_scale:
            return Numeric(key=self.question.key, min=1 - LARGEST, max=LARGEST - 1)
        return self.question

    def families(
        self, gold: Sequence[float], runs: Sequence[Predictions], beta: float | None
    ) -> Iterator[MetricFamily]:
        truth = np.array(gold, dtype=float)
        predicted = np.array([self._numbers(gold, run.labels) for run in runs])
        yield RegressionErrors(truth, predicted)
        yield Pearson(truth, predicted)
        yield Spearman(truth, predicted)

    def _numbers(self, gold: Sequence[float], labels: Sequence[float | None]) -> Floats:
        """The predictions. None counts as the end of the scale that is furthest from gold."""
        assert isinstance(self.question, Numeric)
        low, high, predicted = self.question.min, self.question.max, np.array(labels, dtype=float)
        return np.where(np.isnan(predicted), np.where(2 * np.array(gold) < low + high, high, low), predicted)

    def with_plots(
        self, card: Scorecard, gold: Sequence[float], run: Predictions, families: list[MetricFamily]
    ) -> Scorecard:
        shown = np.random.default_rng(SEED).permutation(run.answered)[:MOST_POINTS].tolist()
        return replace(card, points=[(float(gold[place]), float(run.labels[place])) for place in shown])

    def baseline(self, gold: Sequence[float]) -> Predictions:
        return Predictions([fmean(gold)] * len(gold))

    def losses(self, gold: Sequence[float], labels: Sequence[float]) -> Floats:
        """The absolute errors. They are rounded, or 0.3 would be closer to 0.2 than 0.1 is."""
        pairs = zip(gold, self._numbers(gold, labels).tolist(), strict=True)
        return np.array([round(abs(a - b), DECIMALS) for a, b in pairs], dtype=float)

    def references(self, answers: Sequence[float]) -> list[float]:
        return [fmean(answers)]

    def closeness(self, label: float, answers: Sequence[float]) -> float:
        return -math.sqrt(fmean((answer - label) ** 2 for answer in answers))
