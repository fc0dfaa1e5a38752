"""Whether an annotator fails hidden checks more often than the pass mark allows."""

import numpy as np

from evaluation.stats.alerts.evidence import Stretch, cusum, firsts, ordinals, stretches
from evaluation.stats.arrays import Floats, Ints


def failing_checks(
    annotators: Ints, scores: Floats, *, pass_mark: float, planned: int
) -> tuple[Floats, dict[int, Stretch]]:
    """Each check's evidence as a share of its limit, and by annotator the stretch that reaches it.

    A CUSUM of the log likelihood ratio of `p₁ = p₀ / (4 − 3p₀)`, a quarter of the odds, against the pass mark
    p₀. The limit is ln(10·C), for C `planned` checks each, or as many as were done if that is more.

    A score is the share of a document's answers that are right. They make one step together, since errors on
    one document go together. So the number of questions adds no false alarms.

    >>> failing_checks(np.zeros(9, int), np.array([1.0] * 2 + [0] * 7), pass_mark=0.8, planned=20)[1]
    {0: Stretch(first=2, raised=7, last=8)}
    """
    expected = min(max(pass_mark, 0.01), 0.99)  # At 0 or 1 the ratio is undefined.
    failing = expected / (4 - 3 * expected)
    right, wrong = np.log(failing / expected), np.log((1 - failing) / (1 - expected))
    sums, starts = cusum(scores * right + (1 - scores) * wrong, firsts(annotators))
    evidence = sums / np.log(10 * np.maximum(ordinals(annotators), planned))
    return evidence, stretches(annotators, evidence, starts)
