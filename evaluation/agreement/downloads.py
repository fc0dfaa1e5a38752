"""Every table and chart of agreement as a file."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request

from annotation.jobs.responses import PREFER, job_response
from annotation.jobs.serializers import JobSerializer
from annotation.web.downloads import TABLE_RESPONSES, TABLE_SUFFIX, table_download
from annotation.web.schema import Serializer
from evaluation.agreement import bodies, charts, disagreements, tables, tasks
from evaluation.agreement.api import AgreementView
from evaluation.agreement.results import Trend
from evaluation.agreement.scope import (
    ComparisonQuery,
    DisagreementsQuery,
    GroupsQuery,
    PairQuery,
    QuestionQuery,
    Scope,
)
from evaluation.reports.charts import CONTENT_TYPES, chart_response
from evaluation.reports.responses import STALE
from evaluation.reports.tasks import Report

CHART_SUFFIX = OpenApiParameter("suffix", location=OpenApiParameter.PATH, enum=list(CONTENT_TYPES))
CHART_RESPONSES = {(200, content_type): OpenApiTypes.BINARY for content_type in CONTENT_TYPES.values()}


@dataclass(frozen=True)
class Subject:
    """Something about a round that can be downloaded."""

    description: str
    report: Report[Any]
    make: Callable[[Any], Any]
    """From the report to a `tables.Table` or a `charts.Drawing`."""
    query: type[Serializer] = QuestionQuery


TABLES = {
    "pairs": Subject(
        "Each pair of annotators.", tasks.round_report, tables.listed(bodies.round_body, "pairs")
    ),
    "categories": Subject(
        "Agreement per category.", tasks.round_report, tables.listed(bodies.round_body, "categories")
    ),
    "confusions": Subject(
        "The most confused categories.", tasks.round_report, tables.listed(bodies.round_body, "confusions")
    ),
    "annotators": Subject(
        "Each annotator against the others.", tasks.team_report, tables.listed(bodies.team_body, "annotators")
    ),
    "habits": Subject("Each annotator's use of the categories.", tasks.team_report, tables.habits),
    "groups": Subject(
        "Agreement per value of a field.",
        tasks.groups_report,
        tables.listed(bodies.groups_body, "groups"),
        GroupsQuery,
    ),
    "pair": Subject(
        "A pair's contingency table.",
        tasks.pair_report,
        tables.listed(bodies.pair_detail_body, "cells"),
        PairQuery,
    ),
    "changes": Subject(
        "The changes since another round.", tasks.comparison_report, tables.changes, ComparisonQuery
    ),
}
CHARTS = {
    "annotators": Subject(
        "A chart of each annotator against the others.", tasks.team_report, charts.annotators
    ),
    "groups": Subject(
        "A chart of agreement per value of a field.", tasks.groups_report, charts.groups, GroupsQuery
    ),
    "changes": Subject(
        "A chart of the changes since another round.",
        tasks.comparison_report,
        charts.changes,
        ComparisonQuery,
    ),
}


def file_schema(what: str, query: type[Serializer], *, chart: bool = False) -> Callable[[Any], Any]:
    return extend_schema(
        description=f"{what} If it has yet to be computed, the answer is a job: ask again when that is done.",
        parameters=[CHART_SUFFIX if chart else TABLE_SUFFIX, query, STALE, PREFER],
        responses={**(CHART_RESPONSES if chart else TABLE_RESPONSES), 202: JobSerializer},
    )


class FileView(AgreementView):
    def respond(
        self,
        request: Request,
        report: Report[Any],
        arguments: bodies.Body,
        write: Callable[[Any], HttpResponseBase],
    ) -> HttpResponseBase:
        if snapshot := self.at_hand(request, report, **arguments):
            return write(snapshot.data)
        job = report.start(self.member, **arguments)
        outcome = job_response(request, job)
        return (
            write(report.stored(self.project, **arguments).data) if job.state == job.State.DONE else outcome
        )


class TrendTable(FileView):
    @file_schema("Agreement per round.", QuestionQuery)
    def get(self, request: Request, suffix: str) -> HttpResponseBase:
        def write(trend: Trend) -> HttpResponseBase:
            table = tables.flat(bodies.trend_body(trend)["results"])
            return table_download(f"{self.project.slug}-agreement", suffix, *table)

        return self.respond(request, tasks.trend_report, {"question": self.question_key(request)}, write)


class TrendChart(FileView):
    @file_schema("A chart of agreement per round.", QuestionQuery, chart=True)
    def get(self, request: Request, suffix: str) -> HttpResponseBase:
        def write(trend: Trend) -> HttpResponseBase:
            draw, height = charts.trend(trend, self.project.target)
            return chart_response(request, f"{self.project.slug}-agreement", suffix, draw, height=height)

        return self.respond(request, tasks.trend_report, {"question": self.question_key(request)}, write)


class DisagreementsTable(FileView):
    @file_schema("The disputed documents, worst first, with a row for each label.", DisagreementsQuery)
    def get(self, request: Request, number: int, suffix: str) -> HttpResponseBase:
        scope = Scope.read(self.project, number, request.query_params, DisagreementsQuery)

        def write(source: disagreements.Source) -> HttpResponseBase:
            documents = disagreements.select(self.member, scope, source).documents
            table = tables.disagreements(disagreements.cases(self.member, scope, documents))
            return table_download(f"round-{number}-disagreements", suffix, *table)

        return self.respond(request, *disagreements.source_of(scope), write)


def round_file(name: str, subject: Subject, *, chart: bool = False) -> type[FileView]:
    class RoundFile(FileView):
        @file_schema(subject.description, subject.query, chart=chart)
        def get(self, request: Request, number: int, suffix: str) -> HttpResponseBase:
            def write(data: object) -> HttpResponseBase:
                made, filename = subject.make(data), f"round-{number}-{name}"
                if chart:
                    return chart_response(request, filename, suffix, made.draw, height=made.height)
                return table_download(filename, suffix, *made)

            scope = Scope.read(self.project, number, request.query_params, subject.query)
            return self.respond(request, subject.report, scope.arguments(*scope.asked), write)

    return RoundFile
