"""Finding and building a project's gold versions and splits."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from goldsmith_client.errors import refusal
from goldsmith_client.frames import report_frame
from goldsmith_client.gold import Gold, Split
from goldsmith_client.resources import Resource
from goldsmith_client.uploads import Data
from goldsmith_client.values import Number, listed, segment


class GoldMethods(Resource):
    def gold_versions(self) -> pd.DataFrame:
        """The gold versions, newest first."""
        return Gold._frame(self.api.pages("gold/"))

    def gold(self, number: Number | None = None, *, question: str | None = None) -> Gold:
        """A gold version by its number, or else the question's newest."""
        if number is not None:
            return Gold(self.api, self.api.get(f"gold/{segment(number)}/"))
        versions = [one for one in self.api.pages("gold/") if question in (None, one["question"])]
        if not versions:
            message = f"There is no gold for the question {question!r}." if question else "There is no gold."
            raise refusal(404, [{"message": message, "code": "not_found"}])
        if len(questions := {one["question"] for one in versions}) > 1:
            raise ValueError(f"Give a version's number, or a `question`: {', '.join(sorted(questions))}.")
        return Gold(self.api, versions[0])

    def preview_gold(
        self, rounds: Iterable[Number] | Number, *, question: str | None = None, **recipe: Any
    ) -> pd.DataFrame:
        """A row for each strategy, with what `build_gold` would make of these rounds."""
        report = self.api.get("gold/preview/", rounds=rounds, question=question, **recipe)
        return report_frame(report, "strategies")

    def build_gold(
        self,
        rounds: Iterable[Number] | Number,
        *,
        strategy: str,
        question: str | None = None,
        min_labels: int | None = None,
        min_share: float | None = None,
        tolerance: float | None = None,
        leave_out: Iterable[str] | None = None,
        revision: Number | None = None,
    ) -> Gold:
        """Builds a version by the strategy `majority`, `expert`, `discard` or `dawid_skene`.

        A document with fewer than `min_labels` is dropped, and a winner with less than `min_share` of the
        votes is left to an expert. `leave_out` names annotators.
        """
        made = self.api.post(
            "gold/",
            rounds=listed(rounds),
            strategy=strategy,
            question=question,
            min_labels=min_labels,
            min_share=min_share,
            tolerance=tolerance,
            leave_out=listed(leave_out),
            revision=revision,
        )
        return Gold(self.api, made)

    def build_all_gold(
        self, rounds: Iterable[Number] | Number, *, strategy: str, **recipe: Any
    ) -> dict[str, Gold]:
        """Builds a version for each question that has labels, as `build_gold` does. They come by key."""
        made = self.api.post("gold/all/", rounds=listed(rounds), strategy=strategy, **recipe)
        return {version["question"]: Gold(self.api, version) for version in made["versions"]}

    def import_gold(self, data: Data, *, question: str | None = None, **options: Any) -> Gold:
        """Makes a version of rows with `id`, `label` and any new `text`."""
        return Gold(self.api, self.api.upload("gold/import/", data, question=question, options=options))

    def gold_table(
        self,
        versions: Iterable[Number] | None = None,
        *,
        split: Number | None = None,
        part: str | None = None,
    ) -> pd.DataFrame:
        """A row for each document, with every question's gold: by default, from its newest version."""
        return self.api.table("gold/table", versions=versions, split=split, part=part)

    def splits(self) -> pd.DataFrame:
        """The splits, newest first."""
        return Split._frame(self.api.pages("splits/"))

    def split(self, number: Number) -> Split:
        """A split, by its number."""
        return Split(self.api, self.api.get(f"splits/{segment(number)}/"))

    def draw_split(
        self,
        gold: Number | None = None,
        *,
        dev: float | None = None,
        test: float | None = None,
        folds: int | None = None,
        seed: int | None = None,
        group_by: str | None = None,
        sealed: bool | None = None,
        test_budget: int | None = None,
    ) -> Split:
        """Draws `folds`, or else a train part beside these shares for `dev` (0) and `test` (0.2).

        Documents with one value of the field `group_by` stay together. If it is `sealed`, modellers get no
        test labels, and `test_budget` test runs.
        """
        made = self.api.post(
            "splits/",
            gold=gold,
            kind="holdout" if folds is None else "kfold",
            dev=dev,
            test=test,
            k=folds,
            seed=seed,
            group_by=group_by,
            sealed=sealed,
            test_budget=test_budget,
        )
        return Split(self.api, made)
