from django.db.models import QuerySet
from knox.models import AuthToken

from annotation.accounts.models import Account
from annotation.errors import Invalid, quote


def find_account(username: str) -> Account:
    try:
        return Account.objects.get_by_natural_key(Account.normalize_username(username))
    except Account.DoesNotExist:
        raise Invalid(f"There is no account named {quote(username)}.", field="username") from None


def all_accounts() -> QuerySet[Account]:
    return Account.objects.order_by("username")


def tokens_of(account: Account) -> QuerySet[AuthToken]:
    tokens: QuerySet[AuthToken] = AuthToken.objects.filter(user=account)
    return tokens.order_by("-created")
