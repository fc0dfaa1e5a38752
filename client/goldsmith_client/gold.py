"""A gold version, the models on it, and splits."""

from collections.abc import Mapping
from typing import Any, Literal, Self

import pandas as pd

from goldsmith_client.frames import report_frame
from goldsmith_client.records import Record
from goldsmith_client.reports import Comparison
from goldsmith_client.resources import Numbered
from goldsmith_client.runs import Run, runs_in
from goldsmith_client.uploads import Data
from goldsmith_client.values import Number


class Split(Numbered):
    """A stored partition of the project's documents. It holds for all gold versions."""

    _route = "splits/{}/"

    number: int
    kind: str
    parts: dict[str, int]
    """The number of documents in each part."""
    seed: int
    group_by: str
    sealed: bool
    test_budget: int | None

    def unseal(self) -> Self:
        """Opens the test labels to modellers. That can't be undone."""
        return self._updated(self.api.post("unseal/"))


class Gold(Numbered):
    """An immutable set of documents and their answers to one question.

    Its methods take a `split`, and a `part` of that: `train`, `dev`, `test`, `fold-1`…
    """

    _route = "gold/{}/"

    number: int
    question: str
    revision: int
    strategy: str
    size: int
    unresolved: int
    dropped: int
    fingerprint: str

    def items(
        self, *, split: Number | None = None, part: str | None = None, votes: bool | None = None
    ) -> pd.DataFrame:
        """Each item's `id`, `text`, context and `label`. A label that is withheld from you is missing."""
        return self.api.table("items", split=split, part=part, votes=votes)

    def documents(self, *, split: Number | None = None, part: str | None = None) -> pd.DataFrame:
        """The documents to predict, without labels: gold's, and those that it left out as disputed."""
        return self.api.table("documents", split=split, part=part)

    def changes(self, against: Number | None = None) -> Record:
        """The ids that were `changed`, `added` and `removed` since another version."""
        return Record(self.api.get("changes/", against=against))

    def hand_out(self) -> Self:
        """Gives modellers all its labels that aren't sealed. They can then never be sealed."""
        return self._updated(self.api.post("hand-out/"))

    def submit(
        self,
        predictions: Data,
        *,
        model: str,
        split: Number | None = None,
        part: str | None = None,
        seed: int | None = None,
        kind: str | None = None,
        beyond_scale: bool | None = None,
        **options: Any,
    ) -> Run:
        """Uploads a model's predictions, and scores them. On sealed documents, that spends a test run.

        The table has `id` and `label`, and perhaps `score_KEY` for each category: see `prediction_frame`.
        `kind="clusters"` is for labels that the model names itself, and `beyond_scale` admits any number.
        """
        made = self.api.upload(
            "runs/",
            predictions,
            model=model,
            split=split,
            part=part,
            seed=seed,
            kind=kind,
            beyond_scale=beyond_scale,
            options=options,
        )
        return Run(self._parent, made)

    def train_learner(
        self,
        model: str = "Built-in learner",
        *,
        split: Number | Literal["newest"] | None = "newest",
        sample: Mapping[str, Any] | None = None,
    ) -> Run:
        """Trains the built-in learner, and predicts the `sample`: by default, all documents.

        It keeps to the train part of the `split`. With None, it learns from all the gold.
        """
        made = self._parent.post(
            "runs/",
            model=model,
            using={"learner": self} if split == "newest" else {"learner": self, "split": split},
            sample=sample,
        )
        return runs_in(self._parent, made)[0]

    def score_all_runs(self) -> Record:
        """Scores the question's earlier runs on this version. The result has those `scored` and `refused`."""
        return Record(self.api.post("runs/score-again/"))

    def leaderboard(
        self, *, split: Number | None = None, part: str | None = None, metric: str | None = None
    ) -> pd.DataFrame:
        """A row for each model and the baseline, best first. Those that share a group can't be told apart.

        `attrs` says which `metric` and `documents` it is on, and which models were `left_out`.
        """
        report = self.api.get("leaderboard/", split=split, part=part, metric=metric)
        return report_frame(report, "entries", "model", "score", "rank")

    def compare(
        self,
        a: str,
        b: str | None = None,
        *,
        split: Number | None = None,
        part: str | None = None,
        metric: str | None = None,
        baseline: bool | None = None,
        against: float | None = None,
        test: str | None = None,
        alternative: str | None = None,
    ) -> Comparison:
        """Tests the model `a` against the model `b`, the `baseline`, or the number in `against`."""
        report = self.api.post(
            "comparisons/",
            a=a,
            b=b,
            split=split,
            part=part,
            metric=metric,
            baseline=baseline,
            against=against,
            test=test,
            alternative=alternative,
        )
        return Comparison(report)

    def human_baseline(
        self, *, split: Number | None = None, part: str | None = None, metric: str | None = None
    ) -> pd.DataFrame:
        """A row for each model beside the annotators, all scored against the other annotators' vote."""
        report = self.api.get("human-baseline/", split=split, part=part, metric=metric)
        return report_frame(report, "models", "model", "score")
