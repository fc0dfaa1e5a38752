from collections.abc import Callable
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.jobs.responses import job_schema
from annotation.projects.roles import Permission
from annotation.web.api import validated
from annotation.web.downloads import TABLE_RESPONSES, TABLE_SUFFIX, download, table_download
from annotation.web.schema import Serializer
from evaluation.comparison import asking, exports, serializers, tasks
from evaluation.comparison.lineup import Lineup
from evaluation.comparison.serializers import DuelQuerySerializer, LineupSerializer
from evaluation.reports.responses import STALE, report_response
from evaluation.runs.api import BenchmarkView
from evaluation.runs.waiting import awaited

table_schema = extend_schema(parameters=[TABLE_SUFFIX, LineupSerializer], responses=TABLE_RESPONSES)


def report_schema(result: type[Serializer]) -> Callable[[Any], Any]:
    return job_schema(result, status=200, parameters=[LineupSerializer, STALE])


class LineupView(BenchmarkView):
    def lineup(self, number: int) -> Lineup:
        return asking.lineup_for(self.member, number, validated(LineupSerializer, self.request.query_params))


class Leaderboard(LineupView):
    @report_schema(serializers.LeaderboardSerializer)
    def get(self, request: Request, number: int) -> Response:
        """The models and the baseline in order, grouped where the test can't tell them apart."""
        return report_response(request, self.member, tasks.leaderboard, **self.lineup(number).arguments)


class LeaderboardTable(LineupView):
    @table_schema
    def get(self, request: Request, number: int, suffix: str) -> HttpResponseBase:
        """The leaderboard as a file."""
        board = awaited(self.member, tasks.leaderboard, **self.lineup(number).arguments)
        return table_download("leaderboard", suffix, *exports.leaderboard_table(board))


class LeaderboardText(LineupView):
    syntax = "md"

    @extend_schema(parameters=[LineupSerializer], responses={(200, "text/plain"): OpenApiTypes.STR})
    def get(self, request: Request, number: int) -> HttpResponseBase:
        """The leaderboard as a table in Markdown or LaTeX."""
        board = awaited(self.member, tasks.leaderboard, **self.lineup(number).arguments)
        text = exports.TEXTS[self.syntax](board)
        return download([text.encode()], f"leaderboard.{self.syntax}", "text/plain; charset=utf-8")


class HumanBaseline(LineupView):
    @report_schema(serializers.HumanBaselineSerializer)
    def get(self, request: Request, number: int) -> Response:
        """Each annotator, and each model, scored against the other annotators."""
        arguments = asking.human_arguments(self.member, self.lineup(number))
        return report_response(request, self.member, tasks.human_baseline, **arguments)


class HumanBaselineTable(LineupView):
    @table_schema
    def get(self, request: Request, number: int, suffix: str) -> HttpResponseBase:
        """The human baseline as a file."""
        humans = awaited(
            self.member, tasks.human_baseline, **asking.human_arguments(self.member, self.lineup(number))
        )
        return table_download("human-baseline", suffix, *exports.human_table(humans))


class Strategies(LineupView):
    needs = Permission.REVIEW

    @report_schema(serializers.StrategyCheckSerializer)
    def get(self, request: Request, number: int) -> Response:
        """The same runs ranked on majority, expert and discard gold from this version's rounds."""
        return report_response(
            request, self.member, tasks.strategy_check, **asking.strategy_arguments(self.lineup(number))
        )


class StrategiesTable(LineupView):
    needs = Permission.REVIEW

    @table_schema
    def get(self, request: Request, number: int, suffix: str) -> HttpResponseBase:
        """The ranking under each strategy as a file."""
        check = awaited(self.member, tasks.strategy_check, **asking.strategy_arguments(self.lineup(number)))
        return table_download("strategies", suffix, *exports.strategy_table(check))


class Comparisons(BenchmarkView):
    to_write = Permission.BENCHMARK
    even_archived = True

    @job_schema(serializers.DuelSerializer, status=200, request=DuelQuerySerializer)
    def post(self, request: Request, number: int) -> Response:
        """Tests whether one model is better than another. It changes nothing."""
        given = validated(DuelQuerySerializer, request.data)
        arguments = asking.duel_arguments(asking.lineup_for(self.member, number, given), given)
        return report_response(request, self.member, tasks.duel, **arguments)


class Differences(BenchmarkView):
    @extend_schema(parameters=[TABLE_SUFFIX, serializers.ModelPairSerializer], responses=TABLE_RESPONSES)
    def get(self, request: Request, number: int, suffix: str) -> HttpResponseBase:
        """The documents on which two models differ."""
        given = validated(serializers.ModelPairSerializer, request.query_params)
        found = asking.differences(
            self.member, asking.lineup_for(self.member, number, given), given["a"], given["b"]
        )
        return table_download("differences", suffix, *asking.difference_table(found))
