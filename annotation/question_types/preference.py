from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from annotation.errors import Invalid, quote
from annotation.names import fold, letters_of
from annotation.question_types.base import Category, setting
from annotation.question_types.categorical import spelling
from annotation.question_types.columns import Column
from annotation.question_types.single_label import SingleLabel, SingleLabelReader

A, B, TIE = "a", "b", "tie"
SPELLINGS = {
    A: ("left", "first", "model_a", "model a", "reply_a", "response_a", "response a"),
    B: ("right", "second", "model_b", "model b", "reply_b", "response_b", "response b"),
    TIE: ("draw", "equal", "same", "both", "neither", "tie (bothbad)", "both_bad", "both bad", "both good"),
}
"""What other tools write. Numbers are left out, since some count from 0 and others from 1."""
SIDES = (("a", "b"), ("1", "2"), ("0", "1"), ("left", "right"))
REPLY_WORDS = ("reply", "response", "answer", "output", "completion", "result", "summary", "text")
SYSTEM_WORDS = ("model", "system", "name", "")


def paired_columns(columns: Sequence[str], words: Sequence[str]) -> tuple[str, ...]:
    """The first two columns that are named by one of the words and a side each, if there are any.

    >>> paired_columns(["id", "Response B", "Response A", "left", "right"], REPLY_WORDS)
    ('Response A', 'Response B')
    """
    by_name = {letters_of(column): column for column in columns}
    candidates = (
        [by_name.get(word + side) or by_name.get(side + word, "") for side in sides]
        for word in words
        for sides in SIDES
        if word or sides[0] == "left"
    )
    return next((tuple(pair) for pair in candidates if all(pair)), ())


class PreferenceReader(SingleLabelReader):
    """Also reads other tools' words for the sides, and the name of the field that holds the better reply."""

    def __init__(self, question: "Preference", column: Column) -> None:
        super().__init__(question, column)
        words = {word: key for key, words in SPELLINGS.items() for word in words}
        for names in (question.systems, question.fields):
            words |= {spelling(name): key for name, key in zip(names, (A, B), strict=False)}
        self.aliases = {word: key for word, key in words.items() if word not in self.by_key} | self.aliases


@dataclass(frozen=True, kw_only=True)
class Preference(SingleLabel):
    """The value is `a` or `b`, for the first or second of `fields` on whichever side it was, or `tie`."""

    type = "preference"
    title = "Preference"
    description = "Annotators see two replies side by side, and pick the better one or call it a tie."
    fewest_categories = 0
    fixed_categories = (Category(A, "Reply A"), Category(B, "Reply B"), Category(TIE, "Tie"))
    reader_class = PreferenceReader

    fields: tuple[str, ...] = setting(
        ("reply_a", "reply_b"), "Fields with the replies", "Two of the documents’ metadata fields."
    )
    systems: tuple[str, ...] = setting(
        ("model_a", "model_b"),
        "Fields that say who wrote them",
        "Nobody who annotates is shown these.",
        shapes_answers=False,
    )

    def __post_init__(self) -> None:
        if own := [category.key for category in self.categories if category.key not in SPELLINGS]:
            raise Invalid(f"A preference has the categories a, b and tie, and no {quote(own[0])}.")
        fields, systems = (tuple(filter(None, map(str.strip, one))) for one in (self.fields, self.systems))
        if len(fields) != 2:
            raise Invalid("Name the two fields that hold the replies.")
        if len(systems) not in (0, 2):
            raise Invalid("Name the two fields that say who wrote the replies, or none.")
        names = [fold(name) for name in (*fields, *systems)]
        if len(set(names)) < len(names) or {"id", "text"}.intersection(names):
            raise Invalid("Each reply and each system needs a field of its own, other than “id” and “text”.")
        vars(self).update(categories=self.fixed_categories, fields=fields, systems=systems)

    @classmethod
    def suits(cls, name: str, cells: Sequence[str]) -> bool:
        reader = cls(key="any").reader(Column())
        return 2 * sum(map(reader.can_read, cells)) > len(cells)

    @classmethod
    def suits_table(cls, columns: Sequence[str]) -> bool:
        return any(paired_columns(columns, words) for words in (REPLY_WORDS, SYSTEM_WORDS))

    @classmethod
    def propose(cls, key: str, cells: Sequence[str], column: Column) -> Self:
        fields, systems = (paired_columns(column.beside, words) for words in (REPLY_WORDS, SYSTEM_WORDS))
        return cls(key=key, fields=fields or cls.fields, systems=systems or cls.systems)

    @property
    def reply_fields(self) -> tuple[str, ...]:
        return self.fields

    @property
    def system_fields(self) -> tuple[str, ...]:
        return self.systems

    def replies(self, metadata: Mapping[str, str]) -> dict[str, str]:
        return {key: metadata.get(name, "") for key, name in zip((A, B), self.fields, strict=True)}

    def as_shown(self, *, swapped: bool) -> Self:
        shown = replace(self)
        left, right = (B, A) if swapped else (A, B)
        vars(shown)["categories"] = Category(left, "Reply 1"), Category(right, "Reply 2"), self.categories[-1]
        return shown

    @property
    def model_format(self) -> str:
        return "the key of the better reply, or of a tie. The replies are in no particular order."

    def mirrored(self, value: str) -> str:
        return {A: B, B: A}.get(value, value)
