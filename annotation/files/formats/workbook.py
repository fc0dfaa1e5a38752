"""Excel and OpenDocument workbooks. Their cells are read as the text that a CSV file would hold."""

import io
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import msgspec

from annotation.errors import Invalid, TooLarge, quote
from annotation.files import limits
from annotation.files.formats.grid import Line, read_grid
from annotation.files.source import Source
from annotation.files.table import Table

CHILD = Path(__file__).with_name("sheet_process.py")


def read_workbook(path: Path, source: Source) -> Table:
    wanted = source.options.sheet or ""
    printed = _print_sheet(path, wanted)
    sheets, sheet = msgspec.json.decode(io.BytesIO(printed).readline())
    if sheet is None:
        fault = f"no sheet {quote(wanted)} with anything on it" if wanted else "only empty sheets"
        raise Invalid(f"The workbook has {fault}. It has {', '.join(map(quote, sheets))}.", field="sheet")

    def lines() -> Iterator[Line]:
        printed_lines = io.BytesIO(printed)
        next(printed_lines)
        return enumerate(map(msgspec.json.decode, printed_lines), 1)

    table = read_grid("Workbook", lines, source)
    notes = [f"Of {len(sheets)} sheets, only {quote(sheet)} was read."] if sheets[1:] and not wanted else []
    return replace(table, sheets=sheets, sheet=sheet, notes=[*notes, *table.notes])


def _print_sheet(path: Path, sheet: str) -> bytes:
    request = msgspec.json.encode([str(path), sheet, limits.MAX_WORKBOOK_MEMORY, limits.MAX_BYTES])
    child = subprocess.run([sys.executable, "-P", CHILD], input=request, capture_output=True, check=False)
    if child.returncode == 0:
        return child.stdout
    if b"memory allocation" in child.stderr or b"MemoryError" in child.stderr:
        raise TooLarge(
            "The sheet is too large to read. Delete any stray cells far from the table, or save it as CSV.",
            field="file",
        )
    raise Invalid("The workbook is damaged, or protected by a password.", field="file")
