"""An account's address, forgotten passwords, and what the operator does with the outbox."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth import authenticate
from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotation.accounts.access import require_mail, require_passwords
from annotation.accounts.models import Account, AccountLink
from annotation.accounts.services import LINK_LIFETIME
from annotation.errors import Invalid, TooOften
from annotation.jobs.bulk import purge
from annotation.mail.models import Mail, ResetRequest
from annotation.projects.models import Invitation

HOUR = timedelta(hours=1)
CONFIRMATIONS_AN_HOUR = 5
RESET_REQUESTS_AN_HOUR = 20
"""From one network address."""
RESETS_AN_HOUR = 3
"""To one account."""
MAIL_IS_KEPT = timedelta(days=14)


def signs_in_with_password(account: Account) -> bool:
    return settings.PASSWORDS_ON and account.has_usable_password()


def check_password(request: HttpRequest, account: Account, password: str) -> None:
    """An address can set a new password, so a session or token alone mustn't change it.

    A wrong password counts towards the same lock as at signing in.
    """
    if signs_in_with_password(account) and not (
        password and authenticate(request, username=account.username, password=password)
    ):
        raise Invalid("That isn't your password.", field="password", code="wrong_password")


@transaction.atomic
def change_address(account: Account, address: str) -> None:
    """Mails a link to a new address; the present one stays until that is opened. "" removes it at once."""
    require_mail()
    Account.objects.select_for_update(no_key=True).get(pk=account.pk)
    account.links.filter(purpose=AccountLink.Purpose.ADDRESS).delete()
    if not address:
        _set_address(account, "")
    elif address != account.email:
        recent = account.mails.filter(kind=Mail.Kind.CONFIRMATION, created_at__gt=timezone.now() - HOUR)
        if recent.count() >= CONFIRMATIONS_AN_HOUR:
            raise TooOften("You have asked for several links already. Try again in an hour.")
        recent.waiting().delete()
        AccountLink(purpose=AccountLink.Purpose.ADDRESS, account=account, email=address).issue(LINK_LIFETIME)
        account.mails.create(kind=Mail.Kind.CONFIRMATION, address=address)


def address_link(account: Account, secret: str) -> AccountLink | None:
    """Only the account's own: whoever owns a mistyped address must gain nothing by the link."""
    links = AccountLink.objects.with_secret(secret)
    return links.filter(purpose=AccountLink.Purpose.ADDRESS, account=account).first()


@transaction.atomic
def confirm_address(account: Account, link: AccountLink) -> None:
    link.use()
    _set_address(account, link.email)
    link.delete()


def _set_address(account: Account, address: str) -> None:
    """Tells the earlier address, and voids the password links that it may have been sent."""
    if account.email and account.email != address:
        account.mails.create(kind=Mail.Kind.ADDRESS_CHANGED, address=account.email)
        account.links.filter(purpose=AccountLink.Purpose.PASSWORD).delete()
    account.email = address
    account.save(update_fields=["email"])


def set_notices(account: Account, *, wanted: bool) -> None:
    require_mail()
    account.wants_notices = wanted
    account.save(update_fields=["wants_notices"])


@transaction.atomic
def request_reset(name: str, network_address: str) -> None:
    """Does the same for every `name`, a username or an address, whether or not an account has it."""
    require_passwords()
    origin = salted_hmac("mail.origin", network_address, algorithm="sha256").hexdigest()
    recent = ResetRequest.objects.filter(origin=origin, created_at__gt=timezone.now() - HOUR)
    if recent.count() >= RESET_REQUESTS_AN_HOUR:
        raise TooOften("Too many links have been asked for from your network. Try again in an hour.")
    ResetRequest.objects.create(name=name, origin=origin)


def queue_resets() -> None:
    """For the worker: a mail to each account that a new request names."""
    new = ResetRequest.objects.exclude(name="")
    for pk, name in list(new.values_list("pk", "name")):
        named = Account.objects.named(Account.normalize_username(name))
        accounts = Account.objects.filter(Q(email__iexact=name) | Q(pk=named.pk if named else None))
        with transaction.atomic():
            if new.filter(pk=pk).update(name=""):
                for account in filter(may_reset, accounts):
                    _queue_reset(account)


def may_reset(account: Account) -> bool:
    """Not without a password, since a link would then be a way round single sign-on."""
    return bool(account.email) and account.is_active and signs_in_with_password(account)


def _queue_reset(account: Account) -> None:
    recent = account.mails.filter(kind=Mail.Kind.PASSWORD, created_at__gt=timezone.now() - HOUR)
    if recent.count() < RESETS_AN_HOUR and not recent.waiting().exists():
        account.mails.create(kind=Mail.Kind.PASSWORD)


def send_test(operator: Account, address: str) -> Mail:
    require_mail()
    return operator.mails.create(kind=Mail.Kind.TEST, address=address)


def retry_all() -> None:
    """Makes due, with all its attempts ahead, whatever has failed or waits after a failure."""
    require_mail()
    troubled = Mail.objects.exclude(error="").exclude(kind=Mail.Kind.TEST)
    troubled.update(state=Mail.State.WAITING, attempts=0, error="", due_at=timezone.now())


def delete_expired_mail() -> None:
    """Deletes old mail, and the addresses of links that have expired."""
    now = timezone.now()
    purge(Mail.objects.filter(created_at__lt=now - MAIL_IS_KEPT))
    ResetRequest.objects.filter(created_at__lt=now - HOUR).delete()
    AccountLink.objects.filter(purpose=AccountLink.Purpose.ADDRESS, expires_at__lt=now).delete()
    Invitation.objects.filter(expires_at__lt=now).exclude(email="").update(email="")
