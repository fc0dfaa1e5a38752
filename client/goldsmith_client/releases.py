"""Gold, packed for publication."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd

from goldsmith_client.api import file_path
from goldsmith_client.resources import Numbered, Resource
from goldsmith_client.uploads import FilePath
from goldsmith_client.values import Number, listed, segment


class Release(Numbered):
    """A zip with gold, the labels under pseudonyms and the guideline. `methods` is a text for a paper."""

    _route = "releases/{}/"

    number: int
    versions: list[int]
    split: int | None
    licence: str
    withheld: int
    sealed_labels: int
    bytes: int
    sha256: str
    created_at: datetime

    def download(self, to: FilePath | None = None) -> Path:
        """Saves the zip to a path or into a folder: by default, the current one."""
        path = file_path(to, f"release-{self.number}.zip")
        return self._parent.download(f"releases/{segment(self)}.zip", path)

    def delete(self) -> None:
        """Deletes the zip on the server."""
        self.api.delete("")


class ReleaseMethods(Resource):
    def releases(self) -> pd.DataFrame:
        """The releases, newest first."""
        return Release._frame(self.api.pages("releases/"))

    def release(self, number: Number) -> Release:
        """A release, by its number."""
        return Release(self.api, self.api.get(f"releases/{segment(number)}/"))

    def pack_release(
        self,
        versions: Iterable[Number] | Number | None = None,
        *,
        split: Number | None = None,
        licence: str | None = None,
        include_sealed: bool | None = None,
        corpus: Mapping[str, Any] | None = None,
    ) -> Release:
        """Packs gold versions: by default, each question's newest. `licence` is such as `cc-by-4.0`.

        `corpus` adds an estimate. It has the parameters of the route `corpus/`, such as `{"run": run}`.
        """
        made = self.api.post(
            "releases/",
            versions=listed(versions),
            split=split,
            licence=licence,
            include_sealed=include_sealed,
            corpus=corpus,
        )
        return Release(self.api, made)
