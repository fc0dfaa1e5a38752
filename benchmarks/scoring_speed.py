"""Times the scoring of models, beside scipy's resampling with scikit-learn's `f1_score`.

Run with `python -m benchmarks.scoring_speed`. Times are CPU seconds, the best of three (scipy's of one).
"""

import time

import numpy as np
from scipy import special, stats
from sklearn.metrics import f1_score

from annotation.question_types import parse_question
from evaluation.scoring.performance.classification import Classification
from evaluation.scoring.performance.predictions import Predictions
from evaluation.stats.metrics.labels import LabelCounts
from evaluation.stats.significance.permutation import permutation

DOCUMENTS = 100_000
DRAWS = 1_000
rng = np.random.default_rng(0)


def seconds(work, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def noisy(gold, categories):
    return np.where(rng.random(len(gold)) < 0.75, gold, rng.integers(categories, size=len(gold)))


def macro_f1(gold, predicted):
    return f1_score(gold, predicted, average="macro")


def beside_scipy():
    gold = rng.integers(10, size=DOCUMENTS)
    a, b = noisy(gold, 10), noisy(gold, 10)
    options = {"n_resamples": DRAWS, "vectorized": False, "batch": 50}
    tasks = {
        "Macro-F1 bootstrap": (
            lambda: LabelCounts(gold, a[None]).estimates("macro_f1", draws=DRAWS),
            lambda: stats.bootstrap((gold, a), macro_f1, paired=True, method="percentile", **options),
        ),
        "Macro-F1 permutation test": (
            lambda: permutation(LabelCounts(gold, np.array([a, b])), "macro_f1", 0, 1, draws=DRAWS),
            lambda: stats.permutation_test(
                (a, b),
                lambda a, b: macro_f1(gold, a) - macro_f1(gold, b),
                permutation_type="samples",
                **options,
            ),
        ),
    }
    print(f"{DOCUMENTS:,} documents, 10 categories, {DRAWS:,} draws")
    for name, (ours, theirs) in tasks.items():
        own, other = seconds(ours), seconds(theirs, repeats=1)
        print(f"  {name:28}{own:7.3f} s   scipy {other:5.1f} s   {other / own:5.0f} times faster")


def whole_scorecard(categories, with_scores):
    keys = [str(number) for number in range(categories)]
    performance = Classification(parse_question({"key": "q", "type": "single_label", "categories": keys}))
    gold = rng.integers(categories, size=DOCUMENTS)
    predicted, scores = noisy(gold, categories), None
    if with_scores:
        logits = 2 * np.eye(categories)[gold] + rng.normal(size=(DOCUMENTS, categories))
        predicted, scores = logits.argmax(axis=1), special.softmax(logits, axis=1)
    truth, run = gold.astype(str).tolist(), Predictions(predicted.astype(str).tolist(), scores)
    name = f"{categories:,} categories, with scores" if with_scores else f"{categories:,} categories"
    print(f"  {name:28}{seconds(lambda: performance.scorecard(truth, run)):7.3f} s")


if __name__ == "__main__":
    print(f"A whole scorecard on {DOCUMENTS:,} predictions, with intervals")
    for case in ((10, False), (2, True), (10, True), (2_000, False)):
        whole_scorecard(*case)
    beside_scipy()
