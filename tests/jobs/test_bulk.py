import sqlite3
from contextlib import closing, nullcontext
from types import SimpleNamespace

import pytest
from django.db import IntegrityError, OperationalError, connection, transaction

from annotation.accounts.models import Account
from annotation.documents.index import erase_from_index
from annotation.documents.models import Document
from annotation.jobs import bulk
from annotation.jobs.models import Batch
from config.sqlite3 import base as backend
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


@pytest.fixture
def other_writer():
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL has no lock on the whole database.")
    with closing(sqlite3.connect(connection.settings_dict["NAME"], isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield other


@pytest.fixture
def waits(other_writer, monkeypatch):
    """Each wait for the lock. The other writer lets go at the third."""
    waits = []

    def sleep(seconds):
        waits.append(seconds)
        if len(waits) == 3:
            other_writer.execute("ROLLBACK")

    monkeypatch.setattr(backend, "time", SimpleNamespace(sleep=sleep, monotonic=lambda: 0))
    return waits


@pytest.mark.parametrize("around", [nullcontext, transaction.atomic])
def test_a_writer_asks_for_the_lock_until_it_is_free_and_writes_once(waits, around):
    with around():
        Account.objects.create(username="ana")
    assert (len(waits), Account.objects.count()) == (3, 1)


def test_rewriting_the_search_index_waits_for_the_lock_too(waits):
    erase_from_index(Batch.objects.none())
    assert len(waits) == 3


def test_a_writer_gives_up_in_the_end(other_writer, monkeypatch):
    monkeypatch.setattr(backend, "SECONDS_OF_TRIES", 0)
    with pytest.raises(OperationalError, match="locked"):
        Account.objects.create(username="ana")
