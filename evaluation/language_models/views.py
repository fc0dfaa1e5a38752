import hashlib
from collections.abc import Iterable
from typing import Any

import msgspec
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from annotation.accounts.access import AccountRequest, require_operator
from annotation.documents.models import Document
from annotation.jobs.models import Job
from annotation.projects.access import ProjectRequest, project_page
from annotation.projects.roles import Permission
from annotation.question_types import Question
from annotation.rounds.blindness import blind_documents
from annotation.web.api import validated
from annotation.web.forms import posted, refusals_on
from annotation.web.pagination import paginate
from evaluation.language_models import queries, servers, services, tasks
from evaluation.language_models.forms import LanguageModelForm, NewServerForm, ServerSettingsForm
from evaluation.language_models.models import Reason
from evaluation.language_models.results import ModelReply, Trial
from evaluation.language_models.serializers import RepliesQuery
from evaluation.language_models.services import ModelJob
from evaluation.runs.makers import new_run_page
from evaluation.runs.predictions import PredictionFilter, ReadableRun
from evaluation.runs.queries import get_run

REPLIES_IN_A_PAGE = 20
STARTS = {"try": tasks.start_trial, "start": tasks.start}


@sensitive_post_parameters("key")
def server_list(request: AccountRequest) -> HttpResponse:
    require_operator(request.user, "model servers")
    form = NewServerForm(**posted(request))
    if form.is_valid():
        name, url = form.cleaned_data["name"], form.cleaned_data["url"]
        with refusals_on(form):
            servers.register_server(name=name, url=url, **form.settings())
            messages.success(request, f"Leads can now choose {name} under Models, New run.")
            return redirect("language_models:servers")
    found = queries.all_servers().prefetch_related("projects")
    return render(request, "language_models/servers.html", {"servers": found, "form": form})


@sensitive_post_parameters("key")
def server_settings(request: AccountRequest, name: str) -> HttpResponse:
    require_operator(request.user, "model servers")
    server = get_object_or_404(queries.all_servers(), name=name)
    form = ServerSettingsForm(server, **posted(request))
    if form.is_valid():
        with refusals_on(form):
            servers.change_server(server, **form.settings())
            messages.success(request, f"Saved {name}.")
            return redirect("language_models:servers")
    return render(request, "language_models/server.html", {"server": server, "form": form})


@require_POST
def remove_server(request: AccountRequest, name: str) -> HttpResponse:
    require_operator(request.user, "model servers")
    get_object_or_404(queries.all_servers(), name=name).delete()
    messages.success(request, f"Removed {name}.")
    return redirect("language_models:servers")


@project_page(Permission.MANAGE)
def new_run(request: ProjectRequest) -> HttpResponse:
    """Nothing is sent until the lead has seen the plan for just what the form says."""
    lead, usable = request.member, list(queries.servers_for(request.project))
    job = tasks.last_job(lead) if request.method != "POST" else None
    last = job and LanguageModelForm.values_of(msgspec.convert(job.arguments["model_job"], ModelJob))
    tried = job and job.state == Job.State.DONE and job.task.endswith(".trial") and job
    form = LanguageModelForm(lead, usable, initial=last, **({"data": last} if tried else posted(request)))
    context: dict[str, Any] = {"form": form, "servers": usable, "job": job}
    if form.is_valid():
        with refusals_on(form):
            order, using = form.order(form.cleaned_data.get("question", "")), form.using()
            model_job = ModelJob.of(lead, order, using)
            plan = services.plan(lead, model_job)
            seen = hashlib.sha256(msgspec.json.encode([model_job, plan.documents])).hexdigest()
            start = STARTS.get(request.POST.get("action", ""))
            if start and request.POST.get("seen") == seen:
                return redirect(start(lead, order, **vars(using)))
            context |= {"plan": plan, "seen": seen, "changed": bool(start)}
    if tried:
        context |= _trial(request, msgspec.convert(tried.result, Trial))
    return new_run_page(request, "language_models/new.html", context)


def _trial(request: ProjectRequest, trial: Trial) -> dict[str, Any]:
    documents = request.project.documents.exclude(pk__in=blind_documents(request.member))
    found = {one.key: one for one in documents.filter(key__in=[reply.id for reply in trial.replies])}
    questions = request.project.revisions.get(number=trial.revision).questions
    rows = _rows(((found[one.id], one) for one in trial.replies if one.id in found), questions.values())
    return {"trial": rows, "several": len(questions) > 1}


def _rows(
    replies: Iterable[tuple[Document, ModelReply]], questions: Iterable[Question]
) -> list[dict[str, Any]]:
    """For `rows.html`. Of several questions, the follow-ups that weren't asked are left out."""
    rows = []
    for document, reply in replies:
        answers = [(one, reply.answers.get(one.key), reply.abstentions.get(one.key)) for one in questions]
        asked = [
            row for row in answers if row[1] is not None or (row[2] and row[2].reason != Reason.NOT_ASKED)
        ]
        shared = not reply.answers and len(set(reply.abstentions.values())) == 1
        rows.append(
            {"document": document, "reply": reply, "answers": asked[:1] if shared else asked or answers}
        )
    return rows


@project_page(Permission.REVIEW)
def replies(request: ProjectRequest, pk: int) -> HttpResponse:
    run, wanted = get_run(request.project, pk), validated(RepliesQuery, request.GET)
    made, readable = queries.run_prompt(run), ReadableRun(request.member, run)
    page = paginate(request, readable.find(PredictionFilter(**wanted)), REPLIES_IN_A_PAGE)
    context = {
        "run": run,
        "made": made,
        "blind": readable.blind,
        "page": page,
        "rows": _rows(queries.run_replies(run, readable.documents[list(page)]), [run.question]),
    }
    return render(request, "language_models/replies.html", context | wanted)
