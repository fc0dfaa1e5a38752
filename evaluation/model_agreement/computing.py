"""Sets runs beside a round's labels. It needs scipy, so only the worker loads it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
from django.utils.functional import cached_property

from annotation.errors import Invalid, quote
from annotation.guidelines.models import Revision
from annotation.guidelines.queries import AnswerMapping, example_ids_in
from annotation.question_types import Value
from annotation.rounds.models import Round
from evaluation.agreement.measuring import RoundLabels
from evaluation.agreement.results import Selection
from evaluation.model_agreement.results import (
    ModelAgreement,
    ModelDisagreements,
    ModelRevisions,
    RevisionStep,
)
from evaluation.runs.models import Run, RunSource
from evaluation.runs.predictions import primary_keys
from evaluation.runs.stored_predictions import Documents, RunPredictions
from evaluation.scoring import agreement_class, performance_class
from evaluation.scoring.agreement.annotators import all_pairs
from evaluation.scoring.agreement.approximate import approximate_note, noted
from evaluation.scoring.agreement.base import AnyAgreement
from evaluation.scoring.answers import Answers
from evaluation.scoring.performance.humans import LeaveOneOut
from evaluation.scoring.performance.predictions import Predictions
from evaluation.scoring.performance.results import AltTest
from evaluation.stats.changes import differences
from evaluation.stats.estimate import Estimate
from evaluation.stats.intervals import estimate
from evaluation.stats.statistic import Statistic

MODEL = 0
"""Its number among the annotators. It is lower than any member's, so it comes first."""
ALL_PAIRS, MODELS_PAIRS = 0, 1
"""Figures of `Agreement.mean`."""
NOTHING_SHARED = "The model answered none of the labelled documents."
NO_PAIRS = "None of these documents has labels by two annotators."


class People:
    """A round's answers in the categories of the latest revision among it and some runs."""

    def __init__(self, round: Round, key: str, selection: Selection, runs: Sequence[Run]) -> None:
        self.key, self.headline, self.level = key, round.project.headlines.get(key), selection.level
        self.revision = max(
            [round.revision, *(run.revision for run in runs)], key=lambda one: one.number or 0
        )
        whole = self.revision.question(key)
        self.question = whole.at_level(self.level) if self.level else whole
        labels = RoundLabels(round, [key], replace(selection, level=None))
        given, self.names = labels.agreement(key).answers, labels.names
        self.answers = self.translated(given, round.revision)
        self.retired = len(given) - len(self.answers)
        self.documents = np.unique(self.answers.documents)

    def translated(self, answers: Answers, source: Revision) -> Answers:
        """The answers as `question` has them, without those whose category it lacks."""
        mapping = AnswerMapping(self.key, source, self.revision)
        if mapping.question.type != self.question.type:
            raise Invalid(f"The run and the round ask {quote(self.key)} as different types.", field="run")
        whole = self.revision.question(self.key)
        ancestors = whole.keys_at_level(self.level) if self.level else None
        values = [None if mapping.retired(value) else mapping(value) for value in answers.values]
        kept = Answers.of(
            (code, 0, whole.rekey(value, ancestors) if ancestors else value)
            for code, value in enumerate(values)
            if value is not None
        )
        codes = np.full(len(values), -1)
        codes[kept.documents] = kept.codes
        return replace(answers, codes=codes[answers.codes], values=kept.values).where(
            codes[answers.codes] >= 0
        )

    def agreement(self, answers: Answers) -> AnyAgreement:
        """`subset` drops the unused values, which some types would count."""
        whole = agreement_class(self.question, self.headline)(self.question, answers)
        return whole.subset(np.arange(len(answers)))


def _given_away(run: Run) -> Documents:
    """The documents that a language model's prompt had as examples, with their answers."""
    ids = example_ids_in(run.revision.questions.values()) if run.source == RunSource.LANGUAGE_MODEL else ()
    return primary_keys(run.project.documents.filter(key__in=ids))


class RunBesidePeople:
    def __init__(self, people: People, run: Run) -> None:
        self.people, self.run = people, run
        predicted = RunPredictions.load(run, run.revision).within(people.documents)
        own = predicted.within(np.setdiff1d(predicted.documents, _given_away(run)))
        self.examples, predicted = len(predicted.documents) - len(own.documents), own
        self.predicted = predicted.documents
        rows = zip(predicted.documents.tolist(), predicted.predictions.labels, strict=True)
        given = Answers.of((document, MODEL, label) for document, label in rows if label is not None)
        self.answers = people.translated(given, run.revision)
        self.abstained, self.retired = len(self.predicted) - len(given), len(given) - len(self.answers)

    def agreement_on(self, documents: Documents) -> AnyAgreement:
        """The annotators' agreement on some documents, with the model as one more."""
        people, own = self.people.answers, self.answers
        values = Answers.of((0, 0, value) for value in (*people.values, *own.values))
        together = replace(
            people,
            documents=np.r_[people.documents, own.documents],
            annotators=np.r_[people.annotators, own.annotators],
            codes=values.codes[np.r_[people.codes, own.codes + len(people.values)]],
            values=values.values,
        )
        return self.people.agreement(together.where(np.isin(together.documents, documents)))

    @cached_property
    def agreement(self) -> AnyAgreement:
        return self.agreement_on(self.answers.documents)

    @cached_property
    def with_annotators(self) -> Estimate:
        if not len(self.answers):
            return Estimate.undefined(NOTHING_SHARED)
        return noted(estimate(self.agreement.mean.pick([MODELS_PAIRS])), approximate_note(self.agreement))

    def report(self, epsilon: float) -> ModelAgreement:
        people, among, pairs, measure = self.people, Estimate.undefined(NO_PAIRS), [], "kappa"
        if len(self.answers):
            agreement = self.agreement
            pairs = all_pairs(agreement, people.names | {MODEL: self.run.model}, first=MODEL).listed
            measure = next(iter(agreement.pair_measures))
            theirs = agreement.subset(agreement.answers.annotators != MODEL)
            if len(theirs.ratings.documents):
                among = noted(estimate(theirs.mean.pick([ALL_PAIRS])), approximate_note(theirs))
        return ModelAgreement(
            run=self.run.pk,
            model=self.run.model,
            documents=len(self.answers),
            abstained=self.abstained,
            unpredicted=len(people.documents) - len(self.predicted) - self.examples,
            examples=self.examples,
            retired=people.retired + self.retired,
            measure=agreement_class(people.question, people.headline).mean_key,
            with_annotators=self.with_annotators,
            among_annotators=among,
            disputed=len(self.disagreements().documents),
            model_pairs=pairs,
            stand_in=self._alt_test(epsilon),
            pair_measure=measure,
        )

    def disagreements(self) -> ModelDisagreements:
        own, theirs = self.answers, self.people.answers
        theirs = theirs.where(np.isin(theirs.documents, own.documents))
        places = own.documents.searchsorted(theirs.documents)

        @cache
        def differ(model: int, person: int) -> bool:
            return not self.people.question.agree([own.values[model], theirs.values[person]])

        differing = list(map(differ, own.codes[places].tolist(), theirs.codes.tolist()))
        against, labels = (np.bincount(places, weights, len(own)) for weights in (differing, None))
        order = np.lexsort((-against, -against / labels))
        return ModelDisagreements(own.documents[order[against[order] > 0]].tolist())

    def _alt_test(self, epsilon: float) -> AltTest:
        people, own = self.people.answers, self.answers
        if not len(own):
            return AltTest(epsilon, 0, None, None, False, len(self.people.documents), None)
        performance = performance_class(self.people.question)(self.people.question)
        by_document = dict(zip(own.documents.tolist(), own.codes.tolist(), strict=True))
        labels: list[Value] = [
            own.values[by_document[pk]] if pk in by_document else None for pk in self.predicted.tolist()
        ]
        constant = performance.baseline([people.values[code] for code in people.codes.tolist()]).labels[0]
        return LeaveOneOut(performance, people, self.predicted).alt_test(
            Predictions(labels),
            Predictions([constant] * len(labels)),
            epsilon=epsilon,
            name_of=self.people.names.__getitem__,
        )


def across_revisions(people: People, runs: Sequence[Run]) -> ModelRevisions:
    """Each run that answered any of the documents, tested against the one before on those that both did."""
    sides = [side for run in runs if len((side := RunBesidePeople(people, run)).answers)]
    steps = [
        RevisionStep(
            side.run.revision.number or 0,
            side.run.pk,
            len(side.answers),
            side.abstained,
            side.with_annotators,
        )
        for side in sides
    ]
    tested: dict[int, tuple[Statistic, Statistic]] = {}
    for place, (before, after) in enumerate(pairwise(sides), 1):
        if len(shared := np.intersect1d(before.answers.documents, after.answers.documents)):
            new, old = (side.agreement_on(shared).mean.pick([MODELS_PAIRS]) for side in (after, before))
            tested[place] = new, old
    for place, test in zip(tested, differences(list(tested.values()))[0] if tested else [], strict=True):
        steps[place] = replace(steps[place], change=test.estimate, p_value=test.p_value, verdict=test.verdict)
    return ModelRevisions(steps)
