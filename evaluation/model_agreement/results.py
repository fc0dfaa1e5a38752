from dataclasses import dataclass

from annotation.results import Internal
from evaluation.scoring.agreement.measures import MEASURES, Measure
from evaluation.scoring.agreement.results import PairAgreement
from evaluation.scoring.performance.results import AltTest
from evaluation.stats.estimate import Estimate
from evaluation.stats.verdicts import Verdict


@dataclass(frozen=True)
class ModelAgreement:
    """A run against the annotators of a round, on the documents where both gave an answer."""

    run: int
    model: str
    documents: int
    abstained: int
    """Labelled documents on which the model gave no answer. Only the alt-test counts them, as losses."""
    unpredicted: int
    """Labelled documents that the run doesn't have."""
    examples: int
    """Labelled documents that are left out, since a language model's prompt had them as examples."""
    retired: int
    """Answers that are left out, since the later of the two revisions lacks their category."""
    measure: str
    """The key of the figure that the next two are, such as `mean_kappa`."""
    with_annotators: Estimate
    """The mean over the model's pairs, each weighted by its documents."""
    among_annotators: Estimate
    """The same mean over the people's pairs, on these documents."""
    disputed: int
    """The documents on which the model differs from any annotator."""
    model_pairs: list[PairAgreement]
    """`a` is the model."""
    stand_in: AltTest
    pair_measure: Internal[str]

    @property
    def mean(self) -> Measure:
        return MEASURES[self.measure]

    @property
    def of_pairs(self) -> Measure:
        return MEASURES[self.pair_measure]


@dataclass(frozen=True)
class RevisionStep:
    revision: int
    run: int
    documents: int
    abstained: int
    with_annotators: Estimate
    change: Estimate | None = None
    """Since the step before, on the documents that both runs answered."""
    p_value: float | None = None
    """Holm-adjusted across the steps."""
    verdict: Verdict | None = None


@dataclass(frozen=True)
class ModelRevisions:
    """One model's runs under successive revisions of the guideline, each against the same labels."""

    steps: list[RevisionStep]


@dataclass(frozen=True)
class ModelDisagreements:
    documents: list[int]
    """Those on which the largest share of the annotators differs from the model come first."""
