from annotation.errors import Forbidden
from annotation.jobs.attempts import Attempt
from annotation.projects.models import Project
from evaluation.adjudication.latest_answers import labels_state
from evaluation.adjudication.queries import decisions_state
from evaluation.comparison import services
from evaluation.comparison.by_question import models_by_question
from evaluation.comparison.leaderboard import rank_models, with_tests
from evaluation.comparison.queries import RunSelection
from evaluation.comparison.results import (
    DocumentDifference,
    Leaderboard,
    ModelsByQuestion,
    PairedComparison,
    StrategyCheck,
)
from evaluation.gold.queries import get_version
from evaluation.reports.tasks import report
from evaluation.runs.labelled_documents import answers_state
from evaluation.runs.models import Score, TestUse
from evaluation.runs.scopes import ScopeAddress
from evaluation.scoring.performance.results import HumanBaseline
from evaluation.splits.seal import SEALED
from evaluation.stats.significance.results import Alternative

OF_MEANS = ("corrected_t", "paired_t", "welch", "student", "one_sample_t")
"""The tests that see no more of the folds than their mean and spread."""


def questions_state(project: Project, *, addresses: list[ScopeAddress]) -> object:
    """The scores at these addresses, which share their split."""
    versions, split = [one.gold for one in addresses], addresses[0].split
    scores = Score.objects.filter(run__project=project, gold__number__in=versions, run__withdrawn_at=None)
    return list(scores.filter(split__number=split).order_by("pk").values_list("pk", flat=True))


def runs_state(project: Project, *, address: ScopeAddress, **more: object) -> object:
    return questions_state(project, addresses=[address])


def leaderboard_state(project: Project, *, address: ScopeAddress, **more: object) -> object:
    """A new split makes test runs of earlier ones."""
    uses = TestUse.objects.filter(split__project=project).count()
    return runs_state(project, address=address), uses, project.splits.count()


def humans_state(project: Project, *, address: ScopeAddress, metric: str) -> object:
    return runs_state(project, address=address), answers_state(get_version(project, address.gold))


def strategies_state(project: Project, *, address: ScopeAddress, metric: str) -> object:
    return runs_state(project, address=address), labels_state(project), decisions_state(project)


def _selection(attempt: Attempt, address: ScopeAddress, metric: str, *, sealed: bool) -> RunSelection:
    """The runs as they are now. They may have changed since the request was checked, so this checks again."""
    selection = RunSelection.at(attempt.member.project, address, metric)
    if sealed and selection.shows_one_fold_of_a_run:
        raise Forbidden(SEALED)
    return selection


@report("Ranking the models", basis=leaderboard_state)
def ranking(attempt: Attempt, *, address: ScopeAddress, metric: str, sealed: bool) -> Leaderboard:
    selection = _selection(attempt, address, metric, sealed=sealed)
    earlier = ranking.stored(attempt.member.project, address=address, metric=metric, sealed=sealed)
    board = rank_models(selection, earlier.data)
    return board.sealed() if sealed and selection.scope.folds else board


@report("Ranking the models", basis=leaderboard_state)
def leaderboard(attempt: Attempt, *, address: ScopeAddress, metric: str, sealed: bool) -> Leaderboard:
    arguments = {"address": address, "metric": metric, "sealed": sealed}
    board, earlier = (
        ranking.result(attempt, **arguments),
        leaderboard.stored(attempt.member.project, **arguments),
    )
    selection = _selection(attempt, address, metric, sealed=sealed)
    board = with_tests(selection, board, earlier.data)
    return board.sealed() if sealed and selection.scope.folds else board


@report("Collecting the models’ scores", basis=questions_state)
def by_question(attempt: Attempt, *, addresses: list[ScopeAddress]) -> ModelsByQuestion:
    return models_by_question(attempt.member.project, addresses)


@report("Scoring the annotators", basis=humans_state)
def human_baseline(attempt: Attempt, *, address: ScopeAddress, metric: str) -> HumanBaseline:
    return services.human_baseline(RunSelection.at(attempt.member.project, address, metric))


@report("Comparing the models", basis=runs_state)
def compare(
    attempt: Attempt,
    *,
    address: ScopeAddress,
    metric: str,
    a: str,
    b: str | None,
    against: float | None,
    test: str,
    alternative: Alternative,
    sealed: bool,
) -> PairedComparison:
    selection = _selection(attempt, address, metric, sealed=sealed)
    found = services.compare(selection, a, b, against, test, alternative)
    if not (sealed and selection.scope.folds):
        return found
    # A fold without sealed documents can be uploaded again and again, to probe those pooled with it.
    scores = selection.scores_of(a) + selection.scores_of(b)
    scopes = {score.scope for score in scores}
    if found.test.test not in OF_MEANS and not all(scope.seals_on(attempt.member) for scope in scopes):
        raise Forbidden(f"{SEALED} Where only some of the folds’ runs were test runs, that means a t-test.")
    return found.sealed()


@report("Finding where the models differ", basis=runs_state)
def differences(
    attempt: Attempt, *, address: ScopeAddress, metric: str, a: str, b: str
) -> list[DocumentDifference]:
    return services.differences(RunSelection.at(attempt.member.project, address, metric), a, b)


@report("Scoring the runs on each strategy's gold", basis=strategies_state)
def strategy_check(attempt: Attempt, *, address: ScopeAddress, metric: str) -> StrategyCheck:
    return services.strategy_check(RunSelection.at(attempt.member.project, address, metric))
