"""From a round's labels to results. It needs scipy, so only the worker loads it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np

from annotation.documents.search import having
from annotation.errors import quote
from annotation.question_types import Question
from annotation.rounds.models import Round
from evaluation.agreement import queries
from evaluation.agreement.loading import load_answers
from evaluation.agreement.results import (
    Annotator,
    Breakdown,
    Comparison,
    Disputed,
    Effort,
    Focus,
    LeftOut,
    PairDetail,
    RoundAgreement,
    Standing,
    Team,
    lowest_first,
)
from evaluation.scoring import scoring_for
from evaluation.scoring.agreement import disputes, overall, people
from evaluation.scoring.agreement.base import AnyAgreement
from evaluation.scoring.agreement.measures import Measure
from evaluation.stats.estimate import Estimate

K = TypeVar("K")

MOST_GROUPS = 40
NAMES_IN_A_NOTE = 5
CHOSEN_FOR_DISAGREEMENT = (
    "Round {} has documents that were chosen for disagreement. Labelled again, such documents differ from "
    "others whatever the guideline says, so there is no verdict."
)
NO_INTERVAL = (
    "In round {}, the documents are too few or too alike to give {} an interval, so there is no verdict. "
    "Compare the rounds’ raw agreement."
)


def _load(round: Round, key: str, **only: object) -> AnyAgreement:
    question = round.revision.question(key)
    answers = load_answers(round.labels.answered().filter(**only), key)
    return scoring_for(question).agreement(question, answers)


def round_agreement(round: Round, key: str) -> RoundAgreement:
    labels, skips, late = queries.label_counts(round)  # First, or those saved meanwhile would seem left out.
    agreement = _load(round, key)
    summary = overall.summarise(agreement)
    return RoundAgreement(
        Standing(
            round.number or 0, round.revision.number, key, round.is_open, round.for_disagreement, summary
        ),
        people.all_pairs(agreement),
        overall.per_category(agreement),
        disputes.confusions(agreement),
        LeftOut(skips, max(labels - len(agreement.answers), 0), late),
        queries.annotator_names(round),
    )


def team(round: Round, standing: Standing) -> Team:
    rows = people.per_annotator(_load(round, standing.question))
    rows.sort(key=lambda row: lowest_first(row.with_others))
    names, efforts = queries.annotator_names(round), queries.efforts(round)
    annotators = [Annotator(names[row.annotator], efforts.pop(row.annotator, Effort()), row) for row in rows]
    return Team(standing, annotators, alone=sorted(names[member] for member in efforts))


def breakdown(round: Round, standing: Standing, field: str) -> Breakdown:
    found = queries.documents_by_value(round, field)
    rows = overall.per_group(_load(round, standing.question), dict(found[:MOST_GROUPS]))
    # A group whose documents mostly get one answer has a low alpha however easy it is, so raw agreement ranks
    # better. But not where it is the stricter figure, as for numbers: there it hides near misses.
    raw, headline = standing.summary.figures["raw_agreement"].value or 0, standing.headline.value or 0
    key = "raw_agreement" if raw >= headline else standing.summary.headline
    rows.sort(key=lambda row: lowest_first(row.figures[key]))
    return Breakdown(standing, field, key, rows, len(found) - len(rows))


def pair_detail(round: Round, key: str, a: int, b: int) -> PairDetail:
    names = queries.annotator_names(round)
    return PairDetail(names[a], names[b], people.pair_table(_load(round, key, annotator__in=(a, b)), a, b))


def disputed(round: Round, key: str, focus: Focus) -> Disputed:
    agreement = _load(round, key)
    # A table of numbers has other headings for a pair than for the team, if only the pair kept to the steps.
    table = _load(round, key, annotator__in=focus.pair) if focus.pair else agreement
    wanted = np.logical_and.reduce([*_conditions(round, agreement, table, focus)])
    numbers = (*(focus.confusion or ()), *(focus.cell or ()))
    headings = {heading.number: heading.name for heading in table.headings if heading.number in numbers}
    return Disputed(disputes.worst_first(agreement, wanted), len(agreement.ratings.documents), headings)


def _conditions(
    round: Round, agreement: AnyAgreement, table: AnyAgreement, focus: Focus
) -> Iterator[disputes.Mask]:
    if focus.pair and focus.cell:
        in_cell = table.ratings.documents[people.in_cell(table, *focus.pair, focus.cell)]
        yield np.isin(agreement.ratings.documents, in_cell)
    else:
        yield agreement.disputed
    if focus.category:
        keys = [category.key for category in agreement.question.categories]
        yield disputes.differing_on(agreement, keys.index(focus.category))
    if focus.confusion:
        yield disputes.confusing(agreement, *focus.confusion)
    if focus.annotator:
        yield disputes.answered_alone(agreement, focus.annotator)
    if focus.field:
        documents = round.documents().filter(having(focus.field, focus.value))
        yield np.isin(agreement.ratings.documents, list(documents.values_list("pk", flat=True)))


def comparison(rounds: tuple[Round, Round], after: Standing, before: Standing) -> Comparison:
    new, old = (_load(round, after.question) for round in rounds)
    change = overall.change(new, old)
    if biased := next((side for side in (after, before) if side.for_disagreement), None):
        refused = Estimate.undefined(CHOSEN_FOR_DISAGREEMENT.format(biased.round))
        change = replace(change, headline=refused, mean=refused)
    else:
        headline = _as_sure_as(change.headline, after.measure, {s.round: s.headline for s in (before, after)})
        mean = _as_sure_as(change.mean, after.mean_measure, {s.round: s.mean for s in (before, after)})
        change = replace(change, headline=headline, mean=mean)
    if change.headline.value is None or None in (after.headline.low, before.headline.low):
        categories = [replace(row, change=Estimate.undefined("No verdict.")) for row in change.categories]
        change = replace(change, categories=categories)

    names = queries.annotator_names(rounds[0]) | queries.annotator_names(rounds[1])
    now, then = (
        {member: names[member] for member in side.ratings.annotators.tolist()} for side in (new, old)
    )
    notes = [
        *(_differences("annotators", now, then, after, before) if now and then else ()),
        *_question_notes(new.question, old.question, after, before),
        *(
            f"Round {side.round} is open, so its figures may still move."
            for side in (before, after)
            if side.is_open
        ),
    ]
    return Comparison(after, before, change, notes)


def _as_sure_as(change: Estimate, measure: Measure, by_round: Mapping[int, Estimate]) -> Estimate:
    """Its interval would take a figure that has none for certain, even on three documents."""
    for round, figure in by_round.items():
        if figure.value is None:
            return Estimate.undefined(f"Round {round} has no {measure.short}. {figure.reason}")
        if figure.low is None and change.value is not None:
            return Estimate(change.value, note=NO_INTERVAL.format(round, measure.short))
    return change


def _question_notes(new: Question, old: Question, after: Standing, before: Standing) -> Iterator[str]:
    now, then = ({category.key: category.name for category in question.categories} for question in (new, old))
    yield from _differences("categories", now, then, after, before)
    if new.ordered and [key for key in now if key in then] != [key for key in then if key in now]:
        yield "The order of the scale differs between the rounds, which can move agreement by itself."
    changed = [s.label.lower() for s in new.settings() if getattr(old, s.name, None) != getattr(new, s.name)]
    if changed and new.type == old.type:
        yield f"The question’s settings differ between the rounds: {', '.join(changed)}."


def _differences(
    what: str, now: Mapping[K, str], then: Mapping[K, str], after: Standing, before: Standing
) -> Iterator[str]:
    sides = [
        ([name for key, name in own.items() if key not in other], side.round)
        for own, other, side in ((then, now, before), (now, then, after))
    ]
    if lists := [f"only round {number} has {_some(sorted(names))}" for names, number in sides if names]:
        yield f"The {what} differ, which can move agreement by itself: {'; '.join(lists)}."


def _some(names: list[str]) -> str:
    more = len(names) - NAMES_IN_A_NOTE
    return ", ".join(map(quote, names[:NAMES_IN_A_NOTE])) + (f" and {more:,} more" if more > 0 else "")
