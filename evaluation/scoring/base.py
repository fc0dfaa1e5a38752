from typing import Any, ClassVar

from evaluation.scoring.agreement.base import Agreement
from evaluation.scoring.consensus.base import Consensus
from evaluation.scoring.performance.base import Performance


class Scoring:
    """How one type of question is evaluated."""

    agreement: ClassVar[type[Agreement[Any]]]
    """How well do the annotators agree?"""

    consensus: ClassVar[type[Consensus[Any]]]
    """Which value do their labels settle on?"""

    performance: ClassVar[type[Performance]]
    """How close to it does a model come?"""
