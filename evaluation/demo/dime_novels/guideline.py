"""The guideline as it stands at each revision."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from annotation.question_types import Category, Example, Question
from annotation.question_types.single_label import SingleLabel

CATEGORIES = ("violence", "peril", "neither")
QUESTION = "shows"


@dataclass(frozen=True)
class Change:
    section: str
    definitions: dict[str, str]
    rules: dict[str, str]
    summary: str = ""
    examples: dict[str, list[str]] = field(default_factory=dict)
    promoted: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Edition:
    guideline: str
    question: Question
    summary: str
    rules: Mapping[str, str]
    """The category for each kind of passage that the guideline has settled so far."""


def editions(texts: Mapping[str, str]) -> Iterator[Edition]:
    """`texts` are the passages by id, for those that become examples."""
    source = Path(__file__).with_name("revisions.toml").read_bytes()
    sections: list[str] = []
    definitions: dict[str, str] = {}
    rules: dict[str, str] = {}
    examples: dict[str, list[Example]] = {key: [] for key in CATEGORIES}
    for change in msgspec.toml.decode(source, type=dict[str, list[Change]])["revisions"]:
        sections.append(change.section)
        definitions |= change.definitions
        rules = rules | change.rules
        for key in CATEGORIES:
            examples[key] += map(Example, change.examples.get(key, []))
            examples[key] += (Example(texts[id], document=id) for id in change.promoted.get(key, []))
        categories = (
            Category(key, key.title(), definitions[key], tuple(examples[key])) for key in CATEGORIES
        )
        question = SingleLabel(
            key=QUESTION, prompt="What does the passage show?", categories=tuple(categories)
        )
        yield Edition("\n".join(sections), question, change.summary, rules)
