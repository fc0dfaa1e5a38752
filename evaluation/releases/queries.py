from django.db.models import QuerySet

from annotation.projects.models import Project
from evaluation.releases.models import Release


def releases_of(project: Project) -> QuerySet[Release]:
    """Newest first."""
    return (
        Release.objects.filter(project=project).select_related("gold", "split", "author").order_by("-number")
    )
