import numpy as np

from evaluation.scoring.agreement.nominal import NominalAgreement
from evaluation.scoring.agreement.results import Figures
from evaluation.stats import distances
from evaluation.stats.alpha import ordinal_alpha, ordinal_alpha_without_each
from evaluation.stats.arrays import Floats
from evaluation.stats.caching import cached_property
from evaluation.stats.intervals import estimate
from evaluation.stats.pair_measures import cohen_kappa
from evaluation.stats.pairing import PairMeasure, mean_of_pairs
from evaluation.stats.statistic import Statistic


class OrdinalAgreement(NominalAgreement):
    """Agreement on the points of a scale, where a near miss counts less than a far one."""

    headline_name = "Krippendorff’s alpha (ordinal)"

    @cached_property
    def headline(self) -> Statistic:
        return ordinal_alpha(self.ratings)

    def headline_without_each(self) -> Floats:
        return ordinal_alpha_without_each(self.ratings)

    def other_figures(self) -> Figures:
        weighted = {
            f"mean_{key}": estimate(mean_of_pairs(self.ratings, self.pair_measures[key]).pick([0]))
            for key in ("kappa_linear", "kappa_quadratic")
        }
        return weighted | super().other_figures()

    @cached_property
    def pair_measures(self) -> dict[str, PairMeasure]:
        points = len(self.values)
        return {
            "kappa": cohen_kappa(points),
            "kappa_linear": cohen_kappa(points, "linear"),
            "kappa_quadratic": cohen_kappa(points, "quadratic"),
        }

    def disagreement(self) -> Floats:
        return np.sqrt(self.mean_distance(distances.interval(np.linspace(0, 1, len(self.values)))))
