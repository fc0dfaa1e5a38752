from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from annotation.accounts.access import AccountRequest, require_operator, require_passwords
from annotation.accounts.views import expired_link
from annotation.jobs.models import Worker
from annotation.mail import queries, services
from annotation.mail.forms import AddressForm, RecipientForm, ResetForm
from annotation.web.forms import posted, refusals_on


def _only_with_a_server() -> None:
    if not settings.MAIL_SERVER:
        raise Http404


def change_address(request: AccountRequest) -> HttpResponse:
    _only_with_a_server()
    form = AddressForm(request.user, **posted(request))
    if form.is_valid():
        with refusals_on(form):
            services.check_password(request, request.user, form.cleaned_data.get("password", ""))
            services.change_address(request.user, form.cleaned_data["address"])
            if not form.cleaned_data["address"]:
                messages.success(request, "Your address is removed.")
            return redirect("accounts:profile")
    return render(request, "mail/address.html", {"form": form})


@never_cache
def confirm_address(request: AccountRequest, secret: str) -> HttpResponse:
    _only_with_a_server()
    link = services.address_link(request.user, secret)
    if link is None:
        return render(request, "mail/not_confirmed.html", status=404)
    if request.method != "POST":
        return render(request, "mail/confirm.html", {"link": link})
    services.confirm_address(request.user, link)
    messages.success(request, "Your address is confirmed.")
    return redirect("accounts:profile")


@require_POST
def switch_notices(request: AccountRequest) -> HttpResponse:
    _only_with_a_server()
    services.set_notices(request.user, wanted=request.POST.get("wanted") == "True")
    return redirect("accounts:profile")


@csrf_exempt  # A mail program posts here without a cookie (RFC 8058). The key is the proof.
@never_cache
@login_not_required
def unsubscribe(request: HttpRequest, key: str) -> HttpResponse:
    """Opening it changes nothing, since mail filters open links."""
    _only_with_a_server()
    account = queries.account_with_key(key)
    if account is None:
        return expired_link(request)
    if request.method == "POST":
        services.set_notices(account, wanted=False)
    return render(request, "mail/unsubscribe.html", {"account": account})


@login_not_required
def forgot_password(request: HttpRequest) -> HttpResponse:
    _only_with_a_server()
    require_passwords()
    form = ResetForm(**posted(request))
    if form.is_valid():
        services.request_reset(form.cleaned_data["name"], request.META.get("REMOTE_ADDR", ""))
        messages.success(
            request,
            "If that is an account with a confirmed address, a link is on its way there. "
            "If none comes, whoever runs this installation can give you one.",
        )
        return redirect("accounts:sign-in")
    return render(request, "mail/forgot_password.html", {"form": form})


def outbox(request: AccountRequest) -> HttpResponse:
    require_operator(request.user, "this page")
    _only_with_a_server()
    form = RecipientForm(initial={"address": request.user.email}, **posted(request))
    if form.is_valid():
        services.send_test(request.user, **form.cleaned_data)
        return redirect("mail:outbox")
    context = {"form": form, "outbox": queries.outbox(), "has_worker": Worker.objects.alive().exists()}
    return render(request, "mail/outbox.html", context)


@require_POST
def retry(request: AccountRequest) -> HttpResponse:
    require_operator(request.user, "this page")
    _only_with_a_server()
    services.retry_all()
    return redirect("mail:outbox")
