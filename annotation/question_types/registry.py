"""The types by name, and questions to and from JSON."""

import re
from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any

import msgspec

from annotation.errors import Invalid, Problem, TooLarge, quote
from annotation.names import fold
from annotation.question_types.base import Category, Question
from annotation.question_types.columns import Column
from annotation.question_types.follow_ups import check_condition
from annotation.question_types.multi_label import MultiLabel
from annotation.question_types.numeric import Numeric
from annotation.question_types.ordinal import Ordinal
from annotation.question_types.preference import Preference
from annotation.question_types.relations import Relations
from annotation.question_types.single_label import SingleLabel
from annotation.question_types.spans import Spans
from annotation.question_types.text import Text
from annotation.question_types.trees import in_tree_order

TYPES: dict[str, type[Question]] = {
    kind.type: kind
    for kind in (SingleLabel, MultiLabel, Ordinal, Numeric, Spans, Relations, Preference, Text)
}
MAX_QUESTIONS = 100
KEY = re.compile(r"\w[\w-]{0,63}")
RESERVED_KEYS = {"id", "text", "annotator", "skipped", "unsure", "comment", "seconds", "saved_at", "state"}
"""The other columns of a file of labels."""


def parse_question(data: object) -> Question:
    """A question from its JSON form, in which a category may be a bare key."""
    if not isinstance(data, dict):
        raise Invalid("It must be an object with a `key` and a `type`.")
    kind = TYPES.get(str(data.get("type")))
    if kind is None:
        raise Invalid(f"The type must be one of {', '.join(TYPES)}.")
    if unknown := data.keys() - {"type", *(field.name for field in kind.json_fields())}:
        raise Invalid(f"The type {kind.type} has no setting {quote(min(unknown))}.")
    if isinstance(categories := data.get("categories"), list):
        data = data | {"categories": list(map(_category, categories))}
    try:
        question = msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        raise Invalid(f"{error}.") from None
    question = question.with_tree(in_tree_order(question.categories))
    if not KEY.fullmatch(question.key):
        raise Invalid("The key must be up to 64 letters, digits, hyphens and underscores.")
    if fold(question.key) in RESERVED_KEYS:
        raise Invalid(f"The key {quote(question.key)} names another column in files of labels.")
    return question


def _category(data: object) -> dict[str, Any]:
    if not isinstance(data, dict):
        return {"key": str(data)}
    names = [field.name for field in fields(Category)]
    if unknown := data.keys() - names:
        raise Invalid(f"A category has no {quote(min(unknown))}, only {', '.join(names)}.")
    return data


def parse_questions(data: object) -> tuple[Question, ...]:
    if not isinstance(data, list) or not data:
        raise Invalid("A guideline needs at least one question.", field="questions")
    if len(data) > MAX_QUESTIONS:
        raise TooLarge(f"A guideline can have {MAX_QUESTIONS} questions at most.", field="questions")
    questions: dict[str, Question] = {}
    keys: set[str] = set()
    problems: list[Problem] = []
    for number, entry in enumerate(data, 1):
        try:
            question = parse_question(entry)
            if fold(question.key) in keys:
                raise Invalid(f"An earlier question has the key {quote(question.key)} too.")
            if not problems:  # Otherwise the question that it follows up on may be the faulty one.
                question = question.bound_to(questions)
                check_condition(question, questions)
            keys.add(fold(question.key))
            questions[question.key] = question
        except Invalid as error:
            problems.append(Problem(f"Question {number}: {error}", field="questions"))
    if problems:
        raise Invalid(problems)
    return tuple(questions.values())


def propose_question(
    name: str, cells: Sequence[str], type_name: str | None = None, column: Column | None = None
) -> Question:
    """A question for a column's distinct cells: of the type that is named, or the most telling that suits.

    >>> question = propose_question("Is it rude?", ["yes", "No", "Yes"])
    >>> question.key, question.type, [category.key for category in question.categories]
    ('is_it_rude', 'single_label', ['No', 'yes'])
    """
    column = column or Column(cells=lambda: cells)
    suitable = (
        kind
        for kind in (Preference, Relations, Spans, Numeric, Ordinal, MultiLabel, SingleLabel)
        if kind.suits_table(column.beside) and kind.suits(name, cells)
    )
    kind = TYPES[type_name] if type_name else next(suitable)
    return kind.propose(key_for(name), cells, column)


def key_for(column: str) -> str:
    key = "_".join(re.findall(r"\w[\w-]*", fold(column)))[:56] or "label"
    return f"{key}_answer" if key in RESERVED_KEYS else key


def dump_questions(questions: Sequence[Question]) -> list[dict[str, Any]]:
    return [_dump_question(question) for question in questions]


def dump_for_widget(question: Question) -> dict[str, Any]:
    """Without the empty fields of its categories, which add up where there are thousands."""
    data = _dump_question(question)
    filled = [{name: value for name, value in category.items() if value} for category in data["categories"]]
    return data | {"categories": filled}


def _dump_question(question: Question) -> dict[str, Any]:
    data = {"type": question.type, **asdict(question)}  # msgspec alone would leave out empty tuples.
    data["categories"] = data.pop("tree") or data["categories"]
    data.pop("underlying", None)
    return dict(msgspec.json.decode(msgspec.json.encode(data)))
