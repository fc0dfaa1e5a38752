"""The context of the panels that other pages can include. Each one's template has its name."""

from typing import Any
from urllib.parse import urlencode

from annotation.projects.models import Member
from annotation.rounds.models import Round
from evaluation.agreement import tasks
from evaluation.agreement.matrix import pair_matrix


def trend_panel(member: Member, question: str) -> dict[str, Any]:
    """Agreement per round, as a finding, a chart and a table."""
    snapshot = tasks.trend_report.latest(member, question=question)
    return {"trend": snapshot, "trend_query": "?" + urlencode({"question": question})}


def questions_panel(member: Member) -> dict[str, Any]:
    """Where each of the project's questions stands."""
    return {"trends": tasks.trends_report.latest(member)}


def matrix_panel(member: Member, round: Round, question: str) -> dict[str, Any]:
    """A round's pairs of annotators. The round must have the question."""
    snapshot = tasks.round_report.latest(member, round=round.number, question=question)
    return {"pairs": snapshot, "matrix": snapshot.data and pair_matrix(snapshot.data)}
