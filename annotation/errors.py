"""The ways in which Goldsmith refuses a request. Pages, API and jobs each show them in their own form."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

LONGEST_QUOTE = 60


@dataclass(frozen=True)
class Reading:
    """One way to read an ambiguous file, and the value of the import option that picks it."""

    value: Any
    meaning: str


@dataclass(frozen=True)
class Choice:
    """A question about an ambiguous file, which an import option answers."""

    option: str
    question: str
    readings: list[Reading]


def picked(choices: Sequence[Choice], button: object) -> tuple[Choice, Reading] | None:
    """The choice and the reading that a button of `components/choice.html` stands for."""
    for place, choice in enumerate(choices):
        for index, reading in enumerate(choice.readings):
            if button == f"{place}-{index}":
                return choice, reading
    return None


@dataclass(frozen=True)
class Problem:
    """One thing that is wrong, with the row of the file or the field of the form that it is in."""

    message: str
    row: int | None = None
    field: str | None = None
    code: str = "invalid"
    """What programs test for. Unlike the message, it stays the same from release to release."""
    choice: Choice | None = None
    """For an ambiguous file: the import option that decides, and its values."""

    def __str__(self) -> str:
        return self.message if self.row is None else f"Row {self.row}: {self.message}"


class Refusal(Exception):
    """A request that was understood and turned down, with every reason at once."""

    status: int
    default_code: str

    def __init__(
        self,
        reason: str | Iterable[Problem],
        *,
        row: int | None = None,
        field: str | None = None,
        code: str | None = None,
    ) -> None:
        if isinstance(reason, str):
            reason = [Problem(reason, row, field, code or self.default_code)]
        self.problems = list(reason)
        super().__init__(" ".join(map(str, self.problems[:3])))


class Invalid(Refusal):
    """The input is wrong."""

    status, default_code = 400, "invalid"


class Ambiguous(Invalid):
    """A file can be read in more than one way. The API names the option that decides, and the page asks."""

    def __init__(self, question: str, option: str, *readings: Reading, row: int | None = None) -> None:
        values = "; ".join(f"{json.dumps(r.value, ensure_ascii=False)}: {r.meaning}" for r in readings)
        message = f"{question} Set the option `{option}` ({values})."
        super().__init__(
            [Problem(message, row, "options", "ambiguous", Choice(option, question, [*readings]))]
        )


class Forbidden(Refusal):
    """The person may not do this."""

    status, default_code = 403, "forbidden"


class Conflict(Refusal):
    """The input is fine, but not in the present state."""

    status, default_code = 409, "conflict"


class TooLarge(Refusal):
    """The input is past a stated limit."""

    status, default_code = 413, "too_large"


class TooOften(Refusal):
    """The same has been asked for too many times lately."""

    status, default_code = 429, "too_often"


def quote(value: object) -> str:
    """Someone's value, fit to stand in a message: short, and storable whatever it holds.

    >>> quote("maybe")
    '“maybe”'
    """
    text = str(value)
    if len(text) > LONGEST_QUOTE:
        text = text[:LONGEST_QUOTE] + "…"
    return "“" + text.encode(errors="replace").decode().replace("\0", "?") + "”"
