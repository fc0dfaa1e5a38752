from collections import Counter
from collections.abc import Iterable

from scipy.sparse import csr_array

from annotation.question_types.categorical import Categorical
from evaluation.scoring.agreement.base import Agreement
from evaluation.scoring.agreement.results import Figures, PairAgreement
from evaluation.stats import distances
from evaluation.stats.alpha import alpha, alpha_without_each, category_alphas, specific_agreement
from evaluation.stats.arrays import Floats
from evaluation.stats.caching import cached_property
from evaluation.stats.pair_measures import category_kappas, set_kappa
from evaluation.stats.pairing import PairMeasure, mean_of_pairs
from evaluation.stats.ratings import tally_rows
from evaluation.stats.statistic import Statistic


class SetAgreement(Agreement[Categorical]):
    """Agreement on sets of categories, where sets that overlap agree in part."""

    headline_name = "Krippendorff’s alpha (MASI distance)"
    other_headings = ("Not chosen",)
    table_caption = (
        "Each cell counts chosen categories. Two different ones meet where one is all that the first "
        "annotator added and the other all that the second did."
    )

    @cached_property
    def sets(self) -> list[frozenset[int]]:
        positions = self.question.positions
        return [frozenset(positions[key] for key in value if key in positions) for value in self.values]

    @cached_property
    def uses(self) -> csr_array:
        return tally_rows(self.sets, len(self.question.categories))

    @cached_property
    def headline(self) -> Statistic:
        return alpha(self.ratings, distances.masi(self.uses))

    def headline_without_each(self) -> Floats:
        return alpha_without_each(self.ratings, distances.masi(self.uses))

    def other_figures(self) -> Figures:
        return {}

    @cached_property
    def pair_measures(self) -> dict[str, PairMeasure]:
        return {"kappa": set_kappa(self.uses)}

    def category_statistics(self) -> dict[str, Statistic]:
        categories = len(self.question.categories)
        return {
            "alpha": category_alphas(self.ratings, self.uses),
            "mean_kappa": mean_of_pairs(self.ratings, category_kappas(self.uses), categories=categories),
            "specific_agreement": specific_agreement(self.ratings, self.uses),
        }

    def disagreement(self) -> Floats:
        return self.mean_distance(distances.masi(self.uses))

    def align(self, first: int, second: int) -> Iterable[tuple[int, int]]:
        a, b, not_chosen = self.sets[first], self.sets[second], len(self.question.categories)
        yield from ((category, category) for category in a & b)
        only_a, only_b = a - b, b - a
        if len(only_a) == len(only_b) == 1:
            yield min(only_a), min(only_b)
        else:
            yield from ((category, not_chosen) for category in only_a)
            yield from ((not_chosen, category) for category in only_b)

    def working(self, pair: PairAgreement, cells: Counter[tuple[int, int]]) -> list[str]:
        return [
            "Each category is a question of yes or no. One that both always or never chose is left out.",
            f"Over those questions, observed agreement averages {pair.observed:.3f}, and the agreement "
            f"expected by chance {pair.expected:.3f}",
            "Each has its kappa, (observed − expected) / (1 − expected), and their mean is "
            f"{pair.figures['kappa'].value:.3f}",
        ]
