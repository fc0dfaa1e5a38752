"""An estimate in words: the finding, and a paragraph for a paper's methods."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from annotation.errors import quote
from annotation.question_types.follow_ups import condition_in_words
from annotation.rounds.models import Round
from annotation.rounds.progress import is_exhausted
from annotation.web.components import counted, percent
from evaluation.agreement.results import RoundSummary
from evaluation.corpus.parameters import CorpusScope
from evaluation.corpus.randomness import origin_of
from evaluation.corpus.results import CorpusEstimate, Difference
from evaluation.corpus.sampling import LabelledSample, missing_in_words
from evaluation.language_models import queries as language_models
from evaluation.learner import queries as learner
from evaluation.quality.sentences import checks, training
from evaluation.reports.formatting import APPROXIMATE, figure, in_prose, listed, numbered, signed
from evaluation.runs.models import Run, RunSource
from evaluation.runs.queries import get_run
from evaluation.stats.corpus import DRAWS
from evaluation.stats.estimate import Estimate


@dataclass(frozen=True)
class Unit:
    """How one of a question's figures is named and written: a category's share or, without one, the mean."""

    scope: CorpusScope
    category: str

    @property
    def name(self) -> str:
        return self.scope.question.paths[self.category][-1].name if self.category else "Mean"

    @property
    def title(self) -> str:
        return f"Share of {quote(self.name)}" if self.category else "Mean"

    @property
    def factor(self) -> int:
        return 100 if self.category else 1

    @property
    def digits(self) -> int:
        if self.category or not (scale := self.scope.quantities.scale):
            return 1
        return max(0, 2 - math.floor(math.log10(scale[1] - scale[0])))

    def write(self, value: float | None, *, change: bool = False, digits: int | None = None) -> str:
        """A change in a share is in percentage points, and has no sign for them."""
        digits = self.digits if digits is None else digits
        if change:
            return signed(None if value is None else value * self.factor, digits)
        return percent(value, digits) if self.category else figure(value, digits)

    def interval(self, estimate: Estimate, *, change: bool = False, digits: int | None = None) -> str:
        return " to ".join(
            self.write(one, change=change, digits=digits) for one in (estimate.low, estimate.high)
        )

    def with_interval(self, estimate: Estimate, *, change: bool = False) -> str:
        if estimate.value is None:
            return "–"
        opening = APPROXIMATE if estimate.note else "("
        return (
            f"{self.write(estimate.value, change=change)} {opening}{self.interval(estimate, change=change)})"
        )


def denominator(scope: CorpusScope, result: CorpusEstimate) -> str:
    """The documents that the figures are of."""
    if condition := condition_in_words(scope.question, scope.revision.questions):
        return f"the documents where {condition}"
    return f"the {counted(result.documents, 'document')}"


def finding(scope: CorpusScope, result: CorpusEstimate) -> str:
    unit, main, of = Unit(scope, result.category), result.main, denominator(scope, result)
    if main.value is None:
        return f"The sample has none of {of}, so there is no estimate."
    # Whole per cent will do, unless the interval is narrow or the share near an end.
    digits = 0 if unit.category and result.margin > 0.02 and 0.1 <= main.value <= 0.9 else None
    value, is_exact = unit.write(main.value, digits=digits), result.labelled == result.documents
    if unit.category:
        said = f"{value} of {of} are labelled {quote(unit.name)}"
        said = (
            f"{said}." if is_exact else f"An estimated {value} of {of} would be labelled {quote(unit.name)}"
        )
    else:
        said = (
            f"The mean over {of} is {value}." if is_exact else f"The mean over {of} is an estimated {value}"
        )
    if is_exact:
        said += " People have labelled them all, so that is exact."
    else:
        said += f" ({'approximate ' if main.note else ''}95% interval: {unit.interval(main, digits=digits)})."
    if scope.run and (claimed := result.figures.claimed(unit.category)) is not None:
        said += (
            f" By itself, {quote(scope.run.model)} would have claimed {unit.write(claimed, digits=digits)}."
        )
    return said


def difference(unit: Unit, compared: Difference) -> str:
    apart = compared.figures.of(unit.category)
    first, second = (
        quote(value) if value else "those without a value" for value in (compared.group, compared.against)
    )
    if apart.value is None or apart.low is None or apart.high is None:
        return f"There is no difference to give between {first} and {second}: one of them has no labels."
    size = figure(abs(apart.value) * unit.factor, unit.digits) + (" points" if unit.category else "")
    subject = f"The share of {quote(unit.name)}" if unit.category else "The mean"
    said = f"{subject} is {size} {'lower' if apart.value < 0 else 'higher'} for {first} than for {second}"
    if apart.low == apart.high:
        return f"{said}."
    kind = "approximate 95% interval" if apart.note else "95% interval"
    doubt = ", which could be no difference at all" if apart.low <= 0 <= apart.high else ""
    return f"{said} ({kind}: {unit.interval(apart, change=True)}){doubt}."


def findings(scope: CorpusScope, result: CorpusEstimate) -> str:
    """The finding, and any difference between groups."""
    if not result.difference:
        return result.finding
    return f"{result.finding} {difference(Unit(scope, result.category), result.difference)}"


def methods(sample: LabelledSample, result: CorpusEstimate, agreement: Mapping[Round, RoundSummary]) -> str:
    return " ".join([*_on_the_sample(sample, result, agreement), *_on_the_estimate(sample, result)])


def _on_the_annotators(round: Round, agreement: RoundSummary) -> Iterator[str]:
    yield from training(round)
    if not round.is_open or is_exhausted(round):  # A score that moves would give a check away.
        yield from checks(round, round.labels.scored())
    if not agreement.documents:
        yield f"In round {round.number}, no document had two labels to compare, so agreement is unknown."
        return
    shared = counted(agreement.documents, "blind document" if agreement.measured_on else "document")
    yield (
        f"In round {round.number}, {agreement.measure.name} was {in_prose(agreement.main)} among "
        f"{counted(agreement.annotators, 'annotator')}, over the {shared} with two or more labels."
    )


def _on_the_sample(
    sample: LabelledSample, result: CorpusEstimate, agreement: Mapping[Round, RoundSummary]
) -> Iterator[str]:
    scope, design = sample.scope, sample.design
    drawn_from = counted(result.documents - result.labelled + result.sampled, "document")
    revisions = numbered("revision", (round.revision.number for round in scope.rounds))
    who = "Simulated annotators" if scope.project.simulated else "Annotators"
    yield (
        f"{who} answered {quote(scope.question.name)} for a random sample of {result.sampled:,} of "
        f"{drawn_from} ({numbered('round', result.rounds)}, under {revisions} of the guideline)."
    )
    if assumed := [round.number for round in sample.assumed]:
        yield f"That {numbered('round', assumed)} had a random sample was assumed, not recorded."
    if fields := {origin_of(round).sample.stratify_by for round in design.rounds} - {""}:
        yield f"Documents were drawn in proportion to {listed([quote(name) for name in sorted(fields)])}."
    if known := result.labelled - result.sampled:
        yield f"Outside the sampling frame, {counted(known, 'labelled document')} had a weight of one."
    if result.not_covered:
        yield f"The estimate leaves out {counted(result.not_covered, 'document')} outside the sampling frame."
    for round in scope.rounds:
        if void := round.voidings.labels():
            yield f"In round {round.number}, {counted(void, 'label was,labels were')} excluded as void."
        yield from _on_the_annotators(round, agreement[round])
    if missing := missing_in_words(result.missing):
        yield f"Treated as missing at random were {missing}."
    if result.missing.assisted:
        yield "Only labels that were given without a model’s suggestion were used."
    yield f"A document counted once, by an expert’s decision or else by {scope.quantities.rule}."


def _on_the_model(run: Run) -> Iterator[str]:
    """Of an upload, nothing is known."""
    if run.source == RunSource.LANGUAGE_MODEL:
        recipe = language_models.recipe_of(run)
        using, sent = recipe.using, recipe.using.parameters.keys() - recipe.refused
        models = listed([quote(name) for name in recipe.served_by or [using.model]])
        further = " and further instructions" if using.instructions else ""
        settings = [
            f"temperature {using.temperature:g}" if "temperature" in sent else "the server’s temperature",
            *([f"seed {using.seed}"] if "seed" in sent else []),
            f"replies of {using.max_tokens:,} tokens at most",
        ]
        yield (
            f"For run {run.pk}, of {run.created_at:%Y-%m-%d}, {models} was prompted with revision "
            f"{run.revision.number} of the guideline{further}, with {listed(settings)}."
        )
    elif run.source == RunSource.LEARNER:
        learnt = learner.recipe_of(run)
        yield (
            f"Run {run.pk} is a linear model on word and character n-grams. It was trained on "
            f"{counted(learnt.documents, 'document')} of gold version {learnt.gold}, and predicted those "
            f"out of {learnt.folds} folds."
        )


def _on_the_estimate(sample: LabelledSample, result: CorpusEstimate) -> Iterator[str]:
    scope, runs = sample.scope, [get_run(sample.scope.project, pk) for pk in result.stratified_by]
    models = listed([f"{quote(run.model)} (run {run.pk})" for run in runs]) if runs else ""
    if sample.design.runs:
        yield f"The sample was stratified by the predictions of {models}, and weighted back."
    elif runs:
        yield f"The estimate was post-stratified by the predictions of {models}."
    for run in runs:
        yield from _on_the_model(run)
    if not sample.design.runs and np.ptp(sample.design.cells[sample.design.inside]):
        yield "Documents with different chances of being drawn were weighted accordingly."
    if scope.question.ask_if:
        yield f"Figures are of {denominator(scope, result)}."
    if result.labelled < result.documents:
        yield (
            f"The 95% intervals are from {DRAWS:,} draws from the posterior of the unlabelled documents, "
            "stratum by stratum, and don’t allow for errors in the annotators’ labels."
        )
    if result.groups:
        yield f"The documents were grouped by {quote(result.field)}."
        yield f"Each {result.period or 'group'} was estimated from its own labels."
