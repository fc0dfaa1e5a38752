"""Downloads and charts are files, so they can't answer with a job: they wait for their report."""

from typing import TypeVar

from annotation.errors import Conflict, Invalid
from annotation.projects.models import Member
from evaluation.reports.tasks import Report

T = TypeVar("T")


def at_hand(member: Member, report: Report[T], **arguments: object) -> T:
    """For a chart, which shows what its page does, however stale that is."""
    return report.stored(member.project, **arguments).data or awaited(member, report, **arguments)


def awaited(member: Member, report: Report[T], **arguments: object) -> T:
    snapshot = report.stored(member.project, **arguments)
    if snapshot.stale:
        job = report.start(member, **arguments)
        job.wait()
        if job.refused:
            raise Invalid(job.errors[0]["message"])
        if job.state != job.State.DONE:
            raise Conflict("The figures aren't ready. Try again in a moment.")
        snapshot = report.stored(member.project, **arguments)
    assert snapshot.data is not None
    return snapshot.data
