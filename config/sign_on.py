"""The variables that say how people sign in. `docs/sign-on.md` lists them."""

import re
import sys
from dataclasses import dataclass, field

from config import variables

REQUIRED = ("GOLDSMITH_OIDC_ISSUER", "GOLDSMITH_OIDC_CLIENT_ID", "GOLDSMITH_OIDC_CLIENT_SECRET")
ISSUER = re.compile(r"(https://[^\s/?#@]+|http://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?)(/[^\s?#]*)?")
LONGEST_ISSUER = 255


@dataclass(frozen=True)
class Provider:
    """An OpenID Connect provider, and Goldsmith's registration with it."""

    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    name: str = "single sign-on"
    sign_up: bool = False
    """Whether all who can sign on may make an account without an invitation."""


def provider() -> Provider | None:
    issuer, client_id, client_secret = values = [variables.text(name) for name in REQUIRED]
    name, sign_up = variables.text("GOLDSMITH_OIDC_NAME"), variables.switch("GOLDSMITH_OIDC_SIGN_UP", False)
    if not any([*values, name, sign_up]):
        return None
    if missing := [variable for variable in REQUIRED if not variables.text(variable)]:
        sys.exit(f"{' and '.join(missing)} must be set too, for single sign-on.")
    if not ISSUER.fullmatch(issuer) or "/.well-known/" in issuer or len(issuer) > LONGEST_ISSUER:
        sys.exit(
            "GOLDSMITH_OIDC_ISSUER must be like https://login.example.org/realms/staff, without "
            "/.well-known/openid-configuration. Only a provider on this machine may use http://."
        )
    return Provider(issuer, client_id, client_secret, name or Provider.name, sign_up)


def passwords_on() -> bool:
    on = variables.switch("GOLDSMITH_PASSWORDS", True)
    if not on and not provider():
        sys.exit(
            "GOLDSMITH_PASSWORDS must be on while there is no single sign-on, or nobody could sign in. "
            f"Set {', '.join(REQUIRED)}."
        )
    return on
