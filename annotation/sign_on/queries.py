from django.conf import settings

from annotation.accounts.models import Account, AccountLink
from annotation.projects.models import Invitation
from annotation.projects.queries import usable_invitation
from annotation.sign_on.models import Identity
from annotation.sign_on.results import Claims


def identity_of(claims: Claims) -> Identity | None:
    identities = Identity.objects.filter(issuer=claims.issuer, subject=claims.subject)
    return identities.select_related("account").first()


def link_at(path: str) -> Invitation | AccountLink | None:
    """The invitation, or the first account's link, whose secret ends this path."""
    secret = path.rstrip("/").rpartition("/")[2]
    first_links = AccountLink.objects.filter(purpose=AccountLink.Purpose.FIRST_ACCOUNT)
    return usable_invitation(secret) or first_links.with_secret(secret).first()


def sign_up_is_open() -> bool:
    """Never for the first account, or whoever came first would be the operator."""
    return settings.OIDC_PROVIDER is not None and settings.OIDC_PROVIDER.sign_up and Account.objects.exists()


def can_unlink(identity: Identity) -> bool:
    """Whether its account can do without it."""
    account = identity.account
    if not identity.is_usable or (settings.PASSWORDS_ON and account.has_usable_password()):
        return True
    return any(other.is_usable and other != identity for other in account.identities.all())
