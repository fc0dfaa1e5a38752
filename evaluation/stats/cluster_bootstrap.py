"""A Bayesian bootstrap in which all the votes of a cluster, such as a document, share one Exp(1) weight."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import ndtri, stdtrit

from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.estimate import Estimate

DRAWS = 1_000
MOST_CLUSTERS = 20_000
"""More are pooled at random into this many, which leaves the spread of the draws as it is."""
NUMBERS_AT_ONCE = 1_000_000


class ClusterBootstrap:
    def __init__(self, clusters: Ints) -> None:
        """`clusters` has any integer for each vote."""
        self.rng = np.random.default_rng(0)
        distinct, places = np.unique(clusters, return_inverse=True)
        self.size = min(len(distinct), MOST_CLUSTERS)
        self.clusters = self.rng.permutation(len(distinct))[places] % MOST_CLUSTERS

    def tally(self, cells: Ints, amounts: Floats, width: int) -> csr_array:
        """Cells × clusters, where each vote adds its amount to its cell."""
        return csr_array((amounts, (cells, self.clusters)), shape=(width, self.size))

    def totals(self, tally: csr_array) -> Iterator[Floats]:
        """Draws × cells, in batches: the weighted sums of a tally over its clusters."""
        step = max(NUMBERS_AT_ONCE // max(tally.shape), 1)
        for start in range(0, DRAWS, step):
            yield (tally @ self.rng.standard_exponential((self.size, min(step, DRAWS - start)))).T

    def estimate(self, value: float, draws: Floats) -> Estimate:
        """The draws' 2.5% and 97.5% points, stretched by t(G−1)/z · √((G+1)/(G−1)) for G clusters."""
        if self.size < 2:
            return Estimate(float(value))
        stretch = stdtrit(self.size - 1, 0.975) / ndtri(0.975) * np.sqrt((self.size + 1) / (self.size - 1))
        return Estimate.within(value, *(value + stretch * (np.quantile(draws, [0.025, 0.975]) - value)))


def clustered_share(successes: NDArray[np.bool_], clusters: Ints) -> Estimate:
    """The share of successes among some votes. Each draw adds a success and a failure of weight Gamma(½)."""
    bootstrap = ClusterBootstrap(clusters)
    tally = bootstrap.tally(successes.astype(int), np.ones(len(successes)), 2)
    totals = np.vstack(list(bootstrap.totals(tally))) + bootstrap.rng.standard_gamma(0.5, (DRAWS, 2))
    return bootstrap.estimate(successes.mean(), totals[:, 1] / totals.sum(axis=1)).cut_off(0, 1)
