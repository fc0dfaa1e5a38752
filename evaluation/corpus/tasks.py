from django.db.models import Count, Max
from django.dispatch import receiver
from msgspec import convert

from annotation.jobs.attempts import Attempt
from annotation.jobs.models import Job
from annotation.projects.access import admitted
from annotation.projects.models import Member, Project
from evaluation.adjudication.latest_answers import labels_state
from evaluation.agreement.tasks import round_report
from evaluation.corpus.computing import estimate_corpus
from evaluation.corpus.parameters import CorpusScope, check_visible
from evaluation.corpus.results import CorpusEstimate, EstimateOrder
from evaluation.reports.tasks import report


def corpus_state(project: Project, **_: object) -> object:
    """Every round matters, since earlier ones decide what a later one could draw."""
    imports = project.batches.filter(published=True).aggregate(Count("pk"), Max("pk"))
    decisions = project.adjudications.aggregate(Count("pk"), Count("undone_at"), Max("pk"), Max("undone_at"))
    practice = list(project.rounds.filter(practice=True).values_list("number", "changes"))
    return labels_state(project), practice, imports, decisions


@report("Estimating what the corpus contains", basis=corpus_state)
def corpus_report(attempt: Attempt, *, order: EstimateOrder) -> CorpusEstimate:
    scope = CorpusScope(attempt.member.project, order)
    agreement = {
        round: round_report.result(attempt, round=round.number, question=order.question).summary
        for round in scope.rounds
    }
    return estimate_corpus(scope, agreement)


@receiver(admitted)
def check_delivery(member: Member, job: Job | None = None, **_: object) -> None:
    """A job keeps its estimate, and whoever started it may have become blind since."""
    if job and job.task == corpus_report.path and job.arguments.get("delivers"):
        check_visible(member, convert(job.arguments["arguments"]["order"], EstimateOrder))
