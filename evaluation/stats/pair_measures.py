"""Kappa and alpha between two annotators, for `score_pairs` and `mean_of_pairs`."""

from dataclasses import replace
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from evaluation.stats.alpha import NO_VARIATION, ROUNDING
from evaluation.stats.arrays import Floats
from evaluation.stats.pairing import Cells, PairFigures, PairMeasure, PairSums
from evaluation.stats.ratings import one_hot, ratio
from evaluation.stats.statistic import pseudo_documents


def cohen_kappa(classes: int, weights: Literal["linear", "quadratic"] | None = None) -> PairMeasure:
    """Cohen's κ = 1 − Σ δ·O / Σ δ·E, with E from the pair's own marginals (Cohen 1960, 1968).

    δ is 1 between different classes, or |i−j| or (i−j)² between their places on the declared scale.

    >>> from evaluation.stats.pairing import Ratings, score_pairs
    >>> score_pairs(Ratings.of([1, 1, 2, 2, 3, 3], [1, 2] * 3, [0, 0, 1, 1, 0, 1], 2), cohen_kappa(2)).figure
    array([0.4])
    """
    power = {None: 0, "linear": 1, "quadratic": 2}[weights]

    def sums(cells: Cells) -> PairSums:
        first, second = one_hot(cells.first, classes), one_hot(cells.second, classes)
        pair, place, marginals = cells.per_category(first, second)
        by_pair = one_hot(pair, cells.pairs).T.tocsr()
        steps = np.abs(cells.first - cells.second)

        def chance(n: Floats, a: Floats, b: Floats) -> Floats:
            """Σ_ck a_c·b_k·δ_ck, without a classes × classes matrix."""
            x = place[:, None]
            if weights == "quadratic":
                return np.asarray(
                    n * (by_pair @ ((a + b) * x**2)) - 2 * (by_pair @ (a * x)) * (by_pair @ (b * x))
                )
            if weights == "linear":
                # A gap between neighbouring classes counts for each two labels on different sides of it.
                earlier = (n.cumsum(axis=0) - n)[pair]
                a, b = a.cumsum(axis=0) - earlier, b.cumsum(axis=0) - earlier
                gaps = np.diff(x, axis=0, append=x[-1:])
                return np.asarray(by_pair @ (gaps * (a * (n[pair] - b) + b * (n[pair] - a))))
            return np.asarray(n**2 - by_pair @ (a * b))

        def formula(n: Floats, distance: Floats, a: Floats, b: Floats) -> PairFigures:
            observed, expected = ratio(distance, n), ratio(chance(n, a, b), n**2)
            widest = (classes - 1) ** power
            return PairFigures(1 - ratio(observed, expected), 1 - observed / widest, 1 - expected / widest)

        return PairSums([cells.per_pair((steps > 0) * steps**power), *marginals], formula)

    return PairMeasure(sums, NO_VARIATION, pseudo_documents(classes))


def category_kappas(members: csr_array) -> PairMeasure:
    """For sets, given as values × categories: Cohen's kappa of "has it" against "hasn't", per category."""

    def sums(cells: Cells) -> PairSums:
        first, second = members[cells.first], members[cells.second]
        pair, category, terms = cells.per_category(first, second, csr_array(first.multiply(second)))

        def formula(shared: Floats, a: Floats, b: Floats, both: Floats) -> PairFigures:
            n = shared[pair]
            observed, expected = ratio(a + b - 2 * both, n), ratio(a * (n - b) + b * (n - a), n**2)
            return PairFigures(1 - ratio(observed, expected), 1 - observed, 1 - expected)

        return PairSums(terms, formula, (pair, category))

    return PairMeasure(sums, NO_VARIATION)


def set_kappa(members: csr_array) -> PairMeasure:
    """The mean of a pair's `category_kappas` that are defined.

    >>> from evaluation.stats.pairing import Ratings, score_pairs
    >>> ratings = Ratings.of([1, 1, 2, 2], [1, 2] * 2, [0, 0, 1, 2], 3)
    >>> score_pairs(ratings, set_kappa(csr_array([[0, 0], [1, 0], [1, 1]]))).figure
    array([0.5])
    """
    per_category = category_kappas(members)

    def sums(cells: Cells) -> PairSums:
        parts = per_category.sums(cells)
        assert parts.slots
        by_pair = one_hot(parts.slots[0], cells.pairs).T.tocsr()

        def formula(*totals: Floats) -> PairFigures:
            scores = parts.formula(*totals)
            defined = ~np.isnan(scores.figure)
            count = by_pair @ defined
            return PairFigures(*(ratio(by_pair @ np.where(defined, score, 0), count) for score in scores))

        return PairSums(parts.terms, formula)

    return replace(per_category, sums=sums)


def pair_alpha(numbers: Floats, tolerance: float) -> PairMeasure:
    """Interval alpha of the pair alone. Observed agreement is the share of documents within `tolerance`.

    >>> from evaluation.stats.pairing import Ratings, score_pairs
    >>> ratings = Ratings.of([1, 1, 2, 2], [1, 2] * 2, [0, 1, 2, 2], 3)
    >>> score_pairs(ratings, pair_alpha(np.array([1.0, 2.0, 4.5]), 0)).figure.round(3)
    array([0.921])
    """

    def sums(cells: Cells) -> PairSums:
        x, y = numbers[cells.first], numbers[cells.second]
        origin = np.zeros(cells.pairs)
        origin[cells.pair] = x  # Measured from one of the pair's own numbers, squares lose no precision.
        close = np.abs(x - y) <= tolerance
        x, y = x - origin[cells.pair], y - origin[cells.pair]

        def formula(
            n: Floats, distance: Floats, total: Floats, squares: Floats, agreeing: Floats
        ) -> PairFigures:
            spread = 2 * n * squares - total**2
            figure = 1 - ratio((2 * n - 1) * distance, np.where(spread > ROUNDING * n * squares, spread, 0))
            return PairFigures(figure, ratio(agreeing, n), np.full_like(n, np.nan))

        return PairSums(
            [cells.per_pair(amount) for amount in ((x - y) ** 2, x + y, x**2 + y**2, close)], formula
        )

    return PairMeasure(sums, NO_VARIATION)
