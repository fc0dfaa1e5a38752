"""Reading the environment. An empty variable counts as unset, and a wrong one ends the program.

Django would take an `ImproperlyConfigured` for a sign that there are no settings, and so no such command.
"""

import os
import re
import sys


def text(name: str) -> str:
    return os.environ.get(name, "").strip()


def count(name: str, default: int) -> int:
    value = text(name) or str(default)
    if not value.isdecimal() or int(value) < 1:
        sys.exit(f"{name} must be a whole number above 0, not {value!r}.")
    return int(value)


def public_url() -> str:
    url = text("GOLDSMITH_URL").rstrip("/").lower()
    if url and not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-f:.]+\])(:\d+)?", url, re.ASCII):
        sys.exit(f"GOLDSMITH_URL must be like https://labels.example.org, without a path, not {url!r}.")
    return url


def redis_url() -> str:
    url = text("REDIS_URL")
    if url and not url.startswith(("redis://", "rediss://", "redis+socket://")):
        sys.exit("REDIS_URL must be like redis://HOST.")
    return url


def database_url() -> str:
    url = text("DATABASE_URL")
    if url and not re.fullmatch(r"sqlite://.*|postgres(ql)?://[^/?#]*(/[^@?#]*)?(\?[^@]*)?", url):
        sys.exit("DATABASE_URL must be like postgresql://USER:PASSWORD@HOST/NAME, each part URL-encoded.")
    return url
