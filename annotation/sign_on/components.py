"""What the pages of accounts need to know about single sign-on."""

from typing import Any

from django import template
from django.conf import settings
from django.http import HttpRequest

from annotation.accounts.models import Account
from annotation.sign_on.queries import can_unlink

register = template.Library()


def ways_in(request: HttpRequest) -> dict[str, Any]:
    """A context processor. Templates get the provider's name alone, and so never its secret."""
    provider = settings.OIDC_PROVIDER
    return {"provider_name": provider.name if provider else "", "passwords_on": settings.PASSWORDS_ON}


@register.inclusion_tag("sign_on/identities.html", takes_context=True)
def identities(context: template.Context, account: Account) -> dict[str, Any]:
    """The card in which someone links and unlinks their identities."""
    linked = [(identity, can_unlink(identity)) for identity in account.identities.all()]
    return {"linked": linked, "provider_name": context["provider_name"]}
