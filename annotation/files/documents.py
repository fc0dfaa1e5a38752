"""The documents that a file brings or refers to."""

import hashlib
import re
import unicodedata
from array import array
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeAlias

import msgspec

from annotation.errors import Invalid, quote
from annotation.files.findings import Findings
from annotation.files.formats.conll import realign
from annotation.files.limits import MAX_ID, MAX_NAME, MAX_TEXT
from annotation.files.options import Options
from annotation.files.spool import Spool
from annotation.files.table import Row, Table, is_empty
from annotation.files.writers import as_text
from annotation.names import fold

StoredTexts: TypeAlias = Callable[[list[str]], Mapping[str, str]]
"""Given some ids (`ROWS_IN_A_BATCH` at most), the text of each that the project has."""

ROWS_IN_A_BATCH = 900
CHARACTERS_IN_A_BATCH = 8 * MAX_TEXT
FLOAT_ID = re.compile(r"-?[0-9]+[.,]0")
ROUNDED_ID = re.compile(r"[0-9](?:[.,][0-9]+)?[Ee]\+[0-9]+")
LARGEST_EXACT_FLOAT = 2**53


class NewDocument(msgspec.Struct, array_like=True, frozen=True, gc=False):
    id: str
    text: str
    metadata: dict[str, str]


@dataclass(frozen=True)
class DocumentsFile:
    documents: Spool[NewDocument]
    unchanged: int
    context: list[str]
    notes: list[str]


def nothing_stored(ids: list[str]) -> Mapping[str, str]:
    return {}


def read_documents(table: Table, options: Options, stored: StoredTexts) -> DocumentsFile:
    """Checks the whole file, and raises `Invalid` with all its problems."""
    register = Register(table, options, stored, Findings())
    if register.text_column is None:
        raise table.lacks("“text”")
    rows = sum(1 for _ in register.rows(taken=table.answer_columns, once=True))
    register.conclude(rows)
    notes = register.notes
    if register.stored_ones and len(table.columns) > 2:
        notes.append("Documents that the project has already keep the metadata that they have.")
    return DocumentsFile(register.new, rows - len(register.new), register.context, notes)


def name_in(cell: object, what: str, longest: int = MAX_NAME) -> str:
    """An id or a person's name, which stays text however much it looks like a number."""
    if not isinstance(cell, str):
        if isinstance(cell, list | dict):
            raise Invalid(f"The {what} must be text, not {quote(as_text(cell))}.")
        if isinstance(cell, float) and cell.is_integer():
            cell = int(cell) if abs(cell) <= LARGEST_EXACT_FLOAT else f"{cell:.16E}"
        cell = as_text(cell)
    name = cell.strip() if cell.isascii() else unicodedata.normalize("NFC", cell.strip())
    if not name:
        raise Invalid(f"The {what} is empty.")
    if len(name) > longest or "\n" in name or "\r" in name:
        raise Invalid(f"The {what} {quote(name)} must be one line of {longest} characters at most.")
    return name


def float_names(table: Table, column: int) -> list[str]:
    """The first names, if all are whole numbers written as 1.0, as by pandas. Beside 1.1, a 1.0 is a name."""
    cells = [cells[column] for _, cells in islice(table.rows(Findings()), ROWS_IN_A_BATCH)]
    names = [cell.strip() if isinstance(cell, str) else "" for cell in cells if not is_empty(cell)]
    return names if all(map(FLOAT_ID.fullmatch, names)) else []


def field_name(column: str) -> str:
    """A column's name as metadata, where it mustn't be taken for the id or the text in an export."""
    return f"{column} (file)" if fold(column) in ("id", "text", "") else column[:MAX_NAME]


def derived_id(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()


class Register:
    """Ties each row to a document, stored or new, and sees that an id never stands for two texts.

    Of each document it keeps a few numbers and no text, so that a million fit in memory.
    """

    def __init__(
        self,
        table: Table,
        options: Options,
        stored: StoredTexts,
        findings: Findings,
        *,
        exact: bool = False,
        creating: bool = True,
    ) -> None:
        """Unless texts must be `exact`, for the sake of offsets, two that differ only in spacing are one."""
        self.exact = exact
        self.table, self.stored, self.findings, self.creating = table, stored, findings, creating
        self.id_column = table.choose(options.id, "id")
        self.text_column = table.choose(options.text, "text")
        if self.id_column is None and self.text_column is None:
            raise table.lacks("“id” or “text”")
        if self.id_column is not None and not creating and not exact:
            self.text_column = None  # Models often hand back the text as they preprocessed it.
        self.context = [field_name(table.columns[table.require(name, "context")]) for name in options.context]
        self.new = Spool(NewDocument)
        floats = [] if self.id_column is None else float_names(table, self.id_column)
        self._float_ids = bool(floats) and not stored(floats)
        self._numbers: dict[str, int] = {}
        self._first_rows, self._lengths = array("q"), array("q")
        self._hashes, self._unspaced_hashes = array("q"), array("q")

    @property
    def notes(self) -> list[str]:
        derived = (
            ["There is no id column, so each id is derived from its text."] if self.id_column is None else []
        )
        whole = ["Ids such as 1.0 were read as whole numbers."] if self._float_ids else []
        return [*self.table.notes, *derived, *whole, *self.findings.notes]

    @property
    def stored_ones(self) -> int:
        return len(self._numbers) - len(self.new)

    def conclude(self, rows: int) -> None:
        if self.findings.problems:
            raise self.findings.refusal()
        if not rows:
            lack = "no text" if self.table.divisible else "no rows below its header"
            raise Invalid(f"The file has {lack}.", field="file")

    def rows(self, taken: Collection[str], *, once: bool = False) -> Iterator[tuple[Row, str, int, int]]:
        """Each sound row, with its document's id, number in the file and length.

        Columns that aren't `taken` for something else become the metadata of new documents.
        """
        metadata = {
            field_name(name): place
            for place, name in enumerate(self.table.columns)
            if field_name(name) in self.context
            or not (name in taken or place in (self.id_column, self.text_column))
        }
        numbers, tokenised = self._numbers, self.table.tokenised
        for batch in self._batches():
            unseen = list({id_ for _, id_, _ in batch if tokenised or id_ not in numbers})
            stored, new = self.stored(unseen) if unseen else {}, []
            for row, id_, text in batch:
                try:
                    if tokenised and text and id_ in stored:
                        row, text = self._respaced(row, id_, text, stored[id_]), stored[id_]
                    number = numbers.get(id_)
                    if number is None:
                        number = self._enter(row[0], id_, text, stored.get(id_))
                        if text and id_ not in stored:
                            new.append(NewDocument(id_, text, _metadata(row[1], metadata)))
                    elif text and hash(text) != self._hashes[number]:
                        first = self.findings.place(self._first_rows[number])
                        conflict = f"The id {quote(id_)} has another text in {first}."
                        self._allow_spacing(row[0], text, self._unspaced_hashes[number], conflict)
                    elif once:
                        self.findings.tally(row[0], "Rows that repeat an earlier document, and add nothing")
                except Invalid as error:
                    self.findings.problem(row[0], str(error))
                else:
                    yield row, id_, number, self._lengths[number]
            self.new.extend(new)

    def _batches(self) -> Iterator[list[tuple[Row, str, str | None]]]:
        batch: list[tuple[Row, str, str | None]] = []
        size = 0
        id_at, text_at = self.id_column, self.text_column
        id_: str | None = None
        text: str | None = None
        for row in self.table.rows(self.findings):
            cells = row[1]
            try:
                # A document's labels mostly follow each other, and what is clean needs no cleaning again.
                if text_at is not None and cells[text_at] != text:
                    text = _text(cells[text_at])
                if id_ is None or id_at is None or cells[id_at] != id_:
                    id_ = self._id(row, text)
                batch.append((row, id_, text))
                size += len(text) if text else 0
            except Invalid as error:
                self.findings.problem(row[0], str(error))
            if len(batch) == ROWS_IN_A_BATCH or size > CHARACTERS_IN_A_BATCH:
                yield batch
                batch, size = [], 0
        yield batch

    def _id(self, row: Row, text: str | None) -> str:
        if self.id_column is None:
            if text is None:
                raise Invalid("The text is empty.")
            return derived_id(_unspaced(text))
        id_ = name_in(row[1][self.id_column], "id", MAX_ID)
        if "+" in id_ and ROUNDED_ID.fullmatch(id_):
            self.findings.tally(row[0], "Long ids that a program has rounded or shortened, as in 1.4E+18")
        return id_[:-2] if self._float_ids and FLOAT_ID.fullmatch(id_) else id_

    def _enter(self, row: int, id_: str, text: str | None, stored: str | None) -> int:
        known = stored or (text if self.creating else None)
        if known is None:
            textless = ", and the row has no text for it" if self.creating else ""
            raise Invalid(f"The project has no document with the id {quote(id_)}{textless}.")
        unspaced = hash(_unspaced(known))
        if text and text != known:
            conflict = f"The project has another text under the id {quote(id_)}: {quote(known)}."
            self._allow_spacing(row, text, unspaced, conflict)
        self._unspaced_hashes.append(unspaced)
        self._first_rows.append(row)
        self._hashes.append(hash(known))
        self._lengths.append(len(known))
        return self._numbers.setdefault(id_, len(self._numbers))

    def _allow_spacing(self, row: int, text: str, unspaced_hash: int, conflict: str) -> None:
        if hash(_unspaced(text)) != unspaced_hash:
            raise Invalid(conflict)
        if self.exact:
            raise Invalid(f"{conflict} They differ only in spaces or line ends, but that moves the spans.")
        self.findings.tally(row, "Texts that differ from their document only in spaces or line ends")

    def _respaced(self, row: Row, id_: str, tokens: str, text: str) -> Row:
        cells, place = list(row[1]), self.table.columns.index("label")
        if (moved := realign(cells[place] or [], tokens, text)) is None:
            raise Invalid(f"These tokens are not those of the document {quote(id_)}: {quote(text)}.")
        cells[place] = cells[place] and moved
        return row[0], cells


def _unspaced(text: str) -> str:
    """Most texts have nothing but single spaces, which is quicker to see than to make so."""
    plain = text.isprintable() and "  " not in text and text[0] != " " != text[-1]
    return text if plain else " ".join(text.split())


def _text(cell: object) -> str | None:
    if not isinstance(cell, str):
        if isinstance(cell, list | dict):
            raise Invalid(f"The text must be a string, not {quote(as_text(cell))}.")
        cell = as_text(cell)
    if len(cell) > MAX_TEXT:
        raise Invalid(f"The text is longer than {MAX_TEXT:,} characters.")
    return cell if cell and not cell.isspace() else None


def _metadata(cells: Sequence[Any], columns: Mapping[str, int]) -> dict[str, str]:
    metadata = {}
    for name, place in columns.items():
        cell = cells[place]
        if isinstance(cell, str):
            if cell := cell.strip():
                metadata[name] = cell
        elif isinstance(cell, dict) and name in ("metadata", "meta"):
            metadata |= {
                field_name(f"{name}.{key}" if key in columns else key): as_text(value)
                for key, value in cell.items()
                if not is_empty(value)
            }
        elif cell is not None:
            metadata[name] = as_text(cell)
    return metadata
