"""Runs that sort documents into groups of their own naming."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from annotation.errors import TooLarge
from annotation.question_types.categorical import MAX_CATEGORIES
from evaluation.scoring.performance.base import Performance
from evaluation.scoring.performance.predictions import Predictions
from evaluation.scoring.performance.results import Confusion, Scorecard
from evaluation.stats.metrics.clusters import Information
from evaluation.stats.metrics.resampling import Floats
from evaluation.stats.metrics.tally import Tally


def confusion(rows: list[str], columns: list[str], gold: Sequence[str], labels: Sequence[str]) -> Confusion:
    row, column = ({key: place for place, key in enumerate(keys)} for keys in (rows, columns))
    cells = Counter(zip(gold, labels, strict=True))
    return Confusion(rows, columns, sorted((row[a], column[b], count) for (a, b), count in cells.items()))


def _names(gold: Sequence[str], labels: Sequence[str]) -> dict[str, str]:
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

    def answered(self, *, beyond_scale: bool) -> None:
        return None

    def tallies(
        self, gold: Sequence[str], runs: Sequence[Predictions], beta: float | None
    ) -> Iterator[Tally]:
        yield Information(
            np.array([self.positions[key] for key in gold]),
            np.array([self._codes(gold, run.labels) for run in runs]),
        )

    def _codes(self, gold: Sequence[str], labels: Sequence[str]) -> list[int]:
        """Numbers that mean about the same for every model, so that a test can swap two models' clusters.

        A cluster is known by its commonest category, and its place by size among those that share it.
        """
        names, taken = _names(gold, labels), Counter[str]()
        if len(names) > MAX_CATEGORIES:
            raise TooLarge(
                f"A run can have {MAX_CATEGORIES:,} clusters at most, and this has {len(names):,}."
            )
        codes = {}
        for cluster, _ in Counter(labels).most_common():
            codes[cluster] = taken[names[cluster]] * len(self.keys) + self.positions[names[cluster]]
            taken[names[cluster]] += 1
        return [codes[label] for label in labels]

    def illustrate(
        self, card: Scorecard, gold: Sequence[str], run: Predictions, tallies: list[Tally]
    ) -> Scorecard:
        names = _names(gold, run.labels)
        columns = sorted(names, key=lambda cluster: (self.positions[names[cluster]], cluster))
        return replace(card, confusion=confusion(self.keys, columns, gold, run.labels))

    def baseline(self, gold: Sequence[str]) -> Predictions:
        return Predictions(["all"] * len(gold))

    def losses(self, gold: Sequence[str], labels: Sequence[str]) -> Floats:
        """A document is misplaced if its category isn't the commonest one of its cluster."""
        names = _names(gold, labels)
        return np.array([key != names[label] for key, label in zip(gold, labels, strict=True)], dtype=float)
