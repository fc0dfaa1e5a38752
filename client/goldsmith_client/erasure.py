"""Erasing a person, or documents' texts. A preview says what that would touch, and gives the `confirm`."""

from collections.abc import Iterable, Mapping
from typing import Any

from goldsmith_client.records import Record
from goldsmith_client.resources import Resource
from goldsmith_client.values import listed


class ErasureMethods(Resource):
    def preview_erasing_person(
        self, name: str, *, labels: str | None = None, mentions: bool | None = None
    ) -> Record:
        """What `erase_person` would touch, and its `confirm`. It changes nothing."""
        return Record(self.api.post("erasures/person/preview/", name=name, labels=labels, mentions=mentions))

    def erase_person(self, name: str, *, labels: str, confirm: str, mentions: bool | None = None) -> Record:
        """Erases a member, or a participant by their Prolific id, for good.

        `labels` is `keep`, under a pseudonym, or `delete`. Unless `mentions` is False, the name is also
        replaced where people have typed it.
        """
        erased = self.api.post(
            "erasures/person/", name=name, labels=labels, confirm=confirm, mentions=mentions
        )
        return Record(erased)

    def preview_erasing_documents(
        self,
        ids: Iterable[str] | None = None,
        *,
        filter: Mapping[str, Any] | None = None,
        copies: bool | None = None,
    ) -> Record:
        """What `erase_documents` would touch, and its `confirm`. It changes nothing."""
        return Record(
            self.api.post("erasures/documents/preview/", ids=listed(ids), filter=filter, copies=copies)
        )

    def erase_documents(
        self,
        ids: Iterable[str] | None = None,
        *,
        confirm: str,
        filter: Mapping[str, Any] | None = None,
        copies: bool | None = None,
    ) -> Record:
        """Erases the texts of these documents, or of those that a `filter` finds, for good.

        Unless `copies` is False, other documents with the same text go too.
        """
        erased = self.api.post(
            "erasures/documents/", ids=listed(ids), filter=filter, copies=copies, confirm=confirm
        )
        return Record(erased)
