"""The jobs that pack a project and bring one in. Both ways, the file travels as an `Upload`."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import UUID

from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse

from annotation.accounts.models import Account
from annotation.errors import Refusal, TooLarge
from annotation.files import limits
from annotation.jobs.attempts import Attempt
from annotation.jobs.bulk import purge
from annotation.jobs.models import Job, Upload
from annotation.jobs.tasks import task
from annotation.jobs.uploads import open_upload, store_upload
from annotation.lifecycle.services import discard_staged
from annotation.projects.models import Member
from annotation.results import to_json
from evaluation.moving import services
from evaluation.moving.results import ExportedProject, ImportedProject
from evaluation.moving.services import ImportChoices


def packed_files(lead: Member) -> QuerySet[Upload]:
    """Those that the lead has packed, newest first. Each has the id of its job."""
    jobs = lead.project.jobs.filter(task=f"{__name__}.export_project", state=Job.State.DONE)
    return lead.project.uploads.filter(account=lead.account_id, pk__in=jobs.values("pk")).order_by(
        "-created_at"
    )


def start_export(lead: Member) -> Job:
    services.check_export(lead)
    return export_project.start(lead, back_url=reverse("moving:export", args=[lead.project.slug]))


@task("Packing the project", exclusive=True, discard=lambda job: purge(Upload.objects.filter(pk=job.pk)))
def export_project(attempt: Attempt) -> None:
    lead = attempt.member
    with TemporaryDirectory(prefix="goldsmith-") as folder:
        path = Path(folder) / "project"
        services.export_project(lead, path, attempt.progress)
        _check_size(path.stat().st_size, "export_project")
        with path.open("rb") as file:
            upload = store_upload(lead, File(file, services.file_name(lead.project)), pk=attempt.job.pk)
    with transaction.atomic():
        services.record_export(lead)
        url = reverse("moving:export", args=[lead.project.slug])
        attempt.finish(to_json(ExportedProject.of(upload)), url=url, message="The file is ready.")
    purge(packed_files(lead).exclude(pk=upload.pk))


def start_import(account: Account, file: "File[Any]", choices: ImportChoices) -> Job:
    services.check_slug(choices.slug)
    _check_size(file.size, "import_project")
    upload = store_upload(account, file)
    return import_project.start(account, back_url=reverse("moving:import"), upload=upload.pk, choices=choices)


@task("Bringing the project in", discard=lambda job: discard_staged(job.pk))
def import_project(attempt: Attempt, *, upload: UUID, choices: ImportChoices) -> None:
    job, stored = attempt.job, Upload.objects.filter(pk=upload)
    try:
        with open_upload(upload) as (path, name):
            staged = services.stage_project(path, job.pk, limit=limits.MAX_BYTES, progress=attempt.progress)
        with transaction.atomic():
            lead = services.publish_project(staged, job.account, choices, name)
            project = lead.project
            Job.objects.filter(pk=job.pk).update(project=project, role=lead.role)
            stored.update(project=project)
            attempt.finish(
                to_json(ImportedProject(project.slug, project.name, lead.name)),
                url=project.get_absolute_url(),
                message="The project is here. Invite its people under Members, to give them their work back.",
            )
    except Refusal as refusal:
        if refusal.status < 500:  # Otherwise the job can be tried again.
            attempt.forbid_cancelling()
            purge(stored)
        raise
    purge(stored)


def _check_size(size: int, command: str) -> None:
    if size > limits.MAX_BYTES:
        raise TooLarge(
            f"The file is larger than {limits.MAX_BYTES // 10**6} MB. "
            f"The installation's operator can move it with `goldsmith {command}`.",
            field="file",
        )
