import msgspec
from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.documents.chats import with_messages
from annotation.files.writers import FORMATS
from annotation.jobs.responses import job_response, job_schema
from annotation.projects.access import ProjectView
from annotation.projects.roles import Permission
from annotation.results import to_json
from annotation.web.api import body_of, validated
from annotation.web.downloads import (
    SPAN_RESPONSES,
    TABLE_RESPONSES,
    TABLE_SUFFIX,
    download,
    spans_download,
    table_download,
)
from annotation.web.pagination import PAGING, ResultPage, page_response, result_page
from evaluation.gold.queries import find_versions, get_version
from evaluation.gold.results import VersionSummary
from evaluation.reports.responses import report_response, report_schema
from evaluation.splits import serializers, services, tasks
from evaluation.splits.exports import ExportedItem, GoldExport
from evaluation.splits.parquet import typed_parquet, with_typed_messages
from evaluation.splits.preferences import PreferenceExport, check_replies
from evaluation.splits.queries import find_split, get_split, splits_of
from evaluation.splits.results import SplitBalance, SplitSummary
from evaluation.splits.wide_table import GoldTable


class Splits(ProjectView):
    needs, to_write = Permission.BENCHMARK, Permission.MANAGE

    @extend_schema(parameters=PAGING, responses=ResultPage[SplitSummary])
    def get(self, request: Request) -> Response:
        """The splits, newest first."""
        return page_response(request, splits_of(self.project), SplitSummary.of)

    @job_schema(SplitSummary, request=serializers.SplitDesignSerializer)
    def post(self, request: Request) -> Response:
        """Draw a stratified split.

        It gives every document a part, and so holds for every gold version."""
        design = msgspec.convert(body_of(request, serializers.SplitDesignSerializer), services.SplitDesign)
        services.check_design(self.project, design)
        return job_response(request, tasks.draw_split.start(self.member, design=design))


class SplitDetail(ProjectView):
    needs = Permission.BENCHMARK

    @extend_schema(responses=SplitSummary)
    def get(self, request: Request, number: int) -> Response:
        """A split's design, the sizes of its parts, and its seal."""
        return Response(to_json(SplitSummary.of(get_split(self.project, number))))


class Balance(ProjectView):
    needs = Permission.REVIEW

    @report_schema(SplitBalance, serializers.BalanceQuerySerializer)
    def get(self, request: Request, number: int) -> Response:
        """Each part's class balance in a gold version."""
        split = get_split(self.project, number)
        asked = validated(serializers.BalanceQuerySerializer, request.query_params)["gold"]
        version = get_version(self.project, asked) if asked else split.gold
        return report_response(request, self.member, tasks.balance, split=number, gold=version.number)


class Unseal(ProjectView):
    needs = Permission.MANAGE

    @extend_schema(request=None, responses=SplitSummary)
    def post(self, request: Request, number: int) -> Response:
        """Give modellers the test labels. This is recorded, and can't be undone."""
        split = get_split(self.project, number)
        services.unseal(self.member, split)
        return Response(to_json(SplitSummary.of(split)))


class VersionHandOut(ProjectView):
    needs = Permission.MANAGE

    @extend_schema(request=None, responses=VersionSummary)
    def post(self, request: Request, number: int) -> Response:
        """Give modellers a gold version's labels without a split. Its documents can then never be sealed."""
        version = get_version(self.project, number)
        services.hand_out_version(self.member, version)
        return Response(to_json(VersionSummary.of(version, self.member)))


class ItemsView(ProjectView):
    needs = Permission.BENCHMARK

    def export(self, request: Request, number: int) -> GoldExport:
        version = get_version(self.project, number)
        asked = validated(serializers.ItemsQuerySerializer, request.query_params)
        asked["split"] = find_split(self.project, asked["split"], asked["part"])
        return GoldExport.for_member(self.member, version, **asked)


class Items(ItemsView):
    @extend_schema(parameters=[serializers.ItemsQuerySerializer, *PAGING], responses=ResultPage[ExportedItem])
    def get(self, request: Request, number: int) -> Response:
        """A gold version's items, a page at a time.

        A modeller gets no `source`. `label` is null for them where it is sealed, and everywhere until the
        project has a split or a lead has handed the version out.
        """
        export = self.export(request, number)
        return Response(to_json(result_page(request, export.documents, export.records)))


class ItemsFile(ItemsView):
    @extend_schema(parameters=[TABLE_SUFFIX, serializers.ItemsQuerySerializer], responses=TABLE_RESPONSES)
    def get(self, request: Request, number: int, suffix: str) -> HttpResponseBase:
        """A gold version's items: `id`, `text`, the context fields, `label` and `source`.

        A modeller gets no `source`. `label` is null for them where it is sealed, and everywhere until the
        project has a split or a lead has handed the version out.
        """
        export = self.export(request, number)
        return table_download(
            export.name, suffix, *with_messages(self.project, export.columns, export.rows())
        )


class PreferencesFile(ProjectView):
    needs = Permission.BENCHMARK

    @extend_schema(parameters=[TABLE_SUFFIX, serializers.PartQuerySerializer], responses=TABLE_RESPONSES)
    def get(self, request: Request, number: int, suffix: str) -> HttpResponseBase:
        """Gold on a preference as `id`, `prompt`, `chosen` and `rejected`.

        Ties are left out, and for a modeller so are the items whose labels they don't get.
        """
        version = get_version(self.project, number)
        check_replies(version)
        asked = validated(serializers.PartQuerySerializer, request.query_params)
        split = find_split(self.project, asked["split"], asked["part"])
        export = PreferenceExport.for_member(
            self.member, version, split=split, part=asked["part"], votes=False, source=None
        )
        return table_download(export.name, suffix, export.columns, export.rows())


class ItemsSpanFile(ItemsView):
    @extend_schema(parameters=[serializers.PartQuerySerializer], responses=SPAN_RESPONSES)
    def get(self, request: Request, number: int, suffix: str) -> HttpResponseBase:
        """Span gold as CoNLL BIO or for brat, and gold of relations for brat.

        A sealed document is marked `withheld` and has only O tags in CoNLL, and has no `.ann` file for brat.
        """
        export = self.export(request, number)
        return spans_download(export.name, suffix, export.version.question, export.marked_texts())


class TableFile(ProjectView):
    needs = Permission.BENCHMARK

    @extend_schema(parameters=[TABLE_SUFFIX, serializers.TableQuerySerializer], responses=TABLE_RESPONSES)
    def get(self, request: Request, suffix: str) -> HttpResponseBase:
        """The gold of all questions: `id`, `text`, the metadata, and each question's `KEY` and `KEY_status`.

        Without `versions`, leads and experts also get a column for each free-text question.
        A modeller gets only the context fields, and the status `withheld` in place of a withheld answer.
        """
        asked = validated(serializers.TableQuerySerializer, request.query_params)
        versions = find_versions(self.project, asked["versions"])
        split = find_split(self.project, asked["split"], asked["part"])
        table = GoldTable.for_member(
            self.member, versions, split, asked["part"], with_texts=not asked["versions"]
        )
        if suffix == "parquet":
            content = typed_parquet(*with_typed_messages(self.project, table.rows(), table.features))
            return download(content, f"{table.name}.{suffix}", FORMATS[suffix].content_type)
        return table_download(table.name, suffix, *with_messages(self.project, table.columns, table.rows()))
