"""Ids and names from cells, and ids for the rows of a file that has none of the project's."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence

from annotation.errors import Invalid, quote
from annotation.files.limits import MAX_NAME
from annotation.files.stored import StoredDocuments
from annotation.files.table import Table, is_empty
from annotation.files.writers import as_text

FLOAT_ID = re.compile(r"-?[0-9]+[.,]0")
LARGEST_EXACT_FLOAT = 2**53
ROWS_SAMPLED = 900
SEVERAL = ""
"""In place of an id, for a text that more than one stored document has."""


def name_in(cell: object, what: str, longest: int = MAX_NAME) -> str:
    """An id or a person's name, which stays text however much it looks like a number."""
    if not isinstance(cell, str):
        if isinstance(cell, list | dict):
            raise Invalid(f"The {what} must be text, not {quote(as_text(cell))}.", code=f"wrong_{what}")
        if isinstance(cell, float) and cell.is_integer():
            cell = int(cell) if abs(cell) <= LARGEST_EXACT_FLOAT else f"{cell:.16E}"
        cell = as_text(cell)
    name = cell.strip() if cell.isascii() else unicodedata.normalize("NFC", cell.strip())
    if not name:
        raise Invalid(f"The {what} is empty.", code=f"empty_{what}")
    if len(name) > longest or "\n" in name or "\r" in name:
        message = f"The {what} {quote(name)} must be one line of {longest} characters at most."
        raise Invalid(message, code=f"wrong_{what}")
    return name


def float_names(table: Table, column: int) -> list[str]:
    """The first names, if all are whole numbers written as 1.0, as by pandas. Beside 1.1, a 1.0 is a name."""
    cells = [cells[column] for cells in table.head(ROWS_SAMPLED)]
    names = [cell.strip() if isinstance(cell, str) else "" for cell in cells if not is_empty(cell)]
    return names if all(map(FLOAT_ID.fullmatch, names)) else []


def derived_id(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()


def normalized(text: str) -> str:
    """With composed accents, and single spaces between words. Most have no others, which is quick to see."""
    plain = text.isprintable() and "  " not in text and text[:1] != " " != text[-1:]
    return unicodedata.normalize("NFC", text if plain else " ".join(text.split()))


class TextMatcher:
    """Finds the document of a row by its text. Equal texts are told apart by the `fields` of their rows.

    Unless `fields_must_match`, a text that only one stored document has is that document.
    """

    def __init__(self, stored: StoredDocuments, fields: Sequence[str], *, fields_must_match: bool) -> None:
        self.fields, self.fields_must_match = fields, fields_must_match
        self._compared = sorted(set(fields).intersection(["id", *stored.field_names()]))
        self._stored_ids: set[str] = set()
        self._by_content: dict[int, str] = {}
        self._owners: dict[str, int] = {}
        for id_, text, metadata in stored.all():
            self._stored_ids.add(id_)
            for key in set(self._keys(normalized(text), metadata | {"id": id_})):
                self._by_content[key] = SEVERAL if key in self._by_content else id_

    def find(self, text: str, values: Mapping[str, str]) -> str:
        """The stored document's id, or one for a new document: the `id` among the values, if it is free."""
        plain, own = normalized(text), tuple(values.get(name, "") for name in self.fields)
        found = None
        if self._by_content:
            exact, by_text = map(self._by_content.get, self._keys(plain, values))
            found = by_text if exact is None and not self.fields_must_match else exact
        if found and self._claim(found, plain, own):
            return found
        sibling = derived_id(f"{plain}\0{own!r}") if self.fields else SEVERAL
        if sibling in self._stored_ids:
            return sibling
        if found == SEVERAL:
            message = f"The project has several documents with the text {quote(text)}. Give their ids."
            raise Invalid(message, code="several_documents")
        proposed = values.get("id") or derived_id(plain)
        is_free = not self.fields or (proposed not in self._stored_ids and self._claim(proposed, plain, own))
        return proposed if is_free else sibling

    def _keys(self, plain: str, values: Mapping[str, str]) -> tuple[int, int]:
        """For the text with its values, and for the text alone."""
        text = self._comparable(plain)
        return hash((text, *(values.get(name, "") for name in self._compared))), hash((text,))

    def _claim(self, id_: str, plain: str, own: tuple[str, ...]) -> bool:
        """Whether the id goes to rows with this text and values: the first to ask for it keep it."""
        owner = hash((self._comparable(plain), own))
        return not own or self._owners.setdefault(id_, owner) == owner

    def _comparable(self, plain: str) -> str:
        return plain


class NumberMatcher(TextMatcher):
    """For rows with running numbers from elsewhere, which tell equal texts apart within one file only.

    Spaces don't count, since a file of tokens has its own.
    """

    def __init__(self, stored: StoredDocuments) -> None:
        super().__init__(stored, ["id"], fields_must_match=False)
        self._given: set[str] = set()
        self._twins: dict[int, list[str]] = {}
        self._met: Counter[tuple[object, int]] = Counter()
        self._found: dict[tuple[object, int, str], str] = {}

    def find_in(self, file: object, number: str, text: str) -> str:
        """As `find`. A file's nth number with a text is the document that another file's nth was."""
        if file is None:
            return self.find(text, {"id": number})
        exact, key = self._keys(normalized(text), {"id": number})
        if (row := (file, key, number)) not in self._found:
            twins, nth = self._twins.setdefault(key, []), self._met[file, key]
            self._met[file, key] += 1
            stored = self._by_content.get(exact)
            if nth == len(twins):
                twins.append(stored or self._another(number, text))
            self._found[row] = stored or twins[nth]
        return self._found[row]

    def _another(self, number: str, text: str) -> str:
        """A document that no row has had yet, even if another file gave this text the same number."""
        while (found := self.find(text, {"id": number})) in self._given:
            number += "+"
        self._given.add(found)
        return found

    def _comparable(self, plain: str) -> str:
        return plain.replace(" ", "")
