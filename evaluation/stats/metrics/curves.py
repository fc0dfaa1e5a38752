"""ROC and precision-recall curves, with few enough points to store and draw.

They equal those of scikit-learn, which takes longer to load than a large run takes to score.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from evaluation.stats.arrays import Floats

Points: TypeAlias = list[tuple[float, float]]

MOST_POINTS = 200


def roc(positive: NDArray[np.bool_], scores: Floats) -> Points:
    """(False-positive rate, true-positive rate), from the highest threshold down.

    >>> roc(np.array([True, False]), np.array([0.9, 0.1]))
    [(0.0, 0.0), (0.0, 1.0), (1.0, 1.0)]
    """
    hits, taken = _above_each_threshold(positive, scores)
    return _thinned(np.append(0, (taken - hits) / (taken - hits)[-1]), np.append(0, hits / hits[-1]))


def precision_recall(positive: NDArray[np.bool_], scores: Floats) -> tuple[Points, float]:
    """(Recall, precision) from the highest threshold down, and the trapezoidal area under the whole curve.

    That area flatters a constant scorer (Davis & Goadrich 2006): average precision is the one to report.

    >>> precision_recall(np.arange(100) == 0, np.full(100, 0.5))
    ([(0.0, 1.0), (1.0, 0.01)], 0.505)
    """
    hits, taken = _above_each_threshold(positive, scores)
    recall, precision = np.append(0, hits / hits[-1]), np.append(1, hits / taken)
    return _thinned(recall, precision), float(np.trapezoid(precision, recall))


def _above_each_threshold(positive: NDArray[np.bool_], scores: Floats) -> tuple[Floats, Floats]:
    """How many positives, and how many documents, have at least each score, from the highest down."""
    level = np.unique(-scores, return_inverse=True)[1]
    return np.cumsum(np.bincount(level, weights=positive)), np.cumsum(np.bincount(level), dtype=float)


def _thinned(x: Floats, y: Floats) -> Points:
    """Points evenly spaced along the curve, so that its steep parts keep their shape."""
    points = np.column_stack([x, y])
    if len(points) > MOST_POINTS:
        along = np.cumsum(np.abs(np.diff(points, axis=0, prepend=points[:1])).sum(axis=1))
        points = points[np.unique(along.searchsorted(np.linspace(0, along[-1], MOST_POINTS)))]
    return [(x, y) for x, y in points.round(5).tolist()]
