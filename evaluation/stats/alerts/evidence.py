"""Evidence that builds up label by label, and the stretches in which it reaches its limit."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evaluation.stats.arrays import Floats, Ints

ROUNDING = 1e-7
USUAL_LENGTH = 300
"""Limits grow after this many labels by one annotator, since more labels are more chances to err."""


@dataclass(frozen=True)
class Stretch:
    """One annotator's labels that raise an alert, as positions among all labels."""

    first: int
    raised: int
    """The first at which the evidence reached its limit."""
    last: int


def firsts(annotators: Ints) -> Ints:
    """For each label, the position of its annotator's first.

    >>> firsts(np.array([4, 4, 7, 7, 7]))
    array([0, 0, 2, 2, 2])
    """
    return np.searchsorted(annotators, annotators)


def ordinals(annotators: Ints) -> Ints:
    """Numbers each annotator's labels from 1."""
    return np.arange(1, len(annotators) + 1) - firsts(annotators)


def length_beyond_usual(annotators: Ints) -> Floats:
    """For an annotator's t-th label, ln(t / `USUAL_LENGTH`), or 0 if that is less."""
    return np.log(np.maximum(ordinals(annotators) / USUAL_LENGTH, 1))


def cusum(steps: Floats, first: Ints) -> tuple[Floats, Ints]:
    """Page's cumulative sum `S = max(0, S + step)` for each annotator, and where each rise from 0 began.

    `first` is from `firsts`. S is the plain sum less its lowest point so far.

    >>> cusum(np.array([1.0, -3, 2, 1, 5]), firsts(np.array([0, 0, 0, 0, 1])))
    (array([1., 0., 2., 3., 5.]), array([0, 2, 2, 2, 4]))
    """
    positions = np.arange(len(steps))
    # At each annotator's start the plain sum drops by all that the one before gained, to a new lowest point.
    gains = np.maximum(steps, 0)
    plain = np.cumsum(steps) - (np.cumsum(gains) - gains)[first]
    sums = plain - np.minimum.accumulate(np.minimum(plain - steps, plain))
    sums[sums < ROUNDING] = 0
    return sums, np.maximum.accumulate(np.where(sums == 0, positions + 1, first))


def first_of_each(annotators: Ints, where: NDArray[np.bool_]) -> dict[int, int]:
    """By annotator, the position of their first label for which `where` holds."""
    found = np.flatnonzero(where)
    who, places = np.unique(annotators[found], return_index=True)
    return dict(zip(who.tolist(), found[places].tolist(), strict=True))


def stretches(annotators: Ints, evidence: Floats, starts: Ints) -> dict[int, Stretch]:
    """By annotator whose evidence has reached 1: from the start of that rise to its last peak.

    That is the highest point since it last came up to 1.

    >>> stretches(np.zeros(6, int), np.array([0, 3, 2, 0, 1, 1.5]), np.array([1, 1, 1, 4, 4, 4]))
    {0: Stretch(first=1, raised=1, last=5)}
    """
    found = {}
    for who, raised in first_of_each(annotators, evidence >= 1).items():
        end = np.searchsorted(annotators, who, side="right")
        rises = np.diff(evidence[raised:end] >= 1, prepend=False) & (evidence[raised:end] >= 1)
        again = raised + int(np.flatnonzero(rises)[-1])
        found[who] = Stretch(int(starts[raised]), raised, again + int(evidence[again:end].argmax()))
    return found
