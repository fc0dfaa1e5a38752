"""Every table and chart about several models as a file."""

from django.http import HttpResponseBase
from rest_framework.request import Request

from annotation.documents.chats import with_messages
from annotation.projects.roles import Permission
from annotation.web.api import validated
from annotation.web.downloads import table_download
from evaluation.comparison import charts, requests, tables, tasks
from evaluation.comparison.requests import SelectionView
from evaluation.comparison.serializers import (
    ByQuestionQuery,
    ComparisonQuerySerializer,
    DifferencesQuery,
    LeaderboardQuery,
    SelectionQuery,
)
from evaluation.reports.charts import chart_response
from evaluation.reports.files import file_schema, paper_download, wait_for_report
from evaluation.runs.requests import BenchmarkView


class LeaderboardFile(SelectionView):
    @file_schema("paper", LeaderboardQuery)
    def get(self, request: Request, number: int, suffix: str) -> HttpResponseBase:
        """The leaderboard."""
        selection = self.selection(number)
        arguments = requests.leaderboard_arguments(self.member, selection)
        report = (
            tasks.leaderboard if validated(LeaderboardQuery, request.query_params)["tests"] else tasks.ranking
        )
        board = wait_for_report(request, self.member, report, **arguments)
        table, printed = tables.leaderboard(board), tables.printed_leaderboard(board, selection.scope)
        return paper_download(request, "leaderboard", suffix, table, printed, charts.leaderboard(board))


class ByQuestionFile(BenchmarkView):
    @file_schema("paper", ByQuestionQuery)
    def get(self, request: Request, suffix: str) -> HttpResponseBase:
        """Each model's score on each question."""
        arguments = requests.questions_for(self.member, request.query_params).arguments
        found = wait_for_report(request, self.member, tasks.by_question, **arguments)
        table, printed = tables.by_question(found), tables.printed_by_question(found)
        return paper_download(
            request, "models-by-question", suffix, table, printed, charts.by_question(found)
        )


class HumanBaselineFile(SelectionView):
    @file_schema("table", SelectionQuery)
    def get(self, request: Request, number: int, suffix: str) -> HttpResponseBase:
        """The annotators and the models, scored against the other annotators."""
        arguments = requests.human_arguments(self.member, self.selection(number))
        humans = wait_for_report(request, self.member, tasks.human_baseline, **arguments)
        return table_download("human-baseline", suffix, *tables.human_baseline(humans))


class StrategiesFile(SelectionView):
    needs = Permission.REVIEW

    @file_schema("table", SelectionQuery)
    def get(self, request: Request, number: int, suffix: str) -> HttpResponseBase:
        """The ranking under each strategy."""
        arguments = requests.strategy_arguments(self.selection(number))
        check = wait_for_report(request, self.member, tasks.strategy_check, **arguments)
        return table_download("strategies", suffix, *tables.strategies(check))


class ComparisonFile(SelectionView):
    @file_schema("chart", ComparisonQuerySerializer)
    def get(self, request: Request, number: int, suffix: str) -> HttpResponseBase:
        """A chart of two models' scores. It shows each seed and fold, or resampled documents."""
        given = validated(ComparisonQuerySerializer, request.query_params)
        arguments = requests.comparison_arguments(self.member, self.selection(number, given), given)
        comparison = wait_for_report(request, self.member, tasks.compare, **arguments)
        return chart_response(request, "comparison", suffix, charts.distributions(comparison))


class DifferencesFile(SelectionView):
    @file_schema("table", DifferencesQuery)
    def get(self, request: Request, number: int, suffix: str) -> HttpResponseBase:
        """The documents on which two models differ. Of several seeds, it takes each model's lowest."""
        given = validated(DifferencesQuery, request.query_params)
        selection = self.selection(number, given)
        arguments = requests.difference_arguments(self.member, selection, given["a"], given["b"])
        found = wait_for_report(request, self.member, tasks.differences, **arguments)
        return table_download("differences", suffix, *with_messages(self.project, *tables.differences(found)))
