"""Stores and loads a run's predictions, and lines them up with gold."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from annotation.errors import Invalid, quote
from annotation.guidelines.models import Revision
from annotation.guidelines.queries import AnswerMapping, key_mapping
from annotation.question_types import Value
from evaluation.gold.models import GoldVersion
from evaluation.runs.models import Payload, Run, RunKind
from evaluation.scoring import performance_class
from evaluation.scoring.corpus.quantities import Predicted
from evaluation.scoring.performance.predictions import Predictions

if TYPE_CHECKING:
    from evaluation.scoring.performance.base import Performance

Documents = NDArray[np.int64]
"""Primary keys, ascending."""


def performance_for(gold: GoldVersion, kind: str) -> "Performance":
    class_sizes = [one["documents"] for one in gold.balance]
    performance = performance_class(gold.question)(gold.question, class_sizes)
    return performance.clustering() if kind == RunKind.CLUSTERS else performance


@dataclass(frozen=True)
class RunPredictions:
    """Predictions with the documents that they are for."""

    documents: Documents
    predictions: Predictions

    @classmethod
    def load(cls, run: Run, revision: Revision) -> Self:
        """A run's predictions, in the categories of that revision."""
        payload = Payload.objects.get(run=run)
        documents = np.frombuffer(payload.documents, dtype="<i8")
        scores = np.frombuffer(payload.scores, dtype="<f8").reshape(len(documents), -1)
        predictions = Predictions(msgspec.json.decode(payload.labels), scores if scores.size else None)
        if run.kind == RunKind.LABELS and run.revision_id != revision.pk:
            predictions = _translated(predictions, run, revision)
        return cls(documents, predictions)

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        """The predictions of all the parts. Where several have the same document, the first counts."""
        documents, places = np.unique(np.concatenate([part.documents for part in parts]), return_index=True)
        scores = [part.predictions.scores for part in parts if part.predictions.scores is not None]
        labels = [label for part in parts for label in part.predictions.labels]
        whole = Predictions(labels, np.vstack(scores) if len(scores) == len(parts) else None)
        return cls(documents, whole.take(places))

    def save(self, run: Run) -> None:
        """Stores a new run with these predictions."""
        scores = self.predictions.scores
        run.documents = len(self.documents)
        run.abstained = run.documents - len(self.predictions.answered)
        run.save()
        Payload.objects.create(
            run=run,
            documents=self.documents.astype("<i8").tobytes(),
            labels=msgspec.json.encode(self.predictions.labels),
            scores=b"" if scores is None else scores.astype("<f8", copy=False).tobytes(),
        )

    def on(self, documents: Documents) -> Predictions:
        """The predictions for these documents, all of which it must have."""
        return self.predictions.take(self.documents.searchsorted(documents))

    def coded(self, documents: Documents) -> Predicted:
        """The predicted categories or numbers for any documents."""
        own = Predicted.of(self.predictions.labels)
        return Predicted(self.spread(own.codes, documents, missing=-1), own.values)

    def spread(self, numbers: NDArray[np.int64], documents: Documents, *, missing: int) -> NDArray[np.int64]:
        """From a number for each of its own documents to one for each of these."""
        places = self.documents.searchsorted(documents).clip(max=len(self.documents) - 1)
        return np.where(self.documents[places] == documents, numbers[places], missing)

    def within(self, documents: Documents) -> Self:
        shared = np.intersect1d(self.documents, documents, assume_unique=True)
        return type(self)(shared, self.on(shared))


def covered(gold: Mapping[int, Value], *runs: RunPredictions) -> tuple[Documents, list[Value]]:
    """The gold documents for which all these runs have a prediction, and their values."""
    documents = np.sort(np.fromiter(gold, dtype=np.int64))
    for run in runs:
        documents = np.intersect1d(documents, run.documents, assume_unique=True)
    return documents, [gold[document] for document in documents.tolist()]


def check_can_answer(run: Run, gold: GoldVersion) -> None:
    """Refuses gold that still has a category which the run's later revision has merged into another."""
    if run.kind == RunKind.LABELS and gold.revision.number < run.revision.number:
        keys = key_mapping(run.question_key, gold.revision, run.revision)
        if merged := [key for key, now in keys.items() if key != now]:
            raise Invalid(
                f"Gold version {gold.number} has {quote(merged[0])}, which the run couldn’t answer: its "
                f"revision merges it into another category. Build gold in revision {run.revision.number}.",
                field="gold",
            )


def _translated(predictions: Predictions, run: Run, target: Revision) -> Predictions:
    old, new = run.question, target.questions.get(run.question_key)
    if new is None or old.type != new.type:
        raise Invalid(f"Revision {target.number} doesn't ask this run's question.", field="gold")
    mapping = AnswerMapping(old.key, run.revision, target)
    if lost := {key for label in predictions.labels if label for _, key in mapping.retired(label)}:
        message = f"The run predicts {quote(min(lost))}, which is no category in revision {target.number}."
        raise Invalid(message, field="gold")
    labels, keys = [label and mapping(label) for label in predictions.labels], mapping.keys
    if predictions.scores is None or len(keys) < len(old.categories):
        return Predictions(labels)  # Without a retired category's share, the rest are no probabilities.
    places = {category.key: place for place, category in enumerate(new.categories)}
    scores = np.zeros((len(labels), len(places)))
    for category, column in zip(old.categories, predictions.scores.T, strict=True):
        scores[:, places[keys[category.key]]] += column
    return Predictions(labels, np.minimum(scores, 1))
