"""How often each default test finds a difference between two equally good models. It should be 5% or less.

Run with `python -m benchmarks.false_positives [TRIALS]`. It is seeded, so the rates are the same every time.
"""

import sys

import numpy as np
from scipy.special import softmax

from evaluation.stats.metrics.labels import LabelCounts
from evaluation.stats.metrics.means import Accuracy
from evaluation.stats.metrics.numbers import RegressionErrors
from evaluation.stats.metrics.scores import RankingMetrics, label_losses
from evaluation.stats.significance import documents, samples
from evaluation.stats.significance.multiple_testing import holm
from evaluation.stats.significance.permutation import permutation
from evaluation.stats.significance.results import LEVEL

DOCUMENTS = 300
DRAWS = 499


def classifiers(rng, shares, models=2):
    """Gold, and the scores of equally good models that find the same documents hard."""
    gold = rng.choice(len(shares), size=DOCUMENTS, p=shares)
    shared = 2 * np.eye(len(shares))[gold] + rng.normal(size=(DOCUMENTS, len(shares)))
    return gold, softmax(shared + rng.normal(size=(models, *shared.shape)), axis=2)


def one_run_each(rng):
    gold, scores = classifiers(rng, [0.6, 0.3, 0.1])
    labels, ranking = scores.argmax(axis=2), RankingMetrics(gold[:, None] == 1, scores[:, :, 1:2])
    numbers = rng.normal(size=DOCUMENTS)
    errors = RegressionErrors(numbers, numbers + rng.normal(size=(2, DOCUMENTS)))
    yield "Accuracy: McNemar", documents.mcnemar(Accuracy(labels == gold), 0, 1)
    yield "ROC-AUC: DeLong", documents.delong(ranking, 0, 1)
    for title, name, family in (
        ("Macro F1", "macro_f1", LabelCounts(gold, labels)),
        ("Log-loss", "log_loss", label_losses(gold, scores)),
        ("Average precision", "average_precision", ranking),
        ("MSE", "mse", errors),
    ):
        yield f"{title}: permutation", permutation(family, name, 0, 1, draws=DRAWS)


def seeds(rng):
    a, b = rng.normal(0.8, 0.03, size=4), rng.normal(0.8, 0.01, size=10)
    yield "Seeds: Welch", samples.welch(a, b).p_value
    yield "  (Student, not the default)", samples.student(a, b).p_value
    gold, scores = classifiers(rng, [0.6, 0.3, 0.1], models=6)
    right = Accuracy(scores.argmax(axis=2) == gold)
    yield (
        "Seeds against one run: z",
        documents.seeds_and_documents(right, "accuracy", [0, 1, 2, 3, 4], [5]).p_value,
    )


def fold_scores(rng, features, gold, folds):
    """The accuracy on each fold of two nearest-centroid classifiers, which see equally useful features."""
    for test in np.array_split(rng.permutation(DOCUMENTS), folds):
        train = np.setdiff1d(np.arange(DOCUMENTS), test)
        centres = np.array([features[:, train[gold[train] == kind]].mean(axis=1) for kind in (0, 1)])
        labels = ((features[:, test] - centres[:, :, None]) ** 2).sum(axis=3).argmin(axis=0)
        yield (labels == gold[test]).mean(axis=1)


def cross_validation(rng):
    gold = rng.integers(2, size=DOCUMENTS)
    features = 0.3 * gold[:, None] + rng.normal(size=(2, DOCUMENTS, 20))
    repeats = np.array([list(fold_scores(rng, features, gold, 10)) for _ in range(10)])
    for title, (a, b) in (("10 folds", repeats[0].T), ("10 × 10 folds", repeats.reshape(-1, 2).T)):
        yield f"{title}: corrected t", samples.corrected_t(a, b, folds=10).p_value
        yield f"  ({title}: plain t, not the default)", samples.paired_t(a, b).p_value


def five_models(rng):
    gold, scores = classifiers(rng, [0.6, 0.3, 0.1], models=5)
    right = Accuracy(scores.argmax(axis=2) == gold)
    p_values = [documents.mcnemar(right, a, b) for a in range(5) for b in range(a)]
    yield "Any winner of five: Holm", min(holm(p_values))
    yield "  (unadjusted, not the default)", min(p_values)


if __name__ == "__main__":
    trials = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000
    print(f"{trials:,} trials on {DOCUMENTS} documents; chance moves 5% by ±{43 / trials**0.5:.1f} points")
    for design in (one_run_each, seeds, cross_validation, five_models):
        rng = np.random.default_rng(0)
        results = [dict(design(rng)) for _ in range(trials)]
        for name in results[0]:
            print(f"{name:46}{np.mean([result[name] < LEVEL for result in results]):6.1%}")
