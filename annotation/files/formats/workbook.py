"""Excel and OpenDocument workbooks. Their cells are read as the text that a CSV file would hold."""

import io
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

import msgspec

from annotation.errors import Invalid, Refusal, TooLarge, quote
from annotation.files import limits
from annotation.files.formats.grid import Line, read_grid
from annotation.files.source import Source
from annotation.files.table import Table
from annotation.names import fold

CHILD = Path(__file__).with_name("sheet_process.py")
SHEETS_TRIED = 5
OUT_OF_MEMORY = (b"memory allocation", b"MemoryError", b"limit exceeded")


def read_workbook(path: Path, source: Source) -> Table:
    """The sheet that was chosen, or else the first with an expected column: many start with a "Read me"."""
    first = _read_sheet(path, source, source.options.sheet or "")
    if source.options.sheet or len(first.sheets) == 1:
        return first
    tables = chain([first], _other_sheets(path, source, first))
    table = next((t for t in tables if source.expected.intersection(map(fold, t.columns))), first)
    note = f"Of {len(table.sheets)} sheets, only {quote(table.sheet)} was read."
    return replace(table, notes=[note, *table.notes])


def _other_sheets(path: Path, source: Source, first: Table) -> Iterator[Table]:
    for sheet in first.sheets[:SHEETS_TRIED]:
        if sheet != first.sheet:
            with suppress(Refusal):
                yield _read_sheet(path, source, sheet)


def _read_sheet(path: Path, source: Source, wanted: str) -> Table:
    printed = _print_sheet(path, wanted)
    sheets, sheet = msgspec.json.decode(io.BytesIO(printed).readline())
    if sheet is None:
        fault = f"no sheet {quote(wanted)} with anything on it" if wanted else "only empty sheets"
        raise Invalid(f"The workbook has {fault}. It has {', '.join(map(quote, sheets))}.", field="sheet")

    def lines() -> Iterator[Line]:
        printed_lines = io.BytesIO(printed)
        next(printed_lines)
        return enumerate(map(msgspec.json.decode, printed_lines), 1)

    return replace(read_grid("Workbook", lines, source), sheets=sheets, sheet=sheet)


def _print_sheet(path: Path, sheet: str) -> bytes:
    request = msgspec.json.encode([str(path), sheet, limits.MAX_WORKBOOK_MEMORY, limits.MAX_BYTES])
    child = subprocess.run([sys.executable, "-P", CHILD], input=request, capture_output=True, check=False)
    if child.returncode == 0:
        return child.stdout
    if any(sign in child.stderr for sign in OUT_OF_MEMORY):
        raise TooLarge(
            "The sheet is too large to read. Delete any stray cells far from the table, or save it as CSV.",
            field="file",
        )
    raise Invalid("The workbook is damaged, or protected by a password.", field="file")
