"""The labelled corpus: people's answer where there is one, and otherwise the model's."""

from collections.abc import Iterator
from functools import cache

from annotation.errors import Invalid
from annotation.files.writers import batched
from annotation.guidelines.models import Revision
from annotation.labels.models import Label
from annotation.question_types import Value
from evaluation.corpus.answers import DocumentVotes, verdicts_of
from evaluation.corpus.parameters import CorpusScope
from evaluation.runs.models import Run
from evaluation.runs.stored_predictions import RunPredictions

COLUMNS = "id", "label", "source", "assisted", "note"
ROWS_AT_ONCE = 5_000


def load_run(run: Run, revision: Revision) -> RunPredictions:
    try:
        return RunPredictions.load(run, revision)
    except Invalid as error:
        raise Invalid(str(error), field="run", code="retired_category") from None


def labelled_corpus(scope: CorpusScope) -> Iterator[tuple[object, ...]]:
    """Rows of `COLUMNS`. It refuses when called, not when iterated."""
    verdicts = verdicts_of(scope.rounds, scope.revision, scope.question.key, blind=False)
    labels = Label.objects.counted().filter(round__in=scope.rounds)
    assisted = set(labels.assisted().values_list("document", flat=True))
    run = load_run(scope.run, scope.revision) if scope.run else None

    @cache
    def of_people(verdict: DocumentVotes) -> tuple[Value | None, str] | None:
        if not verdict.votes:
            return (
                (None, "discarded") if verdict.discarded else None if verdict.asked else (None, "not_asked")
            )
        label = scope.quantities.label(verdict.votes) if verdict.asked > 1 - 1e-9 else None
        return label, "tie" if label is None else ""

    def rows() -> Iterator[tuple[object, ...]]:
        documents = scope.project.documents.filter(withdrawn_at=None).order_by("pk").values_list("pk", "key")
        for some in batched(documents.iterator(ROWS_AT_ONCE), ROWS_AT_ONCE):
            predicted: dict[int, Value | None] = {}
            if run:
                own = slice(*run.documents.searchsorted([some[0][0], some[-1][0] + 1]))
                predicted = dict(zip(run.documents[own].tolist(), run.predictions.labels[own], strict=True))
            for pk, key in some:
                if pk in verdicts and (answer := of_people(verdicts[pk])):
                    yield key, answer[0], "people", pk in assisted, answer[1]
                elif pk in predicted:
                    yield key, predicted[pk], "model", False, "abstained" if predicted[pk] is None else ""
                else:
                    yield key, None, None, False, ""

    return rows()
