"""The results of scoring. They are stored as JSON, and read back by pages that load no statistics."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from annotation.results import Inline, Internal, Omittable, json_property
from evaluation.stats.estimate import Estimate
from evaluation.stats.significance.results import Alternative, AltTestResult, SignificanceResult

MOST_DENSE_CELLS = 300 * 300


@dataclass(frozen=True)
class CategoryScore:
    key: str
    gold: int
    predicted: int
    metrics: dict[str, Estimate]
    """`precision`, `recall`, `f1`, and `fbeta` if a beta was chosen."""


@dataclass(frozen=True)
class CategoryTable:
    title: str
    rows: list[CategoryScore]
    """The categories that are in gold or in the predictions."""


@dataclass(frozen=True)
class ConfusionMatrix:
    """Rows are gold categories, in the question's order. Columns are the same, or a model's clusters."""

    rows: Internal[list[str]]
    columns: list[str | None]
    """The last is null if some documents have no prediction."""
    cells: list[tuple[int, int, int]]
    """(row, column, documents) of the cells that aren't empty."""

    @property
    def row_totals(self) -> Counter[int]:
        totals = Counter[int]()
        for row, _, documents in self.cells:
            totals[row] += documents
        return totals

    @json_property
    def categories(self) -> list[str]:
        """The keys of the rows."""
        return self.rows

    @json_property
    def counts(self) -> Omittable[list[list[int]] | None]:
        """The same as a list for each row. Left out where that would be over 90,000 numbers."""
        if len(self.rows) * len(self.columns) > MOST_DENSE_CELLS:
            return None
        counts = [[0] * len(self.columns) for _ in self.rows]
        for row, column, documents in self.cells:
            counts[row][column] = documents
        return counts


@dataclass(frozen=True)
class Curves:
    """The ROC and precision-recall curves of one category against the rest."""

    key: str
    prevalence: float
    roc: list[tuple[float, float]]
    roc_auc: float
    precision_recall: list[tuple[float, float]]
    average_precision: float
    trapezoid: float
    """The trapezoidal area under the precision-recall curve."""


@dataclass(frozen=True)
class Scorecard:
    """One run's figures against gold. A part that doesn't apply to the question or the run is empty."""

    documents: int
    metrics: dict[str, Estimate]
    tables: list[CategoryTable] = field(default_factory=list)
    confusion: ConfusionMatrix | None = None
    curves: list[Curves] = field(default_factory=list)
    points: list[tuple[float, float]] = field(default_factory=list)
    """(gold, predicted) of all documents, or of a random sample of them."""

    @property
    def categories(self) -> list[CategoryScore]:
        """The rows of the first table, which for spans is that of exact matches."""
        return self.tables[0].rows if self.tables else []


@dataclass(frozen=True)
class ModelScore:
    model: str
    score: Estimate
    """That of its one run, or the mean over its seeds and folds."""
    scores: Sequence[float | None]
    """That of each seed, from the lowest, and fold. Null for folds that a seal hides."""
    deviation: float | None = None
    """The standard deviation of `scores`."""


@dataclass(frozen=True)
class RankedModel(ModelScore):
    rank: int | None = None
    """Null if its score is undefined. Equal scores share a rank."""
    groups: list[str] = field(default_factory=list)
    """The test can't tell two models apart if they share a letter. Empty if the model wasn't tested."""
    gap: Estimate | None = None
    """Its score less the best model's, with an interval that agrees with `p_value`."""
    p_value: float | None = None
    """Against the best model, after Holm's correction for all pairs."""


@dataclass(frozen=True)
class PairTests:
    """The uncorrected figures of a leaderboard's pairs, by the two models' fingerprints."""

    p_values: dict[str, float | None] = field(default_factory=dict)
    rough: list[str] = field(default_factory=list)
    """The pairs whose p is only approximate, as Holm's correction made it 1 in any case."""
    gaps: dict[str, Estimate] = field(default_factory=dict)


@dataclass(frozen=True)
class DifferenceTest:
    """A significance test of one model against another, or against a number."""

    test: str
    """Its name, as a request gives it."""
    reason: str
    """Why this test."""
    alternative: Alternative
    result: Inline[SignificanceResult]
    a: ModelScore
    b: ModelScore | None
    """Null where `a` is tested against a number."""
    beyond_these_documents: SignificanceResult | None = None
    """The z-test, given beside a test over seeds, which holds for these documents only."""
    draws: Internal[list[list[float]]] = field(default_factory=list)
    """With one run each: the two scores on some bootstrap samples."""
    ranks_contradict_mean: Internal[bool] = False
    """Whether Wilcoxon's test favours one model, and the mean difference the other."""

    @json_property
    def significant(self) -> bool:
        """Whether p is below 0.05."""
        return self.result.significant


@dataclass(frozen=True)
class HumanComparison:
    """A model's score against the other annotators, beside the annotators' own."""

    model: str
    score: Estimate
    difference: Estimate
    """Its score less `annotators`."""
    annotators: Estimate
    """Their score on the documents that this model predicts."""
    documents: int
    unpredicted: int
    """How many documents with labels by two annotators it has no prediction for."""
    note: str | None


@dataclass(frozen=True)
class HumanBaseline:
    """The annotators and each model, scored against the vote of the other annotators."""

    score: Estimate
    documents: int = 0
    annotators: int = 0
    models: list[HumanComparison] = field(default_factory=list)

    @property
    def lacks_predictions(self) -> bool:
        return any(row.unpredicted for row in self.models)


@dataclass(frozen=True)
class AltTest:
    """The alt-test of a run, and of the baseline. Both are on the documents that the run predicts."""

    epsilon: float
    documents: int
    model: AltTestResult | None
    """Null if no annotator has 30 of the documents."""
    baseline: AltTestResult | None
    uninformative: bool
    """Whether the baseline passes too."""
    unpredicted: int
    """How many documents with labels by two annotators the run has no prediction for."""
    note: str | None
