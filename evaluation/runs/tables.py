"""A run's results as tables to download."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from evaluation.runs import tasks
from evaluation.runs.asking import Asked
from evaluation.runs.outcomes import Outcome, check_unsealed, report_of, with_documents
from evaluation.runs.waiting import awaited
from evaluation.scoring.performance.results import Report
from evaluation.stats.estimate import Estimate

Table: TypeAlias = tuple[Sequence[str], Iterable[Sequence[object]]]

OUTCOME_COLUMNS = ("id", "text", "gold", "predicted", "loss", "confidence")


def cells(estimate: Estimate) -> tuple[float | None, ...]:
    return estimate.value, estimate.low, estimate.high


def outcome_rows(outcomes: Sequence[Outcome]) -> Iterator[tuple[object, ...]]:
    for outcome, document in with_documents(outcomes):
        yield document.key, document.text, outcome.gold, outcome.predicted, outcome.loss, outcome.confidence


def metrics(asked: Asked) -> Table:
    rows = [(name, *cells(estimate)) for name, estimate in asked.score.metrics.items()]
    return ("metric", "value", "low", "high"), rows


def categories(asked: Asked) -> Table:
    measures = ("precision", "recall", "f1")
    rows = [
        (
            table.title,
            row.key,
            row.gold,
            row.predicted,
            *(cell for name in measures for cell in cells(row.metrics[name])),
        )
        for table in _report(asked).tables
        for row in table.rows
    ]
    figures = [name + end for name in measures for end in ("", "_low", "_high")]
    return ("table", "category", "gold", "predicted", *figures), rows


def confusion(asked: Asked) -> Table:
    matrix = _report(asked).confusion
    rows = (
        [(matrix.rows[row], matrix.columns[column], count) for row, column, count in matrix.cells]
        if matrix
        else []
    )
    return ("gold", "predicted", "documents"), rows


def curves(asked: Asked) -> Table:
    rows = [
        (one.key, name, *point)
        for one in _report(asked).curves
        for name, points in (("roc", one.roc), ("precision_recall", one.precision_recall))
        for point in points
    ]
    return ("category", "curve", "x", "y"), rows


def documents(asked: Asked) -> Table:
    return OUTCOME_COLUMNS, outcome_rows(asked.outcomes(errors_only=asked.query["errors_only"]))


def breakdown(asked: Asked) -> Table:
    found = awaited(asked.member, tasks.breakdown, **asked.breakdown())
    return ("group", "documents", found.metric, "low", "high"), [
        (row.name, row.documents, *cells(row.score)) for row in found.slices
    ]


def annotators(asked: Asked) -> Table:
    verdict = awaited(asked.member, tasks.stand_in, **asked.stand_in()).model
    rows = [(name, row.documents, row.advantage, row.p_value, row.won) for name, row in asked.named(verdict)]
    return ("annotator", "documents", "advantage", "p_value", "won"), rows


def _report(asked: Asked) -> Report:
    check_unsealed(asked.member, asked.score.scope)
    return report_of(asked.score)


TABLES = {
    table.__name__: table
    for table in (metrics, categories, confusion, curves, documents, breakdown, annotators)
}
