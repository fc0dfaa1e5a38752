"""The ways in which Goldsmith says no. Pages, API and jobs each show them in their own form."""

from collections.abc import Iterable
from dataclasses import dataclass

LONGEST_QUOTE = 60


@dataclass(frozen=True)
class Problem:
    """One thing that is wrong, with the row of the file or the field of the form that it is in."""

    message: str
    row: int | None = None
    field: str | None = None

    def __str__(self) -> str:
        return self.message if self.row is None else f"Row {self.row}: {self.message}"


class Refusal(Exception):
    """A request that was understood and turned down, with every reason at once."""

    status: int

    def __init__(
        self, reason: str | Iterable[Problem], *, row: int | None = None, field: str | None = None
    ) -> None:
        self.problems = [Problem(reason, row, field)] if isinstance(reason, str) else list(reason)
        super().__init__(" ".join(map(str, self.problems[:3])))


class Invalid(Refusal):
    """The input is wrong."""

    status = 400


class Forbidden(Refusal):
    """The person may not do this."""

    status = 403


class Conflict(Refusal):
    """The input is fine, but not in the present state."""

    status = 409


class TooLarge(Refusal):
    """The input is past a stated limit."""

    status = 413


def quote(value: object) -> str:
    """Someone's value, fit to stand in a message: short, and storable whatever it holds.

    >>> quote("maybe")
    '“maybe”'
    """
    text = str(value)
    if len(text) > LONGEST_QUOTE:
        text = text[:LONGEST_QUOTE] + "…"
    return "“" + text.encode(errors="replace").decode().replace("\0", "?") + "”"
