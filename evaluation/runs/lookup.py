"""Finding the documents that a file of predictions names."""

from annotation.projects.models import Project
from evaluation.runs.scopes import Scope


class Lookup:
    """Gives the file's reader the texts that it asks for, and notes the primary keys on the way."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.pks: dict[str, int] = {}
        self._expected: set[str] = set()

    def expect(self, scope: Scope) -> None:
        """Where no text is needed: finds the scope's documents at once. Each id stands in for its text."""
        documents = self.project.documents.filter(pk__in=scope.items.values("document"))
        self.pks.update(documents.values_list("key", "pk"))
        self._expected = set(self.pks)

    def __call__(self, ids: list[str]) -> dict[str, str]:
        texts = {key: key for key in ids if key in self._expected}
        if others := [key for key in ids if key not in texts]:
            for key, pk, text in self.project.documents.filter(key__in=others).values_list(
                "key", "pk", "text"
            ):
                self.pks[key], texts[key] = pk, text
        return texts
