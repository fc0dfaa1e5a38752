"""The types of question: how each cleans a value, reads it from a cell, and is proposed from a column."""

from annotation.question_types.base import AnswerContext, Category, Condition, Example, Part, Question, Value
from annotation.question_types.registry import (
    TYPES,
    dump_for_widget,
    dump_questions,
    parse_question,
    parse_questions,
    propose_question,
)

__all__ = [
    "TYPES",
    "AnswerContext",
    "Category",
    "Condition",
    "Example",
    "Part",
    "Question",
    "Value",
    "dump_for_widget",
    "dump_questions",
    "parse_question",
    "parse_questions",
    "propose_question",
]
