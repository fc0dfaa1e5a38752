"""Whether an annotator takes far less time than the others do."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from evaluation.stats.alerts.evidence import Stretch, first_of_each, length_beyond_usual, ordinals
from evaluation.stats.arrays import Floats, Ints

WINDOW = 20
TIMES_FASTER = 6
RECENT = 100
FEWEST_OF_A_KIND = 10


def usual_seconds(annotators: Ints, seconds: Floats, sizes: Ints) -> Floats:
    """For each label, the median of the other annotators' medians, each of their last 100 labels of its kind.

    `sizes` are labels × measures of work, such as the number of answers. Equal rows are of one kind. Where no
    other annotator has ten of a kind, the time is the least that the other kinds imply, supposing that half
    the work takes at least half the time. Without any kind to go by, it is NaN.

    >>> usual_seconds(np.repeat([0, 1, 2], 10), np.repeat([1.0, 4, 8], 10), np.ones((30, 1), int))[::10]
    array([6. , 4.5, 2.5])
    >>> usual_seconds(np.repeat([0, 1], 10), np.repeat([1.0, 8], 10), np.repeat([[1], [4]], 10, axis=0))[::10]
    array([2., 1.])
    """
    people, who = np.unique(annotators, return_inverse=True)
    packed = np.ravel_multi_index(tuple(sizes.T), sizes.max(axis=0, initial=0) + 1)
    _, examples, kind_of = np.unique(packed, return_index=True, return_inverse=True)
    kinds, usual = sizes[examples], np.empty((len(examples), len(people)))
    for kind in range(len(kinds)):
        counts = np.bincount(who[kind_of == kind], minlength=len(people))
        times, ends, medians = seconds[kind_of == kind], np.cumsum(counts), np.full(len(people), np.inf)
        for person in np.flatnonzero(counts >= FEWEST_OF_A_KIND):
            medians[person] = np.median(times[ends[person] - min(counts[person], RECENT) : ends[person]])
        usual[kind] = _median_of_the_others(medians)
    implied = np.full(usual.shape, np.nan)
    for size, known in zip(kinds, usual, strict=True):
        implied = np.fmax(implied, np.minimum(kinds / size, 1).prod(axis=1)[:, None] * known)
    return np.where(np.isnan(usual), implied, usual)[kind_of, who]


def _median_of_the_others(values: Floats) -> Floats:
    """For each value, the median of the other finite ones."""
    order, is_finite = np.argsort(values), np.isfinite(values)
    others, rank = is_finite.sum() - is_finite, np.argsort(order)
    middle = np.stack([(others - 1) // 2, others // 2])
    middle = np.clip(middle + (middle >= rank), 0, len(values) - 1)
    return np.where(others > 0, values[order][middle].mean(axis=0), np.nan)


def rushing(annotators: Ints, shares: Floats) -> tuple[Floats, Floats, dict[int, Stretch]]:
    """At each label, the median of the last 20 and its limit; and by annotator, the stretch that is below it.

    `shares` are the labels' times, each divided by its `usual_seconds`. Before the 20th the median is NaN.
    The limit is 1/6 and, after an annotator's 300th label, `1 / (6 + ln(t/300))` at the t-th.
    """
    medians = np.full(len(shares), np.nan)
    if len(shares) >= WINDOW:
        medians[WINDOW - 1 :] = np.median(sliding_window_view(shares, WINDOW), axis=1)
    medians[ordinals(annotators) < WINDOW] = np.nan
    limits = 1 / (TIMES_FASTER + length_beyond_usual(annotators))
    below = medians < limits
    # The median stays low for a while after the pace has recovered, so only a quick label extends a stretch.
    from_the_end = first_of_each(annotators[::-1], (below & (shares < limits))[::-1])
    last = {who: len(shares) - 1 - place for who, place in from_the_end.items()}
    found = {
        who: Stretch(raised - WINDOW + 1, raised, last.get(who, raised))
        for who, raised in first_of_each(annotators, below).items()
    }
    return medians, limits, found
