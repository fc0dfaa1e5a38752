"""A project. Its methods are in a module for each stage of a study."""

from pathlib import Path
from typing import Any, Self

import pandas as pd

from goldsmith_client.adjudication import AdjudicationMethods
from goldsmith_client.api import file_path
from goldsmith_client.corpus import CorpusMethods
from goldsmith_client.documents import DocumentMethods
from goldsmith_client.erasure import ErasureMethods
from goldsmith_client.frames import results_frame
from goldsmith_client.guideline import GuidelineMethods
from goldsmith_client.language_models import LanguageModelMethods
from goldsmith_client.members import MemberMethods
from goldsmith_client.project_gold import GoldMethods
from goldsmith_client.project_rounds import RoundMethods
from goldsmith_client.releases import ReleaseMethods
from goldsmith_client.runs import RunMethods
from goldsmith_client.uploads import FilePath


class Project(
    GuidelineMethods,
    DocumentMethods,
    MemberMethods,
    RoundMethods,
    AdjudicationMethods,
    GoldMethods,
    RunMethods,
    LanguageModelMethods,
    CorpusMethods,
    ReleaseMethods,
    ErasureMethods,
):
    """Documents, a guideline and members, and all that was made of them.

    Wherever a method takes a `question`, that is its key. It isn't needed where there is only one.
    """

    _route, _key = "/projects/{}/", "slug"

    slug: str
    name: str
    description: str
    role: str
    """Yours: `lead`, `expert`, `annotator` or `modeller`."""
    revision: int
    """The number of the guideline's newest revision."""
    target: float | None
    archived: bool

    def update(self, **changes: Any) -> Self:
        """Changes its `name`, `description`, `target`, `markdown` or `archived`."""
        return self._updated(self.api.patch("", **changes))

    def delete(self, *, name: str) -> None:
        """Deletes it for good, with all its labels. Confirm that by giving its `name`."""
        self.api.delete("", name=name)

    def export(self, to: FilePath | None = None) -> Path:
        """Saves the whole project as one file, for `Goldsmith.import_project` on another server.

        `to` is a path or a folder: by default, the current one.
        """
        packed = self.api.post("export/")
        return self.api.download("export.zip", file_path(to, packed["file"]))

    def activity(self) -> pd.DataFrame:
        """Who did what, newest first."""
        return results_frame(self.api.pages("activity/"), "author", "action", "created_at")
