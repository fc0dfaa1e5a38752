"""The parts of the page on which an expert decides a document."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from django.utils.functional import cached_property

from annotation.projects.models import Member
from annotation.question_types import Question, dump_for_widget
from annotation.question_types.follow_ups import condition_in_words
from evaluation.adjudication.cases import DocumentCase, QuestionCase
from evaluation.adjudication.queries import member_names
from evaluation.agreement.answer_groups import AnswerGroup
from evaluation.scoring import has_gold

VOTE_KEYS = "abc"


@dataclass(frozen=True)
class QuestionPanel:
    case: QuestionCase
    votes: list[tuple[AnswerGroup[str], str]]
    """Each with the key that takes it, if it has one."""
    not_asked: list[str]
    by_span: bool
    """Whether the votes mark the text. The expert then settles one disputed span after another."""
    reason: str
    in_queue: bool
    """Whether the queue that the expert works through has this question."""
    is_open: bool
    """Whether the expert must decide it, if it is asked."""

    @property
    def condition(self) -> str:
        return condition_in_words(self.case.question, self.case.revision.questions)

    @cached_property
    def by_relation(self) -> bool:
        """Whether the votes link spans. The widget then lists the links on which they differ."""
        return any(part.ends for group, _ in self.votes for part in self.case.question.parts(group.value))

    def for_script(self, *, alone: bool, anonymous: bool) -> dict[str, Any]:
        case = self.case
        # Follow-ups need their parent's agreed answer in its widget. A question alone starts empty.
        value = case.stranded or (case.value if case.decision or not alone else None)
        condition = case.ask_if and asdict(case.ask_if)
        return {
            "question": dump_for_widget(case.question) | {"ask_if": condition, "optional": False},
            "revision": case.revision.pk,
            "value": value,
            "basis": str(case.basis),
            "bySpan": self.by_span,
            "votes": [
                {
                    "value": group.value,
                    "count": len(group.annotators),
                    "names": [] if anonymous else group.annotators,
                }
                for group, _ in self.votes
            ],
            "discarded": not alone and case.decision is not None and case.decision.discard,
            "decided": case.decision is not None,
            "wasAsked": bool(case.asked),
            "open": self.is_open or (case.unanswered and (self.in_queue or not case.asked)),
        }


def question_panels(
    expert: Member, whole: DocumentCase, current: Sequence[str], chosen: str | None
) -> list[QuestionPanel]:
    """A panel for each of the `current` questions. With one `chosen`, only it and its parents are open."""
    names = member_names(expert.project)
    in_queue = whole.with_parents([chosen] if chosen else current)
    shown = in_queue | whole.with_parents(current)
    cases = {key: case for key, case in whole.questions.items() if key in shown} or whole.questions

    def panel(key: str, case: QuestionCase) -> QuestionPanel:
        votes = case.votes(names)
        by_span = any(part.span for group in votes for part in case.question.parts(group.value))
        keys = "" if by_span and len(votes) > 1 else VOTE_KEYS  # There they take the versions of a span.
        # The reason of the decision that counts or, if none does, of the expert's own last one.
        # Why a whole document was discarded is no reason for each of its answers.
        own = (one for one in case.history if one.expert == expert and (len(cases) == 1 or not one.discard))
        earlier = case.decision or next(own, None)
        return QuestionPanel(
            case,
            [(group, keys[n : n + 1]) for n, group in enumerate(votes)],
            sorted(names[who] for who in whole.not_asked(key)),
            by_span,
            earlier.reason if earlier else "",
            in_queue=key in in_queue,
            is_open=len(cases) == 1 or key == chosen or (key in in_queue and case.needs_look),
        )

    return [panel(key, case) for key, case in cases.items()]


@dataclass(frozen=True)
class Remark:
    """What an annotator wrote beside their votes."""

    annotator: Member
    unsure: bool
    comment: str
    free_texts: list[tuple[Question, str]]
    swapped: bool | None


def remarks(whole: DocumentCase, panels: Sequence[QuestionPanel], rounds: Sequence[int]) -> list[Remark]:
    """From the labels that the votes are taken from, in an order that doesn't reveal who wrote which."""
    revisions = {panel.case.revision.pk: panel.case.revision for panel in panels}
    labels = whole.document.labels.counted().filter(round__revision__in=revisions)
    if rounds:
        labels = labels.filter(round__number__in=rounds)
    found = []
    for label in labels.select_related("annotator", "round"):
        texts = _free_texts(revisions[label.round.revision_id].questions, label.answers)
        if texts or label.comment or label.unsure:
            found.append(Remark(label.annotator, label.unsure, label.comment, texts, label.swapped))
    return sorted(found, key=lambda one: (one.comment, [text for _, text in one.free_texts]))


def _free_texts(questions: Mapping[str, Question], answers: Mapping[str, Any]) -> list[tuple[Question, str]]:
    return [(one, answers[key]) for key, one in questions.items() if key in answers and not has_gold(one)]
