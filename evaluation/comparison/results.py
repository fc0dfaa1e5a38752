from dataclasses import dataclass
from typing import Any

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
    scores: list[float]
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
    """Of each model's first seed, the largest differences first."""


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
