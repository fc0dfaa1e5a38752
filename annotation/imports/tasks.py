from dataclasses import replace
from uuid import UUID

import msgspec
from django.db import transaction
from django.urls import reverse

from annotation.documents.models import Document
from annotation.documents.queries import never_context
from annotation.errors import Invalid, TooLarge
from annotation.files.documents import DocumentsFile, read_documents
from annotation.files.labels import LabelsFile, read_labels
from annotation.files.options import Options
from annotation.files.replies import read_replies
from annotation.files.stored import NOTHING_STORED
from annotation.files.survey import count_values, design_questions
from annotation.guidelines.queries import published_questions, question_with_replies
from annotation.imports import services
from annotation.imports.additions import additions_to, imported_round
from annotation.imports.previews import FIRST_PREFERENCE, Destination, ImportKind, ImportSettings, Preview
from annotation.imports.queries import document_imports, namesake_notes
from annotation.imports.results import DeletedImport, ImportedDocuments, ImportedRound
from annotation.imports.staging import StagedDocuments, stage_documents, stored_documents, uploaded_table
from annotation.jobs.attempts import Attempt
from annotation.jobs.bulk import purge
from annotation.jobs.models import Batch, Job, Upload
from annotation.jobs.tasks import task
from annotation.lifecycle.services import discard_staged
from annotation.projects.models import Member
from annotation.results import to_json
from annotation.rounds.models import Round
from annotation.rounds.services import publish_round
from annotation.web.components import counted


@task("Importing the documents", exclusive=True)
def import_documents(attempt: Attempt, *, upload: UUID, options: Options) -> None:
    project = attempt.member.project
    stored = stored_documents(project)
    with uploaded_table(attempt, upload, options, (), stored, for_answers=False) as table:
        file = read_documents(table, options, stored, replies=never_context(project))
    _store_documents(attempt, upload, file)


@task("Making the pairs", exclusive=True)
def import_replies(attempt: Attempt, *, upload: UUID, options: Options, question: str) -> None:
    project = attempt.member.project
    stored = stored_documents(project)
    with uploaded_table(attempt, upload, options, (), stored, for_answers=False) as table:
        file = read_replies(table, options, question_with_replies(project, question), stored)
    _store_documents(attempt, upload, file)


@task("Making the project", discard=lambda job: discard_staged(job.pk))
def import_project_of_replies(attempt: Attempt, *, upload: UUID, choices: ImportSettings) -> None:
    with uploaded_table(attempt, upload, choices.options, (), NOTHING_STORED, for_answers=False) as table:
        file = read_replies(table, choices.options, FIRST_PREFERENCE, NOTHING_STORED)
    lead = attempt.member = services.stage_project(
        attempt.job, choices.name, [FIRST_PREFERENCE], markdown=True
    )
    staged = stage_documents(attempt, upload, file.documents, file.context, until=1)
    message = f"Made {counted(len(file.documents), 'pair')}. Replies show as Markdown: see the settings."
    with transaction.atomic():
        services.publish_project(attempt.job, lead)
        services.publish_documents(lead, staged, file)
        result = ImportedDocuments(len(file.documents), 0, 0, file.notes)
        attempt.finish(to_json(result), url=lead.project.get_absolute_url(), message=message)
    purge(Upload.objects.filter(pk=upload))


def _store_documents(attempt: Attempt, upload: UUID, file: DocumentsFile) -> None:
    project = attempt.member.project
    staged = stage_documents(attempt, upload, file.documents, file.context, until=1)
    result = ImportedDocuments(len(file.documents), len(file.updates), file.unchanged, file.notes)
    message = f"Imported {counted(result.created, 'new document')}."
    if result.updated:
        message += f" Updated the metadata of {counted(result.updated, 'document')}."
    with transaction.atomic():
        services.publish_documents(attempt.member, staged, file)
        attempt.finish(to_json(result), url=reverse("browser:list", args=[project.slug]), message=message)
    purge(Upload.objects.filter(pk=upload))


@task("Deleting the import", exclusive=True)
def delete_import(attempt: Attempt, *, batch: int, documents: int) -> None:
    project = attempt.member.project
    if published := document_imports(project).filter(pk=batch).first():
        with transaction.atomic():
            services.hide_documents(attempt.member, published)
            attempt.forbid_cancelling()
    services.purge_documents(project, batch)
    url, message = reverse("imports:list", args=[project.slug]), f"Deleted {counted(documents, 'document')}."
    attempt.finish(to_json(DeletedImport(documents)), url=url, message=message, status=200)


def start_deleting(lead: Member, batch: Batch) -> Job:
    services.check_deletable(batch)
    documents = Document.objects.filter(batch=batch).count()
    back_url = reverse("imports:list", args=[lead.project.slug])
    return delete_import.start(lead, batch=batch.pk, documents=documents, back_url=back_url)


@task("Importing the labels", exclusive=True, discard=services.discard_annotators)
def import_labels(
    attempt: Attempt, *, upload: UUID, options: Options, name: str = "", round: int | None = None
) -> None:
    """Makes a round of the file or, if `round` is given, adds the file to that one."""
    project = attempt.member.project
    target = imported_round(project, round) if round else None
    revision = target.revision if target else project.revisions.latest()
    questions, stored = list(revision.questions.values()), stored_documents(project)
    with uploaded_table(attempt, upload, options, questions, stored) as table:
        file = read_labels(table, options, questions, stored, adding=bool(target))
    if target:
        file = additions_to(target, file, options)
    _publish_labels(attempt, file, *services.stage_labels(attempt, upload, file, revision, name), target)
    purge(Upload.objects.filter(pk=upload))


@task("Making the project", discard=lambda job: discard_staged(job.pk))
def import_project(attempt: Attempt, *, upload: UUID, choices: ImportSettings) -> None:
    with uploaded_table(attempt, upload, choices.options, (), NOTHING_STORED) as table:
        counts = count_values(table, choices.options)
        questions, options = design_questions(counts, choices.options, choices.designs, table)
        options = replace(options, text=options.text or options.id)
        file = read_labels(table, options, questions, NOTHING_STORED)
    attempt.member = services.stage_project(attempt.job, choices.name, questions)
    staged = services.stage_labels(attempt, upload, file, attempt.member.project.revisions.latest(), name="")
    with transaction.atomic():
        services.publish_project(attempt.job, attempt.member)
        _publish_labels(attempt, file, *staged)
    purge(Upload.objects.filter(pk=upload))


@task("Reading the file")
def preview_file(
    attempt: Attempt,
    *,
    upload: UUID,
    choices: ImportSettings,
    kind: ImportKind,
    keys: list[str],
    round: int | None = None,
) -> None:
    """`keys` are those of the questions that the file may answer, and `round` the one that it is added to."""
    project, preview = attempt.job.project, Preview(choices)
    target = imported_round(project, round) if project and round else None
    known = target.revision.questions if target else published_questions(project) if project else {}
    questions, stored = [known[key] for key in keys], stored_documents(project)
    for_answers = kind not in (ImportKind.DOCUMENTS, ImportKind.REPLIES)
    try:
        with uploaded_table(
            attempt, upload, choices.options, questions, stored, for_answers=for_answers
        ) as table:
            preview.show(kind, table, Destination(questions, stored, project, target))
    except (Invalid, TooLarge) as refusal:
        preview.problems = refusal.problems
    attempt.finish(msgspec.to_builtins(preview), status=200)


@transaction.atomic
def _publish_labels(
    attempt: Attempt, file: LabelsFile, staged: Round, documents: StagedDocuments, target: Round | None = None
) -> None:
    documents.publish()
    if target:
        services.merge_round(attempt.member, staged, target)
    else:
        publish_round(attempt.member, staged)
    round, names = target or staged, list(file.annotators)
    assert round.number is not None
    notes = [*file.notes, *namesake_notes(round.project, names)]
    result = ImportedRound(
        round.number, file.answered, file.skips, names, round.size, len(file.documents), notes
    )
    labels = f"{counted(file.answered, 'label')} by {counted(len(names), 'annotator')}"
    attempt.finish(
        to_json(result),
        url=reverse("agreement:round", args=[round.project.slug, round.number]),
        message=f"Imported {labels} {'into' if target else 'as'} round {round.number}.",
    )
