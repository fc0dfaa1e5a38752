from dataclasses import dataclass

from django.db import transaction

from annotation.jobs.attempts import Attempt
from annotation.jobs.models import Job
from annotation.jobs.tasks import task
from annotation.lifecycle import services
from annotation.projects.models import Member, Project
from annotation.results import to_json


@dataclass(frozen=True)
class DeletedProject:
    deleted: bool = True


@task("Deleting the project", cancellable=False)
def purge_project(attempt: Attempt, *, project: int) -> None:
    services.purge_project(project)
    attempt.finish(to_json(DeletedProject()), message="The project is deleted.", status=200)


@transaction.atomic
def delete_project(lead: Member, *, name: str) -> Job:
    """Hides the project, and starts the job that deletes it. The job is the account's, so it survives."""
    assert lead.account
    services.hide_project(lead, name=name)
    return purge_project.start(lead.account, project=lead.project_id)


def finish_deletions() -> None:
    """Deletes the hidden projects whose job has failed, or has gone with an erased account."""
    hidden = Project.objects.filter(slug__regex=r"^deleted-[0-9a-f]{32}$")
    # A lead may have chosen such an address.
    deserted = hidden.exclude(pk__in=Member.objects.filter(removed_at=None).values("project"))
    jobs = Job.objects.unfinished().filter(task=f"{__name__}.purge_project")
    for pk in set(deserted.values_list("pk", flat=True)) - {job.arguments["project"] for job in jobs}:
        services.purge_project(pk)
