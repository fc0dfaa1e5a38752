"""Previewing an erasure, and starting it once it is confirmed. Pages and API share these."""

from dataclasses import replace

from django.db import transaction

from annotation.accounts.models import Account
from annotation.errors import Conflict, Invalid, quote
from annotation.jobs.models import Job
from annotation.names import fold
from annotation.projects.events import Event
from annotation.projects.models import Member
from annotation.projects.roles import Role
from annotation.projects.services import enrol
from annotation.web.components import counted
from evaluation.erasure import erasing_people, queries
from evaluation.erasure.queries import Person, Texts
from evaluation.erasure.results import (
    AccountErasure,
    DocumentErasure,
    ErasurePreview,
    PersonChoices,
    PersonErasure,
)
from evaluation.erasure.tasks import erase_account, erase_documents, erase_person


def _phrase(texts: Texts) -> str:
    return f"erase {counted(len(texts.chosen), 'document')}"


def _check_confirmed(typed: str, wanted: str) -> None:
    if fold(typed) != fold(wanted):
        raise Invalid(f"To confirm, type {quote(wanted)}.", field="confirm", code="not_confirmed")


def preview_documents(lead: Member, texts: Texts) -> ErasurePreview[DocumentErasure]:
    found = texts.erasure()
    return ErasurePreview(_phrase(texts), replace(found, touched=queries.as_seen_by(lead, found.touched)))


def start_erasing_documents(lead: Member, texts: Texts, *, confirm: str) -> Job:
    _check_confirmed(confirm, _phrase(texts))
    return erase_documents.start(lead, chosen=texts.chosen, copies=texts.copies)


def preview_person(lead: Member, person: Person) -> ErasurePreview[PersonErasure]:
    return ErasurePreview(person.members[0].name, queries.person_as_seen_by(lead, person.erasure()))


@transaction.atomic
def start_erasing_person(lead: Member, person: Person, *, confirm: str) -> Job:
    """They lose access at once, and a job does the rest."""
    _check_confirmed(confirm, person.members[0].name)
    erasing_people.lock_out(person.members)
    if not lead.project.members.active().filter(pk=lead.pk, role=Role.LEAD).exists():
        raise Conflict("You are no longer a lead of this project.")
    in_crowd = [one.account_id for one in person.members if one.account and one.account.in_crowd]
    members = [member.pk for member in person.members]
    return erase_person.start(lead, members=members, crowd_accounts=in_crowd, choices=person.choices)


def _check_not_own(operator: Account, account: Account) -> None:
    """So the last operator can never be erased."""
    if account == operator:
        raise Conflict("An operator can't erase their own account.", code="own_account")


def preview_account(
    operator: Account, account: Account, choices: PersonChoices
) -> ErasurePreview[AccountErasure]:
    _check_not_own(operator, account)
    return ErasurePreview(account.username, queries.account_erasure(account, choices))


@transaction.atomic
def start_erasing_account(
    operator: Account, account: Account, choices: PersonChoices, *, confirm: str, new_lead: str = ""
) -> Job:
    """The account is switched off at once, and a job does the rest."""
    _check_not_own(operator, account)
    _check_confirmed(confirm, account.username)
    people = queries.people_of(account, choices)
    for person in people:
        person.project.lock()
    orphans = queries.only_lead_of(account)
    for project in orphans:
        successor = _successor(account, new_lead, project.name)
        lead = project.members.active().filter(account=successor).first()
        lead = lead or enrol(project, successor, Role.LEAD, None)
        lead.set_role(Role.LEAD)
        lead.save()
        lead.record(Event.LEAD_APPOINTED)
    Account.objects.filter(pk=account.pk).update(is_active=False)
    for person in people:
        erasing_people.lock_out(person.members)
    return erase_account.start(
        operator,
        lane="erasing-accounts",
        account=account.pk,
        members=[[member.pk for member in person.members] for person in people],
        only_lead_of=[project.slug for project in orphans],
        choices=choices,
    )


def _successor(account: Account, username: str, project: str) -> Account:
    """Nobody is promoted unasked: a lead sees blind and sealed labels."""
    if not username:
        message = f"They are the only lead of {quote(project)}. Name the account that becomes its lead."
        raise Conflict(message, field="new_lead", code="only_lead")
    successor = Account.objects.named(Account.normalize_username(username))
    if successor is None or successor == account or not successor.is_active:
        raise Invalid(f"There is no other account named {quote(username)} that is on.", field="new_lead")
    return successor
