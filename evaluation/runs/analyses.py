"""Closer looks at one run, which are worked out when someone asks for them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from annotation.documents.queries import field_values
from annotation.question_types import Value
from evaluation.gold.queries import gold_answers, gold_values
from evaluation.runs.models import Score
from evaluation.runs.payloads import Documents, Predicted, covered, performance_for
from evaluation.runs.scopes import Scope
from evaluation.scoring.consensus.verdicts import Outcome
from evaluation.scoring.performance.predictions import Predictions
from evaluation.scoring.performance.results import CategoryTable, StandIn
from evaluation.stats.estimate import Estimate

if TYPE_CHECKING:
    from evaluation.scoring.performance.base import Performance
    from evaluation.scoring.performance.humans import Panel

MOST_SLICES = 30
BY_SOURCE = {Outcome.UNANIMOUS: "Unanimous", Outcome.SINGLE: "One label", Outcome.IMPORTED: "Imported"}


@dataclass(frozen=True)
class FBeta:
    beta: float
    metrics: dict[str, Estimate]
    tables: list[CategoryTable]


@dataclass(frozen=True)
class Slice:
    name: str
    documents: int
    score: Estimate


@dataclass(frozen=True)
class Breakdown:
    metric: str
    field: str
    """Empty for unanimous against disputed documents."""
    slices: list[Slice]
    left_out: int
    """The rarest values of a field that has very many."""


@dataclass(frozen=True)
class Analysis:
    scope: Scope
    performance: "Performance"
    documents: Documents
    gold: list[Value]
    predictions: Predictions

    @classmethod
    def of(cls, score: Score) -> Self:
        predicted = Predicted.load(score.run, score.gold)
        documents, gold = covered(gold_values(score.scope.items), predicted)
        performance = performance_for(score.gold.question, score.run.kind)
        return cls(score.scope, performance, documents, gold, predicted.on(documents))

    def f_beta(self, beta: float) -> FBeta:
        report = self.performance.report(self.gold, Predictions(self.predictions.labels), beta=beta)
        metrics = {name: estimate for name, estimate in report.metrics.items() if name.endswith("_fbeta")}
        return FBeta(beta, metrics, report.tables)

    def breakdown(self, metric: str, field: str) -> Breakdown:
        names = dict(self._field_values(field) if field else self._disputes())
        groups = defaultdict(list)
        for place, document in enumerate(self.documents.tolist()):
            groups[names[document]].append(place)
        slices = []
        for name in sorted(groups, key=lambda name: (-len(groups[name]), name))[:MOST_SLICES]:
            gold, run = (
                [self.gold[place] for place in groups[name]],
                self.predictions.take(np.array(groups[name])),
            )
            slices.append(
                Slice(name, len(gold), replace(self.performance.estimate(metric, gold, run), note=None))
            )
        return Breakdown(metric, field, slices, len(groups) - len(slices))

    def stand_in(self, epsilon: float) -> StandIn:
        panel = panel_on(self.scope, self.performance, self.documents)
        return panel.stand_in(self.predictions, self.performance.baseline(self.gold), epsilon=epsilon)

    def _field_values(self, field: str) -> Iterable[tuple[int, str]]:
        documents = self.scope.gold.project.documents.filter(pk__in=self.scope.items.values("document"))
        return ((document, str(value) or "No value") for document, value in field_values(documents, field))

    def _disputes(self) -> Iterable[tuple[int, str]]:
        sources = self.scope.items.values_list("document", "source")
        return ((document, BY_SOURCE.get(Outcome(source), "Disputed")) for document, source in sources)


def panel_on(scope: Scope, performance: "Performance", documents: Documents) -> "Panel":
    """The labels that gold was made from, on these documents."""
    from evaluation.scoring.performance.humans import Panel  # Late, so the web process starts without scipy.

    answers = gold_answers(scope.items)
    answers = answers.where(np.isin(answers.documents, documents))
    return Panel(performance, replace(answers, documents=documents.searchsorted(answers.documents)))
