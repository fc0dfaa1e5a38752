from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme


def public_url(request: HttpRequest, path: str) -> str:
    """An address to hand to someone else."""
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def only_on_this_machine(request: HttpRequest) -> bool:
    """Whether the addresses that are handed out lead nowhere from anyone else's."""
    return urlsplit(public_url(request, "/")).hostname in ("localhost", "127.0.0.1", "::1")


def way_back(asked: Mapping[str, Any], *, otherwise: str) -> str:
    """The path in `next`, if it is one of ours."""
    path = asked.get("next", "")
    is_ours = path.startswith("/") and path.isprintable() and url_has_allowed_host_and_scheme(path, None)
    return path if is_ours else otherwise
