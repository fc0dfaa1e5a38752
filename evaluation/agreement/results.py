"""What this stage's reports hold: the statistics, with the names and rounds that they are about."""

import math
from dataclasses import dataclass

from annotation.web.components import counted
from evaluation.scoring.agreement.measures import MEASURES, Measure
from evaluation.scoring.agreement.results import (
    FEW_SHARED_DOCUMENTS,
    AnnotatorAgreement,
    CategoryAgreement,
    Change,
    Confusion,
    GroupAgreement,
    Habit,
    Pairs,
    PairTable,
    Summary,
)
from evaluation.stats.estimate import Estimate
from evaluation.stats.planning import Verdict, documents_needed, is_below, verdict

NOTABLE_HABIT = 0.05
SMALLEST_TELLING_GROUP = 5


def lowest_first(figure: Estimate) -> float:
    """A key to sort by, which puts undefined figures last."""
    return math.inf if figure.value is None else figure.value


@dataclass(frozen=True)
class Standing:
    """A round's overall agreement on a question."""

    round: int
    revision: int
    question: str
    is_open: bool
    for_disagreement: bool
    summary: Summary

    @property
    def measure(self) -> Measure:
        return MEASURES[self.summary.headline]

    @property
    def headline(self) -> Estimate:
        return self.summary.figures[self.summary.headline]

    @property
    def mean_measure(self) -> Measure:
        return MEASURES[self.summary.mean]

    @property
    def mean(self) -> Estimate:
        return self.summary.figures[self.summary.mean]

    def documents_for(self, margin: float) -> int | None:
        """How many shared documents a round like this one needs for an interval of ± `margin`."""
        return documents_needed(self.headline, self.summary.documents, margin)


@dataclass(frozen=True)
class LeftOut:
    """Labels that are in no figure."""

    skips: int
    unanswered: int
    late: int


@dataclass(frozen=True)
class RoundAgreement:
    standing: Standing
    pairs: Pairs
    categories: list[CategoryAgreement]
    confusions: list[Confusion]
    left_out: LeftOut
    names: dict[int, str]
    """Of the annotators."""

    @property
    def weakest_categories(self) -> list[CategoryAgreement]:
        """Those that anyone chose on a shared document, the lowest agreement first."""
        used = (row for row in self.categories if row.documents)
        return sorted(used, key=lambda row: lowest_first(row.figures[self.standing.summary.headline]))

    @property
    def omissions(self) -> list[str]:
        counts = (
            (self.standing.summary.single_documents, "document", " with only one answer"),
            (self.left_out.skips, "skip", ""),
            (self.left_out.unanswered, "label", " with no answer to this question"),
            (self.left_out.late, "late label", ""),
            (self.pairs.undefined, "pair", " of annotators with no figure, from the mean over pairs"),
        )
        return [counted(number, noun) + detail for number, noun, detail in counts if number]


@dataclass(frozen=True)
class Comparison:
    after: Standing
    before: Standing
    change: Change
    notes: list[str]

    @property
    def verdict(self) -> Verdict | None:
        return _verdict(self.change.headline, self.after.headline, self.before.headline)

    @property
    def mean_verdict(self) -> Verdict | None:
        return _verdict(self.change.mean, self.after.mean, self.before.mean)

    @property
    def is_live(self) -> bool:
        return self.after.is_open or self.before.is_open


def _verdict(change: Estimate, after: Estimate, before: Estimate) -> Verdict | None:
    return None if after.low is None or before.low is None else verdict(change)


@dataclass(frozen=True)
class Enquiry:
    """A round's agreement, with the answers to what was asked besides."""

    agreement: RoundAgreement
    comparison: Comparison | None
    documents_needed: int | None


@dataclass(frozen=True)
class Step:
    name: str
    title: str
    news: str
    """The start of its revision's summary, if the round before had another revision."""
    standing: Standing
    comparison: Comparison | None
    """With the last round before it that can be compared."""


@dataclass(frozen=True)
class Trend:
    question: str
    name: str
    steps: list[Step]
    latest: Standing | None
    """The round that best tells where the project stands."""
    since_first: Comparison | None

    @property
    def measured(self) -> list[Standing]:
        """The rounds that have shared documents."""
        return [step.standing for step in self.steps if step.standing.summary.documents]

    @property
    def is_live(self) -> bool:
        return any(step.standing.is_open for step in self.steps)


@dataclass(frozen=True)
class Trends:
    questions: list[Trend]

    @property
    def is_live(self) -> bool:
        return any(trend.is_live for trend in self.questions)


@dataclass(frozen=True)
class Effort:
    labels: int = 0
    unsure: int = 0
    median_seconds: float | None = None


@dataclass(frozen=True)
class Annotator:
    name: str
    effort: Effort
    agreement: AnnotatorAgreement

    @property
    def strongest_habit(self) -> Habit | None:
        """What they use more than the others by the widest margin or, failing that, less."""
        habits = sorted(self.agreement.habits, key=lambda habit: habit.others - habit.own)
        if habits[0].own - habits[0].others >= NOTABLE_HABIT:
            return habits[0]
        return habits[-1] if habits[-1].others - habits[-1].own >= NOTABLE_HABIT else None


@dataclass(frozen=True)
class Team:
    standing: Standing
    annotators: list[Annotator]
    """Those who agree least with the others come first."""
    alone: list[str]
    """Those who share no document with anyone."""

    @property
    def is_timed(self) -> bool:
        return any(person.effort.median_seconds is not None for person in self.annotators)

    @property
    def comparable(self) -> list[Annotator]:
        """Those with enough documents to tell, if any have. Of only two, neither can be the odd one out."""
        known = [person for person in self.annotators if person.agreement.with_others.value is not None]
        busy = [person for person in known if person.agreement.documents >= FEW_SHARED_DOCUMENTS]
        return (busy or known) if len(known) > 2 else []

    @property
    def outlier(self) -> Annotator | None:
        """The lowest of those who are too far below the team for chance. Someone has to be the lowest."""
        return next(filter(self._stands_out, self.comparable), None)

    def _stands_out(self, person: Annotator) -> bool:
        own, team = person.agreement.with_others, self.standing.mean
        if own.value is None or team.value is None:
            return False
        if own.high is None:  # As for someone who always ticks the same categories.
            is_busy = person.agreement.documents >= FEW_SHARED_DOCUMENTS
            return is_busy and team.low is not None and own.value < team.low
        return is_below(own, team.value, among=len(self.annotators))


@dataclass(frozen=True)
class Breakdown:
    standing: Standing
    field: str
    ranked_by: str
    """The key of the figure by which `groups` ascend."""
    groups: list[GroupAgreement]
    unlisted: int
    """How many values of the field, the rarest, were too many to list."""

    @property
    def measure(self) -> Measure:
        return MEASURES[self.ranked_by]

    @property
    def worst(self) -> GroupAgreement | None:
        """Of those with enough documents to tell, if any has."""
        disputed = [group for group in self.groups if group.disputed]
        telling = [group for group in disputed if group.documents >= SMALLEST_TELLING_GROUP]
        return next(iter(telling or disputed), None)


@dataclass(frozen=True)
class PairDetail:
    a: str
    b: str
    table: PairTable | None


@dataclass(frozen=True)
class Focus:
    """Which documents are wanted. All of its conditions hold; without any, it is all that are disputed."""

    category: str = ""
    confusion: tuple[int, int] | None = None
    """The numbers of two headings."""
    annotator: int | None = None
    """Nobody else gave this member's answer."""
    pair: tuple[int, int] | None = None
    cell: tuple[int, int] | None = None
    """Of the pair's table. On its diagonal, the documents needn't be disputed."""
    field: str = ""
    value: str = ""


@dataclass(frozen=True)
class Disputed:
    documents: list[int]
    """Worst first."""
    shared_documents: int
    headings: dict[int, str]
    """The names of those that the focus gave by number."""
