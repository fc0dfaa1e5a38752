"""What reading a file turns up: problems, which refuse it, and notes on all that wasn't taken as it stood."""

from bisect import bisect_left
from collections import Counter

from annotation.errors import Invalid, Problem

MOST_PROBLEMS = 1_000
MOST_OF_ONE_KIND = 100


class Findings:
    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self._repeats: Counter[str] = Counter()
        self._last = 0, ""
        self._tallies: Counter[str] = Counter()
        self._first_rows: dict[str, int] = {}
        self._offsets: list[int] = []
        self._files: list[str] = []

    def enter(self, file: str, offset: int) -> None:
        """Rows are numbered through a whole zip. Those after `offset` are this file's, counted from there."""
        self._files.append(file)
        self._offsets.append(offset)

    def place(self, row: int) -> str:
        file, row = self._locate(row)
        return f"row {row} of {file}" if file else f"row {row}"

    def problem(self, row: int, message: str) -> None:
        if (row, message) == self._last:
            return
        self._last = row, message
        self._repeats[message] += 1
        if self._repeats[message] <= MOST_OF_ONE_KIND:
            file, row = self._locate(row)
            self.problems.append(Problem(f"In {file}: {message}" if file else message, row))
        if len(self.problems) >= MOST_PROBLEMS:
            raise self.refusal(Problem(f"Checking stopped after {MOST_PROBLEMS:,} problems."))

    def tally(self, row: int, what: str) -> None:
        self._tallies[what] += 1
        self._first_rows.setdefault(what, row)

    @property
    def notes(self) -> list[str]:
        return [
            f"{what}: {count:,} ({'the first ' if count > 1 else ''}in {self.place(self._first_rows[what])})."
            for what, count in self._tallies.items()
        ]

    def refusal(self, *last: Problem) -> Invalid:
        unlisted = [
            Problem(f"{message} The same goes for {count - MOST_OF_ONE_KIND:,} more.")
            for message, count in self._repeats.items()
            if count > MOST_OF_ONE_KIND
        ]
        in_order = self.problems if self._files else sorted(self.problems, key=lambda found: found.row or 0)
        return Invalid([*in_order, *unlisted, *last])

    def _locate(self, row: int) -> tuple[str | None, int]:
        index = bisect_left(self._offsets, row) - 1
        return (None, row) if index < 0 else (self._files[index], row - self._offsets[index])
