"""A run's results, rearranged and with their categories' names, for pages and tables."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

from annotation.documents.models import Document
from annotation.question_types import Category, Part, Question, Value
from annotation.web.components import percent
from evaluation.runs.models import Score
from evaluation.runs.predictions import ReadableRun
from evaluation.runs.results import DocumentResult
from evaluation.scoring.performance.metrics import Metric
from evaluation.scoring.performance.results import CategoryScore, CategoryTable, ConfusionMatrix
from evaluation.stats.estimate import Estimate

LARGEST_MATRIX = 30
MOST_CONFUSIONS = 20
MOST_SHARES = 12
EPSILONS = {0.2: "Experts", 0.15: "Skilled annotators", 0.1: "Crowd workers"}


@dataclass(frozen=True)
class MetricValue:
    metric: Metric
    estimate: Estimate
    note: str | None
    on_answered: Estimate | None = None


@dataclass(frozen=True)
class MatrixCell:
    row: int
    column: int
    gold: str
    predicted: str
    documents: int
    share: float | None
    """Its share of the row's documents."""


def category_names(question: Question) -> dict[str, str]:
    return {category.key: category.name for category in question.categories}


def figures(
    score: Score, metrics: Mapping[str, Estimate] | None = None, *, notes: bool = True
) -> list[MetricValue]:
    """The score's metrics, or these further ones. Notes name single categories, so a seal hides them."""
    return [
        MetricValue(
            score.metric(name),
            replace(estimate, note=None),
            estimate.note if notes else None,
            score.on_answered.get(name),
        )
        for name, estimate in (metrics or score.metrics).items()
    ]


def named_rows(
    tables: list[CategoryTable], question: Question
) -> list[tuple[str, list[tuple[str, CategoryScore]]]]:
    """Each table's title, and its rows with their categories' names."""
    names = category_names(question)
    return [(table.title, [(names[row.key], row) for row in table.rows]) for table in tables if table.rows]


def predicted_shares(run: ReadableRun) -> list[tuple[Category, int, float]]:
    """The commonest predicted categories, each with its documents and their share of all."""
    categories, total = {one.key: one for one in run.question.categories}, int(run.readable.sum())
    return [(categories[key], count, count / total) for key, count in run.counts().most_common(MOST_SHARES)]


class MatrixView:
    """A confusion matrix as a grid or, where that would be too large to read, its commonest errors."""

    def __init__(self, confusion: ConfusionMatrix, question: Question, *, of_clusters: bool) -> None:
        names = category_names(question)
        self.rows = [names[key] for key in confusion.rows]
        self.columns = [
            "No prediction" if key is None else key if of_clusters else names[key]
            for key in confusion.columns
        ]
        self.counts = {(row, column): documents for row, column, documents in confusion.cells}
        self.totals, self.keys = confusion.row_totals, confusion.columns
        self.of_clusters = of_clusters

    def cell(self, row: int, column: int) -> MatrixCell:
        documents = self.counts.get((row, column), 0)
        share = documents / self.totals[row] if documents else None
        return MatrixCell(row, column, self.rows[row], self.columns[column], documents, share)

    @property
    def grid(self) -> list[list[MatrixCell]]:
        if max(len(self.rows), len(self.columns)) > LARGEST_MATRIX:
            return []
        return [
            [self.cell(row, column) for column in range(len(self.columns))] for row in range(len(self.rows))
        ]

    @property
    def commonest_mix_up(self) -> MatrixCell | None:
        """The commonest error that is no abstention."""
        return next((cell for cell in self.largest if self.keys[cell.column] is not None), None)

    @property
    def largest(self) -> list[MatrixCell]:
        cells = Counter(
            {at: count for at, count in self.counts.items() if self.of_clusters or at[0] != at[1]}
        )
        return [self.cell(*at) for at, _ in cells.most_common(MOST_CONFUSIONS)]


@dataclass(frozen=True)
class AnswerLine:
    """A line under a document in `runs/side_by_side.html`: its gold, or what a model predicted."""

    name: str
    value: Value
    remark: str = ""
    is_cluster: bool = False


def side_by_side(
    document: Document, lines: list[AnswerLine], question: Question
) -> tuple[Document, list[AnswerLine], list[Part]]:
    """An entry of `runs/side_by_side.html`, with the parts that its lines differ in."""
    given = [question.parts(one.value) for one in lines if one.value is not None and not one.is_cluster]
    common = set(given[0]).intersection(*given) if len(given) > 1 else set()
    return document, lines, [part for parts in given for part in parts if part not in common]


def error_lines(result: DocumentResult[Value], question: Question, *, of_clusters: bool) -> list[AnswerLine]:
    """Gold and one run's prediction."""
    if result.predicted is None:
        return [AnswerLine("Gold", result.gold), AnswerLine("Predicted", None)]
    missed = question.lacking(result.gold, result.predicted)
    if missed is not None:
        spurious = question.lacking(result.predicted, result.gold)
        lines = [AnswerLine("Missed", missed), AnswerLine("Not in gold", spurious)]
        return [line for line in lines if line.value]
    remark = "" if result.confidence is None else f"{percent(result.confidence)} sure"
    predicted = AnswerLine("Cluster" if of_clusters else "Predicted", result.predicted, remark, of_clusters)
    return [AnswerLine("Gold", result.gold), predicted]


def model_line(model: str, value: Value, loss: float, other_loss: float, *, of_clusters: bool) -> AnswerLine:
    """The prediction of one of two models, ticked if it is the better."""
    remark = ""
    if loss < other_loss:
        remark = "✓ closer" if loss else "✓ right"
    return AnswerLine(model, value, remark, of_clusters)
