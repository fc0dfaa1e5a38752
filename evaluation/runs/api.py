import json

from django.core.files.base import ContentFile
from django.http import Http404, HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.jobs.responses import job_response, job_schema
from annotation.projects.access import ProjectView
from annotation.projects.roles import Permission
from annotation.web.api import validated
from annotation.web.downloads import TABLE_RESPONSES, TABLE_SUFFIX, table_download
from annotation.web.schema import Serializer
from evaluation.gold.queries import get_version
from evaluation.reports.responses import report_response
from evaluation.runs import serializers, services, tasks
from evaluation.runs.asking import Asked
from evaluation.runs.models import Score
from evaluation.runs.queries import scores_in
from evaluation.runs.reading import Submission
from evaluation.runs.scopes import Address
from evaluation.runs.serializers import RunSerializer, run_body
from evaluation.runs.tables import OUTCOME_COLUMNS, TABLES, outcome_rows


class BenchmarkView(ProjectView):
    needs = Permission.BENCHMARK
    to_write = Permission.UPLOAD_RUNS
    queryset = Score.objects.none()


class RunView(BenchmarkView):
    def asked(self, pk: int, serializer: type[Serializer] = serializers.RunGoldSerializer) -> Asked:
        return Asked.of(self.member, pk, serializer, self.request.query_params)


class Runs(BenchmarkView):
    @extend_schema(responses=serializers.RunSummarySerializer(many=True))
    def get(self, request: Request, number: int) -> Response:
        """The runs that were scored on this gold version."""
        scores = scores_in(self.project).filter(gold=get_version(self.project, number))
        return self.paged(scores, serializers.RunSummarySerializer)

    @job_schema(RunSerializer, request=serializers.RunUploadSerializer)
    def post(self, request: Request, number: int) -> Response:
        """Uploads and scores a model's predictions, which must cover the gold documents of their part."""
        given = validated(serializers.RunUploadSerializer, request.data)
        file = given.pop("file", None) or ContentFile(
            json.dumps(given.pop("predictions")).encode(), "predictions.json"
        )
        submission = Submission(scope=Address(number, given.pop("split"), given.pop("part")), **given)
        return job_response(request, tasks.submit(self.member, file, submission))


class ScoreAll(BenchmarkView):
    to_write = Permission.MANAGE

    @job_schema(serializers.RescoredSerializer, status=200, request=None)
    def post(self, request: Request, number: int) -> Response:
        """Scores the question's runs from other gold versions on this one."""
        return job_response(
            request, tasks.score_all_again.start(self.member, gold=get_version(self.project, number).number)
        )


class RunDetail(RunView):
    @extend_schema(parameters=[serializers.RunGoldSerializer], responses=RunSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """A run with its scores. Within a seal, a modeller gets the overall metrics only."""
        return Response(run_body(self.member, self.asked(pk).score))

    @extend_schema(request=serializers.RunChangeSerializer, responses=RunSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Withdraws a run, or brings it back."""
        score = self.asked(pk).score
        services.set_withdrawn(
            self.member, score.run, **validated(serializers.RunChangeSerializer, request.data)
        )
        return Response(run_body(self.member, score))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Withdraws a run. It is kept, and a test run stays spent."""
        services.set_withdrawn(self.member, self.asked(pk).score.run, withdrawn=True)
        return Response(status=204)


class ScoreAgain(RunView):
    @job_schema(RunSerializer, request=serializers.ScoreAgainSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Scores the run on another gold version. On sealed documents, that is a test run."""
        run, given = self.asked(pk).score.run, validated(serializers.ScoreAgainSerializer, request.data)
        gold = get_version(self.project, given["gold"]).number
        return job_response(request, tasks.score_again.start(self.member, run=run.pk, gold=gold))


class Outcomes(RunView):
    @extend_schema(
        parameters=[serializers.OutcomeQuerySerializer], responses=serializers.OutcomeSerializer(many=True)
    )
    def get(self, request: Request, pk: int) -> Response:
        """Gold and prediction for each document, the most confident errors first."""
        asked = self.asked(pk, serializers.OutcomeQuerySerializer)
        page = self.paginate_queryset(asked.outcomes(errors_only=asked.query["errors_only"]))  # type: ignore[arg-type]
        return self.get_paginated_response(
            [dict(zip(OUTCOME_COLUMNS, row, strict=True)) for row in outcome_rows(page or [])]
        )


class FBeta(RunView):
    @job_schema(serializers.FBetaSerializer, status=200, parameters=[serializers.BetaSerializer])
    def get(self, request: Request, pk: int) -> Response:
        """F-beta, overall and per category."""
        return report_response(
            request, self.member, tasks.f_beta, **self.asked(pk, serializers.BetaSerializer).f_beta()
        )


class Breakdown(RunView):
    @job_schema(
        serializers.RunBreakdownSerializer, status=200, parameters=[serializers.BreakdownQuerySerializer]
    )
    def get(self, request: Request, pk: int) -> Response:
        """A metric for each value of a metadata field, or on unanimous against disputed documents."""
        arguments = self.asked(pk, serializers.BreakdownQuerySerializer).breakdown()
        return report_response(request, self.member, tasks.breakdown, **arguments)


class StandIn(RunView):
    @job_schema(serializers.StandInSerializer, status=200, parameters=[serializers.EpsilonSerializer])
    def get(self, request: Request, pk: int) -> Response:
        """The alt-test: whether the model can stand in for an annotator."""
        arguments = self.asked(pk, serializers.EpsilonSerializer).stand_in()
        return report_response(request, self.member, tasks.stand_in, **arguments)


class RunTable(RunView):
    @extend_schema(
        parameters=[
            OpenApiParameter("name", location=OpenApiParameter.PATH, enum=list(TABLES)),
            TABLE_SUFFIX,
            serializers.TableQuerySerializer,
        ],
        responses=TABLE_RESPONSES,
    )
    def get(self, request: Request, pk: int, name: str, suffix: str) -> HttpResponseBase:
        """One of a run's tables as a file."""
        if name not in TABLES:
            raise Http404(f"A run's tables are: {', '.join(TABLES)}.")
        return table_download(
            f"run-{pk}-{name}", suffix, *TABLES[name](self.asked(pk, serializers.TableQuerySerializer))
        )
