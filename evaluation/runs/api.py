from typing import Any

import msgspec
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.documents.queries import page_size_for
from annotation.jobs.responses import job_response, job_schema
from annotation.projects.access import admit
from annotation.projects.models import Project
from annotation.projects.roles import Permission
from annotation.results import to_json
from annotation.rounds.design import Sample
from annotation.web.api import body_of, validated
from annotation.web.pagination import PAGING, USUAL_PAGE_SIZE, ResultPage, result_page
from evaluation.gold.queries import get_version
from evaluation.reports.responses import report_response, report_schema
from evaluation.runs import results, serializers, services, tasks
from evaluation.runs.models import Run, Score
from evaluation.runs.orders import RunOrder
from evaluation.runs.predictions import PredictionFilter, ReadableRun
from evaluation.runs.queries import (
    find_score,
    get_run,
    listed_runs,
    predicted_documents,
    run_summary,
    with_scores,
)
from evaluation.runs.reading import Submission
from evaluation.runs.requests import BenchmarkView, RunView
from evaluation.runs.scopes import ScopeAddress
from evaluation.runs.without_gold import UnscoredUpload
from evaluation.scoring.performance.results import AltTest


def runs_page(request: Request, project: Project, **filters: Any) -> Response:
    def summaries(rows: list[tuple[int, int | None]]) -> list[results.RunSummary]:
        return [run_summary(run, score) for run, score in with_scores(project, rows)]

    return Response(to_json(result_page(request, listed_runs(project, **filters), summaries)))


class AllRuns(BenchmarkView):
    @extend_schema(parameters=[serializers.RunsQuery, *PAGING], responses=ResultPage[results.RunSummary])
    def get(self, request: Request) -> Response:
        """The project's runs, newest first. Each has a row for every score, or else one without `gold`."""
        filters = validated(serializers.RunsQuery, request.query_params)
        return runs_page(request, self.project, **filters)

    @job_schema(results.UploadedRuns, request=serializers.NewRunSerializer)
    def post(self, request: Request) -> Response:
        """Make runs on any documents, of a file or by a model. They need no gold, and can be scored later."""
        given = body_of(request, serializers.NewRunSerializer)
        if "file" in given:
            file = given.pop("file")
            return job_response(request, tasks.submit_unscored(self.member, file, UnscoredUpload(**given)))
        maker, using = given["using"]
        admit(self.member, maker.needs)
        order = RunOrder(given["model"], given["question"], msgspec.convert(given.get("sample", {}), Sample))
        order.check(self.member)
        return job_response(request, maker.start(self.member, order, **using))


class Runs(BenchmarkView):
    @extend_schema(parameters=[serializers.ModelQuery, *PAGING], responses=ResultPage[results.RunSummary])
    def get(self, request: Request, number: int) -> Response:
        """The runs that were scored on this gold version, newest first."""
        filters = validated(serializers.ModelQuery, request.query_params)
        return runs_page(request, self.project, gold=number, **filters)

    @job_schema(results.RunDetails, request=serializers.RunUploadSerializer)
    def post(self, request: Request, number: int) -> Response:
        """Upload a model's predictions, and have them scored.

        They must cover the gold documents of their part. If any of those is sealed, a modeller spends a test
        run, and gets the overall metrics only.
        """
        given = body_of(request, serializers.RunUploadSerializer)
        file = given.pop("file")
        submission = Submission(scope=ScopeAddress(number, given.pop("split"), given.pop("part")), **given)
        return job_response(request, tasks.submit(self.member, file, submission))


class RunsForAllQuestions(BenchmarkView):
    @job_schema(results.UploadedRuns, request=serializers.WideUploadSerializer)
    def post(self, request: Request) -> Response:
        """Upload a model's predictions for several questions. Each gets a run; all are stored, or none.

        A follow-up that a row's earlier answers don't ask has no prediction there, which counts as wrong.
        """
        given = body_of(request, serializers.WideUploadSerializer)
        file, versions = given.pop("file"), given.pop("versions")
        submission = Submission(scope=ScopeAddress(0, given.pop("split"), given.pop("part")), **given)
        return job_response(request, tasks.submit_wide(self.member, file, submission, versions))


class ScoreAll(BenchmarkView):
    to_write = Permission.MANAGE

    @job_schema(results.RescoredRuns, status=200, request=None)
    def post(self, request: Request, number: int) -> Response:
        """Score the question's runs that have no score on this gold version."""
        gold = get_version(self.project, number).number
        return job_response(request, tasks.score_all_again.start(self.member, gold=gold))


class RunDetail(RunView):
    @extend_schema(parameters=[serializers.RunQuery], responses=results.RunDetails)
    def get(self, request: Request, pk: int) -> Response:
        """A run with its scores. Within a seal, a modeller gets the overall metrics only."""
        return Response(to_json(services.run_details(self.member, *self.run_and_score())))

    @extend_schema(request=serializers.RunChangeSerializer, responses=results.RunDetails)
    def patch(self, request: Request, pk: int) -> Response:
        """Withdraw a run from leaderboards and comparisons, or bring it back. A test run stays spent."""
        run, score = self.run_and_score()
        services.set_withdrawn(self.member, run, **body_of(request, serializers.RunChangeSerializer))
        return Response(to_json(services.run_details(self.member, run, score)))

    def run_and_score(self) -> tuple[Run, Score | None]:
        pk, query = self.kwargs["pk"], validated(serializers.RunQuery, self.request.query_params)
        return get_run(self.project, pk), find_score(self.project, pk, **query)


class RunPredictionList(BenchmarkView):
    @extend_schema(
        parameters=[serializers.PredictionsQuery, *PAGING], responses=ResultPage[results.RunPrediction]
    )
    def get(self, request: Request, pk: int) -> Response:
        """A run's predictions. A modeller gets only their own runs'.

        Documents that you have yet to label in an open round are left out.
        """
        wanted = PredictionFilter(**validated(serializers.PredictionsQuery, request.query_params))
        run = ReadableRun(self.member, get_run(self.project, pk))
        page = result_page(request, run.find(wanted), lambda places: (row for row, _ in run.shown(places)))
        return Response(to_json(page))


class ScoreAgain(RunView):
    @job_schema(results.RunDetails, request=serializers.ScoreAgainSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Score the run on a gold version, or on a part of one. On sealed documents, that is a test run.

        Without `split`, it is scored on each part where other versions have its score, and you get the first.
        With a `split` of null, it is scored on all documents, unless it was uploaded for a part.
        """
        run, given = get_run(self.project, pk), body_of(request, serializers.ScoreAgainSerializer)
        job = tasks.start_scoring(
            self.member, run, ScopeAddress(**given), as_before="split" not in request.data
        )
        return job_response(request, job)


class RunDocuments(RunView):
    @extend_schema(
        parameters=[serializers.RunDocumentsQuery, *PAGING], responses=ResultPage[results.PredictedDocument]
    )
    def get(self, request: Request, pk: int) -> Response:
        """Gold and prediction for each document, the most confident errors first."""
        found = self.run(serializers.RunDocumentsQuery).results()
        size = page_size_for([result.document for result in found[:USUAL_PAGE_SIZE]])
        return Response(to_json(result_page(request, found, predicted_documents, size=size)))


class RunFBeta(RunView):
    @report_schema(results.FBeta, serializers.BetaQuery)
    def get(self, request: Request, pk: int) -> Response:
        """F-beta, overall and per category."""
        arguments = self.run(serializers.BetaQuery).f_beta_arguments()
        return report_response(request, self.member, tasks.f_beta, **arguments)


class RunGroups(RunView):
    @report_schema(results.RunBreakdown, serializers.RunBreakdownQuery)
    def get(self, request: Request, pk: int) -> Response:
        """A metric for each value of a metadata field. Without one: unanimous against disputed documents."""
        arguments = self.run(serializers.RunBreakdownQuery).breakdown_arguments()
        return report_response(request, self.member, tasks.breakdown, **arguments)


class RunAltTest(RunView):
    @report_schema(AltTest, serializers.AltTestQuery)
    def get(self, request: Request, pk: int) -> Response:
        """The alt-test: whether the model can replace an annotator."""
        arguments = self.run(serializers.AltTestQuery).alt_test_arguments()
        return report_response(request, self.member, tasks.alt_test, **arguments)
