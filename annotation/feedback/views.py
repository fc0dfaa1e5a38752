from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotation.documents.queries import context_fields
from annotation.errors import Invalid
from annotation.feedback import services
from annotation.feedback.forms import AskForm, ReplyForm, ResolveForm
from annotation.feedback.models import State, Thread
from annotation.feedback.queries import clarifications_for, get_thread, threads_for
from annotation.projects.access import ProjectRequest, project_page
from annotation.projects.roles import Permission
from annotation.web.forms import posted, refusals_on
from annotation.web.pagination import paginate

NEWEST_CLARIFICATIONS = 30


@project_page(Permission.LABEL)
def thread_list(request: ProjectRequest) -> HttpResponse:
    return _inbox(request) if request.member.may(Permission.MANAGE) else _own_threads(request)


def _own_threads(request: ProjectRequest) -> HttpResponse:
    form = AskForm(**posted(request))
    if form.is_valid():
        return redirect(services.ask(request.member, form.cleaned_data["text"]))
    context = {
        "form": form,
        "page": paginate(request, threads_for(request.member)),
        "clarifications": clarifications_for(request.member)[:NEWEST_CLARIFICATIONS],
    }
    return render(request, "feedback/own.html", context)


def _inbox(request: ProjectRequest) -> HttpResponse:
    member = request.member
    counts = dict(Thread.objects.visible_to(member).order_by().values_list("state").annotate(Count("pk")))
    state = next((state for state in State if state == request.GET.get("state")), State.WAITING)
    context = {
        "state": state,
        "tabs": [(each, counts.get(each, 0)) for each in State],
        "waiting": counts.get(State.WAITING, 0),
        "withheld": request.project.threads.count() - sum(counts.values()),
        "page": paginate(request, threads_for(member).filter(state=state)),
        "clarifications": clarifications_for(member)[:NEWEST_CLARIFICATIONS],
    }
    return render(request, "feedback/inbox.html", context)


@project_page(Permission.LABEL)
def thread_detail(request: ProjectRequest, pk: int) -> HttpResponse:
    thread = get_thread(request.member, pk)
    form = ReplyForm(request.member, thread, **posted(request))
    if form.is_valid():
        with refusals_on(form):
            services.reply(request.member, thread, **form.cleaned_data)
            return redirect(thread)
    services.mark_read(request.member, thread)
    context = {
        "thread": thread,
        "form": form,
        "resolve_form": ResolveForm(request.project),
        "context": thread.document and thread.document.context(context_fields(request.project)),
    }
    return render(request, "feedback/thread.html", context)


@require_POST
@project_page(Permission.MANAGE)
def resolve(request: ProjectRequest, pk: int) -> HttpResponse:
    thread = get_thread(request.member, pk)
    form = ResolveForm(request.project, data=request.POST)
    if not form.is_valid():
        raise Invalid("The guideline has no such revision.")
    services.resolve(request.member, thread, form.cleaned_data["revision"])
    messages.success(request, f"The question from {thread.author} is resolved.")
    return redirect("feedback:list", request.project.slug)


@require_POST
@project_page(Permission.MANAGE)
def reopen(request: ProjectRequest, pk: int) -> HttpResponse:
    thread = get_thread(request.member, pk)
    services.reopen(request.member, thread)
    return redirect(thread)
