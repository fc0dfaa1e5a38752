"""The columns that modellers write in place of ours."""

from collections.abc import Collection
from dataclasses import replace

from annotation.errors import Invalid, quote
from annotation.files.options import Options
from annotation.files.table import Table
from annotation.names import fold
from annotation.question_types import Question

PREDICTION_COLUMNS = {fold(name) for name in ("prediction", "predicted", "predicted_label", "pred", "y_pred")}
SCORE_WORDS = ("score", "prob", "confidence", "logit")
COLUMNS_IN_A_NOTE = 5


def with_prediction_column(table: Table, options: Options, question: Question) -> Options:
    """A column added to downloaded gold leaves gold itself in `label`, which would score as flawless."""
    column = next((name for name in table.columns if fold(name) in PREDICTION_COLUMNS), None)
    if column is None or options.answers:
        return options
    if table.find("label") is not None:
        raise Invalid(
            f"The file has both “label” and {quote(column)}. Keep only the one with the predictions.",
            field="file",
        )
    return replace(options, answers={question.key: column})


def unread_scores(table: Table, keys: Collection[str]) -> list[str]:
    """Of a file in which no scores were found: a note on the columns that seem to be meant for them."""
    categories = set(map(fold, keys))
    meant = [
        quote(name)
        for name in table.columns
        if fold(name) in categories or any(word in fold(name) for word in SCORE_WORDS)
    ]
    named = ", ".join(meant[:COLUMNS_IN_A_NOTE])
    return (
        [f"No scores were read from {named}. They need a column score_KEY for each category."]
        if meant
        else []
    )
