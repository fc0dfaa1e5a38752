"""What the client raises."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

PROBLEMS_IN_A_MESSAGE = 10


class GoldsmithError(Exception):
    """The base of all errors that concern the server."""


class Unreachable(GoldsmithError):
    """No answer came, even after retrying, or it wasn't Goldsmith's."""


@dataclass(frozen=True)
class Problem:
    """One thing that is wrong with a request."""

    message: str
    code: str
    """What to test for. Unlike the message, it stays the same from release to release."""
    row: int | None = None
    """In the file or DataFrame that was sent, counted from 1."""
    field: str | None = None
    choice: Mapping[str, Any] | None = None
    """For an ambiguous file: the import `option` that decides, and its `readings`."""

    def __str__(self) -> str:
        place = f"Row {self.row}: " if self.row is not None else f"{self.field}: " if self.field else ""
        return f"{place}{self.message} [{self.code}]"


class Refusal(GoldsmithError):
    """The server turned a request down, or its job failed."""

    frame: pd.DataFrame | None = None
    """If a DataFrame was sent: its rows that have a problem."""

    def __init__(self, status: int, problems: Sequence[Problem]) -> None:
        super().__init__(status, problems)
        self.status, self.problems = status, list(problems)

    @property
    def codes(self) -> set[str]:
        """The problems' codes."""
        return {problem.code for problem in self.problems}

    @property
    def rows(self) -> list[int]:
        """The numbers of the rows that are named, counted from 1."""
        return sorted({problem.row for problem in self.problems if problem.row is not None})

    def __str__(self) -> str:
        lines = [str(problem) for problem in self.problems[:PROBLEMS_IN_A_MESSAGE]]
        if more := len(self.problems) - len(lines):
            lines.append(f"… and {more} more, in `problems`.")
        return "\n".join(lines)


class Invalid(Refusal):
    """The input is wrong (400), or past a limit (413)."""


class Unauthorized(Refusal):
    """The token is wrong, expired or revoked (401)."""


class Forbidden(Refusal):
    """Your role doesn't allow it (403)."""


class NotFound(Refusal):
    """There is no such thing, or you aren't a member of the project (404)."""


class Conflict(Refusal):
    """Not in this state, such as a closed round or a used-up test budget (409)."""


class ServerError(Refusal):
    """The server failed through no fault of the input (5xx)."""


class JobCancelled(Conflict):
    """Somebody cancelled the job. It has changed nothing."""


BY_STATUS = {400: Invalid, 401: Unauthorized, 403: Forbidden, 404: NotFound, 409: Conflict, 413: Invalid}


def refusal(status: int, errors: Iterable[Mapping[str, Any]]) -> Refusal:
    """The exception for a status and the `errors` of a response or a job."""
    problems = [
        Problem(one["message"], one["code"], one.get("row"), one.get("field"), one.get("choice"))
        for one in errors
    ]
    if any(problem.code == "cancelled" for problem in problems):
        return JobCancelled(status, problems)
    return BY_STATUS.get(status, ServerError if status >= 500 else Refusal)(status, problems)
