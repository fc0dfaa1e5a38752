"""Selects the runs that count for a leaderboard or a comparison."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Self

from django.utils.functional import cached_property

from annotation.errors import Conflict, Invalid, quote
from annotation.projects.models import Project
from evaluation.comparison.results import RunAbstentions
from evaluation.gold.queries import versions_of
from evaluation.runs.models import RunKind, Score
from evaluation.runs.queries import scores_in, versions_to_score
from evaluation.runs.scopes import Scope, ScopeAddress
from evaluation.scoring.performance.metrics import METRICS, Metric, find_metric

NAMES_IN_A_MESSAGE = 10
BASELINE = ""
"""The baseline's name among the models, which none of them can have."""


def default_gold(project: Project, question_keys: Sequence[str]) -> int | None:
    """The number of the newest version that has runs, or else of the newest, for the first such question."""
    versions = project.gold_versions.filter(question_key__in=question_keys)
    for among in (versions.filter(scores__partial=False, scores__run__withdrawn_at=None), versions):
        newest = dict(among.order_by("number").values_list("question_key", "number").distinct())
        if newest:
            return newest[min(newest, key=question_keys.index)]
    return None


def _scopes(scores: Iterable[Score]) -> list[Scope]:
    """The scopes of these scores, the latest first. A fold counts as its whole cross-validation."""
    scopes = [score.scope for score in scores]
    wholes = (replace(scope, part="") if scope.is_fold else scope for scope in reversed(scopes))
    return list(dict.fromkeys(wholes))


@dataclass(frozen=True)
class RunSelection:
    """The runs on one scope, by model and seed, that can be ranked in one metric."""

    scope: Scope
    scores: list[Score]
    """The gold version's scores on any scope, oldest first, without those of withdrawn runs."""
    metric_name: str = ""

    @classmethod
    def at(cls, project: Project, address: ScopeAddress, metric: str) -> Self:
        scope = address.find(project)
        return cls(scope, list(scores_in(project).filter(gold=scope.gold, run__withdrawn_at=None)), metric)

    @classmethod
    def with_defaults(
        cls, project: Project, address: ScopeAddress, metric: str, models: Collection[str] = ()
    ) -> Self:
        """As `at`, but chooses a metric and a scope where the request names none.

        That is all documents if they have runs, and otherwise the scope of the latest run. With `models`,
        only scopes on which those have runs are considered.
        """
        selection = cls.at(project, address, metric)
        if address.split is None:
            shared = selection.scopes
            for own in map(selection.scopes_of, models):
                if any(scope in own for scope in shared):
                    shared = [scope for scope in shared if scope in own]
            if shared and selection.scope not in shared:
                selection = replace(selection, scope=shared[0])
        return selection.in_metric(metric)

    def in_metric(self, name: str) -> Self:
        """The selection in one of its runs' metrics; without a name, in the first."""
        if not self.seeds:
            return self
        return replace(self, metric_name=find_metric(name, [one.name for one in self.metrics]).name)

    @property
    def scopes(self) -> list[Scope]:
        """The gold version's scopes that have runs, the latest first."""
        return _scopes(score for score in self.scores if not score.partial)

    @property
    def scopes_in_order(self) -> list[Scope]:
        """Those scopes and the selection's own, in an order that uploads don't change."""
        return sorted({*self.scopes, self.scope}, key=lambda scope: (scope.address.split or 0, scope.part))

    def scopes_of(self, model: str) -> list[Scope]:
        return _scopes(score for score in self.scores if score.run.model == model)

    @property
    def metric(self) -> Metric:
        return next((one for one in self.metrics if one.name == self.metric_name), METRICS[self.metric_name])

    @property
    def names(self) -> list[str]:
        """All models with a run here, roughly from best to worst, and those that can't be ranked last."""
        ranked = sorted(self.models, key=lambda model: self.metric.sort_key(self._stored_mean(model)))
        return list(dict.fromkeys([*ranked, *(model for _, model, _ in self.seeds)]))

    @property
    def query(self) -> str:
        return self.scope.address.query + (f"&metric={self.metric_name}" if self.seeds else "")

    @property
    def arguments(self) -> dict[str, object]:
        """The arguments that name it to a report."""
        if not self.seeds:
            raise Conflict(f"No run has been scored on {self.scope.phrase}.")
        return {"address": self.scope.address, "metric": self.metric_name}

    @cached_property
    def seeds(self) -> dict[tuple[str, str, int | None], list[Score]]:
        """By kind, model and seed, the latest run on each part. One on all folds replaces those before it."""
        found: dict[tuple[str, str, int | None], dict[str, Score]] = {}
        for score in self._here(partial=False):
            parts = found.setdefault((score.run.kind, score.run.model, score.run.seed), {})
            if not score.part or not self.scope.folds:
                parts.clear()
            parts[score.part] = score
        return {key: sorted(parts.values(), key=lambda score: -score.run_id) for key, parts in found.items()}

    @cached_property
    def metrics(self) -> list[Metric]:
        """The metrics that any of the runs has; those of clusters last."""
        latest = [scores[0] for scores in self.seeds.values()]
        scores = sorted(latest, key=lambda score: score.run.kind == RunKind.CLUSTERS)
        having = {name: score for score in scores for name in score.metrics}
        return [score.metric(name) for name, score in having.items()]

    @cached_property
    def kind(self) -> str:
        """Whether the metric is one of labels or of clusters."""
        for (kind, _, _), scores in self.seeds.items():
            if self.metric_name in scores[0].metrics:
                return kind
        return RunKind.LABELS

    @cached_property
    def models(self) -> dict[str, dict[int | None, list[Score]]]:
        """Each model's complete runs by seed, from the lowest; a seed's runs come newest first."""
        models: dict[str, dict[int | None, list[Score]]] = {}
        for (_, model, seed), scores in self.seeds.items():
            if not self._why_unranked(scores):
                models.setdefault(model, {})[seed] = scores
        return {
            model: {seed: seeds[seed] for seed in sorted(seeds, key=lambda seed: seed or 0)}
            for model, seeds in models.items()
        }

    @cached_property
    def left_out(self) -> dict[str, str]:
        """Why a model, or a seed of it, isn't among `models`."""
        reasons = {}
        for (kind, model, seed), scores in self.seeds.items():
            reason = self._why_unranked(scores)
            if reason and model not in self.models:
                reasons[model] = reason
            elif reason and kind == self.kind:
                reasons[f"{model} without a seed" if seed is None else f"{model}, seed {seed}"] = reason
        for score in self._here(partial=True):
            name = (
                f"{score.run.model}, run {score.run_id},"
                if score.run.model in self.names
                else score.run.model
            )
            reasons[name] = f"predicts only {score.documents:,} of these documents"
        return reasons

    def abstentions_of(self, model: str) -> list[RunAbstentions]:
        return [
            RunAbstentions(
                one.run_id, one.run.seed, one.abstained, one.documents, one.on_answered.get(self.metric_name)
            )
            for one in self.scores_of(model)
            if one.abstained
        ]

    @property
    def shows_one_fold_of_a_run(self) -> bool:
        """Whether it takes one fold of a run on all folds, which is more than that run's overall figures."""
        return self.scope.is_fold and any(not s.part for scores in self.seeds.values() for s in scores)

    def scores_of(self, model: str | None) -> list[Score]:
        """The scores of a model's runs that count, by seed and then from the oldest."""
        return [score for scores in self.models.get(model or BASELINE, {}).values() for score in scores[::-1]]

    def check(self, **models: str | None) -> None:
        """Refuses a model that isn't among `models`. Each keyword is the field that names one."""
        for field, model in models.items():
            if model and model not in self.models:
                raise Invalid(self._not_found(model), field=field)

    def _here(self, *, partial: bool) -> list[Score]:
        """The scores on these documents, or on their folds."""
        scope = self.scope
        here = (
            s for s in self.scores if s.split == scope.split and (s.part in ("", scope.part) or scope.folds)
        )
        return [score for score in here if score.partial == partial]

    def _not_found(self, model: str) -> str:
        if reason := self.left_out.get(model):
            return f"The model {quote(model)} {reason}."
        if elsewhere := "; ".join(scope.title.lower() for scope in self.scopes_of(model)):
            return f"The model {quote(model)} has no run on {self.scope.phrase}, only on: {elsewhere}."
        latest = list(dict.fromkeys(quote(score.run.model) for score in reversed(self.scores)))
        others = f" The latest that have: {', '.join(latest[:NAMES_IN_A_MESSAGE])}." if latest else ""
        return f"No model named {quote(model)} has a run on gold version {self.scope.gold.number}.{others}"

    def _stored_mean(self, model: str) -> float:
        return fmean(score.metrics[self.metric_name].value or 0 for score in self.scores_of(model))

    def _why_unranked(self, scores: list[Score]) -> str:
        """Why one seed's runs can't be ranked; empty if they can."""
        run = scores[0].run
        if missing := self._missing_folds(scores):
            return f"has no run on {', '.join(missing)}"
        if run.kind != self.kind:
            return f"gives {run.kind}, which have other metrics"
        if any(self.metric_name not in score.metrics for score in scores):
            return "came without scores, which this metric needs"
        if run.seed is None and (run.kind, run.model) in self._seeded:
            return "is a trial, and stays out of the mean of the model’s seeds"
        return ""

    def _missing_folds(self, scores: list[Score]) -> list[str]:
        parts = {score.part for score in scores}
        return [] if "" in parts else [fold for fold in self.scope.folds if fold not in parts]

    @cached_property
    def _seeded(self) -> set[tuple[str, str]]:
        """The kind and name of each model that has a seed on all of the documents."""
        return {
            (kind, model)
            for (kind, model, seed), scores in self.seeds.items()
            if seed is not None and not self._missing_folds(scores)
        }


@dataclass(frozen=True)
class QuestionSelection:
    """One split and part, and a gold version for each question."""

    scopes: list[Scope]
    others: list[Scope]
    """To choose from: the splits and parts that have runs, and its own."""

    @classmethod
    def with_defaults(cls, project: Project, numbers: Sequence[int], split: int | None, part: str) -> Self:
        """Chooses the documents as `RunSelection` does, and the newest versions with runs on them."""
        versions, splits = versions_to_score(project, numbers), project.splits.in_bulk()
        scores = Score.objects.filter(run__project=project, run__withdrawn_at=None, partial=False).order_by(
            "run"
        )
        if numbers:
            scores = scores.filter(gold__in=versions)
        scored: dict[Scope, set[int | None]] = {}
        for gold, pk, own in scores.values_list("gold__number", "split", "part"):
            where = Scope(versions[0], splits.get(pk), own)
            where = replace(where, part="") if where.is_fold else where
            scored[where] = scored.pop(where, set()) | {gold}  # The latest comes last.
        scope = ScopeAddress(versions[0].number or 0, split, part).find(project)
        if scope.is_fold:
            raise Invalid("This table is of all the folds. Leave out `part`.", field="part")
        if split is None and scored and scope not in scored:
            scope = list(scored)[-1]
        with_runs = versions_of(project).filter(number__in=scored.get(scope, ())).reverse()
        newest = {version.question_key: version for version in with_runs}
        return cls(
            [replace(scope, gold=newest.get(version.question_key, version)) for version in versions],
            sorted({*scored, scope}, key=lambda one: (one.address.split or 0, one.part)),
        )

    @property
    def arguments(self) -> dict[str, object]:
        return {"addresses": [scope.address for scope in self.scopes]}
