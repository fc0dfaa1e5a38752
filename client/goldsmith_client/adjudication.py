"""Disputes, and the experts' decisions on them."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from goldsmith_client.frames import results_frame
from goldsmith_client.records import Record
from goldsmith_client.resources import Resource
from goldsmith_client.values import Number, listed, segment


class AdjudicationMethods(Resource):
    def disputes(
        self,
        question: str | None = None,
        *,
        rounds: Iterable[Number] | Number | None = None,
        show: str | None = None,
    ) -> pd.DataFrame:
        """The documents that wait for a decision, with their `votes`. `show="ties"` keeps only those."""
        disputes = self.api.pages("disputes/", question=question, rounds=rounds, show=show)
        return results_frame(disputes, "id", "text", "votes")

    def adjudicate(
        self,
        document: str,
        value: Any = None,
        *,
        discard: bool = False,
        reason: str | None = None,
        question: str | None = None,
        rounds: Iterable[Number] | Number | None = None,
        replaces: int | None = None,
    ) -> Record:
        """Decides a document's `value`, or to `discard` it. `replaces` is the id of one to overrule."""
        decision = self.api.post(
            "adjudications/",
            document=document,
            value=value,
            discard=discard,
            reason=reason,
            question=question,
            rounds=listed(rounds),
            replaces=replaces,
        )
        return Record(decision)

    def adjudications(self, question: str | None = None, *, document: str | None = None) -> pd.DataFrame:
        """The decisions, each with its `state`."""
        decisions = self.api.pages("adjudications/", question=question, document=document)
        return results_frame(decisions, "id", "document", "question", "value", "discard", "reason", "state")

    def undo_adjudication(self, id: int) -> None:
        """Takes a decision back, by its id."""
        self.api.delete(f"adjudications/{segment(id)}/")
