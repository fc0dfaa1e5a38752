from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.projects.access import ProjectView
from annotation.projects.roles import Permission
from annotation.rounds.queries import get_annotator
from annotation.web.api import body_of, validated
from annotation.web.downloads import table_download
from evaluation.quality import queries, services, tables
from evaluation.quality.charts import evidence_chart
from evaluation.quality.results import AlertKind, Evidence, RoundQuality
from evaluation.quality.serializers import (
    AlertQuery,
    ChartQuery,
    DismissalSerializer,
    EvidenceQuery,
    NewDismissalSerializer,
)
from evaluation.quality.tasks import quality_report
from evaluation.reports.charts import chart_response
from evaluation.reports.files import file_schema, wait_for_report
from evaluation.reports.responses import report_response, report_schema


class QualityView(ProjectView):
    needs = Permission.REVIEW

    def evidence(self, request: Request, number: int, name: str) -> dict[AlertKind, Evidence]:
        get_annotator(queries.visible_round(self.member, number), name)
        found = queries.find_annotator(
            wait_for_report(request, self.member, quality_report, round=number), name
        )
        return found.evidence if found else {}


class RoundQualityView(QualityView):
    @report_schema(RoundQuality)
    def get(self, request: Request, number: int) -> Response:
        """Each annotator's score on practice or checks, and their alerts."""
        queries.visible_round(self.member, number)
        return report_response(request, self.member, quality_report, round=number)


class Dismissals(ProjectView):
    needs, to_write = Permission.REVIEW, Permission.MANAGE

    @extend_schema(responses=DismissalSerializer(many=True))
    def get(self, request: Request, number: int) -> Response:
        """The alerts that leads have taken off the overview."""
        dismissals = queries.dismissals_in(queries.visible_round(self.member, number))
        return self.paged(dismissals.order_by("pk"), DismissalSerializer)

    @extend_schema(request=NewDismissalSerializer, responses={201: DismissalSerializer})
    def post(self, request: Request, number: int) -> Response:
        """Take an alert off the overview, until later labels add to it."""
        dismissal = services.dismiss(self.member, number, **body_of(request, NewDismissalSerializer))
        return Response(DismissalSerializer(dismissal).data, 201)

    @extend_schema(parameters=[AlertQuery], responses={204: None})
    def delete(self, request: Request, number: int) -> Response:
        """Put a dismissed alert back on the overview."""
        services.undo_dismissal(self.member, number, **validated(AlertQuery, request.query_params))
        return Response(status=204)


class QualityFile(QualityView):
    @file_schema("table")
    def get(self, request: Request, number: int, suffix: str) -> HttpResponseBase:
        """Each annotator's score, and since when they have which alert."""
        queries.visible_round(self.member, number)
        quality = wait_for_report(request, self.member, quality_report, round=number)
        return table_download(f"round-{number}-quality", suffix, *tables.annotators(quality))


class EvidenceFile(QualityView):
    @file_schema("table", EvidenceQuery)
    def get(self, request: Request, number: int, suffix: str) -> HttpResponseBase:
        """The points of an annotator's charts."""
        evidence = self.evidence(request, number, validated(EvidenceQuery, request.query_params)["annotator"])
        return table_download(f"round-{number}-evidence", suffix, *tables.evidence(evidence))


class EvidenceChart(QualityView):
    @file_schema("chart", ChartQuery)
    def get(self, request: Request, number: int, suffix: str) -> HttpResponseBase:
        """The evidence for one kind of alert, over an annotator's labels."""
        query = validated(ChartQuery, request.query_params)
        kind, evidence = AlertKind(query["kind"]), self.evidence(request, number, query["annotator"])
        drawing = evidence_chart(kind, evidence.get(kind), query["time_zone"])
        return chart_response(request, f"round-{number}-{kind}", suffix, drawing)
