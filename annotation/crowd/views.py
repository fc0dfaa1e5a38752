"""The lead's page of a crowd, and the participants' way from the link to their code."""

from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotation.accounts.access import AccountRequest, has_own_account
from annotation.accounts.models import Account, AccountLink
from annotation.accounts.views import sign_in
from annotation.crowd import queries, results, services
from annotation.crowd.forms import ConsentForm, LinkForm, given_ids
from annotation.crowd.models import CrowdLink
from annotation.crowd.serializers import PeopleFilterSerializer
from annotation.projects.access import ProjectRequest, project_page
from annotation.projects.roles import Permission
from annotation.rounds.assignment import labels_wanted
from annotation.rounds.queries import get_round
from annotation.web.addresses import links_are_local, public_url
from annotation.web.api import validated
from annotation.web.forms import posted, refusals_on
from annotation.web.pagination import paginate


@never_cache
@project_page(Permission.MANAGE)
def detail(request: ProjectRequest, number: int) -> HttpResponse:
    """A POST makes a return link, which only its response shows."""
    round = get_round(request.project, number)
    if not (link := CrowdLink.objects.filter(round=round).first()):
        return redirect("crowd:settings", request.project.slug, number)
    link.round = round
    wanted = validated(PeopleFilterSerializer, request.GET)
    page = paginate(request, results.people_of(link, **wanted))
    context: dict[str, Any] = {
        "round": round,
        "tab": "crowd",
        "link": results.link_details(link, public_url(request, link.get_absolute_url())),
        "shut": queries.why_shut(link),
        "only_here": links_are_local(request),
        "page": page,
        "rows": results.payments(link, list(page)),
    }
    if request.method == "POST":
        person = queries.get_person(link, request.POST.get("name", ""))
        path = services.issue_return_link(request.member, person)
        context |= {"returning": person, "return_link": public_url(request, path)}
    return render(request, "crowd/detail.html", context | wanted)


@project_page(Permission.MANAGE)
def settings(request: ProjectRequest, number: int) -> HttpResponse:
    round = get_round(request.project, number)
    link = CrowdLink.objects.filter(round=round).first()
    initial = asdict(results.link_details(link, "")) if link else {"documents_each": round.cap}
    form = LinkForm(round, initial=initial, **posted(request))
    if form.is_valid():
        with refusals_on(form):
            if link:
                services.update_link(request.member, link, **form.cleaned_data)
                messages.success(request, "The link's settings are saved.")
            else:
                services.create_link(request.member, round, **form.cleaned_data)
            return redirect("crowd:detail", request.project.slug, number)
    labels = labels_wanted(round.size, round.overlap or 1, round.overlap_share)
    context = {"round": round, "tab": "crowd", "form": form, "link": link, "labels": labels}
    return render(request, "crowd/settings.html", context)


@project_page(Permission.MANAGE)
@require_POST
def switch(request: ProjectRequest, number: int) -> HttpResponse:
    link = queries.get_link(get_round(request.project, number))
    services.update_link(request.member, link, open=request.POST.get("open") == "True")
    return redirect("crowd:detail", request.project.slug, number)


def _turned_away(request: HttpRequest, reason: object, status: int, **more: bool) -> HttpResponse:
    return render(request, "crowd/turned_away.html", {"reason": reason, **more}, status=status)


@never_cache
@login_not_required
def join(request: HttpRequest, secret: str) -> HttpResponse:
    """Shows the consent text. Nothing is stored before someone agrees."""
    if not (link := queries.link_with(secret)):
        return _turned_away(request, "There is no study at this address.", 404)
    ids = given_ids(request)
    present = queries.person_with(request.user) if isinstance(request.user, Account) else None
    if present and present.link == link and ids.get("prolific_pid") in (None, present.prolific_pid):
        return redirect("crowd:progress")
    if "decline" in request.POST:
        return _turned_away(
            request, "You have declined, and nothing about you is stored.", 200, declined=True
        )
    previewing = has_own_account(request)
    form = ConsentForm(request.POST.dict() | ids if request.method == "POST" and not previewing else None)
    if form.is_valid():
        with refusals_on(form):
            sign_in(request, services.join(link, **form.cleaned_data))
            return redirect("crowd:progress")
    if (shut := queries.why_shut(link)) and not previewing:
        return _turned_away(request, shut, shut.status)
    context = {
        "study": link.round,
        "share": queries.share_of(link.round),
        "consent": link.consent,
        "form": form,
        "given_id": ids.get("prolific_pid"),
        "previewing": previewing,
        "shut": shut,
        "unfinished": present and not present.outcome,
    }
    return render(request, "crowd/consent.html", context, status=409 if request.method == "POST" else 200)


@never_cache
@login_not_required
def come_back(request: HttpRequest, secret: str) -> HttpResponse:
    """Only a POST uses the link up, since a messenger may fetch it for a preview."""
    link = AccountLink.objects.with_secret(secret).filter(purpose=AccountLink.Purpose.RETURN).first()
    if link is None or link.account is None:
        return render(request, "crowd/return.html", {"expired": True}, status=404)
    if request.method == "POST" and not has_own_account(request):
        services.come_back(link, link.account)
        sign_in(request, link.account)
        return redirect("crowd:progress")
    return render(request, "crowd/return.html", {"previewing": has_own_account(request)})


@never_cache
def progress(request: AccountRequest) -> HttpResponse:
    """Where a participant stands. A POST takes them to their next document, or to their ending."""
    if not request.user.in_crowd:
        return redirect("home")
    if not (person := queries.person_with(request.user)):
        return _turned_away(request, "This study is closed.", 404)
    if request.method == "POST":
        if round := services.go_on(person):
            return redirect("desk:round", person.member.project.slug, round.number)
        # The policy's `form-action` forbids redirecting a form to another host. A page may send them there.
        return redirect(reverse("crowd:progress") + "?leave")
    context = {
        "person": person,
        "study": person.link.round,
        "share": queries.share_of(person.link.round),
        "standing": queries.standing_of(person),
        "ending": person.link.ending(person.outcome),
        "leaving": "leave" in request.GET,
    }
    return render(request, "crowd/ending.html" if person.outcome else "crowd/progress.html", context)
