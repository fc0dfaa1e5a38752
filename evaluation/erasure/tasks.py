"""The jobs that erase. Their arguments are primary keys, since they outlive what they erase."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import TypeVar

import msgspec
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from annotation.accounts.models import Account
from annotation.errors import Conflict
from annotation.jobs.attempts import Attempt
from annotation.jobs.models import Job
from annotation.jobs.tasks import task
from annotation.projects.events import Event
from annotation.projects.models import Member
from annotation.results import to_json
from evaluation.erasure import erasing_documents, erasing_people, leftovers, queries
from evaluation.erasure.queries import Person, Texts
from evaluation.erasure.results import (
    AccountErasure,
    DocumentErasure,
    PersonChoices,
    PersonErasure,
)

Erasure = TypeVar("Erasure", PersonErasure, AccountErasure, DocumentErasure)


def _noted(attempt: Attempt, earlier: Erasure | None, find: Callable[[], Erasure]) -> Erasure:
    """What the erasure touches. The job keeps it, as a second attempt could no longer find all of it."""
    attempt.progress(0, "Finding what it touches")
    found = earlier or find()
    arguments = attempt.job.arguments | {"found": msgspec.to_builtins(found)}
    Job.objects.filter(pk=attempt.job.pk).update(arguments=arguments)
    attempt.progress(0.2, "Erasing")
    return found


def _finish(attempt: Attempt, found: Erasure, record: Callable[[], None] = lambda: None) -> None:
    attempt.progress(0.9, "Clearing the database’s files")
    leftovers.clear_files()
    result = to_json(replace(found, backups=replace(found.backups, last_at=timezone.now())))
    with transaction.atomic():
        record()
        attempt.finish(result, url=reverse("erasure:done", args=[attempt.job.pk]), status=200)


def _erase_person(attempt: Attempt, person: Person, releases: list[int] | None) -> None:
    leftovers.erase_in(person.project, attempt.job, releases or [], partial(erasing_people.erase, person))


@task("Erasing the documents", exclusive=True, cancellable=False)
def erase_documents(
    attempt: Attempt, *, chosen: list[int], copies: list[int], found: DocumentErasure | None = None
) -> None:
    lead = attempt.member
    texts = Texts(lead.project, chosen, copies)
    found = _noted(attempt, found, texts.erasure)
    seen = replace(found, touched=queries.as_seen_by(lead, found.touched))
    erasing_documents.take_out_of_use(texts)
    erase = partial(erasing_documents.erase, texts)
    leftovers.erase_in(lead.project, attempt.job, found.touched.releases or [], erase)
    _finish(attempt, seen, lambda: lead.record(Event.DOCUMENTS_ERASED, count=len(chosen) + len(copies)))


@task("Erasing the person", exclusive=True, cancellable=False)
def erase_person(
    attempt: Attempt,
    *,
    members: list[int],
    crowd_accounts: list[int],
    choices: PersonChoices,
    found: PersonErasure | None = None,
) -> None:
    lead = attempt.member
    stored = lead.project.members.select_related("account", "project").in_bulk(members)
    if not stored:
        raise Conflict("This person has been deleted meanwhile, with their round.")
    person = Person([stored[pk] for pk in members if pk in stored], choices)
    found = _noted(attempt, found, person.erasure)
    seen = queries.person_as_seen_by(lead, found)
    _erase_person(attempt, person, found.person.touched.releases)
    for account in Account.objects.filter(pk__in=crowd_accounts):
        erasing_people.delete_account(account, attempt.job)
    name, kept = person.pseudonym, choices.keeps_labels
    _finish(attempt, seen, lambda: lead.record(Event.MEMBER_ERASED, name=name, labels=kept))


@task("Erasing the account", cancellable=False)
def erase_account(
    attempt: Attempt,
    *,
    account: int,
    members: list[list[int]],
    only_lead_of: list[str],
    choices: PersonChoices,
    found: AccountErasure | None = None,
) -> None:
    erased = Account.objects.filter(pk=account).first()
    stored = Member.objects.select_related("account", "project").in_bulk(list(chain(*members)))
    people = [Person([stored[pk] for pk in pks], choices) for pks in members if stored.keys() >= set(pks)]

    def find() -> AccountErasure:
        if erased is None:
            raise Conflict("This account has been erased already.")
        return replace(queries.account_erasure(erased, choices), only_lead_of=only_lead_of)

    found = _noted(attempt, found, find)
    releases = {one.project: one.touched.releases for one in found.projects}
    for person in people:
        _erase_person(attempt, person, releases.get(person.project.slug))
    if erased:
        erasing_people.delete_account(erased, attempt.job)

    def record() -> None:
        for person in people:
            person.members[0].record(Event.ACCOUNT_ERASED, labels=choices.keeps_labels)

    _finish(attempt, found, record)
