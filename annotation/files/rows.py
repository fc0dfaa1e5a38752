"""Tying each row of a file to a document, stored or new."""

import re
from array import array
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import msgspec

from annotation.errors import Ambiguous, Invalid, Problem, Reading, quote
from annotation.files.chats import Turns
from annotation.files.findings import Findings
from annotation.files.ids import FLOAT_ID, NumberMatcher, TextMatcher, float_names, name_in, normalized
from annotation.files.limits import MAX_ID, MAX_NAME, MAX_TEXT
from annotation.files.options import Options
from annotation.files.row_texts import TextReader
from annotation.files.spool import Spool
from annotation.files.stored import StoredDocuments
from annotation.files.table import Table, is_empty
from annotation.files.writers import as_text
from annotation.names import fold, letters_of
from annotation.question_types.offsets import SLIGHT_DIFFERENCES, same_letters

ROWS_IN_A_BATCH = 900
CHARACTERS_IN_A_BATCH = 8 * MAX_TEXT
ROUNDED_ID = re.compile(r"[0-9](?:[.,][0-9]+)?[Ee]\+[0-9]+")
STORED = -1


class NewDocument(msgspec.Struct, array_like=True, frozen=True, gc=False):
    id: str
    text: str
    metadata: dict[str, str]
    turns: Turns | None = None


class DocumentRow(msgspec.Struct):
    """A row of a file, with the document that it is about."""

    rows: "DocumentRows"
    number: int
    cells: Sequence[Any]
    id: str
    text_in_row: str | None
    turns: Turns | None = None
    document: int = 0
    """The document's place among those of the file."""

    @property
    def text(self) -> str:
        return self.rows.text_of(self.id)


def field_name(column: str) -> str:
    """A column's name as metadata, where it mustn't be taken for the id or the text in an export."""
    return f"{column} (file)" if fold(column) in ("id", "text", "") else column[:MAX_NAME]


def _field_names(columns: Sequence[str], known: Collection[str], replies: Collection[str]) -> dict[str, str]:
    """Each column's field. It is spelled as the project has it, unless another column is that field."""
    names = {column: field_name(column) for column in columns}
    taken, by_fold = set(names.values()), {fold(name): name for name in sorted(known)}
    by_letters = {letters_of(name): name for name in replies}
    for column, name in names.items():
        meant = by_letters.get(letters_of(name)) or (name if name in known else by_fold.get(fold(name), name))
        if meant not in taken:
            taken.add(meant)
            names[column] = meant
    return names


class DocumentRows:
    """A file's sound rows, each with its document. It sees that an id never stands for two texts.

    Of each document it keeps a few numbers and no text, so that a million fit in memory. Columns that aren't
    `taken` for something else become the metadata of new documents.
    """

    def __init__(
        self,
        table: Table,
        options: Options,
        stored: StoredDocuments,
        taken: Collection[str],
        *,
        one_row_each: bool,
        creating: bool = True,
        replies: Collection[str] = (),
    ) -> None:
        """`replies` names the fields of a pair of replies. Votes on one prompt are told apart by them."""
        self.table, self.options, self.stored, self.creating = table, options, stored, creating
        self.findings, self.new = Findings(), Spool(NewDocument)
        self.id_column, self._text_reader = table.choose(options.id, "id"), TextReader(table, options)
        self.text_column, self.chat_column = self._text_reader.column, self._text_reader.beside
        if self.id_column is None and self.text_column is None:
            raise table.lacks("“id” or “text”")
        names = _field_names(table.columns, set(stored.field_names()), replies)
        self.context = [names[table.columns[table.require(name, "context")]] for name in options.context]
        own = {self.id_column, self.text_column, self.chat_column, table.file_column}
        self.fields = {
            names[name]: place
            for place, name in enumerate(table.columns)
            if names[name] in self.context or not (name in taken or place in own)
        }
        floats = [] if self.id_column is None else float_names(table, self.id_column)
        self._float_ids = bool(floats) and not stored.known(floats)
        self._reply_fields = [name for name in self.fields if name in replies]
        self._replies: dict[str, int | None] = {}
        self._matcher = self._text_matcher(
            list(self.fields) if one_row_each else [*self.context, *self._reply_fields]
        )
        self.count, self._first_row = 0, 0
        self._documents: dict[str, int] = {}
        self._first_rows, self._places = array("q"), array("q")
        self._batch: list[DocumentRow] = []
        self._texts: dict[str, str] = {}

    def __iter__(self) -> Iterator[DocumentRow]:
        documents = self._documents
        for batch in self._batches():
            self._batch = batch
            ids = list({row.id for row in self._batch if row.id not in documents})
            self._texts = {} if self.text_column is None else dict(self.stored.texts(ids))
            known = self.stored.known(ids) if self.text_column is None else set(self._texts)
            if self._reply_fields and not self.table.only_documents:  # Those go to `MetadataMerge`.
                self._replies |= {
                    id_: self._hash_of_replies(own) for id_, own in self.stored.metadata(ids).items()
                }
            new: list[NewDocument] = []
            for row in self._batch:
                try:
                    if (document := documents.get(row.id)) is None:
                        document = self._enter(row, row.id in known, new)
                    row.document = document
                    if row.text_in_row and row.text_in_row != self.text_of(row.id):
                        self._compare_texts(row)
                    if self._reply_fields:
                        self._compare_replies(row)
                except Invalid as error:
                    refuse_row(row.number, error, self.options, self.findings)
                else:
                    self.count += 1
                    yield row
            self.new.extend(new)
        self._batch = []  # Its rows refer back to this, which would keep all in memory for longer.

    def text_of(self, id_: str) -> str:
        """For a document of the present batch. Stored texts are only fetched once one is needed."""
        if id_ not in self._texts:
            if (place := self._places[self._documents[id_]]) != STORED:
                return self.new[place].text
            self._texts |= self.stored.texts(list({row.id for row in self._batch} - self._texts.keys()))
        return self._texts[id_]

    def is_stored(self, row: DocumentRow) -> bool:
        return self._places[row.document] == STORED

    def first_row(self, row: DocumentRow) -> int:
        return self._first_rows[row.document]

    @property
    def stored_count(self) -> int:
        return len(self._documents) - len(self.new)

    @property
    def notes(self) -> list[str]:
        notes = [*self.table.notes, *(self._text_reader.notes if self.new else ())]
        if self.id_column is None:
            notes.append("There is no id column, so documents are told apart by their texts.")
        elif self._matcher and self.stored_count:
            notes.append(
                "The ids are the other tool’s own, so the project’s documents were found by their texts."
            )
        if self._float_ids:
            notes.append("Ids such as 1.0 were read as whole numbers.")
        return [*notes, *self.findings.notes]

    def problems(self) -> list[Problem]:
        """All that the file has, once every row has been read."""
        only_the_first = self.count > 2 and self.findings.faulty_rows == {self._first_row}
        names_a_document = only_the_first and (self._first_rows[0], self._places[0]) == (
            self._first_row,
            STORED,
        )
        if self.table.has_header and only_the_first and not names_a_document:
            question = "Only the row right below the header has problems. Does it hold units or descriptions?"
            leave_out = Reading(True, "Leave it out")
            self.findings.refuse(self._first_row, Ambiguous(question, "second_heading", leave_out))
        return self.findings.problems

    def check(self) -> None:
        if problems := self.problems():
            raise Invalid(problems)
        if not self.count:
            lack = "no text" if self.table.divisible else "no rows below its header"
            raise Invalid(f"The file has {lack}.", field="file", code="empty_file")

    def metadata_in(self, cells: Sequence[Any]) -> dict[str, str]:
        metadata = {}
        for name, place in self.fields.items():
            cell = cells[place]
            if isinstance(cell, str):
                if cell := cell.strip():
                    metadata[name] = cell
            elif isinstance(cell, dict) and name in ("metadata", "meta"):
                metadata |= {
                    field_name(f"{name}.{key}" if key in self.fields else key): as_text(value)
                    for key, value in cell.items()
                    if not is_empty(value)
                }
            elif cell is not None:
                metadata[name] = as_text(cell)
        return metadata

    def _text_matcher(self, fields: list[str]) -> TextMatcher | None:
        if self.id_column is None:
            must_match = self.table.only_documents and self.options.metadata is None
            by_replies = self._reply_fields and not self.table.only_documents
            return TextMatcher(
                self.stored, fields, fields_must_match=must_match or bool(self.context or by_replies)
            )
        if (
            self.table.foreign_ids
            and self.text_column is not None
            and self.table.columns[self.id_column] == "id"
        ):
            return NumberMatcher(self.stored)
        return None

    def _batches(self) -> Iterator[list[DocumentRow]]:
        batch: list[DocumentRow] = []
        size = 0
        id_at, text_at = None if self._matcher else self.id_column, self.text_column
        id_: str | None = None
        text: str | None = None
        turns: Turns | None = None
        for number, cells in self.table.rows(self.findings):
            self._first_row = self._first_row or number
            try:
                # A document's labels mostly follow each other, and what is clean needs no cleaning again.
                if text_at is not None and (cells[text_at] != text or turns or self.chat_column is not None):
                    text, turns = self._text_reader.read(cells, number, self.findings)
                if id_ is None or id_at is None or cells[id_at] != id_:
                    id_ = self._id(number, cells, text)
                batch.append(DocumentRow(self, number, cells, id_, text, turns))
                size += len(text) if text else 0
            except Invalid as error:
                refuse_row(number, error, self.options, self.findings)
            if len(batch) == ROWS_IN_A_BATCH or size > CHARACTERS_IN_A_BATCH:
                yield batch
                batch, size = [], 0
        yield batch

    def _id(self, number: int, cells: Sequence[Any], text: str | None) -> str:
        id_ = "" if self.id_column is None else name_in(cells[self.id_column], "id", MAX_ID)
        if "+" in id_ and ROUNDED_ID.fullmatch(id_):
            self.findings.tally(number, "Long ids that a program has rounded or shortened, as in 1.4E+18")
        id_ = id_[:-2] if self._float_ids and FLOAT_ID.fullmatch(id_) else id_
        if self._matcher is None:
            return id_
        if text is None:
            raise EmptyText("The text is empty.")
        if isinstance(self._matcher, NumberMatcher):
            file = None if self.table.file_column is None else cells[self.table.file_column]
            return self._matcher.find_in(file, id_, text)
        return self._matcher.find(text, self.metadata_in(cells) if self._matcher.fields else {})

    def _enter(self, row: DocumentRow, is_stored: bool, new: list[NewDocument]) -> int:
        if is_stored:
            self._places.append(STORED)
        elif self.creating and row.text_in_row:
            self._places.append(len(self.new) + len(new))
            self._texts[row.id] = row.text_in_row
            new.append(NewDocument(row.id, row.text_in_row, self.metadata_in(row.cells), row.turns))
        elif self.creating and self.text_column is not None:
            raise EmptyText(
                f"The text is empty, and the project has no document with the id {quote(row.id)}."
            )
        else:
            textless = ", and the file has no column “text”" if self.creating else ""
            sought = f"text {quote(row.text_in_row)}" if self._matcher else f"id {quote(row.id)}"
            raise Invalid(
                f"The project has no document with the {sought}{textless}.", code="unknown_document"
            )
        self._first_rows.append(row.number)
        return self._documents.setdefault(row.id, len(self._documents))

    def _compare_texts(self, row: DocumentRow) -> None:
        given, text = row.text_in_row or "", row.text
        if row.turns and text in row.cells:
            return  # The project has the chat's JSON as a plain text.
        if same_letters(given, text):
            self.findings.tally(
                row.number, f"Texts that differ from their document only in {SLIGHT_DIFFERENCES}"
            )
        elif not self.creating:  # Models often hand back the text as they preprocessed it.
            if given in self._texts.values():
                message = f"The text is that of another document than {quote(row.id)}. Check the ids."
                raise Invalid(message, code="other_text")
        elif self.is_stored(row):
            message = f"The project has another text under the id {quote(row.id)}: {quote(text)}."
            raise Invalid(message, code="other_text")
        else:
            message = (
                f"The id {quote(row.id)} has another text in {self.findings.place(self.first_row(row))}."
            )
            raise Invalid(message, code="other_text")

    def _hash_of_replies(self, metadata: Mapping[str, str]) -> int | None:
        values = tuple(normalized(metadata.get(name, "")) for name in self._reply_fields)
        return hash(values) if any(values) else None

    def _compare_replies(self, row: DocumentRow) -> None:
        """A vote on other replies, or on the same in the other order, would count for the wrong system."""
        given, known = self._hash_of_replies(self.metadata_in(row.cells)), self._replies.get(row.id)
        if known is None:
            self._replies[row.id] = given
        elif given not in (None, known):
            is_stored = self.is_stored(row) and not self.table.only_documents
            where = "the project" if is_stored else self.findings.place(self.first_row(row))
            raise Invalid(
                f"The id {quote(row.id)} has other replies or systems in {where}, or has them in the other "
                "order. If the ids are those of the prompts, say that the file has no id column.",
                code="other_replies",
            )


class EmptyText(Invalid):
    default_code = "empty_text"


def refuse_row(number: int, error: Invalid, options: Options, findings: Findings) -> None:
    """A row without a text can be left out instead."""
    if isinstance(error, EmptyText) and options.skip_empty:
        findings.tally(number, "Rows left out because their text is empty")
        return
    findings.refuse(number, error)
    if isinstance(error, EmptyText):
        leave_out = Reading(True, "Leave out the rows without a text")
        findings.refuse(None, Ambiguous("Some texts are empty.", "skip_empty", leave_out))
