"""The link by which a crowd joins a round."""

from typing import Any, Self

import pandas as pd

from goldsmith_client.frames import is_time, with_times
from goldsmith_client.resources import Resource
from goldsmith_client.values import segment


class CrowdLink(Resource):
    """A round's link for participants from Prolific, or a site like it."""

    _route, _key = "crowd/", ""

    url: str
    prolific_url: str
    """The study's URL to give Prolific, with its placeholders."""
    open: bool
    participants: int
    most_participants: int
    documents_each: int
    completion_code: str

    def payments(self) -> pd.DataFrame:
        """A row for each participant, with their ids, `status`, `code`, time, and scores on gold."""
        frame = self.api.table("participants")
        return with_times(frame, filter(is_time, frame.columns))

    def update(self, **changes: Any) -> Self:
        """Changes any setting that `Round.invite_crowd` takes, or `open`."""
        return self._updated(self.api.patch("", **changes))

    def close(self) -> Self:
        """Lets nobody else in. Those who have begun can finish."""
        return self._updated(self.api.patch("", open=False))

    def return_link(self, annotator: str) -> str:
        """A link that lets a participant back in, once, after they have lost their cookie."""
        return str(self.api.post(f"participants/{segment(annotator)}/return-link/")["url"])
