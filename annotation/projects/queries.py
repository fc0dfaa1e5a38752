from django.db.models import F, Max, Q, QuerySet

from annotation.accounts.models import Account
from annotation.errors import Invalid, quote
from annotation.projects.models import Invitation, Member, Project


def memberships(account: Account) -> QuerySet[Member]:
    """The account's members, with their projects: archived ones last, and otherwise the newest first."""
    members = Member.objects.active().filter(account=account).select_related("project")
    return members.order_by(F("project__archived_at").desc(nulls_first=True), "-project__created_at")


def present_members(project: Project) -> QuerySet[Member]:
    """The members but crowds, those with an account first. An imported name shows once its round does."""
    in_a_round = project.members.filter(participations__round__number__isnull=False)
    moved = Q(had_account=True)
    members = project.members.filter(Q(account__isnull=False) | moved | Q(pk__in=in_a_round), removed_at=None)
    members = members.exclude(moved & Q(crowd_member__isnull=False))
    members = members.exclude(account__in_crowd=True).select_related("account")
    return members.alias(unlinked=Q(account=None)).order_by("unlinked", "name")


def find_member(project: Project, name: str | None) -> Member | None:
    """The member that a request's optional `member` names."""
    if not name:
        return None
    member = present_members(project).filter(name=name).first()
    if member is None:
        raise Invalid(f"There is no member named {quote(name)}.", field="member")
    return member


def open_invitations(project: Project) -> QuerySet[Invitation]:
    """Each has the state of its mail, or None, as `delivery`."""
    invitations = Invitation.objects.usable().filter(project=project).annotate(delivery=Max("mails__state"))
    return invitations.select_related("author", "member").order_by("pk")


def usable_invitation(secret: str) -> Invitation | None:
    valid = Invitation.objects.with_secret(secret).filter(author__account__is_active=True)
    return valid.select_related("project", "author", "member").first()
