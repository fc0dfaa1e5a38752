import json

from django.core.files.base import ContentFile
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.jobs.responses import job_response, job_schema
from annotation.projects.access import ProjectView
from annotation.projects.roles import Permission
from annotation.web.api import body_of, validated
from annotation.web.schema import Serializer
from evaluation.gold.queries import get_version
from evaluation.reports.responses import report_response
from evaluation.runs import parameters, serializers, services, tables, tasks
from evaluation.runs.asking import Asked
from evaluation.runs.models import Score
from evaluation.runs.queries import listed_scores
from evaluation.runs.reading import Submission
from evaluation.runs.scopes import Address
from evaluation.runs.serializers import RunSerializer, RunSummarySerializer, run_body


class BenchmarkView(ProjectView):
    needs = Permission.BENCHMARK
    to_write = Permission.UPLOAD_RUNS
    queryset = Score.objects.none()


class RunView(BenchmarkView):
    def asked(self, pk: int, serializer: type[Serializer] = parameters.RunQuery) -> Asked:
        return Asked.of(self.member, pk, serializer, self.request.query_params)


class AllRuns(BenchmarkView):
    @extend_schema(parameters=[parameters.RunsQuery], responses=RunSummarySerializer(many=True))
    def get(self, request: Request) -> Response:
        """The project's runs, newest first. Each has a row for every gold version that it was scored on."""
        asked = validated(parameters.RunsQuery, request.query_params)
        return self.paged(listed_scores(self.project, **asked), RunSummarySerializer)


class Runs(BenchmarkView):
    @extend_schema(parameters=[parameters.ModelQuery], responses=RunSummarySerializer(many=True))
    def get(self, request: Request, number: int) -> Response:
        """The runs that were scored on this gold version, newest first."""
        asked = validated(parameters.ModelQuery, request.query_params)
        return self.paged(listed_scores(self.project, gold=number, **asked), RunSummarySerializer)

    @job_schema(RunSerializer, request=parameters.RunUploadSerializer)
    def post(self, request: Request, number: int) -> Response:
        """Upload a model's predictions, and have them scored.

        They must cover the gold documents of their part. If any of those is sealed, a modeller spends a test
        run, and gets the overall metrics only.
        """
        given = body_of(request, parameters.RunUploadSerializer)
        file = given.pop("file", None) or ContentFile(
            json.dumps(given.pop("predictions")).encode(), "predictions.json"
        )
        submission = Submission(scope=Address(number, given.pop("split"), given.pop("part")), **given)
        return job_response(request, tasks.submit(self.member, file, submission))


class ScoreAll(BenchmarkView):
    to_write = Permission.MANAGE

    @job_schema(serializers.RescoredSerializer, status=200, request=None)
    def post(self, request: Request, number: int) -> Response:
        """Score the question's runs from other gold versions on this one."""
        gold = get_version(self.project, number).number
        return job_response(request, tasks.score_all_again.start(self.member, gold=gold))


class RunDetail(RunView):
    @extend_schema(parameters=[parameters.RunQuery], responses=RunSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """A run with its scores. Within a seal, a modeller gets the overall metrics only."""
        return Response(run_body(self.member, self.asked(pk).score))

    @extend_schema(request=parameters.RunChangeSerializer, responses=RunSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Withdraw a run from leaderboards and comparisons, or bring it back. A test run stays spent."""
        score = self.asked(pk).score
        services.set_withdrawn(self.member, score.run, **body_of(request, parameters.RunChangeSerializer))
        return Response(run_body(self.member, score))


class ScoreAgain(RunView):
    @job_schema(RunSerializer, request=parameters.ScoreAgainSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Score the run on another gold version. On sealed documents, that is a test run."""
        run, given = self.asked(pk).score.run, body_of(request, parameters.ScoreAgainSerializer)
        gold = get_version(self.project, given["gold"]).number
        return job_response(request, tasks.score_again.start(self.member, run=run.pk, gold=gold))


class Outcomes(RunView):
    @extend_schema(parameters=[parameters.OutcomesQuery], responses=serializers.OutcomeSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Gold and prediction for each document, the most confident errors first."""
        asked = self.asked(pk, parameters.OutcomesQuery)
        outcomes = asked.outcomes(errors_only=asked.query["show"] == "errors")
        columns, rows = tables.documents(self.paginate_queryset(outcomes) or [])  # type: ignore[arg-type]
        return self.get_paginated_response([dict(zip(columns, row, strict=True)) for row in rows])


class FBeta(RunView):
    @job_schema(serializers.FBetaSerializer, status=200, parameters=[parameters.BetaQuery])
    def get(self, request: Request, pk: int) -> Response:
        """F-beta, overall and per category."""
        arguments = self.asked(pk, parameters.BetaQuery).f_beta()
        return report_response(request, self.member, tasks.f_beta, **arguments)


class Breakdown(RunView):
    @job_schema(serializers.RunBreakdownSerializer, status=200, parameters=[parameters.BreakdownQuery])
    def get(self, request: Request, pk: int) -> Response:
        """A metric for each value of a metadata field. Without one: unanimous against disputed documents."""
        arguments = self.asked(pk, parameters.BreakdownQuery).breakdown()
        return report_response(request, self.member, tasks.breakdown, **arguments)


class StandIn(RunView):
    @job_schema(serializers.StandInSerializer, status=200, parameters=[parameters.StandInQuery])
    def get(self, request: Request, pk: int) -> Response:
        """The alt-test: whether the model can stand in for an annotator."""
        arguments = self.asked(pk, parameters.StandInQuery).stand_in()
        return report_response(request, self.member, tasks.stand_in, **arguments)
