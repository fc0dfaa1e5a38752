"""How often a corpus estimate's 95% interval holds the truth, on simulated corpora and models.

Run with `python -m benchmarks.corpus_coverage [SAMPLES]`. Each cell is of that many samples (400), for one
number of labels and one share of documents on which the model doesn't guess.
"""

import sys
from itertools import product

import numpy as np

from evaluation.stats.corpus import Strata, mean, share

DOCUMENTS = 10_000
SIZES, ACCURACIES = (50, 200), (0.6, 0.9)


def falling(categories):
    """Shares in proportion to 1, ½, ⅓ and so on."""
    shares = 1 / np.arange(1, categories + 1)
    return shares / shares.sum()


def simulated(rng, shares, accuracy):
    """True categories, and a model that otherwise guesses evenly."""
    truth = rng.choice(len(shares), DOCUMENTS, p=shares)
    return truth, np.where(rng.random(DOCUMENTS) < accuracy, truth, rng.integers(len(shares), size=DOCUMENTS))


def counted(strata, drawn):
    sizes = np.bincount(strata).astype(float)
    return Strata.of(sizes, np.bincount(strata[drawn], minlength=len(sizes)).astype(float))


def share_of(rng, has, strata, category, drawn):
    counts = counted(strata, drawn)
    own = np.arange(len(counts.sizes)) == category
    return share(counts, np.bincount(strata[drawn], has[drawn], len(own)), own, own * 1.0, rng)


def at_random(rng, strata, size):
    return rng.choice(len(strata), size, replace=False)


def by_prediction(rng, strata, size):
    kinds = np.unique(strata)
    return np.concatenate([rng.permutation(np.flatnonzero(strata == h))[: size // len(kinds)] for h in kinds])


def category(shares, which, draw=at_random, with_model=True):
    def corpus(rng, accuracy):
        truth, predicted = simulated(rng, shares, accuracy)
        strata, has = predicted * with_model, truth == which
        return has.mean(), lambda size: share_of(rng, has, strata, which, draw(rng, strata, size))

    return corpus


def difference(rng, accuracy):
    """The model is better in one group than in the other."""
    groups = [simulated(rng, [0.7, 0.3], accuracy), simulated(rng, [0.5, 0.5], 0.95)]

    def estimate(size):
        a, b = (share_of(rng, truth == 1, said, 1, at_random(rng, said, size // 2)) for truth, said in groups)
        return a - b

    return groups[0][0].mean() - groups[1][0].mean(), estimate


def follow_up(rng, accuracy):
    """It is asked of 40%, and the model has a stratum for those of which it isn't."""
    truth, strata = simulated(rng, [0.6, 0.1, 0.3], accuracy)
    kinds, unknown = np.arange(3), np.full(3, np.nan)

    def estimate(size):
        drawn = at_random(rng, strata, size)
        asked, hits = (np.bincount(strata[drawn], one[drawn], 3) for one in (truth > 0, truth == 1))
        counts = counted(strata, drawn)
        part = counts.part(asked, kinds > 0, counts.rates(asked, unknown), rng)
        return share(part, hits, kinds == 1, np.array([np.nan, 1, 0]), rng)

    return (truth == 1).sum() / (truth > 0).sum(), estimate


def scale(shares):
    def corpus(rng, accuracy):
        truth, strata = simulated(rng, shares, accuracy)
        ends, unknown = (0, len(shares) - 1), np.full(len(shares), np.nan)

        def estimate(size):
            drawn = at_random(rng, strata, size)
            counts = counted(strata, drawn)
            return mean(counts, strata[drawn], truth[drawn] * 1.0, np.ones(size), ends, unknown, rng)

        return truth.mean(), estimate

    return corpus


CASES = {
    "Half and half": category([0.5, 0.5], 1),
    "Half and half, without a model": category([0.5, 0.5], 1, with_model=False),
    "A share of 2%": category([0.98, 0.02], 1),
    "A share of 2%, drawn by predictions": category([0.98, 0.02], 1, by_prediction),
    "The commonest of 15 categories": category(falling(15), 0),
    "The commonest of 200": category(falling(200), 0),
    "A share of 70%, beside 14 other categories": category([0.7, *[0.3 / 14] * 14], 0),
    "The eighth of 15": category(falling(15), 7),
    "The difference between two groups": difference,
    "A follow-up's share": follow_up,
    "The mean of an even scale": scale([0.1, 0.2, 0.4, 0.2, 0.1]),
    "The mean of a skewed scale": scale([0.9, 0.04, 0.03, 0.02, 0.01]),
}


def main(samples):
    print("| |", *(f"{size} labels, {accuracy:.0%} |" for size, accuracy in product(SIZES, ACCURACIES)))
    for name, corpus in CASES.items():
        cells = []
        for seed, (size, accuracy) in enumerate(product(SIZES, ACCURACIES)):
            truth, estimate = corpus(np.random.default_rng(seed), accuracy)
            intervals = (estimate(size).estimate for _ in range(samples))
            cells.append(np.mean([one.low <= truth <= one.high for one in intervals]))
        print(f"| {name} |", *(f"{cell:.0%} |" for cell in cells), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 400)
