from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from annotation.results import Inline, Internal, Omittable
from evaluation.stats.corpus import more_labels
from evaluation.stats.estimate import Estimate


class Period(StrEnum):
    AUTO = "auto"
    DECADE = "decade"
    YEAR = "year"
    QUARTER = "quarter"
    MONTH = "month"
    WEEK = "week"
    DAY = "day"


class DateOrder(StrEnum):
    DAY_FIRST = "day_first"
    MONTH_FIRST = "month_first"


@dataclass(frozen=True, kw_only=True)
class EstimateOrder:
    """What an estimate is asked for. `CorpusQuery` describes the fields."""

    question: str
    rounds: list[int]
    run: int | None = None
    assume_random: bool = False
    category: str = ""
    margin: float | None = None
    field: str = ""
    period: Period | None = None
    dates: DateOrder | None = None
    group: str | None = None
    against: str | None = None


@dataclass(frozen=True, kw_only=True)
class Figures:
    shares: Omittable[dict[str, Estimate] | None] = None
    """By the category's key. Of a follow-up, among the documents of which it is asked."""
    mean: Omittable[Estimate | None] = None
    """Of a number or a scale. A scale's points count as their keys if those are numbers, or else from 1."""
    model_shares: Omittable[dict[str, float] | None] = None
    """What counting the run's predictions would give, among the documents that have one."""
    model_mean: Omittable[float | None] = None

    def of(self, category: str) -> Estimate:
        """A category's share or, for the empty key, the mean."""
        found = (self.shares or {}).get(category) if category else self.mean
        assert found is not None
        return found

    def claimed(self, category: str) -> float | None:
        return (self.model_shares or {}).get(category) if category else self.model_mean


@dataclass(frozen=True, kw_only=True)
class Group:
    value: str
    """The field's value, or a period such as `2019`, `2019-Q1` or `2019-03`. Empty for those without."""
    start: Omittable[date | None] = None
    """A period's first day."""
    documents: int
    labelled: int
    figures: Inline[Figures]

    @property
    def title(self) -> str:
        return self.value or "(none)"


@dataclass(frozen=True)
class Difference:
    """The figures of `group` less those of `against`. Each is a group, or periods such as `2010 to 2019`."""

    group: str
    against: str
    figures: Inline[Figures]


@dataclass(frozen=True, kw_only=True)
class Missing:
    """The sample's documents that gave no answer to count."""

    skipped: int
    unfinished: int
    void: int
    unanswered: int
    """They were labelled, but not on this question."""
    discarded: int
    """By an expert."""
    assisted: int
    """They weren't in the blind share of a round with suggestions, or a suggestion was shown."""


@dataclass(frozen=True)
class Note:
    code: str
    message: str


@dataclass(frozen=True, kw_only=True)
class CorpusEstimate:
    question: str
    revision: int
    """It has the categories."""
    rounds: list[int]
    """Those that count as a random sample."""
    run: int | None
    stratified_by: list[int]
    """The runs whose predictions are the strata."""
    documents: int
    """Those that the estimate is of: the sample could have drawn them, or the rounds have labelled them."""
    not_covered: int
    """The project's other documents that aren't withdrawn."""
    labelled: int
    sampled: Internal[int]
    """Of `labelled`, those of the random sample. The others stand only for themselves."""
    missing: Missing
    asked: Omittable[Estimate | None]
    """For a follow-up: the share of `documents` of which it is asked."""
    figures: Inline[Figures]
    category: str
    """The key of the category that `finding` and `more_labels` are about. Empty for the mean."""
    more_labels: Omittable[int | None] = None
    """How many more documents `margin` takes."""
    field: str
    period: Period | None
    groups: list[Group]
    difference: Omittable[Difference | None]
    notes: list[Note]
    """What a reader must know before quoting it."""
    finding: str = ""
    methods: str = ""
    """A paragraph for a paper."""

    @property
    def main(self) -> Estimate:
        return self.figures.of(self.category)

    @property
    def margin(self) -> float:
        return ((self.main.high or 0) - (self.main.low or 0)) / 2

    def needed_for(self, margin: float) -> int:
        return more_labels(self.margin, margin, self.sampled, self.documents - self.labelled + self.sampled)
