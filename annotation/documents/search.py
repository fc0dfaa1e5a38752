"""Finding users' text and keys, where Django's own lookups fall short."""

import json
from collections.abc import Iterable
from typing import Any

from django.db import connection
from django.db.models import Exists, Expression, F, Func, OuterRef, Q, QuerySet, Subquery, TextField, Value
from django.db.models.expressions import RawSQL
from django.db.models.functions import Coalesce
from django.db.models.lookups import Exact

from annotation.documents.folding import indexed_text, search_form
from annotation.documents.models import Document, IndexProgress, SearchText
from annotation.documents.queries import unindexed_batches
from annotation.projects.models import Project


def containing(project: Project, text: str) -> QuerySet[Document]:
    """The project's documents that have these words in their text or id. See `search_form`."""
    wanted = search_form(text)
    unindexed = _unindexed_matches(project, wanted)  # First, so that the worker can only add to the rest.
    found = _indexed_matches(wanted)
    if unindexed:
        return project.documents.filter(found | Q(pk__in=listed(unindexed)))
    if connection.vendor == "sqlite" and len(wanted) >= 3:
        # The sum keeps SQLite from walking the project's documents, instead of those that the index gives.
        return Document.objects.filter(found, Exact(F("project") + 0, project.pk))
    return project.documents.filter(found)


def _indexed_matches(wanted: str) -> Q:
    texts = SearchText.objects.filter(text__contains=wanted)
    if connection.vendor == "postgresql":
        return Q(pk__in=texts.values("document"))
    found = Q(Exists(texts.filter(document=OuterRef("pk"))))
    # The index has no positions, so it only narrows the search. Fewer than three letters make no trigram.
    if trigrams := {wanted[start : start + 3].replace('"', '""') for start in range(len(wanted) - 2)}:
        query = " ".join(f'"{trigram}"' for trigram in sorted(trigrams))
        found &= Q(pk__in=RawSQL("SELECT rowid FROM search_index WHERE search_index MATCH %s", [query]))
    return found


def _unindexed_matches(project: Project, wanted: str) -> list[int]:
    batches = unindexed_batches().filter(project=project)
    if not batches.exists():  # PostgreSQL would expect many rows, and take its time to compile the query.
        return []
    reached = IndexProgress.objects.filter(batch=OuterRef("batch")).values("last_document")
    documents = Document.with_staged.filter(batch__in=batches, pk__gt=Coalesce(Subquery(reached), 0))
    rows = documents.values_list("pk", "key", "text").iterator(500)
    return [pk for pk, key, text in rows if wanted in indexed_text(key, text)]


def scanned(rows: QuerySet[Any], field: str, text: str) -> Q:
    """As `containing`, for a field without an index. It reads all these rows that aren't empty there."""
    wanted, filled = search_form(text), rows.filter(~Q((field, ""))).values_list("pk", field)
    return Q(pk__in=listed(pk for pk, value in filled.iterator(2_000) if wanted in search_form(value)))


def listed(pks: Iterable[int]) -> RawSQL:
    """Any number of primary keys, for `__in`. A plain list takes a parameter for each, and has a limit."""
    if connection.vendor == "postgresql":
        return RawSQL("SELECT unnest(%s::bigint[])", [f"{{{','.join(map(str, pks))}}}"])
    return RawSQL("SELECT value FROM json_each(%s)", [json.dumps(list(pks))])


def having(field: str, value: str) -> Q:
    """A filter for documents with this value in a metadata field. A missing field counts as empty."""
    return Q(Exact(Coalesce(JSONKeyText(F("metadata"), field), Value(""), output_field=TextField()), value))


class JSONKeyText(Func):
    """What a JSON object has under a key, as text. A key lookup would read a key such as `0` as a path."""

    output_field = TextField()
    template = "(%(expressions)s::text)"
    arg_joiner = " ->> "

    def __init__(self, json: Expression | F, key: str) -> None:
        super().__init__(json, Value(key))

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        template = "(SELECT value FROM json_each(%(expressions)s)"
        return self.as_sql(compiler, connection, template=template, arg_joiner=") WHERE key = ")
