"""A run's own predictions, and who may read them.

A lead's run may be a copy of gold, or have learnt from labels that modellers don't get. So a modeller reads
only their own runs. And a prediction anchors as a colleague's label does, so blindness holds for it too.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from django.db.models import QuerySet
from django.utils.functional import cached_property
from numpy.typing import NDArray

from annotation.documents.models import Document
from annotation.documents.search import containing, listed
from annotation.errors import Forbidden, Invalid, quote
from annotation.projects.models import Member
from annotation.projects.roles import Permission, roles_with
from annotation.rounds.blindness import Blind, blind_documents
from evaluation.runs.models import Run, RunKind
from evaluation.runs.results import RunPrediction
from evaluation.runs.stored_predictions import Documents, RunPredictions
from evaluation.scoring import performance_class
from evaluation.splits.seal import sealed_documents

Places = NDArray[np.int64]
"""Indices into a run's predictions."""

ROWS_AT_ONCE = 5_000
WHAT = "Some predictions"


def may_read(member: Member, run: Run) -> bool:
    return member.may(Permission.REVIEW) or run.author_id == member.pk


def check_readable(member: Member, run: Run) -> None:
    if not may_read(member, run):
        raise Forbidden("Only its author, leads and experts can read a run's predictions.")


def primary_keys(documents: QuerySet[Document]) -> Documents:
    return np.sort(np.fromiter(documents.values_list("pk", flat=True), dtype=np.int64))


@dataclass(frozen=True, kw_only=True)
class PredictionFilter:
    category: str = ""
    abstained: bool | None = None
    min_confidence: float | None = None
    max_confidence: float | None = None
    text: str = ""
    order: str = "imported"


class ReadableRun:
    """Those of a run's predictions that a member may read."""

    def __init__(self, member: Member, run: Run) -> None:
        check_readable(member, run)
        self.member, self.run, self.question = member, run, run.question
        whole = RunPredictions.load(run, run.revision)
        self.documents, self.predictions = whole.documents, whole.predictions
        unseen = self._among(blind_documents(member))
        self.blind = Blind(member, WHAT) if unseen.any() else None
        # The import of a document may have been deleted since.
        self.readable = self._among(member.project.documents.all()) & ~unseen
        if not member.may(Permission.REVIEW) and set(member.earlier_roles) & {*roles_with(Permission.REVIEW)}:
            self.readable &= ~self._among(sealed_documents(member.project))

    @property
    def of_clusters(self) -> bool:
        return self.run.kind == RunKind.CLUSTERS

    @cached_property
    def answered(self) -> NDArray[np.bool_]:
        return np.array([label is not None for label in self.predictions.labels], dtype=bool)

    @cached_property
    def confidences(self) -> NDArray[np.float64] | None:
        """NaN where the model abstained. None for a run without scores."""
        if self.predictions.scores is None:
            return None
        found = performance_class(self.question)(self.question).certainties(self.predictions)
        return None if found is None else np.where(self.answered, found, np.nan)

    def counts(self) -> Counter[str]:
        """How many documents' predictions have each category."""
        labels = self.predictions.take(np.flatnonzero(self.readable & self.answered)).labels
        return Counter(key for label in labels for key in self._keys_in(label))

    def find(self, wanted: PredictionFilter) -> Places:
        found = self.readable.copy()
        if wanted.abstained is not None:
            found &= self.answered != wanted.abstained
        if wanted.category:
            found &= self._having(wanted.category)
        if wanted.text:
            if not self.member.may(Permission.REVIEW):
                raise Forbidden("Your role doesn't let you search the documents.", field="text")
            found &= self._among(containing(self.member.project, wanted.text))
        if wanted.min_confidence is not None:
            found &= self._confidences("min_confidence") >= wanted.min_confidence
        if wanted.max_confidence is not None:
            found &= self._confidences("max_confidence") <= wanted.max_confidence
        places = np.flatnonzero(found)
        if wanted.order == "imported":
            return places
        sign = 1 if wanted.order == "least_sure" else -1
        return places[np.argsort(sign * self._confidences("order")[places], kind="stable")]

    def shown(self, places: Sequence[int]) -> Iterator[tuple[RunPrediction, Document]]:
        """A page of predictions. Only those who may browse the documents get their texts."""
        documents = Document.with_staged.in_bulk(self.documents[places].tolist())
        with_text = self.member.may(Permission.REVIEW)
        for place in places:
            document = documents[self.documents[place]]
            label, text = self.predictions.labels[place], document.text if with_text else None
            yield RunPrediction(document.key, label, self._confidence(place), text), document

    def table(self, wanted: PredictionFilter) -> tuple[list[str], Iterator[list[object]]]:
        """A file that can be uploaded again. It is whole, or refused."""
        if self.blind:
            raise self.blind
        keys = [] if self.predictions.scores is None else [one.key for one in self.question.categories]
        return ["id", "label", *(f"score_{key}" for key in keys)], self._rows(self.find(wanted))

    def _rows(self, places: Places) -> Iterator[list[object]]:
        labels, scores = self.predictions.labels, self.predictions.scores
        for start in range(0, len(places), ROWS_AT_ONCE):
            some = places[start : start + ROWS_AT_ONCE]
            pks = self.documents[some].tolist()
            ids = dict(Document.with_staged.filter(pk__in=listed(pks)).values_list("pk", "key"))
            given = [[]] * len(some) if scores is None else scores[some].tolist()
            for pk, place, own in zip(pks, some.tolist(), given, strict=True):
                label = labels[place]
                yield [ids[pk], label, *([None] * len(own) if label is None else own)]

    def _among(self, documents: QuerySet[Document]) -> NDArray[np.bool_]:
        return np.isin(self.documents, primary_keys(documents), assume_unique=True)

    def _keys_in(self, label: object) -> set[str]:
        return set() if label is None or self.of_clusters else set(self.question.keys_in(label))

    def _having(self, category: str) -> NDArray[np.bool_]:
        """Whether each prediction has the category, or one under it."""
        paths = self.question.paths
        if category not in paths:
            message = f"The run's question has no category {quote(category)}."
            raise Invalid(message, field="category", code="unknown_category")
        under = {key for key, path in paths.items() if paths[category][-1] in path}
        return np.array([not under.isdisjoint(self._keys_in(label)) for label in self.predictions.labels])

    def _confidences(self, field: str) -> NDArray[np.float64]:
        if self.confidences is None:
            raise Invalid("This run came without scores, so it has no confidence.", field=field)
        return self.confidences

    def _confidence(self, place: int) -> float | None:
        if self.confidences is None or not self.answered[place]:
            return None
        return float(self.confidences[place])
