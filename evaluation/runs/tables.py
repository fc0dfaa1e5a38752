"""A run's results as tables: for a spreadsheet, and typeset for a paper."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from itertools import starmap

from annotation.web.components import counted
from evaluation.gold.models import GoldVersion
from evaluation.reports.files import Table
from evaluation.reports.formatting import with_interval
from evaluation.reports.typesetting import PaperTable
from evaluation.runs.display import MetricValue
from evaluation.runs.labelled_documents import documents_to_predict
from evaluation.runs.models import Score
from evaluation.runs.queries import predicted_documents
from evaluation.runs.results import PredictedDocument, RunBreakdown, StoredResult
from evaluation.runs.scopes import Scope
from evaluation.scoring.performance.results import AltTest, Scorecard
from evaluation.splits.exports import context_columns
from evaluation.splits.queries import parts_by_document
from evaluation.stats.estimate import Estimate

MEASURES = ("precision", "recall", "f1")


def cells(estimate: Estimate | None) -> tuple[float | None, ...]:
    return (estimate.value, estimate.low, estimate.high) if estimate else (None, None, None)


def with_intervals(estimates: Iterable[Estimate]) -> str:
    """The words on intervals that end a caption, if any of the estimates has one."""
    return ", with 95% intervals" if any(estimate.low is not None for estimate in estimates) else ""


def metrics(figures: Sequence[MetricValue]) -> Table:
    rows = []
    for one in figures:
        words = one.metric.title, one.note or one.estimate.reason
        rows.append(
            (one.metric.name, *cells(one.estimate), *words, one.on_answered and one.on_answered.value)
        )
    return ("metric", "value", "low", "high", "title", "note", "on_answered"), rows


def categories(card: Scorecard) -> Table:
    rows = []
    for table in card.tables:
        for row in table.rows:
            figures = [cell for name in MEASURES for cell in cells(row.metrics[name])]
            rows.append((table.title, row.key, row.gold, row.predicted, *figures))
    columns = [name + end for name in MEASURES for end in ("", "_low", "_high")]
    return ("table", "category", "gold", "predicted", *columns), rows


def printed_categories(card: Scorecard, names: Mapping[str, str], score: Score) -> PaperTable:
    several, rows = len(card.tables) > 1, []
    for table in card.tables:
        for row in table.rows:
            start = [table.title, names[row.key]] if several else [names[row.key]]
            figures = [with_interval(row.metrics[name]) for name in MEASURES]
            rows.append([*start, f"{row.gold:,}", f"{row.predicted:,}", *figures])
    first = ["Table", "Category"] if several else ["Category"]
    intervals = with_intervals(one for row in card.categories for one in row.metrics.values())
    return PaperTable(
        f"Each category’s scores for {_run_on_documents(score)}{intervals}.",
        [*first, "In gold", "Predicted", "Precision", "Recall", "F1"],
        rows,
        "l" * len(first) + "rrrrr",
    )


def _run_on_documents(score: Score) -> str:
    run = score.run
    seed = "" if run.seed is None else f", seed {run.seed}"
    replaced = f", replaced by run {score.replaced_by}" if score.replaced_by else ""
    status = ", withdrawn" if run.withdrawn_at else replaced
    documents = f"{score.documents:,} documents of {score.scope.phrase}"
    unanswered = f" ({score.abstained:,} without an answer, which count as wrong)" if score.abstained else ""
    return f"{run.model} (run {run.pk}{seed}{status}) on {documents}{unanswered}"


def confusion(card: Scorecard) -> Table:
    matrix, rows = card.confusion, []
    if matrix:
        totals = matrix.row_totals
        rows = [(matrix.rows[at], matrix.columns[to], n, n / totals[at]) for at, to, n in matrix.cells]
    return ("gold", "predicted", "documents", "share_of_gold"), rows


def curves(card: Scorecard) -> Table:
    return ("category", "curve", "x", "y"), [
        (one.key, name, *point)
        for one in card.curves
        for name, points in (("roc", one.roc), ("precision_recall", one.precision_recall))
        for point in points
    ]


def documents(results: Sequence[StoredResult]) -> Table:
    columns = [field.name for field in fields(PredictedDocument)]
    return columns, (list(vars(row).values()) for row in predicted_documents(results))


def breakdown(found: RunBreakdown) -> Table:
    rows = [(group.value, group.documents, *cells(group.score), found.title) for group in found.groups]
    return ("value", "documents", found.metric, "low", "high", "title"), rows


def printed_breakdown(found: RunBreakdown, score: Score) -> PaperTable:
    rows = [[group.value, f"{group.documents:,}", with_interval(group.score)] for group in found.groups]
    intervals = with_intervals(group.score for group in found.groups)
    caption = f"{found.title} of {_run_on_documents(score)}, in groups from worst to best{intervals}."
    if found.unlisted:
        caption += f" It leaves out {counted(found.unlisted, 'rarer value')}."
    return PaperTable(caption, [found.field or "Annotators were", "Documents", found.title], rows, "lrr")


def alt_test(found: AltTest) -> Table:
    """A row for each annotator. The verdicts, which are of them all, are repeated in each."""
    columns = ["annotator", "documents", "advantage", "p_value", "won", "epsilon"]
    for who in ("model", "baseline"):
        columns += [f"{who}_passed", f"{who}_winning_rate", f"{who}_advantage"]
    rows = []
    if found.model and found.baseline:
        verdicts = [found.model.passed, found.model.winning_rate, found.model.advantage]
        verdicts += [found.baseline.passed, found.baseline.winning_rate, found.baseline.advantage]
        for row in found.model.annotators:
            own = row.annotator, row.documents, row.advantage, row.p_value, row.won
            rows.append((*own, found.epsilon, *verdicts, found.unpredicted))
    return (*columns, "unpredicted"), rows


def to_predict(scope: Scope, *more: GoldVersion) -> Table:
    """The documents as a modeller may see them, with their part unless the scope is one."""
    context = context_columns(scope.gold.project)
    parts = parts_by_document(scope.split) if scope.split and not scope.part else {}
    documents = documents_to_predict(scope, *more).order_by("pk").values_list("pk", "key", "text", "metadata")

    def row(pk: int, key: str, text: str, metadata: dict[str, object]) -> list[object]:
        values = [key, text, *map(metadata.get, context.values())]
        return [*values, parts[pk]] if parts else values

    columns = ["id", "text", *context]
    return [*columns, "part"] if parts else columns, starmap(row, documents.iterator(500))
