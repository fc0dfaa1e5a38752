"""Gold side by side: what each strategy would give, and how two versions differ."""

from dataclasses import dataclass
from typing import Self

from annotation.errors import Invalid, TooLarge
from annotation.projects.models import Project
from evaluation.gold.building import Electorate, warnings_on
from evaluation.gold.models import GoldVersion
from evaluation.gold.queries import gold_values
from evaluation.gold.recipes import SOURCES, STRATEGY_NAMES, STRATEGY_SUMMARIES, Recipe
from evaluation.scoring.consensus.verdicts import Outcome, Strategy


@dataclass(frozen=True)
class Prospect:
    strategy: Strategy
    size: int
    unresolved: int
    dropped: int
    outcomes: dict[str, int]
    balance: list[int]
    warnings: list[str]

    @classmethod
    def of(cls, electorate: Electorate, strategy: Strategy) -> Self:
        gold = electorate.gold(strategy)
        outcomes, warnings = electorate.outcomes(gold), warnings_on(gold)
        size = sum(outcomes.get(source, 0) for source in SOURCES)
        unresolved, total = outcomes.get(Outcome.UNRESOLVED, 0), sum(outcomes.values())
        if disputed := outcomes.get(Outcome.DISPUTED):
            warnings.append(
                f"Discarding leaves the easy documents: {disputed:,} of {total:,} go, and models will look "
                "better on the rest than they are."
            )
        dropped = total - size - unresolved
        return cls(strategy, size, unresolved, dropped, outcomes, electorate.balance(gold), warnings)

    @property
    def name(self) -> str:
        return STRATEGY_NAMES[self.strategy]

    @property
    def summary(self) -> str:
        return STRATEGY_SUMMARIES[self.strategy]


@dataclass(frozen=True)
class Preview:
    documents: int
    classes: list[str]
    """What each strategy's `balance` counts."""
    rule: str
    strategies: list[Prospect]
    notes: list[str]


@dataclass(frozen=True)
class Difference:
    """Documents, by what became of them between one version and another."""

    changed: list[int]
    added: list[int]
    removed: list[int]
    unchanged: int


def preview(project: Project, recipe: Recipe) -> Preview:
    electorate = Electorate.load(project, recipe)
    prospects, notes = [], []
    for strategy in electorate.consensus.strategies:
        try:
            prospects.append(Prospect.of(electorate, strategy))
        except TooLarge as refusal:
            notes.append(str(refusal))
    documents = sum(prospects[0].outcomes.values())
    return Preview(documents, electorate.consensus.classes, electorate.consensus.rule, prospects, notes)


def check_comparable(old: GoldVersion, new: GoldVersion) -> None:
    if old.question_key != new.question_key:
        raise Invalid(f"Versions {old.number} and {new.number} answer different questions.")


def difference(old: GoldVersion, new: GoldVersion) -> Difference:
    check_comparable(old, new)
    before, after = gold_values(old.items.all()), gold_values(new.items.all())
    changed = [document for document, value in after.items() if before.get(document, value) != value]
    added, removed = sorted(after.keys() - before.keys()), sorted(before.keys() - after.keys())
    return Difference(changed, added, removed, unchanged=len(after) - len(added) - len(changed))
