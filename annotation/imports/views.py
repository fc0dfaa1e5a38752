from dataclasses import dataclass
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from annotation.accounts.access import AccountRequest
from annotation.guidelines.queries import question_with_replies
from annotation.imports import tasks
from annotation.imports.additions import imported_round
from annotation.imports.pages import ImportTarget, import_page
from annotation.imports.previews import ImportKind, ImportSettings
from annotation.imports.queries import document_imports, obstacles
from annotation.imports.serializers import RoundQuerySerializer
from annotation.jobs.models import Job, Upload
from annotation.projects.access import ProjectRequest, project_page
from annotation.projects.models import Member
from annotation.projects.roles import Permission
from annotation.question_types import Question
from annotation.rounds.models import Round
from annotation.web.api import validated
from annotation.web.pagination import paginate


@dataclass(frozen=True)
class NewDocuments(ImportTarget):
    kind, template = ImportKind.DOCUMENTS, "imports/documents.html"
    starter: Member

    def url(self, *job: UUID) -> str:
        return reverse("imports:documents", args=[self.starter.project.slug, *job])

    def has_earlier_imports(self) -> bool:
        return document_imports(self.starter.project).exists()

    def start_import(self, upload: Upload, choices: ImportSettings, back_url: str) -> Job:
        return tasks.import_documents.start(
            self.starter, upload=upload.pk, options=choices.options, back_url=back_url
        )


@dataclass(frozen=True)
class NewLabels(ImportTarget):
    kind, template = ImportKind.LABELS, "imports/labels.html"
    starter: Member
    round: Round | None
    """The imported round that the labels are added to. Without one, they make a new round."""

    @property
    def round_number(self) -> int | None:
        return self.round.number if self.round else None

    def questions(self) -> list[Question]:
        revision = self.round.revision if self.round else self.starter.project.revisions.latest()
        return list(revision.questions.values())

    def url(self, *job: UUID) -> str:
        query = {"round": self.round.number} if self.round else None
        return reverse("imports:labels", args=[self.starter.project.slug, *job], query=query)

    def start_import(self, upload: Upload, choices: ImportSettings, back_url: str) -> Job:
        return tasks.import_labels.start(
            self.starter,
            upload=upload.pk,
            options=choices.options,
            name=choices.name,
            round=self.round_number,
            back_url=back_url,
        )


class NewProject(ImportTarget):
    kind, template = ImportKind.PROJECT, "imports/project.html"

    def first_choices(self, upload: Upload) -> ImportSettings:
        return ImportSettings(name=upload.name.rsplit(".", 1)[0].replace("_", " ")[:200])

    def url(self, *job: UUID) -> str:
        return reverse("imports:project", args=job)

    def start_import(self, upload: Upload, choices: ImportSettings, back_url: str) -> Job:
        return tasks.import_project.start(self.starter, upload=upload.pk, choices=choices, back_url=back_url)


@dataclass(frozen=True)
class NewPairs(ImportTarget):
    kind, template = ImportKind.REPLIES, "imports/replies.html"
    starter: Member
    question: Question

    def questions(self) -> list[Question]:
        return [self.question]

    def url(self, *job: UUID) -> str:
        return reverse(
            "imports:replies", args=[self.starter.project.slug, *job], query={"question": self.question.key}
        )

    def start_import(self, upload: Upload, choices: ImportSettings, back_url: str) -> Job:
        return tasks.import_replies.start(
            self.starter,
            upload=upload.pk,
            options=choices.options,
            question=self.question.key,
            back_url=back_url,
        )


class NewProjectOfPairs(NewProject):
    kind, template = ImportKind.REPLIES, "imports/replies.html"

    def url(self, *job: UUID) -> str:
        return reverse("imports:replies-project", args=job)

    def start_import(self, upload: Upload, choices: ImportSettings, back_url: str) -> Job:
        return tasks.import_project_of_replies.start(
            self.starter, upload=upload.pk, choices=choices, back_url=back_url
        )


@project_page(Permission.MANAGE)
def replies(request: ProjectRequest, job: UUID | None = None) -> HttpResponse:
    key = request.GET.get("question", "")
    if not key and not request.project.revisions.latest().with_replies:
        return render(request, "imports/no_preference.html", status=404 if job else 200)
    return import_page(request, NewPairs(request.member, question_with_replies(request.project, key)), job)


def replies_project(request: AccountRequest, job: UUID | None = None) -> HttpResponse:
    return import_page(request, NewProjectOfPairs(request.user), job)


@project_page(Permission.MANAGE)
def documents(request: ProjectRequest, job: UUID | None = None) -> HttpResponse:
    return import_page(request, NewDocuments(request.member), job)


@project_page(Permission.MANAGE)
def labels(request: ProjectRequest, job: UUID | None = None) -> HttpResponse:
    number = validated(RoundQuerySerializer, request.GET.dict()).get("round")
    round = imported_round(request.project, number) if number else None
    return import_page(request, NewLabels(request.member, round), job)


@project_page(Permission.MANAGE)
def imports(request: ProjectRequest) -> HttpResponse:
    return render(
        request, "imports/list.html", {"page": paginate(request, document_imports(request.project))}
    )


@project_page(Permission.MANAGE)
def delete(request: ProjectRequest, pk: int) -> HttpResponse:
    batch = get_object_or_404(document_imports(request.project), pk=pk)
    if request.method == "POST":
        return redirect(tasks.start_deleting(request.member, batch))
    return render(request, "imports/delete.html", {"batch": batch, "obstacles": obstacles(batch)})


def project(request: AccountRequest, job: UUID | None = None) -> HttpResponse:
    return import_page(request, NewProject(request.user), job)
