from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import msgspec

from evaluation.runs.budget import TestUses
from evaluation.runs.scopes import Address
from evaluation.scoring.performance.results import Comparison
from evaluation.stats.estimate import Estimate


@dataclass(frozen=True)
class Entry:
    model: str
    baseline: bool
    rank: int | None
    """None if its score is undefined."""
    score: Estimate
    deviation: float | None
    scores: Sequence[float | None]
    groups: list[str]
    runs: list[int]
    test_runs: int | None


@dataclass(frozen=True)
class Leaderboard:
    metric: str
    gold: int
    split: int | None
    part: str
    documents: int
    """That all the runs cover."""
    uncovered: int
    folds: int
    entries: list[Entry]
    left_out: dict[str, str]
    test_runs: TestUses | None

    @property
    def spread(self) -> bool:
        return any(entry.deviation is not None for entry in self.entries)

    def sealed(self) -> Self:
        """Without the scores of single folds."""
        return replace(self, entries=[replace(one, scores=[None] * len(one.scores)) for one in self.entries])


@dataclass(frozen=True)
class Duel:
    metric: str
    address: Address
    documents: int
    folds: int
    a: str
    b: str | None
    against: float | None
    comparison: Comparison
    tests: list[str]
    """All that could be made of these runs."""

    def sealed(self) -> Self:
        """Without the scores of single folds."""
        a, b = self.comparison.a, self.comparison.b
        a, b = replace(a, scores=[None] * len(a.scores)), b and replace(b, scores=[None] * len(b.scores))
        return replace(self, comparison=replace(self.comparison, a=a, b=b))


class Difference(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A document on which two models differ."""

    document: int
    gold: Any
    a: Any
    b: Any
    a_loss: float
    b_loss: float


@dataclass(frozen=True)
class Differences:
    rows: list[Difference]
    """Of each model's lowest seed, the largest differences first."""


@dataclass(frozen=True)
class Placing:
    rank: int | None
    score: Estimate
    moved: int
    """Places up, or down if negative, from its rank on the first gold that has documents."""


@dataclass(frozen=True)
class StrategyGold:
    strategy: str
    documents: int
    uncovered: int
    """Those of this gold that some run has no prediction for."""


@dataclass(frozen=True)
class StrategyRow:
    model: str
    placings: list[Placing]


@dataclass(frozen=True)
class StrategyCheck:
    metric: str
    golds: list[StrategyGold]
    models: list[StrategyRow]

    @property
    def moved(self) -> list[str]:
        return [row.model for row in self.models if any(placing.moved for placing in row.placings)]
