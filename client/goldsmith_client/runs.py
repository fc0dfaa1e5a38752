"""Runs: one model's predictions for one question."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

import pandas as pd

from goldsmith_client.api import Api
from goldsmith_client.estimates import Estimate
from goldsmith_client.frames import report_frame, results_frame
from goldsmith_client.records import Record, estimates_frame
from goldsmith_client.resources import Numbered, Resource
from goldsmith_client.uploads import Data
from goldsmith_client.values import Number, segment


class Run(Numbered):
    """A model's predictions, with their score on one part of one gold version if they have any."""

    _route, _key = "runs/{}/", "id"

    id: int
    model: str
    seed: int | None
    question: str
    gold: int | None
    split: int | None
    part: str | None
    documents: int
    abstained: int
    metrics: dict[str, Estimate]
    test_runs_left: int | None

    def refresh(self) -> Self:
        """Fetches its fields anew, for the same score."""
        return self._updated(self.api.get("", gold=self.gold, split=self.split, part=self.part))

    def to_frame(self) -> pd.DataFrame:
        """A row for each metric, with its interval."""
        return estimates_frame(self.metrics or {}, "metric")

    def predictions(self, **filters: Any) -> pd.DataFrame:
        """`id`, `label` and any scores. `filters` are such as `abstained=True` or `order="least_sure"`."""
        return self.api.table("predictions", **filters)

    def score(self, gold: Number, *, split: Number | None = None, part: str | None = None) -> "Run":
        """The run as scored on this gold. On sealed documents, that spends a test run."""
        return Run(self._parent, self.api.post("score-again/", gold=gold, split=split, part=part))

    def errors(self) -> pd.DataFrame:
        """The documents that it got wrong, with gold and prediction, the most confident first."""
        return self.api.table("documents", show="errors", gold=self.gold, split=self.split, part=self.part)

    def categories(self) -> pd.DataFrame:
        """A row for each category, with its precision, recall and F1."""
        return self.api.table("categories", gold=self.gold, split=self.split, part=self.part)

    def confusion_matrix(self) -> pd.DataFrame:
        """How often each gold category was predicted as each other."""
        return self.api.table("confusion", gold=self.gold, split=self.split, part=self.part)

    def breakdown(self, field: str | None = None, *, metric: str | None = None) -> pd.DataFrame:
        """The metric for each value of a metadata field, or else for unanimous and disputed documents."""
        report = self.api.get(
            "breakdown/", field=field, metric=metric, gold=self.gold, split=self.split, part=self.part
        )
        return report_frame(report, "groups", "value", "documents", "score")

    def alt_test(self, epsilon: float | None = None) -> Record:
        """Whether the model can stand in for an annotator, with the handicap `epsilon`."""
        return Record(
            self.api.get("stand-in/", epsilon=epsilon, gold=self.gold, split=self.split, part=self.part)
        )

    def learning_curve(self) -> pd.DataFrame:
        """For the built-in learner: its score by the number of documents that it learnt from."""
        return self.api.table("learning-curve")

    def replies(self, *, abstained: bool | None = None) -> pd.DataFrame:
        """For a language model: what it replied on each document, and why it abstained."""
        return results_frame(self.api.pages("replies/", abstained=abstained), "id", "reply", "answers")

    def withdraw(self, *, withdrawn: bool = True) -> Self:
        """Takes it off the leaderboards, or brings it back."""
        self.api.patch("", withdrawn=withdrawn)
        return self.refresh()


def runs_in(project: Api, made: Mapping[str, Any]) -> list[Run]:
    """The runs that one request made. Each has the notes on the whole file before its own."""
    return [Run(project, run | {"notes": made["notes"] + run["notes"]}) for run in made["runs"]]


class RunMethods(Resource):
    def runs(self, *, model: str | None = None, gold: Number | None = None) -> pd.DataFrame:
        """The runs, newest first, with a column for each metric."""
        return results_frame(self.api.pages("runs/", model=model, gold=gold), "id", "model", "question")

    def run(
        self, id: Number, *, gold: Number | None = None, split: Number | None = None, part: str | None = None
    ) -> Run:
        """A run, by its id. If it has several scores, the other arguments pick one."""
        return Run(self.api, self.api.get(f"runs/{segment(id)}/", gold=gold, split=split, part=part))

    def upload_runs(
        self,
        predictions: Data,
        *,
        model: str,
        question: str | None = None,
        seed: int | None = None,
        beyond_scale: bool | None = None,
        **options: Any,
    ) -> list[Run]:
        """Stores predictions on any documents, without scoring them: a run for each question and seed.

        The table has `id`, and `label` or a column for each question's key. A missing value is an abstention.
        """
        made = self.api.upload(
            "runs/",
            predictions,
            model=model,
            question=question,
            seed=seed,
            beyond_scale=beyond_scale,
            options=options,
        )
        return runs_in(self.api, made)

    def documents_to_predict(
        self,
        versions: Iterable[Number] | None = None,
        *,
        split: Number | None = None,
        part: str | None = None,
    ) -> pd.DataFrame:
        """The documents that `submit` needs predictions for."""
        return self.api.table("gold/all/documents", versions=versions, split=split, part=part)

    def submit(
        self,
        predictions: Data,
        *,
        model: str,
        versions: Iterable[Number] | None = None,
        split: Number | None = None,
        part: str | None = None,
        seed: int | None = None,
        beyond_scale: bool | None = None,
        **options: Any,
    ) -> list[Run]:
        """Scores a table with `id` and a column for each question's key: by default, on each newest gold."""
        made = self.api.upload(
            "gold/all/runs/",
            predictions,
            model=model,
            versions=versions,
            split=split,
            part=part,
            seed=seed,
            beyond_scale=beyond_scale,
            options=options,
        )
        return runs_in(self.api, made)

    def leaderboard(
        self,
        versions: Iterable[Number] | None = None,
        *,
        split: Number | None = None,
        part: str | None = None,
    ) -> pd.DataFrame:
        """The models' scores on every question that has gold."""
        return self.api.table("gold/all/leaderboard", versions=versions, split=split, part=part)
