"""Ranks several models on the same documents, and chooses and runs the test between any two."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Self, TypeAlias

import numpy as np

from annotation.errors import Invalid, quote
from annotation.question_types import Value
from evaluation.scoring.performance.base import Performance
from evaluation.scoring.performance.metrics import TESTS, Metric, find_metric
from evaluation.scoring.performance.predictions import Predictions
from evaluation.scoring.performance.results import DifferenceTest, ModelScore, RankedModel
from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.caching import cached_property
from evaluation.stats.estimate import Estimate
from evaluation.stats.metrics.family import MetricFamily
from evaluation.stats.metrics.means import Accuracy
from evaluation.stats.metrics.scores import RankingMetrics
from evaluation.stats.significance import documents, samples
from evaluation.stats.significance.permutation import permutation
from evaluation.stats.significance.results import DETECTABLE, Alternative, SignificanceResult

Seeds: TypeAlias = Mapping[int | None, Predictions]
"""A model's predictions for all the documents, by seed."""

DRAWS_SHOWN = 500
ON_DOCUMENTS = ("mcnemar", "delong", "permutation")
POOLING_FOLDS = (*ON_DOCUMENTS, "z")
REASONS = {
    "mcnemar": "Each model has one run, and is right or wrong on each of the same documents.",
    "delong": "Each model has one run, and the metric is the ROC area of one category on the same documents.",
    "permutation": "Each model has one run on the same documents, so their predictions can be swapped.",
    "welch": "Both models have runs with several seeds, whose scores may spread differently.",
    "corrected_t": "The runs are cross-validation folds, whose shared training data this test allows for.",
    "z": "There are too few differing seeds for a t-test, so the documents are resampled as well.",
}
SAME_IN_EVERY_FOLD = "The difference is the same in every fold, so the folds' documents are tested together."
NEEDS = {
    "mcnemar": "one run of each model, and accuracy as the metric",
    "delong": "one run of each model, and the ROC-AUC of a question with two categories",
    "permutation": "one run of each model",
    "corrected_t": "runs on all the folds of a split",
    "paired_t": "two or more runs of each model, with the same seeds or folds",
    "wilcoxon": "two or more runs of each model, with the same seeds or folds",
    "one_sample_t": "a number to test against, in place of a second model",
    "z": "several seeds of one of the models",
}


class ModelComparer:
    """Scores and tests of several models in one metric. The baseline is the model with an empty name.

    In a cross-validation, `folds` has the indices into `gold` of each fold's documents.
    """

    def __init__(
        self,
        performance: Performance,
        metric: str | None,
        gold: Sequence[Value],
        models: Mapping[str, Seeds],
        folds: Sequence[Ints] = (),
    ) -> None:
        self.performance, self.metric = performance, find_metric(metric, performance.names)
        self.gold, self.models = gold, models
        self.folds = folds if len(folds) > 1 else ()
        # Runs are numbered by their model's name, so that the order of `models` changes no random draw.
        self.runs: list[Predictions] = []
        self.run_numbers: dict[str, dict[int | None, int]] = {}
        for model in sorted(models):
            self.run_numbers[model] = {seed: n for n, seed in enumerate(models[model], len(self.runs))}
            self.runs += models[model].values()

    @cached_property
    def pooled(self) -> MetricFamily:
        """The metric of every run on all the documents, whatever their fold."""
        return self.performance.family(self.metric.name, self.gold, self.runs)

    @cached_property
    def scores(self) -> Floats:
        """The scores as runs × folds; one column if there are no folds."""
        families = map(self._on_fold, self.folds) if self.folds else [self.pooled]
        runs = range(len(self.runs))
        return np.array([[family.value(self.metric.name, run) for run in runs] for family in families]).T

    def _on_fold(self, fold: Ints) -> MetricFamily:
        gold = [self.gold[index] for index in fold.tolist()]
        return self.performance.family(self.metric.name, gold, [run.take(fold) for run in self.runs])

    def runs_of(self, model: str) -> list[int]:
        return list(self.run_numbers[model].values())

    def scores_of(self, model: str) -> Floats:
        return self.scores[self.runs_of(model)].ravel()

    def model_score(self, model: str) -> ModelScore:
        name, runs, scores = self.metric.name, self.runs_of(model), self.scores_of(model)
        if np.isnan(scores).any():
            where = "A fold has no score. " if self.folds else ""
            return ModelScore(model, Estimate.undefined(where + self.pooled.undefined), [])
        if self.folds:
            mean = samples.corrected_t(scores, 0, len(self.folds)).difference
        elif np.ptp(scores):
            mean = documents.mean_over_seeds(self.pooled, name, runs)
        else:
            mean = replace(self.pooled.estimates(name, model=runs[0])[name], note=None)
        deviation = float(scores.std(ddof=1)) if len(scores) > 1 else None
        return ModelScore(model, self.metric.bounded(mean), scores.tolist(), deviation)

    def only(self, *models: str) -> Self:
        """A comparer of these models. The others would shift the bins in which scores are resampled."""
        own = {model: self.models[model] for model in models}
        return type(self)(self.performance, self.metric.name, self.gold, own, self.folds)

    def ranking(self) -> list[RankedModel]:
        return ranked((self.only(model).model_score(model) for model in self.models), self.metric)

    def tests(self, a: str, b: str | None) -> list[str]:
        """The possible tests of `a` against `b`, or without `b` against a number. The default is first."""
        corrected = ["corrected_t"] if self.folds else []
        if b is None:
            return [*corrected, "one_sample_t"]
        on_documents = self._tests_on_documents(a, b)
        if min(len(self.scores_of(a)), len(self.scores_of(b))) < 2:
            return on_documents
        paired = ["paired_t", "wilcoxon"] if self._pairs(a, b) else []
        on_runs = [*corrected, "welch", "student", *paired]
        if self.folds and not self.performance.poolable:
            return on_runs
        scores_vary = self._on_runs(on_runs[0], a, b, "two-sided").statistic is not None
        return on_runs + on_documents if scores_vary else on_documents + on_runs

    def _tests_on_documents(self, a: str, b: str) -> list[str]:
        if len(self.models[a]) > 1 or len(self.models[b]) > 1:
            return ["z"]
        if self.metric.name == "accuracy":
            return ["mcnemar", "permutation"]
        one_curve = isinstance(self.pooled, RankingMetrics) and self.pooled.truth.shape[1] == 1
        return ["delong", "permutation"] if self.metric.name == "roc_auc" and one_curve else ["permutation"]

    def compare(
        self, a: str, b: str, test: str | None = None, alternative: Alternative = "two-sided"
    ) -> DifferenceTest:
        """The chosen or default test of two models."""
        first, second = self._defined_score(a), self._defined_score(b)
        test, reason = self._choose_test(a, b, test)
        if self.folds and test in POOLING_FOLDS:  # The scores shown must be those whose difference is tested.
            pooled = ModelComparer(self.performance, self.metric.name, self.gold, self.models)
            return replace(pooled.compare(a, b, test, alternative), reason=reason)
        result = self._run_test(test, a, b, alternative)
        found = DifferenceTest(test, reason, alternative, _consistent(result), first, second)
        if test in ON_DOCUMENTS:
            draws = self.pooled.joint_draws(self.metric.name, self.runs_of(a) + self.runs_of(b), paired=True)
            return replace(found, draws=draws[:, ~np.isnan(draws).any(axis=0)][:, :DRAWS_SHOWN].tolist())
        if test != "z" and not self.folds:
            found = replace(found, beyond_these_documents=_consistent(self._run_test("z", a, b, alternative)))
        pairs = self._pairs(a, b)
        if test == "wilcoxon" and pairs and result.significant and samples.ranks_contradict_mean(*pairs):
            # No interval of the mean difference can agree with a test that finds the opposite.
            result = replace(result, difference=Estimate(result.difference.value))
            return replace(found, result=result, ranks_contradict_mean=True)
        return found

    def against(
        self, model: str, number: float, test: str | None = None, alternative: Alternative = "two-sided"
    ) -> DifferenceTest:
        """The chosen or default test of a model's scores against a fixed number."""
        score, scores, possible = self._defined_score(model), self.scores_of(model), self.tests(model, None)
        if len(scores) < 2:
            raise Invalid("A test against a number needs runs over two or more seeds or folds.", field="test")
        test = test or possible[0]
        if test not in possible:
            raise Invalid(f"Against a number, these runs allow: {', '.join(possible)}.", field="test")
        if test == "corrected_t":
            result, reason = samples.corrected_t(scores, number, len(self.folds), alternative), REASONS[test]
        else:
            limit = "the training data that folds share" if self.folds else "other documents"
            result = samples.one_sample_t(scores, number, alternative)
            reason = (
                "One model's scores over several runs are held against a fixed number. Unlike the interval "
                f"of its score, this test doesn't allow for {limit}."
            )
        result = replace(result, difference=self.metric.bounded_difference(result.difference, number))
        return DifferenceTest(test, reason, alternative, _consistent(result), score, None)

    def _choose_test(self, a: str, b: str, chosen: str | None) -> tuple[str, str]:
        """The test to run, and the reason for it. Refuses a chosen one that these runs don't allow."""
        possible = self.tests(a, b)
        default = possible[0]
        if not chosen or chosen == default:
            if self.folds and default != "corrected_t":
                return default, SAME_IN_EVERY_FOLD
            return default, REASONS[default]
        if chosen in possible:
            return chosen, f"It was chosen. The default here is {_with_article(default, 'the')}."
        if self.folds and not self.performance.poolable and chosen in POOLING_FOLDS:
            why = "Each fold has clusters of its own, which can't be pooled"
        else:
            why = (
                f"{_with_article(chosen, 'The')} needs {NEEDS.get(chosen, 'two or more runs of each model')}"
            )
        raise Invalid(f"{why}. For these runs there is: {', '.join(possible)}.", field="test")

    def _defined_score(self, model: str) -> ModelScore:
        found = self.model_score(model)
        if not found.scores:
            whose = quote(model) if model else "the baseline"
            raise Invalid(
                f"{self.metric.title} is undefined for {whose}. {found.score.reason}", field="metric"
            )
        return found

    def default_p(self, a: str, b: str, *, rough_above: float = 1) -> float | None:
        test = self.tests(a, b)[0]
        if test in ON_DOCUMENTS:  # Without the cost of an interval.
            return self._p_on_documents(test, a, b, "two-sided", rough_above)
        return self._run_test(test, a, b, "two-sided").p_value

    def default_difference(self, a: str, b: str) -> Estimate:
        test = self.tests(a, b)[0]
        if test in ON_DOCUMENTS:  # Without the cost of a test.
            return documents.difference(self.pooled, self.metric.name, self.runs_of(a), self.runs_of(b))[0]
        return self._run_test(test, a, b, "two-sided").difference

    def _run_test(self, test: str, a: str, b: str, alternative: Alternative) -> SignificanceResult:
        if test in ON_DOCUMENTS:
            result = self._on_documents(test, a, b, alternative)
        elif test == "z":
            runs = self.runs_of(a), self.runs_of(b)
            result = documents.seeds_and_documents(self.pooled, self.metric.name, *runs, alternative)
        else:
            result = self._on_runs(test, a, b, alternative)
        return replace(result, difference=self.metric.bounded_difference(result.difference))

    def _p_on_documents(
        self, test: str, a: str, b: str, alternative: Alternative, rough_above: float = 1
    ) -> float | None:
        family, [first], [second] = self.pooled, self.runs_of(a), self.runs_of(b)
        if test == "mcnemar" and isinstance(family, Accuracy):
            return documents.mcnemar(family, first, second, alternative)
        if test == "delong" and isinstance(family, RankingMetrics):
            return documents.delong(family, first, second, alternative)
        return permutation(family, self.metric.name, first, second, alternative, rough_above=rough_above)

    def _on_documents(self, test: str, a: str, b: str, alternative: Alternative) -> SignificanceResult:
        family, [first], [second] = self.pooled, self.runs_of(a), self.runs_of(b)
        gap, error = documents.difference(family, self.metric.name, [first], [second])
        detectable = DETECTABLE * error
        if isinstance(family, Accuracy):
            detectable = documents.detectable_accuracy(family, first, second)
        p = self._p_on_documents(test, a, b, alternative)
        note = "There are too few documents of each kind for this test." if p is None else None
        return SignificanceResult(gap, p, detectable or None, note=note)

    def _pairs(self, a: str, b: str) -> tuple[Floats, Floats] | None:
        """Scores matched by seed and fold; or by fold alone, as means, where the seeds don't match."""
        if self.models[a].keys() == self.models[b].keys():
            matching = [self.run_numbers[b][seed] for seed in self.models[a]]
            return self.scores_of(a), self.scores[matching].ravel()
        if self.folds:
            return self.scores[self.runs_of(a)].mean(axis=0), self.scores[self.runs_of(b)].mean(axis=0)
        return None

    def _on_runs(self, test: str, a: str, b: str, alternative: Alternative) -> SignificanceResult:
        pairs = self._pairs(a, b)
        if pairs and test == "corrected_t":
            return samples.corrected_t(*pairs, len(self.folds), alternative)
        if pairs and test in ("paired_t", "wilcoxon"):
            paired = samples.paired_t if test == "paired_t" else samples.wilcoxon
            result = paired(*pairs, alternative)
            return result if self.folds else replace(result, hedges_g=samples.hedges_g(*pairs))
        unpaired = samples.student if test == "student" else samples.welch
        return unpaired(self.scores_of(a), self.scores_of(b), alternative)


def ranked(scores: Iterable[ModelScore], metric: Metric) -> list[RankedModel]:
    """The models from best to worst, untested. Those without a score come last."""
    order = sorted(scores, key=lambda one: metric.sort_key(one.score.value))
    values = [round(one.score.value, samples.DECIMALS) for one in order if one.score.value is not None]
    ranks = [values.index(value) + 1 for value in values]
    return [RankedModel(**vars(one), rank=rank) for one, rank in zip_longest(order, ranks)]


def _consistent(result: SignificanceResult) -> SignificanceResult:
    return replace(result, difference=documents.consistent_with_p(result.difference, result.p_value))


def _with_article(test: str, article: str) -> str:
    """The test's title. One that is named for a person takes no article."""
    return TESTS[test] if TESTS[test][0].isupper() else f"{article} {TESTS[test]}"
