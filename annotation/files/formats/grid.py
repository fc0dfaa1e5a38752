"""What CSV files and workbooks share: a header somewhere near the top, and rows of text below it."""

import re
from collections.abc import Callable, Iterator

from annotation.errors import Ambiguous, Invalid, Reading
from annotation.files.findings import Findings
from annotation.files.formats.headers import (
    Header,
    Line,
    confirm_header,
    filled,
    find_header,
    name_columns,
    top_of,
)
from annotation.files.limits import check_width
from annotation.files.options import Options
from annotation.files.source import Source
from annotation.files.table import Row, Table, Unstorable, is_storable, listed
from annotation.question_types.numeric import number_in

QUALTRICS = '{"ImportId":'
MARKDOWN_RULE = re.compile(r"[\s:]*---[\s:-]*")
FENCE = re.compile(r"\s*```\w*\s*")
UNIT = re.compile(r"\s*(\([^()'\"]*\)|\[[^\W\d][^\[\]]*\])\s*")
TOTALS = re.compile(
    r"(?i)((grand |sub)?totals?|sum|mean|average|median|count|sd|std\.? ?dev\.?|min|max"
    r"|agreement|kappa|alpha|summe|gesamt|mittelwert):?"
)


def read_grid(title: str, lines: Callable[[], Iterator[Line]], source: Source) -> Table:
    options, top = source.options, top_of(lines(), source)
    header = find_header(top, source)
    if header is None:
        raise Invalid("The file is empty.", field="file", code="empty_file")
    if not is_storable("".join(header.cells)):
        message = f"{Unstorable()} If the file is text, choose the encoding that it was saved in."
        raise Invalid(message, row=header.number, field="encoding", code="wrong_encoding")
    check_width(max(len(cells) for _, cells in top))
    if options.header_row == 0:
        header = Header(0, [""] * max(len(cells) for _, cells in top), 0)
    elif options.header_row is None and not header.recognised:
        header = confirm_header(header, [line for line in top if is_storable("".join(line[1]))], source)
    last_heading = _last_heading(top, header, options)

    def rows(findings: Findings) -> Iterator[Row]:
        return _without_totals(_body(lines(), header, last_heading, options, findings), options, findings)

    title_note = f"Row {header.number} was taken as the header, and what is above it as a title."
    notes = [title_note] if header.number > top[0][0] else []
    if last_heading > header.number:
        notes.append(f"Further headings, down to row {last_heading}, were left out.")
    return Table(format=title, columns=name_columns(header.cells), rows=rows, notes=notes, has_header=True)


def _body(
    lines: Iterator[Line], header: Header, last_heading: int, options: Options, findings: Findings
) -> Iterator[Line]:
    """The rows below the headings, each as wide as the header."""
    width = len(header.cells)
    names, lengths = _signs_of_a_repeat(header)
    named_width = max((place for place, cell in enumerate(header.cells, 1) if cell.strip()), default=0)
    for line in lines:
        number, cells = line
        content = "".join(cells)
        if number <= last_heading or not content or content.isspace():
            continue
        if not is_storable(content):
            findings.refuse(number, Unstorable())
        elif len(content) in lengths and _bare(cells[0]) in names and set(map(_bare, cells)) == names:
            if all(_bare(a) == _bare(b) for a, b in zip(cells, header.cells, strict=False)):
                findings.tally(number, "Rows left out because they repeat the header")
            else:
                findings.refuse(number, Invalid("The header comes again, with its columns in another order."))
        elif len(cells) == width:
            yield line
        elif FENCE.fullmatch(content):
            findings.tally(number, "Markdown’s code fences, which were left out")
        elif filled(cells[width:]) or (len(cells) < named_width and not options.pad_rows):
            _refuse_width(line, width, findings)
        else:
            yield number, (cells + [""] * width)[:width]


def _refuse_width(line: Line, width: int, findings: Findings) -> None:
    number, cells = line
    cause = "the separator" if len(cells) > width else "a line break"
    message = (
        f"It has {len(cells)} cells, and the header has {width}. "
        f"A text with {cause} in it must be in double quotes."
    )
    findings.refuse(number, Invalid(message, code="wrong_width"))
    if len(cells) < width:
        padding = Reading(True, "Their last cells are empty")
        findings.refuse(None, Ambiguous("Some rows have too few cells.", "pad_rows", padding))


def _without_totals(lines: Iterator[Line], options: Options, findings: Findings) -> Iterator[Line]:
    """Rows that look like totals are held back, until an ordinary row shows that they aren't the last."""
    held: list[Line] = []
    for line in lines:
        if options.totals is not False and _looks_like_totals(line[1]):
            held.append(line)
            continue
        if held:
            yield from held
            held = []
        yield line
    if len({cells[0] for _, cells in held}) < len(held) and held[-1][1][0] and not options.totals:
        yield from held  # No total is given twice: this is somebody called Max, say.
        return
    for number, cells in held:
        if options.totals:
            findings.tally(number, "Rows of totals, which were left out")
        else:
            readings = Reading(True, "Totals, to be left out"), Reading(False, "A row like the others")
            findings.refuse(number, Ambiguous(f"What is the row {listed(cells)}?", "totals", *readings))


def _looks_like_totals(cells: list[str]) -> bool:
    if cells[0] and not TOTALS.fullmatch(cells[0].strip()):
        return False
    others = [cell.strip() for cell in cells if cell.strip() and not TOTALS.fullmatch(cell.strip())]
    return 0 < len(others) < filled(cells) and all(number_in(cell.rstrip("%")) is not None for cell in others)


def _last_heading(top: list[Line], header: Header, options: Options) -> int:
    """Below the names may come units, a Markdown table's rule, or Qualtrics' wording and its own ids."""
    below = [line for line in top if line[0] > header.number][:2]
    if ids := next((number for number, cells in below if cells[0].startswith(QUALTRICS)), None):
        return ids
    if not below or options.second_heading is False:
        return header.number
    number, cells = below[0]
    if options.second_heading or MARKDOWN_RULE.fullmatch("".join(cells)):
        return number
    if filled(cells) > 1 and all(UNIT.fullmatch(cell) for cell in cells if cell.strip()):
        readings = Reading(True, "Units, to be left out"), Reading(False, "A row like the others")
        raise Ambiguous(f"What is the row {listed(cells)}?", "second_heading", *readings, row=number)
    return header.number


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
