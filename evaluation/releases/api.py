from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.jobs.responses import job_response, job_schema
from annotation.projects.access import ProjectView
from annotation.projects.roles import Permission
from annotation.results import to_json
from annotation.web.api import body_of
from annotation.web.downloads import download
from annotation.web.pagination import PAGING, ResultPage, page_response
from evaluation.corpus.parameters import CorpusScope
from evaluation.releases import services, tasks
from evaluation.releases.queries import releases_of
from evaluation.releases.results import ReleaseSummary
from evaluation.releases.serializers import ReleasePlanSerializer

ZIP = "application/zip"


class Releases(ProjectView):
    needs = Permission.MANAGE

    @extend_schema(parameters=PAGING, responses=ResultPage[ReleaseSummary])
    def get(self, request: Request) -> Response:
        """The releases, newest first."""
        return page_response(request, releases_of(self.project), ReleaseSummary.of)

    @job_schema(ReleaseSummary, request=ReleasePlanSerializer)
    def post(self, request: Request) -> Response:
        """Pack a gold version, or those of all questions, for publication.

        With it go the annotators' labels, the guidelines and a dataset card.
        """
        given = body_of(request, ReleasePlanSerializer)
        if given["corpus"] is not None:
            given["corpus"] = CorpusScope.of(self.member, given["corpus"]).order
        plan = services.ReleasePlan(**given)
        services.check_plan(self.member, plan)
        return job_response(request, tasks.make_release.start(self.member, plan=plan))


class ReleaseDetail(ProjectView):
    needs = Permission.MANAGE

    @extend_schema(responses=ReleaseSummary)
    def get(self, request: Request, number: int) -> Response:
        """A release's methods paragraph, checksum and address."""
        release = get_object_or_404(releases_of(self.project), number=number)
        return Response(to_json(ReleaseSummary.of(release)))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, number: int) -> Response:
        """Delete a release and its zip. This is recorded, and no other release gets its number."""
        services.delete_release(self.member, get_object_or_404(releases_of(self.project), number=number))
        return Response(status=204)


class ReleaseFile(ProjectView):
    needs = Permission.MANAGE

    @extend_schema(responses={(200, ZIP): OpenApiTypes.BINARY})
    def get(self, request: Request, number: int) -> HttpResponseBase:
        """A release's zip, the same bytes each time."""
        release = get_object_or_404(releases_of(self.project), number=number)
        response = download(services.download_release(release), release.file_name, ZIP)
        response["Content-Length"] = release.size
        return response
