import pytest
from django.db import IntegrityError, OperationalError, connection, transaction

from annotation.documents.models import Document
from annotation.jobs import bulk
from config.sqlite3.base import QUICK_TRIES
from tests.cast import Cast

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.mark.parametrize("orphan", [None, 0, 19])
def test_rows_are_stored_in_order_or_a_failed_commit_is_raised(monkeypatch, orphan):
    monkeypatch.setattr(bulk, "ROWS_PER_TRANSACTION", 3)
    project = Cast().project
    batch, keys = project.batches.create(), [f"d{n}" for n in range(20)]
    rows = [(key, batch.pk + (n == orphan)) for n, key in enumerate(keys)]
    template = Document(project=project, text="Text")
    if orphan is None:
        assert bulk.insert_rows(template, ["key", "batch"], rows) == 20
        assert list(Document.with_staged.order_by("pk").values_list("key", flat=True)) == keys
    else:
        with pytest.raises(IntegrityError):
            bulk.insert_rows(template, ["key", "batch"], rows)


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL has no lock on the whole database.")
@pytest.mark.parametrize("refusals", [0, 2, QUICK_TRIES])
def test_a_writer_asks_often_for_the_lock_and_then_waits_as_usual(refusals):
    timeouts = []

    def timeout():
        return connection.connection.execute("PRAGMA busy_timeout").fetchone()[0]

    def locked_at_first(execute, *arguments):
        timeouts.append(timeout())
        if len(timeouts) <= refusals:
            raise OperationalError("database is locked")
        return execute(*arguments)

    with connection.execute_wrapper(locked_at_first), transaction.atomic():
        assert connection.connection.in_transaction
    assert timeouts == [*[8] * QUICK_TRIES, 30_000][: refusals + 1]
    assert timeout() == 30_000
