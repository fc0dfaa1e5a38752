"""Reports that have more than one table's worth of figures."""

from typing import Any

import pandas as pd

from goldsmith_client.estimates import Estimate
from goldsmith_client.records import Record, estimates_frame


class Agreement(Record):
    """A round's agreement on one question. Each measure, such as `alpha`, is an `Estimate`."""

    round: int
    question: str
    documents: int
    labels: int
    annotators: int
    disputed: int
    headline: str
    """The name of the main measure."""
    pairs: pd.DataFrame
    categories: pd.DataFrame
    confusions: pd.DataFrame
    model_pairs: pd.DataFrame
    """If a `run` was named: the model beside each annotator."""

    def to_frame(self) -> pd.DataFrame:
        """A row for each measure, with its interval."""
        return estimates_frame(self._estimates(), "measure")


class Ranking(Record):
    """Bradley–Terry ratings of the systems whose replies were compared."""

    round: int
    question: str
    votes: int
    ties: int
    systems: pd.DataFrame
    pairs: pd.DataFrame

    def to_frame(self) -> pd.DataFrame:
        """A row for each system, best first."""
        return self.systems.copy()

    def _table(self) -> pd.DataFrame:
        return self.systems.filter(["rank", "name", "rating", "rating_low", "rating_high", "wins", "losses"])


class Comparison(Record):
    """A significance test of one model against another, the baseline or a number."""

    sentence: str
    """The finding, worded for a paper."""
    metric: str
    documents: int
    test: str
    reason: str
    difference: Estimate
    p_value: float | None
    significant: bool
    a: dict[str, Any]
    b: dict[str, Any] | None
