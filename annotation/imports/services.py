"""Storing a file that has been checked whole, and deleting an import."""

from collections.abc import Iterator, Sequence
from typing import Any
from uuid import UUID

from django.db import connection, transaction
from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from annotation.documents.index import erase_from_index
from annotation.documents.models import Document
from annotation.documents.ordering import order_passages
from annotation.documents.queries import field_names
from annotation.errors import Conflict, Problem
from annotation.files.documents import DocumentsFile, MetadataUpdate
from annotation.files.labels import LabelsFile
from annotation.files.spool import Spool
from annotation.files.writers import batched
from annotation.guidelines.models import Revision
from annotation.imports.queries import obstacles
from annotation.imports.staging import StagedDocuments, add_fields, document_pks, stage_documents
from annotation.jobs.attempts import Attempt
from annotation.jobs.bulk import ROWS_PER_TRANSACTION, as_json, insert_rows, purge
from annotation.jobs.disk import check_room
from annotation.jobs.models import Batch, Job, Upload
from annotation.labels.models import Label
from annotation.labels.tallies import recount
from annotation.lifecycle.queries import free_slug
from annotation.lifecycle.services import create_project, staged_slug
from annotation.projects.events import Event
from annotation.projects.models import Member, Project
from annotation.projects.services import members_named
from annotation.question_types import Question
from annotation.rounds.models import Participant, Round
from annotation.rounds.services import check_rounds_remain

LABEL_FIELDS = [
    "document",
    "annotator",
    "answers",
    "skipped",
    "unsure",
    "comment",
    "seconds",
    "swapped",
    "assisted",
]
SET_METADATA = "UPDATE annotation_document SET metadata = %s WHERE project_id = %s AND key = %s"
"""In SQL, since `bulk_update` builds an expression for each row."""


@transaction.atomic
def publish_documents(lead: Member, staged: StagedDocuments, file: DocumentsFile) -> None:
    if file.updates:
        _update_metadata(lead, file.updates)
    staged.publish()
    if file.documents:
        lead.record(Event.DOCUMENTS_IMPORTED, count=len(file.documents))


def _update_metadata(lead: Member, updates: Spool[MetadataUpdate]) -> None:
    project, fields = lead.project, dict[str, str]()
    with connection.cursor() as cursor:
        for batch in batched(updates, ROWS_PER_TRANSACTION):
            rows = [(as_json(update.metadata), project.pk, update.id) for update in batch]
            cursor.executemany(SET_METADATA, rows)
            for update in batch:
                fields.update(update.metadata)
            check_room()
    add_fields(project, fields)
    Project.objects.filter(pk=project.pk).update(metadata_version=F("metadata_version") + 1)
    lead.record(Event.METADATA_IMPORTED, count=len(updates))


@transaction.atomic
def hide_documents(lead: Member, batch: Batch) -> None:
    """The first step of deleting an import: unpublished, its documents are seen by nobody."""
    lead.project.lock()
    check_deletable(batch)
    count = Document.objects.filter(batch=batch).count()
    Batch.objects.filter(pk=batch.pk).update(published=False)
    order_passages(lead.project)
    lead.record(Event.IMPORT_DELETED, count=count)


def check_deletable(batch: Batch) -> None:
    if found := obstacles(batch):
        raise Conflict(Problem(f"The import can't be deleted. {reason}", code="in_use") for reason in found)


def purge_documents(project: Project, batch: int) -> None:
    """Deletes a hidden import's documents, and the metadata fields that no other document has."""
    hidden = project.batches.filter(pk=batch, published=False)
    erase_from_index(hidden)
    purge(hidden)
    unused = set(field_names(project))
    for metadata in project.documents.values_list("metadata", flat=True).iterator(ROWS_PER_TRANSACTION):
        unused -= metadata.keys()
        if not unused:
            return
    project.metadata_fields.filter(name__in=unused).delete()


def stage_labels(
    attempt: Attempt, upload: UUID, file: LabelsFile, revision: Revision, name: str
) -> tuple[Round, StagedDocuments]:
    """Writes a closed round with its new documents. Nobody sees them before both are published."""
    project = attempt.member.project
    documents = stage_documents(attempt, upload, file.documents, file.context, until=0.7)
    round = Round.objects.create(
        project=project,
        batch=attempt.batch,
        name=name,
        revision=revision,
        imported=True,
        size=file.labelled,
        closed_at=timezone.now(),
    )
    members = _save_members(project, list(file.annotators))
    insert_rows(Participant(round=round), ["member"], zip(members.values()))

    def rows() -> Iterator[tuple[Any, ...]]:
        for labels in batched(file.labels, ROWS_PER_TRANSACTION):
            pks = document_pks(project, list({label.document for label in labels}))
            for label in labels:
                details = (
                    label.skipped,
                    label.unsure,
                    label.comment,
                    label.seconds,
                    label.swapped,
                    label.assisted,
                )
                yield pks[label.document], members[label.annotator], as_json(label.answers), *details

    insert_rows(
        Label(round=round),
        LABEL_FIELDS,
        rows(),
        on_progress=lambda written: attempt.progress(
            0.7 + 0.3 * written / len(file.labels), "Storing the labels"
        ),
    )
    recount(round)
    return round, documents


@transaction.atomic
def merge_round(lead: Member, staged: Round, round: Round) -> None:
    """Moves a staged round's labels into an imported one. Those that they replace stay in its history."""
    lead.project.lock()
    check_rounds_remain(lead.project, [round.number])
    round.lock(changing=True)
    successors = staged.labels.filter(document=OuterRef("document"), annotator=OuterRef("annotator"))
    round.labels.current().filter(Exists(successors)).update(current=False)
    staged.labels.update(round=round)
    staged.participants.exclude(member__in=round.participants.values("member")).update(round=round)
    staged.delete()
    round.size = round.labels.values("document").distinct().count()
    round.save(update_fields=["size"])
    recount(round)
    lead.record(Event.ROUND_EXTENDED, round=round.number)


@transaction.atomic
def _save_members(project: Project, names: list[str]) -> dict[str, int]:
    project.lock()
    members = members_named(project, names)
    Member.objects.bulk_create([member for member in members.values() if member.pk is None])
    return {name: member.pk for name, member in members.items()}


def discard_annotators(job: Job) -> None:
    """The names that only this job's file had brought, once its round is gone."""
    names = Member.objects.filter(project=job.project_id, account=None, created_at__gte=job.created_at)
    purge(names.filter(participations=None))


@transaction.atomic
def stage_project(job: Job, name: str, questions: Sequence[Question], *, markdown: bool = False) -> Member:
    """A project that nobody can enter before `publish_project`. Returns its lead."""
    lead = create_project(
        job.account, slug=staged_slug(job.pk), name=name, guideline="", questions=questions, markdown=markdown
    )
    lead.project.members.update(removed_at=timezone.now())
    return lead


def publish_project(job: Job, lead: Member) -> None:
    """The project takes over the file that it came from, and the jobs that read it, previews included."""
    project, upload = lead.project, job.arguments["upload"]
    project.slug = free_slug(project.name)
    project.save(update_fields=["slug"])
    project.members.update(removed_at=None)
    job.project, job.role = project, lead.role
    Job.objects.filter(account=job.account, arguments__upload=upload).update(project=project, role=lead.role)
    Upload.objects.filter(pk=upload).update(project=project)
