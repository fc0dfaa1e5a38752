from collections.abc import Mapping
from typing import Any
from urllib.parse import urljoin, urlsplit

from django.conf import settings
from django.http import HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme


def without_prefix(path: str) -> str:
    """A path as it would be at the root of a host. Store it so, since the prefix can change."""
    prefix = settings.PATH_PREFIX
    return path.removeprefix(prefix) if f"{path}/".startswith(f"{prefix}/") else path


def with_prefix(path: str) -> str:
    """The reverse of `without_prefix`. It leaves alone what isn't a path, such as an absolute URL."""
    return settings.PATH_PREFIX + path if path.startswith("/") else path


def absolute_url(path: str) -> str:
    """The absolute URL of a path from `reverse`, for code that has no request, such as a command or a job."""
    return urljoin(settings.PUBLIC_URL or "http://127.0.0.1:8000", path)


def public_url(request: HttpRequest, path: str) -> str:
    """The absolute URL of a path from `reverse`, for a link that someone else will open."""
    return absolute_url(path) if settings.PUBLIC_URL else request.build_absolute_uri(path)


def links_are_local(request: HttpRequest) -> bool:
    """Whether `public_url` gives addresses that work only on the server's own machine."""
    return urlsplit(public_url(request, request.path)).hostname in ("localhost", "127.0.0.1", "::1")


def safe_next_url(parameters: Mapping[str, Any], *, otherwise: str) -> str:
    """The path in `next`, if it is one of ours."""
    path = parameters.get("next", "")
    on_this_host = path.isprintable() and url_has_allowed_host_and_scheme(path, None)
    return path if on_this_host and path.startswith(with_prefix("/")) else otherwise
