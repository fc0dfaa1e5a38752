from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.errors import Invalid
from annotation.projects.access import ProjectView
from annotation.projects.roles import Permission
from annotation.web.downloads import TABLE_RESPONSES, TABLE_SUFFIX, download, table_download
from evaluation.agreement.downloads import filename
from evaluation.corpus import charts, exports, tables
from evaluation.corpus.parameters import CorpusQuery, CorpusScope
from evaluation.corpus.results import CorpusEstimate
from evaluation.corpus.sentences import findings
from evaluation.corpus.tasks import corpus_report
from evaluation.reports.files import TEXT, file_schema, paper_download, wait_for_report
from evaluation.reports.responses import STALE, report_response, report_schema


class CorpusView(ProjectView):
    needs = Permission.REVIEW

    def scope(self, request: Request) -> CorpusScope:
        return CorpusScope.read(self.member, request.query_params)

    def estimate(self, request: Request, scope: CorpusScope) -> CorpusEstimate:
        scope.check_sample()
        return wait_for_report(request, self.member, corpus_report, order=scope.order)


def named(name: str, scope: CorpusScope) -> str:
    return filename(name, scope.question, scope.revision.questions)


class Estimate(CorpusView):
    @report_schema(CorpusEstimate, CorpusQuery, STALE)
    def get(self, request: Request) -> Response:
        """A question's shares or mean over all documents, and by a field. 409 without a random sample."""
        scope = self.scope(request)
        scope.check_sample()
        return report_response(request, self.member, corpus_report, order=scope.order)


class OverallFile(CorpusView):
    @file_schema("paper", CorpusQuery)
    def get(self, request: Request, suffix: str) -> HttpResponseBase:
        """The shares or the mean over all documents."""
        result = self.estimate(request, scope := self.scope(request))
        files = tables.overall(result), tables.printed_overall(scope, result), charts.overall(scope, result)
        return paper_download(request, named("corpus-estimate", scope), suffix, *files)


class GroupsFile(CorpusView):
    @file_schema("paper", CorpusQuery)
    def get(self, request: Request, suffix: str) -> HttpResponseBase:
        """The figures by `field`. The chart and the typeset table have those of one `category`."""
        if not (scope := self.scope(request)).order.field:
            raise Invalid("Name the `field` that has the groups.", field="field")
        result = self.estimate(request, scope)
        files = tables.groups(result), tables.printed_groups(scope, result), charts.groups(scope, result)
        return paper_download(request, named("corpus-groups", scope), suffix, *files)


class MethodsFile(CorpusView):
    @extend_schema(parameters=[CorpusQuery, STALE], responses={(200, TEXT): OpenApiTypes.STR})
    def get(self, request: Request) -> HttpResponseBase:
        """How the estimate was made, and what it found, for a paper."""
        result = self.estimate(request, scope := self.scope(request))
        text = f"{result.methods}\n\n{findings(scope, result)}\n"
        return download([text.encode()], f"{named('corpus-methods', scope)}.txt", TEXT)


class LabelledCorpus(CorpusView):
    @extend_schema(parameters=[TABLE_SUFFIX, CorpusQuery], responses=TABLE_RESPONSES)
    def get(self, request: Request, suffix: str) -> HttpResponseBase:
        """Every document's `id`, `label` and its `source`: `people`, `model`, or null if neither has one."""
        scope = self.scope(request)
        return table_download(named("corpus", scope), suffix, exports.COLUMNS, exports.labelled_corpus(scope))
