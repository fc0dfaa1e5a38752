"""Ratings from paired comparisons (Bradley & Terry 1952): i beats j with probability sᵢ/(sᵢ + sⱼ).

A rating is 1000 + 400·log₁₀(s), centred on 1000. A tie is half a win for each. Every system also ties once
with a phantom of strength 1, which keeps finite the rating of one that never lost or never won.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.cluster_bootstrap import ClusterBootstrap
from evaluation.stats.estimate import Estimate

CENTRE, POINTS = 1000, 400 / np.log(10)
LONGEST_STEP, PRECISION, MOST_STEPS = 1.5, 1e-8, 200


@dataclass(frozen=True)
class RatedGroup:
    """Systems that comparisons connect, best first. Ratings of different groups can't be compared."""

    systems: list[int]
    ratings: list[Estimate]
    lead: Estimate
    """The first one's rating less the second's."""


def rate(first: Ints, second: Ints, scores: Floats, clusters: Ints) -> list[RatedGroup]:
    """The groups, largest first. In each vote, `first` got 1, ½ or 0 against a different `second`.

    >>> (group,) = rate(np.zeros(5, int), np.ones(5, int), np.ones(5), np.arange(5))
    >>> [round(rating.value, 3) for rating in group.ratings]
    [1239.401, 760.599]
    """
    size = max(first.max(initial=0), second.max(initial=0)) + 1
    met = np.zeros((size, size), bool)
    met[first, second] = True
    _, groups = connected_components(met, directed=False)
    masks = (groups[first] == group for group in np.unique(groups[first]))
    rated = [_rate_connected(first[own], second[own], scores[own], clusters[own]) for own in masks]
    return sorted(rated, key=lambda group: -len(group.systems))


def _rate_connected(first: Ints, second: Ints, scores: Floats, clusters: Ints) -> RatedGroup:
    systems = np.union1d(first, second)
    size, bootstrap = len(systems), ClusterBootstrap(clusters)
    i, j = np.searchsorted(systems, first), np.searchsorted(systems, second)
    tally = bootstrap.tally(i * size + j, scores, size**2) + bootstrap.tally(
        j * size + i, 1 - scores, size**2
    )
    best = _log_strengths(
        tally.sum(axis=1).reshape(1, size, size), np.full((2, 1, size), 0.5), np.zeros(size)
    )
    refits = [
        _log_strengths(
            wins.reshape(-1, size, size), bootstrap.rng.standard_gamma(0.5, (2, len(wins), size)), best[0]
        )
        for wins in bootstrap.totals(tally)
    ]
    (values,), draws = _as_ratings(best), _as_ratings(np.vstack(refits))
    order = np.argsort(-values.round(6), kind="stable")
    one, two = order[:2]
    return RatedGroup(
        systems[order].tolist(),
        [bootstrap.estimate(values[n], draws[:, n]) for n in order],
        bootstrap.estimate(values[one] - values[two], draws[:, one] - draws[:, two]),
    )


def _log_strengths(wins: Floats, phantom: Floats, start: Floats) -> Floats:
    """Fits × systems, by Newton's method.

    `wins` is fits × winners × losers. `phantom` is the wins and the losses against it, each fits × systems.
    """
    games, won = wins + wins.transpose(0, 2, 1), wins.sum(axis=2) + phantom[0]
    with_phantom, diagonal = phantom.sum(axis=0), np.arange(len(start))
    logs, moving = np.tile(start, (len(wins), 1)), np.arange(len(wins))
    for _ in range(MOST_STEPS):
        strengths, against_phantom = np.exp(logs[moving]), expit(logs[moving])
        chances = strengths[:, :, None] / (strengths[:, :, None] + strengths[:, None, :])
        expected, from_phantom = games[moving] * chances, with_phantom[moving] * against_phantom
        curvature = -expected * chances.transpose(0, 2, 1)
        curvature[:, diagonal, diagonal] = from_phantom * expit(-logs[moving]) - curvature.sum(axis=2)
        slope = won[moving] - expected.sum(axis=2) - from_phantom
        step = np.linalg.solve(curvature, slope[..., None])[..., 0]
        longest = np.abs(step).max(axis=1)
        logs[moving] += step / np.maximum(longest / LONGEST_STEP, 1)[:, None]
        if not len(moving := moving[longest > PRECISION]):
            break
    return logs


def _as_ratings(logs: Floats) -> Floats:
    return np.asarray(CENTRE + POINTS * (logs - logs.mean(axis=1, keepdims=True)))
