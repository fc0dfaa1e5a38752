"""The human baseline and the alt-test. Both score each annotator against the other annotators only."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from annotation.question_types import Value
from evaluation.scoring.answers import Answers
from evaluation.scoring.performance.base import Performance
from evaluation.scoring.performance.metrics import METRICS
from evaluation.scoring.performance.predictions import Predictions
from evaluation.scoring.performance.results import AltTest, HumanBaseline, HumanComparison
from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.estimate import Estimate
from evaluation.stats.metrics.family import percentiles
from evaluation.stats.metrics.leave_one_out import leave_one_out_scores
from evaluation.stats.ratings import renumber
from evaluation.stats.significance.alt_test import alt_test
from evaluation.stats.significance.results import AltTestResult


class LeaveOneOut:
    """Each annotator's answer beside the others' answers, on the `predicted` documents that have several.

    `predicted` has ascending primary keys, and predictions are given in its order.
    """

    def __init__(self, performance: Performance, answers: Answers, predicted: Ints) -> None:
        self.performance = performance
        shared = _shared(answers)
        own = shared.where(np.isin(shared.documents, predicted))
        self.answers = replace(own, documents=predicted.searchsorted(own.documents))
        self.documents = len(renumber(own.documents)[0])
        self.unpredicted = len(renumber(shared.documents)[0]) - self.documents
        entries = list(zip(self.answers.documents.tolist(), self.answers.codes.tolist(), strict=True))
        codes = defaultdict(list)
        for document, code in entries:
            codes[document].append(code)
        votes = {document: tuple(sorted(own)) for document, own in codes.items()}
        # A pattern is a document's votes and one of them. Most repeat, so each is worked out once.
        patterns: dict[tuple[tuple[int, ...], int], int] = {}
        self.patterns = [patterns.setdefault((votes[at], code), len(patterns)) for at, code in entries]
        self.own = [answers.values[code] for _, code in patterns]
        self.others = [self._without(*pattern) for pattern in patterns]

    def _without(self, votes: tuple[int, ...], code: int) -> list[Value]:
        index = votes.index(code)
        return [self.answers.values[other] for other in votes[:index] + votes[index + 1 :]]

    @property
    def note(self) -> str | None:
        if not self.unpredicted:
            return None
        return (
            f"There is no prediction for {self.unpredicted:,} of the {self.documents + self.unpredicted:,} "
            "documents that several annotators labelled. Without the disputed ones, the result favours "
            "the annotators."
        )

    def human_baseline(self, name: str, models: Mapping[str, Sequence[Predictions]]) -> HumanBaseline:
        """The annotators' score and each model's, which is the mean of its runs."""
        if METRICS[name].needs_scores:
            return HumanBaseline(
                Estimate.undefined("Annotators give no probabilities, which this metric needs.")
            )
        if not self.documents:
            why = "None of the predicted documents has labels by two annotators."
            return HumanBaseline(Estimate.undefined(why))
        tied = [self.performance.references(others) for others in self.others]
        ties = np.array([len(references) for references in tied])[self.patterns]
        # An answer gets an entry for each tied reference, and these share its weight.
        entries = np.repeat(np.arange(len(ties)), ties)
        documents, annotators = self.answers.documents[entries], self.answers.annotators[entries]
        humans = Predictions(self.answers.values).take(self.answers.codes[entries])
        runs = [Predictions(run.labels).take(documents) for own in models.values() for run in own]
        reference = [value for pattern in self.patterns for value in tied[pattern]]
        families = [self.performance.family(name, reference, [side]) for side in (humans, *runs)]
        numbered = renumber(documents)[1]
        values, draws = leave_one_out_scores(families, name, numbered, annotators, 1 / ties[entries])
        why, metric = families[0].undefined, METRICS[name]
        theirs, rows, start = metric.bounded(_centred(values[0], draws[0], why)), [], 1
        for model, own in models.items():
            sides = slice(start, start + len(own))
            value, drawn = values[sides].mean(), draws[sides].mean(axis=0)
            score = metric.bounded(_centred(value, drawn, why))
            difference = metric.bounded_difference(_centred(value - values[0], drawn - draws[0], why))
            rows.append(
                HumanComparison(model, score, difference, theirs, self.documents, self.unpredicted, self.note)
            )
            start += len(own)
        return HumanBaseline(theirs, self.documents, len(renumber(annotators)[0]), rows)

    def alt_test(
        self, run: Predictions, baseline: Predictions, *, epsilon: float, name_of: Callable[[int], str] = str
    ) -> AltTest:
        """The alt-test of a run and of the baseline. `name_of` gives an annotator's name."""
        closeness = self.performance.closeness
        human = np.array(list(map(closeness, self.own, self.others)))[self.patterns]
        others = [self.others[pattern] for pattern in self.patterns]

        def verdict(predictions: Predictions) -> AltTestResult | None:
            labels = predictions.take(self.answers.documents).labels
            pairs = zip(labels, others, strict=True)
            model = np.array([-np.inf if label is None else closeness(label, own) for label, own in pairs])
            return alt_test(self.answers.annotators, human, model, epsilon=epsilon, name_of=name_of)

        of_run, of_baseline = verdict(run), verdict(baseline)
        uninformative = of_baseline is not None and of_baseline.passed
        return AltTest(
            epsilon, self.documents, of_run, of_baseline, uninformative, self.unpredicted, self.note
        )


def human_baseline(
    performance: Performance,
    answers: Answers,
    name: str,
    models: Mapping[str, tuple[Ints, Sequence[Predictions]]],
) -> HumanBaseline:
    """The human baseline on the documents that any model predicts, and the models from best to worst.

    Each model comes with its documents, ascending, and its runs on them. It is compared with the annotators
    on those, so what one model lacks changes nothing for another.
    """
    shared = renumber(_shared(answers).documents)[0]
    # Models that predict the same documents are scored together.
    groups: dict[bytes, dict[str, list[Predictions]]] = {}
    for model, (documents, runs) in models.items():
        own = np.isin(documents, shared)
        alike = groups.setdefault(documents[own].tobytes(), {})
        alike[model] = [run.take(np.flatnonzero(own)) for run in runs]
    predicted = shared[np.isin(shared, np.concatenate([documents for documents, _ in models.values()]))]
    groups.setdefault(predicted.tobytes(), {})
    found = {
        documents: LeaveOneOut(performance, answers, np.frombuffer(documents, np.int64)).human_baseline(
            name, alike
        )
        for documents, alike in groups.items()
    }
    rows = [row for baseline in found.values() for row in baseline.models]
    rows.sort(key=lambda row: METRICS[name].sort_key(row.difference.value))
    return replace(found[predicted.tobytes()], models=rows)


def _shared(answers: Answers) -> Answers:
    """The answers on documents that have several."""
    _, document, counts = np.unique(answers.documents, return_inverse=True, return_counts=True)
    return answers.where(counts[document] > 1)


def _centred(value: float, draws: Floats, undefined: str) -> Estimate:
    """The value, with the interval of the draws shifted to centre on it.

    Resampling an annotator's few documents loses categories, so all the draws can lie below the value.
    """
    draws = draws[~np.isnan(draws)]
    return percentiles(value, draws + value - (np.median(draws) if len(draws) else 0), undefined=undefined)
