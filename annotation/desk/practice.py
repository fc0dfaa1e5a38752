"""What an annotator is shown of their practice: each answer beside the right one, and their result."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, cast

from annotation.labels.models import Label
from annotation.labels.scores import Feedback, compare, scores
from annotation.question_types import Question, Value
from annotation.results import Inline, Internal
from annotation.rounds.design import Assessment
from annotation.rounds.models import Participant

MOST_CONFUSIONS = 8


class ComparedAnswer(NamedTuple):
    question: Question
    feedback: Feedback

    @property
    def rows(self) -> list[tuple[str, Value | None]]:
        """What to show, with titles. An answer that is partly right shows only how it differs."""
        given, expected = self.feedback.given, self.feedback.expected
        if 0 < self.feedback.credit < 1:
            missed, extra = self.question.lacking(expected, given), self.question.lacking(given, expected)
            return [row for row in (("You missed", missed), ("Not in gold", extra)) if row[1]]
        return [*([] if given == expected else [("Your answer", given)]), ("Right answer", expected)]

    @property
    def marks_text(self) -> bool:
        return any(part.span for part in self.question.parts(self.feedback.expected))


@dataclass(frozen=True)
class Confusion:
    """A mistake, in the names of the categories that only one side has."""

    question: str
    expected: tuple[str, ...]
    given: tuple[str, ...]


@dataclass(frozen=True)
class CountedConfusion:
    confusion: Inline[Confusion]
    times: int


@dataclass(frozen=True)
class PracticeResult:
    """How you have done in a practice round so far."""

    documents: int
    score: float | None
    pass_mark: float
    passed: bool | None
    """Null until it is decided."""
    confusions: list[CountedConfusion]
    """The commonest first."""
    next_round: Internal[int | None]
    """An open round that the pass admits them to."""


def compared_answers(participant: Participant, labels: Iterable[Label]) -> dict[Label, list[ComparedAnswer]]:
    """The answers of each scored label beside gold. Empty outside practice: checks get no feedback."""
    round = participant.round
    if not round.practice or not (scored := [one for one in labels if one.current and one.on_gold]):
        return {}
    gold = {
        row.document_id: row for row in round.gold.filter(document__in=[one.document_id for one in scored])
    }
    compared = {}
    for label in scored:
        questions = {question.key: question for question in label.questions_as_shown}
        feedback = compare(questions, label, gold[label.document_id])
        compared[label] = [ComparedAnswer(questions[key], one) for key, one in feedback.items()]
    return compared


def practice_result(participant: Participant) -> PracticeResult:
    round, member = participant.round, participant.member
    score = scores(round, [participant])[member.pk]
    wrong = round.labels.scored().filter(annotator=member, credit__lt=1).order_by("pk")
    counts = Counter(_confusions(compared_answers(participant, wrong)))
    admitted = member.participations.at_work().filter(round__requires__lte=round.number, passed=True)
    return PracticeResult(
        documents=score.documents,
        score=score.value,
        pass_mark=cast(Assessment, round.assessment).pass_mark,
        passed=score.passed,
        confusions=[CountedConfusion(*pair) for pair in counts.most_common(MOST_CONFUSIONS)],
        next_round=admitted.order_by("round").values_list("round__number", flat=True).first(),
    )


def _confusions(compared: dict[Label, list[ComparedAnswer]]) -> Iterator[Confusion]:
    for answers in compared.values():
        for question, feedback in answers:
            if not feedback.correct and feedback.given is not None:
                expected, given = feedback.expected, feedback.given
                yield Confusion(
                    question.name, _only_in(question, expected, given), _only_in(question, given, expected)
                )


def _only_in(question: Question, value: Value, other: Value) -> tuple[str, ...]:
    """The names of the parts that `value` has and `other` lacks."""
    if (lacking := question.lacking(value, other)) is not None:
        parts = question.parts(lacking)
    else:
        parts = [part for part in question.parts(value) if part not in question.parts(other)]
    return tuple(sorted({part.name for part in parts}))
