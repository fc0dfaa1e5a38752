import numpy as np
import pytest
from scipy.stats import betabinom

from evaluation.stats import corpus
from evaluation.stats.corpus import Strata, mean, more_labels, share


def of(sizes, labelled, hits, own, seed=0):
    sizes, labelled, hits, own = (np.array(one, dtype=float) for one in (sizes, labelled, hits, own))
    return share(Strata.of(sizes, labelled), hits, own > 0, own, np.random.default_rng(seed))


def test_one_stratum_has_the_quantiles_of_a_beta_binomial():
    found = of([1_000], [100], [30], [0]).estimate
    low, high = (30 + betabinom.ppf([0.025, 0.975], 900, 30.5, 70.5)) / 1_000
    assert (found.value, found.low, found.high) == pytest.approx((0.3, low, high), abs=0.005)


def test_labels_that_are_all_alike_leave_one_bound_at_the_end():
    none, every = of([1_000], [50], [0], [0]).estimate, of([1_000], [50], [50], [0]).estimate
    assert none.low == 0
    assert none.high == pytest.approx(0.047, abs=0.006)
    assert every.high == 1
    assert every.low == pytest.approx(0.953, abs=0.006)


def test_an_empty_stratum_takes_its_prediction_and_could_be_anything():
    found = of([900, 100], [90, 0], [0, 0], [0, 1]).estimate
    assert (found.value, found.low) == (0.1, 0)
    assert found.high > 0.1
    assert found.note


def test_a_difference_is_of_the_opposite_bounds():
    a, b = of([1_000], [50], [50], [0]), of([1_000], [50], [0], [0], seed=1)
    assert (a - b).estimate.high == 1
    assert (b - a).estimate.low == -1
    assert (a - b).estimate.low == pytest.approx(0.93, abs=0.01)


@pytest.mark.parametrize(("categories", "labels"), [(15, 50), (100, 200)])
def test_a_common_category_that_the_model_scatters_over_many_is_covered(monkeypatch, categories, labels):
    monkeypatch.setattr(corpus, "DRAWS", 400)
    rng = np.random.default_rng(0)
    has = rng.random(10_000) < 0.7
    predicted = np.where(has & (rng.random(10_000) < 0.6), 0, rng.integers(categories, size=10_000))
    covered = 0
    for _ in range(100):
        drawn = rng.choice(10_000, labels, replace=False)
        labelled, hits = (np.bincount(predicted[drawn], one, categories) for one in (None, has[drawn]))
        found = of(np.bincount(predicted), labelled, hits, np.eye(categories)[0]).estimate
        covered += found.low <= has.mean() <= found.high
    assert covered >= 88


@pytest.mark.parametrize("missed", [0, 12])
def test_joining_strata_without_a_hit_hardly_moves_the_interval(monkeypatch, missed):
    sizes = np.geomspace(50, 5_000, 30).round()
    arguments = sizes, (sizes / 60).round(), np.eye(30)[25] * 30 + np.eye(30)[29] * missed, np.eye(30)[25]
    joined = of(*arguments).estimate
    monkeypatch.setattr(corpus, "MOST_STRATA_WITHOUT", 100)
    apart = of(*arguments).estimate
    assert (joined.value, joined.low, joined.high) == pytest.approx(
        (apart.value, apart.low, apart.high), abs=0.002
    )


@pytest.mark.parametrize("digits", [0, 6])
def test_a_mean_of_many_labels_has_the_textbook_interval(digits):
    rng = np.random.default_rng(0)
    places = np.repeat([0, 1], [400, 600])
    values = rng.normal(40 + 20 * places, 10).round(digits)
    sizes, labelled = np.array([9_000.0, 1_000]), np.array([400.0, 600])
    found = mean(Strata.of(sizes, labelled), places, values, np.ones(1_000), (0, 100), sizes, rng).estimate
    means, variances = (np.array([f(values[places == h]) for h in (0, 1)]) for f in (np.mean, np.var))
    weights = sizes / sizes.sum()
    margin = 1.96 * np.sqrt(weights**2 @ (variances / labelled * (1 - labelled / sizes)))
    assert found.value == pytest.approx(weights @ means)
    assert (found.high - found.low) / 2 == pytest.approx(margin, rel=0.08)


def test_more_labels_never_exceed_the_corpus():
    assert (more_labels(0.1, 1e-9, 50, 400), more_labels(0.1, 0.2, 50, 400)) == (350, 0)
