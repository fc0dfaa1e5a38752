"""Reading a follow-up's condition from a cell, such as `relevant = yes`."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from annotation.errors import Invalid, quote
from annotation.guidelines.codebooks.writing import json_list
from annotation.guidelines.content import DraftQuestion, wording
from annotation.guidelines.references import DraftItem, handle
from annotation.names import fold
from annotation.question_types import TYPES
from annotation.question_types.categorical import spelling
from annotation.question_types.registry import key_for

ALWAYS = {"", "-", "–", "—", "always", "all", "none", "n/a", "na"}
OPENING = re.compile(r"(?i)((ask(ed)?|show) )?(only )?(if|when) ")
OPERATOR = re.compile(
    r"(?i)(?P<negated>[!~^]=|<>|≠| is not | not in )|(?P<ordering>[<>]=?|=[<>]|[≤≥])"
    r"|==?|:| is | in | has | includes | contains "
)
OR = re.compile(r"(?i)\|\|?|;|,| or ")
QUOTES = " '\"“”‘’"
MOST_OPERATORS = 10


def read_condition(
    cell: str, question: DraftQuestion, questions: list[DraftQuestion]
) -> dict[str, Any] | None:
    """The `ask_if` of one of the `questions`. Each of them and their categories may have a `listed_key`."""
    if fold(cell) in ALWAYS:
        return None
    text = cell[opening.end() :] if (opening := OPENING.match(cell)) else cell
    operators = list(OPERATOR.finditer(text))[:MOST_OPERATORS]
    for operator in operators:
        if followed := _question_named(text[: operator.start()], question, questions):
            break
    else:
        if operators:
            name = quote(text[: operators[0].start()].strip())
            raise Invalid(f"The condition names {name}, which is no earlier question.", code="condition")
        raise Invalid(
            f"Write the condition {quote(cell)} as “question = answer or answer”.", code="condition"
        )
    if operator["ordering"]:
        message = (
            f"A condition can’t have {quote(operator[0])}. List the answers, as in “question = 3 or 4 or 5”."
        )
        raise Invalid(message, code="condition")
    any_of = [handle(category) for category in _answers(text[operator.end() :].strip(), followed)]
    if operator["negated"]:
        any_of = _all_but(any_of, followed)
    return {"question": handle(followed), "any_of": list(dict.fromkeys(any_of))}


def read_over(cell: str, question: DraftQuestion, questions: list[DraftQuestion]) -> str:
    """The handle of the question that one is over: as named, or as before, or the nearest that suits."""
    kind = TYPES[TYPES[question["type"]].over_type]
    offered = [other for other in questions if other is question or other["type"] == kind.type]
    earlier = list(map(handle, takewhile(lambda other: other is not question, offered)))
    if cell and (found := _question_named(cell, question, offered)):
        return handle(found)
    if cell or not earlier:
        named = f"{quote(cell)} is none" if cell else "there is none"
        raise Invalid(
            f"It needs an earlier question of the type {quote(kind.title)}, and {named}.", code="over"
        )
    return str(question["over"] if question["over"] in earlier else earlier[-1])


def _question_named(text: str, asker: DraftQuestion, questions: list[DraftQuestion]) -> DraftQuestion | None:
    """The nearest earlier question with this key or wording."""
    name = text.strip(QUOTES + "${}[]()")
    earlier = questions[: next(at for at, other in enumerate(questions) if other is asker)][::-1]
    found = _named(name, earlier) or [q for q in earlier if key_for(wording(q)) == key_for(name) and name]
    return found[0] if found else None


def _named(name: str, items: list[DraftItem]) -> list[DraftItem]:
    """By the table's own key before all else, since a key that was kept may be another row's in the table."""
    for read in (str, spelling):
        wanted = read(name)
        for word in (lambda item: item.get("listed_key", item["key"]), wording, lambda item: item["key"]):
            if found := [item for item in items if name and read(word(item)) == wanted]:
                return found
    return []


def _answers(text: str, followed: DraftQuestion) -> Iterator[DraftItem]:
    """A category's name may hold a comma or an "or", so the whole is tried before its parts."""
    categories, title = followed["categories"], quote(wording(followed))
    if not categories:
        raise Invalid(f"The condition names {title}, which has no categories.", code="condition")
    parts = [text] if _named(text, categories) else json_list(text) or _parts(text, categories)
    for part in parts:
        found = _named(part, categories) or _named(part.strip(QUOTES + "()[]{}"), categories)
        if not found and (again := OPERATOR.search(part)) and not (again["negated"] or again["ordering"]):
            name = part[: again.start()].strip(QUOTES + "${}[]()")
            if _named(name, [followed]):
                found = _named(part[again.end() :].strip(QUOTES + "()"), categories)
        if not found and OPERATOR.search(part):
            raise Invalid("A condition can name only one question, and any of its answers.", code="condition")
        if len(found) != 1:
            fault = "several categories" if found else "no category"
            raise Invalid(f"In the condition, {title} has {fault} {quote(part)}.", code="condition")
        yield found[0]


def _parts(text: str, categories: list[DraftItem]) -> list[str]:
    parts: list[str] = []
    for piece in text.split("|"):
        parts += [piece.strip()] if _named(piece.strip(), categories) else map(str.strip, OR.split(piece))
    return list(dict.fromkeys(filter(None, parts))) or [text]


def _all_but(handles: list[str], followed: DraftQuestion) -> list[str]:
    if TYPES[followed["type"]].may_be_empty or any(c["parent"] for c in followed["categories"]):
        raise Invalid("Here a condition must list the answers after which it is asked.", code="condition")
    return [handle(category) for category in followed["categories"] if handle(category) not in handles]
