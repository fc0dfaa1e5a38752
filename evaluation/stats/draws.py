"""Bootstrap draws of several statistics at once, in which a document has one weight for all of them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtri, stdtrit

from evaluation.stats import intervals
from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.ratings import batches
from evaluation.stats.statistic import Statistic

TEST_DRAWS = 4_000


def joint_draws(statistics: Sequence[Statistic]) -> Iterator[Floats]:
    """Each statistic's figures × draws. Pseudo-documents get weights of their own in each statistic."""
    groups = min(filter(None, map(_groups_needed, statistics)), default=None)
    documents = np.unique(np.concatenate([statistic.documents for statistic in statistics]))
    statistics = [statistic.by_position(documents) for statistic in statistics]
    if not groups and len(documents) > intervals.MOST_PATTERNS:
        groups = intervals.BOOTSTRAP_GROUPS
    if groups:
        statistics = [statistic.pooled(groups) for statistic in statistics]
    rng = np.random.default_rng(0)
    units = np.unique(np.concatenate([statistic.units for statistic in statistics]))
    weights = rng.standard_exponential((len(units), TEST_DRAWS))
    drawn: dict[tuple[bytes, int], Floats] = {}
    for n, given in enumerate(statistics):
        statistic = given if intervals.can_bootstrap(given) else _linearised(given)
        # Gamma weights are slow to draw. Shifted by some draws, they are independent within every draw.
        key = statistic.pseudo_counts.tobytes(), n % 2
        if key not in drawn:
            drawn[key] = pseudo_weights(rng, statistic.pseudo_counts)
        pseudo = np.roll(drawn[key], n // 2, axis=1)
        yield _evaluate(statistic, np.searchsorted(units, statistic.units), weights, pseudo)


def _evaluate(statistic: Statistic, rows: Ints, weights: Floats, pseudo: Floats) -> Floats:
    """Figures × draws, where the statistic's units have these ascending `rows` of `weights`."""
    terms = np.vstack([term.toarray().T for term in statistic.terms])
    # Spreading the terms out over a run of rows is far cheaper than gathering the rows' weights.
    first, last = (rows[0], rows[-1]) if len(rows) else (0, -1)
    spread = np.zeros((len(terms), last + 1 - first))
    spread[:, rows - first] = terms[:, : len(rows)]
    ends = np.cumsum([term.shape[1] for term in statistic.terms])[:-1]
    totals = (
        spread @ weights[first : last + 1, some] + terms[:, len(rows) :] @ pseudo[:, some]
        for some in batches(np.full(TEST_DRAWS, statistic.width))
    )
    return np.hstack([statistic.evaluate(np.split(batch, ends)) for batch in totals])


def pseudo_weights(rng: np.random.Generator, counts: Floats) -> Floats:
    """Pseudo-documents × draws, each from Gamma(count, 1)."""
    return rng.standard_gamma(counts[:, None], (len(counts), TEST_DRAWS))


def _groups_needed(statistic: Statistic) -> int | None:
    """Into how many groups its documents must be pooled, if they must."""
    if statistic.groups or intervals.can_bootstrap(statistic):
        return statistic.groups
    affordable = intervals.affordable_jackknife(statistic)
    return min(affordable, intervals.BOOTSTRAP_GROUPS) if len(statistic.units) > affordable else None


def _linearised(statistic: Statistic) -> Statistic:
    """A linear approximation, θ + Σ wᵢ·(θ̄ − θ₍ᵢ₎), for a statistic that can only be jackknifed.

    Its draws spread as widely as the jackknife's t interval, and are NaN where that gives none.
    """
    units, without = len(statistic.units), np.hstack(list(intervals.leaving_one_out(statistic)))
    influence = (without.mean(axis=1, keepdims=True) - without) * np.sqrt((units - 1) / units)
    has_spread = np.sqrt((influence**2).sum(axis=1)) > intervals.NO_SPREAD
    centre = np.where(has_spread, statistic.values, np.nan)[:, None]
    stretch = stdtrit(max(units - 1, 1), 0.975) / ndtri(0.975)
    return replace(
        statistic,
        terms=(csr_array(np.nan_to_num(influence).T * stretch),),
        formula=lambda shift: centre + shift,
        pseudo_counts=np.empty(0),
    )
