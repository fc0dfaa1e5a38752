from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import count

import numpy as np
from scipy.sparse import csr_array

from annotation.question_types.relations import End, Relations, as_end, as_triples
from evaluation.scoring.agreement.base import Agreement
from evaluation.scoring.agreement.results import Figures, PairAgreement
from evaluation.stats.arrays import Floats
from evaluation.stats.caching import cached_property
from evaluation.stats.intervals import estimate
from evaluation.stats.pairing import PairMeasure
from evaluation.stats.ratings import Ratings, renumber
from evaluation.stats.relation_f1 import SharedSpansF1
from evaluation.stats.span_f1 import SpanF1, Spans
from evaluation.stats.span_matching import exact_matches
from evaluation.stats.statistic import Statistic


class RelationAgreement(Agreement[Relations]):
    """Agreement on relations, which match if their heads, tails and categories do."""

    headline_key = "f1"
    headline_name = "F1 on relations with the same spans, direction and category"
    mean_key = "mean_f1"
    beside_headline = ("f1_shared_spans",)
    other_headings = ("Other direction", "Not linked")
    table_caption = (
        "Each cell counts relations. The diagonal holds exact matches, and “Other direction” the relations "
        "that the other annotator drew the other way round."
    )

    @cached_property
    def _numbers(self) -> dict[End, int]:
        """A number for each span, which it gets when it is first looked up."""
        return defaultdict(count().__next__)

    @cached_property
    def relations(self) -> list[Spans]:
        numbers, positions = self._numbers, self.question.positions
        return [
            [(numbers[a], numbers[b], positions[key]) for a, b, key in as_triples(value) if key in positions]
            for value in self.values
        ]

    @cached_property
    def exact(self) -> SpanF1:
        categories = len(self.question.categories)
        return SpanF1(self.ratings, self.relations, categories, exact_matches, "Nobody drew a relation.")

    @cached_property
    def among_shared_spans(self) -> SharedSpansF1:
        """Two labels have the same value here only if both their relations and their spans are the same."""
        answers, (codes, values) = self.answers, self.answers.underlying_codes()
        marked = [{self._numbers[as_end(span)] for span in value or ()} for value in values]
        pairs, numbers = renumber(answers.codes * len(values) + codes)
        return SharedSpansF1(
            Ratings.of(answers.documents, answers.annotators, numbers, len(pairs)),
            [self.relations[code] for code in pairs // len(values)],
            [marked[code] for code in pairs % len(values)],
            len(self.question.categories),
        )

    @cached_property
    def headline(self) -> Statistic:
        return self.exact.overall()

    def headline_without_each(self) -> Floats:
        return self.exact.without_each()

    def other_figures(self) -> Figures:
        return {"f1_shared_spans": estimate(self.among_shared_spans.overall())}

    @cached_property
    def pair_measures(self) -> dict[str, PairMeasure]:
        return {"f1": self.exact.pair_measure()}

    def category_statistics(self) -> dict[str, Statistic]:
        return {"f1": self.exact.per_category(), "f1_shared_spans": self.among_shared_spans.per_category()}

    def disagreement(self) -> Floats:
        return 1 - np.nan_to_num(self.exact.per_document(), nan=1)

    @cached_property
    def uses(self) -> csr_array:
        return self.exact.marked

    def align(self, first: int, second: int) -> Iterable[tuple[int, int]]:
        other_direction, not_linked = len(self.question.categories), len(self.question.categories) + 1
        a, b = set(self.relations[first]), set(self.relations[second])
        yield from ((category, category) for _, _, category in a & b)
        only_b: dict[tuple[int, int], list[int]] = defaultdict(list)
        for head, tail, category in sorted(b - a):
            only_b[head, tail].append(category)
        unreversed = []
        for head, tail, category in sorted(a - b):
            if category in only_b[tail, head]:
                only_b[tail, head].remove(category)
                yield category, other_direction
            else:
                unreversed.append((head, tail, category))
        for head, tail, category in unreversed:
            yield category, only_b[head, tail].pop(0) if only_b[head, tail] else not_linked
        yield from ((not_linked, category) for categories in only_b.values() for category in categories)

    def working(self, pair: PairAgreement, cells: Counter[tuple[int, int]]) -> list[str]:
        not_linked = len(self.question.categories) + 1
        first, second = (sum(n for cell, n in cells.items() if cell[side] != not_linked) for side in (0, 1))
        matches = sum(n for (row, column), n in cells.items() if row == column)
        return [
            f"They drew {first:,} and {second:,} relations, and {matches:,} of those are the same.",
            f"F1 is 2 × {matches:,} / ({first:,} + {second:,}) = {pair.figures['f1'].value:.3f}",
        ]
