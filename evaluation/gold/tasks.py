from uuid import UUID

from django.db import transaction
from django.urls import reverse

from annotation.files.options import Options
from annotation.files.values import read_gold
from annotation.imports.staging import stage_documents, stored_documents, uploaded_table
from annotation.jobs.attempts import Attempt
from annotation.jobs.bulk import purge
from annotation.jobs.models import Upload
from annotation.jobs.tasks import task
from annotation.jobs.uploads import get_upload
from annotation.projects.models import Project
from annotation.results import to_json
from annotation.web.components import counted
from evaluation.adjudication.latest_answers import labels_state
from evaluation.adjudication.queries import decisions_state
from evaluation.gold import comparing, services
from evaluation.gold.comparing import CodebookPreview, GoldPreview, VersionChanges
from evaluation.gold.models import GoldVersion
from evaluation.gold.queries import document_count, get_version, revision_with
from evaluation.gold.recipes import Recipe
from evaluation.gold.results import BuiltVersions, VersionSummary
from evaluation.reports.tasks import report, unchanging


@task("Building the gold", exclusive=True)
def build_gold(attempt: Attempt, *, recipe: Recipe) -> None:
    _publish(attempt, services.stage_built(attempt, recipe))


@task("Building the gold", exclusive=True)
def build_all_gold(attempt: Attempt, *, recipe: Recipe) -> None:
    lead = attempt.member
    versions, without_labels = services.stage_all(attempt, recipe)
    new = [version for version in versions if not version.number]
    message = f"The gold of {counted(len(versions), 'question')} is ready."
    if not new:
        message = "The newest versions have this recipe, and nothing has changed since."
    elif kept := len(versions) - len(new):
        message += f" Nothing had changed in {kept} of them."
    if without_labels:
        message += (
            f" {counted(len(without_labels), 'question has,questions have')} no labels in these rounds."
        )
    with transaction.atomic():
        services.publish_versions(lead, new)
        built = BuiltVersions([VersionSummary.of(version, lead) for version in versions], without_labels)
        attempt.finish(to_json(built), url=reverse("gold:list", args=[lead.project.slug]), message=message)


@task("Importing the gold", exclusive=True)
def import_gold(attempt: Attempt, *, upload: UUID, options: Options, question: str) -> None:
    project = attempt.member.project
    revision = revision_with(project, question)
    asked = revision.question(question)
    stored = stored_documents(project)
    with uploaded_table(attempt, upload, options, [asked], stored) as table:
        file = read_gold(table, options, asked, stored)
    documents = stage_documents(attempt, upload, file.documents, file.context)
    version = services.stage_imported(attempt, file, revision, asked, get_upload(upload).name)
    with transaction.atomic():
        documents.publish()
        _publish(attempt, version)
    purge(Upload.objects.filter(pk=upload))


@transaction.atomic
def _publish(attempt: Attempt, version: GoldVersion) -> None:
    if version.number:
        message = f"Gold version {version.number} has this recipe, and nothing has changed since."
    else:
        services.publish_versions(attempt.member, [version])
        message = f"Gold version {version.number} is ready, with {counted(version.size, 'document')}."
    attempt.finish(
        to_json(VersionSummary.of(version, attempt.member)), url=version.get_absolute_url(), message=message
    )


def _inputs(project: Project, recipe: Recipe) -> object:
    return labels_state(project, recipe.rounds), decisions_state(project), document_count(project)


@report("Trying each strategy", basis=_inputs)
def preview(attempt: Attempt, *, recipe: Recipe) -> GoldPreview:
    return comparing.preview(attempt.member.project, recipe)


@report("Trying each question", basis=_inputs)
def preview_all(attempt: Attempt, *, recipe: Recipe) -> CodebookPreview:
    return comparing.preview_all(attempt.member.project, recipe)


@report("Comparing the versions", basis=unchanging)
def changes(attempt: Attempt, *, old: int, new: int) -> VersionChanges:
    project = attempt.member.project
    return comparing.changes(get_version(project, old), get_version(project, new))
