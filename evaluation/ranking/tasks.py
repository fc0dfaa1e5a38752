from typing import Any

from annotation.guidelines.queries import find_question
from annotation.jobs.attempts import Attempt
from annotation.projects.models import Project
from annotation.rounds.queries import get_round
from evaluation.agreement.results import EVERYTHING, Selection
from evaluation.agreement.tasks import named_rounds
from evaluation.ranking.results import HeadToHeadPairs, Ranking
from evaluation.reports.tasks import report


def rounds_and_revisions(project: Project, **arguments: Any) -> object:
    """The newest revision says which fields name the systems, so that a lead can mend them afterwards."""
    return named_rounds(project, **arguments), project.revisions.count()


@report("Ranking the systems", basis=rounds_and_revisions)
def ranking_report(
    attempt: Attempt, *, round: int, question: str, selection: Selection = EVERYTHING, cluster_by: str = ""
) -> Ranking:
    from evaluation.ranking.computing import rank  # It brings scipy, which the web process does without.

    project = attempt.member.project
    return rank(get_round(project, round), find_question(project, question), selection, cluster_by)


@report("Finding two systems' pairs", basis=rounds_and_revisions)
def head_to_head_report(
    attempt: Attempt,
    *,
    round: int,
    question: str,
    system: str,
    opponent: str,
    selection: Selection = EVERYTHING,
) -> HeadToHeadPairs:
    from evaluation.ranking.computing import pairs_between

    project = attempt.member.project
    asked = find_question(project, question)
    return pairs_between(get_round(project, round), asked, selection, system, opponent)
