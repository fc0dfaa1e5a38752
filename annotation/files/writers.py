"""Rows to bytes, in each format that a table can be downloaded in."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any, NamedTuple, TypeAlias, TypeVar

import msgspec

from annotation.errors import TooLarge
from annotation.files.formulas import guard
from annotation.files.spool import Spool

Rows: TypeAlias = Iterable[Sequence[object]]
T = TypeVar("T")

ROWS_IN_A_CHUNK = 500
CELLS_IN_A_CHUNK = 500_000
BYTES_IN_A_CHUNK = 1 << 16
CHARACTERS_IN_A_ROW_GROUP = 1 << 23
EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CHARACTERS = 1_048_576, 16_384, 32_767
SMALL_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,8}")
NEEDS_QUOTES = re.compile('[,"\r\n]')


@dataclass(frozen=True)
class SparseRow(Sequence[object]):
    """A row that is mostly None, such as a document's in a table with columns for each of a crowd.

    >>> list(SparseRow(4, {0: "a", 2: "b"}))
    ['a', None, 'b', None]
    """

    width: int
    filled: Mapping[int, object]
    """By place."""

    def __len__(self) -> int:
        return self.width

    def __getitem__(self, index: Any) -> Any:
        is_place = isinstance(index, int) and 0 <= index < self.width
        return self.filled.get(index) if is_place else self._cells()[index]

    def __iter__(self) -> Iterator[object]:
        return iter(self._cells())

    def _cells(self) -> list[object]:
        cells: list[object] = [None] * self.width
        for place, cell in self.filled.items():
            cells[place] = cell
        return cells


class MarkedText(NamedTuple):
    fields: Mapping[str, str]
    """What is said of the text: its `id`, at least."""
    text: str
    spans: Sequence[Any] | None = None
    """`None` if they are withheld."""
    relations: Sequence[Any] = ()


@dataclass(frozen=True)
class Format:
    title: str
    content_type: str
    write: Callable[[Sequence[str], Rows], Iterator[bytes]]
    """Takes the column names and the rows. If it refuses them, it does so when called, not when iterated."""


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def with_cell(row: Sequence[object], at: int, cell: object) -> Sequence[object]:
    """The row with a cell inserted. A sparse one stays so."""
    if type(row) is SparseRow:
        moved = {place + (place >= at): other for place, other in row.filled.items()}
        return SparseRow(row.width + 1, moved | {at: cell})
    return *row[:at], cell, *row[at:]


def as_text(cell: object) -> str:
    """
    >>> as_text(None), as_text(True), as_text(0.5), as_text(["a,b", "é"])
    ('', 'true', '0.5', '["a,b","é"]')
    """
    if isinstance(cell, bool | list | tuple | dict):
        return msgspec.json.encode(cell).decode()
    return "" if cell is None else str(cell)


def drain(file: IO[bytes]) -> Iterator[bytes]:
    """All of a temporary file, which is closed afterwards."""
    with file:
        file.seek(0)
        while chunk := file.read(BYTES_IN_A_CHUNK):
            yield chunk


def write_csv(columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    mark = codecs.BOM_UTF8  # Without it, Excel reads the file in a legacy encoding.
    for batch in _chunks(columns, chain([columns], rows)):
        yield mark + "".join(map(_csv_line, batch)).encode()
        mark = b""


def _csv_line(row: Sequence[object]) -> str:
    """As `csv.writer` writes it, which would have to visit each empty cell of a sparse row."""
    if type(row) is SparseRow:
        places = sorted(row.filled)
        cells = ("," * (at - before) + _csv_cell(row.filled[at]) for before, at in pairwise([0, *places]))
        line = "".join(cells) + "," * (row.width - 1 - max(places, default=0))
    else:
        line = ",".join(map(_csv_cell, row))
    return (line or '""') + "\r\n"


def _csv_cell(cell: object) -> str:
    text = guard(cell) if isinstance(cell, str) else as_text(cell)
    return '"' + text.replace('"', '""') + '"' if NEEDS_QUOTES.search(text) else text


def _chunks(columns: Sequence[str], rows: Rows) -> Iterator[list[Sequence[object]]]:
    return batched(rows, min(ROWS_IN_A_CHUNK, 1 + CELLS_IN_A_CHUNK // (1 + len(columns))))


def write_jsonl(columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    encoder = msgspec.json.Encoder()
    for batch in _chunks(columns, rows):
        yield encoder.encode_lines([dict(zip(columns, row, strict=True)) for row in batch])


def write_xlsx(columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    """A workbook is a zip, which can't be sent before its end is known: it is built on disk."""
    import xlsxwriter  # Slow to import, and most processes never need it.

    with ExitStack() as on_failure, TemporaryDirectory() as scratch:
        file = on_failure.enter_context(TemporaryFile())
        with xlsxwriter.Workbook(
            file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        ) as book:
            sheet = book.add_worksheet()
            sheet.freeze_panes(1, 0)
            sheet.set_row(0, None, book.add_format({"bold": True}))
            for x, name in enumerate(columns):
                sheet.set_column(x, x, 60 if name == "text" else min(max(len(name) + 2, 12), 40))
            for y, row in enumerate(chain([columns], rows)):
                if y >= EXCEL_ROWS or len(row) > EXCEL_COLUMNS:
                    raise _past_excel(f"{EXCEL_ROWS:,} rows and {EXCEL_COLUMNS:,} columns")
                for x, cell in enumerate(row):
                    _write_cell(sheet, y, x, cell)
        on_failure.pop_all()
    return drain(file)


def _write_cell(sheet: Any, y: int, x: int, cell: object) -> None:
    text = as_text(cell)
    if len(text) > EXCEL_CHARACTERS:
        raise _past_excel(f"{EXCEL_CHARACTERS:,} characters in a cell, and row {y + 1} has more")
    if isinstance(cell, bool):
        sheet.write_boolean(y, x, cell)
    elif (isinstance(cell, int | float) and abs(cell) < 1e15) or SMALL_WHOLE_NUMBER.fullmatch(text):
        sheet.write_number(y, x, float(text))
    elif text.startswith("<r>") and text.endswith("</r>"):
        sheet.write_rich_string(
            y, x, text[0], text[1], text[2:]
        )  # Whole, XlsxWriter takes it for its own XML.
    elif text:
        sheet.write_string(y, x, text)


def write_parquet(columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    """A column's type is only known after its last row, so the rows are first kept on disk."""
    import pyarrow as pa  # Slow to import, and most processes never need it.
    from pyarrow import parquet

    kept: Spool[list[Any]] = Spool(list)
    types: list[Any] = [pa.null()] * len(columns)
    for batch in batched(rows, ROWS_IN_A_CHUNK):
        # An object's keys are data, such as metadata fields, and would each become part of the schema.
        plain = msgspec.to_builtins(
            [[as_text(c) if isinstance(c, dict) else c for c in row] for row in batch]
        )
        kept.extend(plain)
        types = [_wider(kind, cells) for kind, cells in zip(types, zip(*plain, strict=True), strict=True)]
    types = [pa.string() if kind == pa.null() else kind for kind in types]
    file = TemporaryFile()  # noqa: SIM115
    with parquet.ParquetWriter(file, pa.schema(zip(columns, types, strict=True))) as writer:
        for group in _row_groups(kept):
            arrays = [
                pa.array(
                    [c if c is None else as_text(c) for c in cells] if kind == pa.string() else cells, kind
                )
                for kind, cells in zip(types, zip(*group, strict=True), strict=True)
            ]
            writer.write_table(pa.Table.from_arrays(arrays, schema=writer.schema))
    return drain(file)


def _wider(kind: Any, cells: Sequence[object]) -> Any:
    """The Arrow type that holds these cells as well. Where none does, they are all written as text."""
    import pyarrow as pa

    try:
        schemas = [pa.schema([("cell", each)]) for each in (kind, pa.array(cells).type)]
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except (pa.ArrowException, OverflowError):
        return pa.string()


def _row_groups(rows: Iterable[list[Any]]) -> Iterator[list[list[Any]]]:
    group, size = [], 0
    for row in rows:
        group.append(row)
        size += sum(len(cell) if isinstance(cell, str) else 64 for cell in row)
        if size > CHARACTERS_IN_A_ROW_GROUP:
            yield group
            group, size = [], 0
    if group:
        yield group


def _past_excel(limit: str) -> TooLarge:
    return TooLarge(f"Excel holds at most {limit}. Download this as CSV or JSON Lines.")


FORMATS = {
    "csv": Format("CSV", "text/csv; charset=utf-8", write_csv),
    "jsonl": Format("JSON Lines", "application/jsonl", write_jsonl),
    "xlsx": Format("Excel", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", write_xlsx),
    "parquet": Format("Parquet", "application/vnd.apache.parquet", write_parquet),
}
