"""Work that the server does in the background."""

from datetime import datetime
from typing import Self

from goldsmith_client.records import Record
from goldsmith_client.resources import Resource


class Job(Resource):
    """A job. Every method waits for its own, so you need this only after an interruption or a failure."""

    _route, _key = "/jobs/{}/", "id"

    id: str
    title: str
    project: str | None
    state: str
    """`queued`, `running`, `done`, `failed` or `cancelled`."""
    progress: float | None
    message: str
    created_at: datetime

    def wait(self) -> Record:
        """Its result. If it fails, this raises what the call that started it would have."""
        result = self.api.wait(self.refresh().to_dict())
        self.refresh()
        return Record(result or {})

    def cancel(self) -> Self:
        """Stops it. It then changes nothing."""
        return self._updated(self.api.post("cancel/"))

    def retry(self) -> Record:
        """Starts it again if it was cancelled, or failed through no fault of its input. Gives its result."""
        result = self.api.post("retry/")
        self.refresh()
        return Record(result or {})
