"""Opening a project's file, and reading its rows as their columns' types. Nothing in it is trusted.

The file is a zip of `project.json`, the `Manifest`, and a JSON Lines file for each table.
"""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO, Any, cast

import msgspec
from django.db.migrations.loader import MigrationLoader

from annotation.errors import Conflict, Invalid, TooLarge, quote
from annotation.files.limits import MAX_LINE
from annotation.installation.backups import SIGNS_OF_DAMAGE, TableSummary
from annotation.jobs.bulk import holds_files
from evaluation.moving.columns import Key, Table, tables, type_of

FORMAT = 1
"""Raise it when the zip's layout changes. What changes in the tables is told by the migrations."""
MANIFEST = "project.json"
LARGEST_MANIFEST = 500_000
LARGEST_DIRECTORY = 10**6
"""Of a zip, in bytes. Python reads it whole, into ten times the memory."""
LONGEST_ROW, LONGEST_ROW_OF_FILES = 4 * MAX_LINE, 10**9
SHORTEST_ROW = 6
MOST_ROWS = {"Project": 1, "Revision": 10_000, "Round": 10_000, "GoldVersion": 20_000, "Score": 50_000}
"""For the tables whose rows cost far more to check than to read."""
NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")


@dataclass(frozen=True)
class Origin:
    """What made a file. Every format has these keys, so that any version can tell that one is too new."""

    format: int
    version: str
    migrations: list[tuple[str, str]]
    """The newest of each app."""


@dataclass(frozen=True)
class Manifest(Origin):
    exporter: Key
    """The member who made the file."""
    tables: dict[str, TableSummary]


class Damaged(Invalid):
    default_code = "damaged_file"


@cache
def migrations() -> MigrationLoader:
    return MigrationLoader(None, replace_migrations=False)


def check_no_nul(json: bytes) -> None:
    """PostgreSQL can't store one. msgspec itself refuses half a surrogate pair."""
    if b"\\u0000" in json and NUL.search(json):
        raise Invalid("It holds a character that can't be stored.")


class ProjectFile:
    """An open file whose manifest fits this version. `limit` is how many bytes it may unpack to."""

    def __init__(self, archive: zipfile.ZipFile, limit: int) -> None:
        self._archive, self._limit, self._unpacked = archive, limit, 0
        self.manifest = self._read_manifest()
        self.size = sum(entry.file_size for entry in archive.infolist())
        self.position = 0
        """How many bytes of `size` have been read."""
        self.row = 0
        """The number of the row that was read last, while its table is being read."""
        self._count_unpacked(self.size)
        self._check_tables()

    def _count_unpacked(self, size: int) -> None:
        self._unpacked += size
        self.check_unpacked(self._unpacked)

    def check_unpacked(self, size: int) -> None:
        if size > self._limit:
            raise TooLarge(
                f"Unpacked, the file is larger than {self._limit // 10**6:,} MB. "
                "For a larger project than an upload takes, there is `goldsmith import_project`."
            )

    def decompress(self, data: bytes) -> bytes:
        """What is compressed once more within the file counts against the limit too."""
        stream = zlib.decompressobj()
        content = stream.decompress(data, self._limit - self._unpacked + 1)
        self._count_unpacked(len(content))
        if not stream.eof:
            raise Invalid("Its compressed data is cut short.")
        return content

    def rows(self, table: Table) -> Iterator[Any]:
        """Each has the table's fields as attributes. A file has no rows of a table that came after it."""
        if (summary := self.manifest.tables.get(table.name)) is None:
            return
        decode = _decoder(table, tuple(summary.fields)).decode
        longest = LONGEST_ROW_OF_FILES if holds_files(table.model) else LONGEST_ROW
        with io.BufferedReader(self._archive.open(f"{table.name}.jsonl"), 2**16) as file:  # type: ignore[type-var]
            while line := file.readline(longest):
                self.position, self.row = self.position + len(line), self.row + 1
                if self.row > summary.rows or not line.endswith(b"\n"):
                    raise Invalid("It is too long, or one row too many.")
                check_no_nul(line)
                yield decode(line)
        count, self.row = self.row, 0
        if count != summary.rows:
            raise Invalid("Some of its rows are missing.")

    def _read_manifest(self) -> Manifest:
        if MANIFEST not in self._archive.namelist():
            is_backup = "annotation.account.jsonl" in self._archive.namelist()
            raise _not_a_project_file("It is a backup, for `goldsmith restore`." if is_backup else "")
        with self._archive.open(MANIFEST) as file:
            content = file.read(LARGEST_MANIFEST)
        origin = msgspec.json.decode(content, type=Origin)
        if origin.format > FORMAT or not migrations().graph.nodes.keys() >= set(origin.migrations):
            message = f"This file was made by a newer version of Goldsmith, {quote(origin.version)}."
            raise Conflict(f"{message} Upgrade first.", code="newer_version")
        return msgspec.json.decode(content, type=Manifest)

    def _check_tables(self) -> None:
        known, listed = {table.name: table for table in tables()}, self.manifest.tables
        if unknown := listed.keys() - known.keys():
            raise Damaged(f"The file has a table that is no part of a project: {quote(min(unknown))}.")
        if sorted(self._archive.namelist()) != sorted([MANIFEST, *(f"{name}.jsonl" for name in listed)]):
            raise Damaged("The file is damaged: it has other parts than it lists.")
        for name, summary in listed.items():
            if unknown := set(summary.fields) - {field.name for field in known[name].fields}:
                raise Damaged(f"The file's table {name} has an unknown field, {quote(min(unknown))}.")
            room = self._archive.getinfo(f"{name}.jsonl").file_size // SHORTEST_ROW
            if not 0 <= summary.rows <= min(room, MOST_ROWS.get(known[name].model.__name__, room)):
                raise Damaged(f"The file's table {name} can't have as many rows as it says.")


@contextmanager
def open_project_file(path: Path, limit: int) -> Iterator[ProjectFile]:
    with path.open("rb") as raw:
        try:
            file = ProjectFile(open_zip(raw), limit)
        except zipfile.BadZipFile:
            raise _not_a_project_file("If it was one, it has been cut short or damaged.") from None
        except (*SIGNS_OF_DAMAGE, OSError, OverflowError) as error:
            raise Damaged(f"The file is damaged: {quote(error)}.") from None
        yield file


def open_zip(file: IO[bytes], largest_directory: int = LARGEST_DIRECTORY) -> zipfile.ZipFile:
    """Refuses a zip that could unpack to more than its directory says, or whose directory is a bomb."""
    archive = zipfile.ZipFile(cast(IO[bytes], _ShortReads(file, largest_directory)))
    if {entry.compress_type for entry in archive.infolist()} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise zipfile.BadZipFile("Its compression is unknown")
    return archive


@dataclass(frozen=True)
class _ShortReads:
    """A file that refuses a long read, which is the only way to bound the directory that `ZipFile` loads."""

    file: IO[bytes]
    longest: int

    def read(self, size: int = -1) -> bytes:
        if size > self.longest:
            raise zipfile.BadZipFile("It has too many files")
        return self.file.read(size)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.file, name)


def _not_a_project_file(hint: str = "") -> Invalid:
    hint = hint or "A lead makes one in the project's settings, under “Move”."
    return Invalid(f"This isn't the file of a project. {hint}", code="not_a_project_file")


def _decoder(table: Table, names: tuple[str, ...]) -> msgspec.json.Decoder[Any]:
    """For rows of these fields. One that came after the file was made gets what its migration gave it."""
    by_name = {field.name: field for field in table.fields}
    fields: list[Any] = [(name, type_of(by_name.pop(name))) for name in names]
    for name, field in by_name.items():
        if not (field.has_default() or field.null or (field.blank and not field.primary_key)):
            raise Invalid(f"It lacks the field {name}.")
        fields.append((name, type_of(field), msgspec.field(default_factory=field.get_default)))
    row = msgspec.defstruct("Row", fields, array_like=True, forbid_unknown_fields=True)
    return msgspec.json.Decoder(row)
