from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array

from annotation.question_types.categorical import Categorical
from evaluation.scoring.agreement.base import Agreement
from evaluation.scoring.agreement.results import Figures, PairAgreement
from evaluation.stats import distances
from evaluation.stats.alpha import alpha_without_each, category_alphas, nominal_alpha, specific_agreement
from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.caching import cached_property
from evaluation.stats.intervals import estimate
from evaluation.stats.pair_measures import cohen_kappa
from evaluation.stats.pairing import PairMeasure
from evaluation.stats.ratings import one_hot
from evaluation.stats.raw_agreement import fleiss_kappa, gwet_ac1
from evaluation.stats.statistic import Statistic

TERMS_WRITTEN_OUT = 6


class NominalAgreement(Agreement[Categorical]):
    """Agreement on one of several unordered categories. A value's number is its category's position."""

    headline_name = "Krippendorff’s alpha (nominal)"

    def encode(self, values: Sequence[str]) -> tuple[Sequence[str], Ints]:
        positions = self.question.positions
        # `Answers` may list values that no entry uses, and those need not be this question's.
        return list(positions), np.array([positions.get(key, -1) for key in values], dtype=int)

    @cached_property
    def headline(self) -> Statistic:
        return nominal_alpha(self.ratings)

    def headline_without_each(self) -> Floats:
        return alpha_without_each(self.ratings, distances.nominal)

    def other_figures(self) -> Figures:
        return {"fleiss_kappa": estimate(fleiss_kappa(self.ratings)), "ac1": estimate(gwet_ac1(self.ratings))}

    @cached_property
    def pair_measures(self) -> dict[str, PairMeasure]:
        return {"kappa": cohen_kappa(len(self.values))}

    def category_statistics(self) -> dict[str, Statistic]:
        return {
            "alpha": category_alphas(self.ratings, self.uses),
            "specific_agreement": specific_agreement(self.ratings, self.uses),
        }

    def disagreement(self) -> Floats:
        return 1 - self.agreeing_shares()

    @cached_property
    def uses(self) -> csr_array:
        return one_hot(np.arange(len(self.values)), len(self.values))

    @cached_property
    def support(self) -> tuple[Ints, Floats]:
        counts, size = self.ratings.counts, len(self.values)  # No product with `uses` is needed.
        uses = np.bincount(counts.indices, counts.data, size).astype(float)
        return np.bincount(counts.indices, minlength=size), uses

    def align(self, first: int, second: int) -> Iterable[tuple[int, int]]:
        return [(first, second)]

    def working(self, pair: PairAgreement, cells: Counter[tuple[int, int]]) -> list[str]:
        rows, columns = Counter[int](), Counter[int]()
        for (row, column), count in cells.items():
            rows[row] += count
            columns[column] += count
        both = sorted(rows.keys() & columns.keys())
        products = [f"{rows[n]:,} × {columns[n]:,}" for n in both[:TERMS_WRITTEN_OUT]]
        if len(both) > TERMS_WRITTEN_OUT:
            products.append("…")
        written = " + ".join(products) or "0"
        n, observed, expected = pair.documents, f"{pair.observed:.3f}", f"{pair.expected:.3f}"
        return [
            f"Observed agreement is the diagonal: {sum(cells[c, c] for c in both):,} / {n:,} = {observed}",
            f"Expected agreement pairs each row’s total with its column’s: ({written}) / {n:,}² = {expected}",
            f"Kappa is how much of the room above chance they used: ({observed} − {expected}) / "
            f"(1 − {expected}) = {pair.figures['kappa'].value:.3f}",
        ]
