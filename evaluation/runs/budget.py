"""How often the test documents have been scored on, and how often they still may be."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import QuerySet

from annotation.errors import Conflict
from annotation.projects.models import Member
from evaluation.runs.models import Score, TestUse
from evaluation.runs.scopes import Scope
from evaluation.splits.models import TEST, Split


def runs_left_in(member: Member, seals: QuerySet[Split]) -> dict[Split, int]:
    return {
        split: max(0, split.test_budget - split.test_uses.filter(member=member).count()) for split in seals
    }


def runs_left(member: Member, scope: Scope) -> int | None:
    """None where no seal limits this member."""
    return min(runs_left_in(member, scope.seals_on(member)).values(), default=None)


def check_budget(member: Member, scope: Scope) -> None:
    if runs_left(member, scope) == 0:
        raise Conflict(
            "Some of these documents are in a sealed test part, and you have used all your test runs. "
            "Runs on its dev part are unlimited, and a lead can unseal it."
        )


def charge(member: Member, score: Score) -> None:
    """Call it in the transaction that stores the score."""
    member.project.lock()
    check_budget(member, score.scope)
    splits = score.scope.tested(_splits(score.scope))
    TestUse.objects.bulk_create(TestUse(split=split, score=score, member=member) for split in splits)


@dataclass(frozen=True)
class TestUses:
    models: dict[str, int]
    people: dict[str, int]


def uses_of_tests(scope: Scope) -> TestUses | None:
    """Of the scope's own test part, or else of any that it overlaps; on whichever gold version."""
    own = scope.split if scope.split and TEST in scope.split.part_names else None
    splits = [own] if own else list(scope.tested(_splits(scope)))
    if not splits:
        return None
    uses = set(
        TestUse.objects.filter(split__in=splits).values_list("score", "score__run__model", "member__name")
    )
    models = Counter(sorted(model for _, model, _ in uses))
    people = Counter(sorted(name for _, _, name in uses))
    return TestUses(dict(models.most_common()), dict(people.most_common()))


def _splits(scope: Scope) -> QuerySet[Split]:
    return Split.objects.filter(project=scope.gold.project_id, gold__question_key=scope.gold.question_key)
