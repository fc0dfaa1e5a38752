from dataclasses import dataclass
from uuid import UUID

from django.http import HttpResponse
from django.urls import reverse

from annotation.accounts.access import AccountRequest
from annotation.imports import tasks
from annotation.imports.pages import Purpose, import_page
from annotation.imports.previews import Choices, Kind
from annotation.jobs.models import Job, Upload
from annotation.projects.access import ProjectRequest, project_page
from annotation.projects.models import Member
from annotation.projects.roles import Permission
from annotation.question_types import Question


@dataclass(frozen=True)
class NewDocuments(Purpose):
    kind, template = Kind.DOCUMENTS, "imports/documents.html"
    starter: Member

    def url(self, *job: UUID) -> str:
        return reverse("imports:documents", args=[self.starter.project.slug, *job])

    def start_import(self, upload: Upload, choices: Choices, back_url: str) -> Job:
        return tasks.import_documents.start(
            self.starter, upload=upload.pk, options=choices.options, back_url=back_url
        )


@dataclass(frozen=True)
class NewRound(Purpose):
    kind, template = Kind.LABELS, "imports/labels.html"
    starter: Member

    def questions(self) -> list[Question]:
        return list(self.starter.project.revisions.latest().questions.values())

    def url(self, *job: UUID) -> str:
        return reverse("imports:labels", args=[self.starter.project.slug, *job])

    def start_import(self, upload: Upload, choices: Choices, back_url: str) -> Job:
        return tasks.import_labels.start(
            self.starter, upload=upload.pk, options=choices.options, name=choices.name, back_url=back_url
        )


class NewProject(Purpose):
    kind, template = Kind.PROJECT, "imports/project.html"

    def first_choices(self, upload: Upload) -> Choices:
        return Choices(name=upload.name.rsplit(".", 1)[0].replace("_", " ")[:200])

    def url(self, *job: UUID) -> str:
        return reverse("imports:project", args=job)

    def start_import(self, upload: Upload, choices: Choices, back_url: str) -> Job:
        return tasks.import_project.start(self.starter, upload=upload.pk, choices=choices, back_url=back_url)


@project_page(Permission.MANAGE)
def documents(request: ProjectRequest, job: UUID | None = None) -> HttpResponse:
    return import_page(request, NewDocuments(request.member), job)


@project_page(Permission.MANAGE)
def labels(request: ProjectRequest, job: UUID | None = None) -> HttpResponse:
    return import_page(request, NewRound(request.member), job)


def project(request: AccountRequest, job: UUID | None = None) -> HttpResponse:
    return import_page(request, NewProject(request.user), job)
