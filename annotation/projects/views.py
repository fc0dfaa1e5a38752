from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotation.accounts.queries import find_account
from annotation.accounts.views import expired_link, sign_in
from annotation.files.formulas import guard
from annotation.projects import queries, services
from annotation.projects.access import ProjectRequest, project_page
from annotation.projects.forms import ExistingAccountForm, InvitationForm, Invitee, NewcomerForm
from annotation.projects.models import Member
from annotation.projects.roles import DESCRIPTIONS, Permission, Role
from annotation.projects.serializers import RoleSerializer
from annotation.web.addresses import links_are_local, public_url
from annotation.web.api import validated
from annotation.web.components import counted
from annotation.web.forms import posted, refusals_on
from annotation.web.name_search import same_list, sought_name, with_name
from annotation.web.pagination import paginate


@never_cache
@project_page(Permission.MANAGE)
def members(request: ProjectRequest) -> HttpResponse:
    adding = "username" in request.POST  # The page has two forms.
    form = InvitationForm(request.project, **({} if adding else posted(request)))
    existing = ExistingAccountForm(request.project, request.POST if adding else None, auto_id="existing_%s")
    links = []
    if existing.is_valid():
        with refusals_on(existing):
            _add(request, **existing.cleaned_data)
            return redirect("projects:members", request.project.slug)
    if form.is_valid():
        with refusals_on(form):
            links = _invite(request, **form.cleaned_data)
            if not links:  # All are mailed. A reload should show how that went.
                return redirect("projects:members", request.project.slug)
            form = InvitationForm(request.project, initial={"role": form.cleaned_data["role"]})
    sought = sought_name(request)
    present = with_name(queries.present_members(request.project), sought, "name", "account__username")
    invited = with_name(queries.open_invitations(request.project), sought, "note", "member__name", "email")
    context = {
        "form": form,
        "existing": existing,
        "links": "\n".join(links),
        "page": paginate(request, present),
        "invitations": paginate(request, invited, parameter="invited"),
        "sought": sought,
        "roles": Role.choices,
        "sole_lead": request.project.members.allowed_to(Permission.MANAGE).count() == 1,
        "only_here": links_are_local(request),
    }
    return render(request, "projects/members.html", context)


def _add(request: ProjectRequest, username: str, role: str, member: Member | None = None) -> None:
    account = find_account(username)
    added = services.add_member(request.member, account, role, member=member)
    messages.success(request, f"{added} is now a member.")
    namesake = services.members_named(request.project, [account.username])[account.username]
    if namesake.pk and not namesake.account_id and not member:
        messages.warning(
            request,
            f"The imported labels of {namesake} haven't become theirs. If they should, remove {added}, "
            "and add them again with that name chosen.",
        )


@transaction.atomic
def _invite(
    request: ProjectRequest, role: str, names: list[Invitee], member: Member | None = None
) -> list[str]:
    """The links that aren't mailed. If several are invited, each follows its name and a tab, for a table."""
    links = []
    for each in names:
        _, path = services.invite(request.member, role, note=each.name, member=member, email=each.email)
        if path:
            link = public_url(request, path)
            links.append(link if len(names) == 1 else f"{guard(each.name)}\t{link}")
    if mailed := len(names) - len(links):
        messages.success(request, f"{counted(mailed, 'invitation is,invitations are')} being mailed.")
    return links


@require_POST
@project_page(Permission.MANAGE, even_archived=True)
def change_role(request: ProjectRequest, pk: int) -> HttpResponse:
    member = get_object_or_404(request.project.members.active(), pk=pk)
    services.change_role(request.member, member, **validated(RoleSerializer, request.POST))
    messages.success(request, f"The role of {member} is now {member.role}.")
    if member == request.member:
        return redirect(request.project)
    return _back_to_members(request)


@require_POST
@project_page(Permission.MANAGE, even_archived=True)
def remove(request: ProjectRequest, pk: int) -> HttpResponse:
    member = get_object_or_404(request.project.members.active(), pk=pk)
    services.remove_member(request.member, member)
    messages.success(request, f"{member} is no longer a member. Their labels stay.")
    if member == request.member:
        return redirect("home")
    return _back_to_members(request)


@require_POST
@project_page(Permission.MANAGE, even_archived=True)
def revoke(request: ProjectRequest, pk: int) -> HttpResponse:
    invitation = get_object_or_404(queries.open_invitations(request.project), pk=pk)
    services.revoke_invitation(request.member, invitation)
    messages.success(request, "The invitation is revoked.")
    return _back_to_members(request)


def _back_to_members(request: ProjectRequest) -> HttpResponse:
    return redirect(same_list(request, reverse("projects:members", args=[request.project.slug])))


@login_not_required
def accept(request: HttpRequest, secret: str) -> HttpResponse:
    """Joins with the account that is signed in, or with a new one."""
    invitation = queries.usable_invitation(secret)
    if invitation is None:
        return expired_link(request)
    invitation.project.check_not_archived()
    context = {"invitation": invitation, "description": DESCRIPTIONS[invitation.role]}
    if request.user.is_authenticated:
        if request.method == "POST":
            return redirect(services.accept_invitation(invitation, request.user).project)
        return render(request, "projects/accept.html", context)
    form = NewcomerForm(invitation, **posted(request))
    if form.is_valid():
        with refusals_on(form):
            sign_in(request, services.accept_as_newcomer(invitation, **form.cleaned_data))
            return redirect(invitation.project)
    return render(request, "projects/accept.html", context | {"form": form})
