"""Reading the environment. An empty variable counts as unset, and a wrong one ends the program.

Django would take an `ImproperlyConfigured` for a sign that there are no settings, and so no such command.
"""

import os
import re
import secrets
import sys
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from tempfile import NamedTemporaryFile
from urllib.parse import parse_qsl, urlencode


def text(name: str) -> str:
    return os.environ.get(name, "").strip()


def count(name: str, default: int) -> int:
    value = text(name) or str(default)
    if not value.isdecimal() or int(value) < 1:
        sys.exit(f"{name} must be a whole number above 0, not {value!r}.")
    return int(value)


def switch(name: str, default: bool) -> bool:
    value = text(name).lower() or ("on" if default else "off")
    if value not in ("1", "on", "true", "yes", "0", "off", "false", "no"):
        sys.exit(f"{name} must be on or off, not {value!r}.")
    return value in ("1", "on", "true", "yes")


def secret_key(folder: Path) -> str:
    """`SECRET_KEY`, or else a key that is generated once and kept in the folder."""
    if key := text("SECRET_KEY"):
        return key
    path = folder / "secret-key"
    if not path.exists():
        # Linking a finished file means that processes which start together all read the same, whole key.
        with NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            path.hardlink_to(draft.name)
    return path.read_text()


def public_url() -> str:
    """The address without a slash at its end. Only its path may have capitals."""
    url = text("GOLDSMITH_URL").rstrip("/")
    if not url:
        return ""
    origin, path = r"https?://(?:[\w.-]+|\[[0-9a-f:.]+\])(?::\d+)?", r"(?:/[\w~-][\w.~-]*)*"
    if not (parts := re.fullmatch(f"({origin})({path})", url, re.ASCII | re.IGNORECASE)):
        examples = "https://labels.example.org or https://example.org/goldsmith"
        sys.exit(f"GOLDSMITH_URL must be like {examples}, not {url!r}.")
    return parts[1].lower() + parts[2]


def redis_url() -> str:
    url = text("REDIS_URL")
    if url and not url.startswith(("redis://", "rediss://", "redis+socket://")):
        sys.exit("REDIS_URL must be like redis://HOST.")
    if url.startswith("rediss://"):  # Left to itself, Celery accepts any certificate.
        server, _, query = url.partition("?")
        options = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"} | dict(parse_qsl(query))
        return f"{server}?{urlencode(options)}"
    return url


def proxy() -> str:
    """The address whose `X-Forwarded-For` is believed: `*` for any, and empty for none."""
    address = text("GOLDSMITH_PROXY")
    try:
        return address if address in ("", "*") else str(ip_address(address))
    except ValueError:
        sys.exit(f"GOLDSMITH_PROXY must be the proxy's IP address, such as 127.0.0.1, or *, not {address!r}.")


def database_url() -> str:
    url = text("DATABASE_URL")
    if url and not re.fullmatch(r"sqlite://.*|postgres(ql)?://[^/?#]*(/[^@?#]*)?(\?[^@]*)?", url):
        sys.exit("DATABASE_URL must be like postgresql://USER:PASSWORD@HOST/NAME, each part URL-encoded.")
    return url
