"""How often the 95% interval of a macro average holds the model's true score, where many categories are rare.

Run with `python -m benchmarks.scoring_coverage [SAMPLES]`. The categories' shares fall as 1, ½, ⅓ and so on.
The model knows 80% of the answers, and guesses the rest: by those shares, or evenly.
"""

import sys
from itertools import product

import numpy as np

from benchmarks.corpus_coverage import falling
from evaluation.stats.metrics.labels import LabelCounts

KNOWN = 0.8
DESIGNS = (5, 200), (20, 200), (128, 500), (128, 3_000), (500, 3_000)
"""Categories and documents."""
NAMES = "macro_f1", "macro_recall", "macro_precision"


def coverage(shares, guesses, documents, samples):
    rng, covered = np.random.default_rng(0), np.zeros(len(NAMES))
    hits, predicted = shares * (KNOWN + (1 - KNOWN) * guesses), KNOWN * shares + (1 - KNOWN) * guesses
    truths = 2 * hits / (predicted + shares), hits / shares, hits / predicted
    for _ in range(samples):
        gold, guessed = (rng.choice(len(shares), documents, p=chances) for chances in (shares, guesses))
        found = LabelCounts(gold, np.where(rng.random(documents) < KNOWN, gold, guessed)[None]).estimates(
            *NAMES
        )
        for place, (name, truth) in enumerate(zip(NAMES, truths, strict=True)):
            covered[place] += found[name].low <= truth[np.unique(gold)].mean() <= found[name].high
    return covered / samples


def main(samples):
    print("| Categories | Documents | Guesses |", *(f"{name} |" for name in NAMES))
    for (categories, documents), evenly in product(DESIGNS, (False, True)):
        shares = falling(categories)
        cells = coverage(
            shares, np.full(categories, 1 / categories) if evenly else shares, documents, samples
        )
        print(f"| {categories} | {documents:,} | {'Even' if evenly else 'By share'} |", end=" ")
        print(*(f"{cell:.0%} |" for cell in cells), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
