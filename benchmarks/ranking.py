"""The coverage of the ranking's intervals, and its speed: `python -m benchmarks.ranking`."""

import sys
import time

import numpy as np
from scipy.special import expit

from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.bradley_terry import CENTRE, POINTS, rate
from evaluation.stats.cluster_bootstrap import clustered_share

rng = np.random.default_rng(0)


def simulate(strengths: Floats, documents: int, votes: int) -> tuple[Ints, Ints, Floats, Ints]:
    """On half the documents everyone repeats one vote, as people do where one reply is plainly better."""
    first = rng.integers(len(strengths), size=documents)
    second = (first + rng.integers(1, len(strengths), size=documents)) % len(strengths)
    won = rng.random((documents, votes)) < expit(strengths[first] - strengths[second])[:, None]
    won[::2] = won[::2, :1]
    of_vote = np.repeat(np.arange(documents), votes)
    return first[of_vote], second[of_vote], won.ravel().astype(float), of_vote


def coverage(documents: int, studies: int) -> None:
    strengths, ratings, shares = np.linspace(-0.8, 0.8, 6), [], []
    for _ in range(studies):
        first, second, scores, clusters = simulate(strengths, documents, 3)
        group = rate(first, second, scores, clusters)[0]
        truth = CENTRE + POINTS * (strengths[group.systems] - strengths[group.systems].mean())
        ratings += [
            (one.low or 0) <= true <= (one.high or 0) for one, true in zip(group.ratings, truth, strict=True)
        ]
        share = clustered_share(scores == 1, clusters)
        shares.append((share.low or 0) <= 0.5 <= (share.high or 0))
    print(f"{documents} pairs: ratings covered {np.mean(ratings):.1%}, a bias {np.mean(shares):.1%}")


def coverage_over_prompts(prompts: int, studies: int) -> None:
    """Twelve equal systems, all of whose pairs get one vote. Each reply has a merit of its own."""
    first, second = np.tile(np.triu_indices(12, 1), prompts)
    prompt = np.repeat(np.arange(prompts), len(first) // prompts)
    covered: dict[str, list[bool]] = {"whole prompts": [], "single pairs": []}
    for _ in range(studies):
        merits = rng.normal(size=(prompts, 12))
        scores = 1.0 * (rng.random(len(first)) < expit(merits[prompt, first] - merits[prompt, second]))
        for found, clusters in zip(covered.values(), (prompt, np.arange(len(first))), strict=True):
            ratings = rate(first, second, scores, clusters)[0].ratings
            found += [(one.low or 0) <= CENTRE <= (one.high or 0) for one in ratings]
    print(f"{prompts} prompts:", ", ".join(f"{unit} {np.mean(found):.1%}" for unit, found in covered.items()))


def speed(systems: int, documents: int) -> None:
    votes = simulate(np.linspace(-1, 1, systems), documents, 4)
    start = time.process_time()
    rate(*votes)
    print(f"{systems} systems, {4 * documents:,} votes: {time.process_time() - start:.2f} s of CPU")


if __name__ == "__main__":
    studies = int(sys.argv[1]) if sys.argv[1:] else 300
    for documents in (30, 90, 300):
        coverage(documents, studies)
    for prompts in (5, 30):
        coverage_over_prompts(prompts, studies)
    speed(12, 2_500)
    speed(60, 2_500)
    speed(60, 250_000)
