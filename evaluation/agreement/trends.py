"""The reports on all rounds: each question's agreement from round to round."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from annotation.results import Inline, Internal, SinglePage
from evaluation.agreement.results import RoundComparison, RoundSummary
from evaluation.scoring.agreement.results import FigureChange, lowest_first


@dataclass(frozen=True)
class TrendStep:
    name: str
    summary: Inline[RoundSummary]
    comparison: Inline[RoundComparison | None]
    """With the last round before it that can be compared."""
    title: Internal[str]
    revision_summary: Internal[str]
    """Empty if the round before had the same revision."""


@dataclass(frozen=True)
class AgreementTrend(SinglePage):
    question: Internal[str]
    name: Internal[str]
    results: list[TrendStep]
    """Each round that asked the question."""
    withheld: list[int]
    """The rounds that are left out while you have their documents to label."""
    latest: Internal[RoundSummary | None] = None
    """The last round with a figure. It is an open one only if no closed one has any."""
    since_first: Internal[RoundComparison | None] = None

    @property
    def measured(self) -> list[RoundSummary]:
        """The rounds that have shared documents."""
        return [step.summary for step in self.results if step.summary.documents]

    @property
    def has_figures(self) -> bool:
        return any(summary.main.value is not None for summary in self.measured)

    @property
    def comparisons(self) -> list[RoundComparison]:
        """From each round to the next, as far as `since_first` reaches."""
        last = self.since_first.after.round if self.since_first else 0
        found = (step.comparison for step in self.results if step.summary.round <= last)
        return [comparison for comparison in found if comparison and not comparison.after.for_disagreement]

    @property
    def headlines(self) -> list[RoundComparison]:
        """The changes that the overview leads with."""
        return _headlines(self.comparisons, self.since_first, lambda comparison: comparison.main_row)

    @property
    def headlines_omit_latest(self) -> bool:
        """Whether the last figure in `headlines` is another than that of `latest` for its whole team."""
        latest = self.latest.round if self.latest else None
        return any(last.only_after or last.after.round != latest for last in self.headlines[-1:])

    @property
    def is_live(self) -> bool:
        return any(step.summary.is_open for step in self.results)


@dataclass(frozen=True)
class AgreementTrends:
    questions: list[AgreementTrend]
    withheld: list[int]

    @property
    def worst_first(self) -> list[AgreementTrend]:
        """By their latest figures. Questions that newer rounds didn't ask come last."""

        def rank(trend: AgreementTrend) -> tuple[bool, int, float]:
            assert trend.latest
            last_asked = trend.results[-1].summary.round
            return trend.latest.main.value is None, -last_asked, lowest_first(trend.latest.main)

        return sorted(self.questions, key=rank)

    @property
    def headlines(self) -> list[RoundComparison]:
        """The comparisons whose mean change across questions the overview leads with."""
        steps = {
            (step.after.round, step.against): step
            for trend in self.questions
            for step in trend.comparisons
            if step.across_questions
        }
        spans = (trend.since_first for trend in self.questions)
        longest = max(
            (span for span in spans if span and span.across_questions),
            key=lambda span: (span.after.round, -span.against),
            default=None,
        )
        return _headlines([steps[rounds] for rounds in sorted(steps)], longest, _mean_row)

    @property
    def is_live(self) -> bool:
        return any(trend.is_live for trend in self.questions)


def _mean_row(comparison: RoundComparison) -> FigureChange:
    assert comparison.across_questions
    return comparison.across_questions.row


def _headlines(
    steps: Sequence[RoundComparison],
    since_first: RoundComparison | None,
    row_of: Callable[[RoundComparison], FigureChange],
) -> list[RoundComparison]:
    """The change since the first round, if it has a verdict, after any step that it would hide.

    Such a step is a fall that no rise has followed. Failing that, it is the last step, if that went down or
    the change since the first round has no verdict.
    """
    overall = [since_first] if since_first and row_of(since_first).verdict else []
    tested = [step for step in steps if row_of(step).verdict]
    decided = [step for step in tested if row_of(step).verdict != "inconclusive"]
    if decided and row_of(decided[-1]).verdict == "fell":
        recent = decided[-1]
    elif tested and (not overall or (row_of(tested[-1]).change.value or 0) < 0):
        recent = tested[-1]
    else:
        return overall
    if overall and (recent.after.round, recent.against) == (overall[0].after.round, overall[0].against):
        return overall
    return [recent, *overall]
