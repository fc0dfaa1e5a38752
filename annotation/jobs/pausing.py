"""Letting short jobs go first. A worker's threads share one interpreter, and on SQLite one writer.

Nobody knows beforehand how long a job will take, so each counts as short for its first seconds. All other
work pauses meanwhile, at its next query or report of progress.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import monotonic, sleep
from typing import Any

from django.db import connection

SHORT_SECONDS = 2
SHORT_SECONDS_OF_A_WRITE = 0.3
"""Imports and the like are done at once or take long, and meanwhile hold SQLite's lock."""
POLLING_SECONDS = 0.02


@dataclass
class Work:
    started_at: float
    short_until: float
    paused_for: float = 0


_by_thread: dict[int, Work] = {}


@contextmanager
def working(*, short_for: float) -> Iterator[None]:
    """Marks what this thread does as one piece of work, which gives way once it is no longer short."""
    now = monotonic()
    _by_thread[threading.get_ident()] = Work(now, now + short_for)
    try:
        with connection.execute_wrapper(_give_way_before_query):
            yield
    finally:
        del _by_thread[threading.get_ident()]


def give_way() -> None:
    """Waits while a short job runs, unless this thread is in a transaction, whose locks that job may need."""
    work = _by_thread.get(threading.get_ident())
    while work and _should_pause(work) and not connection.in_atomic_block:
        before = monotonic()
        sleep(POLLING_SECONDS)
        work.paused_for += monotonic() - before


def _should_pause(work: Work) -> bool:
    """Work pauses for half of its time at most, so that a stream of short jobs can't starve it."""
    now = monotonic()
    if now < work.short_until or work.paused_for >= (now - work.started_at) / 2:
        return False
    return any(now < other.short_until for other in list(_by_thread.values()))


def _give_way_before_query(execute: Callable[..., Any], *query: Any) -> Any:
    give_way()
    return execute(*query)
