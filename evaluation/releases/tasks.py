from django.db import transaction
from django.urls import reverse

from annotation.jobs.attempts import Attempt
from annotation.jobs.tasks import task
from annotation.web.components import counted
from evaluation.gold.queries import withdrawn_since
from evaluation.releases import services
from evaluation.releases.serializers import ReleaseSerializer
from evaluation.releases.services import ReleasePlan


@task("Packing the release")
def make_release(attempt: Attempt, *, plan: ReleasePlan) -> None:
    release = services.stage_release(attempt, plan)
    gone = withdrawn_since(release.gold)
    warning = f" It has {counted(gone, 'document')} withdrawn after its gold was built." * bool(gone)
    with transaction.atomic():
        services.publish_release(attempt.member, release, include_sealed=plan.include_sealed)
        attempt.finish(
            ReleaseSerializer(release).data,
            url=reverse("releases:list", args=[release.project.slug]),
            message=f"Release {release.number} is ready to download.{warning}",
        )
