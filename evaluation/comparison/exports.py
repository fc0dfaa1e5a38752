"""A leaderboard for a spreadsheet, a README or a paper. Models' names stay text in each."""

import re
from collections.abc import Iterator

from evaluation.comparison.results import Leaderboard, StrategyCheck
from evaluation.reports.formatting import figure
from evaluation.runs.tables import Table, cells
from evaluation.scoring.performance.metrics import METRICS
from evaluation.scoring.performance.results import HumanBaseline

LATEX = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "’": "'",
    "ρ": r"$\rho$",
    "−": "$-$",
}
GROUPS = "Models that share a letter can't be told apart at the 5% level, after Holm's correction."


def leaderboard_table(board: Leaderboard) -> Table:
    columns = (
        "rank",
        "model",
        "baseline",
        board.metric,
        "low",
        "high",
        "deviation",
        "n",
        "groups",
        "test_runs",
        "documents",
    )
    return columns, [
        (
            e.rank,
            e.model,
            e.baseline,
            *cells(e.score),
            e.deviation,
            len(e.scores),
            " ".join(e.groups),
            e.test_runs,
            board.documents,
        )
        for e in board.entries
    ]


def human_table(humans: HumanBaseline) -> Table:
    rows = [(row.model, False, *cells(row.score), *cells(row.lead)) for row in humans.models]
    columns = ("name", "human", "value", "low", "high", "lead", "lead_low", "lead_high")
    return columns, [("Annotators", True, *cells(humans.score), None, None, None), *rows]


def strategy_table(check: StrategyCheck) -> Table:
    return ("model", "strategy", "documents", "rank", check.metric, "low", "high"), [
        (row.model, gold.strategy, gold.documents, placing.rank, *cells(placing.score))
        for row in check.models
        for gold, placing in zip(check.golds, row.placings, strict=True)
    ]


def markdown(board: Leaderboard) -> str:
    header, *rows = (
        [re.sub(r"([\\`*_\[\]<>|~&$])", r"\\\1", cell) for cell in row] for row in _printed(board)
    )
    rule = ["---:", ":---", *["---:"] * (len(header) - 3), ":---"]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows)) + f"\n{_caption(board)}\n"


def latex(board: Leaderboard) -> str:
    escapes = str.maketrans(LATEX)
    printed = list(_printed(board))
    header, *rows = (" & ".join(cell.translate(escapes) for cell in row) + r" \\" for row in printed)
    lines = [
        r"% Needs \usepackage{booktabs}",
        r"\begin{table}",
        r"\centering",
        rf"\begin{{tabular}}{{rl{'r' * (len(printed[0]) - 3)}l}}",
        r"\toprule",
        header,
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}",
        rf"\caption{{{_caption(board).translate(escapes)}}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _printed(board: Leaderboard) -> Iterator[list[str]]:
    yield ["Rank", "Model", METRICS[board.metric].title, "95% CI", *["SD", "n"] * board.spread, "Group"]
    for entry in board.entries:
        name, score = entry.model + " (baseline)" * entry.baseline, entry.score
        interval = "" if score.low is None else f"{figure(score.low)} to {figure(score.high)}"
        spread = [figure(entry.deviation), str(len(entry.scores))] * board.spread
        yield [str(entry.rank or ""), name, figure(score.value), interval, *spread, " ".join(entry.groups)]


def _caption(board: Leaderboard) -> str:
    over = (
        f", as the mean over {board.folds} folds"
        if board.folds
        else ", as the mean over seeds" * board.spread
    )
    return f"{METRICS[board.metric].title} on {board.documents:,} documents{over}. {GROUPS}"


TEXTS = {"md": markdown, "tex": latex}
