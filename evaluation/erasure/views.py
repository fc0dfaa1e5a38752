from collections.abc import Callable
from functools import partial
from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.dateparse import parse_datetime
from django.views.decorators.cache import never_cache

from annotation.accounts.access import AccountRequest, require_operator
from annotation.accounts.queries import all_accounts
from annotation.jobs.models import Job
from annotation.jobs.queries import jobs_of
from annotation.projects.access import ProjectRequest, membership, project_page
from annotation.projects.roles import Permission
from annotation.results import to_json
from annotation.web.forms import posted, refusals_on
from evaluation.erasure import queries, requests
from evaluation.erasure.forms import ConfirmationForm, DocumentsForm, PersonChoicesForm, PersonForm
from evaluation.erasure.leftovers import ERASURES
from evaluation.erasure.results import ErasurePreview

LISTED_DOCUMENTS = 10


def _shown(erasure: dict[str, Any]) -> dict[str, Any]:
    """The context for an erasure's JSON, whether it is a preview or a job's result."""
    times = {name: parse_datetime(erasure["backups"][name]) for name in ("first_at", "last_at")}
    return {"erasure": erasure, **times}


def _confirming(
    request: HttpRequest,
    form: forms.Form,
    preview: ErasurePreview[Any],
    start: Callable[..., Job],
    **context: object,
) -> HttpResponse:
    """The second step. It shows the preview, and starts the job once the confirmation is typed."""
    erasure = to_json(preview)
    confirmation = ConfirmationForm(
        request.POST if "confirm" in request.POST else None,
        phrase=preview.confirm,
        needs_lead=bool(erasure.get("only_lead_of")),
    )
    if confirmation.is_valid():
        with refusals_on(confirmation):
            return redirect(start(**confirmation.cleaned_data))
    context |= {"chosen": form, "form": confirmation, **_shown(erasure)}
    return render(request, "erasure/confirm.html", context)


@never_cache
@project_page(Permission.MANAGE, even_archived=True)
def person(request: ProjectRequest) -> HttpResponse:
    lead, form = request.member, PersonForm(initial={"name": request.GET.get("name")}, **posted(request))
    back = reverse("projects:members", args=[request.project.slug])
    if form.is_valid():
        with refusals_on(form):
            found = queries.Person(queries.find_person(lead, form.cleaned_data["name"]), form.choices)
            start = partial(requests.start_erasing_person, lead, found)
            preview = requests.preview_person(lead, found)
            return _confirming(request, form, preview, start, what=preview.confirm, back=back)
    return render(request, "erasure/person.html", {"form": form, "back": back})


@never_cache
@project_page(Permission.MANAGE, even_archived=True)
def documents(request: ProjectRequest) -> HttpResponse:
    initial = {name: request.GET.get(name) for name in ("ids", "filter")}
    lead, form = request.member, DocumentsForm(initial=initial, **posted(request))
    back = reverse("browser:list", args=[request.project.slug])
    if form.is_valid():
        with refusals_on(form):
            texts = queries.find_texts(lead, **form.selection)
            start = partial(requests.start_erasing_documents, lead, texts)
            preview, listed = requests.preview_documents(lead, texts), texts.documents.order_by("pk")
            what = preview.confirm.partition(" ")[2]
            return _confirming(
                request, form, preview, start, what=what, back=back, listed=listed[:LISTED_DOCUMENTS]
            )
    return render(request, "erasure/documents.html", {"form": form, "back": back})


@never_cache
def account(request: AccountRequest, pk: int) -> HttpResponse:
    require_operator(request.user)
    found, form = get_object_or_404(all_accounts(), pk=pk), PersonChoicesForm(**posted(request))
    back = reverse("accounts:list")
    if form.is_valid():
        with refusals_on(form):
            start = partial(requests.start_erasing_account, request.user, found, form.choices)
            preview = requests.preview_account(request.user, found, form.choices)
            return _confirming(request, form, preview, start, what=found.username, back=back)
    return render(request, "erasure/account.html", {"form": form, "account": found, "back": back})


def done(request: ProjectRequest, pk: UUID) -> HttpResponse:
    job = get_object_or_404(jobs_of(request.user).filter(ERASURES), pk=pk, state=Job.State.DONE)
    if job.project:
        request.member = membership(request.user, job.project.slug)
    return render(request, "erasure/done.html", _shown(job.result or {}) | {"done": True})
