from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.urls import reverse
from knox.models import AuthToken

from annotation.accounts.access import require_passwords
from annotation.accounts.models import Account, AccountLink
from annotation.errors import Conflict, Invalid, Problem

LINK_LIFETIME = timedelta(days=1)
MOST_TOKEN_DAYS = 3650


@transaction.atomic
def create_account(username: str, password: str | None = None) -> Account:
    """A new account. The installation's first is its operator."""
    if password is not None:
        require_passwords()
    account = Account(username=username, is_operator=not Account.objects.exists())
    account.set_password(password)
    try:
        account.full_clean(validate_unique=False)
    except ValidationError as error:
        raise Invalid(Problem(message, field="username") for message in error.messages) from None
    if Account.objects.named(account.username):
        raise Invalid("That username is taken.", field="username")
    account.save()
    return account


@transaction.atomic
def create_first_account(link: AccountLink, username: str, password: str | None) -> Account:
    link.use()
    if Account.objects.exists():
        raise Conflict("This installation has its first account already.")
    return create_account(username, password)


@transaction.atomic
def issue_link(purpose: AccountLink.Purpose, account: Account | None = None) -> str:
    """The path of a new link. Earlier ones for the same purpose stop working."""
    if purpose == AccountLink.Purpose.PASSWORD:
        require_passwords()
    if account and purpose in (AccountLink.Purpose.PASSWORD, AccountLink.Purpose.SIGN_IN):
        _require_active(account)
    AccountLink.objects.filter(purpose=purpose, account=account).delete()
    secret = AccountLink(purpose=purpose, account=account).issue(LINK_LIFETIME)
    return reverse(f"accounts:{purpose.replace('_', '-')}-link", args=[secret])


def issue_token(account: Account, *, days: int | None = None) -> tuple[AuthToken, str]:
    """A new API token: its record, and the secret, which isn't stored."""
    _require_active(account)
    if days is not None and not 1 <= days <= MOST_TOKEN_DAYS:
        raise Invalid(f"A token can last between 1 and {MOST_TOKEN_DAYS:,} days.", field="days")
    token, secret = AuthToken.objects.create(account, expiry=timedelta(days=days) if days else None)
    return token, secret


def _require_active(account: Account) -> None:
    if not account.is_active:
        raise Conflict(f"The account {account.username} is switched off.")


@transaction.atomic
def set_active(account: Account, *, active: bool) -> None:
    if account.is_operator and not active:
        raise Conflict("The operator's account can't be switched off.")
    account.is_active = active
    account.save(update_fields=["is_active"])
    if not active:
        account.links.all().delete()
        for member in account.memberships.all():
            member.participations.at_work().leave()


@transaction.atomic
def reset_password(link: AccountLink, account: Account, password: str) -> None:
    link.use()
    set_password(account, password)


@transaction.atomic
def set_password(account: Account, password: str) -> None:
    """Sets a password, and revokes the tokens, links and identities that whoever knew the old one had."""
    require_passwords()
    if account.has_usable_password():
        account.identities.all().delete()
    account.set_password(password)
    account.save(update_fields=["password"])
    account.links.all().delete()
    AuthToken.objects.filter(user=account).delete()
