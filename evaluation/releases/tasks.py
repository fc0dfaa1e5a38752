from django.db import transaction
from django.urls import reverse

from annotation.jobs.attempts import Attempt
from annotation.jobs.tasks import task
from annotation.results import to_json
from annotation.web.components import counted
from evaluation.corpus.tasks import corpus_report
from evaluation.releases import services
from evaluation.releases.queries import releases_of
from evaluation.releases.results import ReleaseSummary
from evaluation.releases.services import ReleasePlan


@task("Packing the release", exclusive=True)
def make_release(attempt: Attempt, *, plan: ReleasePlan) -> None:
    estimate = corpus_report.result(attempt, order=plan.corpus) if plan.corpus else None
    release = services.stage_release(attempt, plan, estimate)
    gone = release.withdrawn
    left_out = f" It leaves out {counted(gone, 'withdrawn document')}." if gone else ""
    with transaction.atomic():
        services.publish_release(attempt.member, release, include_sealed=plan.include_sealed)
        attempt.finish(
            to_json(ReleaseSummary.of(releases_of(release.project).get(pk=release.pk))),
            url=reverse("releases:list", args=[release.project.slug]),
            message=f"Release {release.number} is ready to download.{left_out}",
        )
