"""The leaderboard and the table of models by question, in brief, for other pages."""

from typing import Any

from annotation.projects.models import Member
from evaluation.comparison import requests, sentences, tasks
from evaluation.comparison.queries import QuestionSelection, RunSelection, default_gold
from evaluation.runs.scopes import ScopeAddress


def leaderboard_context(member: Member, selection: RunSelection) -> dict[str, Any]:
    if not selection.models:
        return {}
    arguments = requests.leaderboard_arguments(member, selection)
    snapshot = tasks.leaderboard.latest_or(tasks.ranking, member, **arguments)
    return {"snapshot": snapshot, "finding": sentences.best_model(snapshot.data) if snapshot.data else None}


def models_summary(member: Member, question_key: str) -> dict[str, Any] | None:
    """The context of the summary, or None if no model can be ranked for this question."""
    gold = default_gold(member.project, [question_key])
    if gold is None:
        return None
    selection = RunSelection.with_defaults(member.project, ScopeAddress(gold), "")
    return {"selection": selection, **leaderboard_context(member, selection)} if selection.models else None


def questions_summary(member: Member) -> dict[str, Any] | None:
    """The finding of the table of models by question, or None if the project has no runs."""
    if not member.project.runs.filter(withdrawn_at=None).exists():
        return None
    selection = QuestionSelection.with_defaults(member.project, [], None, "")
    snapshot = tasks.by_question.latest(member, **selection.arguments)
    finding = sentences.across_questions(snapshot.data) if snapshot.data and snapshot.data.models else ""
    return {"snapshot": snapshot, "finding": finding, "scope": selection.scopes[0]}
