"""Leaderboards and comparisons as tables: for a spreadsheet, and typeset for a paper."""

from collections.abc import Callable, Sequence

from evaluation.comparison.results import (
    DocumentDifference,
    Leaderboard,
    LeaderboardEntry,
    ModelsByQuestion,
    StrategyCheck,
)
from evaluation.reports.files import Table
from evaluation.reports.formatting import figure, p_value, with_interval
from evaluation.reports.typesetting import PaperTable
from evaluation.runs.queries import with_documents
from evaluation.runs.scopes import Scope
from evaluation.runs.tables import cells, with_intervals
from evaluation.scoring.performance.results import HumanBaseline

GROUPS = "Models that share a letter can't be told apart at the 5% level, after Holm's correction."
ABSTENTIONS = "No answer counts as a wrong one; its column is the sum over a model's runs."
GAPS = "The gap's interval and p have that correction too."
OVER_SEEDS = "Tests over seeds hold for these documents only."


def leaderboard(board: Leaderboard) -> Table:
    rows = []
    for entry in board.entries:
        score = *cells(entry.score), entry.deviation, len(entry.scores), " ".join(entry.groups)
        more = entry.test_runs, board.documents, *cells(entry.gap), entry.p_value, board.title
        rows.append((entry.rank, entry.model, entry.baseline, *score, *more, entry.abstained))
    figures = board.metric, "low", "high", "deviation", "n", "groups"
    gap = "gap", "gap_low", "gap_high", "p_value"
    return ("rank", "model", "baseline", *figures, "test_runs", "documents", *gap, "title", "abstained"), rows


def printed_leaderboard(board: Leaderboard, scope: Scope) -> PaperTable:
    columns: list[tuple[str, str, Callable[[LeaderboardEntry], str]]] = [
        ("Rank", "r", lambda entry: str(entry.rank or "")),
        ("Model", "l", lambda entry: f"{entry.model} (baseline)" if entry.baseline else entry.model),
        (board.title, "r", lambda entry: with_interval(entry.score)),
    ]
    if board.has_spread:
        columns.append(("SD", "r", lambda entry: figure(entry.deviation)))
        columns.append(("n", "r", lambda entry: str(len(entry.scores))))
    if board.has_gaps:
        columns.append(("Gap to the best", "r", lambda entry: with_interval(entry.gap) if entry.gap else ""))
        columns.append(("p", "r", lambda entry: p_value(entry.p_value) if entry.gap else ""))
    columns.append(("Group", "l", lambda entry: " ".join(entry.groups)))
    if board.abstaining:
        columns.append(("No answer", "r", lambda entry: "" if entry.baseline else f"{entry.abstained:,}"))
    if board.test_runs:
        columns.append(("Test runs", "r", lambda entry: "" if entry.baseline else str(entry.test_runs or 0)))
    return PaperTable(
        _leaderboard_caption(board, scope),
        [title for title, _, _ in columns],
        [[cell(entry) for _, _, cell in columns] for entry in board.entries],
        "".join(side for _, side, _ in columns),
    )


def _leaderboard_caption(board: Leaderboard, scope: Scope) -> str:
    among = f" of the {board.documents + board.uncovered:,}" if board.uncovered else ""
    runs = f"{board.folds} folds" if board.folds else "seeds"
    over = f", as the mean over {runs}" if board.has_spread else ""
    intervals = with_intervals(entry.score for entry in board.entries)
    sentences = [
        f"{board.title} on {board.documents:,}{among} documents of {scope.phrase}{over}{intervals}.",
        "" if board.titled_metric.higher_is_better else "Lower is better.",
        ABSTENTIONS if board.abstaining else "",
        GROUPS,
        GAPS if board.has_gaps else "",
        OVER_SEEDS if board.over_seeds else "",
        "Those without a letter weren't tested." if not all(one.groups for one in board.entries) else "",
    ]
    return " ".join(filter(None, sentences))


def by_question(found: ModelsByQuestion) -> Table:
    """A row for each question and model, and for each question's baseline."""
    rows: list[Sequence[object]] = []
    for row in found.results:
        start = row.question, row.gold, row.documents, row.metric
        rows += [(*start, one.model, False, *cells(one.score), one.seeds, one.best) for one in row.scores]
        if row.baseline:
            rows.append((*start, None, True, *cells(row.baseline), None, None))
    figures = "value", "low", "high"
    return ("question", "gold", "documents", "metric", "model", "baseline", *figures, "seeds", "best"), rows


def printed_by_question(found: ModelsByQuestion) -> PaperTable:
    scored = [(row, own) for row, own in found.grid if row.baseline]
    rows = []
    for row, own in scored:
        estimates = [row.baseline, *(one and one.score for one in own)]
        figures = [with_interval(one) if one else "" for one in estimates]
        rows.append([row.name, f"{row.documents:,}", row.heading, *figures])
    versions = ", ".join(str(row.gold) for row, _ in scored)
    sentences = [
        f"Models by question, on {found.documents_title.lower()}, with 95% intervals.",
        "Scores are means of the folds." if found.folds else "",
        "Several seeds are averaged." if found.has_seeds else "",
        "↓ marks a metric in which lower is better."
        if any(not row.higher_is_better for row, _ in scored)
        else "",
        "The baseline gives every document the same answer.",
        f"Gold versions, from the top: {versions}." if scored else "",
    ]
    header = ["Question", "Documents", "Metric", "Baseline", *found.models]
    return PaperTable(" ".join(filter(None, sentences)), header, rows, "lrl" + "r" * (1 + len(found.models)))


def human_baseline(humans: HumanBaseline) -> Table:
    columns = ("name", "human", "value", "low", "high", "difference", "difference_low", "difference_high")
    more: Sequence[object] = humans.documents, None, None, humans.score.reason
    rows = [("Annotators", True, *cells(humans.score), *cells(None), *more)]
    for row in humans.models:
        more = row.documents, row.unpredicted, row.annotators.value, row.note
        rows.append((row.model, False, *cells(row.score), *cells(row.difference), *more))
    return (*columns, "documents", "unpredicted", "annotators", "note"), rows


def strategies(check: StrategyCheck) -> Table:
    rows = []
    for row in check.models:
        for gold, placing in zip(check.golds, row.placings, strict=True):
            more = placing.moved, gold.uncovered, check.title
            rows.append(
                (row.model, gold.strategy, gold.documents, placing.rank, *cells(placing.score), *more)
            )
    figures = check.metric, "low", "high"
    return ("model", "strategy", "documents", "rank", *figures, "moved", "uncovered", "title"), rows


def differences(rows: Sequence[DocumentDifference]) -> Table:
    return ("id", "text", "gold", "a", "b", "a_loss", "b_loss"), (
        (document.key, document.text, row.gold, row.a, row.b, row.a_loss, row.b_loss)
        for row, document in with_documents(rows)
    )
