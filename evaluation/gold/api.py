from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.imports.api import ImportView
from annotation.jobs.responses import job_response, job_schema
from annotation.projects.access import ProjectView
from annotation.projects.roles import Permission
from annotation.results import to_json
from annotation.web.api import body_of, validated
from annotation.web.pagination import PAGING, ResultPage, page_response
from evaluation.adjudication.serializers import question_in
from evaluation.gold import serializers, tasks
from evaluation.gold.building import check_recipe
from evaluation.gold.comparing import GoldPreview, VersionChanges
from evaluation.gold.queries import get_version, version_to_compare, versions_of
from evaluation.gold.results import BuiltVersions, VersionSummary
from evaluation.gold.serializers import recipe_in
from evaluation.reports.responses import report_response, report_schema


class Versions(ProjectView):
    needs, to_write = Permission.BENCHMARK, Permission.MANAGE

    @extend_schema(parameters=PAGING, responses=ResultPage[VersionSummary])
    def get(self, request: Request) -> Response:
        """The gold versions, newest first."""
        versions = versions_of(self.project)
        return page_response(request, versions, lambda one: VersionSummary.of(one, self.member))

    @job_schema(VersionSummary, request=serializers.RecipeSerializer)
    def post(self, request: Request) -> Response:
        """Build a gold version. Nothing that happens later alters it.

        If the question's newest version has this recipe and nothing has changed since, you get that one.
        """
        recipe = recipe_in(request, self.project, body_of(request, serializers.RecipeSerializer))
        check_recipe(self.member, recipe)
        return job_response(request, tasks.build_gold.start(self.member, recipe=recipe))


class AllVersions(ProjectView):
    needs = Permission.MANAGE

    @job_schema(BuiltVersions, request=serializers.RecipeForAllSerializer)
    def post(self, request: Request) -> Response:
        """Build a version for each question that has gold: all of them, or none.

        A question that the strategy doesn't suit takes the plain vote, and `tolerance` applies to numbers.
        """
        recipe = recipe_in(request, self.project, body_of(request, serializers.RecipeForAllSerializer))
        check_recipe(self.member, recipe)
        return job_response(request, tasks.build_all_gold.start(self.member, recipe=recipe))


class VersionDetail(ProjectView):
    needs = Permission.BENCHMARK

    @extend_schema(responses=VersionSummary)
    def get(self, request: Request, number: int) -> Response:
        """A version's recipe, fingerprint and counts.

        A modeller doesn't get the optional fields.
        """
        return Response(to_json(VersionSummary.of(get_version(self.project, number), self.member)))


class VersionImport(ImportView):
    @job_schema(VersionSummary, request=serializers.GoldUploadSerializer)
    def post(self, request: Request) -> Response:
        """Add a ready-made gold standard as a version, with any documents that are new."""
        given = body_of(request, serializers.GoldUploadSerializer)
        key = question_in(request, self.project, given).key
        return self.start(tasks.import_gold, given | {"question": key})


class VersionPreview(ProjectView):
    needs = Permission.MANAGE

    @report_schema(GoldPreview, serializers.GoldOptionsSerializer)
    def get(self, request: Request) -> Response:
        """What each strategy would give, without building anything."""
        recipe = recipe_in(
            request, self.project, validated(serializers.GoldOptionsSerializer, request.query_params)
        )
        check_recipe(self.member, recipe)
        return report_response(request, self.member, tasks.preview, recipe=recipe)


class VersionComparison(ProjectView):
    needs = Permission.REVIEW

    @report_schema(VersionChanges, serializers.VersionChangesQuerySerializer)
    def get(self, request: Request, number: int) -> Response:
        """The documents that this version changes, adds and removes, against another."""
        against = validated(serializers.VersionChangesQuerySerializer, request.query_params)["against"]
        old = version_to_compare(get_version(self.project, number), against)
        return report_response(request, self.member, tasks.changes, old=old.number, new=number)
