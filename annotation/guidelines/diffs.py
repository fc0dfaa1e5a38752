"""What changed between two revisions, word by word."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from django.utils.html import linebreaks
from django.utils.safestring import SafeString, mark_safe

from annotation.guidelines.models import Revision
from annotation.guidelines.queries import key_mapping
from annotation.guidelines.redline import Node, as_html, parse, stretches
from annotation.question_types import Category, Question
from annotation.web.markdown import render_markdown

GUIDELINE, DEFINITION = "Instructions", "Definition"
FEWEST_WORDS_FOLDED = 30


@dataclass(frozen=True)
class Passage:
    html: SafeString
    folded_words: int = 0
    """Of a long stretch that didn't change."""


@dataclass(frozen=True)
class Detail:
    """One piece of wording, before and after."""

    name: str
    before: str
    after: str

    @property
    def html(self) -> SafeString:
        return mark_safe("".join(passage.html for passage in self.passages()))

    def passages(self) -> Iterator[Passage]:
        for stretch in stretches(self._nodes(self.before), self._nodes(self.after)):
            if not isinstance(stretch, str):
                # A heading stays in view, to say where the next change is.
                folded = stretch[:-1] if "heading" in stretch[-1].start else stretch
                if (words := sum(len(node.words) for node in folded)) >= FEWEST_WORDS_FOLDED:
                    yield Passage(mark_safe(as_html(folded)), words)
                    stretch = stretch[len(folded) :]
            yield Passage(mark_safe(as_html(stretch)))

    def _nodes(self, text: str) -> list[Node]:
        if self.name not in (GUIDELINE, DEFINITION):
            return parse(linebreaks(text, autoescape=True).replace("<p>", '<p dir="auto">') if text else "")
        # The text's headings would fall out of order among those of the pages that show a diff.
        html = re.sub(r"<(h\d)", r'<p class="heading \1"', render_markdown(text))
        return parse(re.sub(r"</h\d", "</p", html))


@dataclass(frozen=True)
class Change:
    """What became of a question or, if one is named, of its category."""

    question: str
    category: str | None
    event: Literal["added", "changed", "merged", "retired"]
    details: list[Detail]


@dataclass(frozen=True)
class Diff:
    guideline: Detail | None
    changes: list[Change]

    def __bool__(self) -> bool:
        return bool(self.guideline or self.changes)


def compare(old: Revision, new: Revision) -> Diff:
    changes = []
    if order := _order("Order of the questions", old.questions, new.questions):
        first = next(question for key, question in new.questions.items() if key in old.questions)
        changes.append(Change(first.name, None, "changed", order))
    for key, question in (old.questions | new.questions).items():
        if key not in new.questions:
            changes.append(Change(question.name, None, "retired", []))
        elif before := old.questions.get(key):
            changes += _question_changes(before, question, key_mapping(key, old, new))
        else:
            changes += _question_changes(None, question, {})
    before_text, text = (revision.guideline.replace("\r\n", "\n").strip() for revision in (old, new))
    return Diff(Detail(GUIDELINE, before_text, text) if before_text != text else None, changes)


def _question_changes(old: Question | None, new: Question, keys: Mapping[str, str]) -> Iterator[Change]:
    """`keys` says what each old category is now."""
    before = {category.key: category for category in old.categories} if old else {}
    after = {category.key: category for category in new.categories}
    details = _details(_question_fields(old) if old else {}, _question_fields(new))
    if details := details + _order("Order", before, after):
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
            yield _merged(new, category.name, after[keys[key]])
    # One that was already retired, or part of another, can be merged too.
    heirs = {key: keys.get(category.key) for category in before.values() for key in category.merges}
    for heir in after.values():
        for key in heir.merges:
            if key not in before and heirs.get(key) != heir.key:
                yield _merged(new, key, heir)


def _merged(question: Question, name: str, heir: Category) -> Change:
    return Change(question.name, name, "merged", [Detail("Now part of", "", heir.name)])


def _order(name: str, old: Mapping[str, object], new: Mapping[str, Question | Category]) -> list[Detail]:
    """Of those that both have, if it differs."""
    orders = [key for key in old if key in new], [key for key in new if key in old]
    was, now = (", ".join(new[key].name for key in order) for order in orders)
    return [] if orders[0] == orders[1] else [Detail(name, was, now)]


def _details(old: Mapping[str, str], new: Mapping[str, str]) -> list[Detail]:
    return [Detail(name, old.get(name, ""), text) for name, text in new.items() if old.get(name, "") != text]


def _question_fields(question: Question) -> dict[str, str]:
    settings = {setting.label: _spelled(getattr(question, setting.name)) for setting in question.settings()}
    return {"Wording": question.prompt, "Type": question.title, **settings}


def _category_fields(category: Category) -> dict[str, str]:
    examples = "\n\n".join(example.text.strip() for example in category.examples)
    return {"Name": category.name, DEFINITION: category.definition, "Examples": examples}


def _spelled(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else f"{value:.15g}"
