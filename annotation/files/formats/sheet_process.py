"""The child process that prints one sheet of a workbook as lines of JSON.

The library lays a sheet out in memory from its first cell to its last, and ends the process if that fails.
A tiny file can ask for gigabytes that way, so it runs here, under a cap.
"""

import datetime
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from python_calamine import CalamineSheet, SheetVisibleEnum, load_workbook


def cell_text(cell: object) -> str:
    """What the cell would be in a CSV file."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell)) if abs(cell) < 1e16 else repr(cell).upper()  # Its last digits are lost.
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ")
    return str(cell)


def rows_of(sheet: CalamineSheet) -> Iterator[list[str]]:
    """From the sheet's first row and column. A cell that is merged down several rows is in each of them."""
    if sheet.start is None:
        return
    merged = defaultdict(list)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
        merged[top].append((left, bottom))
    carried: dict[int, tuple[int, str]] = {}
    for y, row in enumerate(sheet.iter_rows()):
        cells = [""] * sheet.start[1] * bool(row) + [c if type(c) is str else cell_text(c) for c in row]
        carried = {x: (bottom, text) for x, (bottom, text) in carried.items() if y <= bottom}
        for x, (_, text) in carried.items():
            cells[x] = text
        carried |= {x: (bottom, cells[x]) for x, bottom in merged.get(y, ()) if x < len(cells)}
        yield cells


def main(path: str, wanted: str, memory: int, most_bytes: int) -> None:
    with suppress(ImportError, ValueError, OSError):  # Windows and macOS have no such cap.
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    out, encode = sys.stdout.buffer, msgspec.json.encode
    with Path(path).open("rb") as file:  # Given a path, the library would go by its suffix.
        book = load_workbook(file)
    sheets = sorted(book.sheets_metadata, key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
    names = [s.name for s in sheets if not wanted or s.name.strip().casefold() == wanted.strip().casefold()]
    sheet = next((s for s in map(book.get_sheet_by_name, names) if s.start is not None), None)
    out.write(encode([book.sheet_names, sheet.name if sheet else None]) + b"\n")
    for cells in rows_of(sheet) if sheet else ():
        most_bytes -= out.write(encode(cells) + b"\n")
        if most_bytes < 0:
            raise MemoryError


if __name__ == "__main__":
    main(*msgspec.json.decode(sys.stdin.buffer.read()))
