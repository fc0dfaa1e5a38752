"""Precision, recall and F-scores, and the metrics of an ordered scale. Definitions follow scikit-learn."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from scipy.sparse import csr_array, vstack

from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.caching import cached_property
from evaluation.stats.estimate import Estimate
from evaluation.stats.metrics.family import PseudoDocuments, SmoothedFamily, Statistic, evaluate, percentiles
from evaluation.stats.metrics.means import mean_of
from evaluation.stats.metrics.rare import RareCategories
from evaluation.stats.metrics.resampling import Grouping, sparse_table
from evaluation.stats.ratings import ratio, renumber

MOST_PSEUDO_PAIRS = 250
MANY_CATEGORIES = 100
TINY = np.finfo(float).smallest_subnormal
ONE_COUNTS_AS_ZERO = "1 category counts as 0: it is"
NEVER = {"precision": "never predicted", "recall": "never in gold"}


class MatchCounts(SmoothedFamily):
    """Metrics of hits h, predicted items p and gold items g: the features are K of each, in that order.

    Precision is h/p, recall h/g, and F-beta (1+β²)h / (β²g + p) (van Rijsbergen 1979); 0/0 gives 0, with a
    note. Macro averages take the mean over the categories in gold, for every model and resample; weighted
    averages weigh them by g, and micro averages pool the counts.

    >>> counts = MatchCounts(csr_array([[10.0, 90, 20, 100, 20, 100]]), np.array([[0]]))
    >>> counts.value("macro_precision"), round(counts.value("micro_precision"), 3)
    (0.7, 0.833)
    """

    undefined = "Gold has nothing marked."

    def __init__(
        self,
        patterns: csr_array,
        rows: Ints,
        *,
        beta: float | None = None,
        prefix: str = "",
        declared: int = 0,
    ) -> None:
        """For label sets, `declared` is the number of categories: scikit-learn averages all, used or not."""
        occurs = (patterns.sum(axis=0) > 0).reshape(3, -1)
        self.categories = np.flatnonzero(occurs.any(axis=0))
        self.in_gold = occurs[2, self.categories]
        self.prefix, self.declared = prefix, declared
        self.recall_shares = {"precision": 0.0, "recall": 1.0, "f1": 0.5}
        if beta is not None:
            self.recall_shares["fbeta"] = beta**2 / (1 + beta**2)
        averages = {"macro": self._macro, "micro": self._micro, "weighted": self._weighted_by_gold}
        self.definitions = {
            f"{prefix}{average}_{name}": (average, share)
            for average in averages
            for name, share in self.recall_shares.items()
        }
        self.statistics: dict[str, Statistic] = {
            name: partial(averages[average], recall_share=share)
            for name, (average, share) in self.definitions.items()
        }
        used = np.arange(occurs.size).reshape(3, -1)[:, self.categories].ravel()
        super().__init__(patterns[:, used], rows, self.statistics)

    def pseudo_documents(self, models: list[int]) -> PseudoDocuments:
        """An item of each category that is matched, one that is predicted only, and one in gold only."""
        own, size = self._used_by(models), len(self.categories)
        hit, predicted, gold = (
            sparse_table(np.arange(len(own)), own + part * size, (len(own), 3 * size)) for part in range(3)
        )
        matched = hit + predicted + gold
        wrong, corrected = (csr_array(vstack(rows)) for rows in ([predicted, gold], [0 * predicted, matched]))
        return PseudoDocuments(matched, wrong, corrected)

    def rare_in(self, name: str) -> RareCategories | None:
        return self._rare if self.definitions[name][0] == "macro" and self._rare.are_many else None

    def category_scores(self, name: str, model: int) -> Floats:
        return np.asarray(_each(self.totals(model), self.definitions[name][1])[0])

    @cached_property
    def _rare(self) -> RareCategories:
        return RareCategories(self.sizes()[2])

    def sizes(self, model: int = 0) -> Ints:
        """Hits, predicted and gold items of each of `categories`: 3 × categories."""
        return self.totals(model).reshape(3, -1).astype(np.int64)

    def per_category(self, model: int = 0) -> list[dict[str, Estimate]]:
        """Precision, recall and F-scores of each of `categories`."""
        statistics = {name: partial(_each, recall_share=share) for name, share in self.recall_shares.items()}
        weights, [features] = self.sample([model])
        drawn = evaluate(statistics, weights, features)
        rows: list[dict[str, Estimate]] = [{} for _ in self.categories]
        for name, share in self.recall_shares.items():
            values = ratio(*_fraction(self.totals(model), share))[0]
            for row, value, draws in zip(rows, values, drawn[name].T, strict=True):
                if np.isnan(value):
                    row[name] = Estimate(0.0, note=f"Counted as 0: it is {NEVER.get(name, 'never used')}.")
                else:
                    row[name] = percentiles(value, draws, undefined=self.undefined)
        return rows

    def by_group(self, name: str, grouping: Grouping) -> Callable[[Floats], Floats]:
        """A group's averages are over its own gold's categories. Only those with a hit add to them."""
        (average, share), size = self.definitions[name], grouping.size
        cells, width = self.patterns[self.rows[0]].tocoo(), 1 if average == "micro" else len(self.categories)
        part, category = np.divmod(cells.col, max(len(self.categories), 1))
        pairs, rows = renumber(grouping.groups[cells.row] * width + category % max(width, 1))
        hits, items, gold = (
            grouping.table(cells.row, rows, len(pairs), cells.data * np.array(factors)[part])
            for factors in ([1, 0, 0], [0, 1 - share, share], [0, 0, 1])
        )
        owners = sparse_table(pairs // max(width, 1), np.arange(len(pairs)), (size, len(pairs)))
        in_gold, all_gold = owners @ (gold.sum(axis=1) > 0), owners @ gold
        all_items, kept = owners @ items, np.flatnonzero(hits.sum(axis=1))
        hits, items, gold, owners = hits[kept], items[kept], gold[kept], owners[:, kept]
        scale = ratio(1 if average == "macro" else in_gold, in_gold)[:, None]

        def scores(weights: Floats) -> Floats:
            each = _share(hits @ weights, items @ weights)
            if average == "weighted":
                return ratio(owners @ (each * (gold @ weights)), all_gold @ weights, otherwise=0) * scale
            if average == "micro":  # Without gold it is 0 too, as long as something is predicted.
                return np.where(all_items @ weights > 0, owners @ each, 0 * scale)
            return np.asarray((owners @ each) * scale)

        return scores

    @property
    def nearly_linear(self) -> bool:
        return bool(self.in_gold.sum() >= MANY_CATEGORIES)

    def gradient(self, name: str, totals: Floats) -> Floats:
        """Along hits and predicted items only, since no swap of predictions changes gold."""
        (average, share), gold = self.definitions[name], np.hsplit(totals, 3)[2]
        hits, items = _fraction(totals, share)
        if average == "micro":
            weight = np.ones_like(gold)
            hits, items = hits.sum(), items.sum()
        else:
            weight = gold / gold.sum() if average == "weighted" else (gold > 0) / self.in_gold.sum()
        along_hits = ratio(weight, items, otherwise=0)
        along_predicted = -(1 - share) * along_hits * ratio(hits, items, otherwise=0)
        return np.hstack([along_hits, along_predicted, 0 * gold]).ravel()

    def note(self, name: str, model: int) -> str | None:
        average, _, measure = name.removeprefix(self.prefix).partition("_")
        notes = []
        if measure == "precision":
            unpredicted = self.sizes(model)[1] == 0
            zeros = int((unpredicted & self.in_gold).sum())
            if zeros and (average != "micro" or unpredicted.all()):
                counted = f"{zeros} categories count as 0: they are" if zeros > 1 else ONE_COUNTS_AS_ZERO
                notes.append(f"{counted} never predicted.")
            if rare := self.rare_in(name):
                notes.append(
                    f"With {len(rare.places)} rare categories, more documents may give a lower figure."
                )
        averaged, by_default = int(self.in_gold.sum()), self.declared or len(self._used_by([model]))
        if average == "macro" and by_default > averaged and self.value(name, model) > 0:
            notes.append(
                f"This is over the categories in gold. scikit-learn’s default counts {by_default - averaged} "
                f"more as 0, and gives {self.value(name, model) * averaged / by_default:.3f}."
            )
        return " ".join(notes) or None

    def _used_by(self, models: list[int]) -> Ints:
        """The places in `categories` of those that are in gold, or that one of these models predicts."""
        return np.flatnonzero(np.any([self.sizes(model).any(axis=0) for model in models], axis=0))

    def _macro(self, totals: Floats, recall_share: float) -> Floats:
        return ratio(_each(totals, recall_share)[:, self.in_gold].sum(axis=1), self.in_gold.sum())

    def _micro(self, totals: Floats, recall_share: float) -> Floats:
        hits, items = _fraction(totals, recall_share)
        return ratio(hits.sum(axis=1), items.sum(axis=1), otherwise=0 if self.in_gold.any() else np.nan)

    def _weighted_by_gold(self, totals: Floats, recall_share: float) -> Floats:
        gold = np.hsplit(totals, 3)[2] * self.in_gold
        scores = (_each(totals, recall_share) * gold).sum(axis=1)
        return ratio(scores, gold.sum(axis=1), otherwise=0 if self.in_gold.any() else np.nan)


def _fraction(totals: Floats, recall_share: float) -> tuple[Floats, Floats]:
    """F-beta of each category as a fraction. Precision and recall are its two ends, at shares 0 and 1."""
    hits, predicted, gold = np.hsplit(totals, 3)
    items = recall_share * gold
    items += (1 - recall_share) * predicted
    return hits, items


def _each(totals: Floats, recall_share: float) -> Floats:
    return _share(*_fraction(totals, recall_share))


def _share(hits: Floats, items: Floats) -> Floats:
    """hits / items, written over `items`. Without items there are no hits, which gives 0."""
    return np.divide(hits, np.maximum(items, TINY, out=items), out=items)


def confusion_cells(gold: Ints, predicted: Ints) -> tuple[Ints, Ints, Ints]:
    """The gold and predicted code of each cell that is in use, and each document's cell under each model."""
    width = int(predicted.max()) + 1
    cells, rows = renumber(gold * width + predicted)
    return cells // width, cells % width, rows


def _pseudo_pairs(codes: Ints, features: Callable[[Ints, Ints], csr_array]) -> PseudoDocuments:
    """Pseudo-documents in which each category is predicted as itself, and as some of the others."""
    size = len(codes)
    shifts = np.arange(1, min(size, 1 + max(1, MOST_PSEUDO_PAIRS // size)))
    place, shift = (grid.ravel() for grid in np.meshgrid(np.arange(size), shifts))
    gold, predicted = codes[place], codes[(place + shift) % size]
    return PseudoDocuments(features(codes, codes), features(gold, predicted), features(gold, gold))


class LabelCounts(MatchCounts):
    """`MatchCounts` for one label per document, and balanced accuracy, which is macro recall.

    >>> counts = LabelCounts(np.array([0, 0, 0, 1, 1, 2]), np.array([[0, 0, 3, 1, 0, 0]]))
    >>> round(counts.value("macro_f1"), 3), round(counts.value("balanced_accuracy"), 3)
    (0.413, 0.389)
    """

    def __init__(self, gold: Ints, predicted: Ints, *, beta: float | None = None) -> None:
        # Random draws go to the categories from the commonest down. In the question's order, an interval's
        # noise would tell which category of a sealed part is the common one.
        size = int(max(gold.max(), predicted.max())) + 1
        commonest = np.argsort(-np.bincount(gold, minlength=size), kind="stable")
        rank = np.argsort(commonest)
        golds, labels, rows = confusion_cells(rank[gold], rank[predicted])
        super().__init__(self._features(commonest[golds], commonest[labels], size), rows, beta=beta)
        self.definitions["balanced_accuracy"] = self.definitions["macro_recall"]
        self.statistics["balanced_accuracy"] = self.statistics["macro_recall"]

    def pseudo_documents(self, models: list[int]) -> PseudoDocuments:
        own = self._used_by(models)
        if len(own) == 1:
            return super().pseudo_documents(models)
        own = own[np.argsort(-self.sizes(models[0])[2, own], kind="stable")]
        return _pseudo_pairs(own, partial(self._features, size=len(self.categories)))

    @staticmethod
    def _features(gold: Ints, predicted: Ints, size: int) -> csr_array:
        ones = np.ones(len(gold))
        columns = [gold, predicted + size, gold + 2 * size]
        return sparse_table(
            np.arange(len(gold)), columns, (len(gold), 3 * size), [gold == predicted, ones, ones]
        )


class OrdinalMetrics(SmoothedFamily):
    """Mean absolute error in steps of a declared scale, and Cohen's (1968) quadratically weighted kappa.

    With g the gold and p the predicted step, κ = 1 − E(g−p)² / (Eg² + Ep² − 2·Eg·Ep).

    >>> gold, predicted = np.array([0, 1, 4, 4, 0, 1, 1, 4]), np.array([[0, 4, 4, 1, 1, 1, 0, 4]])
    >>> steps = OrdinalMetrics(gold, predicted, size=5)
    >>> steps.value("mae"), round(steps.value("kappa_quadratic"), 4)
    (1.0, 0.5628)
    """

    undefined = "Gold and the predictions are one and the same point of the scale throughout."

    def __init__(self, gold: Ints, predicted: Ints, *, size: int) -> None:
        golds, labels, rows = confusion_cells(gold, predicted)
        statistics: Mapping[str, Statistic] = {"mae": mean_of(1), "kappa_quadratic": self._kappa}
        super().__init__(self._features(golds, labels), rows, statistics)
        self.size = size

    def pseudo_documents(self, models: list[int]) -> PseudoDocuments:
        return _pseudo_pairs(np.arange(self.size), self._features)

    @staticmethod
    def _features(gold: Ints, predicted: Ints) -> csr_array:
        error = np.abs(gold - predicted)
        columns = [np.ones(len(gold)), error, error**2, gold, predicted, gold**2 + predicted**2]
        return csr_array(np.column_stack(columns))

    @staticmethod
    def _kappa(totals: Floats) -> Floats:
        count, _, squared_error, gold, predicted, squares = totals.T
        return 1 - ratio(count * squared_error, count * squares - 2 * gold * predicted)
