"""What changed between two revisions, word by word."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

import regex

from annotation.guidelines.models import Revision
from annotation.guidelines.queries import key_mapping
from annotation.question_types import Category, Question

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
WORD = regex.compile(rf"(?:[\w--[{UNSPACED}]]+|\X)[ \t]*", regex.V1)
PARAGRAPH_BREAK = regex.compile(r"\n\s*\n")
MOST_PAIRS = 1_000_000
"""Matching exactly takes time in proportion to the pairs of items. Past this, common items are no anchors."""

Kind = Literal["same", "added", "removed"]


@dataclass(frozen=True)
class Piece:
    kind: Kind
    text: str


@dataclass(frozen=True)
class Passage:
    """Paragraphs that changed, or the unchanged ones between them."""

    changed: bool
    pieces: list[Piece]


@dataclass(frozen=True)
class Detail:
    name: str
    pieces: list[Piece]


@dataclass(frozen=True)
class Change:
    """What became of a question or, if one is named, of its category."""

    question: str
    category: str | None
    event: Literal["added", "changed", "merged", "retired"]
    details: list[Detail]


@dataclass(frozen=True)
class Diff:
    passages: list[Passage]
    """Empty if the text is the same."""
    changes: list[Change]

    def __bool__(self) -> bool:
        return bool(self.passages or self.changes)


def compare(old: Revision, new: Revision) -> Diff:
    changes = []
    for key, question in (old.questions | new.questions).items():
        if key not in new.questions:
            changes.append(Change(question.name, None, "retired", []))
        elif before := old.questions.get(key):
            changes += _question_changes(before, question, key_mapping(key, old, new))
        else:
            changes += _question_changes(None, question, {})
    return Diff(passages(old.guideline, new.guideline), changes)


def matcher(old: Sequence[str], new: Sequence[str]) -> "SequenceMatcher[str]":
    return SequenceMatcher(None, old, new, autojunk=len(old) * len(new) > MOST_PAIRS)


def word_diff(old: str, new: str) -> list[Piece]:
    """
    >>> [(piece.kind, piece.text) for piece in word_diff("Threats never count.", "Threats always count.")]
    [('same', 'Threats '), ('removed', 'never '), ('added', 'always '), ('same', 'count.')]
    """
    before, after = WORD.findall(old), WORD.findall(new)
    if len(before) * len(after) > 100 * MOST_PAIRS:
        return [Piece("removed", old), Piece("added", new)]
    pieces = []
    for tag, a, b, c, d in matcher([*map(_bare, before)], [*map(_bare, after)]).get_opcodes():
        if tag == "equal":
            pieces.append(Piece("same", "".join(map(_longer, before[a:b], after[c:d]))))
        else:
            pieces += [Piece("removed", "".join(before[a:b])), Piece("added", "".join(after[c:d]))]
    return [piece for piece in pieces if piece.text]


def _bare(word: str) -> str:
    return word.rstrip(" \t")


def _longer(old: str, new: str) -> str:
    """Keeps the space after a word, if either version has one."""
    return max(new, old, key=len)


def passages(old: str, new: str) -> list[Passage]:
    before, after = (PARAGRAPH_BREAK.split(text.strip().replace("\r\n", "\n")) for text in (old, new))
    if before == after:
        return []
    found = []
    for tag, a, b, c, d in matcher(before, after).get_opcodes():
        was, now = "\n\n".join(before[a:b]), "\n\n".join(after[c:d])
        found.append(
            Passage(False, [Piece("same", now)]) if tag == "equal" else Passage(True, word_diff(was, now))
        )
    return found


def _question_changes(old: Question | None, new: Question, keys: Mapping[str, str]) -> Iterator[Change]:
    """`keys` says what each old category is now."""
    before = {category.key: category for category in old.categories} if old else {}
    after = {category.key: category for category in new.categories}
    details = _details(_question_fields(old) if old else {}, _question_fields(new))
    orders = [key for key in before if key in after], [key for key in after if key in before]
    if orders[0] != orders[1]:
        was, now = (", ".join(after[key].name for key in order) for order in orders)
        details.append(Detail("Order", word_diff(was, now)))
    if details:
        yield Change(new.name, None, "changed" if old else "added", details)
    for key, category in after.items():
        if key not in before:
            blank = {"Name": category.name}
            yield Change(new.name, category.name, "added", _details(blank, _category_fields(category)))
        elif details := _details(_category_fields(before[key]), _category_fields(category)):
            yield Change(new.name, category.name, "changed", details)
    for key, category in before.items():
        if key not in keys:
            yield Change(new.name, category.name, "retired", [])
        elif keys[key] != key:
            into = Detail("Now part of", [Piece("same", after[keys[key]].name)])
            yield Change(new.name, category.name, "merged", [into])


def _details(old: Mapping[str, str], new: Mapping[str, str]) -> list[Detail]:
    pairs = {label: (old.get(label, ""), text) for label, text in new.items()}
    return [Detail(label, word_diff(was, now)) for label, (was, now) in pairs.items() if was != now]


def _question_fields(question: Question) -> dict[str, str]:
    settings = {setting.label: _spelled(getattr(question, setting.name)) for setting in question.settings()}
    return {"Wording": question.prompt, "Type": question.title, **settings}


def _category_fields(category: Category) -> dict[str, str]:
    examples = "\n\n".join(example.text.strip() for example in category.examples)
    return {"Name": category.name, "Definition": category.definition, "Examples": examples}


def _spelled(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else f"{value:.15g}"
