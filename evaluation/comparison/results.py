from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

import msgspec

from annotation.results import Inline, Internal, SinglePage, json_property
from evaluation.runs.budget import TestRunCounts
from evaluation.runs.scopes import ScopeAddress
from evaluation.scoring.performance.metrics import METRICS, Metric
from evaluation.scoring.performance.results import DifferenceTest, ModelScore, PairTests, RankedModel
from evaluation.stats.estimate import Estimate

ScoreT = TypeVar("ScoreT", bound=ModelScore)


@dataclass(frozen=True)
class MetricReport:
    """A result in one metric."""

    metric: str
    title: str
    """The metric's, which names the positive category where there is one."""

    @property
    def titled_metric(self) -> Metric:
        return replace(METRICS[self.metric], title=self.title)


@dataclass(frozen=True)
class RunAbstentions:
    """The documents on which one run gave no answer. Its score counts them as wrong."""

    run: int
    seed: int | None
    abstained: int
    documents: int
    """All that the run was scored on."""
    on_answered: Estimate | None
    """Its score on the others."""


@dataclass(frozen=True)
class LeaderboardEntry(RankedModel):
    baseline: bool = False
    runs: list[int] = field(default_factory=list)
    test_runs: int | None = None
    abstentions: list[RunAbstentions] = field(default_factory=list)
    """One for each of its runs that has any."""
    fingerprint: Internal[str] = ""

    @json_property
    def abstained(self) -> int:
        """How many answers its runs lack in all."""
        return sum(one.abstained for one in self.abstentions)


@dataclass(frozen=True)
class Leaderboard(MetricReport):
    address: Inline[ScopeAddress]
    documents: int
    """How many gold documents all the runs predict."""
    uncovered: int
    """How many more some run has no prediction for."""
    folds: int
    entries: list[LeaderboardEntry]
    left_out: dict[str, str]
    """Why a model isn't ranked, by its name."""
    test_runs: TestRunCounts | None
    tested: bool = False
    """If not, no entry has `groups`, a `gap` or a `p_value`."""
    pair_tests: Internal[PairTests] = field(default_factory=PairTests)

    @property
    def abstaining(self) -> list[tuple[str, RunAbstentions]]:
        return [(entry.model, one) for entry in self.entries for one in entry.abstentions]

    @property
    def has_spread(self) -> bool:
        return any(entry.deviation is not None for entry in self.entries)

    @property
    def has_gaps(self) -> bool:
        return any(entry.gap for entry in self.entries)

    @property
    def over_seeds(self) -> bool:
        """Whether some pair was tested over its seeds, which holds for these documents only."""
        return not self.folds and sum(len(entry.scores) > 1 for entry in self.entries) > 1

    def sealed(self) -> Self:
        """A copy without the scores of single folds, or the figures of tests that may have pooled them."""
        entries = [replace(_without_folds(entry), gap=None, p_value=None) for entry in self.entries]
        return replace(self, entries=entries)


@dataclass(frozen=True)
class PairedComparison(MetricReport):
    """A test of whether one model is better than another, or than a number."""

    address: Inline[ScopeAddress]
    documents: int
    """How many gold documents all the runs predict."""
    test: Inline[DifferenceTest]
    against: float | None
    tests: list[str]
    """All the tests that these runs allow."""
    folds: Internal[int]
    b_is_baseline: Internal[bool]
    sentence: str = ""
    """The result in words, for a paper."""

    @property
    def over_seeds(self) -> bool:
        """Whether the test is over seeds, and so holds for these documents only."""
        return not self.folds and (self.test.b is None or self.test.beyond_these_documents is not None)

    def sealed(self) -> Self:
        """A copy without the scores of single folds."""
        b = _without_folds(self.test.b) if self.test.b else None
        return replace(self, test=replace(self.test, a=_without_folds(self.test.a), b=b))


def _without_folds(model: ScoreT) -> ScoreT:
    return replace(model, scores=[None] * len(model.scores))


class DocumentDifference(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A document on which two models differ."""

    document: int
    gold: Any
    a: Any
    b: Any
    a_loss: float
    b_loss: float


@dataclass(frozen=True)
class StrategyRank:
    rank: int | None
    score: Estimate
    moved: int
    """Places up, or down if negative, from its rank on the first gold that has documents."""


@dataclass(frozen=True)
class StrategyGold:
    strategy: str
    documents: int
    uncovered: int
    """How many more documents of this gold some run has no prediction for."""


@dataclass(frozen=True)
class StrategyRow:
    model: str
    placings: list[StrategyRank]
    """One for each of `golds`."""


@dataclass(frozen=True)
class StrategyCheck(MetricReport):
    """The same runs, ranked on the gold of each strategy."""

    golds: list[StrategyGold]
    models: list[StrategyRow]

    @property
    def moved(self) -> list[str]:
        return [row.model for row in self.models if any(placing.moved for placing in row.placings)]


@dataclass(frozen=True)
class QuestionScore:
    model: str
    score: Estimate
    """As on the question's leaderboard: that of its one run, or the mean over its seeds and folds."""
    best: bool
    """Whether it beats the baseline, and no model scores better. No test has been run."""
    seeds: int
    runs: list[int]


@dataclass(frozen=True)
class QuestionScores:
    """The models' scores on one question. Where none can be ranked, its figures are null."""

    question: str
    """Its key."""
    name: str
    gold: int
    left_out: dict[str, str]
    """Why a model has no score here in spite of a run, by its name."""
    metric: str | None = None
    title: str | None = None
    """The metric's."""
    higher_is_better: bool | None = None
    documents: int | None = None
    """How many gold documents all the runs predict."""
    baseline: Estimate | None = None
    scores: list[QuestionScore] = field(default_factory=list)
    """The best first."""

    @property
    def heading(self) -> str:
        """The metric's title, which says so if lower is better."""
        return f"{self.title} ↓" if self.higher_is_better is False else self.title or ""


@dataclass(frozen=True)
class ModelsByQuestion(SinglePage):
    """Each model's score on each question, in the question's main metric."""

    split: int | None
    part: str
    folds: int
    models: list[str]
    """Those that are best on the most questions come first."""
    results: list[QuestionScores]
    documents_title: Internal[str]

    @property
    def grid(self) -> list[tuple[QuestionScores, list[QuestionScore | None]]]:
        """Each question with a cell for each of `models`."""
        by_model = ({one.model: one for one in row.scores} for row in self.results)
        return [
            (row, list(map(own.get, self.models))) for row, own in zip(self.results, by_model, strict=True)
        ]

    @property
    def has_seeds(self) -> bool:
        return any(one.seeds > 1 for row in self.results for one in row.scores)
