"""Leaving for the provider is a link, since the CSP's `form-action` forbids a form to end on another host.

Any site can send a browser down a link. So the way back can only sign in: to make, join or link anything,
the person confirms in a form.
"""

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from annotation.accounts.access import AccountRequest, has_own_account
from annotation.accounts.models import Account, digest_of
from annotation.accounts.views import SIGNED_OUT, sign_in
from annotation.errors import Conflict, Refusal
from annotation.projects.forms import proposed_username
from annotation.projects.models import Invitation
from annotation.sign_on import client, pending, queries, services
from annotation.sign_on.forms import UsernameForm, free_username
from annotation.sign_on.pending import PendingSignOn
from annotation.sign_on.results import Purpose
from annotation.web.addresses import public_url, safe_next_url
from annotation.web.forms import posted, refusals_on

STALE = "This sign-on has expired, or began in another browser. It also needs cookies to be allowed."


@never_cache
@login_not_required
def start(request: HttpRequest) -> HttpResponse:
    client.configured_provider()
    purpose = Purpose(safe_next_url(request.GET, otherwise=reverse("home")))
    if has_own_account(request):
        return redirect(purpose.next)
    return _leave(request, purpose, ask_again="again" in request.GET or SIGNED_OUT in request.session)


@never_cache
def start_linking(request: AccountRequest) -> HttpResponse:
    return _leave(request, Purpose(reverse("accounts:profile"), link_to=request.user.pk), ask_again=True)


def _leave(request: HttpRequest, purpose: Purpose, *, ask_again: bool) -> HttpResponse:
    callback = public_url(request, reverse("sign_on:callback"))
    try:
        return redirect(client.authorization_url(request, callback, purpose, ask_again=ask_again))
    except Refusal as refusal:
        return _failed(request, refusal, purpose)


@never_cache
@login_not_required
@require_GET
def callback(request: HttpRequest) -> HttpResponse:
    """Doesn't sign in yet: that changes the session's cookie, which is lost if this slow step is repeated."""
    purpose = client.purpose_of(request)
    if purpose is None:
        return _stale(request)
    if has_own_account(request) and not purpose.link_to:
        return redirect(purpose.next)
    ticket = digest_of(request.GET.get("code", ""))
    if not pending.find(request, ticket):
        try:
            pending.keep(request, ticket, client.claims_of(request), purpose)
        except Refusal as refusal:
            return _failed(request, refusal, purpose)
    return redirect("sign_on:link" if purpose.link_to else "sign_on:enter", ticket)


@never_cache
@login_not_required
def enter(request: HttpRequest, ticket: str) -> HttpResponse:
    sign_on = pending.find(request, ticket)
    if sign_on is None or sign_on.purpose.link_to:
        return _stale(request)
    if identity := queries.identity_of(sign_on.claims):
        return _signed_on(request, services.sign_on(identity, sign_on.claims), sign_on.purpose.next)
    return _newcomer(request, sign_on)


def _newcomer(request: HttpRequest, sign_on: PendingSignOn) -> HttpResponse:
    """Asks for a username, if anything admits this person."""
    link = queries.link_at(sign_on.purpose.next)
    invitation = link if isinstance(link, Invitation) else None
    context = {"claims": sign_on.claims, "next": sign_on.purpose.next, "invitation": invitation}
    if not (link or queries.sign_up_is_open()):
        return render(request, "sign_on/no_account.html", context, status=403)
    form = UsernameForm(**posted(request))
    if form.is_valid():
        with refusals_on(form):
            account = services.admit(sign_on.claims, form.cleaned_data["username"], link)
            if invitation:
                return _signed_on(request, account, invitation.project.get_absolute_url())
            return _signed_on(request, account, reverse("home") if link else sign_on.purpose.next)
    invitee = proposed_username(invitation) if invitation else ""
    form.initial["username"] = free_username(invitee or sign_on.claims.username)
    return render(request, "sign_on/newcomer.html", context | {"form": form})


def _signed_on(request: HttpRequest, account: Account, path: str) -> HttpResponse:
    pending.forget(request)
    sign_in(request, account)
    return redirect(path)


@never_cache
def link(request: AccountRequest, ticket: str) -> HttpResponse:
    sign_on = pending.find(request, ticket)
    if sign_on is None or sign_on.purpose.link_to != request.user.pk:
        return redirect("accounts:profile")
    if request.method != "POST":
        return render(request, "sign_on/link.html", {"claims": sign_on.claims})
    services.link_identity(request.user, sign_on.claims)
    pending.forget(request)
    messages.success(request, f"You can now sign in as {sign_on.claims.name}.")
    return redirect("accounts:profile")


@require_POST
def unlink(request: AccountRequest, pk: int) -> HttpResponse:
    identity = get_object_or_404(request.user.identities, pk=pk)
    services.unlink_identity(identity)
    messages.success(request, f"{identity.name} is unlinked.")
    return redirect("accounts:profile")


def _stale(request: HttpRequest) -> HttpResponse:
    client.configured_provider()
    if has_own_account(request):
        return redirect("home")
    return _failed(request, Conflict(STALE), Purpose(reverse("home")))


def _failed(request: HttpRequest, refusal: Refusal, purpose: Purpose) -> HttpResponse:
    context = {"refusal": refusal, "purpose": purpose}
    return render(request, "sign_on/failed.html", context, status=refusal.status)
