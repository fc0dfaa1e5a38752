from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest

from annotation.accounts.models import Account
from annotation.errors import Conflict, Forbidden


class AccountRequest(HttpRequest):
    """The type of a request whose user is signed in."""

    user: Account


def signed_in(user: Account | AnonymousUser | None) -> Account:
    """Narrows a user's type, where a guard has checked that they are signed in."""
    assert isinstance(user, Account)
    return user


def has_own_account(request: HttpRequest) -> bool:
    """Whether someone is signed in who isn't a crowd's participant."""
    return isinstance(request.user, Account) and not request.user.in_crowd


def require_operator(user: Account | AnonymousUser, what: str = "accounts") -> None:
    """Refuses all but the operator. A lead won't do, as an account can belong to other projects too."""
    if not signed_in(user).is_operator:
        raise Forbidden(f"Only this installation's operator manages {what}.")


def require_passwords() -> None:
    if not settings.PASSWORDS_ON:
        raise Forbidden("Passwords are switched off here. Use single sign-on.", code="passwords_off")


def require_mail(field: str | None = None) -> None:
    if not settings.MAIL_SERVER:
        raise Conflict("This installation has no mail server.", field=field, code="mail_off")
