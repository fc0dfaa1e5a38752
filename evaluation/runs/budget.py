"""Counts the runs on test parts, and holds modellers to a seal's budget of them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from annotation.errors import Conflict
from annotation.projects.models import Member
from evaluation.gold.models import GoldVersion
from evaluation.runs.models import Run, Score, TestUse
from evaluation.runs.scopes import Scope
from evaluation.splits.models import TEST, Split
from evaluation.splits.seal import in_test_parts, seals_on


@dataclass(frozen=True)
class ScoreOnTest:
    """A run's score that includes documents of a split's test part."""

    score: int
    model: str
    member: str
    before_split: bool


def scores_on_test(split: Split, question_key: str) -> set[ScoreOnTest]:
    """A question's test runs. Runs from before the split was drawn count too: they used the same labels.

    Each of those counts once, since a lead may have scored it again.
    """
    uses = split.test_uses.filter(score__gold__question_key=question_key)
    earlier = Score.objects.filter(
        run__project=split.project_id, gold__question_key=question_key, run__created_at__lt=split.created_at
    )
    uncharged = earlier.exclude(pk__in=uses.values("score")).order_by("pk")
    scores = uncharged.select_related("gold", "split", "run__author")
    only_this = Split.objects.filter(pk=split.pk)
    tested = {scope for scope in {score.scope for score in scores} if scope.tested(only_this).exists()}
    met = {score.run_id: score for score in scores if score.scope in tested}
    charged = uses.values_list("score", "score__run__model", "member__name")
    return {ScoreOnTest(*use, before_split=False) for use in charged} | {
        ScoreOnTest(score.pk, score.run.model, score.run.author.name, before_split=True)
        for score in met.values()
    }


def runs_left_in(member: Member, gold: GoldVersion) -> dict[Split, int]:
    """The member's test runs left under each seal. A seal has a budget for each question."""
    return {split: _runs_left(member, split, gold) for split in seals_on(member)}


def runs_left(member: Member, scope: Scope) -> int | None:
    """How many more test runs the member has on these documents; None if no seal limits them."""
    return min((_runs_left(member, split, scope.gold) for split in scope.seals_on(member)), default=None)


def check_budget(member: Member, scope: Scope, seeds: int = 1) -> None:
    left = runs_left(member, scope)
    if left and left < seeds:
        raise Conflict(f"Each of the file’s {seeds} seeds is a test run, and you have {left} left.")
    if left == 0:
        raise Conflict(
            "Some of these documents are in a sealed test part, and you have used all your test runs. "
            "Runs on its dev part are unlimited, and a lead can unseal it."
        )


def check_no_free_test(run: Run, scope: Scope, predicted: Iterable[int]) -> None:
    """Refuses a run's first score on a seal's documents, which only its author can ask and pay for."""
    met = [seal.pk for score in run.scores.all() for seal in score.scope.seals_on(run.author)]
    sealed = scope.items.filter(document__in=in_test_parts(scope.seals_on(run.author).exclude(pk__in=met)))
    if not set(sealed.values_list("document", flat=True)).isdisjoint(predicted):
        raise Conflict(
            f"This would be the run’s first time on sealed documents, so only {run.author.name} can have it "
            "scored, with one of their test runs."
        )


def charge(member: Member, score: Score) -> None:
    """Spends a test run, if the score is one. Call it in the transaction that stores the score."""
    member.project.lock()
    check_budget(member, score.scope)
    splits = score.scope.tested(_splits(score.scope))
    TestUse.objects.bulk_create(TestUse(split=split, score=score, member=member) for split in splits)


@dataclass(frozen=True)
class TestRunCounts:
    """How many test runs each model and each person has made."""

    models: dict[str, int]
    people: dict[str, int]


def count_test_runs(scope: Scope) -> TestRunCounts | None:
    """The test runs of the scope's own test part, or else of any that it overlaps, on any gold version."""
    own = scope.split if scope.split and TEST in scope.split.part_names else None
    splits = [own] if own else list(scope.tested(_splits(scope)))
    if not splits:
        return None
    found = (use for split in splits for use in scores_on_test(split, scope.gold.question_key))
    uses = {use.score: use for use in found}.values()
    models = Counter(sorted(use.model for use in uses))
    people = Counter(sorted(use.member for use in uses))
    return TestRunCounts(dict(models.most_common()), dict(people.most_common()))


def _runs_left(member: Member, split: Split, gold: GoldVersion) -> int:
    spent = sum(use.member == member.name for use in scores_on_test(split, gold.question_key))
    return max(0, split.test_budget - spent)


def _splits(scope: Scope) -> QuerySet[Split]:
    """The scope's own split, those that were drawn for its question, and all that are or were sealed."""
    own = Q(pk=scope.split.pk) if scope.split else Q()
    sealed = Q(sealed=True) | Q(unsealed_at__isnull=False)
    return scope.gold.project.splits.filter(own | Q(gold__question_key=scope.gold.question_key) | sealed)
