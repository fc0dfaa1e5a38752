"""Whether the answers depend on the order of the documents."""

import numpy as np
from numpy.typing import NDArray

from evaluation.stats.arrays import Ints

NEIGHBOURS = 10
STANDARD_ERRORS = 3


def comes_in_runs(annotators: Ints, positions: Ints, codes: NDArray[np.integer]) -> bool:
    """Whether documents that lie close together get the same answer more often than chance allows.

    One answer stands for each document, and is paired with those of the next ten. A pair scores
    `[c = c'] / π_c − 1`, whose mean is 0 in random order. Pairs by one annotator are left out, so that
    someone who gives the same answer over and over makes no run. A code of −1 is no answer.

    >>> annotators, positions = np.arange(40) % 3, np.arange(40)
    >>> [comes_in_runs(annotators, positions, codes) for codes in (positions // 20, positions % 2)]
    [True, False]
    """
    labels = np.flatnonzero(codes >= 0)
    labels = labels[np.argsort(positions[labels], kind="stable")]
    _, starts, sizes = np.unique(positions[labels], return_index=True, return_counts=True)
    chosen = labels[starts + np.arange(len(starts)) % sizes]
    who, answers = annotators[chosen], codes[chosen]
    shares = np.bincount(answers) / max(len(answers), 1)
    scores = np.concatenate(
        [
            ((answers[lag:] == answers[:-lag]) / shares[answers[lag:]] - 1)[who[lag:] != who[:-lag]]
            for lag in range(1, NEIGHBOURS + 1)
        ]
    )
    return bool(scores.sum() > STANDARD_ERRORS * np.sqrt(scores @ scores))
