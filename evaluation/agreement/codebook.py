"""The table of all questions in a round. It is also the API's JSON (see `annotation.results`)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from annotation.question_types import Question
from annotation.results import Inline, Internal, Omittable, SinglePage
from evaluation.agreement.results import LeftOutLabels, LevelAgreement, RoundComparison, RoundSummary
from evaluation.scoring.agreement.measures import Measure
from evaluation.scoring.agreement.results import Figures, MeanChange, lowest_first
from evaluation.stats.estimate import Estimate
from evaluation.stats.verdicts import Verdict


@dataclass(frozen=True)
class MainChange:
    change: Estimate
    """The main figure less that of the other round, among the annotators of both."""
    p_value: float | None
    """Holm-adjusted across questions."""
    verdict: Verdict | None
    common_annotators: int


@dataclass(frozen=True)
class QuestionAgreement:
    question: str
    name: str
    section: str
    documents: int
    """Those with two or more answers."""
    annotators: int
    disputed: int
    headline: str
    """The key of the main figure: `alpha`, or for spans `f1` unless a lead chose another."""
    figures: Inline[Figures]
    """The main figure, and `raw_agreement` without an interval."""
    target: float | None
    """The question's own, or else the project's."""
    below_target: bool | None
    """Null without a target or a figure."""
    since: Inline[MainChange | None]
    levels: Omittable[list[LevelAgreement] | None]
    """Of a tree, from the top down."""
    left_out: LeftOutLabels
    pooled_with: Omittable[list[int] | None]
    """Those of the pooled rounds that asked the question in the same way."""
    measured_on: Omittable[str | None]
    """In a round with suggestions: `blind`, `assisted` or `all`."""
    summary: Internal[RoundSummary]
    comparison: Internal[RoundComparison | None]

    @classmethod
    def of(
        cls, question: Question, summary: RoundSummary, other: RoundComparison | None, target: float | None
    ) -> Self:
        value = summary.main.value
        return cls(
            question=question.key,
            name=question.name,
            section=question.section,
            documents=summary.documents,
            annotators=summary.annotators,
            disputed=summary.disputed,
            headline=summary.headline,
            figures=summary.figures,
            target=target,
            below_target=None if value is None or target is None else value < target,
            since=MainChange(other.change, other.p_value, other.verdict, other.common_annotators)
            if other
            else None,
            levels=summary.levels,
            left_out=summary.left_out,
            pooled_with=summary.pooled_with,
            measured_on=summary.measured_on,
            summary=summary,
            comparison=other,
        )


@dataclass(frozen=True)
class CodebookAgreement(SinglePage):
    round: int
    pooled_with: Omittable[list[int] | None]
    against: int | None
    """The round since which the changes are measured."""
    across_questions: Inline[MeanChange | None]
    results: list[QuestionAgreement]
    """The lowest main figure first, and those without one last."""

    @classmethod
    def of(
        cls,
        questions: Mapping[str, Question],
        summaries: Mapping[str, RoundSummary],
        comparisons: Mapping[str, RoundComparison],
        targets: Mapping[str, float | None],
        pooled_with: list[int],
    ) -> Self:
        rows = [
            QuestionAgreement.of(questions[key], summary, comparisons.get(key), targets.get(key))
            for key, summary in summaries.items()
        ]
        any_one = next(iter(comparisons.values()), None)
        return cls(
            round=rows[0].summary.round,
            pooled_with=pooled_with or None,
            against=any_one.against if any_one else None,
            across_questions=any_one.across_questions if any_one else None,
            results=sorted(rows, key=lambda row: lowest_first(row.summary.main)),
        )

    @property
    def with_figures(self) -> list[QuestionAgreement]:
        return [row for row in self.results if row.summary.main.value is not None]

    @property
    def with_targets(self) -> list[QuestionAgreement]:
        return [row for row in self.results if row.below_target is not None]

    @property
    def below_target(self) -> list[QuestionAgreement]:
        return [row for row in self.results if row.below_target]

    @property
    def measures(self) -> list[Measure]:
        return list(dict.fromkeys(row.summary.measure for row in self.results))

    @property
    def has_shared_documents(self) -> bool:
        return any(row.documents for row in self.results)

    @property
    def has_follow_ups(self) -> bool:
        return any(row.summary.condition for row in self.results)

    @property
    def has_verdicts(self) -> bool:
        return any(row.since and row.since.verdict for row in self.results)

    @property
    def is_live(self) -> bool:
        return any(row.summary.is_open or (row.comparison and row.comparison.is_live) for row in self.results)

    @property
    def comparison(self) -> RoundComparison | None:
        """One that can speak for all: the first with a verdict, or else the first."""
        found = [row.comparison for row in self.results if row.comparison]
        return next((one for one in found if one.verdict), found[0] if found else None)
