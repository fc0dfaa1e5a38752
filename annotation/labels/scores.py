"""Annotators' scores on practice and check documents."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from annotation.documents.models import Document
from annotation.labels.models import Label
from annotation.question_types import Question, Value
from annotation.rounds.models import Participant, Round, RoundGold
from annotation.sql import select

MOST_NAMED_IN_A_QUERY = 500
GOLD = "SELECT * FROM annotation_roundgold WHERE round_id = %s AND document_id = %s"


@dataclass(frozen=True)
class Feedback:
    """One answer beside the right one."""

    correct: bool
    expected: Value
    given: Value
    """Null if you gave none."""
    credit: float
    """1 if it is right, and 0 if it is wrong. Spans and relations get their F1."""
    reason: str
    """The expert's, if one decided it and gave a reason."""


class ScoredLabel(NamedTuple):
    pk: int
    document: int
    created_at: datetime
    credit: float


@dataclass(frozen=True)
class Score:
    """One annotator's labels on a round's gold documents, oldest first."""

    labels: list[ScoredLabel]
    passed: bool | None
    """None in a round with checks, and until practice has decided it."""

    @property
    def documents(self) -> int:
        return len(self.labels)

    @property
    def right(self) -> float:
        """The number of documents that are right. One that is partly right adds that part."""
        return round(sum(label.credit for label in self.labels), 9)

    @property
    def value(self) -> float | None:
        return self.right / self.documents if self.labels else None


def scores(round: Round, participants: Sequence[Participant], *, with_void: bool = False) -> dict[int, Score]:
    """The score of each of these participants of the round, by member id, in one query."""
    labels = round.labels.scored_with_void() if with_void else round.labels.scored()
    if len(participants) <= MOST_NAMED_IN_A_QUERY:
        labels = labels.filter(annotator__in=[each.member_id for each in participants])
    by_member = defaultdict(list)
    rows = labels.order_by("pk").values_list("annotator", "pk", "document", "created_at", "credit")
    for member, *label in rows:
        by_member[member].append(ScoredLabel._make(label))
    return {
        each.member_id: Score(by_member[each.member_id], each.passed if round.practice else None)
        for each in participants
    }


def find_gold(round: Round, document: Document) -> RoundGold | None:
    """The right answers, if the document is for practice or a check in this round."""
    if round.assessment_json is None:
        return None
    return next(iter(select(RoundGold, GOLD, [round.pk, document.pk])), None)


def compare(questions: Mapping[str, Question], label: Label, gold: RoundGold) -> dict[str, Feedback]:
    """Each question that has gold on the document. One that the label doesn't answer is wrong."""
    feedback = {}
    for key, question in questions.items():
        if (expected := gold.answers.get(key)) is not None:
            given = label.answers.get(key)
            credit = 0 if given is None else question.credit(given, expected)
            feedback[key] = Feedback(credit == 1, expected, given, credit, gold.reasons.get(key, ""))
    return feedback


def mark(label: Label, gold: RoundGold) -> None:
    """Sets an unsaved label's credit, the mean of its questions'. A skipped check gets none."""
    label.on_gold = True
    if label.round.practice or not label.skipped:
        feedback = compare(label.round.revision.questions, label, gold)
        label.credit = sum(one.credit for one in feedback.values()) / len(feedback)
