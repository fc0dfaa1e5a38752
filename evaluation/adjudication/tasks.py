from annotation.jobs.attempts import Attempt
from annotation.jobs.tasks import task
from annotation.projects.models import Member
from evaluation.adjudication.counting import labels_state
from evaluation.adjudication.disputes import Disputes, Queue, find_disputes, queue_for
from evaluation.adjudication.serializers import queue_body
from evaluation.reports.tasks import report


@report(
    "Finding the disputes",
    basis=lambda project, question, rounds: labels_state(project, rounds),
    present=lambda found: {},  # Its job's result can be read by whoever started it, blind or not.
)
def disputes(attempt: Attempt, *, question: str, rounds: list[int]) -> Disputes:
    return find_disputes(attempt.member.project, question, rounds)


def open_disputes(member: Member, question_key: str) -> Queue | None:
    """Over all rounds, for a page that only mentions them. `None` until the worker has first looked."""
    found = disputes.latest(member, question=question_key, rounds=[]).data
    return queue_for(member, question_key, found) if found else None


@task("Finding the disputes")
def list_disputes(attempt: Attempt, *, question: str, rounds: list[int], show: str) -> None:
    found = disputes.fresh(attempt, question=question, rounds=rounds).data
    assert found is not None
    attempt.finish(queue_body(queue_for(attempt.member, question, found), show), status=200)
