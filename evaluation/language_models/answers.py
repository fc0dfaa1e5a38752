"""From a model's reply to its answers. What can't be read is an abstention with a reason, never a guess."""

import re
from dataclasses import dataclass, field
from typing import Any

import msgspec

from annotation.documents.models import Document
from annotation.errors import Invalid
from annotation.question_types import AnswerContext, Value
from annotation.question_types.follow_ups import is_asked
from evaluation.language_models.models import Completion, Reason
from evaluation.language_models.prompts import PromptBuilder

THINKING = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)


@dataclass(frozen=True)
class Abstention:
    reason: Reason
    detail: str = ""

    @property
    def words(self) -> str:
        return self.detail or f"{self.reason.label}."


@dataclass(frozen=True)
class Answers:
    """Each question that the prompt asked is in one of the two."""

    values: dict[str, Value] = field(default_factory=dict)
    abstentions: dict[str, Abstention] = field(default_factory=dict)


def json_object(text: str) -> dict[str, Any] | None:
    """The object that is the whole reply, apart from a code fence and a reasoning model's thoughts.

    >>> json_object('<think>Hm.</think> ```json\\n{"q": "a"}\\n```'), json_object('Maybe {"q": "a"}')
    ({'q': 'a'}, None)
    """
    text = THINKING.sub("", text).strip()
    if text.startswith("```") and text.endswith("```"):
        text = text[3:-3].removeprefix("json")
    try:
        return msgspec.json.decode(text, type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError):
        return None


def read_answers(prompt_builder: PromptBuilder, completion: Completion, document: Document) -> Answers:
    questions, read = prompt_builder.questions, Answers()
    if completion.fault or (given := json_object(completion.text)) is None:
        return Answers({}, dict.fromkeys(questions, Abstention(Reason(completion.fault or Reason.PROSE))))
    context, swapped = AnswerContext(document.text, answers=read.values), prompt_builder.is_swapped(document)
    for key, question in questions.items():
        earlier = {
            read.abstentions[other].reason for other in question.depends_on if other in read.abstentions
        }
        if earlier - {Reason.NOT_ASKED}:
            read.abstentions[key] = Abstention(Reason.EARLIER)
        elif earlier or not is_asked(question, questions, read.values):
            read.abstentions[key] = Abstention(Reason.NOT_ASKED)
        elif given.get(key) is None:
            read.abstentions[key] = Abstention(Reason.MISSING)
        else:
            try:
                value = question.from_model(given[key], context)
                read.values[key] = question.mirrored(value) if swapped else value
            except Invalid as error:
                misquoted = error.problems[0].code == Reason.NOT_IN_TEXT
                read.abstentions[key] = Abstention(
                    Reason.NOT_IN_TEXT if misquoted else Reason.INVALID, str(error)
                )
    return read
