"""The alternative annotator test of Calderon, Reichart & Dror (2025): can a model replace an annotator?"""

from collections.abc import Callable

import numpy as np
from scipy.special import stdtr

from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.ratings import ratio
from evaluation.stats.significance.multiple_testing import benjamini_yekutieli
from evaluation.stats.significance.results import LEVEL, AltTestResult, AnnotatorResult

FEWEST_ITEMS = 30
ROUNDING = 1e-12


def alt_test(
    annotators: Ints, human: Floats, model: Floats, *, epsilon: float, name_of: Callable[[int], str] = str
) -> AltTestResult | None:
    """Entry i says how close an annotator's label, and the model's, are to the other people's on one item.

    With W_model = [model ≥ human], W_human = [human ≥ model] and d = W_human − W_model, each annotator gets a
    one-sided t-test of mean(d) ≥ ε, corrected after Benjamini & Yekutieli (2001). The model passes if it
    wins against half of them. Annotators with under 30 items are left out; `None` if that is all of them.

    >>> alt_test(np.zeros(30, dtype=int), np.ones(30), np.ones(30), epsilon=0.1).winning_rate
    1.0
    """
    people, person, sizes = np.unique(annotators, return_inverse=True, return_counts=True)
    kept = sizes >= FEWEST_ITEMS
    if not kept.any():
        return None
    leads, sizes = human - model, sizes[kept]
    ahead, behind = (
        np.bincount(person[side], minlength=len(people))[kept]
        for side in (leads > ROUNDING, leads < -ROUNDING)
    )
    adjusted = benjamini_yekutieli(_p_values(ahead, behind, sizes, epsilon))
    columns = people[kept], sizes, (sizes - ahead) / sizes, adjusted
    rows = [
        AnnotatorResult(name_of(who), size, advantage, p, won=p <= LEVEL)
        for who, size, advantage, p in zip(*(column.tolist() for column in columns), strict=True)
    ]
    winning_rate = float(np.mean([row.won for row in rows]))
    return AltTestResult(
        passed=winning_rate >= 0.5,
        winning_rate=winning_rate,
        advantage=float(np.mean([row.advantage for row in rows])),
        annotators=rows,
        left_out=len(people) - len(rows),
    )


def _p_values(ahead: Ints, behind: Ints, sizes: Ints, epsilon: float) -> Floats:
    """Each annotator's t-test, from how often d is 1 and how often it is −1."""
    mean = (ahead - behind) / sizes
    error = np.sqrt((ahead + behind - sizes * mean**2) / (sizes - 1) / sizes)
    return np.where(error > 0, stdtr(sizes - 1, ratio(mean - epsilon, error)), mean >= epsilon)
