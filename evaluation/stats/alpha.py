"""Krippendorff's alpha (Krippendorff 2011, "Computing Krippendorff's Alpha-Reliability").

    α = 1 − (N−1)·Σᵢ dᵢ / Σ_ck n_c·n_k·δ_ck,    dᵢ = Σ_ck nᵢc·nᵢk·δ_ck / (mᵢ−1)

Document i has mᵢ labels, nᵢc of them with value c; n_c and N are their sums over the documents.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array, vstack

from evaluation.stats.arrays import Floats
from evaluation.stats.distances import Distance, midranks
from evaluation.stats.ratings import (
    Ratings,
    coincidences,
    column,
    entry_rows,
    one_hot,
    ratio,
    row_sums,
    with_data,
)
from evaluation.stats.statistic import Statistic, smoothed

NO_VARIATION = "Every answer is the same, so agreement can't be told from chance."
ROUNDING = 1e-10


def _alpha(labels: Floats, observed: Floats, expected: Floats) -> Floats:
    return 1 - ratio((labels - 1) * observed, expected)


def nominal_alpha(ratings: Ratings) -> Statistic:
    """Alpha where any two different values are equally far apart.

    >>> nominal_alpha(Ratings.of([1, 1, 2, 2, 3, 3], [1, 2] * 3, [0, 0, 1, 1, 0, 1], 2)).values.round(3)
    array([0.444])
    """
    counts, pseudo_counts = smoothed(ratings.counts)
    sizes = row_sums(counts)
    disagreement = (sizes**2 - row_sums(counts, counts.data**2)) / (sizes - 1)

    def formula(totals: Floats, observed: Floats) -> Floats:
        labels = totals.sum(axis=0)
        return _alpha(labels, observed, labels**2 - (totals**2).sum(axis=0))

    return Statistic(ratings.documents, (counts, column(disagreement)), formula, NO_VARIATION, pseudo_counts)


def ordinal_alpha(ratings: Ratings) -> Statistic:
    """Alpha with δ = (r_c − r_k)² between midranks, which each resample computes anew.

    >>> ordinal_alpha(Ratings.of([1, 1, 2, 2, 3, 3], [1, 2] * 3, [0, 0, 2, 2, 1, 2], 3)).values.round(3)
    array([0.778])
    """
    counts, pseudo_counts = smoothed(ratings.counts)
    low, high, products = coincidences(counts)
    products.data *= 2 / (row_sums(counts) - 1)[entry_rows(products)]

    def formula(totals: Floats, met: Floats) -> Floats:
        labels = totals.sum(axis=0)
        ranks = midranks(totals) - labels / 2
        observed = (met * (ranks[low] - ranks[high]) ** 2).sum(axis=0)
        return _alpha(labels, observed, 2 * labels * (totals * ranks**2).sum(axis=0))

    return Statistic(ratings.documents, (counts, products), formula, NO_VARIATION, pseudo_counts)


def alpha(ratings: Ratings, distance: Distance) -> Statistic:
    """Alpha for any fixed distance, to be jackknifed.

    Without a document, the expected disagreement loses twice the distance from its labels to all, less the
    distances among them, which that counts twice. So four sums do, however many distinct values there are.

    >>> from evaluation.stats.distances import interval
    >>> ratings = Ratings.of([1, 1, 2, 2], [1, 2, 1, 2], [0, 1, 2, 2], 3)
    >>> alpha(ratings, interval(np.array([1.0, 2.0, 4.5]))).values.round(3)
    array([0.921])
    """
    counts = ratings.counts
    within = row_sums(counts, counts.data * distance(counts))
    to_all = counts @ _to_all(ratings, distance)
    sums = ratings.sizes, within / (ratings.sizes - 1), to_all, within
    terms = tuple(map(column, sums))
    all_to_all, all_within = to_all.sum(), within.sum()

    def formula(labels: Floats, observed: Floats, kept_to_all: Floats, kept_within: Floats) -> Floats:
        expected = 2 * kept_to_all - all_to_all + all_within - kept_within
        return _alpha(labels, observed, np.where(expected > ROUNDING * all_to_all, expected, 0))

    return Statistic(ratings.documents, terms, formula, NO_VARIATION)


def _to_all(ratings: Ratings, distance: Distance) -> Floats:
    """Σ_k n_k·δ_ck for each value c."""
    totals = csr_array(np.bincount(ratings.values, minlength=ratings.distinct).astype(float)[None])
    return with_data(totals, distance(totals)).toarray().ravel()


def alpha_without_each(ratings: Ratings, distance: Distance) -> Floats:
    """For each annotator, alpha among the others, found by taking the annotator's part out of the sums."""
    counts, people = ratings.counts, len(ratings.annotators)
    to_others = distance(counts)
    sizes, within = ratings.sizes[ratings.rows], row_sums(counts, counts.data * to_others)[ratings.rows]
    before = within / (sizes - 1)
    after = np.where(sizes > 2, (within - 2 * ratings.per_label(to_others)) / np.maximum(sizes - 2, 1), 0)
    observed = (before / sizes).sum() - np.bincount(ratings.raters, before - after, people)

    # Of a document with two labels, the other label goes too.
    lost = one_hot(ratings.raters, people).T.tocsr() @ (
        one_hot(ratings.values, ratings.distinct, sizes > 2)
        + one_hot(ratings.rows, counts.shape[0], sizes == 2) @ counts
    )
    to_all = _to_all(ratings, distance)
    all_to_all = to_all[ratings.values].sum()
    expected = all_to_all - 2 * (lost @ to_all) + row_sums(lost, lost.data * distance(lost))
    expected[expected <= ROUNDING * all_to_all] = 0
    return _alpha(len(ratings.rows) - row_sums(lost), observed, expected)


def ordinal_alpha_without_each(ratings: Ratings) -> Floats:
    """As `alpha_without_each`. Each absence moves the ranks, so each needs sums of its own."""
    counts, figures = ratings.counts, []
    for rater in range(len(ratings.annotators)):
        own = np.flatnonzero(ratings.raters == rater)
        rows, values = ratings.rows[own], ratings.values[own]
        sizes = ratings.sizes.copy()
        sizes[rows] -= 1
        kept = sizes > 1
        totals = counts.T @ kept.astype(float) - np.bincount(values, kept[rows], ratings.distinct)
        labels = totals.sum()
        ranks = midranks(totals) - labels / 2
        first, second = counts @ ranks, counts @ ranks**2
        first[rows] -= ranks[values]
        second[rows] -= ranks[values] ** 2
        observed = ((sizes * second - first**2)[kept] / (sizes[kept] - 1)).sum()
        figures.append(_alpha(labels, observed, labels * (totals @ ranks**2)))
    return np.array(figures)


def category_alphas(ratings: Ratings, members: csr_array) -> Statistic:
    """For each category, nominal alpha of "has it" against "hasn't". `members` is values × categories.

    >>> ratings = Ratings.of([1, 1, 2, 2, 3, 3], [1, 2] * 3, [0, 0, 1, 2, 2, 1], 3)
    >>> category_alphas(ratings, csr_array(np.eye(3))).values
    array([ 1.  , -0.25, -0.25])
    """
    both_neither_one = csr_array(np.outer([2.0, 0.0, 1.0], np.ones(members.shape[1])))
    chosen = vstack([ratings.counts @ members, both_neither_one], format="csr")
    sizes = np.r_[ratings.sizes, 2, 2, 2]
    size = sizes[entry_rows(chosen)]
    split = with_data(chosen, chosen.data * (size - chosen.data) / (size - 1))

    def formula(labels: Floats, uses: Floats, observed: Floats) -> Floats:
        return _alpha(labels, observed, uses * (labels - uses))

    why = "The category is in every answer or in none, so agreement can't be told from chance."
    return Statistic(ratings.documents, (column(sizes), chosen, split), formula, why, np.array([0.5, 0.5, 1]))


def specific_agreement(ratings: Ratings, members: csr_array) -> Statistic:
    """For each category, Σᵢ nᵢc(nᵢc−1)/(mᵢ−1) / n_c: the chance that another annotator chose it too.

    For two annotators this is their F1 (Cicchetti & Feinstein 1990).

    >>> specific_agreement(Ratings.of([1, 1, 2, 2], [1, 2] * 2, [0, 0, 0, 1], 2), csr_array(np.eye(2))).values
    array([0.66666667, 0.        ])
    """
    return replace(
        category_alphas(ratings, members),
        formula=lambda _, uses, observed: 1 - ratio(observed, uses),
        why_undefined="Nobody chose the category.",
    )
