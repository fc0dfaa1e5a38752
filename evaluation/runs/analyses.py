"""Closer looks at one run, which are worked out when someone asks for them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count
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

MOST_GROUPS = 30
BY_SOURCE = {
    Outcome.UNANIMOUS: "Unanimous",
    Outcome.SINGLE: "One label",
    Outcome.IMPORTED: "Imported",
    Outcome.EXPERT: "No labels",
}


@dataclass(frozen=True)
class FBeta:
    beta: float
    metrics: dict[str, Estimate]
    tables: list[CategoryTable]


@dataclass(frozen=True)
class Group:
    value: str
    documents: int
    score: Estimate


@dataclass(frozen=True)
class Breakdown:
    metric: str
    field: str
    """Empty for unanimous against disputed documents."""
    groups: list[Group]
    unlisted: int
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
        card = self.performance.scorecard(self.gold, Predictions(self.predictions.labels), beta=beta)
        metrics = {name: estimate for name, estimate in card.metrics.items() if name.endswith("_fbeta")}
        return FBeta(beta, metrics, card.tables)

    def breakdown(self, metric: str, field: str) -> Breakdown:
        values = dict(self._field_values(field) if field else self._disputes())
        places = defaultdict(list)
        for place, document in enumerate(self.documents.tolist()):
            places[values[document]].append(place)
        largest = sorted(places, key=lambda value: (-len(places[value]), value))[:MOST_GROUPS]
        groups = [Group(value, len(places[value]), self._on(places[value], metric)) for value in largest]
        return Breakdown(metric, field, groups, len(places) - len(groups))

    def stand_in(self, epsilon: float, *, named: bool) -> StandIn:
        """Unless they are `named`, the annotators are numbered."""
        names, numbers = dict(self.scope.gold.project.members.values_list("pk", "name")), count(1)
        numbered = defaultdict[int, str](lambda: f"Annotator {next(numbers)}")
        return panel_on(self.scope, self.performance, self.documents).stand_in(
            self.predictions,
            self.performance.baseline(self.gold),
            epsilon=epsilon,
            name_of=(names if named else numbered).__getitem__,
        )

    def _on(self, places: list[int], metric: str) -> Estimate:
        gold, run = [self.gold[place] for place in places], self.predictions.take(np.array(places))
        return replace(self.performance.estimate(metric, gold, run), note=None)

    def _field_values(self, field: str) -> Iterable[tuple[int, str]]:
        documents = self.scope.gold.project.documents.filter(pk__in=self.scope.items.values("document"))
        return ((document, str(value) or "No value") for document, value in field_values(documents, field))

    def _disputes(self) -> Iterable[tuple[int, str]]:
        """An expert may have decided on a document that nobody disputed, so there the votes tell."""
        items, version = self.scope.items, self.scope.gold
        consensus = version.consensus.within(version.recipe.tolerance if version.recipe else None)
        votes = consensus.tally(gold_answers(items.filter(source=Outcome.EXPERT)))
        for document, source in items.values_list("document", "source"):
            outcome = votes[document].outcome if document in votes else Outcome(source)
            yield document, BY_SOURCE.get(outcome, "Disputed")


def panel_on(scope: Scope, performance: "Performance", documents: Documents) -> "Panel":
    """The labels that gold was made from, on these documents."""
    from evaluation.scoring.performance.humans import Panel  # Late, so the web process starts without scipy.

    answers = gold_answers(scope.items)
    answers = answers.where(np.isin(answers.documents, documents))
    return Panel(performance, replace(answers, documents=documents.searchsorted(answers.documents)))
