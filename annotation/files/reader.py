"""The one reader: any file that Goldsmith accepts, as a table."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from annotation.errors import Invalid, TooLarge, quote
from annotation.files import column_names
from annotation.files.findings import Findings
from annotation.files.formats import (
    archive,
    brat,
    conll,
    doccano,
    label_studio,
    parquet,
    prodigy,
    texts,
    webanno,
)
from annotation.files.formats.delimited import find_dialect, read_delimited
from annotation.files.formats.grid import FENCE
from annotation.files.formats.json_rows import read_json, tabulate, typical
from annotation.files.formats.renamed_controls import with_controls_joined
from annotation.files.formats.tokens import with_tags_as_spans
from annotation.files.formats.workbook import read_workbook
from annotation.files.joining import join_tables
from annotation.files.limits import MAX_TABLES_IN_A_ZIP, MAX_TEXT, check_size
from annotation.files.options import Options
from annotation.files.reshaping import reshaped
from annotation.files.source import Source
from annotation.files.stored import NOTHING_STORED, StoredDocuments
from annotation.files.table import Row, Table
from annotation.names import fold
from annotation.question_types import Question

OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
DELIMITED_SUFFIXES = {".csv", ".tsv", ".tab"}
TABLE_SUFFIXES = {".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".parquet", *JSON_SUFFIXES, *DELIMITED_SUFFIXES}
FOREIGN_SUFFIXES = {
    *(".pdf", ".doc", ".docx", ".odt", ".rtf", ".numbers", ".pptx", ".xml", ".xmi", ".html", ".yaml", ".yml"),
    *(".sav", ".dta", ".rds", ".rdata", ".pkl", ".arrow", ".feather", ".spacy", ".conllu", ".7z", ".rar"),
}
FOREIGN_STARTS = re.compile(rb"%PDF-|\{\\rtf|SQLite format|ARROW1|\x89PNG|\xff\xd8\xff|\x28\xb5\x2f\xfd")
MARKUP = re.compile(r"\s*(<\?xml|<!doctype|<html|<\w+[^<>]*>\s*<\w)", re.IGNORECASE)
FENCED_TABLE = re.compile(r"\s*```(csv|tsv|jsonl?)\s[^`]*+```\s*")
ABOUT_THE_DATA = re.compile(r"(?i)readme|licen[cs]e|citation|changelog")
ACCEPTED = (
    "CSV, TSV, workbooks, Parquet, JSON, JSON Lines, CoNLL, text files, "
    "and the exports of Label Studio, doccano, Prodigy, brat and INCEpTION (WebAnno TSV 3)"
)


def read_table(
    path: Path,
    name: str,
    options: Options,
    questions: Sequence[Question] = (),
    stored: StoredDocuments = NOTHING_STORED,
    *,
    for_answers: bool = True,
) -> Table:
    """`name` is what the user called the file. The `questions` help to find its header and its answers."""
    check_size(path.stat().st_size)
    name, expected = unicodedata.normalize("NFC", name), _expected(options, questions)
    source = archive.decompressed(
        Source(name, lambda: path.open("rb"), options, questions, for_answers, expected)
    )
    members = None if source.suffix in FOREIGN_SUFFIXES else archive.members_of(source)
    table = _read_file(source) if members is None else _read_archive(source, members)
    table = replace(table, only_documents=not for_answers)
    return reshaped(table, options, questions, stored) if for_answers else table


def _read_file(source: Source, *, zipped: bool = False) -> Table:
    table = _read_format(source, zipped)
    if label_studio.is_flat_export(table):
        table = label_studio.read_flat_export(table, source.options)
    if table.format == label_studio.TITLE:
        table = with_controls_joined(table, source)
    return replace(with_tags_as_spans(table, source), file_name=source.stem)


def _read_format(source: Source, zipped: bool) -> Table:
    start = source.first_bytes(16)
    if source.suffix in FOREIGN_SUFFIXES or FOREIGN_STARTS.match(start):
        raise _unknown_format(source)
    if start.startswith(OLD_WORKBOOK) or archive.is_zipped_workbook(source):
        return read_workbook(source)
    if start.startswith(archive.ZIP):
        raise _unknown_format(source)
    if parquet.MAGIC.match(start):
        return parquet.read_parquet(source)
    if source.suffix == ".ann":
        raise Invalid("Bring brat’s .ann files together with their .txt files, or in a zip.", field="file")
    if source.suffix not in TABLE_SUFFIXES | texts.SUFFIXES and b"\0\0\0\0" in source.first_bytes(1024):
        raise _unknown_format(source)
    head = source.read(4096).lstrip()
    if webanno.is_webanno(source):
        return webanno.read_webanno([replace(source, name=Path(source.name).name)], {}, source.stem)
    if source.suffix in texts.SUFFIXES and not _is_table_in_a_text_file(source):
        return texts.read_texts([source])
    if MARKUP.match(head):
        raise _unknown_format(source)
    if FENCE.fullmatch(head.partition("\n")[0]):
        table = _read_format(_unfenced(source), zipped)
        return replace(table, notes=["The Markdown code fence around the file was left out.", *table.notes])
    if source.suffix in JSON_SUFFIXES or (source.suffix not in DELIMITED_SUFFIXES and _starts_as_json(head)):
        return _read_json(source, zipped)
    if source.suffix in conll.SUFFIXES or (source.suffix != ".csv" and conll.looks_like_conll(source)):
        return conll.read_conll(source)
    if source.suffix not in TABLE_SUFFIXES | texts.SUFFIXES:
        _, header = find_dialect(source)
        if header and len(header.cells) < 2 and not header.recognised:
            raise _unknown_format(source)
    return read_delimited(source)


def _read_json(source: Source, zipped: bool) -> Table:
    title, records = read_json(source)
    record = typical(records)
    if prodigy.is_prodigy(record):
        return prodigy.read_prodigy(records, source)
    if doccano.is_doccano(record, zipped=zipped):
        return doccano.read_doccano(records, source.stem)
    if label_studio.is_task(record):
        return label_studio.read_tasks(records, source)
    table = tabulate(title, records)
    layers = [
        name
        for name in ("entities", "spans", "ents")
        if name in table.columns and "label" not in table.columns
    ]
    return replace(table, answer_columns=layers if source.for_answers else [])


def _read_archive(source: Source, members: list[Source]) -> Table:
    with archive.intact():
        table, used = _read_members(source, members)

    def rows(findings: Findings) -> Iterator[Row]:
        with archive.intact():
            yield from table.rows(findings)

    notes = list(table.notes)
    if others := sorted({member.name for member in members} - {member.name for member in used}):
        notes.append(f"Other files, which were left out: {len(others):,} (such as {quote(others[0])}).")
    return replace(table, rows=rows, notes=notes, file_name=table.file_name or source.stem)


def _read_members(source: Source, members: list[Source]) -> tuple[Table, list[Source]]:
    """The table, and the files that it was read from."""
    plain = [member for member in members if member.suffix in texts.SUFFIXES]
    if any(member.suffix == ".ann" for member in members):
        return brat.read_brat(members, source.stem)
    originals = {Path(m.name).name: m for m in members if Path(m.name).parent.name == "source"}
    exported = [m for m in members if m.suffix == ".tsv" and originals.get(Path(m.name).name) is not m]
    if exported and webanno.is_webanno(exported[0]):
        return webanno.read_webanno(exported, originals, source.stem), [*exported, *originals.values()]
    tables = [member for member in members if member.suffix in TABLE_SUFFIXES | conll.SUFFIXES]
    documents = [member for member in plain if not ABOUT_THE_DATA.fullmatch(member.stem)] if tables else plain
    if documents and _is_table_in_a_text_file(documents[0]):
        tables += documents
    elif documents and not (tables and source.for_answers):
        return texts.read_texts(documents), documents
    if not tables:
        raise Invalid(
            f"Nothing in the zip has a format that Goldsmith reads: {ACCEPTED}.", code="unknown_format"
        )
    if len(tables) > MAX_TABLES_IN_A_ZIP:
        raise TooLarge(f"The zip has more than {MAX_TABLES_IN_A_ZIP:,} tables.", field="file")
    named = archive.without_common_folder(tables)
    return join_tables(named, lambda member: _read_file(member, zipped=True)), tables


def _unknown_format(source: Source) -> Invalid:
    message = f"{quote(source.name)} is in a format that Goldsmith doesn’t read. It reads {ACCEPTED}."
    return Invalid(message, field="file", code="unknown_format")


def _starts_as_json(head: str) -> bool:
    return re.match(r'\{\s*"|\[\s*[{\[]', head) is not None


def _unfenced(source: Source) -> Source:
    """As a chat model's reply is saved. The fences' lines stay, empty, so that rows keep their numbers."""
    fences = [number for number, line in enumerate(source.lines()) if FENCE.fullmatch(line)]
    lines = ("\n" if n in (fences[0], fences[-1]) else line for n, line in enumerate(source.lines()))
    name = source.stem if source.suffix in texts.SUFFIXES else source.name
    unfenced = source.with_content((line.encode() for line in lines), name)
    if FENCE.fullmatch(unfenced.read(4096).lstrip().partition("\n")[0]):
        raise _unknown_format(source)
    return replace(unfenced, options=replace(source.options, encoding="utf-8"))


def _is_table_in_a_text_file(source: Source) -> bool:
    """Spreadsheets give their tab-separated files the suffix of plain text, and so do many tools."""
    if conll.looks_like_conll(source) or source.read(4096).lstrip().startswith(('{"', "[{")):
        return True
    if FENCED_TABLE.fullmatch(source.read(MAX_TEXT)):
        return True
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
