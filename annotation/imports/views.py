"""One pair of pages, the drop zone and the preview, serves documents, labels and a new project alike."""

import time
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

import msgspec
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from annotation.accounts.access import AccountRequest
from annotation.accounts.models import Account
from annotation.files import limits
from annotation.imports import tasks
from annotation.imports.forms import FileForm, PreviewForm
from annotation.imports.previews import ROWS_CHECKED, Choices, Preview
from annotation.jobs.models import Job, Upload
from annotation.jobs.queries import jobs_of
from annotation.jobs.uploads import store_upload
from annotation.projects.access import ProjectRequest, project_page
from annotation.projects.models import Member, Project
from annotation.projects.roles import Permission
from annotation.question_types import Question
from annotation.web.forms import posted, refusals_on

SECONDS_WORTH_WAITING = 2
"""Most previews are ready sooner, and a progress bar would only flicker."""


@dataclass(frozen=True)
class Purpose:
    name: str
    """Of its pages' routes."""
    starter: Member | Account
    project: Project | None = None

    @property
    def labels(self) -> bool:
        return self.name != "documents"

    def questions(self) -> list[Question] | None:
        if not self.labels:
            return None
        return list(self.project.revisions.latest().questions.values()) if self.project else []

    def url(self, *job: UUID) -> str:
        return reverse(f"imports:{self.name}", args=[self.project.slug, *job] if self.project else job)

    def preview(self, upload: UUID, choices: Choices) -> HttpResponse:
        job = tasks.preview_file.start(
            self.starter, upload=upload, choices=choices, labels=self.labels, back_url=self.url()
        )
        return redirect(self.url(job.pk))

    def start_import(self, upload: UUID, choices: Choices, back_url: str) -> Job:
        common: dict[str, Any] = {"upload": upload, "back_url": back_url}
        if self.project is None:
            return tasks.import_project.start(self.starter, choices=choices, **common)
        if self.labels:
            return tasks.import_labels.start(
                self.starter, options=choices.options, name=choices.name, **common
            )
        return tasks.import_documents.start(self.starter, options=choices.options, **common)


@project_page(Permission.MANAGE)
def documents(request: ProjectRequest, job: UUID | None = None) -> HttpResponse:
    return _page(request, Purpose("documents", request.member, request.project), job)


@project_page(Permission.MANAGE)
def labels(request: ProjectRequest, job: UUID | None = None) -> HttpResponse:
    return _page(request, Purpose("labels", request.member, request.project), job)


def project(request: AccountRequest, job: UUID | None = None) -> HttpResponse:
    return _page(request, Purpose("project", request.user), job)


def _page(request: AccountRequest, purpose: Purpose, job: UUID | None) -> HttpResponse:
    return _preview(request, purpose, job) if job else _drop_zone(request, purpose)


def _drop_zone(request: AccountRequest, purpose: Purpose) -> HttpResponse:
    form = FileForm(**posted(request))
    if form.is_valid():
        with refusals_on(form):
            upload = store_upload(request.user, form.cleaned_data["file"])
            name = "" if purpose.project else upload.name.rsplit(".", 1)[0].replace("_", " ")[:200]
            return purpose.preview(upload.pk, Choices(name=name))
    context = {"form": form, "purpose": purpose, "megabytes": limits.MAX_BYTES // 10**6}
    return render(request, "imports/drop_zone.html", context)


def _preview(request: AccountRequest, purpose: Purpose, pk: UUID) -> HttpResponse:
    jobs = jobs_of(request.user)
    previews = jobs.filter(
        title=tasks.preview_file.title, project=purpose.project, arguments__labels=purpose.labels
    )
    job = get_object_or_404(previews, pk=pk)
    # After a double click, or the browser's Back button, the file is on its way in already.
    imports = jobs.filter(arguments__upload=job.arguments["upload"]).exclude(title=job.title)
    if started := imports.exclude(state=Job.State.FAILED).first():
        return redirect(started)
    upload = get_object_or_404(Upload, pk=job.arguments["upload"])
    context: dict[str, Any] = {"purpose": purpose, "upload": upload, "job": job, "rows_checked": ROWS_CHECKED}
    deadline = time.monotonic() + SECONDS_WORTH_WAITING
    while not job.finished and time.monotonic() < deadline:
        time.sleep(0.05)
        job.refresh_from_db()
    if job.state == Job.State.FAILED:
        return redirect(job)
    if job.finished:
        preview = msgspec.convert(job.result, Preview)
        form = PreviewForm(preview, purpose.questions(), **posted(request))
        if form.is_valid():
            choices = form.choices()
            if "confirm" in request.POST and not choices.propose:
                return redirect(purpose.start_import(upload.pk, choices, request.path))
            return purpose.preview(upload.pk, replace(choices, whole="whole" in request.POST))
        context |= {"preview": preview, "form": form}
    return render(request, "imports/preview.html", context)
