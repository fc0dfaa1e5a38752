from collections.abc import Mapping
from typing import Any
from urllib.parse import urljoin, urlsplit

from django.conf import settings
from django.http import HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme


def absolute_url(path: str) -> str:
    """The absolute URL of a path from `reverse`, for code that has no request, such as a command or a job."""
    return urljoin(settings.PUBLIC_URL or "http://127.0.0.1:8000", path)


def public_url(request: HttpRequest, path: str) -> str:
    """The absolute URL of a path from `reverse`, for a link that someone else will open."""
    return absolute_url(path) if settings.PUBLIC_URL else request.build_absolute_uri(path)


def links_are_local(request: HttpRequest) -> bool:
    """Whether `public_url` gives addresses that work only on the server's own machine."""
    return urlsplit(public_url(request, "/")).hostname in ("localhost", "127.0.0.1", "::1")


def safe_next_url(parameters: Mapping[str, Any], *, otherwise: str) -> str:
    """The path in `next`, if it is one of ours."""
    path = parameters.get("next", "")
    is_ours = path.startswith("/") and path.isprintable() and url_has_allowed_host_and_scheme(path, None)
    return path if is_ours else otherwise
