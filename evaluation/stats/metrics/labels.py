"""Precision, recall and F-scores, and the metrics of an ordered scale. Definitions follow scikit-learn."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from scipy.sparse import csr_array, vstack

from evaluation.stats.estimate import Estimate
from evaluation.stats.metrics.means import mean_of
from evaluation.stats.metrics.resampling import DRAWS, SEED, Floats, Ints, Units, distinct, table
from evaluation.stats.metrics.tally import Statistic, Tally, evaluate, percentiles, ratio

MOST_PSEUDO_PAIRS = 1_000
NEVER = {"precision": "never predicted", "recall": "never in gold"}


class Smoothed(Tally):
    """Intervals by Rubin's (1981) Bayesian bootstrap, with two pseudo-documents' worth of weight added.

    One is right and one is wrong, so that a small or flawless sample doesn't get an interval of no width.
    They never enter the value.
    """

    pseudo: csr_array
    pseudo_counts: Floats

    def sample(self, model: int, draws: int) -> tuple[Floats, csr_array]:
        units = Units.of(self.patterns, self.rows[[model]])
        counts = np.concatenate([units.counts, self.pseudo_counts])
        weights = np.random.default_rng(SEED).standard_gamma(counts, size=(draws, len(counts)))
        return weights, csr_array(vstack([units.features[0], self.pseudo], format="csr"))


class Counts(Smoothed):
    """Metrics of hits h, predicted items p and gold items g: the features are K of each, in that order.

    Precision is h/p, recall h/g, and F-beta (1+β²)h / (β²g + p) (van Rijsbergen 1979); 0/0 gives 0, with a
    note. Macro averages take the mean over the categories in gold or in any model's predictions, weighted
    averages weigh them by g, and micro averages pool the counts.

    >>> counts = Counts(csr_array([[10.0, 90, 20, 100, 20, 100]]), np.array([[0]]))
    >>> counts.value("macro_precision"), round(counts.value("micro_precision"), 3)
    (0.7, 0.833)
    """

    undefined = "Neither gold nor the predictions have anything marked."

    def __init__(
        self, patterns: csr_array, rows: Ints, *, beta: float | None = None, prefix: str = ""
    ) -> None:
        occurs = (patterns.sum(axis=0) > 0).reshape(3, -1)
        self.categories = np.flatnonzero(occurs.any(axis=0))
        self.prefix = prefix
        self.recall_shares = {"precision": 0.0, "recall": 1.0, "f1": 0.5}
        if beta is not None:
            self.recall_shares["fbeta"] = beta**2 / (1 + beta**2)
        averages: dict[str, Callable[..., Floats]] = {"macro": _macro, "micro": _micro, "weighted": _weighted}
        self.statistics: dict[str, Statistic] = {
            f"{prefix}{average}_{name}": partial(function, recall_share=share)
            for average, function in averages.items()
            for name, share in self.recall_shares.items()
        }
        used = np.arange(occurs.size).reshape(3, -1)[:, self.categories].ravel()
        super().__init__(patterns[:, used], rows, self.statistics)
        size = len(self.categories)
        own = np.arange(size)
        # A pseudo-item for each category: matched, predicted only, and in gold only.
        self.pseudo = table(
            [own, own, own, own + size, own + 2 * size],
            [own, own + size, own + 2 * size, own + size, own + 2 * size],
            (3 * size, 3 * size),
        )
        self.pseudo_counts = np.repeat([1, 0.5, 0.5], size) / max(size, 1)

    def sizes(self, model: int = 0) -> Ints:
        """Hits, predicted and gold items of each of `categories`: 3 × categories."""
        return self.totals(model).reshape(3, -1).astype(np.int64)

    def per_category(self, model: int = 0) -> list[dict[str, Estimate]]:
        """Precision, recall and F-scores of each of `categories`."""
        statistics = {name: partial(_each, recall_share=share) for name, share in self.recall_shares.items()}
        drawn = evaluate(statistics, *self.sample(model, DRAWS))
        rows: list[dict[str, Estimate]] = [{} for _ in self.categories]
        for name, share in self.recall_shares.items():
            values = ratio(*_fraction(self.totals(model), share))[0]
            for row, value, draws in zip(rows, values, drawn[name].T, strict=True):
                if np.isnan(value):
                    row[name] = Estimate(0.0, note=f"Counted as 0: it is {NEVER.get(name, 'never used')}.")
                else:
                    row[name] = percentiles(value, draws, undefined=self.undefined)
        return rows

    def note(self, name: str, model: int) -> str | None:
        average, _, measure = name.removeprefix(self.prefix).partition("_")
        if measure not in NEVER:
            return None
        empty = _fraction(self.totals(model), self.recall_shares[measure])[1][0] == 0
        if (average == "micro" and not empty.all()) or not empty.any():
            return None
        counted = (
            "1 category counts as 0: it is"
            if empty.sum() == 1
            else f"{empty.sum()} categories count as 0: they are"
        )
        return f"{counted} {NEVER[measure]}."


def _fraction(totals: Floats, recall_share: float) -> tuple[Floats, Floats]:
    """F-beta of each category as a fraction. Precision and recall are its two ends, at shares 0 and 1."""
    hits, predicted, gold = np.hsplit(totals, 3)
    return hits, recall_share * gold + (1 - recall_share) * predicted


def _each(totals: Floats, recall_share: float) -> Floats:
    return ratio(*_fraction(totals, recall_share), otherwise=0)


def _macro(totals: Floats, recall_share: float) -> Floats:
    return ratio(_each(totals, recall_share).sum(axis=1), totals.shape[1] // 3)


def _micro(totals: Floats, recall_share: float) -> Floats:
    hits, items = _fraction(totals, recall_share)
    return ratio(hits.sum(axis=1), items.sum(axis=1), otherwise=0 if totals.size else np.nan)


def _weighted(totals: Floats, recall_share: float) -> Floats:
    gold = np.hsplit(totals, 3)[2]
    return ratio(
        (_each(totals, recall_share) * gold).sum(axis=1), gold.sum(axis=1), 0 if totals.size else np.nan
    )


def confusion_cells(gold: Ints, predicted: Ints) -> tuple[Ints, Ints, Ints]:
    """The gold and predicted code of each cell that is in use, and each document's cell under each model."""
    width = int(predicted.max()) + 1
    cells, rows = distinct(gold * width + predicted)
    return cells // width, cells % width, rows


def _pseudo_pairs(size: int) -> tuple[Ints, Ints, Floats]:
    """A count of 1 spread over the agreeing pairs of categories, and 1 over (enough of) the others."""
    shifts = np.arange(min(size, 1 + max(1, MOST_PSEUDO_PAIRS // size)))
    gold, shift = (grid.ravel() for grid in np.meshgrid(np.arange(size), shifts))
    return gold, (gold + shift) % size, np.where(shift == 0, 1, 1 / max(len(shifts) - 1, 1)) / size


class LabelCounts(Counts):
    """`Counts` for one label per document, and balanced accuracy: mean recall over the categories in gold.

    >>> counts = LabelCounts(np.array([0, 0, 0, 1, 1, 2]), np.array([[0, 0, 3, 1, 0, 0]]))
    >>> round(counts.value("macro_f1"), 3), round(counts.value("balanced_accuracy"), 3)
    (0.31, 0.389)
    """

    def __init__(self, gold: Ints, predicted: Ints, *, beta: float | None = None) -> None:
        golds, labels, rows = confusion_cells(gold, predicted)
        super().__init__(
            self._features(golds, labels, int(max(golds.max(), labels.max())) + 1), rows, beta=beta
        )
        in_gold = np.isin(self.categories, golds)
        self.statistics["balanced_accuracy"] = lambda totals: _each(totals, 1)[:, in_gold].mean(axis=1)
        if (size := len(self.categories)) > 1:
            golds, labels, self.pseudo_counts = _pseudo_pairs(size)
            self.pseudo = self._features(golds, labels, size)

    @staticmethod
    def _features(gold: Ints, predicted: Ints, size: int) -> csr_array:
        ones = np.ones(len(gold))
        columns = [gold, predicted + size, gold + 2 * size]
        return table(np.arange(len(gold)), columns, (len(gold), 3 * size), [gold == predicted, ones, ones])


class Steps(Smoothed):
    """Mean absolute error in steps of a declared scale, and Cohen's (1968) quadratically weighted kappa.

    With g the gold and p the predicted step, κ = 1 − E(g−p)² / (Eg² + Ep² − 2·Eg·Ep).

    >>> steps = Steps(np.array([0, 1, 4, 4, 0, 1, 1, 4]), np.array([[0, 4, 4, 1, 1, 1, 0, 4]]), size=5)
    >>> steps.value("mae"), round(steps.value("kappa_quadratic"), 4)
    (1.0, 0.5628)
    """

    undefined = "Gold and the predictions are one and the same point of the scale throughout."

    def __init__(self, gold: Ints, predicted: Ints, *, size: int) -> None:
        golds, labels, rows = confusion_cells(gold, predicted)
        statistics: Mapping[str, Statistic] = {"mae": mean_of(1), "kappa_quadratic": self._kappa}
        super().__init__(self._features(golds, labels), rows, statistics)
        golds, labels, self.pseudo_counts = _pseudo_pairs(size)
        self.pseudo = self._features(golds, labels)

    @staticmethod
    def _features(gold: Ints, predicted: Ints) -> csr_array:
        error = np.abs(gold - predicted)
        columns = [np.ones(len(gold)), error, error**2, gold, predicted, gold**2 + predicted**2]
        return csr_array(np.column_stack(columns))

    @staticmethod
    def _kappa(totals: Floats) -> Floats:
        count, _, squared_error, gold, predicted, squares = totals.T
        return 1 - ratio(count * squared_error, count * squares - 2 * gold * predicted)
