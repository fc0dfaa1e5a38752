"""The guideline and its revisions."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

import pandas as pd

from goldsmith_client.records import Record
from goldsmith_client.resources import Numbered, Resource
from goldsmith_client.values import Number, listed, segment


class Revision(Numbered):
    """One immutable state of the guideline."""

    _route = "revisions/{}/"

    number: int
    summary: str
    author: str
    created_at: datetime
    guideline: str
    """Its text, in Markdown."""
    questions: list[dict[str, Any]]

    def codebook(self) -> pd.DataFrame:
        """A row for each category, with its key, name and definition."""
        return self.api.table("codebook")

    def changes(self, against: Number | None = None) -> Record:
        """What differs from another revision: by default, the one before."""
        return Record(self.api.get("changes/", against=against))


class GuidelineMethods(Resource):
    def revisions(self) -> pd.DataFrame:
        """The guideline's revisions, newest first."""
        return Revision._frame(self.api.pages("revisions/"))

    def guideline(self, revision: Number | None = None) -> Revision:
        """A revision of the guideline: by default, the newest."""
        number = self.refresh()["revision"] if revision is None else revision
        return Revision(self.api, self.api.get(f"revisions/{segment(number)}/"))

    def revise(
        self,
        summary: str,
        *,
        guideline: str | None = None,
        questions: Iterable[Mapping[str, Any]] | None = None,
    ) -> Revision:
        """Publishes a revision. `summary` says what changed and why. What you leave out stays as it is."""
        newest = self.guideline()
        made = self.api.post(
            "revisions/",
            builds_on=newest,
            summary=summary,
            guideline=newest.guideline if guideline is None else guideline,
            questions=newest.questions if questions is None else listed(questions),
        )
        self.refresh()
        return Revision(self.api, made)
