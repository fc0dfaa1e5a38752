from django.db import transaction

from annotation.jobs.attempts import Attempt
from annotation.jobs.bulk import purge
from annotation.jobs.models import Job
from annotation.jobs.tasks import task
from annotation.lifecycle import services
from annotation.projects.models import Member, Project


@task("Deleting the project")
def purge_project(attempt: Attempt, *, project: int) -> None:
    purge(Project.objects.filter(pk=project))
    attempt.finish({"deleted": True}, message="The project is deleted.", status=200)


@transaction.atomic
def delete_project(lead: Member, *, name: str) -> Job:
    """The job belongs to no project, or it would delete itself."""
    assert lead.account
    services.hide_project(lead, name=name)
    return purge_project.start(lead.account, project=lead.project_id)
