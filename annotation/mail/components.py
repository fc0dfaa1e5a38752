from django.conf import settings
from django.http import HttpRequest


def mail_context(request: HttpRequest) -> dict[str, bool]:
    """A context processor. Without `mail_on`, no page speaks of e-mail."""
    return {"mail_on": bool(settings.MAIL_SERVER)}
