"""The leaderboard, in two steps: the ranking, and then the tests. Neither repeats what is known already."""

from collections.abc import Mapping
from dataclasses import replace

from django.utils.functional import cached_property

from annotation.question_types import Value
from evaluation.comparison.queries import BASELINE, RunSelection
from evaluation.comparison.results import Leaderboard, LeaderboardEntry
from evaluation.comparison.services import LoadedModels
from evaluation.gold.queries import gold_values
from evaluation.reports.tasks import digest
from evaluation.runs.budget import count_test_runs
from evaluation.runs.models import Score
from evaluation.runs.stored_predictions import covered, performance_for
from evaluation.scoring.performance.results import ModelScore, PairTests


class CommonGold:
    """The gold documents that all of a selection's runs predict, on which its models are ranked."""

    def __init__(self, selection: RunSelection) -> None:
        self.selection, self.whole = selection, gold_values(selection.scope.items)
        self.complete = all(self._is_whole(one) for m in selection.models for one in selection.scores_of(m))

    def _is_whole(self, score: Score) -> bool:
        return score.part == self.selection.scope.part and score.documents == len(self.whole)

    @cached_property
    def values(self) -> Mapping[int, Value]:
        if self.complete:
            return self.whole
        documents, gold = covered(self.whole, *LoadedModels(self.selection, self.selection.models).runs)
        return dict(zip(documents.tolist(), gold, strict=True))

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        """For each model and the baseline, a text that changes whenever its figures might."""
        gold = digest(sorted(self.values.items()))
        return {
            model: digest(gold, [score.pk for score in self.selection.scores_of(model)])[:16]
            for model in [*self.selection.models, BASELINE]
        }

    def scores(self, known: Mapping[str, ModelScore]) -> dict[str, ModelScore]:
        """Each model's, and last the baseline's. One that is neither `known` nor stored is computed."""
        models = [*self.selection.models, BASELINE]
        found = {model: known.get(model) or self._stored(model) for model in models}
        if missing := [model for model in models if not found[model]]:
            comparer = LoadedModels(self.selection, missing).comparer(self.values)
        return {model: found[model] or comparer.only(model).model_score(model) for model in models}

    def _stored(self, model: str) -> ModelScore | None:
        """A run's own score isn't the model's for seeds or folds, or where the runs' documents differ."""
        own = self.selection.scores_of(model)
        if len(own) != 1 or self.selection.scope.folds or not self.complete:
            return None
        # Notes name single categories, which a seal hides.
        estimate = replace(own[0].metrics[self.selection.metric_name], note=None)
        return ModelScore(model, estimate, [] if estimate.value is None else [estimate.value])


def rank_models(selection: RunSelection, earlier: Leaderboard | None = None) -> Leaderboard:
    """The models in order, untested. Scores that haven't changed are taken from the `earlier` ranking."""
    from evaluation.scoring.performance.comparer import ranked  # The web process starts without scipy.

    common, scope = CommonGold(selection), selection.scope
    before = {entry.fingerprint: entry for entry in earlier.entries} if earlier else {}
    known = {
        model: ModelScore(model, entry.score, entry.scores, entry.deviation)
        for model, fingerprint in common.fingerprints.items()
        if (entry := before.get(fingerprint))
    }
    test_runs, entries = count_test_runs(scope), []
    for one in ranked(common.scores(known).values(), selection.metric):
        entry = LeaderboardEntry(
            **vars(one),
            runs=[score.run_id for score in selection.scores_of(one.model)],
            test_runs=test_runs.models.get(one.model) if test_runs else None,
            abstentions=selection.abstentions_of(one.model),
            fingerprint=common.fingerprints[one.model],
        )
        if one.model == BASELINE:
            name = performance_for(scope.gold, selection.kind).baseline_name
            entry = replace(entry, model=name, baseline=True)
        entries.append(entry)
    return Leaderboard(
        metric=selection.metric_name,
        title=selection.metric.title,
        address=scope.address,
        documents=len(common.values),
        uncovered=len(common.whole) - len(common.values),
        folds=len(LoadedModels(selection, []).folds(list(common.values))) if scope.folds else 0,
        entries=entries,
        left_out=selection.left_out,
        test_runs=test_runs,
    )


def with_tests(selection: RunSelection, board: Leaderboard, earlier: Leaderboard | None) -> Leaderboard:
    """A ranking with its groups and gaps. The tests that the `earlier` leaderboard made aren't repeated."""
    from evaluation.scoring.performance.all_pairs import MOST_TESTED, with_groups_and_gaps

    common = CommonGold(selection)
    model_of = {fingerprint: model for model, fingerprint in common.fingerprints.items()}
    if model_of.keys() != {entry.fingerprint for entry in board.entries}:  # A run has come since.
        board = rank_models(selection, board)
    tested = [entry for entry in board.entries if entry.rank][:MOST_TESTED]
    models = [model_of[entry.fingerprint] for entry in tested]
    comparer = LoadedModels(selection, models).comparer(common.values)
    ranking, made = dict(zip(models, tested, strict=True)), earlier.pair_tests if earlier else PairTests()
    entries, made = with_groups_and_gaps(comparer, ranking, common.fingerprints, made)
    return replace(board, entries=entries + board.entries[len(tested) :], tested=True, pair_tests=made)
