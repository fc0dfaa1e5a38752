from django.http import Http404, HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.accounts.access import signed_in
from annotation.jobs.responses import job_response, job_schema
from annotation.jobs.uploads import content_of
from annotation.projects.access import ProjectView
from annotation.projects.roles import Permission
from annotation.web.api import body_of
from annotation.web.downloads import download
from evaluation.moving import services, tasks
from evaluation.moving.results import ExportedProject, ImportedProject
from evaluation.moving.serializers import ProjectImportSerializer

ZIP = "application/zip"


class Export(ProjectView):
    needs = Permission.MANAGE
    even_archived = True

    @job_schema(ExportedProject, request=None)
    def post(self, request: Request) -> Response:
        """Pack the whole project into one file, for another installation.

        It holds sealed labels, so this is logged, and refused while you are blind to anything.
        """
        return job_response(request, tasks.start_export(self.member))


class ExportedFile(ProjectView):
    needs = Permission.MANAGE

    @extend_schema(responses={(200, ZIP): OpenApiTypes.BINARY})
    def get(self, request: Request) -> HttpResponseBase:
        """The file that you packed last. It is kept for a week."""
        services.check_export(self.member)
        if (upload := tasks.packed_files(self.member).first()) is None:
            raise Http404("You haven't packed this project lately. Do that first.")
        response = download(content_of(upload), upload.name, ZIP)
        response["Content-Length"] = upload.size
        return response


class ProjectImports(APIView):
    parser_classes = [MultiPartParser]

    @job_schema(ImportedProject, request=ProjectImportSerializer)
    def post(self, request: Request) -> Response:
        """Make a project from the file of one. You become its lead, and its other members have no account."""
        given = body_of(request, ProjectImportSerializer)
        file = given.pop("file")
        job = tasks.start_import(signed_in(request.user), file, services.ImportChoices(**given))
        return job_response(request, job)
