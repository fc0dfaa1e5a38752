"""Declaring tasks, starting their jobs, and sending these to a worker."""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict, dataclass
from typing import Any, get_type_hints

import msgspec
from django.conf import settings
from django.db import connections, transaction
from django.db.models import Q
from django.utils import timezone
from kombu.exceptions import OperationalError

from annotation.accounts.models import Account
from annotation.errors import Conflict, Invalid, Problem
from annotation.jobs import attempts
from annotation.jobs.attempts import Attempt
from annotation.jobs.models import Job, owners
from annotation.jobs.pausing import SHORT_SECONDS, SHORT_SECONDS_OF_A_WRITE, working
from annotation.jobs.queries import may_run
from annotation.jobs.turns import Turn, Turns
from annotation.projects.models import Member, Project
from annotation.web.addresses import without_prefix
from config.celery import app

logger = logging.getLogger(__name__)

SECONDS_AFTER_OUTAGE = 3
CANCELLED = Problem("This job was cancelled.", code="cancelled")

_inline = ContextVar("inline", default=False)
turns = Turns()


@app.task(name="run_next_job")
def run_next_job() -> None:
    """Runs the job whose turn it is, if there is room. One that `waits` gets a thread outside the pool."""
    if (turn := turns.take()) is None:
        return
    if turn.waits:
        threading.Thread(target=_run_aside, args=[turn], daemon=True).start()
    else:
        _run(turn)


def _short_for(turn: Turn) -> float:
    if turn.waits:
        return 0
    return SHORT_SECONDS_OF_A_WRITE if turn.exclusive else SHORT_SECONDS


def _run(turn: Turn) -> None:
    try:
        call_for_next_job()
        with working(short_for=_short_for(turn)):
            attempts.run(turn.job)
    except attempts.DATABASE_OUTAGES as error:
        logger.warning("Job %s can't be claimed: %s", turn.job, error)
        time.sleep(SECONDS_AFTER_OUTAGE)
    finally:
        turns.give_back(turn)
    call_for_next_job()


def _run_aside(turn: Turn) -> None:
    try:
        _run(turn)
    finally:
        connections.close_all()


def call_for_next_job() -> bool:
    """Sends a message if a job waits that this worker has room for. False if the broker is down."""
    return turns.peek() is None or send_to_broker()


def send_to_broker() -> bool:
    try:
        run_next_job.delay()
    except OperationalError as error:
        logger.warning("The broker is down (%s). Jobs wait until it is back.", error)
        return False
    return True


def dispatch(job: Job) -> None:
    if _inline.get():
        attempts.run(job.pk)
        job.refresh_from_db()
    elif settings.REDIS_URL:  # Otherwise the broker lives in the worker, whose sweep finds the job.
        transaction.on_commit(send_to_broker)


@contextmanager
def inline_jobs() -> Iterator[None]:
    """Runs each job where it is started, for programs that have no worker beside them."""
    token = _inline.set(True)
    try:
        yield
    finally:
        _inline.reset(token)


def start_job(
    starter: Member | Account,
    *,
    task: str,
    title: str,
    arguments: object,
    cancellable: bool = True,
    **more: str,
) -> Job:
    """Stores a job and dispatches it.

    `task` is the dotted path of an object with `perform(attempt, arguments)`.
    An account starts the jobs that belong to no project, and these have no `attempt.member`.
    """
    job = Job.objects.create(
        **owners(starter),
        role=starter.role if isinstance(starter, Member) else "",
        task=task,
        title=title,
        arguments=msgspec.to_builtins(arguments),
        cancellable=cancellable,
        **more,
    )
    dispatch(job)
    return job


def typed_arguments(function: Callable[..., Any], arguments: dict[str, Any]) -> dict[str, Any]:
    """Arguments back from JSON, as the types that the function declares."""
    hints = get_type_hints(function)
    return {name: msgspec.convert(value, hints[name]) for name, value in arguments.items()}


@dataclass(frozen=True)
class Task:
    """A function that runs as a job. Declare one with `@task`."""

    function: Callable[..., None]
    title: str
    exclusive: bool
    waits: bool
    cancellable: bool
    needs_role: bool
    discard: Callable[[Job], None] | None

    def start(
        self, starter: Member | Account, /, *, back_url: str = "", lane: str = "", **arguments: Any
    ) -> Job:
        """Starts a job with ids, plain values or dataclasses. If it fails, its page links to `back_url`.

        Jobs that are given the same `lane` run one at a time.
        """
        if self.exclusive and isinstance(starter, Member):
            lane = f"project-{starter.project_id}"
        return start_job(
            starter,
            task=f"{self.function.__module__}.{self.function.__name__}",
            title=self.title,
            arguments=arguments,
            cancellable=self.cancellable,
            lane=lane or uuid.uuid4().hex,
            back_url=without_prefix(back_url),
        )

    def perform(self, attempt: Attempt, arguments: dict[str, Any]) -> None:
        self.function(attempt, **typed_arguments(self.function, arguments))


def task(
    title: str,
    *,
    exclusive: bool = False,
    waits: bool = False,
    cancellable: bool = True,
    needs_role: bool = True,
    discard: Callable[[Job], None] | None = None,
) -> Callable[[Callable[..., None]], Task]:
    """Declares a function of an `Attempt` and keyword arguments, which ends with `attempt.finish`.

    A project's exclusive tasks run one at a time: those that add documents must not cross each other.
    A task that `waits`, as on another server, runs outside the worker's pool, and so holds up no other.
    One that finishes what its request has begun, such as a deletion, is not `cancellable`.
    Without `needs_role` it goes on though its starter has left, since nobody else could start it again.
    `discard` removes what an unfinished attempt has written outside its batch.
    """
    return lambda function: Task(function, title, exclusive, waits, cancellable, needs_role, discard)


def cancel(job: Job) -> None:
    """Stops a job, which then changes nothing. The worker of a running one clears up, and ends it."""
    row = Job.objects.filter(pk=job.pk, cancellable=True)
    outcome = {"errors": [asdict(CANCELLED)], "status": Conflict.status}
    if not row.filter(state=Job.State.QUEUED).update(
        state=Job.State.CANCELLED, finished_at=timezone.now(), **outcome
    ):
        row.filter(state=Job.State.RUNNING).update(stopping=True, **outcome)
    job.refresh_from_db()
    if job.cancelled:
        return
    if job.finished:
        raise Conflict("This job has ended already.", code="job_ended")
    raise Conflict("This job has begun what can't be undone, and has to finish it.", code="not_cancellable")


def retry(job: Job) -> None:
    """Queues again a job that was cancelled, or failed through no fault of its input."""
    _queue_again(job, Q(status__gte=500) | Q(state=Job.State.CANCELLED), job.arguments)


def retry_with_option(job: Job, option: str, value: object) -> None:
    """Queues again a job whose file was ambiguous, with the import option that settles the matter."""
    _queue_again(job, Q(status=Invalid.status), _with_option(job.arguments, option, value))


def _with_option(arguments: dict[str, Any], option: str, value: object) -> dict[str, Any]:
    """A task's `options` may lie within another of its arguments."""
    if "options" in arguments:
        return arguments | {"options": arguments["options"] | {option: value}}
    nested = {name: inner for name, inner in arguments.items() if isinstance(inner, dict)}
    return arguments | {name: _with_option(inner, option, value) for name, inner in nested.items()}


def _queue_again(job: Job, failure: Q, arguments: dict[str, Any]) -> None:
    if not may_run(job):
        raise Conflict(attempts.NO_LONGER_ALLOWED)
    if project := Project.objects.filter(jobs=job).first():
        project.check_not_archived()
    fresh = {"attempts": 0, "errors": [], "status": None, "finished_at": None, "progress": 0}
    if not Job.objects.filter(failure, pk=job.pk).update(
        state=Job.State.QUEUED, arguments=arguments, **fresh
    ):
        raise Conflict(
            "Only a job that was cancelled, or failed through no fault of its input, can be tried again."
        )
    job.refresh_from_db()
    dispatch(job)
