"""One transaction after another, with PostgreSQL still committing each while the next is written.

It checks foreign keys as it commits, which takes as long as writing the rows.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from typing import TypeAlias

from django.db import connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.utils import CursorWrapper

Begin: TypeAlias = Callable[[], AbstractContextManager[CursorWrapper]]

CONNECTIONS = 2


@contextmanager
def transactions() -> Iterator[Begin]:
    """Gives a function that begins one. All are committed by the end; an earlier failure raises late."""
    if connection.vendor != "postgresql" or connection.in_atomic_block:
        yield _in_turn
        return
    with ExitStack() as connections, ThreadPoolExecutor(CONNECTIONS) as pool:
        committing: list[tuple[BaseDatabaseWrapper, Future[None]]] = []

        @contextmanager
        def begin() -> Iterator[CursorWrapper]:
            if len(committing) < CONNECTIONS:
                own = connections.enter_context(closing(connection.copy()))
                own.inc_thread_sharing()
                own.set_autocommit(False)
            else:
                own, commit = committing.pop(0)
                commit.result()
            with own.cursor() as cursor:
                yield cursor
            committing.append((own, pool.submit(own.commit)))

        yield begin
        for _, commit in committing:
            commit.result()


@contextmanager
def _in_turn() -> Iterator[CursorWrapper]:
    with transaction.atomic(), connection.cursor() as cursor:
        yield cursor
