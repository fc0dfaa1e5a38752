from django.db import transaction

from annotation.jobs.attempts import Attempt
from annotation.jobs.models import Job
from annotation.jobs.tasks import dispatch, task
from annotation.lifecycle import services
from annotation.projects.models import Member


@task("Deleting the project")
def purge_project(attempt: Attempt, *, project: int) -> None:
    services.purge_project(project)
    attempt.finish({"deleted": True}, message="The project is deleted.", status=200)


@transaction.atomic
def delete_project(lead: Member, *, name: str) -> Job:
    """The job belongs to no project, or it would delete itself."""
    services.hide_project(lead, name=name)
    job = Job.objects.create(
        account_id=lead.account_id,
        task=f"{__name__}.purge_project",
        title=purge_project.title,
        arguments={"project": lead.project_id},
        lane=f"project-{lead.project_id}",
    )
    dispatch(job)
    return job
