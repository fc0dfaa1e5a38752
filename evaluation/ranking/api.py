from django.http import HttpResponseBase
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.guidelines.queries import find_question
from annotation.projects.access import ProjectView
from annotation.projects.roles import Permission
from annotation.web.downloads import table_download
from evaluation.agreement.downloads import filename, naming_question
from evaluation.agreement.parameters import RoundScope
from evaluation.ranking import charts, tables
from evaluation.ranking.parameters import HeadToHeadQuery, RankingQuery, read_head_to_head, read_scope
from evaluation.ranking.results import Ranking
from evaluation.ranking.tasks import head_to_head_report, ranking_report
from evaluation.reports.files import file_schema, paper_download, wait_for_report
from evaluation.reports.responses import report_response, report_schema


class RankingView(ProjectView):
    needs = Permission.REVIEW

    @report_schema(Ranking, RankingQuery)
    def get(self, request: Request, number: int) -> Response:
        """The systems' ratings in a round of preferences, their wins, and the annotators' biases."""
        scope = read_scope(self.member, number, request.query_params)
        return report_response(request, self.member, ranking_report, **scope.arguments(ranking_report))


class RankingFileView(ProjectView):
    needs = Permission.REVIEW

    def read(self, request: Request, number: int, name: str) -> tuple[RoundScope, Ranking, str]:
        scope = read_scope(self.member, number, request.query_params)
        ranking = wait_for_report(request, self.member, ranking_report, **scope.arguments(ranking_report))
        return (
            scope,
            ranking,
            filename(f"round-{number}-{name}", scope.question, scope.round.revision.questions),
        )


class RatingsFile(RankingFileView):
    @file_schema("paper", RankingQuery)
    def get(self, request: Request, number: int, suffix: str) -> HttpResponseBase:
        """The systems' ratings, best first."""
        scope, ranking, name = self.read(request, number, "ranking")
        typeset = naming_question(
            tables.printed_ratings(ranking), scope.question, scope.round.revision.questions
        )
        return paper_download(
            request, name, suffix, tables.ratings(ranking), typeset, charts.ratings(ranking)
        )


class WinsFile(RankingFileView):
    @file_schema("table", RankingQuery)
    def get(self, request: Request, number: int, suffix: str) -> HttpResponseBase:
        """The wins, ties and losses of each two systems that met."""
        _, ranking, name = self.read(request, number, "wins")
        return table_download(name, suffix, *tables.wins(ranking))


class HeadToHeadFile(ProjectView):
    needs = Permission.MANAGE

    @file_schema("table", HeadToHeadQuery)
    def get(self, request: Request, number: int, suffix: str) -> HttpResponseBase:
        """The pairs of replies by two systems, with the votes on each."""
        scope = read_head_to_head(self.member, number, request.query_params)
        found = wait_for_report(
            request, self.member, head_to_head_report, **scope.arguments(head_to_head_report)
        )
        name = filename(f"round-{number}-head-to-head", scope.question, scope.round.revision.questions)
        question = find_question(self.project, scope.question.key)
        return table_download(name, suffix, *tables.head_to_head(found.pairs, question))
