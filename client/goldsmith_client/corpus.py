"""What all the documents contain, from a random sample and perhaps a run."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from goldsmith_client.estimates import Estimate
from goldsmith_client.frames import results_frame
from goldsmith_client.records import Record
from goldsmith_client.resources import Resource
from goldsmith_client.values import Number


class CorpusEstimate(Record):
    """The categories' `shares` of the corpus, by key, or the `mean` of a number. `methods` says how."""

    finding: str
    question: str
    rounds: list[int]
    run: int | None
    documents: int
    labelled: int

    def to_frame(self) -> pd.DataFrame:
        """A row for each category, or one for the mean. `model` is the run's own, uncorrected figure."""
        return results_frame(_figures(self._fields))

    def by_group(self) -> pd.DataFrame:
        """The same rows for each value or period of the `field` that was named."""
        rows = (
            {"group": group["value"], "documents": group["documents"], "labelled": group["labelled"]} | row
            for group in self._fields.get("groups") or []
            for row in _figures(group)
        )
        return results_frame(rows, "group", "documents", "labelled")

    def _table(self) -> pd.DataFrame:
        return self.to_frame()


def _figures(of: Mapping[str, Any]) -> list[dict[str, Any]]:
    shares: dict[str, Estimate] = of.get("shares") or {}
    rows = [
        {"category": key, "share": share, "model": (of.get("model_shares") or {}).get(key)}
        for key, share in shares.items()
    ]
    if of.get("mean"):
        rows.append({"mean": of["mean"], "model": of.get("model_mean")})
    return [{name: cell for name, cell in row.items() if cell is not None} for row in rows]


class CorpusMethods(Resource):
    def corpus_estimate(
        self,
        rounds: Iterable[Number] | Number | None = None,
        *,
        question: str | None = None,
        run: Number | None = None,
        field: str | None = None,
        period: str | None = None,
        assume_random: bool | None = None,
        **parameters: Any,
    ) -> CorpusEstimate:
        """Shares or a mean over all documents, from the rounds' labels. A `run` narrows the intervals.

        `field` is metadata to group by, and `period`, such as `year`, groups dates. An imported round counts
        as a random sample only with `assume_random`. Other `parameters` are those of the route `corpus/`.
        """
        report = self.api.get(
            "corpus/",
            rounds=rounds,
            question=question,
            run=run,
            field=field,
            period=period,
            assume_random=assume_random,
            **parameters,
        )
        return CorpusEstimate(report)

    def labelled_corpus(
        self,
        rounds: Iterable[Number] | Number | None = None,
        *,
        question: str | None = None,
        run: Number | None = None,
        assume_random: bool | None = None,
    ) -> pd.DataFrame:
        """Every document's `label`, and its `source`: `people` where they gave one, or else `model`."""
        return self.api.table(
            "corpus", rounds=rounds, question=question, run=run, assume_random=assume_random
        )
