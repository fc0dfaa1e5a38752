"""Compares two rounds. It needs scipy, so only the worker loads it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from annotation.errors import quote
from annotation.question_types import Question
from evaluation.agreement import queries
from evaluation.agreement.measuring import RoundLabels
from evaluation.agreement.results import RoundComparison, RoundSummary
from evaluation.reports.formatting import figure
from evaluation.scoring.agreement.changes import changes
from evaluation.scoring.agreement.results import QuestionChange
from evaluation.stats.estimate import Estimate

NAMES_IN_A_NOTE = 5


def comparisons(
    later: RoundLabels,
    earlier: RoundLabels,
    summaries: Sequence[tuple[RoundSummary, RoundSummary]],
    *,
    brief: bool,
) -> dict[str, RoundComparison]:
    """Two rounds compared on each question that both asked. `summaries` has their figures for each."""
    found, across_questions = changes(
        ((later.agreement(after.question), earlier.agreement(after.question)) for after, _ in summaries),
        later.names | earlier.names,
        chosen_for_disagreement=later.round.for_disagreement or earlier.round.for_disagreement,
        brief=brief,
    )
    by_key = {}
    for (after, before), change in zip(summaries, found, strict=True):
        new, old = later.questions[after.question], earlier.questions[after.question]
        notes = [*_team_notes(change, after, before), *_question_notes(new, old, after, before)]
        if change.verdict and not change.mean_row.verdict and change.kappa_change.note:
            notes.append(f"{change.mean_row.name}: {change.kappa_change.note}")
        notes += [
            f"Round {s.round} is open, so its figures may still move." for s in (before, after) if s.is_open
        ]
        notes += [
            f"Round {s.round} had suggestions. Its figures are of its {s.measured_on_in_words}."
            for s in (before, after)
            if s.measured_on
        ]
        by_key[after.question] = RoundComparison(
            **vars(_with_reason(change, after, before)),
            against=before.round,
            notes=notes,
            across_questions=across_questions,
            after=after,
            before=before,
        )
    return by_key


def _with_reason(change: QuestionChange, *summaries: RoundSummary) -> QuestionChange:
    """Names the round that has no figure, if one has none."""
    for side in summaries:
        if side.main.value is None:
            reason = f"Round {side.round} has no {side.measure.short}. {side.main.reason}"
            return replace(change, change=Estimate.undefined(reason))
    return change


def _team_notes(change: QuestionChange, after: RoundSummary, before: RoundSummary) -> Iterator[str]:
    if change.team_changed and after.documents and before.documents:
        differing = _only((before, change.only_before), (after, change.only_after))
        then, now = ("undefined" if s.main.value is None else figure(s.main.value) for s in (before, after))
        yield (
            f"The annotators differ: {differing}. For the whole teams, {after.measure.short} is {then} "
            f"in round {before.round} and {now} in round {after.round}, which isn’t tested."
        )


def _question_notes(new: Question, old: Question, after: RoundSummary, before: RoundSummary) -> Iterator[str]:
    now = {category.key: category.name for category in new.categories}
    then = {category.key: category.name for category in old.categories}
    dropped, added = [then[key] for key in then.keys() - now], [now[key] for key in now.keys() - then]
    if dropped or added:
        differing = _only((before, dropped), (after, added))
        yield f"The categories differ, which can move agreement by itself: {differing}."
    if new.ordered and [key for key in now if key in then] != [key for key in then if key in now]:
        yield "The order of the scale differs between the rounds, which can move agreement by itself."
    if queries.condition_of(new) != queries.condition_of(old):
        yield "It was asked after other answers in each round, which can move agreement by itself."
    changed = [s.label.lower() for s in new.settings() if getattr(old, s.name, None) != getattr(new, s.name)]
    if changed and new.type == old.type:
        yield f"The question’s settings differ between the rounds: {', '.join(changed)}."


def _only(*sides: tuple[RoundSummary, list[str]]) -> str:
    return "; ".join(f"only round {side.round} has {_first_few(names)}" for side, names in sides if names)


def _first_few(names: Iterable[str]) -> str:
    ordered = sorted(names)
    more = len(ordered) - NAMES_IN_A_NOTE
    return ", ".join(map(quote, ordered[:NAMES_IN_A_NOTE])) + (f" and {more:,} more" if more > 0 else "")
