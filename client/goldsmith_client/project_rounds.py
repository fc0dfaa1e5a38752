"""Finding, opening and importing a project's rounds."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from goldsmith_client.api import given
from goldsmith_client.frames import report_frame
from goldsmith_client.records import Record
from goldsmith_client.resources import Resource
from goldsmith_client.rounds import Round
from goldsmith_client.uploads import Data
from goldsmith_client.values import Number, listed, segment


class RoundMethods(Resource):
    def rounds(self) -> pd.DataFrame:
        """The rounds, newest first."""
        return Round._frame(self.api.pages("rounds/"))

    def round(self, number: Number) -> Round:
        """A round, by its number."""
        return Round(self.api, self.api.get(f"rounds/{segment(number)}/"))

    def open_round(
        self,
        annotators: Iterable[str] | None = None,
        *,
        overlap: int,
        name: str | None = None,
        crowd: bool | None = None,
        sample: Mapping[str, Any] | None = None,
        overlap_share: float | None = None,
        cap: int | None = None,
        order: str | None = None,
        requires: Number | None = None,
        checks: Mapping[str, Any] | None = None,
        suggestions: Mapping[str, Any] | None = None,
    ) -> Round:
        """Opens a round for these members, or for a `crowd`.

        Args:
            overlap: How many label each document, or each of the `overlap_share` of them that are shared.
            sample: Such as `{"size": 200, "seed": 1}` or `{"source": "selection", "ids": frame["id"]}`.
                By default, all documents.
            cap: The most documents for one annotator.
            order: `shuffled`, `reading` or `listed`.
            requires: A practice round that annotators must pass first.
            checks: Gold to mix in unannounced, such as `{"gold": [1], "share": 0.1}`.
            suggestions: A run's answers to pre-fill, such as `{"run": run, "blind_share": 0.3}`.
        """
        made = self.api.post(
            "rounds/",
            annotators=listed(annotators),
            overlap=overlap,
            name=name,
            crowd=crowd,
            sample=sample,
            overlap_share=overlap_share,
            cap=cap,
            order=order,
            requires=requires,
            checks=checks,
            suggestions=suggestions,
        )
        return Round(self.api, made)

    def preview_round(self, annotators: Iterable[str] | None = None, **design: Any) -> Record:
        """The workload that `open_round` would make of the same arguments. Nothing is stored."""
        return Record(self.api.post("rounds/preview/", annotators=listed(annotators), **design))

    def open_practice(
        self,
        annotators: Iterable[str] | None = None,
        *,
        gold: Iterable[Number] | Number,
        pass_mark: float | None = None,
        name: str | None = None,
        crowd: bool | None = None,
        sample: Mapping[str, Any] | None = None,
    ) -> Round:
        """Opens a round on gold documents, with feedback: by default on 20, with a pass mark of 0.8."""
        made = self.api.post(
            "rounds/",
            annotators=listed(annotators),
            practice=given(gold=listed(gold), pass_mark=pass_mark),
            name=name,
            crowd=crowd,
            sample=sample,
        )
        return Round(self.api, made)

    def import_labels(self, data: Data, *, name: str | None = None, **options: Any) -> Round:
        """Makes a closed round of rows with `id`, `annotator`, each question's key, and any new `text`.

        `options` are the import's, such as `missing=["x"]`. The round has the import's `notes`.
        """
        result = self.api.upload("rounds/import/", data, name=name, options=options)
        return Round(self.api, self.round(result["number"]).to_dict() | {"notes": result["notes"]})

    def agreement(self, question: str | None = None) -> pd.DataFrame:
        """A row for each round, with its agreement and the change since the one before."""
        return report_frame(self.api.get("agreement/", question=question), "results", "round", "revision")
