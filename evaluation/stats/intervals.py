"""95% intervals for a `Statistic`, by resampling documents. The same data gives the same ends."""

from collections.abc import Iterator

import numpy as np
from scipy.special import stdtrit

from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.estimate import Estimate
from evaluation.stats.ratings import BATCH, batches
from evaluation.stats.statistic import NO_SHARED_DOCUMENTS, Statistic

DRAWS = 2_000
MOST_PATTERNS = 2_000
BOOTSTRAP_GROUPS = 1_000
WIDEST_BOOTSTRAP = 10_000
FEWEST_JACKKNIFE_GROUPS = 32
NO_SPREAD = 1e-12
NO_INTERVAL = "No interval: the documents are too few or too alike to give one. See raw agreement."


def estimate(statistic: Statistic) -> Estimate:
    return estimates(statistic)[0]


def estimates(statistic: Statistic) -> list[Estimate]:
    """Each figure with its interval: by bootstrap if there are pseudo-documents, otherwise by jackknife."""
    values = statistic.values
    undefined = Estimate.undefined(statistic.why_undefined if len(statistic.units) else NO_SHARED_DOCUMENTS)
    if np.isnan(values).all():
        return [undefined] * len(values)
    lows, highs = bootstrap(statistic) if can_bootstrap(statistic) else jackknife(statistic)
    figures = []
    for value, low, high in zip(values, lows, highs, strict=True):
        if np.isnan(value):
            figures.append(undefined)
        elif np.isnan(low):
            figures.append(Estimate(float(value), note=NO_INTERVAL))
        else:
            figures.append(Estimate.within(value, low, high, note=statistic.note))
    return figures


def can_bootstrap(statistic: Statistic) -> bool:
    return len(statistic.pseudo_counts) > 0 and statistic.width <= WIDEST_BOOTSTRAP


def bootstrap(statistic: Statistic) -> tuple[Floats, Floats]:
    """The 2.5% and 97.5% points of a Bayesian bootstrap (Rubin 1981), smoothed by pseudo-documents.

    Documents with the same terms form a pattern, which weighs Gamma(count, 1) in each draw. So does each
    pseudo-document, which keeps a small sample without any disagreement from claiming certainty.
    """
    rows, counts = _patterns(statistic)
    if len(rows) > MOST_PATTERNS:
        statistic = statistic.by_position(statistic.documents).pooled(BOOTSTRAP_GROUPS)
        rows, counts = _patterns(statistic)
    rows = np.r_[rows, len(statistic.units) + np.arange(len(statistic.pseudo_counts))]
    shapes = np.r_[counts, statistic.pseudo_counts]
    weights = np.random.default_rng(0).standard_gamma(shapes[:, None], (len(rows), DRAWS))
    low, high = np.quantile(statistic.draws(weights, rows), [0.025, 0.975], axis=1)
    return low, high


def _patterns(statistic: Statistic) -> tuple[Ints, Ints]:
    """A row of each pattern, and its count. Rows are told apart by a random projection of their terms."""
    rng = np.random.default_rng(0)
    projections = np.sum([term @ rng.random(term.shape[1]) for term in statistic.terms], axis=0)
    _, rows, counts = np.unique(projections[: len(statistic.units)], return_index=True, return_counts=True)
    return rows, counts


def jackknife(statistic: Statistic) -> tuple[Floats, Floats]:
    """The ends of the jackknife's 95% interval, tanh(atanh θ ± t·SE/(1−θ²)).

    SE² = (n−1)/n · Σ(θ₍ᵢ₎ − θ̄)², over the figures without unit i. The transformation is Fisher's, and keeps
    the ends within ±1.
    """
    affordable = affordable_jackknife(statistic)
    if len(statistic.units) > affordable:
        statistic = statistic.by_position(statistic.documents).pooled(affordable)
    values, units = statistic.values, len(statistic.units)
    error = np.sqrt((units - 1) * np.hstack(list(leaving_one_out(statistic))).var(axis=1))
    margin = stdtrit(max(units - 1, 1), 0.975) * np.where(error > NO_SPREAD, error, np.nan)
    inside = np.abs(values) < 1
    centre = np.where(inside, values, 0)
    low, high = (
        np.where(inside, np.tanh(np.arctanh(centre) + step / (1 - centre**2)), values + step)
        for step in (-margin, margin)
    )
    return low, np.minimum(high, 1)


def affordable_jackknife(statistic: Statistic) -> int:
    """The most units that are left out one by one. More are pooled into this many groups."""
    return max(FEWEST_JACKKNIFE_GROUPS, 4 * BATCH // statistic.width)


def leaving_one_out(statistic: Statistic) -> Iterator[Floats]:
    """Figures × units, a batch of units at a time: the figures without that unit."""
    for some in batches(np.full(len(statistic.units), statistic.width)):
        pairs = zip(statistic.totals, statistic.terms, strict=True)
        yield statistic.evaluate([total - term[some].T.toarray() for total, term in pairs])
