"""Scoring where an answer is one category."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import median_high, median_low

import numpy as np

from annotation.errors import quote
from annotation.question_types.categorical import affirmative_of
from evaluation.scoring.performance.base import Performance
from evaluation.scoring.performance.clusters import Clustering, confusion
from evaluation.scoring.performance.curves import with_curves
from evaluation.scoring.performance.metrics import OF_SCORES, averaged
from evaluation.scoring.performance.predictions import Predictions, stacked_scores
from evaluation.scoring.performance.results import Scorecard
from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.caching import cached_property
from evaluation.stats.metrics.family import MetricFamily
from evaluation.stats.metrics.labels import LabelCounts, OrdinalMetrics
from evaluation.stats.metrics.means import Accuracy
from evaluation.stats.metrics.scores import RankingMetrics, label_losses

SUM_TOLERANCE = 0.02
"""Lets through probabilities that were rounded for the file."""


class Classification(Performance):
    names = (
        "macro_f1",
        "accuracy",
        "macro_precision",
        "macro_recall",
        "balanced_accuracy",
        *averaged("micro", "weighted"),
        *OF_SCORES,
    )
    takes_scores = True

    @property
    def positive(self) -> str | None:
        """Of two categories, the one whose key alone isn't negative, and otherwise the rarer in gold."""
        if len(self.keys) != 2:
            return None
        if affirmative := affirmative_of(self.keys):
            return affirmative
        first_is_rarer = bool(self.class_sizes) and self.class_sizes[0] < self.class_sizes[1]
        return self.keys[0] if first_is_rarer else self.keys[1]

    @property
    def ranked(self) -> slice:
        """The categories that ROC-AUC and average precision are of: all, or the positive one of two."""
        if self.positive is None:
            return slice(None)
        return slice(self.positions[self.positive], self.positions[self.positive] + 1)

    @property
    def blind_score(self) -> float:
        return 1 / len(self.keys)

    @cached_property
    def _codes(self) -> dict[str | None, int]:
        return {key: code for code, key in enumerate([*self.keys, None])}

    def codes(self, labels: Sequence[str | None]) -> Ints:
        """The categories' places. No prediction gets the next one, which gold never has."""
        return np.fromiter(map(self._codes.__getitem__, labels), dtype=np.int64, count=len(labels))

    def complete_scores(self, scores: Floats) -> tuple[Floats, Mapping[int, str]]:
        if len(self.keys) == 2:
            scores = np.where(np.isnan(scores), 1 - scores[:, ::-1], scores)
        scores = np.nan_to_num(scores)
        sums = scores.sum(axis=1)
        wrong = np.flatnonzero(np.abs(sums - 1).round(6) > SUM_TOLERANCE).tolist()
        return scores, {
            row: f"The scores must be probabilities that sum to 1, not {sums[row]:.4g}." for row in wrong
        }

    def outscored(self, labels: Sequence[str], scores: Floats) -> int:
        return int((scores[np.arange(len(labels)), self.codes(labels)] < scores.max(axis=1)).sum())

    def clustering(self) -> Performance:
        return Clustering(self.question)

    def families(
        self, gold: Sequence[str], runs: Sequence[Predictions], beta: float | None
    ) -> Iterator[MetricFamily]:
        truth = self.codes(gold)
        yield from self.label_families(truth, np.array([self.codes(run.labels) for run in runs]), beta)
        if (scores := stacked_scores(runs)) is not None:
            yield label_losses(truth, scores)
            yield RankingMetrics(
                truth[:, None] == np.arange(len(self.keys))[self.ranked], scores[:, :, self.ranked]
            )

    def label_families(self, gold: Ints, predicted: Ints, beta: float | None) -> Iterator[MetricFamily]:
        yield Accuracy(gold == predicted)
        yield LabelCounts(gold, predicted, beta=beta)

    def with_plots(
        self, card: Scorecard, gold: Sequence[str], run: Predictions, families: list[MetricFamily]
    ) -> Scorecard:
        note = f"Of {quote(self.positive)}." if self.positive else ""
        card = with_curves(card, families, self.keys[self.ranked], note=note)
        columns = [*self.keys, None] if None in run.labels else self.keys
        return replace(card, confusion=confusion(self.keys, columns, gold, run.labels))

    def baseline(self, gold: Sequence[str]) -> Predictions:
        shares = np.bincount(self.codes(gold), minlength=len(self.keys)) / len(gold)
        return Predictions(
            [self.keys[shares.argmax()]] * len(gold), np.broadcast_to(shares, (len(gold), len(shares)))
        )

    def losses(self, gold: Sequence[str], labels: Sequence[str]) -> Floats:
        return np.not_equal(self.codes(gold), self.codes(labels)).astype(float)

    def confidences(self, gold: Sequence[str], run: Predictions) -> Floats | None:
        if run.scores is None:
            return None
        # Without a prediction all the scores are alike, so the last category's will do.
        codes: Ints = np.minimum(self.codes(run.labels), len(self.keys) - 1)
        return run.scores[np.arange(len(gold)), codes]


class OrdinalClassification(Classification):
    """For the points of a scale, on which a near miss is better than a far one."""

    names = ("kappa_quadratic", "mae", *Classification.names)

    def label_families(self, gold: Ints, predicted: Ints, beta: float | None) -> Iterator[MetricFamily]:
        yield OrdinalMetrics(gold, self._steps(gold, predicted), size=len(self.keys))
        yield from super().label_families(gold, predicted, beta)

    def losses(self, gold: Sequence[str], labels: Sequence[str]) -> Floats:
        truth = self.codes(gold)
        return np.asarray(np.abs(truth - self._steps(truth, self.codes(labels))), dtype=float)

    def _steps(self, gold: Ints, predicted: Ints) -> Ints:
        """The predicted points. No prediction counts as the end of the scale that is furthest from gold."""
        last = len(self.keys) - 1
        return np.where(predicted > last, np.where(2 * gold < last, last, 0), predicted)

    def references(self, answers: Sequence[str]) -> list[str]:
        steps = [self.positions[answer] for answer in answers]
        return [self.keys[step] for step in sorted({median_low(steps), median_high(steps)})]

    def closeness(self, label: str, answers: Sequence[str]) -> float:
        return -float(np.sqrt(np.mean((self.codes(answers) - self.positions[label]) ** 2)))
