"""Scoring where an answer is a set of categories."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from evaluation.scoring.performance.curves import with_curves
from evaluation.scoring.performance.items import ItemPerformance
from evaluation.scoring.performance.metrics import OF_SCORES, averaged
from evaluation.scoring.performance.predictions import Predictions, stacked_scores
from evaluation.scoring.performance.results import Scorecard
from evaluation.stats.arrays import Floats
from evaluation.stats.metrics.family import MetricFamily
from evaluation.stats.metrics.labels import MatchCounts
from evaluation.stats.metrics.means import Accuracy, MeanLosses
from evaluation.stats.metrics.resampling import sparse_table
from evaluation.stats.metrics.scores import RankingMetrics, indicator_losses


class MultiLabelClassification(ItemPerformance):
    names = (
        "macro_f1",
        "micro_f1",
        "accuracy",
        "hamming_loss",
        "macro_precision",
        "macro_recall",
        "micro_precision",
        "micro_recall",
        *averaged("weighted"),
        *OF_SCORES,
    )
    takes_scores = True

    def indicators(self, values: Sequence[list[str] | None]) -> csr_array:
        documents = np.repeat(np.arange(len(values)), [len(value or ()) for value in values])
        categories = [self.positions[key] for value in values for key in value or ()]
        return sparse_table(documents, categories, (len(values), len(self.keys)))

    def outscored(self, labels: Sequence[list[str]], scores: Floats) -> int:
        chosen = self.indicators(labels).astype(bool).toarray()
        lowest_chosen = scores.min(axis=1, where=chosen, initial=1)
        return int((lowest_chosen < scores.max(axis=1, where=~chosen, initial=0)).sum())

    def families(
        self, gold: Sequence[list[str]], runs: Sequence[Predictions], beta: float | None
    ) -> Iterator[MetricFamily]:
        truth, predicted = self.indicators(gold), [self.indicators(run.labels) for run in runs]
        wrong = np.array([abs(truth - labels).sum(axis=1) for labels in predicted])
        wrong[np.array([[label is None for label in run.labels] for run in runs])] = len(self.keys)
        yield Accuracy(wrong == 0)
        yield MeanLosses({"hamming_loss": wrong / len(self.keys)})
        counts = vstack([hstack([truth * labels, labels, truth]) for labels in predicted], format="csr")
        rows = np.arange(wrong.size).reshape(wrong.shape)
        yield MatchCounts(csr_array(counts), rows, beta=beta, declared=len(self.keys))
        if (scores := stacked_scores(runs)) is not None:
            chosen = truth.astype(bool).toarray()
            yield indicator_losses(chosen, scores)
            yield RankingMetrics(chosen, scores)

    def with_plots(
        self, card: Scorecard, gold: Sequence[list[str]], run: Predictions, families: list[MetricFamily]
    ) -> Scorecard:
        return with_curves(card, families, self.keys)

    def baseline(self, gold: Sequence[list[str]]) -> Predictions:
        shares = self.indicators(gold).sum(axis=0) / len(gold)
        return Predictions(
            [self.references(gold)[0]] * len(gold), np.broadcast_to(shares, (len(gold), len(shares)))
        )

    def confidences(self, gold: Sequence[list[str]], run: Predictions) -> Floats | None:
        """The confidence of the yes-or-no decision that is furthest from gold."""
        if run.scores is None:
            return None
        return np.asarray(np.abs(run.scores - self.indicators(gold).toarray()).max(axis=1))

    def certainties(self, run: Predictions) -> Floats | None:
        """That of its least sure yes-or-no decision."""
        doubts = self.confidences(run.labels, run)
        return None if doubts is None else 1 - doubts
