from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest

from annotation.accounts.models import Account
from annotation.errors import Forbidden


class AccountRequest(HttpRequest):
    """A request that the middleware has let through, so someone is signed in."""

    user: Account


def signed_in(user: Account | AnonymousUser | None) -> Account:
    """For the type checker, where a guard has made sure already."""
    assert isinstance(user, Account)
    return user


def require_operator(user: Account | AnonymousUser) -> None:
    """Not a lead: an account can belong to other people's projects too."""
    if not signed_in(user).is_operator:
        raise Forbidden("Only this installation's operator manages accounts.")
