"""Puts the training documents into folds, and finds the fold that any other document belongs with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from annotation.documents.search import listed
from annotation.errors import Invalid
from annotation.question_types import Value
from evaluation.gold.models import GoldVersion
from evaluation.learner.loading import Text
from evaluation.splits.models import Split
from evaluation.stats.arrays import Ints
from evaluation.stats.learning.cross_fitting import NO_FOLD
from evaluation.stats.metrics.resampling import SEED
from evaluation.stats.splitting import fill_empty_parts, join, split

FOLDS, MOST_FOLDS = 5, 10
"""The folds of a split that has more are joined, which keeps each of them whole."""


@dataclass(frozen=True)
class Folds:
    of_documents: dict[int, int]
    of_keys: dict[int, int]
    """By `Text.keys`."""

    @classmethod
    def draw(cls, version: GoldVersion, texts: Sequence[Text], values: Mapping[int, Value]) -> Self:
        """Stratified by the answers, with copies and groups kept together."""
        groups = join(*np.array([text.keys for text in texts]).T)
        answers = [values[text.document] for text in texts]
        answered = np.array([answer is not None for answer in answers])
        count = min(len(np.unique(groups[answered])), FOLDS)
        check_enough(count, grouped=len(texts[0].keys) > 1)
        classes = [[] if answer is None else version.consensus.classes_of(answer) for answer in answers]
        folds = split(classes, groups, [1 / count] * count, seed=SEED)
        fill_empty_parts(folds, groups, answered, count, barred=np.zeros_like(answered))
        return cls._of(texts, folds.tolist())

    @classmethod
    def of_split(cls, given: Split, texts: Sequence[Text], values: Mapping[int, Value]) -> Self:
        numbers = {name: number % MOST_FOLDS for number, name in enumerate(given.part_names)}
        parts = dict(given.assignments.filter(document__in=listed(values)).values_list("document", "part"))
        found = cls._of(texts, [numbers[parts[text.document]] for text in texts])
        check_enough(len({fold for pk, fold in found.of_documents.items() if values[pk] is not None}))
        return found

    @classmethod
    def _of(cls, texts: Sequence[Text], folds: Sequence[int]) -> Self:
        pairs = list(zip(texts, folds, strict=True))
        return cls(
            {text.document: fold for text, fold in pairs},
            {key: fold for text, fold in pairs for key in text.keys},
        )

    @property
    def count(self) -> int:
        return len(set(self.of_documents.values()))

    def of(self, texts: Sequence[Text]) -> Ints:
        """Each one's own fold, or else that of a copy, or else that of its group."""
        return np.array([self._fold(text) for text in texts])

    def _fold(self, text: Text) -> int:
        related = (self.of_keys[key] for key in text.keys if key in self.of_keys)
        return self.of_documents.get(text.document, next(related, NO_FOLD))


def check_enough(folds: int, *, grouped: bool = False) -> None:
    if folds < 2:
        what = "two groups that the splits keep apart" if grouped else "two different texts"
        raise Invalid(
            f"The learner needs gold on at least {what}. Sealed and withdrawn documents don’t count, nor do "
            "those that the chosen split holds back.",
            code="too_little_gold",
        )
