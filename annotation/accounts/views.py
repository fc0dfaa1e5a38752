from typing import Any

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.views import LoginView, LogoutView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotation.accounts import queries, services
from annotation.accounts.access import AccountRequest, require_operator, require_passwords
from annotation.accounts.forms import NewAccountForm, SignInForm, TokenForm
from annotation.accounts.models import Account, AccountLink
from annotation.web.addresses import public_url
from annotation.web.forms import posted, refusals_on
from annotation.web.pagination import paginate

PASSWORD_HINT = NewAccountForm.base_fields["password"].help_text
SIGNED_OUT = "signed_out"
"""Marks a session, so that the next person at this browser isn't signed on as the last one."""


class SignIn(LoginView):
    form_class, template_name = SignInForm, "accounts/sign_in.html"

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        require_passwords()
        return super().post(request, *args, **kwargs)


class SignOut(LogoutView):
    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        had_identity = isinstance(request.user, Account) and request.user.identities.exists()
        response = super().post(request, *args, **kwargs)
        if settings.OIDC_PROVIDER:  # An earlier user of this browser may still be signed in there.
            request.session[SIGNED_OUT] = True
        if had_identity and settings.OIDC_PROVIDER:
            messages.info(request, "You are signed out here, but not at your sign-on provider.")
        return response


def sign_in(request: HttpRequest, account: Account) -> None:
    auth.login(request, account, backend="django.contrib.auth.backends.ModelBackend")


def expired_link(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/expired_link.html", status=404)


def _link(secret: str, purpose: AccountLink.Purpose) -> AccountLink | None:
    return AccountLink.objects.with_secret(secret).filter(purpose=purpose).first()


def _with_short_hints(form: "SetPasswordForm[Account]") -> "SetPasswordForm[Account]":
    """Replaces the list of rules in one of Django's password forms with a one-line hint."""
    form.fields["new_password1"].help_text = PASSWORD_HINT
    form.fields["new_password2"].label, form.fields["new_password2"].help_text = "New password, again", ""
    return form


@login_not_required
def first_account(request: HttpRequest, secret: str) -> HttpResponse:
    link = _link(secret, AccountLink.Purpose.FIRST_ACCOUNT)
    if link is None:
        return expired_link(request)
    form = NewAccountForm(**posted(request))
    if form.is_valid():
        with refusals_on(form):
            sign_in(request, services.create_first_account(link, **form.cleaned_data))
            return redirect("home")
    return render(request, "accounts/first_account.html", {"form": form})


@login_not_required
def reset_password(request: HttpRequest, secret: str) -> HttpResponse:
    require_passwords()
    link = _link(secret, AccountLink.Purpose.PASSWORD)
    if link is None or link.account is None:
        return expired_link(request)
    form = _with_short_hints(SetPasswordForm(link.account, **posted(request)))
    if form.is_valid():
        services.reset_password(link, link.account, form.cleaned_data["new_password1"])
        sign_in(request, link.account)
        return redirect("home")
    return render(request, "accounts/password.html", {"form": form, "account": link.account})


@login_not_required
def enter_demo(request: HttpRequest, secret: str) -> HttpResponse:
    """Signs in to the demo. The link isn't used up, so that a newcomer can switch between the roles."""
    link = _link(secret, AccountLink.Purpose.DEMO)
    if link is None or link.account is None:
        return expired_link(request)
    sign_in(request, link.account)
    return redirect("home")


@never_cache
@login_not_required
def sign_in_by_link(request: HttpRequest, secret: str) -> HttpResponse:
    """Only a POST uses the link up, since a messenger may fetch it for a preview."""
    link = _link(secret, AccountLink.Purpose.SIGN_IN)
    if link is None or link.account is None:
        return expired_link(request)
    if request.method != "POST":
        return render(request, "accounts/sign_in_link.html", {"account": link.account})
    link.use()
    sign_in(request, link.account)
    return redirect("accounts:profile")


def change_password(request: AccountRequest) -> HttpResponse:
    require_passwords()
    form = _with_short_hints(PasswordChangeForm(request.user, **posted(request)))
    if form.is_valid():
        services.set_password(request.user, form.cleaned_data["new_password1"])
        auth.update_session_auth_hash(request, request.user)
        messages.success(request, "Your password is changed.")
        return redirect("accounts:profile")
    return render(request, "accounts/password.html", {"form": form, "account": request.user})


@never_cache
def profile(request: AccountRequest) -> HttpResponse:
    form = TokenForm(**posted(request))
    secret = services.issue_token(request.user, **form.cleaned_data)[1] if form.is_valid() else None
    context = {"form": form, "secret": secret, "tokens": queries.tokens_of(request.user)}
    return render(request, "accounts/profile.html", context)


@require_POST
def revoke_token(request: AccountRequest, key: str) -> HttpResponse:
    get_object_or_404(queries.tokens_of(request.user), token_key=key).delete()
    messages.success(request, "The token is revoked.")
    return redirect("accounts:profile")


def account_list(request: AccountRequest, **issued: object) -> HttpResponse:
    require_operator(request.user)
    page = paginate(request, queries.all_accounts().prefetch_related("identities"))
    return render(request, "accounts/list.html", {"page": page, **issued})


@never_cache
@require_POST
def issue_link(request: AccountRequest, pk: int, purpose: AccountLink.Purpose) -> HttpResponse:
    require_operator(request.user)
    account = get_object_or_404(queries.all_accounts(), pk=pk)
    path = services.issue_link(purpose, account)
    return account_list(request, link=public_url(request, path), account=account, purpose=purpose)


@require_POST
def switch_account(request: AccountRequest, pk: int) -> HttpResponse:
    require_operator(request.user)
    services.set_active(
        get_object_or_404(queries.all_accounts(), pk=pk), active=request.POST.get("active") == "True"
    )
    return redirect("accounts:list")
