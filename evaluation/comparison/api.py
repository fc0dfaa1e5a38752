from rest_framework.request import Request
from rest_framework.response import Response

from annotation.projects.roles import Permission
from annotation.web.api import body_of, validated
from evaluation.comparison import requests, results, tasks
from evaluation.comparison.requests import SelectionView
from evaluation.comparison.serializers import (
    ByQuestionQuery,
    ComparisonQuerySerializer,
    LeaderboardQuery,
    SelectionQuery,
)
from evaluation.reports.responses import report_response, report_schema
from evaluation.runs.requests import BenchmarkView
from evaluation.scoring.performance.results import HumanBaseline


class LeaderboardView(SelectionView):
    @report_schema(results.Leaderboard, LeaderboardQuery)
    def get(self, request: Request, number: int) -> Response:
        """The models and the baseline in order. They are grouped where the test can't tell them apart."""
        arguments = requests.leaderboard_arguments(self.member, self.selection(number))
        report = (
            tasks.leaderboard if validated(LeaderboardQuery, request.query_params)["tests"] else tasks.ranking
        )
        return report_response(request, self.member, report, **arguments)


class ByQuestionView(BenchmarkView):
    @report_schema(results.ModelsByQuestion, ByQuestionQuery)
    def get(self, request: Request) -> Response:
        """Each model's score on each question, beside the baseline's. No differences are tested."""
        arguments = requests.questions_for(self.member, request.query_params).arguments
        return report_response(request, self.member, tasks.by_question, **arguments)


class HumanBaselineView(SelectionView):
    @report_schema(HumanBaseline, SelectionQuery)
    def get(self, request: Request, number: int) -> Response:
        """Each annotator, and each model, scored against the other annotators."""
        arguments = requests.human_arguments(self.member, self.selection(number))
        return report_response(request, self.member, tasks.human_baseline, **arguments)


class Strategies(SelectionView):
    needs = Permission.REVIEW

    @report_schema(results.StrategyCheck, SelectionQuery)
    def get(self, request: Request, number: int) -> Response:
        """The same runs ranked on majority, expert and discard gold from the same rounds."""
        arguments = requests.strategy_arguments(self.selection(number))
        return report_response(request, self.member, tasks.strategy_check, **arguments)


class ModelComparisons(SelectionView):
    to_write = Permission.BENCHMARK
    even_archived = True

    @report_schema(results.PairedComparison, request=ComparisonQuerySerializer)
    def post(self, request: Request, number: int) -> Response:
        """Test whether one model is better than another. It changes nothing, and spends no test run."""
        given = body_of(request, ComparisonQuerySerializer)
        arguments = requests.comparison_arguments(self.member, self.selection(number, given), given)
        return report_response(request, self.member, tasks.compare, **arguments)
