"""The checks on a request about one run, which pages, routes and downloads share."""

import msgspec
from django.http import QueryDict

from annotation.documents.queries import (
    reply_fields,
)
from annotation.errors import Invalid, quote
from annotation.projects.access import ProjectView
from annotation.projects.models import Member
from annotation.projects.roles import Permission
from annotation.rounds.blindness import visible_fields
from annotation.web.api import validated
from annotation.web.schema import Serializer
from evaluation.runs.labelled_documents import check_answers_open
from evaluation.runs.models import RunKind
from evaluation.runs.queries import document_results, get_score, scorecard_of
from evaluation.runs.results import StoredResult
from evaluation.runs.serializers import RunQuery
from evaluation.scoring.performance.metrics import find_metric
from evaluation.scoring.performance.results import Scorecard


class RunRequest:
    """A score and a validated query about it. Methods that go beyond overall metrics check the seal."""

    def __init__(self, member: Member, run: int, serializer: type[Serializer], query: QueryDict) -> None:
        self.member, self.query = member, validated(serializer, query)
        self.score = get_score(member.project, run, *(self.query[name] for name in ("gold", "split", "part")))

    @property
    def fields(self) -> list[str]:
        """The metadata that this member may see."""
        replies = reply_fields(self.member.project)
        return [name for name in visible_fields(self.member) if name not in replies]

    def f_beta_arguments(self) -> dict[str, object]:
        if "macro_f1" not in self.score.metrics:
            raise Invalid("This run has no precision and recall, so it has no F-beta.", field="beta")
        return self._arguments(beta=self.query["beta"])

    def breakdown_arguments(self) -> dict[str, object]:
        field = self.query["field"]
        if field and field not in self.fields:
            raise Invalid(f"The documents have no metadata field {quote(field)}.", field="field")
        metric = find_metric(self.query["metric"], list(self.score.metrics))
        return self._arguments(metric=metric.name, field=field)

    def alt_test_arguments(self) -> dict[str, object]:
        if self.score.run.kind == RunKind.CLUSTERS:
            raise Invalid("Clusters aren't answers to the question, so they can't replace an annotator's.")
        check_answers_open(self.member, self.score.scope)
        return self._arguments(epsilon=self.query["epsilon"], named=self.member.may(Permission.REVIEW))

    def file_name(self, content: str) -> str:
        """A download's name, which says if the run no longer counts."""
        run, replaced_by = self.score.run, self.score.replaced_by
        if run.withdrawn_at:
            return f"run-{run.pk}-withdrawn-{content}"
        return (
            f"run-{run.pk}-replaced-by-{replaced_by}-{content}" if replaced_by else f"run-{run.pk}-{content}"
        )

    def scorecard(self) -> Scorecard:
        return scorecard_of(self.member, self.score)

    def cell(self) -> tuple[str, str | None] | None:
        """The gold and predicted label of the confusion matrix's cell, if one is asked for."""
        row, column = self.query["row"], self.query["column"]
        if row is None and column is None:
            return None
        matrix = self.scorecard().confusion
        if not matrix or row not in range(len(matrix.rows)) or column not in range(len(matrix.columns)):
            raise Invalid("The run's confusion matrix has no such cell.")
        return matrix.rows[row], matrix.columns[column]

    def results(self, *, errors_only: bool = False) -> list[StoredResult]:
        """The results of the documents that the query selects."""
        results = document_results(self.member, self.score)
        if cell := self.cell():
            wanted = tuple(msgspec.Raw(msgspec.json.encode(label)) for label in cell)
            return [result for result in results if (result.gold, result.predicted) == wanted]
        if errors_only or self.query["show"] == "errors":
            return [result for result in results if result.loss]
        return results

    def _arguments(self, **arguments: object) -> dict[str, object]:
        self.score.scope.hand_out(self.member)
        return {"score": self.score.pk, **arguments}


class BenchmarkView(ProjectView):
    needs = Permission.BENCHMARK
    to_write = Permission.UPLOAD_RUNS


class RunView(BenchmarkView):
    def run(self, query: type[Serializer] = RunQuery) -> RunRequest:
        return RunRequest(self.member, self.kwargs["pk"], query, self.request.query_params)
