from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, ClassVar, Generic, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from annotation.question_types import Question, Value
from evaluation.scoring.agreement.results import Figures, Heading, PairAgreement
from evaluation.scoring.answers import Answers
from evaluation.stats.arrays import Floats, Ints
from evaluation.stats.caching import cached_property
from evaluation.stats.distances import Distance
from evaluation.stats.pairing import PairMeasure, mean_of_pairs
from evaluation.stats.ratings import Ratings, coincidences, renumber, row_sums, tally_rows
from evaluation.stats.raw_agreement import equal_shares
from evaluation.stats.statistic import Statistic

Q = TypeVar("Q", bound=Question)


class Agreement(ABC, Generic[Q]):
    """The answers to one question, with the statistics that suit its type.

    The reports are the same for all types, and take from a subclass what differs. Each distinct value has a
    number, its place in `values`, by which the arrays here are indexed.
    """

    headline_key: ClassVar[str] = "alpha"
    headline_name: ClassVar[str]
    """The main figure's full name, as it stands inside a sentence."""
    mean_key: ClassVar[str] = "mean_kappa"
    beside_headline: ClassVar[tuple[str, ...]] = ()
    """Those of the `other_figures` that the main one is read against, and that so come next."""
    table_caption: ClassVar[str] = "Each cell counts documents."
    other_headings: ClassVar[tuple[str, ...]] = ()
    """The rows and columns that a contingency table has beside the categories."""

    def __init__(self, question: Q, answers: Answers) -> None:
        self.question, self.answers = question, answers
        self.values, numbers = self.encode(answers.values)
        self.ratings = Ratings.of(
            answers.documents, answers.annotators, numbers[answers.codes], len(self.values)
        )

    def subset(self, keep: NDArray[Any]) -> Self:
        """Agreement on some of the answers, given as a mask or as their positions."""
        answers = self.answers.where(keep)
        used, codes = renumber(answers.codes)
        values = [answers.values[code] for code in used]
        return type(self)(self.question, replace(answers, codes=codes, values=values))

    def encode(self, values: Sequence[Value]) -> tuple[Sequence[Value], Ints]:
        """The values in the order that the statistics need, and the place there of each one given."""
        return values, np.arange(len(values))

    @cached_property
    @abstractmethod
    def headline(self) -> Statistic:
        """The main figure."""

    @abstractmethod
    def headline_without_each(self) -> Floats:
        """For each annotator, the headline figure among the others."""

    @abstractmethod
    def other_figures(self) -> Figures:
        """The figures beside the main one, the mean over pairs and raw agreement."""

    @cached_property
    @abstractmethod
    def pair_measures(self) -> dict[str, PairMeasure]:
        """By key. The first is the one whose mean is reported."""

    @cached_property
    def mean(self) -> Statistic:
        """The mean over all pairs of annotators, then over each annotator's."""
        return mean_of_pairs(self.ratings, next(iter(self.pair_measures.values())))

    @abstractmethod
    def category_statistics(self) -> dict[str, Statistic]:
        """By key, each with a figure per category. The first is the headline's counterpart."""

    def agreeing_shares(self) -> Floats:
        """For each document, the share of its pairs of answers that agree."""
        return equal_shares(self.ratings.counts)

    def is_lone_answer(self) -> NDArray[np.bool_]:
        """For each label, whether no other on its document agrees with it."""
        return np.asarray(self.ratings.per_label(self.ratings.counts.data) == 1)

    @cached_property
    def disputed(self) -> NDArray[np.bool_]:
        """For each document, whether it is disputed, as `Question.agree` defines that."""

        @cache
        def agree(numbers: tuple[int, ...]) -> bool:
            return self.question.agree([self.values[number] for number in numbers])

        given, bounds = tuple(self.ratings.counts.indices.tolist()), self.ratings.counts.indptr
        differ: NDArray[np.bool_] = np.diff(bounds) > 1
        spans = zip(bounds[:-1][differ].tolist(), bounds[1:][differ].tolist(), strict=True)
        differ[differ] = [not agree(given[start:end]) for start, end in spans]
        return differ

    @abstractmethod
    def disagreement(self) -> Floats:
        """For each document, from 0 for equal answers to 1 for answers as far apart as can be."""

    @cached_property
    def headings(self) -> list[Heading]:
        """The categories, then the `other_headings`."""
        categories = [Heading(n, category.name, n) for n, category in enumerate(self.question.categories)]
        return categories + [Heading(n, name) for n, name in enumerate(self.other_headings, len(categories))]

    @cached_property
    @abstractmethod
    def uses(self) -> csr_array:
        """Values × headings, less the `other_headings`: how often the value uses each."""

    @cached_property
    def support(self) -> tuple[Ints, Floats]:
        """For each category, the documents on which it was used, and how often it was."""
        used, size = self.ratings.counts @ self.uses, len(self.question.categories)
        return np.bincount(used.indices, minlength=size)[:size], used.sum(axis=0)[:size]

    @abstractmethod
    def align(self, first: int, second: int) -> Iterable[tuple[int, int]]:
        """The cells of a contingency table, as numbers of headings, in which two values put a count."""

    @cached_property
    def confusion_counts(self) -> tuple[Ints, Ints, csr_array]:
        """The pairs of headings that are confused, as two arrays with the lower first, and their counts.

        The counts are documents × those pairs: how many pairs of a document's answers differ in that way.
        """
        size = len(self.headings)
        low, high, products = coincidences(self.ratings.counts)
        cells = [
            [min(cell) * size + max(cell) for cell in self.align(*values) if cell[0] != cell[1]]
            for values in zip(low.tolist(), high.tolist(), strict=True)
        ]
        tally = tally_rows(cells, size**2)
        keys, columns = renumber(tally.indices.astype(int))
        differing = csr_array((tally.data, columns, tally.indptr), shape=(len(cells), len(keys)))
        return keys // size, keys % size, products @ differing

    def dispute_kinds(self) -> dict[str, NDArray[np.bool_]]:
        """If the type has kinds of disagreement: by key in `DISPUTE_KINDS`, which confusions are of each."""
        return {}

    @abstractmethod
    def working(self, pair: PairAgreement, cells: Counter[tuple[int, int]]) -> list[str]:
        """The steps of the calculation of a pair's figure, which is defined."""

    def mean_distance(self, distance: Distance) -> Floats:
        """For each document, the mean distance between two of its answers."""
        counts, sizes = self.ratings.counts, self.ratings.sizes
        return row_sums(counts, counts.data * distance(counts)) / (sizes * (sizes - 1))


AnyAgreement: TypeAlias = Agreement[Any]
