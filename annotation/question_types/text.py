from collections.abc import Sequence
from dataclasses import dataclass

from annotation.errors import Invalid, quote
from annotation.question_types.base import AnswerContext, Part, Question
from annotation.question_types.columns import CellReader

LONGEST_ANSWER = 10_000


class TextReader(CellReader):
    question: "Text"

    def parse(self, cell: object) -> str:
        is_number = isinstance(cell, int | float) and not isinstance(cell, bool)
        return self.question.clean(str(cell) if is_number else cell, None)


@dataclass(frozen=True, kw_only=True)
class Text(Question):
    """The value is a string that isn't blank. It is stored and exported, and enters no statistic."""

    type = "text"
    title = "Free text"
    description = "Annotators type an answer in their own words. It has no agreement, gold or scores."
    reader_class = TextReader

    def __post_init__(self) -> None:
        if self.categories:
            raise Invalid("A free text has no categories.")

    def clean(self, value: object, context: AnswerContext | None) -> str:
        if not isinstance(value, str) or not (text := value.replace("\r\n", "\n").strip()):
            raise Invalid(
                f"The answer must be a text that isn't blank, not {quote(value)}.", code="not_a_text"
            )
        if len(text) > LONGEST_ANSWER:
            raise Invalid(f"The answer is longer than {LONGEST_ANSWER:,} characters.", code="not_a_text")
        if "\0" in text or text.encode(errors="ignore").decode() != text:
            raise Invalid("The answer holds a character that can't be stored.", code="unstorable")
        return text

    @property
    def own_words(self) -> bool:
        return True

    def parts(self, value: str) -> list[Part]:
        return [Part(value)]

    def agree(self, values: Sequence[str]) -> bool:
        """Other words are no dispute."""
        return True
