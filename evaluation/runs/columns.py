"""Finds the predictions and the scores in a file whose columns have other names than ours."""

import re
from collections.abc import Collection
from dataclasses import replace

from annotation.errors import Invalid, quote
from annotation.files.options import Options
from annotation.files.table import Table
from annotation.files.values import SCORE_PREFIX
from annotation.names import fold, letters_of
from annotation.question_types import Question

PREDICTED = "pred|preds|predicted|predictions?|yhat|model(?=label)"
CLUSTERED = "clusters?"
BESIDE = "y|model|id|labels?|class(es)?|category|categories|values?|spans"
SCORE_WORDS = ("score", "prob", "confidence", "logit")
COLUMNS_IN_A_NOTE = 5


def with_prediction_column(table: Table, options: Options, question: Question, *, clusters: bool) -> Options:
    """The options, with a column such as `prediction` chosen if the file has one.

    A file that has `label` too is refused: that is probably downloaded gold, which would score as flawless.
    """
    marks = f"{PREDICTED}|{CLUSTERED}" if clusters else PREDICTED
    beside = f"({BESIDE}|{marks}|{letters_of(question.key)})"
    meant = re.compile(f"{beside}{{0,2}}({marks}){beside}{{0,2}}")
    names = [name for name in table.columns if table.may_answer(name) and meant.fullmatch(letters_of(name))]
    if not names or options.answers:
        return options
    if table.find("label") is not None:
        names.insert(0, "label")
    if len(names) > 1:
        raise Invalid(
            f"The file has both {quote(names[0])} and {quote(names[1])}. "
            "Keep only the one with the predictions.",
            field="file",
        )
    return replace(options, answers={question.key: names[0]})


def unread_scores(table: Table, keys: Collection[str]) -> list[str]:
    """A note on the columns that seem to hold scores, for a file in which none were read."""
    categories = set(map(fold, keys))
    meant = [
        quote(name)
        for name in table.columns
        if fold(name) in categories or any(word in fold(name) for word in SCORE_WORDS)
    ]
    named = ", ".join(meant[:COLUMNS_IN_A_NOTE])
    empty = any(fold(name).startswith(SCORE_PREFIX) for name in table.columns)
    why = "Every cell is empty or NaN." if empty else "They need a column score_KEY for each category."
    return [f"No scores were read from {named}. {why}"] if meant else []
