import numpy as np
import pytest
from scipy.stats import t

from evaluation.stats import distances
from evaluation.stats.alpha import alpha, nominal_alpha
from evaluation.stats.changes import differences
from evaluation.stats.estimate import Estimate
from evaluation.stats.intervals import estimate
from evaluation.stats.pair_measures import cohen_kappa
from evaluation.stats.pairing import mean_of_pairs
from evaluation.stats.ratings import Ratings
from evaluation.stats.raw_agreement import raw_agreement
from evaluation.stats.verdicts import documents_needed


def from_table(table, first_document=0):
    cells = np.array([cell for cell, count in np.ndenumerate(table) for _ in range(count)])
    documents = np.arange(len(cells)).repeat(2) + first_document
    return Ratings.of(documents, np.tile([0, 1], len(cells)), cells.ravel(), len(table))


def simulated(documents, classes, annotators=3, seed=0):
    """Each label is the truth with probability 0.8 and otherwise random, so alpha and kappa are 0.64."""
    rng = np.random.default_rng(seed)
    shape = documents, annotators
    truth, noise = rng.integers(classes, size=(documents, 1)), rng.integers(classes, size=shape)
    values = np.where(rng.random(shape) < 0.8, truth, noise)
    return Ratings.of(*np.indices(shape).reshape(2, -1), values.ravel(), classes)


def kappa(ratings):
    return mean_of_pairs(ratings, cohen_kappa(ratings.distinct)).pick([0])


def difference(after, before):
    return differences([(after, before)])[0][0]


def width(figure):
    return figure.high - figure.low


@pytest.mark.parametrize(("yes", "no", "low"), [(5, 5, 0.42), (15, 15, 0.77), (27, 3, 0.47)])
def test_perfect_agreement_on_few_documents_is_not_certain(yes, no, low):
    figure = estimate(kappa(from_table([[yes, 0], [0, no]])))
    assert (figure.value, figure.high) == (1, 1)
    assert figure.low == pytest.approx(low, abs=0.05)


def test_the_bootstrap_is_near_the_large_sample_interval_of_kappa():
    standard_error = np.sqrt(0.8 * 0.2 / 2000) / 0.5
    figure = estimate(kappa(from_table([[800, 200], [200, 800]])))
    assert width(figure) == pytest.approx(2 * 1.96 * standard_error, rel=0.07)


def test_the_bootstrap_leaves_a_fortieth_at_each_end():
    # Six halves, four ones and the pseudo-documents 0 and 1 weigh as a Dirichlet(1, 6, 5).
    exact = np.random.default_rng(1).dirichlet([1, 6, 5], 200_000) @ [0, 0.5, 1]
    figure = raw_agreement(np.arange(10), np.repeat([0.5, 1], [6, 4]))
    assert [(exact < figure.low).mean(), (exact > figure.high).mean()] == pytest.approx(
        [0.025] * 2, abs=0.008
    )


def test_the_jackknife_is_that_of_leaving_each_document_out():
    ratings, distance = simulated(15, 9), distances.interval(np.arange(9.0))
    whole = alpha(ratings, distance).values[0]
    each = [alpha(ratings.where(ratings.rows != n), distance).values[0] for n in range(15)]
    step = t.ppf(0.975, 14) * np.sqrt(14 * np.var(each)) / (1 - whole**2)
    figure = estimate(alpha(ratings, distance))
    assert [figure.low, figure.high] == pytest.approx(np.tanh(np.arctanh(whole) + np.array([-step, step])))


def test_a_jackknife_without_spread_gives_no_interval():
    figure = estimate(alpha(from_table([[9, 0], [0, 9]]), distances.interval(np.arange(2.0))))
    assert (figure.value, figure.low, figure.high) == (1, None, None)
    assert "No interval" in figure.note


@pytest.mark.parametrize(
    ("limit", "statistic"),
    [("intervals.MOST_PATTERNS", nominal_alpha), ("pairing.MOST_LABEL_PAIRS_UNPOOLED", kappa)],
)
def test_pooling_documents_keeps_the_figure_and_about_the_interval(monkeypatch, limit, statistic):
    ratings = simulated(3000, 4)
    exact = estimate(statistic(ratings))
    monkeypatch.setattr(f"evaluation.stats.{limit}", 5)
    pooled = estimate(statistic(ratings))
    assert pooled.value == pytest.approx(exact.value)
    assert pooled.low != exact.low
    assert width(pooled) == pytest.approx(width(exact), rel=0.3)


def test_intervals_cover_the_truth():
    figures = [estimate(nominal_alpha(simulated(40, 3, seed=seed))) for seed in range(100)]
    assert 88 <= sum(figure.low < 0.64 < figure.high for figure in figures) < 100


@pytest.mark.parametrize("statistic", [nominal_alpha, kappa, lambda r: alpha(r, distances.nominal)])
def test_a_rise_is_told_from_noise(statistic):
    before = statistic(from_table([[70, 30], [30, 70]]))
    same, better = (statistic(from_table(table, 200)) for table in ([[72, 28], [28, 72]], [[95, 5], [5, 95]]))
    assert difference(same, before).verdict == "inconclusive"
    assert difference(better, before).verdict == "rose"
    assert difference(before, better).verdict == "fell"


def test_documents_that_both_rounds_have_are_resampled_together():
    before = nominal_alpha(from_table([[70, 30], [30, 70]]))
    again, fresh = (nominal_alpha(from_table([[72, 28], [28, 72]], first)) for first in (0, 200))
    assert width(difference(again, before).estimate) < width(difference(fresh, before).estimate) / 2


def test_a_small_round_can_be_set_against_a_pooled_one(monkeypatch):
    small = kappa(from_table([[70, 30], [30, 70]]))
    monkeypatch.setattr("evaluation.stats.pairing.MOST_LABEL_PAIRS_UNPOOLED", 5)
    change = difference(kappa(from_table([[950, 50], [50, 950]], 200)), small).estimate
    assert change.value == pytest.approx(0.5)
    assert width(change) == pytest.approx(width(estimate(small)), rel=0.35)


def test_halving_the_margin_takes_four_times_the_documents():
    assert documents_needed(Estimate(0.5, 0.25, 0.75), 30, 0.125) == 120
    assert documents_needed(Estimate.undefined("No shared documents."), 0, 0.1) is None


def test_the_p_value_of_a_change_is_near_that_of_the_large_sample_test():
    # Kappa is 0.6 and 0.64, each with the variance 4·p(1−p)/n, where p is raw agreement.
    after, before = (
        kappa(from_table([[820, 180], [180, 820]], 2000)),
        kappa(from_table([[800, 200], [200, 800]])),
    )
    z = 0.04 / np.sqrt(4 * (0.82 * 0.18 + 0.8 * 0.2) / 2000)
    assert difference(after, before).p_value == pytest.approx(2 * t.sf(z, 4000), abs=0.03)


def test_no_draw_across_zero_gives_the_smallest_p_value():
    after, before = kappa(from_table([[99, 1], [1, 99]], 200)), kappa(from_table([[50, 50], [50, 50]]))
    assert difference(after, before).p_value == 2 / 4001


def test_smoothing_never_turns_a_few_perfect_documents_into_a_verdict():
    after, before = kappa(from_table([[5, 0], [0, 5]], 5000)), kappa(from_table([[999, 1], [1, 999]]))
    found = difference(after, before)
    assert (found.estimate.value > 0, found.verdict) == (True, "inconclusive")


@pytest.mark.long
def test_a_small_pilot_and_a_large_round_that_agree_alike_show_no_mean_change():
    """Smoothing lowers each of the pilot's figures a little, which many questions would make significant."""
    rounds = [
        (
            kappa(from_table([[131, 9], [10, 130]], first_document=1000 * question)),
            kappa(from_table([[13, 1], [1, 13]], first_document=1000 * question + 500)),
        )
        for question in range(40)
    ]
    _, mean = differences(rounds)
    _, backwards = differences([pair[::-1] for pair in rounds])
    assert mean.estimate.value == pytest.approx(2 / 280)
    assert mean.verdict == backwards.verdict == "inconclusive"
    assert mean.estimate.low == pytest.approx(-backwards.estimate.high)


def test_a_round_of_one_document_gives_no_verdict_and_stays_out_of_the_mean():
    """Its alpha is 0 if the annotators differ, and otherwise undefined."""
    large = nominal_alpha(from_table([[90, 10], [10, 90]], first_document=100))
    (of_one, alike), mean = differences(
        [(large, nominal_alpha(from_table([[0, 1], [0, 0]]))), (large, large)]
    )
    assert (of_one.verdict, of_one.estimate.low) == (None, None)
    assert of_one.estimate.value == pytest.approx(0.8, abs=0.001)
    assert mean.estimate.value == alike.estimate.value == 0
