"""Scoring of runs that assign clusters, which the model names itself, in place of categories."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from annotation.errors import TooLarge
from annotation.question_types.categorical import MAX_CATEGORIES
from evaluation.scoring.performance.base import Performance
from evaluation.scoring.performance.predictions import Predictions
from evaluation.scoring.performance.results import ConfusionMatrix, Scorecard
from evaluation.stats.arrays import Floats
from evaluation.stats.metrics.clusters import ClusterMetrics
from evaluation.stats.metrics.family import MetricFamily


def confusion(
    rows: list[str], columns: Sequence[str | None], gold: Sequence[str], labels: Sequence[str]
) -> ConfusionMatrix:
    row, column = ({key: place for place, key in enumerate(keys)} for keys in (rows, columns))
    cells = Counter(zip(gold, labels, strict=True))
    return ConfusionMatrix(
        rows, list(columns), sorted((row[a], column[b], count) for (a, b), count in cells.items())
    )


def _majorities(gold: Sequence[str], labels: Sequence[str]) -> dict[str, str]:
    """Each cluster's commonest gold category."""
    cells = Counter(zip(labels, gold, strict=True)).most_common()
    return dict(cell for cell, _ in reversed(cells))


class Clustering(Performance):
    names = (
        "v_measure",
        "homogeneity",
        "completeness",
        "mutual_information",
        "normalized_mutual_information",
        "adjusted_mutual_information",
    )
    baseline_name = "One cluster"
    poolable = False

    def prediction_question(self, *, beyond_scale: bool) -> None:
        return None

    def families(
        self, gold: Sequence[str], runs: Sequence[Predictions], beta: float | None
    ) -> Iterator[MetricFamily]:
        yield ClusterMetrics(
            np.array([self.positions[key] for key in gold]),
            np.array([self._codes(gold, run.labels) for run in runs]),
        )

    def _codes(self, gold: Sequence[str], labels: Sequence[str]) -> list[int]:
        """Numbers that mean about the same for every model, so that a test can swap two models' clusters.

        A cluster is known by its commonest category, and its place by size among those that share it.
        """
        majorities, taken = _majorities(gold, labels), Counter[str]()
        if len(majorities) > MAX_CATEGORIES:
            raise TooLarge(
                f"A run can have {MAX_CATEGORIES:,} clusters at most, and this has {len(majorities):,}."
            )
        codes = {}
        for cluster, _ in Counter(labels).most_common():
            codes[cluster] = taken[majorities[cluster]] * len(self.keys) + self.positions[majorities[cluster]]
            taken[majorities[cluster]] += 1
        return [codes[label] for label in labels]

    def with_plots(
        self, card: Scorecard, gold: Sequence[str], run: Predictions, families: list[MetricFamily]
    ) -> Scorecard:
        majorities = _majorities(gold, run.labels)
        columns = sorted(majorities, key=lambda cluster: (self.positions[majorities[cluster]], cluster))
        return replace(card, confusion=confusion(self.keys, columns, gold, run.labels))

    def baseline(self, gold: Sequence[str]) -> Predictions:
        return Predictions(["all"] * len(gold))

    def losses(self, gold: Sequence[str], labels: Sequence[str]) -> Floats:
        """A document is misplaced if its category isn't the commonest one of its cluster."""
        majorities = _majorities(gold, labels)
        return np.array(
            [key != majorities[label] for key, label in zip(gold, labels, strict=True)], dtype=float
        )
