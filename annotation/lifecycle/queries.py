from django.db.models import Max, QuerySet
from django.utils.text import slugify

from annotation.accounts.models import Account
from annotation.projects.models import Member, Project


def memberships(account: Account) -> QuerySet[Member]:
    """Each with its project, and the number of that project's newest `revision`."""
    members = Member.objects.active().filter(account=account).select_related("project")
    return members.annotate(revision=Max("project__revisions__number")).order_by("project_id")


def free_slug(name: str) -> str:
    wanted = slugify(name)[:50].strip("-_") or "project"
    taken = set(Project.objects.filter(slug__startswith=wanted).values_list("slug", flat=True))
    candidates = (wanted, *(f"{wanted}-{n}" for n in range(2, len(taken) + 2)))
    return next(slug for slug in candidates if slug not in taken)
