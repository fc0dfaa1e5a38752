from evaluation.scoring.agreement.spans import SpanAgreement
from evaluation.scoring.base import Scoring
from evaluation.scoring.consensus.votes import SpanVote
from evaluation.scoring.performance.spans import SpanExtraction


class SpansScoring(Scoring):
    agreement = SpanAgreement
    consensus = SpanVote
    performance = SpanExtraction
