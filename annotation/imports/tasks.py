from dataclasses import replace
from uuid import UUID

import msgspec
from django.db import transaction
from django.urls import reverse

from annotation.errors import Invalid, TooLarge
from annotation.files.documents import nothing_stored, read_documents
from annotation.files.labels import LabelsFile, read_labels
from annotation.files.options import Options
from annotation.files.survey import count_values, design_questions
from annotation.guidelines.models import Revision
from annotation.guidelines.queries import published_questions
from annotation.imports import services
from annotation.imports.previews import Choices, Kind, Preview
from annotation.imports.staging import stage_documents, stored_texts, uploaded_table
from annotation.jobs.attempts import Attempt
from annotation.jobs.bulk import purge
from annotation.jobs.models import Upload
from annotation.jobs.tasks import task
from annotation.lifecycle.services import create_project
from annotation.rounds.services import publish_round
from annotation.web.components import counted


@task("Importing the documents", exclusive=True)
def import_documents(attempt: Attempt, *, upload: UUID, options: Options) -> None:
    project = attempt.member.project
    with uploaded_table(attempt, upload, options) as table:
        file = read_documents(table, options, stored_texts(project))
    staged = stage_documents(attempt, file.documents, file.context, until=1)
    with transaction.atomic():
        services.publish_documents(attempt.member, staged, file)
        attempt.finish(
            {"created": len(file.documents), "unchanged": file.unchanged, "notes": file.notes},
            url=reverse("browser:list", args=[project.slug]),
            message=f"Imported {counted(len(file.documents), 'new document')}.",
        )
    purge(Upload.objects.filter(pk=upload))


@task("Importing the labels", exclusive=True)
def import_labels(attempt: Attempt, *, upload: UUID, options: Options, name: str = "") -> None:
    project = attempt.member.project
    revision = project.revisions.latest()
    questions = list(revision.questions.values())
    with uploaded_table(attempt, upload, options, questions) as table:
        file = read_labels(table, options, questions, stored_texts(project))
    _store_labels(attempt, file, revision, name)
    purge(Upload.objects.filter(pk=upload))


@task("Making the project")
def import_project(attempt: Attempt, *, upload: UUID, choices: Choices) -> None:
    """The project is only made once the file has passed, and is then the job's own for any later attempt."""
    with uploaded_table(attempt, upload, choices.options) as table:
        questions, options = design_questions(
            count_values(table, choices.options), choices.options, choices.designs
        )
        file = read_labels(
            table, replace(options, text=options.text or options.id), questions, nothing_stored
        )
    if attempt.job.project_id is None:
        with transaction.atomic():
            lead = create_project(attempt.job.account, name=choices.name, guideline="", questions=questions)
            attempt.job.project = lead.project
            attempt.job.save(update_fields=["project"])
    _store_labels(attempt, file, attempt.member.project.revisions.latest(), name="")
    purge(Upload.objects.filter(pk=upload))


@task("Reading the file")
def preview_file(attempt: Attempt, *, upload: UUID, choices: Choices, kind: Kind, keys: list[str]) -> None:
    """`keys` are those of the questions that the file may answer."""
    project, preview = attempt.job.project, Preview(choices)
    published = published_questions(project) if project else {}
    questions = [published[key] for key in keys]
    try:
        with uploaded_table(attempt, upload, choices.options, questions) as table:
            preview.show(kind, table, questions, stored_texts(project) if project else nothing_stored)
    except (Invalid, TooLarge) as refusal:
        preview.problems = refusal.problems
    attempt.finish(msgspec.to_builtins(preview), status=200)


def _store_labels(attempt: Attempt, file: LabelsFile, revision: Revision, name: str) -> None:
    round, documents = services.stage_labels(attempt, file, revision, name)
    with transaction.atomic():
        documents.publish()
        publish_round(attempt.member, round)
        result = {
            "number": round.number,
            "labels": file.answered,
            "skips": file.skips,
            "annotators": list(file.annotators),
            "documents": round.size,
            "documents_created": len(file.documents),
            "notes": file.notes,
        }
        attempt.finish(
            result,
            url=reverse("agreement:round", args=[round.project.slug, round.number]),
            message=f"Imported {counted(file.answered, 'label')} by "
            f"{counted(len(file.annotators), 'annotator')} as round {round.number}.",
        )
