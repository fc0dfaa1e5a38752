"""Leaderboards and comparisons as tables: for a spreadsheet, and typeset for a paper."""

from collections.abc import Sequence

from evaluation.comparison.results import Difference, Leaderboard, StrategyCheck
from evaluation.reports.files import Table
from evaluation.reports.formatting import figure, with_interval
from evaluation.reports.typesetting import Printed
from evaluation.runs.outcomes import with_documents
from evaluation.runs.scopes import Scope
from evaluation.runs.tables import cells
from evaluation.scoring.performance.metrics import METRICS
from evaluation.scoring.performance.results import HumanBaseline

GROUPS = "Models that share a letter can't be told apart at the 5% level, after Holm's correction."


def leaderboard(board: Leaderboard) -> Table:
    rows = []
    for entry in board.entries:
        score = *cells(entry.score), entry.deviation, len(entry.scores), " ".join(entry.groups)
        rows.append((entry.rank, entry.model, entry.baseline, *score, entry.test_runs, board.documents))
    figures = board.metric, "low", "high", "deviation", "n", "groups"
    return ("rank", "model", "baseline", *figures, "test_runs", "documents"), rows


def printed_leaderboard(board: Leaderboard, scope: Scope) -> Printed:
    metric = METRICS[board.metric].title
    rows = [
        [
            str(entry.rank or ""),
            entry.model + " (baseline)" * entry.baseline,
            with_interval(entry.score),
            *[figure(entry.deviation), str(len(entry.scores))] * board.spread,
            " ".join(entry.groups),
        ]
        for entry in board.entries
    ]
    over = f", as the mean over {f'{board.folds} folds' if board.folds else 'seeds'}" * board.spread
    among = f" of the {board.documents + board.uncovered:,}" * bool(board.uncovered)
    lower = "" if METRICS[board.metric].higher_is_better else " Lower is better."
    return Printed(
        f"{metric} on {board.documents:,}{among} documents of {scope.phrase}{over}, "
        f"with 95% intervals.{lower} {GROUPS}",
        ["Rank", "Model", metric, *["SD", "n"] * board.spread, "Group"],
        rows,
        f"rlr{'rr' * board.spread}l",
    )


def human_baseline(humans: HumanBaseline) -> Table:
    rows = [(row.model, False, *cells(row.score), *cells(row.difference)) for row in humans.models]
    columns = ("name", "human", "value", "low", "high", "difference", "difference_low", "difference_high")
    return columns, [("Annotators", True, *cells(humans.score), None, None, None), *rows]


def strategies(check: StrategyCheck) -> Table:
    return ("model", "strategy", "documents", "rank", check.metric, "low", "high"), [
        (row.model, gold.strategy, gold.documents, placing.rank, *cells(placing.score))
        for row in check.models
        for gold, placing in zip(check.golds, row.placings, strict=True)
    ]


def differences(rows: Sequence[Difference]) -> Table:
    return ("id", "text", "gold", "a", "b", "a_loss", "b_loss"), (
        (document.key, document.text, row.gold, row.a, row.b, row.a_loss, row.b_loss)
        for row, document in with_documents(rows)
    )
