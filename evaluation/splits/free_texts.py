"""Annotators' free texts, which have no gold, to go beside the gold of the other questions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

from django.utils.functional import cached_property

from annotation.labels.models import LabelQuerySet
from annotation.projects.services import members_named
from annotation.question_types import Question
from annotation.rounds.models import Round
from evaluation.adjudication.latest_answers import latest_answers
from evaluation.gold.models import GoldVersion
from evaluation.scoring import has_gold


@dataclass(frozen=True)
class FreeTexts:
    """Those of the labels that a version was built from."""

    version: GoldVersion

    @cached_property
    def questions(self) -> list[Question]:
        return [question for question in self.version.revision.questions.values() if not has_gold(question)]

    @cached_property
    def _rounds(self) -> list[Round]:
        return list(self.version.rounds.select_related("revision"))

    @cached_property
    def _labels(self) -> LabelQuerySet:
        named = members_named(
            self.version.project, self.version.recipe.leave_out if self.version.recipe else []
        )
        labels: LabelQuerySet = reduce(or_, map(self.version.labels_in, self._rounds))
        return labels.exclude(annotator__in=[member.pk for member in named.values() if member.pk])

    def on(self, documents: Sequence[int]) -> dict[str, dict[int, str]]:
        """By question and document: the distinct texts in alphabetical order, with a blank line between."""
        texts: dict[str, dict[int, str]] = {question.key: {} for question in self.questions}
        if not texts or not self._rounds:
            return texts
        labels = self._labels.filter(document__in=documents)
        for key, parts in latest_answers(labels, self._rounds, list(texts)).items():
            for part in parts:
                for pk, answers in part.answers.by_document():
                    texts[key][pk] = "\n\n".join(sorted(set(answers.values())))
        return texts
