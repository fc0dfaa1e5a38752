from evaluation.scoring.agreement.sets import SetAgreement
from evaluation.scoring.base import Scoring
from evaluation.scoring.consensus.votes import CategoryVote
from evaluation.scoring.performance.sets import MultiLabelClassification


class MultiLabelScoring(Scoring):
    agreement = SetAgreement
    consensus = CategoryVote
    performance = MultiLabelClassification
