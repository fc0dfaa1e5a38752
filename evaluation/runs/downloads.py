"""Every table and chart of a run as a file."""

from collections.abc import Callable, Mapping

from django.http import HttpResponseBase
from rest_framework.request import Request

from annotation.web.downloads import table_download
from evaluation.reports.charts import Drawing, chart_response
from evaluation.reports.files import Table, awaited, file_schema, paper_download
from evaluation.runs import charts, tables, tasks
from evaluation.runs.api import RunView
from evaluation.runs.display import category_names
from evaluation.runs.parameters import BreakdownQuery, OutcomesQuery, RunQuery, StandInQuery
from evaluation.scoring.performance.results import Scorecard

TABLES = {
    "confusion": ("The confusion matrix, with a row for each cell that isn't empty.", tables.confusion),
    "curves": ("The points of the ROC and precision-recall curves.", tables.curves),
}
CHARTS = {
    "roc": ("The ROC curves of a run with scores.", charts.roc),
    "precision-recall": ("The precision-recall curves of a run with scores.", charts.precision_recall),
    "predicted": ("A plot of predicted numbers against gold.", charts.predicted),
    "residuals": ("A plot of the errors against the predicted numbers.", charts.residuals),
}


def table_file(name: str, description: str, table: Callable[[Scorecard], Table]) -> type[RunView]:
    class TableFile(RunView):
        @file_schema("table", RunQuery, description=description)
        def get(self, request: Request, pk: int, suffix: str) -> HttpResponseBase:
            return table_download(f"run-{pk}-{name}", suffix, *table(self.asked(pk).scorecard()))

    return TableFile


def chart_file(
    name: str, description: str, chart: Callable[[Scorecard, Mapping[str, str]], Drawing]
) -> type[RunView]:
    class ChartFile(RunView):
        @file_schema("chart", RunQuery, description=description)
        def get(self, request: Request, pk: int, suffix: str) -> HttpResponseBase:
            asked = self.asked(pk)
            drawing = chart(asked.scorecard(), category_names(asked.score.gold.question))
            return chart_response(request, f"run-{pk}-{name}", suffix, drawing)

    return ChartFile


class MetricsFile(RunView):
    @file_schema("table", RunQuery)
    def get(self, request: Request, pk: int, suffix: str) -> HttpResponseBase:
        """A run's metrics, with their intervals."""
        return table_download(f"run-{pk}-metrics", suffix, *tables.metrics(self.asked(pk).score.metrics))


class CategoriesFile(RunView):
    @file_schema("paper", RunQuery)
    def get(self, request: Request, pk: int, suffix: str) -> HttpResponseBase:
        """Precision, recall and F1 of each category."""
        asked = self.asked(pk)
        card, names = asked.scorecard(), category_names(asked.score.gold.question)
        printed, drawing = (
            tables.printed_categories(card, names, asked.score.run.model),
            charts.categories(card, names),
        )
        return paper_download(
            request, f"run-{pk}-categories", suffix, tables.categories(card), printed, drawing
        )


class DocumentsFile(RunView):
    @file_schema("table", OutcomesQuery)
    def get(self, request: Request, pk: int, suffix: str) -> HttpResponseBase:
        """Gold and prediction for each document, the most confident errors first."""
        asked = self.asked(pk, OutcomesQuery)
        outcomes = asked.outcomes(errors_only=asked.query["show"] == "errors")
        return table_download(f"run-{pk}-documents", suffix, *tables.documents(outcomes))


class BreakdownFile(RunView):
    @file_schema("paper", BreakdownQuery)
    def get(self, request: Request, pk: int, suffix: str) -> HttpResponseBase:
        """A metric for each value of a metadata field."""
        asked = self.asked(pk, BreakdownQuery)
        found = awaited(request, self.member, tasks.breakdown, **asked.breakdown())
        table, printed = tables.breakdown(found), tables.printed_breakdown(found, asked.score.run.model)
        return paper_download(request, f"run-{pk}-breakdown", suffix, table, printed, charts.breakdown(found))


class StandInFile(RunView):
    @file_schema("table", StandInQuery)
    def get(self, request: Request, pk: int, suffix: str) -> HttpResponseBase:
        """The alt-test of the model against each annotator."""
        found = awaited(request, self.member, tasks.stand_in, **self.asked(pk, StandInQuery).stand_in())
        return table_download(f"run-{pk}-stand-in", suffix, *tables.stand_in(found))
