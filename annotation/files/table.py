"""The one shape that every kind of file is read into."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any, TypeAlias

from annotation.errors import Invalid, quote
from annotation.files.findings import Findings
from annotation.names import fold
from annotation.question_types.columns import Conventions

Row: TypeAlias = tuple[int, Sequence[Any]]
"""The number that a spreadsheet or editor shows for a row, and a cell per column: text or any JSON value."""

COLUMNS_IN_A_MESSAGE = 12


class Unstorable(Invalid):
    default_code = "unstorable"

    def __init__(self) -> None:
        super().__init__("It holds a NUL character or half of a surrogate pair, and neither can be stored.")


def is_empty(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def is_storable(text: str) -> bool:
    try:
        return "\0" not in text and (text.isascii() or bool(text.encode()))
    except UnicodeEncodeError:
        return False


@dataclass(frozen=True, kw_only=True)
class Table:
    format: str
    columns: Sequence[str]
    rows: Callable[[Findings], Iterator[Row]]
    """Reads the file from its start each time. Rows that can't be read go to the findings."""
    notes: Sequence[str] = ()
    sheets: Sequence[str] = ()
    sheet: str | None = None
    has_header: bool = False
    """Whether the columns' names come from a row, as in a spreadsheet."""
    conventions: Conventions = field(default_factory=Conventions)
    only_documents: bool = False
    """Whether it was opened for its documents alone."""

    text_column: str = "text"
    """Where the text is, unless an option says otherwise."""
    file_name: str = ""
    file_column: int | None = None
    """With several files, the column with each row's `file_name`: the annotator, if none is named."""
    foreign_ids: bool = False
    """Whether `id` holds running numbers from elsewhere, which say nothing about the project's documents."""

    answer_columns: Sequence[str] = ()
    """Where the format itself says which columns hold answers."""
    no_other_answers: bool = False
    """Whether those are all. A text often goes into another tool with an earlier label among its data."""
    category_columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The columns, one per category, from which the column named by each question's key was put together."""
    ambiguous_empty: str = ""
    """If `[]` stands both for "none of these" and for "not labelled": a sentence that says so."""
    annotator_rows: bool = False
    """Whether the file has a row per annotator, and was turned into a row per label."""
    numbered_tags: bool = False
    divisible: bool = False
    """Whether the texts can be cut into passages."""

    @property
    def all_answer_columns(self) -> list[str]:
        return [*self.answer_columns, *(name for names in self.category_columns.values() for name in names)]

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for place, name in enumerate(self.columns):
            places[fold(name)].append(place)
        return dict(places)

    def head(self, count: int) -> list[Sequence[Any]]:
        """The cells of the first rows that can be read."""
        return [cells for _, cells in islice(self.rows(Findings()), count)]

    def find(self, name: str) -> int | None:
        """The place of the column of this name, in any case and spacing."""
        match self._places.get(fold(name), []):
            case []:
                return None
            case [place]:
                return place
            case places:
                names = " and ".join(quote(self.columns[place]) for place in places)
                raise Invalid(
                    f"The columns {names} have the same name. Rename one.", field="file", code="same_name"
                )

    def require(self, name: str, purpose: str) -> int:
        place = self.columns.index(name) if name in self.columns else self.find(name)
        if place is None:
            raise self.lacks(f"{quote(name)} for {purpose}")
        return place

    def choose(self, chosen: str | None, usual: str) -> int | None:
        """The column that an option names or, if it is left open, the one with the usual name."""
        if chosen is None:
            return self.find(usual)
        return self.require(chosen, quote(usual)) if chosen else None

    def may_answer(self, column: str) -> bool:
        return not self.no_other_answers or column in self.answer_columns

    def lacks(self, column: str) -> Invalid:
        where = f"The sheet {quote(self.sheet)}" if len(self.sheets) > 1 else "The file"
        return Invalid(
            f"{where} has no column {column}. Its columns are {listed(self.columns)}.",
            field="file",
            code="missing_column",
        )


def listed(names: Sequence[str]) -> str:
    """The first few, for a message."""
    more = ", …" if len(names) > COLUMNS_IN_A_MESSAGE else ""
    return ", ".join(map(quote, names[:COLUMNS_IN_A_MESSAGE])) + more
