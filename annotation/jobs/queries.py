from collections.abc import Sequence
from itertools import accumulate

from django.contrib.auth.models import AnonymousUser
from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast, Length

from annotation.accounts.access import signed_in
from annotation.accounts.models import Account
from annotation.jobs.models import Job
from annotation.projects.access import admitted, membership
from annotation.projects.models import Member
from annotation.projects.roles import Role, roles_within

RESULTS_IN_A_LIST = 500_000
"""Characters of JSON."""


def authorised_jobs(account: Account | int) -> QuerySet[Job]:
    """The account's jobs, less those that it started in a role whose rights it has lost since."""
    memberships = Member.objects.active().filter(account=account)
    authorised = Q(project=None)
    for role in Role:
        projects = memberships.filter(role=role).values("project")
        authorised |= Q(project__in=projects, role__in=roles_within(role))
    return Job.objects.filter(authorised, account=account)


def jobs_of(user: Account | AnonymousUser) -> QuerySet[Job]:
    """The jobs that a user may see: their own, while they still have the rights that they started them with.

    Someone who was demoted still sees a job that has no result, and so learns that it was refused.
    """
    account = signed_in(user)
    projects = Member.objects.active().filter(account=account).values("project")
    without_result = Q(project__in=projects) & ~Q(state=Job.State.DONE)
    return authorised_jobs(account) | Job.objects.filter(without_result, account=account)


def with_small_results(jobs: Sequence[Job]) -> list[Job]:
    """Loads the deferred results of a page of jobs: the smallest, as many as fit. Marks the others."""
    stored = Job.objects.filter(pk__in=[job.pk for job in jobs], result__isnull=False)
    sizes = dict(
        stored.annotate(size=Length(Cast("result", TextField()))).order_by("size").values_list("pk", "size")
    )
    fitting = [
        pk for pk, total in zip(sizes, accumulate(sizes.values()), strict=True) if total <= RESULTS_IN_A_LIST
    ]
    results = dict(Job.objects.filter(pk__in=fitting).values_list("pk", "result"))
    for job in jobs:
        job.result, job.result_left_out = results.get(job.pk), job.pk in sizes and job.pk not in results
    return list(jobs)


def may_run(job: Job) -> bool:
    """Whether whoever started the job still could. One outside any project needs no role."""
    jobs = authorised_jobs(job.account_id).filter(account__is_active=True)
    return job.project_id is None or jobs.filter(pk=job.pk).exists()


def check_result(job: Job) -> None:
    """Refuses a result that its route would no longer give to whoever started the job."""
    if job.project and job.state == Job.State.DONE:
        admitted.send(job.task, member=membership(job.account, job.project.slug), job=job)
