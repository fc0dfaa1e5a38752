"""A corpus estimate, from what is stored to the result."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from django.utils.functional import cached_property

from annotation.errors import Invalid
from annotation.rounds.models import Round
from annotation.web.components import counted
from evaluation.agreement.results import RoundSummary
from evaluation.corpus import sentences
from evaluation.corpus.estimating import MEAN, Corpus, Model, Table
from evaluation.corpus.exports import load_run
from evaluation.corpus.grouping import Grouping, group_documents
from evaluation.corpus.loading import load_documents
from evaluation.corpus.parameters import CorpusScope
from evaluation.corpus.results import CorpusEstimate, Difference, Figures, Group, Note
from evaluation.corpus.sampling import LabelledSample
from evaluation.runs.models import RunSource
from evaluation.runs.queries import get_run
from evaluation.scoring.corpus.quantities import Predicted
from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.corpus import Draws
from evaluation.stats.estimate import Estimate

MOST_GROUP_SHARES = 2_000
FEWEST_TO_SUSPECT = 30
STANDARD_ERRORS = 4


def estimate_corpus(scope: CorpusScope, agreement: Mapping[Round, RoundSummary]) -> CorpusEstimate:
    """`agreement` is that of each of the scope's rounds, for the methods paragraph."""
    return Estimation(scope).result(agreement)


class Estimation:
    def __init__(self, scope: CorpusScope) -> None:
        self.scope, self.order, self.quantities = scope, scope.order, scope.quantities
        documents, codes, self.field_values = load_documents(scope.project, self.order.field)
        self.sample = sample = LabelledSample.load(scope, documents)
        self.documents, self.field_codes = documents[sample.covered], codes[sample.covered]
        self.sampled = sample.sampled[sample.covered]
        self.labelled = np.flatnonzero((sample.sampled | sample.known)[sample.covered])
        self.cells = np.where(sample.known, 0, sample.design.cells + 1)[sample.covered]
        self.keys = [one.key for one in self.quantities.categories] + (
            [MEAN] if self.quantities.scale else []
        )
        self.model = self._model(self.order.run) if self.order.run else None

    def result(self, agreement: Mapping[Round, RoundSummary]) -> CorpusEstimate:
        order, sample, everything = self.order, self.sample, np.zeros(len(self.documents), dtype=np.int64)
        whole = Table(self.corpus, everything)
        claims = self.model.counts(self.keys, everything, 1) if self.model else {}
        figures = self._figures({key: whole.draws(key)[0] for key in self.keys}, claims, 0)
        asked = self._asked(everything) if self.scope.question.ask_if else None
        result = CorpusEstimate(
            question=order.question,
            revision=self.scope.revision.number,
            rounds=[round.number or 0 for round in sample.design.rounds],
            run=order.run,
            stratified_by=sample.design.runs or ([order.run] if order.run and self.corpus.divides else []),
            documents=len(self.documents),
            not_covered=len(sample.documents) - len(self.documents),
            labelled=len(self.labelled),
            sampled=int(self.sampled.sum()),
            missing=sample.missing,
            asked=asked.estimate if asked else None,
            figures=figures,
            category=order.category or self.quantities.main_key(figures.shares or {}),
            field=order.field,
            period=None,
            groups=[],
            difference=None,
            notes=[*sample.notes(), *self._notes_on_the_run()],
        )
        if order.field:
            result = self._with_groups(result, whole)
        return replace(
            result,
            more_labels=result.needed_for(order.margin)
            if order.margin and result.main.low is not None
            else None,
            finding=sentences.finding(self.scope, result),
            methods=sentences.methods(sample, result, agreement),
        )

    def _asked(self, everything: Ints) -> Draws | None:
        """Of a follow-up. It counts the documents on which that was left unanswered, too."""
        sample = self.sample
        decided = np.array([*(one.counts or one.follows for one in sample.verdicts), False])[sample.codes]
        labelled = np.flatnonzero((decided & sample.done | sample.known)[sample.covered])
        corpus = replace(self.corpus, labelled=labelled, codes=sample.codes[sample.covered][labelled])
        return Table(corpus, everything).draws(None)[0]

    @cached_property
    def corpus(self) -> Corpus:
        """A sample that was drawn by a run keeps that run's strata, whichever run is named."""
        model, divides = Model(self.quantities, Predicted(np.full(len(self.documents), -1), [])), False
        if drawn_by := self.sample.design.runs:
            run = get_run(self.scope.project, drawn_by[-1])
            if self.model and run == self.scope.run:
                model = self.model
            elif run.question_key == self.order.question:
                with suppress(Invalid):  # Its categories have changed since. The strata hold all the same.
                    model = self._model(run.pk)
        elif self.model and not self._follows_the_sample(self.model):
            model, divides = self.model, True
        codes = self.sample.codes[self.sample.covered][self.labelled]
        return Corpus(self.quantities, self.cells, model, divides, self.labelled, codes, self.sample.verdicts)

    def _model(self, run: int) -> Model:
        predictions = load_run(get_run(self.scope.project, run), self.scope.revision)
        return Model(self.quantities, predictions.coded(self.documents))

    def _follows_the_sample(self, model: Model) -> bool:
        """Whether being in the sample decided which documents the run has, so that its strata aren't fair."""
        lacking, count = model.predicted.codes < 0, int(self.cells.max()) + 1
        rates = np.bincount(self.cells, lacking) / np.maximum(np.bincount(self.cells), 1)
        drawn = np.bincount(self.cells[self.sampled], minlength=count)
        excess = (lacking & self.sampled).sum() - drawn @ rates
        return bool(abs(excess) > 1 + STANDARD_ERRORS * np.sqrt(drawn @ (rates * (1 - rates))))

    def _notes_on_the_run(self) -> Iterator[Note]:
        run, drawn_by = self.scope.run, self.sample.design.runs
        if not (run and self.model):
            return
        predicted = self.model.predicted
        if drawn_by and run.pk not in drawn_by:
            message = f"The sample was drawn by run {drawn_by[-1]}, whose strata hold."
            yield Note("other_strata", f"{message} Run {run.pk} only gives the model’s own count.")
        elif not drawn_by and not self.corpus.divides:
            message = f"Run {run.pk} has predicted the sample far more or less often than the other documents"
            yield Note(
                "run_not_used", f"{message}, so it can’t narrow the intervals. Run it on all documents."
            )
        elif (lacking := int((predicted.codes < 0).sum())) and not self.scope.question.ask_if:
            message = f"Run {run.pk} has no prediction for {counted(lacking, 'document')}."
            yield Note(
                "no_prediction", f"{message} The estimate covers those too; the model’s count doesn’t."
            )
        if self.corpus.divides and run.source == RunSource.UPLOAD and self._repeats_the_sample(predicted):
            message = f"Run {run.pk} agrees with every label of the sample."
            yield Note(
                "perfect_run", f"{message} If it was trained on them, leave it out: it is of no use here."
            )

    def _repeats_the_sample(self, predicted: Predicted) -> bool:
        verdicts, codes = self.sample.verdicts, predicted.codes[self.labelled]
        pairs = set(zip(self.corpus.codes.tolist(), codes.tolist(), strict=True))
        both = [
            (label, predicted.values[code])
            for place, code in pairs
            if code >= 0
            and verdicts[place].votes
            and (label := self.quantities.label(verdicts[place].votes)) is not None
        ]
        varied = len({str(label) for label, _ in both}) > 1
        return varied and (codes >= 0).sum() >= FEWEST_TO_SUSPECT and all(a == b for a, b in both)

    def _with_groups(self, result: CorpusEstimate, whole: Table) -> CorpusEstimate:
        grouping = group_documents(self.order, self.field_codes, self.field_values, result.labelled)
        count, keys, notes = len(grouping.groups), self.keys, [*result.notes, *grouping.notes]
        sizes = np.bincount(grouping.codes, minlength=count)
        labelled = np.bincount(grouping.codes[self.labelled], minlength=count)
        if (labelled > 0).sum() * len(keys) > MOST_GROUP_SHARES or count * len(keys) > 20 * MOST_GROUP_SHARES:
            keys = [result.category]
            notes.append(
                Note("one_category", "With so many groups and categories, groups have one at a time.")
            )
        pair = self._compared(grouping)
        draws, claims = self._by_group(grouping, keys, whole)
        groups = [
            Group(
                value=value,
                start=start,
                documents=int(sizes[place]),
                labelled=int(labelled[place]),
                figures=self._figures({key: draws[key][place] for key in keys}, claims, place),
            )
            for place, (start, value) in enumerate(grouping.groups)
        ]
        difference = None
        if pair:
            difference = self._difference(grouping, pair, draws, claims)
        elif halves := grouping.halves():
            difference = self._difference(halves, (1, 0), *self._by_group(halves, keys, whole))
        return replace(result, period=grouping.period, groups=groups, difference=difference, notes=notes)

    def _by_group(
        self, grouping: Grouping, keys: Sequence[str], whole: Table
    ) -> tuple[dict[str, list[Draws | None]], dict[str, Floats]]:
        """By key and group: the draws, and what the model claims."""
        table = Table(self.corpus, grouping.codes, whole)
        claims = self.model.counts(keys, grouping.codes, len(grouping.groups)) if self.model else {}
        return {key: table.draws(key) for key in keys}, claims

    def _compared(self, grouping: Grouping) -> tuple[int, int] | None:
        group, against = self.order.group, self.order.against
        if group is None or against is None:
            return (1, 0) if len(grouping.groups) == 2 else None
        if group == against:
            raise Invalid("Choose two different groups.", field="against")
        return grouping.place_of(group, "group"), grouping.place_of(against, "against")

    def _difference(
        self,
        grouping: Grouping,
        pair: tuple[int, int],
        draws: Mapping[str, Sequence[Draws | None]],
        claims: Mapping[str, Floats],
    ) -> Difference:
        first, second = pair
        apart = {
            key: a - b if (a := own[first]) and (b := own[second]) else None for key, own in draws.items()
        }
        claimed = {key: own[[first]] - own[second] for key, own in claims.items()}
        return Difference(
            grouping.groups[first][1], grouping.groups[second][1], self._figures(apart, claimed, 0)
        )

    def _figures(
        self, draws: Mapping[str, Draws | None], claims: Mapping[str, Floats], group: int
    ) -> Figures:
        none = Estimate.undefined(
            "Asked of no labelled document." if self.scope.question.ask_if else "No labels."
        )
        shares = {key: own.estimate if own else none for key, own in draws.items()}
        claimed = {key: float(own[group]) for key, own in claims.items() if not np.isnan(own[group])}
        mean, model_mean = shares.pop(MEAN, None), claimed.pop(MEAN, None)
        return Figures(shares=shares or None, mean=mean, model_shares=claimed or None, model_mean=model_mean)
