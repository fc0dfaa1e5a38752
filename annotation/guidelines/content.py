"""What a draft holds, and how its unfinished questions become real ones."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from itertools import count
from typing import Any

import msgspec

from annotation.errors import Invalid, TooLarge, quote
from annotation.names import fold
from annotation.question_types import TYPES, Example, Question, parse_questions
from annotation.question_types.categorical import MAX_CATEGORIES
from annotation.question_types.registry import MAX_QUESTIONS, key_for

LONGEST_GUIDELINE = 200_000
LONGEST_SUMMARY = 5_000

Outline = dict[str, Any]
"""A question's JSON form, in which it and its new categories may lack their keys, and nothing need add up."""


@dataclass(frozen=True)
class Content:
    guideline: str
    questions: list[Outline]

    @property
    def version(self) -> str:
        """A save must name the version that it changes."""
        return hashlib.sha256(msgspec.json.encode(self, order="sorted")).hexdigest()[:16]


@dataclass(frozen=True)
class _Category:
    key: str = ""
    name: str = ""
    definition: str = ""
    examples: list[Example] = field(default_factory=list)
    merges: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Question:
    type: str
    key: str = ""
    prompt: str = ""
    categories: list[_Category | str] = field(default_factory=list)


def check_storable(data: object) -> None:
    """JSON can hold what the databases can't."""
    if isinstance(data, dict | list):
        for inner in [*data, *data.values()] if isinstance(data, dict) else data:
            check_storable(inner)
    elif isinstance(data, str) and ("\0" in data or data.encode(errors="ignore").decode() != data):
        raise Invalid(f"{quote(data)} holds a character that can't be stored.", field="questions")
    elif isinstance(data, float) and not math.isfinite(data):
        raise Invalid("A number is too large.", field="questions")


def read_outlines(data: Any) -> list[Outline]:
    """Checks the shape alone, and fills in what was left out."""
    check_storable(data)
    try:
        shapes = msgspec.convert(data, list[_Question])
    except msgspec.ValidationError as error:
        raise Invalid(f"{error}.", field="questions") from None
    if len(shapes) > MAX_QUESTIONS or any(len(shape.categories) > MAX_CATEGORIES for shape in shapes):
        limits = f"{MAX_QUESTIONS} questions, each with {MAX_CATEGORIES:,} categories"
        raise TooLarge(f"A guideline can have {limits} at most.", field="questions")
    outlines = []
    for shape, given in zip(shapes, data, strict=True):
        if shape.type not in TYPES:
            raise Invalid(f"The type must be one of {', '.join(TYPES)}.", field="questions")
        settings = {s.name: given.get(s.name, s.default) for s in TYPES[shape.type].settings()}
        if not all(isinstance(value, int | float | None) for value in settings.values()):
            raise Invalid("A setting must be a number, or true or false.", field="questions")
        categories = [asdict(_Category(c, c) if isinstance(c, str) else c) for c in shape.categories]
        outlines.append(asdict(shape) | settings | {"categories": categories})
    return outlines


def with_keys(outlines: list[Outline], histories: Sequence[Outline] = ()) -> list[Outline]:
    """A new question's key comes from its wording, and a new category's is its first name.

    `histories` are those of `question_histories`. Whoever got a former key would get its labels too, so a
    category only does if the former one last had the same name.

    >>> (question,) = with_keys([{"key": "", "prompt": "Is it rude?", "categories": [
    ...     {"key": "Yes", "name": "Very", "merges": []}, {"key": "", "name": "Yes", "merges": []}]}])
    >>> question["key"], [category["key"] for category in question["categories"]]
    ('is_it_rude', ['Yes', 'Yes_2'])
    """
    earlier = {history["last"]["key"]: history["categories"] for history in histories}
    question_keys = {fold(key) for key in (*earlier, *(outline["key"] for outline in outlines))}
    keyed = []
    for outline in outlines:
        taken = {fold(key) for c in outline["categories"] for key in (c["key"], *c["merges"])}
        former = earlier.get(outline["key"].strip(), [])
        taken |= {fold(c["key"]) for c in former if fold(c["key"]) != fold(c["name"])}
        categories = [
            c | {"key": c["key"] or _free_key(" ".join(c["name"].split()), taken)}
            for c in outline["categories"]
        ]
        key = outline["key"].strip() or _free_key(key_for(outline["prompt"]), question_keys)
        keyed.append(outline | {"key": key, "categories": categories})
    return keyed


def _free_key(wanted: str, taken: set[str]) -> str:
    candidates = (f"{wanted}_{n}" if n > 1 else wanted for n in count(1))
    key = wanted and next(key for key in candidates if fold(key) not in taken)
    taken.add(fold(key))
    return key


def finish(outlines: list[Outline], histories: Sequence[Outline] = ()) -> tuple[Question, ...]:
    """The questions, less the rows that were left empty; raises `Invalid` with what is still lacking."""
    trimmed = []
    for number, outline in enumerate(outlines, 1):
        categories, names = [], set()
        for category in outline["categories"] if TYPES[outline["type"]].fewest_categories else []:
            category = category | {"examples": [e for e in category["examples"] if e["text"].strip()]}
            name = category["name"].strip() or category["key"]
            if not name and (category["definition"].strip() or category["examples"]):
                raise Invalid(f"Question {number}: A category needs a name.", field="questions")
            if name in names:
                raise Invalid(
                    f"Question {number}: Two categories are named {quote(name)}.", field="questions"
                )
            if name:
                names.add(name)
                categories.append(category)
        trimmed.append(outline | {"prompt": outline["prompt"].strip(), "categories": categories})
    return parse_questions(with_keys(trimmed, histories))
