"""ROC and precision-recall curves, with few enough points to store and draw.

scikit-learn takes seconds to load, so only the jobs that draw curves import it.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from evaluation.stats.metrics.resampling import Floats

Points: TypeAlias = list[tuple[float, float]]

MOST_POINTS = 200


def roc(positive: NDArray[np.bool_], scores: Floats) -> Points:
    """(False-positive rate, true-positive rate), from the highest threshold down.

    >>> roc(np.array([True, False]), np.array([0.9, 0.1]))
    [(0.0, 0.0), (0.0, 1.0), (1.0, 1.0)]
    """
    from sklearn.metrics import roc_curve

    false_positives, true_positives, _ = roc_curve(positive, scores)
    return _thinned(false_positives, true_positives)


def precision_recall(positive: NDArray[np.bool_], scores: Floats) -> tuple[Points, float]:
    """(Recall, precision) from the highest threshold down, and the trapezoidal area under the whole curve.

    That area flatters a constant scorer (Davis & Goadrich 2006): average precision is the one to report.

    >>> precision_recall(np.arange(100) == 0, np.full(100, 0.5))
    ([(0.0, 1.0), (1.0, 0.01)], 0.505)
    """
    from sklearn.metrics import auc, precision_recall_curve

    precision, recall, _ = precision_recall_curve(positive, scores, drop_intermediate=True)
    return _thinned(recall[::-1], precision[::-1]), float(auc(recall, precision))


def _thinned(x: Floats, y: Floats) -> Points:
    """Points evenly spaced along the curve, so that its steep parts keep their shape."""
    points = np.column_stack([x, y])
    if len(points) > MOST_POINTS:
        along = np.cumsum(np.abs(np.diff(points, axis=0, prepend=points[:1])).sum(axis=1))
        points = points[np.unique(along.searchsorted(np.linspace(0, along[-1], MOST_POINTS)))]
    return [(x, y) for x, y in points.round(5).tolist()]
