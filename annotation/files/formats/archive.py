"""Zips: a workbook, doccano's export, or text files."""

import lzma
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from annotation.errors import Invalid, TooLarge, quote
from annotation.files.findings import Findings
from annotation.files.formats import doccano, texts
from annotation.files.formats.json_rows import read_json
from annotation.files.formats.workbook import read_workbook
from annotation.files.limits import MAX_FILES_IN_A_ZIP, check_size
from annotation.files.source import Source
from annotation.files.table import Row, Table

WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
HIDDEN = re.compile(r"/$|(^|/)(\.[^/]|__MACOSX/|Thumbs\.db$|desktop\.ini$)")
DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError)
"""All that `zipfile` raises for bad data; `RuntimeError` covers passwords and unknown compression."""


def read_zip(path: Path, source: Source) -> Table:
    with _intact():
        archive = zipfile.ZipFile(path)  # Closes itself once the table is gone.
        # `zipfile` never unpacks more of a member than the size that it declares.
        check_size(sum(member.file_size for member in archive.infolist()), "Unpacked, the file")
        if WORKBOOK_PARTS.intersection(archive.namelist()):
            return read_workbook(path, source)
        table = _read_members(_members(archive, source))

    def rows(findings: Findings) -> Iterator[Row]:
        with _intact():
            yield from table.rows(findings)

    return replace(table, rows=rows)


@contextmanager
def _intact() -> Iterator[None]:
    try:
        yield
    except DAMAGE:
        raise Invalid("The file is damaged, or protected by a password.", field="file") from None


def _members(archive: zipfile.ZipFile, source: Source) -> list[Source]:
    """Without folders, and without the hidden files that macOS and Windows add."""
    if len(archive.infolist()) > MAX_FILES_IN_A_ZIP:
        raise TooLarge(f"The zip has more than {MAX_FILES_IN_A_ZIP:,} files.", field="file")
    members = [
        replace(source, name=unicodedata.normalize("NFC", info.filename), open=partial(archive.open, info))
        for info in archive.infolist()
        if not HIDDEN.search(info.filename)
    ]
    return sorted(members, key=lambda member: member.name)


def _read_members(members: list[Source]) -> Table:
    used = [member for member in members if member.suffix in (".jsonl", ".json")]
    files = {member.name: read_json(member)[1] for member in used}
    firsts = [record for records in files.values() for _, record in islice(records(Findings()), 1)]
    if firsts and all(map(doccano.is_doccano, firsts)):
        table = doccano.read_doccano(files)
    elif used := [member for member in members if member.suffix in texts.SUFFIXES]:
        table = texts.read_texts(used)
    else:
        raise Invalid(
            "The zip holds neither text files (.txt) nor doccano’s export in JSON Lines. "
            "If there is a table in it, unpack it first.",
            field="file",
        )
    if others := sorted({member.name for member in members} - {member.name for member in used}):
        note = f"Files of other kinds, which were left out: {len(others):,} (such as {quote(others[0])})."
        return replace(table, notes=[*table.notes, note])
    return table
