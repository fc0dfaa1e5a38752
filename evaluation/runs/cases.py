"""Documents with gold and predictions side by side, as `runs/cases.html` lists them."""

from dataclasses import dataclass

from annotation.question_types import Question, Value
from annotation.web.components import percent
from evaluation.runs.outcomes import Outcome


@dataclass(frozen=True)
class Shown:
    name: str
    value: Value
    remark: str = ""
    is_cluster: bool = False


def error(outcome: Outcome, question: Question, *, of_clusters: bool) -> list[Shown]:
    if question.marks_text:  # The few wrong marks would be lost among the right ones.
        missed = [mark for mark in outcome.gold if mark not in outcome.predicted]
        made_up = [mark for mark in outcome.predicted if mark not in outcome.gold]
        return [Shown(name, marks) for name, marks in (("Missed", missed), ("Not in gold", made_up)) if marks]
    sureness = "" if outcome.confidence is None else f"{percent(outcome.confidence)} sure"
    predicted = Shown("Cluster" if of_clusters else "Predicted", outcome.predicted, sureness, of_clusters)
    return [Shown("Gold", outcome.gold), predicted]


def rival(model: str, value: Value, loss: float, other_loss: float, *, of_clusters: bool) -> Shown:
    remark = "" if loss >= other_loss else "✓ closer" if loss else "✓ right"
    return Shown(model, value, remark, of_clusters)
