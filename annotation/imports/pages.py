"""One pair of pages, the drop zone and the preview, serves every kind of import."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar
from uuid import UUID

import msgspec
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.accounts.access import AccountRequest
from annotation.accounts.models import Account
from annotation.files import limits
from annotation.files.options import Options
from annotation.imports.file_forms import FileForm, PasteForm
from annotation.imports.forms import PreviewForm
from annotation.imports.previews import ROWS_CHECKED, ImportKind, ImportSettings, Preview
from annotation.imports.tasks import preview_file
from annotation.jobs.models import Job, Upload
from annotation.jobs.queries import jobs_of
from annotation.jobs.uploads import store_upload
from annotation.projects.models import Member
from annotation.question_types import Question
from annotation.web.addresses import without_prefix
from annotation.web.forms import posted, refusals_on

SECONDS_WORTH_WAITING = 2
"""Most previews are ready sooner, and a progress bar would only flicker."""


@dataclass(frozen=True)
class ImportTarget(ABC):
    """What a file is brought for."""

    kind: ClassVar[ImportKind]
    template: ClassVar[str]
    """Both pages extend it. Its `lede` and its `body`, an example of a file, go round the drop zone."""

    starter: Member | Account

    def questions(self) -> list[Question]:
        """Those that the file may answer."""
        return []

    @property
    def round_number(self) -> int | None:
        """Of the round that the file is added to."""
        return None

    def first_choices(self, upload: Upload) -> ImportSettings:
        return ImportSettings()

    @abstractmethod
    def url(self, *job: UUID) -> str:
        """Of the drop zone or, with a job, of its preview."""

    @abstractmethod
    def start_import(self, upload: Upload, choices: ImportSettings, back_url: str) -> Job: ...


def import_page(request: AccountRequest, target: ImportTarget, job: UUID | None) -> HttpResponse:
    return _preview(request, target, job) if job else _drop_zone(request, target)


def _drop_zone(request: AccountRequest, target: ImportTarget) -> HttpResponse:
    pasting = target.kind is ImportKind.DOCUMENTS and "pasted" in request.POST
    form = FileForm(**({} if pasting else posted(request)))
    paste = PasteForm(request.POST if pasting else None)
    if paste.is_valid():
        upload = store_upload(target.starter, paste.file())
        return _start_preview(target, upload, ImportSettings(Options(passages="lines")))
    if form.is_valid():
        with refusals_on(form):
            upload = store_upload(target.starter, form.as_one_file())
            return _start_preview(target, upload, target.first_choices(upload))
    context = {"form": form, "paste": paste, "target": target, "megabytes": limits.MAX_BYTES // 10**6}
    return render(request, "imports/drop_zone.html", context)


def _start_preview(target: ImportTarget, upload: Upload, choices: ImportSettings) -> HttpResponse:
    job = preview_file.start(
        target.starter,
        upload=upload.pk,
        choices=choices,
        kind=target.kind,
        keys=[question.key for question in target.questions()],
        round=target.round_number,
        back_url=target.url(),
    )
    return redirect(target.url(job.pk))


def _preview(request: AccountRequest, target: ImportTarget, pk: UUID) -> HttpResponse:
    jobs = jobs_of(request.user)
    job = get_object_or_404(jobs, pk=pk, title=preview_file.title, back_url=without_prefix(target.url()))
    # After a double click, or the browser's Back button, the file is on its way in already.
    imports = jobs.filter(arguments__upload=job.arguments["upload"]).exclude(title=job.title)
    if started := imports.exclude(pk__in=Job.objects.in_vain()).first():
        return redirect(started)
    upload = get_object_or_404(Upload, pk=job.arguments["upload"])
    context: dict[str, Any] = {"target": target, "upload": upload, "job": job, "rows_checked": ROWS_CHECKED}
    job.wait(SECONDS_WORTH_WAITING)
    if job.state == Job.State.FAILED or job.cancelled:
        return redirect(job)
    if job.finished:
        preview = msgspec.convert(job.result, Preview)
        form = PreviewForm(preview, target.kind, target.questions(), **posted(request))
        if form.is_valid():
            choices = form.choices()
            if "confirm" in request.POST and not choices.propose:
                return redirect(target.start_import(upload, choices, target.url(pk)))
            return _start_preview(
                target,
                upload,
                replace(
                    choices,
                    whole="whole" in request.POST or (preview.choices.whole and "decide" in request.POST),
                ),
            )
        context |= {"preview": preview, "form": form}
    return render(request, "imports/preview.html", context)
