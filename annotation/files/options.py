"""What the person who brings a file says about it."""

import codecs
from dataclasses import dataclass, field, fields
from typing import Annotated, Literal

import msgspec

from annotation.errors import Invalid, quote
from annotation.question_types.columns import Conventions

ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "cp1252": "Western European (Windows-1252)",
    "iso8859-1": "Western European (ISO 8859-1)",
    "iso8859-15": "Western European (ISO 8859-15)",
    "mac-roman": "Western European (Mac)",
    "cp1250": "Central European (Windows-1250)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp874": "Thai (Windows-874)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp949": "Korean (Windows-949)",
}
"""Those that the import page offers. Any other that Python knows can be named too."""


@dataclass(frozen=True, kw_only=True)
class Options(Conventions):
    """A column left as `None` is looked for under its usual name; `""` says that there is none."""

    encoding: str = "utf-8"
    sheet: str | None = None
    header_row: Annotated[int, msgspec.Meta(ge=0)] | None = None
    """0 says that there is no header."""
    passages: Literal["chapters", "pages", "paragraphs", "lines"] | None = None
    """What a text file is cut into."""
    second_heading: bool | None = None
    """Whether the row below the header holds units or descriptions."""
    totals: bool | None = None
    """Whether last rows that start with a word such as "Total" are totals."""
    pad_rows: bool = False
    """Whether a row with too few cells lacks its last ones."""
    skip_empty: bool = False
    """Whether rows without a text are left out."""
    annotator_rows: bool | None = None
    """Whether there is a row per annotator, and a column per document."""
    orient: Literal["columns", "index"] | None = None
    """Whether the outer keys of a JSON object of objects are the columns or the rows, in pandas' words."""
    tags: list[str] = field(default_factory=list)
    """The names of tags that are given as numbers, from 0 up."""

    id: str | None = None
    text: str | None = None
    context: list[str] = field(default_factory=list)
    metadata: Literal["keep", "replace"] | None = None
    """What becomes of a known document's value, where the file has another."""

    system: str | None = None
    """In a file of replies, whose `text` is the prompt: the column that says who wrote each."""
    replies: list[str] = field(default_factory=list)
    """Their column or, without a `system`, one for each system, which is named after it."""
    pairs_per_prompt: Annotated[int, msgspec.Meta(ge=1)] | None = None
    """`None` pairs each reply with every other."""

    annotator: str | None = None
    answers: dict[str, str] = field(default_factory=dict)
    """The column of each question."""
    annotators: dict[str, dict[str, str]] = field(default_factory=dict)
    """For a column per annotator: each one's `answers`."""
    category_columns: dict[str, list[str]] = field(default_factory=dict)
    """For each question that has a column per category: those columns."""
    renamed: dict[str, str] | None = None
    """For each of Label Studio's controls that was renamed: the name that it is to be read under."""
    skipped: str | None = None
    unsure: str | None = None
    assisted: str | None = None
    comment: str | None = None
    seconds: str | None = None

    missing: list[str | int | float] = field(default_factory=list)
    categories: dict[str, dict[str, str | None]] = field(default_factory=dict)
    """For each question, the category that a value of the file stands for; `None` for a missing answer."""
    empty_is_answer: bool | None = None
    """Where a format writes both alike: whether an empty answer is "none of these", or "not labelled"."""
    labels: Literal["keep", "replace"] | None = None
    """What becomes of an answer in the round that a file is added to, where the file has another."""

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding)
            object.__setattr__(self, "encoding", codecs.lookup(self.encoding).name)
        except (LookupError, ValueError):
            raise Invalid(f"There is no encoding called {quote(self.encoding)}.", field="options") from None
        if self.annotators and (self.annotator or self.answers):
            raise Invalid("Give either `annotators`, or `annotator` and `answers`.", field="options")

    @property
    def all_answers(self) -> list[tuple[str, str]]:
        """Each question's key with a column that answers it, in either layout."""
        return [pair for answers in (self.answers, *self.annotators.values()) for pair in answers.items()]

    def missing_for(self, key: str) -> list[str]:
        own = [value for value, meaning in self.categories.get(key, {}).items() if meaning is None]
        return [*map(str, self.missing), *own]

    def aliases_for(self, key: str) -> dict[str, str]:
        return {value.strip(): meaning for value, meaning in self.categories.get(key, {}).items() if meaning}


def parse_options(data: object) -> Options:
    """Options from a JSON object, or from its text. Nothing at all gives the defaults."""
    try:
        data = (msgspec.json.decode(data) if data and isinstance(data, str) else data) or {}
        names = [option.name for option in fields(Options)]
        if isinstance(data, dict) and (unknown := data.keys() - names):
            message = f"There is no option {quote(min(unknown))}. The options are {', '.join(names)}."
            raise Invalid(message, field="options")
        if b"\\u0000" in msgspec.json.encode(data):
            raise Invalid("The options hold a NUL character.", field="options")
        return msgspec.convert(data, Options)
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise Invalid(f"The options can’t be read: {error}.", field="options") from None
