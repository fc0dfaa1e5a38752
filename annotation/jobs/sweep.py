"""The worker's periodic duties: storing heartbeats, calling for waiting jobs, and cleaning up."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Iterable
from datetime import timedelta

from django.conf import settings
from django.db import DatabaseError, InterfaceError, close_old_connections, transaction
from django.utils import timezone

from annotation.idempotency.models import KEYS_ARE_KEPT, IdempotencyKey
from annotation.jobs import attempts
from annotation.jobs.bulk import purge
from annotation.jobs.disk import truncate_wal
from annotation.jobs.models import CHECK_IN_INTERVAL, Batch, Job, Upload, Worker
from annotation.jobs.pausing import working
from annotation.jobs.tasks import SECONDS_AFTER_OUTAGE, call_for_next_job

logger = logging.getLogger(__name__)

JOBS_ARE_KEPT = timedelta(days=7)


def store_heartbeats() -> None:
    for attempt in list(attempts.running.values()):
        attempt.store_heartbeat()


def check_in() -> None:
    Worker.objects.update_or_create(
        host=socket.gethostname(), process=os.getpid(), defaults={"seen_at": timezone.now()}
    )


def look_for_jobs() -> None:
    """With Redis, this makes up for lost messages and dead workers. Without it, all jobs arrive this way."""
    if not call_for_next_job():
        time.sleep(SECONDS_AFTER_OUTAGE)


def discard_leftovers() -> None:
    """Deletes the rows that a job could not delete as it failed, such as on a full disk."""
    purge(Batch.objects.filter(published=False, job__in=Job.objects.in_vain()))


def delete_expired() -> None:
    long_ago = timezone.now() - JOBS_ARE_KEPT
    Job.objects.filter(finished_at__lt=long_ago).delete()
    purge(IdempotencyKey.objects.filter(created_at__lt=timezone.now() - KEYS_ARE_KEPT))
    Worker.objects.filter(seen_at__lt=long_ago).delete()
    purge(Upload.objects.filter(created_at__lt=long_ago))
    transaction.on_commit(truncate_wal)  # Erases what was deleted from SQLite's files too.


def start(hourly: Iterable[Callable[[], None]], often: Iterable[Callable[[], None]]) -> None:
    """Starts a thread for each duty, so that a broker which doesn't answer can't hold up the heartbeats."""
    in_background = working(short_for=0)
    seconds_between: dict[Callable[[], None], float] = {
        store_heartbeats: 0.5,
        look_for_jobs: 0.25 if settings.REDIS_URL else 0.1,
        check_in: CHECK_IN_INTERVAL.total_seconds(),
        **dict.fromkeys(map(in_background, [discard_leftovers, *often]), 5),
        **dict.fromkeys(map(in_background, hourly), 3600),
    }
    for duty, seconds in seconds_between.items():
        threading.Thread(target=_repeat, args=(duty, seconds), daemon=True).start()


def _repeat(duty: Callable[[], None], seconds: float) -> None:
    while True:
        try:
            duty()
        except (DatabaseError, InterfaceError) as error:
            logger.warning("The worker can't use the database: %s", error)
            time.sleep(1)
        except Exception:
            logger.exception("The worker's sweep failed, and goes on.")
        close_old_connections()
        time.sleep(seconds)
