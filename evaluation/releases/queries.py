from django.db.models import QuerySet

from annotation.projects.models import Project
from evaluation.releases.models import Release


def releases_of(project: Project) -> QuerySet[Release]:
    """Newest first."""
    return project.releases.select_related("gold", "split", "author").order_by("-number")
