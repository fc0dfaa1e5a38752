"""A run's results as tables: for a spreadsheet, and typeset for a paper."""

from collections.abc import Mapping, Sequence

from evaluation.reports.files import Table
from evaluation.reports.formatting import with_interval
from evaluation.reports.typesetting import Printed
from evaluation.runs.analyses import Breakdown
from evaluation.runs.outcomes import Outcome, with_documents
from evaluation.scoring.performance.metrics import METRICS
from evaluation.scoring.performance.results import Scorecard, StandIn
from evaluation.stats.estimate import Estimate

MEASURES = ("precision", "recall", "f1")


def cells(estimate: Estimate) -> tuple[float | None, ...]:
    return estimate.value, estimate.low, estimate.high


def metrics(estimates: Mapping[str, Estimate]) -> Table:
    return ("metric", "value", "low", "high"), [(name, *cells(one)) for name, one in estimates.items()]


def categories(card: Scorecard) -> Table:
    figures = [name + end for name in MEASURES for end in ("", "_low", "_high")]
    return ("table", "category", "gold", "predicted", *figures), [
        (table.title, row.key, row.gold, row.predicted, *(c for m in MEASURES for c in cells(row.metrics[m])))
        for table in card.tables
        for row in table.rows
    ]


def printed_categories(card: Scorecard, names: Mapping[str, str], model: str) -> Printed:
    rows = [
        [names[row.key], f"{row.gold:,}", *(with_interval(row.metrics[name]) for name in MEASURES)]
        for row in card.categories
    ]
    caption = f"{model} on {card.documents:,} documents, per category, with 95% intervals."
    return Printed(caption, ["Category", "In gold", "Precision", "Recall", "F1"], rows, "lrrrr")


def confusion(card: Scorecard) -> Table:
    matrix = card.confusion
    rows = [(matrix.rows[at], matrix.columns[to], count) for at, to, count in matrix.cells] if matrix else []
    return ("gold", "predicted", "documents"), rows


def curves(card: Scorecard) -> Table:
    return ("category", "curve", "x", "y"), [
        (one.key, name, *point)
        for one in card.curves
        for name, points in (("roc", one.roc), ("precision_recall", one.precision_recall))
        for point in points
    ]


def documents(outcomes: Sequence[Outcome]) -> Table:
    return ("id", "text", "gold", "predicted", "loss", "confidence"), (
        (document.key, document.text, row.gold, row.predicted, row.loss, row.confidence)
        for row, document in with_documents(outcomes)
    )


def breakdown(found: Breakdown) -> Table:
    rows = [(group.value, group.documents, *cells(group.score)) for group in found.groups]
    return ("value", "documents", found.metric, "low", "high"), rows


def printed_breakdown(found: Breakdown, model: str) -> Printed:
    metric, field = METRICS[found.metric].title, found.field or "Annotators were"
    rows = [[group.value, f"{group.documents:,}", with_interval(group.score)] for group in found.groups]
    caption = f"{metric} of {model} on each group of documents, with 95% intervals."
    return Printed(caption, [field, "Documents", metric], rows, "lrr")


def stand_in(found: StandIn) -> Table:
    return ("annotator", "documents", "advantage", "p_value", "won"), [
        (row.annotator, row.documents, row.advantage, row.p_value, row.won)
        for row in (found.model.annotators if found.model else ())
    ]
