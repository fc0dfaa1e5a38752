"""The interval of a share."""

from scipy.special import betaincinv

from evaluation.stats.estimate import Estimate


def clopper_pearson(successes: float, trials: float) -> Estimate:
    """k/n with the exact 95% interval of Clopper & Pearson (1934).

    Its ends are the 2.5% point of Beta(k, n−k+1) and the 97.5% point of Beta(k+1, n−k).

    >>> round(clopper_pearson(12, 12).low, 4)
    0.7354
    """
    if not trials:
        return Estimate.undefined("There are no documents to count.")
    failures = trials - successes
    low = betaincinv(successes, failures + 1, 0.025) if successes > 0 else 0
    high = betaincinv(successes + 1, failures, 0.975) if failures > 0 else 1
    return Estimate.within(successes / trials, float(low), float(high))
