"""Declaring a report: a result that the worker computes and that is kept until its basis changes."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, Generic, TypeVar, get_type_hints

import msgspec
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation.jobs.attempts import Attempt
from annotation.jobs.models import Job
from annotation.jobs.tasks import start_job, typed_arguments
from annotation.projects.models import Member, Project
from annotation.results import Inline, to_json
from evaluation.reports.models import StoredReport

T = TypeVar("T", covariant=True)

METHOD_VERSION = 6
"""Raise it, and make a migration, when what any report or score computes changes."""

UNUSED_REPORTS_ARE_KEPT = timedelta(days=30)
USE_IS_NOTED_EVERY = timedelta(days=1)
REST_BETWEEN_REFRESHES = timedelta(seconds=5)
REST_AFTER_FAILURE = timedelta(minutes=1)


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()


@dataclass(frozen=True)
class Snapshot(Generic[T]):
    """A report's last result, if it has one, and any job that is bringing it up to date."""

    data: T | None
    computed_at: datetime | None
    stale: bool
    job: Job | None = None
    preliminary: bool = False
    """Whether `data` is up to date, but only the part that the job stores first."""
    imminent: bool = False
    """Whether that part is about to come."""

    def json(self, result: object) -> dict[str, Any]:
        """For the API: a result that was made from this snapshot, with its age."""
        assert self.computed_at is not None
        return dict(to_json(Reported(result, self.computed_at, self.stale)))

    @property
    def is_refreshing(self) -> bool:
        """Whether a newer result is to be expected: this one is stale, and the last job didn't fail."""
        return self.stale and not (self.job and self.job.finished)


@dataclass(frozen=True)
class Reported(Generic[T]):
    """A report as the API gives it."""

    result: Inline[T]
    computed_at: datetime
    stale: bool
    """Whether what it was computed from has changed since."""


@dataclass(frozen=True)
class Report(Generic[T]):
    """A function that `report` has declared, with the ways to get its result."""

    compute: Callable[..., T]
    title: str
    basis: Callable[..., object]

    @property
    def path(self) -> str:
        return f"{self.compute.__module__}.{self.compute.__name__}"

    def stored(self, project: Project, **arguments: object) -> Snapshot[T]:
        """The stored result, if there is one. It starts no job."""
        basis = self._basis_digest(project, arguments)
        row = StoredReport.objects.filter(key=self._key(project, arguments)).first()
        if row is None:
            return Snapshot(None, None, stale=True)
        try:
            data = msgspec.json.decode(row.data, type=get_type_hints(self.compute)["return"])
        except msgspec.ValidationError:  # Stored by a version whose result had another shape.
            return Snapshot(None, None, stale=True)
        if timezone.now() - row.used_at > USE_IS_NOTED_EVERY:
            StoredReport.objects.filter(pk=row.pk).update(used_at=timezone.now())
        return Snapshot(data, row.computed_at, stale=row.basis != basis)

    def latest(self, member: Member, **arguments: object) -> Snapshot[T]:
        """The stored result, for a page. If it is stale a job refreshes it, every few seconds at most."""
        snapshot = self.stored(member.project, **arguments)
        now = timezone.now()
        is_recent = snapshot.computed_at and now - snapshot.computed_at < REST_BETWEEN_REFRESHES
        if not snapshot.stale or is_recent:
            return snapshot
        job = self._jobs(member, arguments).last()
        if job is None or job.state == Job.State.DONE or now - (job.finished_at or now) > REST_AFTER_FAILURE:
            job = self.start(member, **arguments)
        if job.state == Job.State.DONE:
            return self.stored(member.project, **arguments)
        return Snapshot(snapshot.data, snapshot.computed_at, stale=True, job=job)

    def latest_or(self, first: "Report[Any]", member: Member, **arguments: object) -> Snapshot[T]:
        """As `latest`, for a report that begins with the `result` of a quicker one, which shows meanwhile."""
        snapshot = self.latest(member, **arguments)
        if not snapshot.stale:
            return snapshot
        early = first.stored(member.project, **arguments)
        if early.stale:
            return replace(snapshot, imminent=bool(snapshot.job and not snapshot.job.overdue))
        return Snapshot(early.data, early.computed_at, stale=True, job=snapshot.job, preliminary=True)

    def start(self, member: Member, **arguments: object) -> Job:
        """Brings the stored report up to date. The job itself holds no result, so anyone may start it."""
        return self._queue(member, arguments, delivers=False)

    def deliver(self, member: Member, **arguments: object) -> Job:
        """A job whose result is the whole report, for a member who may see all of it."""
        return self._queue(member, arguments, delivers=True)

    def fresh(self, attempt: Attempt, **arguments: object) -> Snapshot[T]:
        """For the worker: the report as of now, computed here if it has to be."""
        project = attempt.member.project
        snapshot = self.stored(project, **arguments)
        if not snapshot.stale:
            return snapshot
        # Taken first, so that whatever changes during the computation leaves the result marked stale.
        basis, now = self._basis_digest(project, arguments), timezone.now()
        data = self.compute(attempt, **arguments)
        StoredReport.objects.update_or_create(
            project=project,
            key=self._key(project, arguments),
            method_version=METHOD_VERSION,
            defaults={"basis": basis, "computed_at": now, "data": msgspec.json.encode(data)},
        )
        return Snapshot(data, now, stale=False)

    def result(self, attempt: Attempt, **arguments: object) -> T:
        """The data of `fresh`, for a report that builds on this one."""
        data = self.fresh(attempt, **arguments).data
        assert data is not None
        return data

    def perform(self, attempt: Attempt, order: dict[str, Any]) -> None:
        snapshot = self.fresh(attempt, **typed_arguments(self.compute, order["arguments"]))
        attempt.finish(snapshot.json(snapshot.data) if order["delivers"] else None, status=200)

    def _queue(self, member: Member, arguments: dict[str, object], *, delivers: bool) -> Job:
        """A job for the report. Only a queued one is reused, so that the result is as new as the call."""
        queued = self._jobs(member, arguments).filter(state=Job.State.QUEUED, arguments__delivers=delivers)
        order, lane = {"arguments": arguments, "delivers": delivers}, self._key(member.project, arguments)
        return queued.last() or start_job(
            member, task=self.path, title=self.title, arguments=order, lane=lane
        )

    def _basis_digest(self, project: Project, arguments: dict[str, object]) -> str:
        return digest(project.metadata_version, self.basis(project, **arguments))

    def _key(self, project: Project, arguments: dict[str, object]) -> str:
        """An argument that is left at its default gives the same key as none.

        A result that leads with another figure than the chosen one isn't stale but another report.
        """
        defaults = self.compute.__kwdefaults__ or {}
        return digest(METHOD_VERSION, project.pk, project.headlines, self.path, defaults | arguments)

    def _jobs(self, member: Member, arguments: dict[str, object]) -> QuerySet[Job]:
        lane = self._key(member.project, arguments)
        return Job.objects.filter(lane=lane, account__memberships=member).order_by("created_at")


def unchanging(project: Project, **arguments: object) -> None:
    """The basis of a report on gold versions, splits or scores alone, which never change."""


def report(title: str, *, basis: Callable[..., object]) -> Callable[[Callable[..., T]], Report[T]]:
    """Declares a function of an `Attempt` and keyword arguments, which returns a dataclass or a list.

    `basis(project, **arguments)` is quick, and returns JSON that changes whenever the result might.
    All who ask with the same arguments share one result, so it mustn't depend on who asked.
    A dataclass is also the API's JSON.
    """
    return lambda compute: Report(compute, title, basis)


def sweep_reports() -> None:
    """Deletes the reports of earlier methods, and those that nobody has read for long."""
    unused = Q(used_at__lt=timezone.now() - UNUSED_REPORTS_ARE_KEPT)
    StoredReport.objects.filter(unused | Q(method_version__lt=METHOD_VERSION)).delete()
