"""A project's documents."""

from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote

import pandas as pd

from goldsmith_client.records import Record
from goldsmith_client.resources import Resource
from goldsmith_client.uploads import Data
from goldsmith_client.values import Number, listed


class DocumentMethods(Resource):
    def documents(
        self,
        search: str | None = None,
        *,
        metadata: Mapping[str, Any] | None = None,
        round: Number | None = None,
        question: str | None = None,
        category: str | None = None,
        annotator: str | None = None,
        show: str | None = None,
        **filters: Any,
    ) -> pd.DataFrame:
        """The documents, with `id`, `text`, a chat's `messages`, and a column of strings for each field.

        `search` finds words, and `metadata` keeps those with these values. `show` is a selection such as
        `unlabelled`, `disputed` or `withdrawn`. Other `filters` are those of the route `documents/`.
        """
        return self.api.table(
            "documents",
            q=search,
            field=list(metadata or {}),
            value=list((metadata or {}).values()),
            round=round,
            question=question,
            category=category,
            annotator=annotator,
            show=show,
            **filters,
        )

    def document(self, id: str) -> Record:
        """One document, with the history of its labels, decisions and gold."""
        return Record(self.api.get("document/", id=id))

    def import_documents(self, data: Data, **options: Any) -> Record:
        """Adds documents from `id`, `text` or `messages`, and any other columns as metadata.

        Without texts, it adds metadata to known ids. `options` are the import's, such as `id="tweet_id"`,
        `context=["title"]` or `metadata="replace"`. The result counts those `created`, `updated` and
        `unchanged`, and has `notes`.
        """
        if isinstance(data, pd.Series):
            data = data.to_frame("text")
        return Record(self.api.upload("documents/import/", data, options=options))

    def import_replies(self, data: Data, *, question: str | None = None, **options: Any) -> Record:
        """Makes pairs for a preference question from rows with `prompt`, `model` and `reply`."""
        return Record(self.api.upload("documents/pairs/", data, question=question, options=options))

    def set_context(self, fields: Iterable[str]) -> None:
        """Names the metadata that annotators and modellers see beside the text."""
        self.api.put("documents/context/", fields=listed(fields))

    def withdraw_document(self, id: str, *, withdrawn: bool = True) -> None:
        """Keeps a document out of further rounds, gold and releases, or brings it back."""
        self.api.patch(f"document/?id={quote(str(id), safe='')}", withdrawn=withdrawn)
