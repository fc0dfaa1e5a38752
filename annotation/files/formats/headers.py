"""Finding the row of a spreadsheet that names its columns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import TypeAlias

from annotation.errors import Ambiguous, Reading
from annotation.files.source import Source
from annotation.files.table import listed
from annotation.names import fold
from annotation.question_types.numeric import number_in

Line: TypeAlias = tuple[int, list[str]]

TOP = 50
LONGEST_HEADING = 200
WORDS_OF_PROSE = 4


@dataclass(frozen=True)
class Header:
    number: int
    cells: list[str]
    recognised: int
    """How many of its cells are names that were expected."""


def filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def top_of(lines: Iterator[Line], source: Source) -> list[Line]:
    """The first rows with anything in them."""
    first = source.options.header_row or 1
    return list(islice((line for line in lines if line[0] >= first and "".join(line[1]).strip()), TOP))


def find_header(top: list[Line], source: Source) -> Header | None:
    """The row with the most expected names or, if none has any, the first about as wide as the table.

    A row of data can hold expected names by chance. So a row counts only if it is wider than all above it,
    or has several names where those have none and doesn't start with a number.
    """
    headers: list[Header] = []
    widest = 0
    for line in top:
        row, width = _as_header(line, source), filled(line[1])
        named = row.recognised > 1 and not row.cells[0].strip().isdecimal()
        if width > widest or (named and not any(header.recognised for header in headers)):
            headers.append(row)
        widest = max(widest, width)
    if not headers or source.options.header_row:
        return headers[0] if headers else None
    best = max(headers, key=lambda header: header.recognised)
    return best if best.recognised else next(row for row in headers if filled(row.cells) > widest / 2)


def confirm_header(header: Header, top: list[Line], source: Source) -> Header:
    """For a header without any expected name. If it may be a title or a row of data, the user is asked."""
    below = [line for line in top if line[0] > header.number]
    if not below:
        return header
    own = Reading(header.number, f"Row {header.number}: {listed(header.cells)}")
    second = _as_header(below[0], source)
    signs = _signs_of_headings(second, _columns(below[1:]))
    # A title starts at the left. Above pandas' index or R's row names, a header doesn't.
    if signs and header.cells[0].strip() and filled(header.cells) < filled(second.cells):
        return second
    if signs > 1:
        other = Reading(second.number, f"Row {second.number}: {listed(second.cells)}")
    elif _may_be_data(header.cells, _columns(below)):
        other = Reading(0, "There is none, and the first row is like the others")
    else:
        return header
    raise Ambiguous("Which row names the columns?", "header_row", own, other)


def _as_header(line: Line, source: Source) -> Header:
    names = {fold(cell) for cell in line[1] if len(cell) <= LONGEST_HEADING}
    return Header(*line, len(names & source.expected))


def _columns(lines: list[Line]) -> list[list[str]]:
    columns = zip_longest(*(cells for _, cells in lines), fillvalue="")
    return [[fold(cell) for cell in column if cell.strip()] for column in columns]


def _is_numeric(cells: Sequence[str]) -> bool:
    return bool(cells) and all(number_in(cell) is not None for cell in cells)


def _is_prose(cells: Sequence[str]) -> bool:
    return bool(cells) and sum(len(cell.split()) for cell in cells) >= WORDS_OF_PROSE * len(cells)


def _signs_of_headings(row: Header, columns: list[list[str]]) -> int:
    """Words that never come again are a sign above values that repeat, and two above numbers."""
    pairs = list(zip(map(fold, row.cells), columns, strict=False))
    like_data = any(_is_numeric([cell]) or _is_prose([cell]) for cell in row.cells)
    if like_data or any(name in column for name, column in pairs):
        return 0
    regular = [column for name, column in pairs if name and len(column) > 1]
    return 2 * row.recognised + sum(2 if _is_numeric(c) else len(set(c)) < len(c) for c in regular)


def _may_be_data(cells: list[str], columns: list[list[str]]) -> bool:
    pairs = list(zip(map(fold, cells), columns, strict=False))
    if len(pairs) == 1:
        return not (len(cells[0].split()) == 1 and _is_prose(columns[0]))
    alike = [
        name in column or _is_numeric([name, *column]) or (_is_prose([name]) and _is_prose(column))
        for name, column in pairs
        if name and column
    ]
    return 2 * sum(alike) >= len(alike) > 0


def letter(place: int) -> str:
    """
    >>> letter(0), letter(26)
    ('A', 'AA')
    """
    return (letter(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)


def unnamed_column(place: int) -> str:
    return f"Column {letter(place)}"


def name_columns(cells: Sequence[str]) -> list[str]:
    """
    >>> name_columns([" id ", "", "note", "note"])
    ['id', 'Column B', 'note (C)', 'note (D)']
    """
    names = [" ".join(cell.split()) for cell in cells]
    uses = Counter(names)
    return [
        unnamed_column(place) if not name else name if uses[name] == 1 else f"{name} ({letter(place)})"
        for place, name in enumerate(names)
    ]
