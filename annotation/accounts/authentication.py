from typing import Any

from django.utils import timezone
from drf_spectacular.contrib.knox_auth_token import KnoxTokenScheme
from knox import auth
from knox.crypto import hash_token
from knox.models import AuthToken
from rest_framework.exceptions import AuthenticationFailed

from annotation.lookups import Lookup

TOKEN = Lookup(lambda digest: AuthToken.objects.filter(digest=digest).select_related("user"))


class TokenAuthentication(auth.TokenAuthentication):  # type: ignore[misc]
    """Knox's, less its sweep of the account's other tokens, which costs every request a query."""

    def authenticate_credentials(self, token: bytes) -> Any:
        found = TOKEN.first(digest=hash_token(token.decode(errors="replace")))
        if found is None or (found.expiry and found.expiry < timezone.now()):
            raise AuthenticationFailed("This token is wrong, revoked or expired.")
        return self.validate_user(found)


class TokenScheme(KnoxTokenScheme):  # type: ignore[no-untyped-call]
    """Describes it in the OpenAPI schema."""

    target_class = f"{__name__}.TokenAuthentication"
