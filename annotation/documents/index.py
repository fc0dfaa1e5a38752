"""Keeping the search index: FTS5 on SQLite, whose triggers follow `SearchText`, and pg_trgm on PostgreSQL.

Indexing takes several times as long as importing, so the worker does it afterwards, in short transactions.
Until then, searches read those documents themselves.
"""

import logging
import time
from collections.abc import Iterator
from contextlib import closing, suppress

from django.db import DatabaseError, connection, transaction
from django.db.models import QuerySet
from django.db.models.functions import Length

from annotation.documents.folding import indexed_text
from annotation.documents.models import Document, IndexProgress, SearchText
from annotation.documents.queries import unindexed_batches
from annotation.jobs import attempts
from annotation.jobs.bulk import MIN_ROWS_TO_ANALYSE, insert_values, let_others_write
from annotation.jobs.disk import DiskFull
from annotation.jobs.models import Batch

logger = logging.getLogger(__name__)

CHARACTERS_PER_TRANSACTION = 300_000
MOST_DOCUMENTS = MIN_ROWS_TO_ANALYSE - 1
"""In one transaction. With more, each would be followed by an `ANALYZE`."""
PAGES_PER_MERGE = 50
PAUSE_FOR_IMPORTS = 1
"""Seconds, while this worker runs an import or the like. The two would share one core and SQLite's lock."""


def fill_index() -> None:
    """Indexes the published documents that aren't yet. Several workers may do so at once."""
    with suppress(DiskFull):  # Searches stay right without it.
        for batch in list(unindexed_batches().order_by("pk").values_list("pk", flat=True)):
            _fill(batch, pausing=True)


def _fill(batch: int, *, pausing: bool = False) -> None:
    """A job that fills the index isn't `pausing`, or it would wait for itself."""
    with transaction.atomic():
        if not unindexed_batches().filter(pk=batch).exists():
            return
        last = IndexProgress.objects.get_or_create(batch_id=batch)[0].last_document
    progress, written = IndexProgress.objects.filter(batch=batch, done=False), 0
    for documents in _in_parts(Document.with_staged.filter(batch=batch), after=last):
        rows = [(pk, indexed_text(key, text)) for pk, key, text in documents.values_list("pk", "key", "text")]
        with transaction.atomic():
            if not rows or not progress.filter(last_document=last).update(last_document=rows[-1][0]):
                return  # Another worker is ahead, or the batch is being deleted.
            written += insert_values(SearchText, SearchText._meta.concrete_fields, rows)
        last = rows[-1][0]
        tasks = [attempt.job.task for attempt in list(attempts.running.values())]
        if pausing and any(attempts.declared(task, "exclusive") for task in tasks):
            time.sleep(PAUSE_FOR_IMPORTS)
    progress.update(done=True, documents=Document.with_staged.filter(batch=batch).count())
    if connection.vendor == "postgresql" and written >= MIN_ROWS_TO_ANALYSE:
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE annotation_searchtext")


def erase_from_index(batches: QuerySet[Batch]) -> None:
    """The first step of purging documents. It stops their indexing, and rids SQLite of their trigrams."""
    pks = list(batches.values_list("pk", flat=True))
    stopped = [IndexProgress(batch_id=batch, done=True) for batch in pks]
    IndexProgress.objects.bulk_create(
        stopped, update_conflicts=True, unique_fields=["batch"], update_fields=["done"]
    )
    if connection.vendor != "sqlite":
        return
    size, erased = SearchText.objects.count(), 0
    for batch in pks:
        for documents in _in_parts(Document.with_staged.filter(batch=batch)):
            erased += SearchText.objects.filter(document__in=documents).delete()[0]
            # A merge step is measured in what it keeps. If that were little, it would hold the lock long.
            if erased > max(size / 2, MOST_DOCUMENTS):
                _merge_segments()
                size, erased = size - erased, 0
    _merge_segments()


def index_anew(documents: QuerySet[Document]) -> None:
    """Replaces the entries of documents whose text has changed, and rids SQLite of their old trigrams."""
    for batch in set(documents.values_list("batch", flat=True)):
        _fill(batch)  # Or another worker might yet store what it read before the change.
    for some in _in_parts(documents):
        rows = [(pk, indexed_text(key, text)) for pk, key, text in some.values_list("pk", "key", "text")]
        with transaction.atomic():
            stored = SearchText.objects.filter(document__in=some)
            indexed = set(stored.values_list("pk", flat=True))
            stored.delete()
            SearchText.objects.bulk_create(SearchText(pk=pk, text=text) for pk, text in rows if pk in indexed)
    if connection.vendor == "sqlite":
        _merge_segments()


def _in_parts(documents: QuerySet[Document], *, after: int = 0) -> Iterator[QuerySet[Document]]:
    """The documents in order, as many at a time as one transaction should take."""
    documents = documents.order_by("pk")
    sizes = documents.values_list("pk", Length("text"))
    while ahead := list(sizes.filter(pk__gt=after)[:MOST_DOCUMENTS]):
        characters = 0
        for pk, length in ahead:
            characters += length
            if characters >= CHARACTERS_PER_TRANSACTION or pk == ahead[-1][0]:
                yield documents.filter(pk__gt=after, pk__lte=pk)
                after, characters = pk, 0
                let_others_write()


def _merge_segments() -> None:
    """Rewrites SQLite's index a little at a time. Until then it keeps deleted trigrams, marked as such."""
    pages = -PAGES_PER_MERGE  # A negative number starts a merge of all segments, and a positive one goes on.
    sqlite = connection.connection
    # The backend's own cursor waits for the lock. Django's wraps it, and may add changes that would count.
    with connection.wrap_database_errors, closing(connection.create_cursor()) as cursor:
        while True:
            changes = sqlite.total_changes
            cursor.execute("INSERT INTO search_index (search_index, rank) VALUES ('merge', %s)", [pages])
            if sqlite.total_changes - changes < 2:
                return
            pages = PAGES_PER_MERGE
            let_others_write()


def create_postgresql_index() -> None:
    """Creates the index if it is missing. No migration does, since pg_trgm may be installed only later."""
    if connection.vendor != "postgresql":
        return
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SELECT to_regclass('search_index')")
            if cursor.fetchone()[0]:
                return
            cursor.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
            cursor.execute(
                "SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'pg_trgm'"
            )
            operators = f"{cursor.fetchone()[0]}.gin_trgm_ops"
            cursor.execute(f"CREATE INDEX search_index ON annotation_searchtext USING gin (text {operators})")
    except DatabaseError as error:
        logger.warning("Searches go without an index until pg_trgm is created in the database: %s", error)
