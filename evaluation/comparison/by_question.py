"""The table of models by question. It tests nothing, and takes the stored scores where it can."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from annotation.projects.models import Project
from evaluation.comparison.leaderboard import CommonGold
from evaluation.comparison.queries import BASELINE, RunSelection
from evaluation.comparison.results import ModelsByQuestion, QuestionScore, QuestionScores
from evaluation.runs.scopes import ScopeAddress
from evaluation.stats.estimate import Estimate

DECIMALS = 12


def models_by_question(project: Project, addresses: Sequence[ScopeAddress]) -> ModelsByQuestion:
    """The addresses have one split and part, and a gold version for each question."""
    selections = [RunSelection.at(project, address, "").in_metric("") for address in addresses]
    rows = list(map(_row, selections))
    cells = [cell for row in rows for cell in row.scores]
    predicted, best = Counter(one.model for one in cells), Counter(one.model for one in cells if one.best)
    models = sorted(predicted, key=lambda model: (-best[model], -predicted[model], model))
    scope = selections[0].scope
    return ModelsByQuestion(addresses[0].split, scope.part, len(scope.folds), models, rows, scope.title)


def _row(selection: RunSelection) -> QuestionScores:
    gold = selection.scope.gold
    row = QuestionScores(gold.question_key, gold.question.name, gold.number or 0, selection.left_out)
    if not selection.models:  # A baseline would tell of sealed labels on which nobody has spent a test run.
        return row
    common = CommonGold(selection)
    found = {model: one.score for model, one in common.scores({}).items()}
    baseline, metric = found.pop(BASELINE), selection.metric

    def place(estimate: Estimate) -> float:
        return round(metric.sort_key(estimate.value), DECIMALS)

    best = min(map(place, [baseline, *found.values()]))
    scores = [
        QuestionScore(
            model=model,
            score=score,
            best=place(score) == best < place(baseline),
            seeds=len(selection.models[model]),
            runs=[one.run_id for one in selection.scores_of(model)],
        )
        for model, score in sorted(found.items(), key=lambda pair: (place(pair[1]), pair[0]))
    ]
    return replace(
        row,
        metric=metric.name,
        title=metric.title,
        higher_is_better=metric.higher_is_better,
        documents=len(common.values),
        baseline=baseline,
        scores=scores,
    )
