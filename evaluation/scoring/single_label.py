from evaluation.scoring.agreement.nominal import NominalAgreement
from evaluation.scoring.base import Scoring
from evaluation.scoring.consensus.votes import Plurality
from evaluation.scoring.performance.classification import Classification


class SingleLabelScoring(Scoring):
    agreement = NominalAgreement
    consensus = Plurality
    performance = Classification
