from typing import Any

from django.urls import reverse

from annotation.jobs.attempts import Attempt
from annotation.jobs.models import Job
from annotation.jobs.queries import authorised_jobs
from annotation.jobs.tasks import Task, task
from annotation.projects.events import Event
from annotation.projects.models import Member
from annotation.results import to_json
from evaluation.language_models import services
from evaluation.language_models.recipes import Using
from evaluation.language_models.services import ModelJob
from evaluation.runs.orders import RunOrder
from evaluation.runs.stored_predictions import Documents
from evaluation.runs.tasks import finish_runs


@task("Labelling with a language model", waits=True)
def label(attempt: Attempt, *, model_job: ModelJob) -> None:
    runs = services.make_runs(attempt, model_job)
    finish_runs(attempt, runs, notes=runs[0][0].notes)


@task("Trying a language model", waits=True)
def trial(attempt: Attempt, *, model_job: ModelJob) -> None:
    tried = services.try_out(attempt, model_job)
    attempt.finish(to_json(tried), url=f"{_page(attempt.member)}#trial", status=200)


def start(lead: Member, order: RunOrder, **using: Any) -> Job:
    model_job = ModelJob.of(lead, order, Using(**using))
    return _start(label, lead, model_job, model_job.documents(lead))


def start_trial(lead: Member, order: RunOrder, **using: Any) -> Job:
    model_job = ModelJob.of(lead, order, Using(**using))
    return _start(trial, lead, model_job, model_job.trial_documents(lead))


def _start(work: Task, lead: Member, model_job: ModelJob, documents: Documents) -> Job:
    """Jobs with the same prompt share a lane, so that the second finds the replies of the first."""
    using, digest = model_job.using, model_job.prompt_builder(lead).digest(model_job.url)
    lead.record(Event.TEXTS_SENT, count=len(documents), server=using.server, model=using.model)
    return work.start(
        lead,
        model_job=model_job.on(documents),
        lane=f"prompt-{lead.project_id}-{digest}",
        back_url=_page(lead),
    )


def _page(lead: Member) -> str:
    return reverse("language_models:new", args=[lead.project.slug])


def last_job(lead: Member) -> Job | None:
    """The lead's latest trial or run in this project."""
    assert lead.account_id
    jobs = authorised_jobs(lead.account_id).filter(project=lead.project, task__startswith=f"{__name__}.")
    return jobs.order_by("created_at").last()
