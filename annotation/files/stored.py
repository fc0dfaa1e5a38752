"""What reading a file has to know about the documents that a project has already."""

from collections.abc import Collection, Iterator, Mapping


class StoredDocuments:
    """Those of a project without any. `annotation.imports.staging` has the subclass for a real one.

    The reader asks about a few hundred ids at a time.
    """

    def __bool__(self) -> bool:
        """Whether there are any."""
        return False

    def texts(self, ids: list[str]) -> Mapping[str, str]:
        return {}

    def known(self, ids: list[str]) -> Collection[str]:
        return self.texts(ids).keys()

    def metadata(self, ids: list[str]) -> Mapping[str, dict[str, str]]:
        return {}

    def field_names(self) -> list[str]:
        return []

    def judged_fields(self, ids: list[str]) -> Mapping[str, Collection[str]]:
        """By id: the fields with replies that have labels or gold."""
        return {}

    def all(self) -> Iterator[tuple[str, str, dict[str, str]]]:
        """Each one's id, text and metadata."""
        return iter(())


NOTHING_STORED = StoredDocuments()
