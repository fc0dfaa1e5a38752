"""The one reader: any file that Goldsmith accepts, as a table."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from annotation.errors import Invalid
from annotation.files import column_names
from annotation.files.findings import Findings
from annotation.files.formats import conll, doccano, label_studio, texts
from annotation.files.formats.archive import read_zip
from annotation.files.formats.delimited import find_dialect, read_delimited
from annotation.files.formats.json_rows import read_json, tabulate
from annotation.files.formats.workbook import read_workbook
from annotation.files.limits import check_size
from annotation.files.options import Options
from annotation.files.source import Source
from annotation.files.table import Table
from annotation.names import fold
from annotation.question_types import Question

ZIP, OLD_WORKBOOK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
TABLE_SUFFIXES = {".csv", ".tsv", ".tab"}
FOREIGN_SUFFIXES = {
    *(".pdf", ".doc", ".docx", ".odt", ".rtf", ".numbers", ".parquet", ".sav"),
    *(".gz", ".7z", ".rar"),
}
ACCEPTED = "CSV, TSV, Excel workbooks, JSON, JSON Lines, CoNLL, and text files singly or in a zip"


def read_table(path: Path, name: str, options: Options, questions: Sequence[Question] = ()) -> Table:
    """`name` is what the user called the file. The keys of the `questions` help to find its header."""
    check_size(path.stat().st_size)
    name = unicodedata.normalize("NFC", name)
    source = Source(name, lambda: path.open("rb"), options, _expected(options, questions))
    table = _read(path, source)
    return label_studio.read_flat_export(table) if label_studio.is_flat_export(table) else table


def _read(path: Path, source: Source) -> Table:
    if source.suffix in FOREIGN_SUFFIXES:
        raise Invalid(f"Goldsmith doesn’t read {source.suffix} files. It reads {ACCEPTED}.", field="file")
    if source.first_bytes(4) == ZIP:
        return read_zip(path, source)
    if source.first_bytes(4) == OLD_WORKBOOK:
        return read_workbook(path, source)
    if source.suffix in TABLE_SUFFIXES and not (source.suffix == ".tsv" and conll.looks_like_conll(source)):
        return read_delimited(source)
    if source.suffix in JSON_SUFFIXES or source.read(4096).lstrip().startswith(('{"', "[{", "[\n", "{\n")):
        title, records = read_json(source)
        _, first = next(records(Findings()), (0, {}))
        if "Comments" in first and doccano.is_doccano(first):
            return doccano.read_doccano({source.name: records})
        return label_studio.read_tasks(records) if label_studio.is_task(first) else tabulate(title, records)
    if source.suffix in conll.SUFFIXES or conll.looks_like_conll(source):
        return replace(tabulate("CoNLL", conll.read_conll(source)), tokenised=True, answer_columns=["label"])
    if source.suffix in texts.SUFFIXES and not _starts_with_a_header(source):
        return texts.read_texts([source])
    return read_delimited(source)


def _starts_with_a_header(source: Source) -> bool:
    """Spreadsheets give their tab-separated files the suffix of plain text."""
    dialect, header = find_dialect(source)
    if header is None or len(header.cells) < 2:
        return False
    return (
        header.recognised > 0 if dialect.separator == "\t" else header.recognised > 1 and header.number == 1
    )


def _expected(options: Options, questions: Sequence[Question]) -> frozenset[str]:
    names = [options.id, options.text, options.annotator, *options.context, *(q.key for q in questions)]
    names += (name for _, name in options.all_answers)
    return column_names.USUAL | {fold(name) for name in names if name}
