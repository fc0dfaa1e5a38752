"""From cells to answers: which column holds which question, and what a cell there says."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from annotation.errors import Invalid, quote
from annotation.files.options import Options
from annotation.files.table import Table, is_empty
from annotation.names import fold
from annotation.question_types import Category, Question, Value
from annotation.question_types.categorical import spelling

MOST_REMEMBERED = 10_000


def check_keys(keys: Iterable[str], questions: Sequence[Question]) -> None:
    known = [question.key for question in questions]
    if unknown := [key for key in keys if key not in known]:
        raise Invalid(f"There is no question {quote(unknown[0])}, only {', '.join(known)}.", field="options")


def usual_column(table: Table, question: Question, *, alone: bool) -> int | None:
    """The column named after the question. One that is `alone` also takes `label`, or the only answers."""
    names = [question.key]
    if alone:
        names += ["label", *(table.answer_columns if len(table.answer_columns) == 1 else ())]
    places = (place for place in map(table.find, names) if place is not None)
    return next((place for place in places if table.may_answer(table.columns[place])), None)


class AnswerReader:
    """Reads the cells of one question, with the missing values and categories that the options name."""

    def __init__(self, question: Question, table: Table, options: Options) -> None:
        self.question = question
        self._empty_is_missing = table.ambiguous_empty and not options.empty_is_answer
        missing = options.missing_for(question.key)
        self._missing = set(map(spelling, missing))
        self._kept = {category.key for category in question.categories} - set(missing)
        aliases = {value: key for value, key in options.categories.get(question.key, {}).items() if key}
        self._reader, self._meanings = _with_aliases(question, aliases)
        self._remembered: dict[str, Value | None] = {}

    def read(self, cell: object, length: int) -> Value | None:
        """`None` for a missing answer; raises `Invalid`."""
        if not isinstance(cell, str):
            return self._read(cell, length)
        if cell in self._remembered:
            return self._remembered[cell]
        value = self._read(cell, length)
        if not self.question.marks_text and len(self._remembered) < MOST_REMEMBERED:
            self._remembered[cell] = value
        return value

    def _read(self, cell: object, length: int) -> Value | None:
        if is_empty(cell) or (self._empty_is_missing and cell == []):
            return None
        if self._missing:
            only = cell[0] if isinstance(cell, list) and len(cell) == 1 else cell
            if spelling(only) in self._missing and str(only).strip() not in self._kept:
                return None
        value = self._reader.read(cell, length=length)
        return self.question.rekey(value, self._meanings) if self._meanings and value is not None else value


def _with_aliases(question: Question, aliases: Mapping[str, str]) -> tuple[Question, dict[str, str]]:
    """The question with the file's own values as further categories, and what each category then means."""
    if not aliases:
        return question, {}
    meanings = {category.key: category.key for category in question.categories}
    if unknown := [key for key in aliases.values() if key not in meanings]:
        raise Invalid(f"{quote(question.name)} has no category {quote(unknown[0])}.", field="options")
    spellings = {spelling(key): key for key in meanings}
    for value, key in aliases.items():
        if fold(value):
            meanings[value if value in meanings else spellings.setdefault(spelling(value), value.strip())] = (
                key
            )
    added = map(Category, list(meanings)[len(question.categories) :])
    plain = (replace(category, merges=()) for category in question.categories)
    return replace(question, categories=(*plain, *added)), meanings
