"""Annotators' free texts, which have no gold, to go beside the gold of the other questions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import starmap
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
    """Those of the labels that some versions were built from."""

    versions: Sequence[GoldVersion]

    @cached_property
    def questions(self) -> list[Question]:
        newest = max((version.revision for version in self.versions), key=lambda revision: revision.number)
        return [question for question in newest.questions.values() if not has_gold(question)]

    @cached_property
    def _rounds(self) -> dict[Round, GoldVersion]:
        """Each with the newest version that was built on it. A version lacks those without its question."""
        by_age = sorted(self.versions, key=lambda version: version.number or 0)
        last = {round: version for version in by_age for round in version.rounds.select_related("revision")}
        return dict(sorted(last.items(), key=lambda entry: entry[0].number or 0))

    @cached_property
    def _labels(self) -> LabelQuerySet:
        def used(round: Round, version: GoldVersion) -> LabelQuerySet:
            named = members_named(version.project, version.recipe.leave_out if version.recipe else [])
            return version.labels_in(round).exclude(
                annotator__in=[one.pk for one in named.values() if one.pk]
            )

        return reduce(or_, starmap(used, self._rounds.items()))

    def on(self, documents: Sequence[int]) -> dict[str, dict[int, str]]:
        """By question and document: the distinct texts in alphabetical order, with a blank line between."""
        texts: dict[str, dict[int, str]] = {question.key: {} for question in self.questions}
        if not texts or not self._rounds:
            return texts
        labels = self._labels.filter(document__in=documents)
        for key, parts in latest_answers(labels, list(self._rounds), list(texts)).items():
            for part in parts:
                for pk, answers in part.answers.by_document():
                    texts[key][pk] = "\n\n".join(sorted(set(answers.values())))
        return texts
