from annotation.jobs.attempts import Attempt
from evaluation.adjudication.counting import labels_state
from evaluation.adjudication.disputes import Disputes, find_disputes
from evaluation.reports.tasks import report


@report("Finding the disputes", basis=lambda project, question, rounds: labels_state(project, rounds))
def disputes(attempt: Attempt, *, question: str, rounds: list[int]) -> Disputes:
    return find_disputes(attempt.member.project, question, rounds)
