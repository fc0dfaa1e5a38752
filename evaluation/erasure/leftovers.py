"""What every erasure does around its own work: it stops other jobs, and deletes what can't be edited."""

import time
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotation.errors import Conflict
from annotation.idempotency.models import IdempotencyKey
from annotation.jobs.attempts import HEARTBEAT_TIMEOUT
from annotation.jobs.bulk import purge
from annotation.jobs.disk import truncate_wal
from annotation.jobs.models import Batch, Job, JobQuerySet, Upload
from annotation.jobs.tasks import cancel
from annotation.projects.models import Project
from annotation.projects.roles import Role
from evaluation.releases.models import Release
from evaluation.releases.services import purge_release

ERASURES = Q(task__startswith="evaluation.erasure.")
"""Their jobs hold only primary keys, numbers and pseudonyms."""
REPEATS_ARE_LIKELY = timedelta(minutes=5)
TRIES_TO_EMPTY_THE_LOG = 20


def erase_in(project: Project, job: Job, releases: Collection[int], erase: Callable[[], None]) -> None:
    """Calls `erase`, and once more if another job may have copied something meanwhile."""
    began, others = timezone.now(), project.jobs.exclude(ERASURES)
    stop(others)
    erase()
    if others.filter(Q(finished_at=None) | Q(finished_at__gte=began)).exists():
        stop(others)
        erase()
    stored = Release.with_staged.filter(project=project, number__isnull=False)
    touched = stored.filter(Q(number__in=releases) | Q(created_at__gte=began))
    touched.filter(deleted_at=None).update(deleted_at=timezone.now())
    touched.update(sha256="")
    for release in touched:
        purge_release(release)
    # A file that a lead tried before making the project belongs to none.
    leads = project.members.filter(role=Role.LEAD).exclude(account=None).values("account")
    forget(Q(project=project) | Q(project=None, account__in=leads), job)
    purge(project.reports.all())


def stop(jobs: JobQuerySet) -> None:
    """Cancels the jobs that can be, and waits for the running ones to end."""
    unfinished = list(jobs.unfinished())
    for job in unfinished:
        with suppress(Conflict, Job.DoesNotExist):
            cancel(job)
    running = jobs.filter(pk__in=[job.pk for job in unfinished], state=Job.State.RUNNING)
    while running.filter(heartbeat_at__gt=timezone.now() - HEARTBEAT_TIMEOUT).exists():
        time.sleep(0.2)


def forget(whose: Q, job: Job) -> None:
    """Deletes the ended jobs, the uploads and the stored responses of a project or an account.

    They are deleted unread: a workbook or an encrypted response can't be searched.
    """
    ended = Job.objects.filter(whose, finished_at__isnull=False).exclude(ERASURES)
    purge(Batch.objects.filter(job__in=ended.in_vain(), published=False))
    purge(ended)
    purge(Upload.objects.filter(whose))
    keys = IdempotencyKey.objects.filter(whose, finished=True)
    own = IdempotencyKey.objects.filter(account=job.account_id, created_at__lte=job.created_at)
    keys = keys.exclude(pk__in=own.order_by("-created_at").values("pk")[:1])  # That which started the job.
    purge(keys.filter(created_at__lt=timezone.now() - REPEATS_ARE_LIKELY))
    keys.update(response=None)  # A repeat of these still mustn't act again.


def clear_files() -> None:
    """Until its log is emptied, SQLite's files hold the old pages. A long download can delay that."""
    transaction.on_commit(lambda: truncate_wal(tries=TRIES_TO_EMPTY_THE_LOG))
