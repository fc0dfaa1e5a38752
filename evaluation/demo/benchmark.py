"""Gold, splits, runs and releases: the steps from a closed round to a benchmark."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from annotation.projects.models import Member
from annotation.question_types import Value
from annotation.rounds.models import Round
from evaluation.adjudication.tasks import disputes
from evaluation.agreement.queries import measured_questions
from evaluation.agreement.tasks import trend_report, trends_report
from evaluation.comparison.summary import models_summary, questions_summary
from evaluation.demo.team import result_of, upload_rows
from evaluation.gold.models import GoldVersion
from evaluation.gold.recipes import Recipe
from evaluation.gold.tasks import build_all_gold, build_gold
from evaluation.learner import tasks as learner
from evaluation.learner.forms import NAME as LEARNER
from evaluation.quality.panels import alerts_panel
from evaluation.releases.services import ReleasePlan
from evaluation.releases.tasks import make_release
from evaluation.runs.models import RunKind
from evaluation.runs.orders import RunOrder
from evaluation.runs.reading import Submission
from evaluation.runs.scopes import Scope
from evaluation.runs.tasks import score_again, score_upload
from evaluation.scoring.consensus.results import Strategy
from evaluation.splits.models import TRAIN, Split
from evaluation.splits.queries import items_in
from evaluation.splits.services import SplitDesign
from evaluation.splits.tasks import draw_split

Columns = dict[str, Any]


@dataclass(frozen=True)
class DemoModel:
    name: str
    predict: Callable[[Sequence[str], Sequence[Value], Sequence[str]], list[Columns]]
    """Learns from texts and their gold, and gives the columns of a prediction for each of the other texts."""
    seed: int | None = None
    kind: RunKind = RunKind.LABELS


def gold_from(lead: Member, round: Round, question_key: str, strategy: Strategy) -> GoldVersion:
    assert round.number
    recipe = Recipe(question=question_key, rounds=[round.number], strategy=strategy)
    return lead.project.gold_versions.get(number=result_of(build_gold.start(lead, recipe=recipe))["number"])


def split_by(lead: Member, design: SplitDesign) -> Split:
    return lead.project.splits.get(number=result_of(draw_split.start(lead, design=design))["number"])


def release(lead: Member, plan: ReleasePlan) -> None:
    result_of(make_release.start(lead, plan=plan))


def upload_run(author: Member, model: DemoModel, scope: Scope) -> None:
    """Uploads a model's predictions. It learns from the train part or, for each fold, from the others."""
    if scope.folds:
        training_parts = {fold: [other for other in scope.folds if other != fold] for fold in scope.folds}
    else:
        training_parts = {scope.part: [TRAIN]}
    rows = [row for part, seen in training_parts.items() for row in _predictions(model, scope, seen, part)]
    submission = Submission(scope=scope.address, model=model.name, seed=model.seed, kind=model.kind)
    upload = upload_rows(author, "predictions", rows)
    result_of(score_upload.start(author, upload=upload.pk, submission=submission))


def gold_of_all(lead: Member, round: Round) -> list[GoldVersion]:
    assert round.number
    result_of(build_all_gold.start(lead, recipe=Recipe(rounds=[round.number])))
    return list(lead.project.gold_versions.order_by("number"))


def train_learner(author: Member, scope: Scope) -> int:
    """Trains the built-in learner with the scope's split, and scores it there. Returns the run's id."""
    address = scope.address
    job = learner.start(author, RunOrder(LEARNER), learner=address.gold, split=address.split)
    run: int = result_of(job)["runs"][0]["id"]
    result_of(score_again.start(author, run=run, **vars(address)))
    return run


def compute_reports(lead: Member) -> None:
    """Computes what the first pages show, so that they open at once."""
    questions = measured_questions(lead.project.revisions.latest())
    if len(questions) > 1:
        result_of(trends_report.start(lead, withheld=[]))
        questions_summary(lead)
    result_of(trend_report.start(lead, question=next(iter(questions)), withheld=[], brief=True))
    result_of(disputes.start(lead, rounds=[]))
    alerts_panel(lead, lead.project.rounds.all())
    for key in questions:
        models_summary(lead, key)


def _predictions(model: DemoModel, scope: Scope, seen: list[str], part: str) -> list[Columns]:
    """Predictions for all of the part's documents, so that the run can be scored on any gold version."""
    assert scope.split
    training = (items_in(scope.gold, scope.split, name).order_by("document") for name in seen)
    texts, values = zip(
        *(row for items in training for row in items.values_list("document__text", "value")), strict=True
    )
    unseen = scope.split.assignments.filter(part=part).order_by("document")
    ids, others = zip(*unseen.values_list("document__key", "document__text"), strict=True)
    return [
        {"id": id, **columns} for id, columns in zip(ids, model.predict(texts, values, others), strict=True)
    ]
