from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, TypeAlias, TypeVar

import msgspec

from annotation.results import Inline, Omittable
from evaluation.runs.models import RunKind, RunSource
from evaluation.scoring.performance.results import CategoryTable, ConfusionMatrix, Curves
from evaluation.stats.estimate import Estimate

Answer = TypeVar("Answer")


class DocumentResult(msgspec.Struct, Generic[Answer], frozen=True, array_like=True, gc=False):
    """A run's prediction for one document, as `Details.outcomes` stores it."""

    document: int
    gold: Answer
    predicted: Answer
    loss: float
    confidence: float | None


StoredResult: TypeAlias = DocumentResult[msgspec.Raw]
"""Its answers are still JSON. They can be long, and a page shows few of them."""


def decoded(result: StoredResult) -> DocumentResult[Any]:
    gold, predicted = msgspec.json.decode(result.gold), msgspec.json.decode(result.predicted)
    return DocumentResult(result.document, gold, predicted, result.loss, result.confidence)


@dataclass(frozen=True)
class PredictedDocument:
    """A `DocumentResult` with its document's id and text."""

    id: str
    text: str
    gold: Any
    predicted: Any
    """Null where the model abstained, or its earlier answers don't ask this question."""
    loss: float
    """0 if the prediction is right."""
    confidence: float | None


@dataclass(frozen=True)
class RunPrediction:
    id: str
    label: Any
    """Null where the model abstained, or its earlier answers don't ask this question."""
    confidence: float | None
    """The label's probability or, for a set, that of its least sure category. Null without scores."""
    text: str | None
    """Modellers don't get it."""


@dataclass(frozen=True)
class RunSummary:
    """A run, with its metrics on one gold version if it has been scored."""

    id: int
    model: str
    seed: int | None
    kind: RunKind
    question: str
    """Its key."""
    revision: int | None
    """The guideline's, which has its categories."""
    source: RunSource
    gold: int | None
    split: int | None
    part: str
    author: str
    created_at: datetime
    withdrawn: bool
    replaced_by: int | None
    """The later run that counts instead."""
    documents: int
    """Those that it is scored on or, without `gold`, all that it has."""
    abstained: int
    """Those of them without a prediction. The `metrics` count them as wrong."""
    partial: bool
    """Whether it lacks some of the gold documents, and so isn't ranked."""
    metrics: dict[str, Estimate]
    on_answered: dict[str, Estimate]
    """Where it abstained: the metrics on the other documents."""
    positive: str
    """Of two categories, the one that `average_precision` is of."""
    assisted_left_out: Omittable[int | None] = None
    """The gold version's documents with assisted labels. With any, it is scored on the blind ones only."""


@dataclass(frozen=True)
class RunDetails:
    """A run, with all its figures on one gold version."""

    summary: Inline[RunSummary]
    scored_on: list[int | None]
    """The numbers of the gold versions."""
    notes: list[str]
    """On its file."""
    sealed: bool
    """If so, there are no `tables`, `curves` or `confusion`."""
    test_runs_left: int | None
    """Yours, where it is sealed."""
    tables: Omittable[list[CategoryTable] | None] = None
    curves: Omittable[list[Curves] | None] = None
    confusion: Omittable[ConfusionMatrix | None] = None
    runs: Omittable[list[int] | None] = None
    """In the answer to an upload with several seeds: all its runs, of which this is the last."""


@dataclass(frozen=True)
class UploadedRun:
    summary: Inline[RunSummary]
    notes: list[str]
    """On this question's predictions."""
    test_runs_left: int | None
    """Yours for this question, where it is sealed."""


@dataclass(frozen=True)
class UploadedRuns:
    """The runs that one request has made."""

    runs: list[UploadedRun]
    """One for each question and seed."""
    notes: list[str]
    """On the file."""


@dataclass(frozen=True)
class RescoredRuns:
    scored: list[int]
    refused: dict[int, str]
    """The reason, by the run's id."""


@dataclass(frozen=True)
class FBeta:
    beta: float
    metrics: dict[str, Estimate]
    tables: list[CategoryTable]


@dataclass(frozen=True)
class GroupScore:
    value: str
    documents: int
    score: Estimate


@dataclass(frozen=True)
class RunBreakdown:
    """A run's score on each group of documents."""

    metric: str
    title: str
    """The metric's."""
    field: str
    """Empty for unanimous against disputed documents."""
    groups: list[GroupScore]
    """The worst first."""
    unlisted: int
    """How many values of the field are neither among the commonest nor among the worst."""
