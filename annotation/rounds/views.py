from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q, Sum
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotation.projects.access import ProjectRequest, project_page
from annotation.projects.models import Project
from annotation.projects.roles import Permission
from annotation.rounds import deletion, passes, progress, sampling, services, tasks
from annotation.rounds.blindness import withheld_rounds
from annotation.rounds.design import Filter
from annotation.rounds.forms import RoundForm, RoundSettingsForm
from annotation.rounds.queries import able_to_label, get_round, participants_by_name, required_practice
from annotation.rounds.selection import search_of, visible_filter
from annotation.web.forms import posted, refusals_on
from annotation.web.name_search import MOST_IN_A_MENU, same_list, sought_name, with_name
from annotation.web.pagination import paginate

PEOPLE_ON_A_PAGE = 24


@project_page(Permission.REVIEW)
def round_list(request: ProjectRequest) -> HttpResponse:
    rounds = list(request.project.rounds.select_related("revision").order_by("-number"))
    context = {"rows": progress.completions(rounds), "has_documents": request.project.documents.exists()}
    return render(request, "rounds/list.html", context)


@project_page(Permission.MANAGE)
def create(request: ProjectRequest) -> HttpResponse:
    """Other pages may propose a `size`, `source`, `round` or `filter`. htmx asks for the preview alone."""
    form = RoundForm(request.project, initial=request.GET.dict(), **posted(request))
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        with refusals_on(form):
            context["workload"] = progress.workload(request.member, form.design())
            context["by_answers"] = sampling.chosen_by_answers(request.project, form.design().sample)
            if "preview" not in request.POST:
                return redirect(
                    tasks.open_round.start(request.member, design=form.design(), back_url=request.path)
                )
    if "preview" in request.POST:
        return render(request, "rounds/workload.html", context)
    context |= {
        "revision": request.project.revisions.latest(),
        "has_documents": request.project.documents.exists(),
        **_search_context(request.project, form.given_filter),
    }
    if form.has_many_people:
        context |= _people_context(request)
    return render(request, "rounds/create.html", context)


@project_page(Permission.MANAGE)
def people(request: ProjectRequest) -> HttpResponse:
    """A page of the members who can be chosen in the form for a new round."""
    return render(request, "rounds/people.html", _people_context(request))


def _people_context(request: ProjectRequest) -> dict[str, Any]:
    sought = sought_name(request)
    found = with_name(able_to_label(request.project), sought, "name").order_by("name")
    names = "\n".join(found.values_list("name", flat=True)) if "all" in request.GET else ""
    return {"page": paginate(request, found, PEOPLE_ON_A_PAGE), "sought": sought, "everyone_found": names}


def _search_context(project: Project, filter: Filter | None) -> dict[str, Any]:
    if filter is None:
        return {}
    search = search_of(filter)
    return {"search": search, "search_words": search.in_words(project)}


@project_page(Permission.REVIEW, to_write=Permission.MANAGE)
def detail(request: ProjectRequest, number: int) -> HttpResponse:
    round = get_round(request.project, number)
    form = RoundSettingsForm(initial={"name": round.name, "cap": round.cap}, **posted(request))
    if form.is_valid():
        with refusals_on(form):
            services.update_round(request.member, round, **form.cleaned_data)
            messages.success(request, "The round's settings are saved.")
            return redirect(round)
    sought = sought_name(request)
    page = paginate(request, with_name(participants_by_name(round), sought, "member__name"))
    at_work = round.participants.filter(left_at=None).values("member")
    others = able_to_label(request.project).exclude(pk__in=at_work).order_by("name")
    context = {
        "round": round,
        "tab": "progress",
        "form": form,
        "page": page,
        "sought": sought,
        "progress": progress.round_progress(round, list(page)),
        **round.participants.aggregate(
            team=Count("pk"),
            late=Sum("late"),
            passes=Count("pk", filter=Q(passed=True)),
            failures=Count("pk", filter=Q(passed=False)),
        ),
        "void": round.voidings.labels(),
        "too_few": round.is_open and progress.lacks_annotators(round),
        "exhausted": round.is_open and progress.is_exhausted(round),
        "annotating": round.is_open and at_work.filter(member=request.member).exists(),
        "others": Paginator(with_name(others, sought_name(request, "newcomer"), "name"), MOST_IN_A_MENU).page(
            1
        ),
        "practice": required_practice(request.project, round.requires) if round.requires else round,
        "may_change": request.member.may(Permission.MANAGE) and not request.project.archived_at,
        **_search_context(request.project, visible_filter(request.member, round)),
    }
    if round.practice:
        context["made_up"] = set(passes.passed_at_another_try(round).values_list("member__name", flat=True))
    return render(request, "rounds/detail.html", context)


@project_page(Permission.MANAGE)
@require_POST
def close(request: ProjectRequest, number: int) -> HttpResponse:
    round = get_round(request.project, number)
    services.close_round(request.member, round)
    messages.success(request, f"Round {number} is closed.")
    if withheld_rounds(request.member).contains(round):
        return redirect(round)
    return redirect("agreement:round", request.project.slug, number)


@project_page(Permission.MANAGE)
@require_POST
def reopen(request: ProjectRequest, number: int) -> HttpResponse:
    round = get_round(request.project, number)
    services.reopen_round(request.member, round)
    return redirect(round)


@project_page(Permission.MANAGE)
@require_POST
def join(request: ProjectRequest, number: int) -> HttpResponse:
    round = get_round(request.project, number)
    services.join_round(request.member, round, request.POST.get("name", ""))
    return redirect(round)


@project_page(Permission.MANAGE)
@require_POST
def leave(request: ProjectRequest, number: int) -> HttpResponse:
    round = get_round(request.project, number)
    services.leave_round(request.member, round, request.POST.get("name", ""))
    return redirect(same_list(request, round.get_absolute_url()))


@project_page(Permission.MANAGE)
def delete(request: ProjectRequest, number: int) -> HttpResponse:
    round = get_round(request.project, number)
    obstacles = deletion.obstacles(round)
    if request.method == "POST" and not obstacles:
        tasks.delete_round(request.member, round)
        messages.success(request, f"Round {number} is deleted.")
        return redirect("rounds:list", request.project.slug)
    context = {"round": round, "obstacles": obstacles, "deleted": deletion.deleted_rows(round)}
    return render(request, "rounds/delete.html", context, status=409 if request.method == "POST" else 200)
