"""Compares a round's assisted labels with its blind ones. It needs scipy, so only the worker loads it."""

from collections.abc import Callable
from typing import cast

import numpy as np
from numpy.typing import NDArray

from annotation.rounds.design import Assistance
from annotation.rounds.models import Round
from evaluation.agreement.loading import MILLISECONDS, load_table
from evaluation.agreement.suggested import SuggestedAnswers
from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.estimate import Estimate
from evaluation.stats.two_groups import document_means, mean_difference, share_difference
from evaluation.suggestions.results import Contrast, LabelGroup, QuestionEffect, SuggestionEffects


def effects(round: Round) -> SuggestionEffects:
    runs, questions = cast(Assistance, round.assistance).runs, round.revision.questions
    shown = round.suggestions.shown().values("document")
    seen_elsewhere = round.labels.assisted().exclude(document__in=shown).values("pk")
    labels = round.labels.counted().as_first_given([round]).exclude(pk__in=seen_elsewhere)
    labels = labels.annotate(milliseconds=MILLISECONDS)
    table = load_table(labels, [run.question for run in runs], "milliseconds")
    suggested = SuggestedAnswers(round, table)
    documents, milliseconds = table.columns["document"], table.columns["milliseconds"]

    def contrast(values: Floats, difference: Callable[[Floats, Floats], Estimate]) -> Contrast:
        return _contrast(documents, values, suggested.shown, difference)

    answered = np.isfinite(overall := suggested.mean_credit())
    return SuggestionEffects(
        round=cast(int, round.number),
        seconds=contrast(
            np.where(answered & (milliseconds >= 0), milliseconds / 1000, np.nan), mean_difference
        ),
        agreement=contrast(overall, share_difference),
        questions=[
            QuestionEffect(
                run, questions[run.question].name, contrast(suggested.credits[run.question], share_difference)
            )
            for run in runs
        ],
        assisted_labels=int(suggested.shown.sum()),
        without_suggestion=round.suggestions.on_work().filter(answers__isnull=True).count(),
    )


def _contrast(
    documents: Ints,
    values: Floats,
    shown: NDArray[np.bool_],
    difference: Callable[[Floats, Floats], Estimate],
) -> Contrast:
    """Labels whose value is NaN are in neither group."""
    known = np.isfinite(values)
    assisted, blind = (document_means(documents[own], values[own]) for own in (known & shown, known & ~shown))
    groups = [
        LabelGroup(len(means), float(means.mean()) if len(means) else None) for means in (assisted, blind)
    ]
    if len(assisted) and len(blind):
        return Contrast(groups[0], groups[1], difference(assisted, blind))
    lacking = "blind documents" if len(assisted) else "documents with a suggestion"
    return Contrast(groups[0], groups[1], Estimate.undefined(f"There are no {lacking} to go by."))
