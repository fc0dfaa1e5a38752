"""The leaderboard for any page that includes `comparison/summary.html`."""

from collections.abc import Sequence
from typing import Any

from annotation.projects.models import Member, Project
from evaluation.comparison import asking, tasks, wording
from evaluation.comparison.lineup import Lineup
from evaluation.runs.scopes import Address


def usual_gold(project: Project, question_keys: Sequence[str]) -> int | None:
    """The number of the newest version that has runs, or else of the newest, for the first such question."""
    versions = project.gold_versions.filter(question_key__in=question_keys)
    for among in (versions.filter(scores__isnull=False, scores__run__withdrawn_at=None), versions):
        newest = dict(among.order_by("number").values_list("question_key", "number").distinct())
        if newest:
            return newest[min(newest, key=question_keys.index)]
    return None


def board_context(member: Member, lineup: Lineup) -> dict[str, Any]:
    if not lineup.models:
        return {}
    snapshot = tasks.leaderboard.latest(member, **asking.board_arguments(member, lineup))
    return {"snapshot": snapshot, "finding": snapshot.data and wording.leader(snapshot.data)}


def models_summary(member: Member, question_key: str) -> dict[str, Any] | None:
    """None if no model can be ranked for this question."""
    gold = usual_gold(member.project, [question_key])
    lineup = Lineup.asked(member.project, Address(gold), "") if gold else None
    return {"lineup": lineup, **board_context(member, lineup)} if lineup and lineup.models else None
