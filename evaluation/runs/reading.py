"""From an uploaded file to predictions that can be scored, or to all that is wrong with it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import nan
from typing import TYPE_CHECKING
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from annotation.errors import Invalid, Problem, quote
from annotation.files.options import Options
from annotation.files.values import Prediction, PredictionsFile, read_predictions
from annotation.imports.staging import uploaded_table
from annotation.jobs.attempts import Attempt
from evaluation.runs.columns import unread_scores, with_prediction_column
from evaluation.runs.lookup import Lookup
from evaluation.runs.models import Kind, model_name
from evaluation.runs.payloads import Predicted
from evaluation.runs.scopes import Address, Scope, every_scope
from evaluation.scoring.performance.predictions import Predictions
from evaluation.splits.queries import parts_by_document

if TYPE_CHECKING:
    from evaluation.scoring.performance.base import Performance

MOST_PROBLEMS = 100
IDS_IN_A_MESSAGE = 20
ROUNDING = 1e-6
"""How far a sum of 32-bit probabilities can stray."""
OFF_THE_SCALE = "If the model means numbers outside the scale, upload again with `beyond_scale` switched on."


@dataclass(frozen=True, kw_only=True)
class Submission:
    scope: Address
    model: str
    seed: int | None = None
    kind: str = Kind.LABELS.value
    beyond_scale: bool = False
    options: Options = field(default_factory=Options)

    def __post_init__(self) -> None:
        object.__setattr__(self, "model", model_name(self.model))


def read_run(
    attempt: Attempt,
    upload: UUID,
    submission: Submission,
    scope: Scope,
    performance: "Performance",
    wanted: Iterable[int],
) -> tuple[Predicted, list[str]]:
    """The predictions, which cover the `wanted` documents, and notes on the file."""
    file, pks = _read_file(attempt, upload, submission, scope, performance)
    in_file = np.array([pks[row.document] for row in file.predictions], dtype=np.int64)
    order = in_file.argsort(kind="stable")
    rows, documents = [file.predictions[place] for place in order.tolist()], in_file[order].tolist()
    scores, problems = _scores(rows, performance)
    problems += _misplaced(rows, documents, scope)
    problems = sorted(problems, key=lambda problem: problem.row or 0)
    if len(problems) > MOST_PROBLEMS:
        problems[MOST_PROBLEMS:] = [
            Problem(f"There are {len(problems) - MOST_PROBLEMS:,} more such problems.")
        ]
    if missing := sorted(set(wanted).difference(documents)):
        problems.append(_missing(missing, set(documents), scope))
    if problems:
        raise Invalid(problems)
    predictions = Predictions([row.value for row in rows], scores)
    return Predicted(in_file[order], predictions), file.notes + performance.doubts(predictions)


def _read_file(
    attempt: Attempt, upload: UUID, submission: Submission, scope: Scope, performance: "Performance"
) -> tuple[PredictionsFile, dict[str, int]]:
    """With the primary keys of its documents."""
    lookup = Lookup(attempt.member.project)
    question = performance.answered(beyond_scale=submission.beyond_scale)
    with uploaded_table(attempt, upload, submission.options, [performance.question]) as table:
        clusters = submission.kind == Kind.CLUSTERS
        options = with_prediction_column(table, submission.options, performance.question, clusters=clusters)
        if not performance.question.marks_text and table.choose(options.id, "id") is not None:
            lookup.expect(scope)
        try:
            file = read_predictions(table, options, question, lookup, extras=["fold"])
        except Invalid as error:
            off_the_scale = any("outside the scale" in problem.message for problem in error.problems)
            if off_the_scale and not submission.beyond_scale:
                error.problems.append(Problem(OFF_THE_SCALE))
            raise
    if performance.takes_scores and not any(row.scores for row in file.predictions):
        file.notes.extend(unread_scores(table, performance.keys))
    return file, lookup.pks


def _scores(
    rows: Sequence[Prediction], performance: "Performance"
) -> tuple[NDArray[np.float64] | None, list[Problem]]:
    if not performance.takes_scores or not any(row.scores for row in rows):
        return None, []
    cells = [row.scores or {} for row in rows]
    given = np.column_stack([[scores.get(key, nan) for scores in cells] for key in performance.keys])
    scores, wrong = performance.complete(given.clip(0, 1))
    messages = dict(wrong)
    for place in np.flatnonzero(((given < -ROUNDING) | (given > 1 + ROUNDING)).any(axis=1)).tolist():
        messages[place] = "The scores must be probabilities, from 0 to 1."
    for place in np.flatnonzero(np.isnan(given).all(axis=1)).tolist():
        messages[place] = "This row has no scores, and others have."
    return scores, [Problem(message, rows[place].row) for place, message in messages.items()]


def _misplaced(rows: Sequence[Prediction], documents: Sequence[int], scope: Scope) -> Iterator[Problem]:
    """A `fold` column that disagrees with the split means that the model was trained on other folds."""
    folds: Mapping[int, str] = parts_by_document(scope.split) if scope.split and scope.folds else {}
    for place, (row, document) in enumerate(zip(rows, documents, strict=True)):
        [named], actual = row.extras, folds.get(document)
        if place and documents[place - 1] == document:
            yield Problem(f"The document {quote(row.document)} is in row {rows[place - 1].row} too.", row.row)
        elif named and actual and actual not in (named, f"fold-{named}"):
            yield Problem(f"The split has {quote(row.document)} in {actual}, not in {quote(named)}.", row.row)


def _missing(missing: list[int], given: set[int], scope: Scope) -> Problem:
    named = scope.gold.project.documents.filter(pk__in=missing[:IDS_IN_A_MESSAGE]).order_by("pk")
    ids = [*map(quote, named.values_list("key", flat=True)), *["…"] * (len(missing) > IDS_IN_A_MESSAGE)]
    meant = next((part for part in every_scope(scope.gold) if part.part and _fits(given, part)), None)
    hint = f"The file fits {meant.title.lower()}: upload it for that split and part. " if meant else ""
    return Problem(
        f"{hint}There is no prediction for {len(missing):,} of the documents of {scope.phrase}: "
        f"{', '.join(ids)}."
    )


def _fits(given: set[int], scope: Scope) -> bool:
    """Whether these are the scope's documents, and few others."""
    own = set(scope.items.values_list("document", flat=True))
    return own <= given and 2 * len(own) > len(given)
