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
from annotation.question_types.numeric import number_in

Line: TypeAlias = tuple[int, list[str]]

TOP = 50
LONGEST_HEADING = 200
QUALTRICS = '{"ImportId":'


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
    for number, cells in top:
        names = {fold(cell) for cell in cells if len(cell) <= LONGEST_HEADING} & source.expected
        width = filled(cells)
        named = len(names) > 1 and not cells[0].strip().isdecimal()
        if width > widest or (named and not any(header.recognised for header in headers)):
            headers.append(Header(number, cells, len(names)))
        widest = max(widest, width)
    if not headers or source.options.header_row:
        return headers[0] if headers else None
    best = max(headers, key=lambda header: header.recognised)
    if best.recognised:
        return best
    first, *wider = (header for header in headers if filled(header.cells) > widest / 2)
    following = next((number for number, _ in top if number > first.number), None)
    is_title = wider and wider[0].number == following and _heads_answers(wider[0], top)
    return wider[0] if is_title else first


def _heads_answers(header: Header, top: list[Line]) -> bool:
    """Whether it has words that never come again, above a last column of numbers or of values that do."""
    rows = (cells for number, cells in top if number > header.number)
    columns = [[cell for cell in column if cell.strip()] for column in zip(*rows, strict=False)]
    if any(number_in(name) is not None for name in header.cells):
        return False
    if any(name in column for name, column in zip(header.cells, columns, strict=False)):
        return False
    last = columns[-1] if columns else []
    return len(last) > 1 and (len(set(last)) < len(last) or number_in(last[0]) is not None)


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
    last_heading = _last_heading(top, header)
    names, lengths = _signs_of_a_repeat(header)
    named_width = max((place for place, cell in enumerate(header.cells, 1) if cell.strip()), default=0)

    def rows(findings: Findings) -> Iterator[Row]:
        for number, cells in lines():
            content = "".join(cells)
            if number <= last_heading or not content or content.isspace():
                continue
            if not is_storable(content):
                findings.problem(number, UNSTORABLE)
            elif len(content) in lengths and _bare(cells[0]) in names and set(map(_bare, cells)) == names:
                if all(_bare(a) == _bare(b) for a, b in zip(cells, header.cells, strict=False)):
                    findings.tally(number, "Rows left out because they repeat the header")
                else:
                    findings.problem(number, "The header comes again, with its columns in another order.")
            elif len(cells) == width:
                yield number, cells
            elif filled(cells[width:]):
                findings.problem(
                    number,
                    f"It has {len(cells)} cells, and the header has {width}. "
                    "A text with the separator in it must be in double quotes.",
                )
            else:
                if len(cells) < named_width:
                    findings.tally(
                        number, "Rows with fewer cells than the header, as after a line break outside quotes"
                    )
                yield number, (cells + [""] * width)[:width]

    title_note = f"Row {header.number} was taken as the header, and what is above it as a title."
    notes = [title_note] if header.number > top[0][0] else []
    if last_heading > header.number:
        notes.append(f"Qualtrics’ further headings, down to row {last_heading}, were left out.")
    return Table(format=title, columns=name_columns(header.cells), rows=rows, notes=notes)


def _last_heading(top: list[Line], header: Header) -> int:
    """Below the names, Qualtrics has a row with the questions' wording and one with its own ids."""
    below = [line for line in top if line[0] > header.number][:2]
    return next((number for number, cells in below if cells[0].startswith(QUALTRICS)), header.number)


def _signs_of_a_repeat(header: Header) -> tuple[set[str], set[int]]:
    """The names in the header of a file that was joined on, and the lengths that they can have together.

    That file may bring a byte-order mark, behind which quotes are text. There are no signs where an ordinary
    row could look the same, as below `1,2` or `A,B`.
    """
    names = set(map(_bare, header.cells))
    words = [name for name in names if len(name) > 2 and name[0].isalpha()]
    if filled(header.cells) < 2 or not (header.recognised or len(words) == len(header.cells)):
        return set(), set()
    length = len("".join(header.cells))
    return names, {length, length + len("\ufeff"), length + len('\ufeff""')}


def _bare(cell: str) -> str:
    return cell.strip('\ufeff" ').lower()
