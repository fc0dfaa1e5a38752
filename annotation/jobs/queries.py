from django.contrib.auth.models import AnonymousUser
from django.db.models import Q, QuerySet

from annotation.accounts.access import signed_in
from annotation.accounts.models import Account
from annotation.jobs.models import Job
from annotation.projects.models import Member


def jobs_of(user: Account | AnonymousUser) -> QuerySet[Job]:
    """A job's result was made for whoever started it, so only they see it, and only while a member."""
    account = signed_in(user)
    projects = Member.objects.active().filter(account=account).values("project")
    return Job.objects.filter(Q(project=None) | Q(project__in=projects), account=account)
