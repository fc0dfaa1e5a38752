"""From the values of a question to statistics. Each type has a module here, named after it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from annotation.question_types import Question

if TYPE_CHECKING:
    from evaluation.scoring.base import Scoring
    from evaluation.scoring.consensus.base import Consensus


def scoring_for(question: Question) -> "type[Scoring]":
    """Imported on first use, since the statistics bring scipy and scikit-learn with them."""
    module = import_module(f"{__name__}.{question.type}")
    scoring: type[Scoring] = getattr(module, f"{type(question).__name__}Scoring")
    return scoring


def consensus_for(question: Question) -> "Consensus[Any]":
    return scoring_for(question).consensus(question)
