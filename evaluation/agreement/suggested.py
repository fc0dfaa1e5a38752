"""A round's labels, held against what its suggestions say of the same documents."""

from functools import cache

import numpy as np
from django.db.models import F
from numpy.typing import NDArray

from annotation.question_types import Question
from annotation.rounds.models import Round
from evaluation.agreement.loading import LabelTable, load_integers, load_table
from evaluation.stats.arrays import Floats


class SuggestedAnswers:
    """Each array has an entry for each of the table's labels."""

    def __init__(self, round: Round, labels: LabelTable) -> None:
        documents, questions = labels.columns["document"], round.revision.questions
        (shown,) = load_integers(round.suggestions.shown(), F("document"))
        self.shown: NDArray[np.bool_] = np.isin(documents, shown)
        rows = round.suggestions.filter(answers__isnull=False).annotate(annotator=F("document"))
        model = load_table(rows, list(labels.codes))
        places = np.searchsorted(model.columns["document"], documents)
        places[~np.isin(documents, model.columns["document"])] = -1
        self.credits = {
            key: _credits(questions[key], labels, model, np.append(model.codes[key], -1)[places])
            for key in labels.codes
        }
        """By question: how far a label gives the model's answer, from 0 to 1. NaN without one."""

    def mean_credit(self) -> Floats:
        """Over the questions that the model answered."""
        credits = np.stack(list(self.credits.values()))
        counts = np.isfinite(credits).sum(axis=0)
        return np.where(counts > 0, np.nansum(credits, axis=0) / np.maximum(counts, 1), np.nan)


def _credits(
    question: Question, labels: LabelTable, model: LabelTable, suggested: NDArray[np.int32]
) -> Floats:
    """A label that lacks the answer gets 0. Leaving it out would hide that people rejected a follow-up."""
    key = question.key

    @cache
    def credit(own: int, theirs: int) -> float:
        if theirs < 0:
            return np.nan
        return question.credit(labels.values[key][own], model.values[key][theirs]) if own >= 0 else 0

    return np.fromiter(map(credit, labels.codes[key].tolist(), suggested.tolist()), float)
