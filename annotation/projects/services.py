from collections.abc import Iterable
from datetime import timedelta

from django.db import transaction
from django.dispatch import Signal
from django.urls import reverse
from django.utils import timezone

from annotation.accounts.access import require_mail
from annotation.accounts.models import Account
from annotation.accounts.services import create_account
from annotation.errors import Conflict, Invalid
from annotation.names import fold
from annotation.projects.events import Event
from annotation.projects.models import Invitation, Member, Project
from annotation.projects.roles import Permission, Role, roles_within

INVITATION_LIFETIME = timedelta(days=14)

invited = Signal()
"""Sent with an `invitation` that is to be mailed, in the transaction that makes it."""


def members_named(project: Project, names: Iterable[str]) -> dict[str, Member]:
    """The member behind each name in a file. A new name gets an unsaved member without an account."""
    known = {fold(member.name): member for member in project.members.all()}
    return {name: known.setdefault(fold(name), Member(project=project, name=name.strip())) for name in names}


@transaction.atomic
def add_member(lead: Member, account: Account, role: str, *, member: Member | None = None) -> Member:
    """Adds an account. It takes over imported labels only if `member` names them, never by an equal name."""
    lead.project.lock()
    added = enrol(lead.project, account, role, member)
    if member:
        lead.record(Event.MEMBER_LINKED, name=account.username, role=role, imported_name=member.name)
    else:
        lead.record(Event.MEMBER_ADDED, name=account.username, role=role)
    return added


@transaction.atomic
def invite(
    lead: Member, role: str, *, note: str = "", member: Member | None = None, email: str = ""
) -> tuple[Invitation, str | None]:
    """A new invitation, and the path of its link. The link of one with an `email` goes only there."""
    if member and member.account_id:
        raise Invalid(f"{member} has an account already.", field="member")
    if email:
        _check_mailable(lead.project, email)
    invitation = Invitation(
        project=lead.project, author=lead, role=role, note=note, member=member, email=email
    )
    secret = invitation.issue(INVITATION_LIFETIME)
    lead.record(Event.MEMBER_INVITED, name=invitation.invitee, role=role)
    if email:
        invited.send(__name__, invitation=invitation)
        return invitation, None
    return invitation, reverse("projects:accept", args=[secret])


def _check_mailable(project: Project, email: str) -> None:
    require_mail("email")
    project.lock()
    if Invitation.objects.usable().filter(project=project, email__iexact=email).exists():
        message = f"{email} has an invitation already. To send another, revoke that one."
        raise Conflict(message, field="email", code="already_invited")


@transaction.atomic
def revoke_invitation(lead: Member, invitation: Invitation) -> None:
    invitation.delete()
    lead.record(Event.INVITATION_REVOKED, name=invitation.invitee)


@transaction.atomic
def accept_invitation(invitation: Invitation, account: Account) -> Member:
    invitation.project.lock()
    invitation.project.refresh_from_db()
    invitation.project.check_not_archived()
    invitation.use()
    Invitation.objects.filter(pk=invitation.pk).update(email="")
    member = enrol(invitation.project, account, invitation.role, invitation.member)
    if invitation.note:
        member.record(Event.INVITEE_JOINED, role=member.role, note=invitation.note)
    else:
        member.record(Event.MEMBER_JOINED, role=member.role)
    return member


@transaction.atomic
def accept_as_newcomer(
    invitation: Invitation, username: str, password: str | None, *, own_address: bool = False
) -> Account:
    """The invitation's address becomes the account's only if they call it their own: mail gets forwarded."""
    account = create_account(username, password)
    if own_address:
        account.email = invitation.email
        account.save(update_fields=["email"])
    accept_invitation(invitation, account)
    return account


def enrol(project: Project, account: Account, role: str, imported: Member | None) -> Member:
    """Links the account to the `imported` member, or else to its removed member, or else to a new one."""
    member = project.members.filter(account=account).first()
    if member and not member.removed_at:
        raise Conflict(f"{account.username} is a member already.", field="username")
    if imported and project.members.filter(pk=imported.pk, account__isnull=False).exists():
        raise Conflict(f"Somebody else has joined as {imported} already.", field="member")
    if member and imported:
        _unlink_account(member, imported)
        member = None
    member = member or imported or Member(project=project, name=free_name(project, account.username))
    member.set_role(role)
    member.account, member.removed_at = account, None
    member.save()
    if member.had_account and not member.may(Permission.LABEL):
        member.participations.at_work().leave()
    return member


def _unlink_account(former: Member, imported: Member) -> None:
    """Frees a removed member's account for `imported`, unless they would then count as two annotators."""
    if former.participations.exists():
        raise Conflict(f"They were in a round as {former}, so can't join as {imported}.", field="member")
    imported.earlier_roles = sorted({*imported.earlier_roles, *former.earlier_roles, former.role})
    former.account = None
    former.save(update_fields=["account"])


def free_name(project: Project, username: str) -> str:
    """The username or, if a member has that name, the first free one of `NAME (2)`, `NAME (3)` and so on."""
    taken = {fold(name) for name in project.members.values_list("name", flat=True)}
    candidates = (username, *(f"{username[:140]} ({n})" for n in range(2, len(taken) + 2)))
    return next(name for name in candidates if fold(name) not in taken)


@transaction.atomic
def change_role(lead: Member, member: Member, role: str) -> None:
    """Changes a member's role. In an archived project, rights can only be taken away."""
    if member.account and member.account.in_crowd:
        raise Conflict(f"{member} came with a crowd, and can have no other role.")
    if role not in roles_within(member.role):
        lead.project.check_not_archived()
    member.set_role(role)
    _save_and_revoke(member)
    lead.record(Event.ROLE_CHANGED, name=member.name, role=role)


@transaction.atomic
def remove_member(lead: Member, member: Member) -> None:
    """Removes a member. Their labels stay, under their name."""
    member.removed_at = timezone.now()
    _save_and_revoke(member)
    lead.record(Event.MEMBER_REMOVED, name=member.name)


def _save_and_revoke(member: Member) -> None:
    """Saves a member, and takes away the rounds and invitations that they may no longer have."""
    member.project.lock()
    member.save()
    if not member.project.members.active().filter(role=Role.LEAD).exists():
        raise Conflict("A project needs a lead. Make someone else one first.")
    if member.removed_at or not member.may(Permission.LABEL):
        member.participations.at_work().leave()
    if member.removed_at or not member.may(Permission.MANAGE):
        member.invitations.all().delete()  # Or a former lead could come back by a link of their own.
