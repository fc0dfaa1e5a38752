"""HTTP with one server: the token, retries, and refusals as exceptions."""

import logging
import random
import time
from collections.abc import Callable
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar
from uuid import uuid4

import requests

from goldsmith_client.errors import Refusal, Unreachable, refusal

T = TypeVar("T")

logger = logging.getLogger("goldsmith_client")

CONNECT_SECONDS = 10
FIRST_PAUSE, LONGEST_PAUSE, LONGEST_RETRY_AFTER = 0.5, 30, 300
WAIT_FOR_JOB = "wait=2"
"""Quick jobs need no polling, and slow ones soon get a progress bar and an id to resume them by."""
LOST = (
    requests.ConnectionError,
    requests.Timeout,
    requests.exceptions.ChunkedEncodingError,
    requests.exceptions.ContentDecodingError,
)


class BearerToken(requests.auth.AuthBase):
    """Unlike a plain header, it isn't replaced by an entry in `~/.netrc`."""

    def __init__(self, token: str) -> None:
        self._token = token

    def __call__(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request


class Transport:
    """Sends requests to routes under one address. It follows no redirect, so the token goes nowhere else."""

    def __init__(
        self, url: str, auth: BearerToken, session: requests.Session, *, retries: int, timeout: float
    ) -> None:
        self.url, self.auth, self.session = url, auth, session
        self.retries, self.timeout = retries, timeout

    def send(self, method: str, route: str, read: Callable[[requests.Response], T], **content: Any) -> T:
        """What `read` makes of the answer. It is called anew if the answer breaks off.

        Every attempt at a write has the same bytes and the same idempotency key, so it acts once.
        """
        headers = {"Prefer": WAIT_FOR_JOB} | ({} if method == "GET" else {"Idempotency-Key": str(uuid4())})
        request = self.session.prepare_request(
            requests.Request(method, f"{self.url}/api/v1/{route}", headers, auth=self.auth, **content)
        )
        settings = self.session.merge_environment_settings(request.url, {}, True, None, None)
        attempt = 0
        while True:
            is_last = attempt >= self.retries
            pause = min(FIRST_PAUSE * 2**attempt, LONGEST_PAUSE) * random.uniform(0.75, 1)
            try:
                with self.session.send(
                    request, allow_redirects=False, timeout=(CONNECT_SECONDS, self.timeout), **settings
                ) as response:
                    if response.status_code < 300:
                        return read(response)
                    pause = max(pause, _retry_after(response))
                    if is_last or pause > LONGEST_RETRY_AFTER or not _may_pass(response):
                        raise _error_in(response)
                    trouble = f"answered {response.status_code}"
            except LOST as error:
                if is_last or isinstance(error, requests.exceptions.SSLError):
                    raise Unreachable(f"No answer from {self.url}: {error}") from None
                trouble = "gave no answer"
            logger.warning("%s %s. Trying again in %.1f s.", self.url, trouble, pause)
            time.sleep(pause)
            attempt += 1


def _may_pass(response: requests.Response) -> bool:
    """Whether another attempt can get another answer. A stored one, as of a failed job, stays the same."""
    status = response.status_code
    return (status in (408, 429) or status >= 500) and "Idempotent-Replayed" not in response.headers


def _retry_after(response: requests.Response) -> float:
    """The seconds that the server asks for, as a number or a date."""
    value = response.headers.get("Retry-After", "").strip()
    if value.isdecimal():
        return int(value)
    with suppress(ValueError):
        return parsedate_to_datetime(value).timestamp() - time.time()
    return 0


def _error_in(response: requests.Response) -> Refusal | Unreachable:
    if response.is_redirect:
        target = response.headers["Location"]
        return Unreachable(f"{response.url} redirects to {target}. Give the address that Goldsmith is at.")
    with suppress(ValueError, KeyError, TypeError):
        return refusal(response.status_code, response.json()["errors"])
    message = f"{response.url} answered {response.status_code}, and not as Goldsmith's API does."
    if response.status_code == 404:
        return Unreachable(f"{message} Check the address, with any sub-path.")
    return refusal(response.status_code, [{"message": message, "code": "unknown_answer"}])


def json_in(response: requests.Response) -> Any:
    """The body's JSON, or None if it is empty."""
    try:
        return response.json() if response.content else None
    except ValueError:
        raise Unreachable(f"{response.url} gave no JSON. Is this Goldsmith's address?") from None
