"""Agreement coefficients against worked examples. Digits beyond those printed are from other libraries."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from evaluation.stats import distances
from evaluation.stats.alpha import alpha, nominal_alpha, ordinal_alpha, specific_agreement
from evaluation.stats.icc import icc
from evaluation.stats.intervals import estimate
from evaluation.stats.pair_measures import cohen_kappa
from evaluation.stats.pairing import score_pairs
from evaluation.stats.ratings import Ratings, tally_rows
from evaluation.stats.raw_agreement import equal_shares, fleiss_kappa, gwet_ac1, raw_agreement

_ = None


def exactly(value):
    return pytest.approx(value, abs=1e-9)


def by_annotator(rows, distinct):
    labels = [(d, a, value) for a, row in enumerate(rows) for d, value in enumerate(row) if value is not None]
    return Ratings.of(*zip(*labels, strict=True), distinct)


def from_table(table):
    cells = [cell for cell, count in np.ndenumerate(table) for _ in range(count)]
    return by_annotator(zip(*cells, strict=True), len(table))


def kappa(ratings, weights=None):
    return score_pairs(ratings, cohen_kappa(ratings.distinct, weights))


def specific(ratings):
    return specific_agreement(ratings, csr_array(np.eye(ratings.distinct))).values


def test_glavas_and_keller_2023():
    ratings = from_table([[10, 10, 0], [5, 45, 10], [1, 4, 15]])
    plain = kappa(ratings)
    assert [*plain.observed, *plain.expected, *plain.figure] == exactly([0.7, 0.436, 0.468085106383])
    assert kappa(ratings, "linear").figure == exactly([0.520123839009])
    assert kappa(ratings, "quadratic").figure == exactly([0.592592592593])
    linear = kappa(ratings, "linear")  # Worked out from the table: a step apart is half an agreement.
    assert [*linear.observed, *linear.expected] == exactly([0.845, 0.677])
    assert specific(ratings) == exactly([0.555555555556, 0.756302521008, 0.666666666667])


def test_krippendorff_2011():
    ratings = by_annotator(
        [
            [0, 1, 2, 2, 1, 0, 3, 0, 1, _, _, _],
            [0, 1, 2, 2, 1, 1, 3, 0, 1, 4, _, 2],
            [_, 2, 2, 2, 1, 2, 3, 1, 1, 4, 0, _],
            [0, 1, 2, 2, 1, 3, 3, 0, 1, 4, 0, _],
        ],
        5,
    )
    assert len(ratings.values) == 40
    assert nominal_alpha(ratings).values == exactly([0.743421052632])
    assert ordinal_alpha(ratings).values == exactly([0.815387503755])
    assert alpha(ratings, distances.interval(np.arange(1.0, 6))).values == exactly([0.849107142857])
    assert fleiss_kappa(ratings).values == exactly([0.762483130904])
    assert gwet_ac1(ratings).values == exactly([0.775151708719])
    assert kappa(ratings).documents.tolist() == [9, 8, 9, 9, 10, 10]
    assert kappa(ratings).figure == exactly(
        [0.844827586207, 0.478260869565, 0.85, 0.542372881356, 0.87012987013, 0.615384615385]
    )


def test_the_usual_example_of_fleiss_1971():
    counts = [
        *([0, 0, 0, 0, 14], [0, 2, 6, 4, 2], [0, 0, 3, 5, 6], [0, 3, 9, 2, 0], [2, 2, 8, 1, 1]),
        *([7, 7, 0, 0, 0], [3, 2, 6, 3, 0], [2, 5, 3, 2, 2], [6, 5, 2, 1, 0], [0, 2, 2, 3, 7]),
    ]
    ratings = by_annotator(np.transpose([np.repeat(range(5), row) for row in counts]), 5)
    assert raw_agreement(ratings.documents, equal_shares(ratings.counts)).value == exactly(0.378021978022)
    assert fleiss_kappa(ratings).values == exactly([0.209930704422])
    assert nominal_alpha(ratings).values == exactly([0.215574056533])


def test_shrout_and_fleiss_1979():
    judges = [[9, 6, 8, 7, 10, 6], [2, 1, 4, 1, 5, 2], [5, 3, 6, 2, 6, 4], [8, 2, 8, 6, 9, 7]]
    assert icc(by_annotator(judges, 11), np.arange(11.0)).values == exactly([0.289763779528, 0.620050547599])


def test_the_paradox_in_gwet_2008():
    ratings = from_table([[118, 5], [2, 0]])
    assert [*kappa(ratings).observed, *kappa(ratings).figure] == exactly([0.944, -0.023391812865])
    assert gwet_ac1(ratings).values == exactly([0.940776337609])
    assert specific(ratings) == exactly([0.971193415638, 0])


def test_artstein_and_poesio_2008():
    ratings = from_table([[46, 0, 0], [6, 32, 6], [0, 0, 10]])
    assert [*kappa(ratings).observed, *kappa(ratings).figure] == exactly([0.88, 0.801324503311])
    assert fleiss_kappa(ratings).values == exactly([0.799532241898])  # For two annotators, Scott's pi.
    assert nominal_alpha(ratings).values == exactly([0.800534580688])
    checks_in_the_middle = from_table([[46, 0, 0], [0, 10, 0], [6, 6, 32]])
    assert kappa(checks_in_the_middle, "linear").figure == exactly([0.816326530612])


def test_masi_of_passonneau_2006_as_nltk_computes_it():
    sets = ["a", "b", "c", "ab", "ac", "bc", "abc"]
    rows = [["a", "ab", "bc", "c", "abc"], ["a", "a", "ab", "b", "abc"], ["ab", "ab", _, "c", "ac"]]
    ratings = by_annotator([[value and sets.index(value) for value in row] for row in rows], len(sets))
    members = tally_rows([["abc".index(letter) for letter in value] for value in sets], 3)
    assert alpha(ratings, distances.masi(members)).values == exactly([0.220458553792])


def test_weights_follow_the_declared_scale_where_points_are_unused():
    ratings = by_annotator([[0, 1, 4, 4, 0, 1, 1, 4], [0, 4, 4, 1, 1, 1, 0, 4]], 5)
    assert kappa(ratings, "quadratic").figure == exactly([0.562841530055])


def test_one_class_alone_leaves_only_raw_agreement():
    ratings = from_table([[12, 0], [0, 0]])
    assert np.isnan(kappa(ratings).figure).all()
    for coefficient in (nominal_alpha, ordinal_alpha, fleiss_kappa, gwet_ac1):
        figure = estimate(coefficient(ratings))
        assert (figure.value, "same" in figure.reason) == (None, True)
    raw = raw_agreement(ratings.documents, equal_shares(ratings.counts))
    assert [raw.value, raw.low, raw.high] == exactly([1, 0.735351530603, 1])
