"""The values in a file's columns of answers, and the questions and missing values that they suggest."""

from collections import Counter
from collections.abc import Mapping, Sequence

from annotation.errors import Invalid, TooLarge
from annotation.files.findings import Findings
from annotation.files.limits import MAX_TEXT
from annotation.files.options import Options
from annotation.files.table import Table, is_empty
from annotation.files.writers import as_text
from annotation.question_types import Question, propose_question
from annotation.question_types.categorical import spelling
from annotation.question_types.numeric import number_in
from annotation.question_types.registry import MAX_QUESTIONS

USUAL_MISSING = {
    *("x", "-", "–", "—", "?", ".", "na", "n/a", "nan", "null", "missing", "skip", "skipped"),
    *("#n/a", "#div/0!", "#value!", "#ref!"),
}


def count_values(table: Table, options: Options) -> dict[str, Counter[str]]:
    """For each question that the options name, how often each cell is in its columns, in the whole file."""
    places = [
        (key, table.require(name, "answers"))
        for answers in (options.answers, *options.annotators.values())
        for key, name in answers.items()
        if name
    ]
    counts: dict[str, Counter[str]] = {key: Counter() for key, _ in places}
    if len(counts) > MAX_QUESTIONS:
        raise TooLarge(f"A project can have {MAX_QUESTIONS} questions at most.", field="file")
    for _, cells in table.rows(Findings()):
        for key, place in places:
            if not is_empty(cell := cells[place]):
                counts[key][cell if isinstance(cell, str) else as_text(cell)] += 1
    return counts


def propose_missing(counts: Mapping[str, Counter[str]], questions: Sequence[Question] = ()) -> list[str]:
    """The usual marks for "no answer", where they can't be one: `NA` may well be a category.

    With the questions known, that is where they are no category. Otherwise it is where all else is a number.
    """
    by_key = {question.key: question for question in questions}
    missing: set[str] = set()
    answers: set[str] = set()
    for key, cells in counts.items():
        marks = {cell.strip() for cell in cells if len(cell) < 20 and spelling(cell) in USUAL_MISSING}
        if key in by_key:
            answers |= {mark for mark in marks if can_read(by_key[key], mark)}
        else:
            others = [cell for cell in cells if cell.strip() not in marks]
            if len(others) < 2 or any(number_in(cell) is None for cell in others):
                answers |= marks
        missing |= marks
    return sorted(missing - answers)


def propose_questions(
    counts: Mapping[str, Counter[str]], options: Options, types: Mapping[str, str] | None = None
) -> list[Question]:
    """A question for each key, of the type that `types` gives it, or else that its values suggest."""
    missing = set(map(spelling, options.missing))
    return [
        propose_question(
            key,
            [cell for cell, _ in cells.most_common() if not missing or spelling(cell) not in missing],
            (types or {}).get(key),
        )
        for key, cells in counts.items()
    ]


def can_read(question: Question, cell: str) -> bool:
    try:
        question.read(cell, length=MAX_TEXT)
    except Invalid:
        return False
    return True
