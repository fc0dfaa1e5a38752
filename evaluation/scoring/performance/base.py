"""The base class through which a type of question tells how its predictions are scored."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from statistics import multimode
from typing import ClassVar

import numpy as np

from annotation.errors import Invalid
from annotation.question_types import Question, Value
from evaluation.scoring.performance.metrics import METRICS
from evaluation.scoring.performance.predictions import Predictions
from evaluation.scoring.performance.results import CategoryScore, CategoryTable, Scorecard
from evaluation.stats.arrays import Floats
from evaluation.stats.estimate import Estimate
from evaluation.stats.metrics.family import MetricFamily
from evaluation.stats.metrics.labels import MatchCounts

OUTSCORED_SHARE = 0.25
"""A tuned threshold makes some labels other than the highest score's; columns out of order make many."""


class Performance(ABC):
    """Scores predictions for one question. Gold is a value for each of one or more documents."""

    names: ClassVar[tuple[str, ...]]
    """The metrics, in the order to show them. Models are ranked by the first unless another is chosen."""
    baseline_name: ClassVar[str] = "Majority class"
    takes_scores: ClassVar[bool] = False
    poolable: ClassVar[bool] = True
    """Whether a prediction means the same in every fold."""

    def __init__(self, question: Question, class_sizes: Sequence[int] = ()) -> None:
        """`class_sizes` counts the documents of each category in the whole gold version."""
        self.question, self.class_sizes = question, class_sizes
        self.keys = [category.key for category in question.categories]
        self.positions = {key: position for position, key in enumerate(self.keys)}

    @property
    def positive(self) -> str | None:
        """The key of the one category that ROC-AUC and average precision are of, if they are of one."""
        return None

    def prediction_question(self, *, beyond_scale: bool) -> Question | None:
        """The question that predictions are read as answers to; None if they can be any name."""
        return self.question

    def complete_scores(self, scores: Floats) -> tuple[Floats, Mapping[int, str]]:
        """Scores from 0 to 1 with those left out (NaN) filled in, and what is wrong with any row of them."""
        return np.nan_to_num(scores), {}

    @property
    def blind_score(self) -> float:
        """Each category's score on a document without a prediction: that of a blind guess."""
        return 0.5

    def warnings(self, run: Predictions) -> list[str]:
        """Notes on a run that can be scored, but whose columns of scores seem to be misnamed."""
        run = run.take(run.answered)
        rows = 0 if run.scores is None else self.outscored(run.labels, run.scores)
        if rows <= OUTSCORED_SHARE * len(run.labels):
            return []
        return [
            f"In {rows:,} of {len(run.labels):,} rows the label isn't the category with the highest "
            "score. Check that each column of scores is named for the right category."
        ]

    def outscored(self, labels: Sequence[Value], scores: Floats) -> int:
        """The number of rows in which a category outside the label has a higher score than one in it."""
        return 0

    def clustering(self) -> "Performance":
        """The scoring of runs that assign clusters in place of categories."""
        raise Invalid("Clusters can be scored only where gold is one category per document.", field="kind")

    @abstractmethod
    def families(
        self, gold: Sequence[Value], runs: Sequence[Predictions], beta: float | None
    ) -> Iterator[MetricFamily]:
        """The families of metrics that all these runs have, cheapest first."""

    @abstractmethod
    def baseline(self, gold: Sequence[Value]) -> Predictions:
        """The predictions of the best model that gives every document the same answer."""

    @abstractmethod
    def losses(self, gold: Sequence[Value], labels: Sequence[Value]) -> Floats:
        """How wrong each label is; 0 if it is right."""

    def references(self, answers: Sequence[Value]) -> list[Value]:
        """The consensus of these answers: one value, or several that are tied."""
        return multimode(answers)

    def closeness(self, label: Value, answers: Sequence[Value]) -> float:
        """How near a label is to these annotators' answers; higher is nearer."""
        return answers.count(label) / len(answers)

    def confidences(self, gold: Sequence[Value], run: Predictions) -> Floats | None:
        """The model's confidence on each document, by which errors are sorted. None without scores."""
        return None

    def certainties(self, run: Predictions) -> Floats | None:
        """How sure the model is of each of its answers, from 0 to 1. None without scores."""
        return self.confidences(run.labels, run)

    def family(self, name: str, gold: Sequence[Value], runs: Sequence[Predictions]) -> MetricFamily:
        """The family that has the named metric."""
        for family in self.families(gold, runs, None):
            if name in family.statistics:
                return family
        raise Invalid(
            f"{METRICS[name].title} needs a score for each category from every run.", field="metric"
        )

    def estimate(self, name: str, gold: Sequence[Value], run: Predictions) -> Estimate:
        return METRICS[name].bounded(self.family(name, gold, [run]).estimates(name)[name])

    def scorecard(self, gold: Sequence[Value], run: Predictions, *, beta: float | None = None) -> Scorecard:
        """All metrics, tables and curves of one run; with a beta, F-beta too."""
        families = list(self.families(gold, [run], beta))
        found: dict[str, Estimate] = {}
        for family in families:
            found |= family.estimates()
        with_beta = [name.replace("_f1", "_fbeta") for name in self.names if name.endswith("_f1")]
        metrics = {
            name: METRICS[name].bounded(found[name]) for name in (*self.names, *with_beta) if name in found
        }
        tables = [self._table(family) for family in families if isinstance(family, MatchCounts)]
        return self.with_plots(Scorecard(len(gold), metrics, tables), gold, run, families)

    def with_plots(
        self, card: Scorecard, gold: Sequence[Value], run: Predictions, families: list[MetricFamily]
    ) -> Scorecard:
        """The scorecard with the matrix, curves or plots of this type."""
        return card

    def _table(self, counts: MatchCounts) -> CategoryTable:
        _, predicted, gold = counts.sizes().tolist()
        # A code past the categories stands for no prediction. It comes last, and gets no row.
        keys = [self.keys[category] for category in counts.categories if category < len(self.keys)]
        rows = list(map(CategoryScore, keys, gold, predicted, counts.per_category()))
        return CategoryTable("Overlapping spans" if counts.prefix else "Categories", rows)
