"""The types of question: how each cleans a value, reads it from a cell and writes it to one."""

from annotation.question_types.base import Category, Cell, Example, Part, Question, Value
from annotation.question_types.registry import (
    TYPES,
    dump_questions,
    parse_question,
    parse_questions,
    propose_question,
)

__all__ = [
    "TYPES",
    "Category",
    "Cell",
    "Example",
    "Part",
    "Question",
    "Value",
    "dump_questions",
    "parse_question",
    "parse_questions",
    "propose_question",
]
