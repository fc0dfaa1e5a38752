"""A round's labels as the alerts' statistics take them: by annotator, and each one's oldest first."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np
from django.db.models import BigIntegerField, F, Func
from django.db.models.functions import Length
from numpy.typing import NDArray

from annotation.question_types import Question
from annotation.rounds.models import Round
from evaluation.agreement.loading import MILLISECONDS, load_integers, load_table
from evaluation.agreement.queries import measured_questions
from evaluation.agreement.suggested import SuggestedAnswers
from evaluation.stats.arrays import Floats, Ints

LENGTHS_ALIKE_WITHIN = 4
"""A factor."""


class Microseconds(Func):
    """A time as an integer, counted from 1970."""

    output_field = BigIntegerField()
    template = "(EXTRACT(EPOCH FROM %(expressions)s) * 1000000)::bigint"

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        seconds = "ROUND((JULIANDAY(SUBSTR(%(expressions)s, 1, 19)) - 2440587.5) * 86400)"
        template = f"(CAST({seconds} AS INTEGER) * 1000000 + CAST(SUBSTR(%(expressions)s, 21) AS INTEGER))"
        return self.as_sql(compiler, connection, template=template)


class Timeline:
    """The labels that count. `annotators` are places in `members`, and `times` are in microseconds."""

    def __init__(self, round: Round, *, unassisted: bool = False) -> None:
        self.round, self.questions = round, measured_questions(round.revision)
        labels = (
            (round.labels.unassisted() if unassisted else round.labels)
            .counted()
            .as_first_given([round])
            .annotate(
                time=Microseconds("created_at"),
                milliseconds=MILLISECONDS,
                length=Length("document__text"),
            )
        )
        table = load_table(labels, list(self.questions), "id", "time", "milliseconds", "length")
        self._table = table.take(np.lexsort([table.columns[name] for name in ("id", "time", "annotator")]))
        columns = self._table.columns
        self.members, self.annotators = np.unique(columns["annotator"], return_inverse=True)
        self.documents, self.times = columns["document"], columns["time"]
        self.seconds: Floats = np.where(columns["milliseconds"] < 0, np.nan, columns["milliseconds"] / 1000)

    def sizes(self) -> Ints:
        """For each label, the number of its answers and the rough length of its text. Both are at least 1."""
        answers = sum((codes >= 0 for codes in self._table.codes.values()), np.zeros_like(self.times))
        powers = np.log(self._table.columns["length"] + 1) // np.log(LENGTHS_ALIKE_WITHIN)
        return np.stack([np.maximum(answers, 1), LENGTHS_ALIKE_WITHIN ** powers.astype(np.int64)], axis=1)

    def ways_of_working(self) -> Ints:
        """For each label: 0 without a suggestion, 1 if that was accepted, and 2 if it was changed."""
        if self.round.assistance is None:
            return np.zeros_like(self.times)
        suggested = SuggestedAnswers(self.round, self._table)
        return np.where(suggested.shown, np.where(suggested.mean_credit() == 1, 1, 2), 0)

    def positions(self) -> Ints:
        """Where each label's document comes in the round."""
        documents, positions = load_integers(self.round.places.all(), F("document"), F("position"))
        order = np.argsort(documents)
        return np.asarray(positions[order][np.searchsorted(documents[order], self.documents)])

    def choices(self, question: Question) -> Iterator[tuple[str, NDArray[np.int16]]]:
        """Each of `Question.choices` that anyone has made, with the labels' alternatives, or −1 for none."""
        values = self._table.values[question.key]
        made: dict[str, dict[int, Hashable]] = defaultdict(dict)
        for place, value in enumerate(values):
            for key, alternative in question.choices(value).items():
                made[key][place] = alternative
        for key, by_value in sorted(made.items()):
            numbers = {alternative: n for n, alternative in enumerate(dict.fromkeys(by_value.values()), 1)}
            codes = np.append(np.zeros(len(values), np.int16), np.int16(-1))
            codes[list(by_value)] = [numbers[alternative] for alternative in by_value.values()]
            yield key, codes[self._table.codes[question.key]]
