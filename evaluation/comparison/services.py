"""Loads the selected runs' predictions and computes the reports on them.

The statistics are imported late, so that the web process starts without scipy.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from annotation.errors import Invalid
from annotation.question_types import Value
from evaluation.comparison import results, sentences
from evaluation.comparison.queries import BASELINE, RunSelection
from evaluation.gold.building import GoldInputs
from evaluation.gold.queries import gold_values
from evaluation.runs.labelled_documents import annotators_answers
from evaluation.runs.models import RunKind, Score
from evaluation.runs.stored_predictions import RunPredictions, covered, performance_for
from evaluation.scoring.consensus.results import Strategy
from evaluation.scoring.performance.results import HumanBaseline, RankedModel
from evaluation.splits.queries import parts_by_document
from evaluation.stats.estimate import Estimate
from evaluation.stats.significance.results import Alternative

if TYPE_CHECKING:
    from evaluation.scoring.performance.comparer import ModelComparer

STRATEGIES = (Strategy.MAJORITY, Strategy.EXPERT, Strategy.DISCARD)


class LoadedModels:
    """Some models of a selection, with their predictions by seed."""

    def __init__(self, selection: RunSelection, models: Iterable[str]) -> None:
        self.selection, self.scope = selection, selection.scope
        self.performance = performance_for(self.scope.gold, selection.kind)
        self.parts = parts_by_document(self.scope.split) if self.scope.split else {}
        self.models = {
            model: {seed: self._joined(scores) for seed, scores in selection.models[model].items()}
            for model in models
            if model != BASELINE
        }
        self.runs = [run for seeds in self.models.values() for run in seeds.values()]

    def comparer(self, values: Mapping[int, Value], *, baseline: bool = True) -> "ModelComparer":
        """These models and the baseline, on those of these gold documents that all the runs predict."""
        from evaluation.scoring.performance.comparer import ModelComparer

        documents, gold = covered(values, *self.runs)
        if not gold:
            raise Invalid("These runs have no document of this gold in common.")
        models = {
            model: {seed: run.on(documents) for seed, run in seeds.items()}
            for model, seeds in self.models.items()
        }
        if baseline:
            models[BASELINE] = {None: self.performance.baseline(gold)}
        folds = self.folds(documents.tolist())
        return ModelComparer(self.performance, self.selection.metric_name, gold, models, folds)

    def folds(self, documents: list[int]) -> list[NDArray[np.int64]]:
        """The places among these documents of each fold's. None, unless several folds have some."""
        parts = np.array([self.parts.get(document, "") for document in documents])
        folds = [np.flatnonzero(parts == name) for name in self.scope.folds if name in parts]
        return folds if len(folds) > 1 else []

    def _joined(self, scores: Sequence[Score]) -> RunPredictions:
        """The predictions of one seed's runs. A fold's run may predict its training documents: those go."""
        parts = []
        for score in scores:
            run = RunPredictions.load(score.run, self.scope.gold.revision)
            if score.part:
                own = [pk for pk in run.documents.tolist() if self.parts.get(pk) == score.part]
                run = run.within(np.array(own, dtype=np.int64))
            parts.append(run)
        return RunPredictions.joined(parts)


def human_baseline(selection: RunSelection) -> HumanBaseline:
    from evaluation.scoring.performance import humans

    if selection.kind == RunKind.CLUSTERS:
        return HumanBaseline(Estimate.undefined("Annotators choose categories, and don't form clusters."))
    loaded = LoadedModels(selection, selection.models)
    models = {}
    for model, seeds in loaded.models.items():
        documents = reduce(np.intersect1d, (run.documents for run in seeds.values()))
        models[model] = documents, [run.on(documents) for run in seeds.values()]
    answers = annotators_answers(selection.scope)
    return humans.human_baseline(loaded.performance, answers, selection.metric_name, models)


def compare(
    selection: RunSelection, a: str, b: str | None, against: float | None, test: str, alternative: Alternative
) -> results.PairedComparison:
    """Tests `a` against the model `b`, which may be the baseline, or else against a number."""
    selection.check(a=a, b=b)
    loaded = LoadedModels(selection, [a] if b is None else [a, b])
    comparer = loaded.comparer(gold_values(selection.scope.items))
    if b is None:
        found = comparer.against(a, against or 0, test, alternative)
    else:
        found = comparer.compare(a, b, test, alternative)
    if found.b and b == BASELINE:
        found = replace(found, b=replace(found.b, model=loaded.performance.baseline_name))
    comparison = results.PairedComparison(
        metric=selection.metric_name,
        title=selection.metric.title,
        address=selection.scope.address,
        documents=len(comparer.gold),
        test=found,
        against=against,
        tests=comparer.tests(a, b),
        folds=len(comparer.folds),
        b_is_baseline=b == BASELINE,
    )
    return replace(comparison, sentence=sentences.for_a_paper(comparison))


def differences(selection: RunSelection, a: str, b: str) -> list[results.DocumentDifference]:
    """By each model's lowest seed, the largest differences first."""
    selection.check(a=a, b=b)
    loaded = LoadedModels(selection, [a, b])
    documents, gold = covered(gold_values(selection.scope.items), *loaded.runs)
    labels = [next(iter(loaded.models[model].values())).on(documents).labels for model in (a, b)]
    losses = [loaded.performance.losses(gold, own).tolist() for own in labels]
    comparable = selection.kind != RunKind.CLUSTERS  # Each model names its clusters in its own way.
    rows = [
        row
        for row in map(results.DocumentDifference, documents.tolist(), gold, *labels, *losses)
        if row.a_loss != row.b_loss or (comparable and row.a != row.b)
    ]
    return sorted(rows, key=lambda row: -abs(row.a_loss - row.b_loss))


def strategy_check(selection: RunSelection) -> results.StrategyCheck:
    """Ranks the runs on each strategy's gold, built anew from the rounds' current labels and decisions."""
    loaded = LoadedModels(selection, selection.models)
    version, part = selection.scope.gold, selection.scope.part
    assert version.recipe
    inputs = GoldInputs.load(version.project, version.recipe)
    golds = []
    rankings: dict[str, list[RankedModel]] = {}
    for strategy in STRATEGIES:
        values = inputs.gold(strategy).gold_values()
        values = {pk: value for pk, value in values.items() if pk not in inputs.not_blind}
        if part:
            values = {pk: value for pk, value in values.items() if loaded.parts.get(pk) == part}
        shared = len(covered(values, *loaded.runs)[0])
        golds.append(results.StrategyGold(strategy.value, shared, len(values) - shared))
        if shared:
            ranking = loaded.comparer(values, baseline=False).ranking()
        else:
            ranking = [RankedModel(model, Estimate.undefined("No documents"), []) for model in loaded.models]
        for ranked in ranking:
            rankings.setdefault(ranked.model, []).append(ranked)
    rows = [results.StrategyRow(model, _placings(own)) for model, own in rankings.items()]
    return results.StrategyCheck(selection.metric_name, selection.metric.title, golds, rows)


def _placings(on_each_gold: Sequence[RankedModel]) -> list[results.StrategyRank]:
    first = next((one.rank for one in on_each_gold if one.rank), 0)
    return [
        results.StrategyRank(one.rank, one.score, first - one.rank if one.rank else 0) for one in on_each_gold
    ]
