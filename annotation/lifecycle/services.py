import uuid
from collections.abc import Sequence
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.utils import timezone

from annotation.accounts.models import Account
from annotation.documents.index import erase_from_index
from annotation.errors import Conflict, Invalid, quote
from annotation.guidelines.services import check_markdown, publish_revision
from annotation.jobs.bulk import purge
from annotation.jobs.disk import truncate_wal
from annotation.jobs.models import Batch
from annotation.lifecycle.queries import free_slug
from annotation.names import fold
from annotation.projects.events import Event
from annotation.projects.models import Member, Project
from annotation.projects.roles import Role
from annotation.question_types import Question

STAGED = "job:"
"""Begins the slug of a project that is still being made from a file. No address can have a colon."""
ABANDONED_AFTER = timedelta(days=1)


@transaction.atomic
def create_project(
    account: Account,
    *,
    slug: str = "",
    name: str,
    guideline: str,
    questions: Sequence[Question],
    description: str = "",
    target: float | None = None,
    markdown: bool = False,
    simulated: bool = False,
) -> Member:
    """A project with its first revision. Returns its lead."""
    slug = slug or free_slug(name)
    try:
        project = Project.objects.create(
            slug=slug,
            name=name,
            description=description,
            target=target,
            markdown=markdown,
            simulated=simulated,
        )
    except IntegrityError:
        raise Invalid(f"Another project has the address {quote(slug)}.", field="slug") from None
    lead = project.members.create(account=account, name=account.username, role=Role.LEAD)
    lead.record(Event.PROJECT_CREATED)
    publish_revision(lead, guideline=guideline, questions=questions)
    return lead


@transaction.atomic
def update_project(lead: Member, *, archived: bool | None = None, **settings: object) -> None:
    """Changes any of `name`, `description`, `target`, `markdown` and `archived`."""
    if archived is False:
        set_archived(lead, False)
    if settings:
        if lead.project.archived_at:
            raise Conflict("This project is archived. Bring it back first.")
        for name, value in settings.items():
            setattr(lead.project, name, value)
        lead.project.save(update_fields=list(settings))
        check_markdown(lead.project, lead.project.revisions.latest().questions.values(), field="markdown")
        lead.record(Event.PROJECT_CHANGED)
    if archived:
        set_archived(lead, True)


@transaction.atomic
def set_archived(lead: Member, archived: bool) -> None:
    project = lead.project
    if archived != bool(project.archived_at):
        project.archived_at = timezone.now() if archived else None
        project.save(update_fields=["archived_at"])
        lead.record(Event.PROJECT_ARCHIVED if archived else Event.PROJECT_RESTORED)


@transaction.atomic
def hide_project(lead: Member, *, name: str) -> None:
    """The first step of deleting: nobody can enter it any more, and its address is free again."""
    project = lead.project
    if fold(name) != fold(project.name):
        raise Invalid("That isn't the project's name.", field="name")
    project.slug = f"deleted-{uuid.uuid4().hex}"
    project.save(update_fields=["slug"])
    project.members.update(removed_at=timezone.now())
    project.invitations.all().delete()
    project.jobs.unfinished().delete()


def purge_project(pk: int) -> None:
    """The second step of deleting. It can be repeated."""
    erase_from_index(Batch.objects.filter(project=pk))
    purge(Project.objects.filter(pk=pk))
    purge(Account.objects.filter(in_crowd=True, memberships=None))
    transaction.on_commit(truncate_wal)  # Until then, SQLite's files still hold the deleted texts.


def staged_slug(token: uuid.UUID) -> str:
    """The slug of a project while the job or command with this token makes it."""
    return STAGED + token.hex


def discard_staged(token: uuid.UUID) -> None:
    purge(Project.objects.filter(slug=staged_slug(token)))
    transaction.on_commit(truncate_wal)


def discard_abandoned() -> None:
    """Deletes what a command had staged when it was killed, or a job could not delete."""
    purge(Project.objects.filter(slug__startswith=STAGED, created_at__lt=timezone.now() - ABANDONED_AFTER))
