import threading
import time
import uuid
from collections.abc import Callable
from datetime import timedelta
from typing import Self, TypeVar

import msgspec
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from annotation.accounts.models import Account
from annotation.errors import Choice, Conflict, Problem
from annotation.projects.models import Member, Project
from annotation.projects.roles import Role
from annotation.web.addresses import with_prefix
from config.tuning import WEB_THREADS

M = TypeVar("M", bound=models.Model)

LONGEST_WAIT = 120
OVERDUE_AFTER = timedelta(seconds=5)
CHECK_IN_INTERVAL = timedelta(seconds=10)

_waiting_threads = threading.Semaphore(WEB_THREADS // 2)


def owners(starter: Member | Account) -> dict[str, Account | Project | None]:
    """The `account` and `project` fields for a job or an upload that `starter` makes."""
    if isinstance(starter, Member):
        return {"account": starter.account, "project": starter.project}
    return {"account": starter, "project": None}


def change_url(result: object, change: Callable[[str], str]) -> object:
    """A job's result with `change` applied to its `url`, if it has one."""
    if isinstance(result, dict) and isinstance(result.get("url"), str):
        return result | {"url": change(result["url"])}
    return result


class JobQuerySet(models.QuerySet["Job"]):
    def unfinished(self) -> Self:
        return self.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING])

    def in_vain(self) -> Self:
        """Those that have ended without doing their work."""
        return self.filter(state__in=[Job.State.FAILED, Job.State.CANCELLED])


class Job(models.Model):
    """A piece of background work, with all its state. The broker's message only wakes a worker.

    `back_url`, `next_url` and a `url` in `result` are stored `without_prefix`.
    """

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    account = models.ForeignKey(Account, models.CASCADE, related_name="jobs")
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="jobs")
    role = models.CharField(max_length=20, choices=Role, blank=True, help_text="Its starter's, at the time.")
    task = models.CharField(max_length=200)
    title = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict)
    lane = models.CharField(max_length=100, help_text="Jobs in the same lane run one at a time.")
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    cancellable = models.BooleanField(default=False, help_text="Not once it has begun what can't be undone.")
    stopping = models.BooleanField(
        default=False, help_text="It is cancelled, but keeps its lane until its worker has cleared up."
    )
    attempts = models.PositiveIntegerField(default=0)
    progress = models.FloatField(default=0)
    message = models.TextField(blank=True, help_text="The present step, and at the end what came of it.")
    result = models.JSONField(null=True)
    errors = models.JSONField(default=list)
    status = models.PositiveSmallIntegerField(null=True, help_text="The HTTP status of its outcome.")
    back_url = models.TextField(blank=True)
    next_url = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    heartbeat_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    result_left_out: bool
    """`queries.with_small_results` sets it."""

    class Meta:
        indexes = [
            models.Index(fields=["state", "created_at"], name="job_state"),
            models.Index(fields=["lane", "created_at"], name="job_lane"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["lane"], condition=Q(state="running"), name="one_job_in_a_lane")
        ]

    def get_absolute_url(self) -> str:
        return reverse("jobs:detail", args=[self.pk])

    def wait(self, seconds: float = LONGEST_WAIT) -> None:
        """Waits for the job to end, unless half of the web server's threads are waiting already."""
        if not _waiting_threads.acquire(blocking=False):
            return
        try:
            deadline = time.monotonic() + min(seconds, LONGEST_WAIT)
            while not (self.finished or self.stopping) and time.monotonic() < deadline:
                time.sleep(0.05)
                self.refresh_from_db()
        except Job.DoesNotExist:
            raise Conflict("The job has been deleted meanwhile, with its project or by an erasure.") from None
        finally:
            _waiting_threads.release()

    @property
    def finished(self) -> bool:
        return self.finished_at is not None

    @property
    def cancelled(self) -> bool:
        return self.stopping or self.state == Job.State.CANCELLED

    @property
    def shown_state(self) -> str:
        """A job counts as cancelled from the moment at which it can no longer finish."""
        return Job.State.CANCELLED if self.cancelled else self.state

    @property
    def shown_result(self) -> object:
        return change_url(self.result, with_prefix)

    @property
    def problems(self) -> list[Problem]:
        return msgspec.convert(self.errors, list[Problem])

    @property
    def choices(self) -> list[Choice]:
        """The questions about its file that it was refused with."""
        return [problem.choice for problem in self.problems if problem.choice]

    @property
    def refused(self) -> bool:
        """Whether it failed because of its input, and so would fail again."""
        return not self.cancelled and self.status is not None and 400 <= self.status < 500

    @property
    def overdue(self) -> bool:
        """Whether it should be under way, but no worker is alive."""
        silent = timezone.now() - (self.heartbeat_at or self.created_at) > OVERDUE_AFTER
        return not self.finished and silent and not Worker.objects.alive().exists()


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> Self:
        return self.filter(seen_at__gt=timezone.now() - 2 * CHECK_IN_INTERVAL)


class Worker(models.Model):
    """A worker process, and when it was last known to be alive."""

    host = models.CharField(max_length=255)
    process = models.PositiveIntegerField()
    seen_at = models.DateTimeField()

    objects = WorkerQuerySet.as_manager()


class Batch(models.Model):
    """The rows that one attempt at a job writes. They are invisible until one update publishes them all."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="batches")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="batches")
    published = models.BooleanField(default=False)
    file_name = models.CharField(
        max_length=255, blank=True, help_text="Of the upload that its rows came from."
    )
    created_at = models.DateTimeField(default=timezone.now)


class Numbered(models.Manager[M]):
    """A manager that hides rows without a `number`, which they get when their job publishes them."""

    def get_queryset(self) -> models.QuerySet[M]:
        return super().get_queryset().filter(number__isnull=False)


class Upload(models.Model):
    """A file on its way to the worker, which shares no disk with the web server."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    account = models.ForeignKey(Account, models.CASCADE, related_name="uploads")
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="uploads")
    name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()
    created_at = models.DateTimeField(default=timezone.now)


class Chunk(models.Model):
    """A piece of an upload."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="chunks")
    data = models.BinaryField()
