from contextlib import suppress

from django.core.exceptions import ValidationError
from django.db import transaction

from annotation.accounts.models import Account, AccountLink
from annotation.accounts.services import create_account, create_first_account
from annotation.errors import Conflict, Forbidden
from annotation.projects.models import Invitation
from annotation.projects.services import accept_as_newcomer
from annotation.sign_on import queries
from annotation.sign_on.models import Identity
from annotation.sign_on.results import Claims


@transaction.atomic
def sign_on(identity: Identity, claims: Claims) -> Account:
    """The account that a known identity opens."""
    if not identity.account.is_active:
        message = "Your account here is switched off. Whoever runs this installation can switch it on."
        raise Forbidden(message, code="switched_off")
    Identity.objects.filter(pk=identity.pk).update(name=claims.name)
    _take_address(identity.account, claims)
    return identity.account


@transaction.atomic
def admit(claims: Claims, username: str, link: Invitation | AccountLink | None) -> Account:
    """A new account without a password, for an identity that has none."""
    if isinstance(link, Invitation):
        account = accept_as_newcomer(link, username, None)
    elif link:
        account = create_first_account(link, username, None)
    elif queries.sign_up_is_open():
        account = create_account(username)
    else:
        raise Forbidden("An account here needs an invitation.", code="not_invited")
    link_identity(account, claims)
    return account


@transaction.atomic
def link_identity(account: Account, claims: Claims) -> None:
    identity, _ = Identity.objects.get_or_create(
        issuer=claims.issuer, subject=claims.subject, defaults={"account": account, "name": claims.name}
    )
    if identity.account != account:
        raise Conflict(f"{claims.name} is linked to another account here already.", code="identity_taken")
    _take_address(account, claims)


def _take_address(account: Account, claims: Claims) -> None:
    """Never for an account with a password: whoever found it signed in could then have that reset."""
    if claims.verified_email and not account.email and not account.has_usable_password():
        with suppress(ValidationError):
            account.email = Account._meta.get_field("email").clean(claims.verified_email, account)
            account.save(update_fields=["email"])


@transaction.atomic
def unlink_identity(identity: Identity) -> None:
    # The lock keeps two requests from each removing one of the last two.
    identity.account = Account.objects.select_for_update().get(pk=identity.account_id)
    if not queries.can_unlink(identity):
        raise Conflict("This is your only way to sign in, so it can't be unlinked.", code="last_way_in")
    identity.delete()
