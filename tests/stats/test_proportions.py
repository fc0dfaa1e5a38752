import pytest
from scipy.stats import binomtest

from evaluation.stats.proportions import clopper_pearson


@pytest.mark.parametrize(("successes", "trials"), [(0, 1), (1, 1), (12, 12), (0, 40), (7, 19), (999, 1000)])
def test_the_interval_is_scipys_exact_one(successes, trials):
    estimate = clopper_pearson(successes, trials)
    assert estimate.value == successes / trials
    assert (estimate.low, estimate.high) == pytest.approx(binomtest(successes, trials).proportion_ci())


def test_a_share_of_nothing_is_undefined():
    estimate = clopper_pearson(0, 0)
    assert estimate.value is None
    assert estimate.reason
