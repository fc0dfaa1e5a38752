from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotation.projects.access import ProjectRequest, project_page
from annotation.projects.roles import Permission
from annotation.rounds.blindness import Blind, withheld_rounds
from annotation.rounds.queries import get_annotator, get_round
from annotation.web.components import counted
from annotation.web.forms import posted, refusals_on
from evaluation.voiding import queries, services, tasks
from evaluation.voiding.forms import SinceForm, VoidingForm


@project_page(Permission.MANAGE)
def void(request: ProjectRequest, number: int, name: str) -> HttpResponse:
    round = get_round(request.project, number)
    participant = get_annotator(round, name)
    chosen = SinceForm(request.POST or request.GET)
    since = chosen.cleaned_data["since"] if chosen.is_valid() and not round.imported else None
    if since:  # The form's field has whole seconds, and the preview must be of what it sends.
        since = since.replace(microsecond=0)
    form = VoidingForm(initial={"since": since}, **posted(request))
    if form.is_valid():
        with refusals_on(form):
            voiding = services.void(request.member, participant, **form.cleaned_data)
            messages.success(request, f"Voided {counted(voiding.labels, 'label')} of {name}.")
            return redirect(round)
    context = {
        "round": round,
        "participant": participant,
        "form": form,
        "voidings": queries.voidings_of(participant),
        "unreadable": chosen.errors,
    }
    if withheld_rounds(request.member).contains(round):
        context["blind"] = Blind(request.member, "The figures of this round")
    elif participant.labels and not chosen.errors and not round.practice:
        arguments = {"round": number, "annotator": participant.member_id, "since": since}
        context["snapshot"] = tasks.preview.latest(request.member, **arguments)
    return render(request, "voiding/void.html", context)


@project_page(Permission.MANAGE)
@require_POST
def undo(request: ProjectRequest, number: int, name: str) -> HttpResponse:
    round = get_round(request.project, number)
    services.undo(request.member, get_annotator(round, name))
    messages.success(request, f"The labels of {name} count again.")
    return redirect(round)
