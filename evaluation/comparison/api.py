from collections.abc import Callable
from typing import Any

from rest_framework.request import Request
from rest_framework.response import Response

from annotation.jobs.responses import job_schema
from annotation.projects.roles import Permission
from annotation.web.api import body_of, validated
from annotation.web.schema import Serializer
from evaluation.comparison import asking, serializers, tasks
from evaluation.comparison.lineup import Lineup
from evaluation.comparison.parameters import ComparisonQuerySerializer, LineupQuery
from evaluation.reports.responses import STALE, report_response
from evaluation.runs.api import BenchmarkView


def report_schema(result: type[Serializer]) -> Callable[[Any], Any]:
    return job_schema(result, status=200, parameters=[LineupQuery, STALE])


class LineupView(BenchmarkView):
    def lineup(self, number: int) -> Lineup:
        return asking.lineup_for(self.member, number, validated(LineupQuery, self.request.query_params))

    def duel_arguments(self, number: int, given: dict[str, Any]) -> dict[str, object]:
        return asking.duel_arguments(self.member, asking.lineup_for(self.member, number, given), given)


class Leaderboard(LineupView):
    @report_schema(serializers.LeaderboardSerializer)
    def get(self, request: Request, number: int) -> Response:
        """The models and the baseline in order. They are grouped where the test can't tell them apart."""
        arguments = asking.board_arguments(self.member, self.lineup(number))
        return report_response(request, self.member, tasks.leaderboard, **arguments)


class HumanBaseline(LineupView):
    @report_schema(serializers.HumanBaselineSerializer)
    def get(self, request: Request, number: int) -> Response:
        """Each annotator, and each model, scored against the other annotators."""
        arguments = asking.human_arguments(self.member, self.lineup(number))
        return report_response(request, self.member, tasks.human_baseline, **arguments)


class Strategies(LineupView):
    needs = Permission.REVIEW

    @report_schema(serializers.StrategyCheckSerializer)
    def get(self, request: Request, number: int) -> Response:
        """The same runs ranked on majority, expert and discard gold from the same rounds."""
        arguments = asking.strategy_arguments(self.lineup(number))
        return report_response(request, self.member, tasks.strategy_check, **arguments)


class Comparisons(LineupView):
    to_write = Permission.BENCHMARK
    even_archived = True

    @job_schema(serializers.ComparisonSerializer, status=200, request=ComparisonQuerySerializer)
    def post(self, request: Request, number: int) -> Response:
        """Test whether one model is better than another. It changes nothing, and spends no test run."""
        arguments = self.duel_arguments(number, body_of(request, ComparisonQuerySerializer))
        return report_response(request, self.member, tasks.duel, **arguments)
