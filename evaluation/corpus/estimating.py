"""From a corpus in arrays to the shares and means of its groups."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.utils.functional import cached_property

from evaluation.corpus.answers import DocumentVotes
from evaluation.corpus.loading import crossed
from evaluation.scoring.consensus.results import Votes
from evaluation.scoring.corpus.quantities import Predicted, Quantities
from evaluation.stats import corpus as statistics
from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.corpus import Draws, Strata

MEAN = ""
"""Stands for the mean among the keys of categories."""


class Values:
    """What each of some distinct votes counts for a category or for the mean. Empty ones count nothing."""

    def __init__(self, quantities: Quantities[Any], votes: Iterable[Votes]) -> None:
        self.count = 0
        self._entries = defaultdict[str, dict[int, float]](dict)
        for place, own in enumerate(votes):
            self.count += 1
            for key, share in quantities.shares(own).items() if own else ():
                self._entries[key][place] = share
            if own and quantities.scale:
                self._entries[MEAN][place] = quantities.number(own)

    def __getitem__(self, key: str) -> Floats:
        found = np.zeros(self.count)
        found[list(self._entries[key])] = list(self._entries[key].values())
        return found


class Model:
    """A run's predictions for the corpus."""

    def __init__(self, quantities: Quantities[Any], predicted: Predicted) -> None:
        self.quantities, self.predicted = quantities, predicted

    @cached_property
    def _values(self) -> Values:
        return Values(self.quantities, (((value, 1),) for value in self.predicted.values))

    def values(self, key: str, codes: Ints) -> Floats:
        """What these predictions count for the key: NaN where there is none."""
        return np.append(self._values[key], np.nan)[codes]

    def counts(self, keys: Sequence[str], groups: Ints, count: int) -> dict[str, Floats]:
        """By key and group: the mean of the predictions, or NaN without any."""
        _, first, sizes = np.unique(
            crossed(groups, self.predicted.codes), return_index=True, return_counts=True
        )
        codes = self.predicted.codes[first]
        return {key: _means(groups[first], self.values(key, codes), sizes, count) for key in keys}


@dataclass(frozen=True)
class Corpus:
    """`cells` and the model's predictions have an entry for each document."""

    quantities: Quantities[Any]
    cells: Ints
    model: Model
    """It says which strata are a category's own. It may have no predictions."""
    divides: bool
    """Whether its predictions divide the cells. Not if the sample was drawn by predictions."""
    labelled: Ints
    """The places of the documents that count."""
    codes: Ints
    """For each of those, its place in `verdicts`."""
    verdicts: Sequence[DocumentVotes]

    @cached_property
    def values(self) -> Values:
        return Values(self.quantities, (verdict.votes for verdict in self.verdicts))

    @cached_property
    def asked(self) -> Floats:
        return np.array([verdict.asked for verdict in self.verdicts], dtype=float)[self.codes]

    @cached_property
    def predicted_strata(self) -> Ints:
        return self.quantities.strata(self.model.predicted) * self.divides


class Table:
    """The corpus by group and stratum. A group's figures are from its own labels alone.

    Only where one of its strata has none does the estimate take that stratum's rate in the `whole` corpus.
    """

    def __init__(self, corpus: Corpus, groups: Ints, whole: "Table | None" = None) -> None:
        self.corpus, self.whole, self.count = corpus, whole, int(groups.max()) + 1
        # Documents that are alike in all three are one unit, so that a category costs little.
        alike = groups * (corpus.cells.max() + 1) + corpus.cells
        units = crossed(alike, corpus.model.predicted.codes)
        _, first, self.sizes = np.unique(units, return_index=True, return_counts=True)
        self.groups, self.cells, self.codes = (
            groups[first],
            corpus.cells[first],
            corpus.model.predicted.codes[first],
        )
        self.predicted_strata, self.labelled = corpus.predicted_strata[first], units[corpus.labelled]

    def draws(self, key: str | None) -> list[Draws | None]:
        """For each group, if it has labels: a category's share, the `MEAN` or, for None, the share asked."""
        counts, whole = Counts(self, key), Counts(self.whole or self, key)
        return [counts.draws(group, whole) for group in range(self.count)]


class Counts:
    """Groups × strata, for one figure."""

    def __init__(self, table: Table, key: str | None) -> None:
        self.corpus, self.key, self.of_groups = (corpus := table.corpus), key, table.whole is not None
        self.follows_up = corpus.quantities.question.ask_if is not None
        predictions = corpus.model.values(key or MEAN, table.codes)
        within, kinds = table.predicted_strata, int(corpus.predicted_strata.max()) + 1
        if key and corpus.divides and corpus.quantities.strata_by_category:
            within, kinds = np.nan_to_num(predictions + 1).astype(np.int64), 3
        strata, width = table.cells * kinds + within, (int(table.cells.max()) + 1) * kinds
        places = table.groups * width + strata

        def summed(at: Ints, weights: Floats | Ints | None = None) -> Floats:
            return np.bincount(at, weights, table.count * width).reshape(-1, width).astype(float)

        self.values = corpus.values[key or MEAN][corpus.codes]
        self.groups, self.strata = np.divmod(places[table.labelled], width)
        self.sizes, self.labelled = summed(places, table.sizes), summed(places[table.labelled])
        self.asked = summed(places[table.labelled], corpus.asked)
        self.totals = summed(places[table.labelled], corpus.asked * self.values)
        self.predicted = _means(strata, predictions, table.sizes, width)

    @cached_property
    def rates(self) -> tuple[Floats, Floats]:
        """Of the whole corpus, by stratum: how often the question is asked, and the mean answer."""
        unknown = np.full(len(self.predicted), np.nan)
        asked = Strata.of(self.sizes[0], self.labelled[0]).rates(self.asked[0], unknown)
        strata = Strata.of(self.sizes[0] * asked, self.asked[0])
        return asked, strata.rates(self.totals[0], self.predicted if self.key else unknown)

    def draws(self, group: int, whole: "Counts") -> Draws | None:
        if not (self.labelled if self.key is None else self.asked)[group].any():
            return None
        here, rng = self.sizes[group] > 0, np.random.default_rng([self.of_groups, group])
        strata = Strata.of(self.sizes[group, here], self.labelled[group, here])
        asked, predicted = self.asked[group, here], whole.predicted[here]
        asked_rates, rates = (rate[here] for rate in whole.rates)
        if self.key is None:
            return statistics.share(strata, asked, ~np.isnan(predicted), asked_rates, rng)
        if self.follows_up:
            strata = strata.part(asked, ~np.isnan(predicted), strata.rates(asked, asked_rates), rng)
        if self.key:
            return statistics.share(strata, self.totals[group, here], predicted >= 0.5, rates, rng)
        own, scale = self.groups == group, self.corpus.quantities.scale
        assert scale is not None
        places = (np.cumsum(here) - 1)[self.strata[own]]
        return statistics.mean(strata, places, self.values[own], self.corpus.asked[own], scale, rates, rng)


def _means(places: Ints, values: Floats, sizes: Ints, count: int) -> Floats:
    """The mean in each place of the values that aren't NaN, each of which stands for its size."""
    totals = np.bincount(places, np.nan_to_num(values) * sizes, count)
    documents = np.bincount(places, ~np.isnan(values) * sizes, count)
    return np.where(documents > 0, totals / np.maximum(documents, 1), np.nan)
