"""What CSV files and workbooks share: a header somewhere near the top, and rows of text below it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeAlias

from annotation.errors import Invalid
from annotation.files.findings import Findings
from annotation.files.limits import check_width
from annotation.files.source import Source
from annotation.files.table import UNSTORABLE, Row, Table, is_storable
from annotation.names import fold

Line: TypeAlias = tuple[int, list[str]]

TOP = 50
LONGEST_HEADING = 200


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
    or has several names where those have none.
    """
    headers: list[Header] = []
    widest = 0
    for number, cells in top:
        names = {fold(cell) for cell in cells if len(cell) <= LONGEST_HEADING} & source.expected
        width = filled(cells)
        if width > widest or (len(names) > 1 and not any(header.recognised for header in headers)):
            headers.append(Header(number, cells, len(names)))
        widest = max(widest, width)
    if not headers or source.options.header_row:
        return headers[0] if headers else None
    best = max(headers, key=lambda header: header.recognised)
    return best if best.recognised else next(h for h in headers if filled(h.cells) > widest / 2)


def letter(place: int) -> str:
    """
    >>> letter(0), letter(26)
    ('A', 'AA')
    """
    return (letter(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)


def name_columns(cells: Sequence[str]) -> list[str]:
    """
    >>> name_columns([" id ", "", "note", "note"])
    ['id', 'Column B', 'note (C)', 'note (D)']
    """
    names = [" ".join(cell.split()) for cell in cells]
    uses = Counter(names)
    return [
        f"Column {letter(place)}" if not name else name if uses[name] == 1 else f"{name} ({letter(place)})"
        for place, name in enumerate(names)
    ]


def read_grid(title: str, lines: Callable[[], Iterator[Line]], source: Source) -> Table:
    top = top_of(lines(), source)
    header = find_header(top, source)
    if header is None:
        raise Invalid("The file is empty.", field="file")
    if source.options.header_row == 0:
        header = Header(0, [""] * max(len(cells) for _, cells in top), 0)
    if not is_storable("".join(header.cells)):
        message = f"{UNSTORABLE} If the file is text, choose the encoding that it was saved in."
        raise Invalid(message, row=header.number, field="encoding")
    width = len(header.cells)
    check_width(width)

    def rows(findings: Findings) -> Iterator[Row]:
        for number, cells in lines():
            content = "".join(cells)
            if number <= header.number or not content or content.isspace():
                continue
            if not is_storable(content):
                findings.problem(number, UNSTORABLE)
            elif cells == header.cells and header.recognised > 1:
                findings.tally(number, "Rows left out because they repeat the header")
            elif len(cells) == width:
                yield number, cells
            elif filled(cells[width:]):
                findings.problem(
                    number,
                    f"It has {len(cells)} cells, and the header has {width}. "
                    "A text with the separator in it must be in double quotes.",
                )
            else:
                yield number, (cells + [""] * width)[:width]

    title_note = f"Row {header.number} was taken as the header, and what is above it as a title."
    notes = [title_note] if header.number > top[0][0] else []
    return Table(format=title, columns=name_columns(header.cells), rows=rows, notes=notes)
