"""Running a job. It may be attempted more than once, but only one attempt can finish it."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import IntegrityError, InterfaceError, OperationalError, transaction
from django.db.models import F, Q, QuerySet
from django.http import Http404
from django.utils import timezone
from django.utils.functional import cached_property
from django.utils.module_loading import import_string

from annotation.errors import Forbidden, Problem, Refusal
from annotation.jobs.bulk import purge
from annotation.jobs.disk import DiskFull, is_disk_full, truncate_wal
from annotation.jobs.models import Batch, Job, change_url
from annotation.jobs.pausing import give_way
from annotation.jobs.queries import may_run
from annotation.projects.models import Member
from annotation.web.addresses import without_prefix

logger = logging.getLogger(__name__)

HEARTBEAT_TIMEOUT = timedelta(seconds=10)
MAX_ATTEMPTS = 3
MAX_STORED_PROBLEMS = 1_000
NO_LONGER_ALLOWED = "Whoever started this job is no longer a member of its project in a role that allows it."
DATABASE_OUTAGES = (InterfaceError, OperationalError)

running: dict[UUID, "Attempt"] = {}
"""The attempts under way in this process. The sweep stores their heartbeats."""


class Superseded(Exception):
    """The job was cancelled, or deleted with its project, or another attempt has taken it over."""


class Attempt:
    """One run of a job. Its task reports progress to it, and ends with `finish`."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.superseded = job.stopping

    @cached_property
    def member(self) -> Member:
        """The member who started the job."""
        members = Member.objects.select_related("project")
        return members.get(project__jobs=self.job, account__jobs=self.job)

    @cached_property
    def batch(self) -> Batch:
        """The batch for this attempt's rows. Unless `finish` publishes it, it is deleted with them."""
        return Batch.objects.create(project=self.member.project, job=self.job)

    def progress(self, share: float, message: str | None = None) -> None:
        """Notes the progress in memory, for the next heartbeat to store. A long job may pause here."""
        give_way()
        if self.superseded:
            raise Superseded
        self.job.progress = min(share, 1)
        self.job.message = message or self.job.message

    def finish(self, result: object = None, *, url: str = "", message: str = "", status: int = 201) -> None:
        """Ends the job and publishes its batch, or raises `Superseded`.

        Call it in the transaction that makes the work visible, so that a superseded attempt rolls back.
        `result` and `status` are the API's answer; people are sent to `url`, and shown `message` there.
        """
        result, url = change_url(result, without_prefix), without_prefix(url)
        with transaction.atomic():
            self._end(Job.State.DONE, progress=1, result=result, status=status, next_url=url, message=message)
            if "batch" in self.__dict__:
                Batch.objects.filter(pk=self.batch.pk).update(published=True)

    def forbid_cancelling(self) -> None:
        """Call it in the transaction that does the first thing which can't be undone."""
        if not self._row().filter(stopping=False).update(cancellable=False):
            raise Superseded

    def store_heartbeat(self) -> None:
        beat = {"heartbeat_at": timezone.now(), "progress": self.job.progress, "message": self.job.message}
        if not self._row().filter(stopping=False).update(**beat):
            self.superseded = True
            self._row().update(**beat)  # A cancelled job is still this worker's to clear up.

    def run(self) -> None:
        try:
            self._perform()
        except Superseded:
            if not self._row().filter(stopping=True).exists():
                raise
            self._try_to_discard()
            self._row().update(
                state=Job.State.CANCELLED, stopping=False, finished_at=timezone.now(), message=""
            )

    def _perform(self) -> None:
        try:
            self.progress(0)
            task = import_string(self.job.task)
            if getattr(task, "needs_role", True) and not may_run(self.job):
                raise Forbidden(NO_LONGER_ALLOWED)
            if self.job.attempts > MAX_ATTEMPTS:
                message = f"The worker stopped {MAX_ATTEMPTS} times while doing this."
                self._fail([Problem(message, code="worker_stopped")], 500)
            else:
                self._discard_staged()
                task.perform(self, self.job.arguments)
        except Superseded:
            raise
        except Exception as error:
            if is_disk_full(error):
                logger.error("Job %s (%s) found the disk full.", self.job.pk, self.job.task)
                truncate_wal()
                self._fail(DiskFull().problems, DiskFull.status)
                truncate_wal()
            elif isinstance(error, Refusal):
                self._fail(error.problems, error.status)
            elif isinstance(error, Http404):  # What it is about was deleted after it had been queued.
                self._fail([Problem(str(error), code="not_found")], 404)
            elif isinstance(error, DATABASE_OUTAGES):
                raise
            elif not self._row().exists():  # Its project was deleted under it.
                raise Superseded from error
            else:
                logger.exception("Job %s (%s) failed.", self.job.pk, self.job.task)
                done = "Nothing was changed." if self.job.cancellable else "Try again, to do what is left."
                message = f"Something went wrong on the server. {done}"
                self._fail([Problem(message, code="server_error")], 500)

    def _row(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, state=Job.State.RUNNING, attempts=self.job.attempts)

    def _end(self, state: Job.State, **outcome: object) -> None:
        if not self._row().filter(stopping=False).update(state=state, finished_at=timezone.now(), **outcome):
            raise Superseded

    def _fail(self, problems: Sequence[Problem], status: int) -> None:
        if len(problems) > MAX_STORED_PROBLEMS:
            rest = Problem(
                f"There are {len(problems) - MAX_STORED_PROBLEMS:,} more problems.", code="more_problems"
            )
            problems = [*problems[:MAX_STORED_PROBLEMS], rest]
        self._try_to_discard()
        self._end(
            Job.State.FAILED, errors=[asdict(problem) for problem in problems], status=status, message=""
        )

    def _try_to_discard(self) -> None:
        try:
            self._discard_staged()
        except Exception:  # It must end all the same, or it would be attempted for ever.
            logger.exception("The rows of job %s are left for the sweep to delete.", self.job.pk)

    def _discard_staged(self) -> None:
        purge(Batch.objects.filter(job__in=self._row(), published=False))
        if (discard := declared(self.job.task, "discard")) and self._row().exists():
            discard(self.job)


def declared(task: str, option: str) -> Any:
    """An option of the task with this path. None if it is a report, or an upgrade has removed it."""
    with suppress(ImportError):
        return getattr(import_string(task), option, None)
    return None


def claimable() -> QuerySet[Job]:
    """The jobs that are waiting, or whose worker has gone silent."""
    abandoned = Q(state=Job.State.RUNNING, heartbeat_at__lt=timezone.now() - HEARTBEAT_TIMEOUT)
    return Job.objects.filter(Q(state=Job.State.QUEUED) | abandoned).exclude(pk__in=list(running))


def claim(job_id: UUID | str) -> Attempt | None:
    """A new attempt, or None if the job is over, runs elsewhere, or has to wait for its lane."""
    with suppress(IntegrityError), transaction.atomic():
        start = {"state": Job.State.RUNNING, "heartbeat_at": timezone.now(), "progress": 0}
        if claimable().filter(pk=job_id).update(attempts=F("attempts") + 1, **start):
            return Attempt(Job.objects.get(pk=job_id))
    return None


def run(job_id: UUID | str) -> None:
    if attempt := claim(job_id):
        running[attempt.job.pk] = attempt
        try:
            attempt.run()
        except Superseded:
            logger.warning("Job %s went to another worker, or was deleted.", job_id)
        except DATABASE_OUTAGES:
            logger.exception("Job %s lost the database, and will be attempted again.", job_id)
        finally:
            del running[attempt.job.pk]
