from evaluation.scoring.agreement.interval import IntervalAgreement
from evaluation.scoring.base import Scoring
from evaluation.scoring.consensus.votes import Mean
from evaluation.scoring.performance.regression import Regression


class NumericScoring(Scoring):
    agreement = IntervalAgreement
    consensus = Mean
    performance = Regression
