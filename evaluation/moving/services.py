from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

from django.db import IntegrityError, transaction

from annotation.accounts.models import Account
from annotation.documents.ordering import order_passages
from annotation.errors import Forbidden, Invalid, quote
from annotation.lifecycle.queries import free_slug
from annotation.lifecycle.services import staged_slug
from annotation.projects.events import Event
from annotation.projects.models import Member, Project
from annotation.projects.roles import Role
from annotation.projects.services import free_name
from annotation.rounds.blindness import Blind, blind_rounds, hidden_fields
from evaluation.moving.packing import Progress, pack
from evaluation.moving.reading import open_project_file
from evaluation.moving.staging import stage
from evaluation.moving.staging.stored import StagedProject


@dataclass(frozen=True)
class ImportChoices:
    slug: str = ""
    """By default the one in the file, with a number if that is taken."""
    as_exporter: bool = False
    """Whoever brings the file in made it, and takes over that member."""


def file_name(project: Project) -> str:
    return f"{project.slug}.goldsmith.zip"


def check_export(lead: Member) -> None:
    """The file holds everything, so it is for a lead from whom nothing is hidden."""
    if blind_rounds(lead):
        raise Blind(lead, "The contents of the project's file")
    if hidden_fields(lead):
        message = (
            "The file says who wrote each reply. That is hidden from you while you are in an open round."
        )
        raise Forbidden(message, code="hidden_field")


def export_project(lead: Member, path: Path, progress: Progress) -> None:
    """Writes the file. Call `record_export` before it is handed over."""
    check_export(lead)
    pack(lead, path, progress)


def record_export(lead: Member) -> None:
    check_export(lead)  # A round may have been opened meanwhile.
    lead.record(Event.PROJECT_EXPORTED)


def check_slug(slug: str) -> None:
    if Project.objects.filter(slug=slug).exists():
        raise _taken(slug)


def stage_project(path: Path, token: UUID, *, limit: int, progress: Progress) -> StagedProject:
    """Stores the file's project, unseen. Unless it is published, call `discard_staged` with the token."""
    with open_project_file(path, limit) as file:
        return stage(file, staged_slug(token), progress)


@transaction.atomic
def publish_project(staged: StagedProject, account: Account, choices: ImportChoices, source: str) -> Member:
    """Makes the project visible, and returns its only member with an account. `source` is the file's name."""
    project = staged.project
    own = free_slug(staged.slug) if Project.objects.filter(slug=staged.slug).exists() else staged.slug
    project.slug, project.created_at = choices.slug or own, staged.created_at
    try:
        project.save(update_fields=["slug", "created_at"])
    except IntegrityError:
        raise _taken(project.slug) from None
    project.batches.update(published=True)
    order_passages(project)
    if choices.as_exporter:
        lead = staged.exporter
    else:
        lead = Member(project=project, name=free_name(project, account.username), role=Role.LEAD)
    lead.account = account
    lead.save()
    lead.record(Event.PROJECT_IMPORTED, file=source)
    return lead


def _taken(slug: str) -> Invalid:
    return Invalid(f"Another project has the address {quote(slug)}.", field="slug", code="slug_taken")
