"""What has been stored of a file so far, for the rules to look up."""

from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeAlias

import numpy as np
from django.db.models import QuerySet
from django.db.models.functions import Length
from django.utils.functional import cached_property
from numpy.typing import NDArray

from annotation.documents.models import Document
from annotation.errors import Invalid, quote
from annotation.guidelines.models import Revision
from annotation.projects.models import Member, Project
from annotation.question_types import AnswerContext, Question, Value
from annotation.rounds.models import Participant, Round
from evaluation.gold.models import GoldVersion
from evaluation.moving.columns import Model, Table
from evaluation.moving.reading import ProjectFile
from evaluation.runs.models import Run
from evaluation.splits.models import Split

Rule: TypeAlias = Callable[[Any, "StagedProject"], None]
"""Checks a row, whose foreign keys are already the new ones, and replaces the keys that hide in it."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Invalid(reason)


def checked_time(time: datetime) -> datetime:
    """Near the calendar's ends, adding a time zone or a time-out would overflow."""
    require(1970 <= time.year < 3000, "It has an impossible date.")
    return time


@dataclass(frozen=True)
class Keys:
    """The primary keys that a table's rows have in the file, and here. Both ascend."""

    name: str
    before: "array[int]"
    after: "array[int]"

    def new(self, old: int) -> int:
        at = bisect_right(self.before, old) - 1
        if at < 0 or self.before[at] != old:
            raise Invalid(f"It refers to a {self.name} that the file doesn't have.")
        return self.after[at]

    def last_up_to(self, old: int) -> int:
        """For a key that marks a moment, and may be another project's: the newest row's at that moment."""
        at = bisect_right(self.before, old)
        return self.after[at - 1] if at else 0

    def packed(self, old: NDArray[np.int64]) -> NDArray[np.int64]:
        """For an array, which can outlast some of its rows. Those get negative keys, which are nobody's."""
        before, after = np.array(self.before, dtype=np.int64), np.array(self.after, dtype=np.int64)
        new, present = -1 - np.arange(len(old)), np.isin(old, before)
        new[present] = after[before.searchsorted(old[present])]
        return new.astype("<i8")


class StagedProject:
    """Ask only about a table that is stored whole. Everything is by the new primary keys."""

    project: Project
    slug: str
    created_at: datetime
    """The project's slug and age in the file."""

    def __init__(self, file: ProjectFile, staged_slug: str) -> None:
        self.file, self.staged_slug = file, staged_slug
        self.old_keys: dict[Model, array[int]] = defaultdict(lambda: array("q"))
        self.old_members: dict[str, int] = {}
        """The file's key for each name."""
        self._keys: dict[Model, Keys] = {}

    def keys(self, model: Model) -> Keys:
        if model not in self._keys:
            new = self._rows(model).order_by("pk").values_list("pk", flat=True).iterator(10_000)
            self._keys[model] = Keys(str(model._meta.verbose_name), self.old_keys[model], array("q", new))
        return self._keys[model]

    @property
    def exporter(self) -> Member:
        return self.project.members.get(pk=self.keys(Member).new(self.file.manifest.exporter))

    @cached_property
    def revisions(self) -> dict[int, Revision]:
        return self._rows(Revision).defer("guideline").in_bulk()

    @cached_property
    def rounds(self) -> dict[int, Round]:
        return self._with_revisions(Round)

    @cached_property
    def versions(self) -> dict[int, GoldVersion]:
        return self._with_revisions(GoldVersion)

    @cached_property
    def runs(self) -> dict[int, Run]:
        return self._with_revisions(Run)

    @cached_property
    def parts(self) -> dict[int | None, set[str]]:
        """The names of each split's parts."""
        return {None: set()} | {split.pk: set(split.part_names) for split in self._rows(Split)}

    @cached_property
    def participants(self) -> set[tuple[int, int]]:
        """Pairs of a round and a member."""
        return set(self._rows(Participant).values_list("round", "member"))

    @cached_property
    def _lengths(self) -> dict[int, int]:
        return dict(self._rows(Document).values_list("pk", Length("text")).iterator(10_000))

    def answer(self, question: Question, value: object, document: int) -> Value:
        """The answer as the question cleans it. Of a text only the length counts, so blanks stand in."""
        length = self._lengths.get(document)
        context = None if length is None else AnswerContext(" " * length)
        if question.underlying:
            cleaned = question.clean(value, None)
            question.underlying.clean(question.underlying_answer(cleaned), context)
        else:
            cleaned = question.clean(value, context)
        return value if value == cleaned else cleaned  # 2.0 has another fingerprint than 2.

    def answers(self, round: int, given: Mapping[str, object], document: int) -> dict[str, Value]:
        questions = self.rounds[round].revision.questions
        if unknown := given.keys() - questions.keys():
            raise Invalid(f"Its round has no question {quote(min(unknown))}.")
        return {key: self.answer(questions[key], value, document) for key, value in given.items()}

    def _rows(self, model: Model) -> QuerySet[Any]:
        return Table(model).rows_of(self.project)

    def _with_revisions(self, model: Model) -> dict[int, Any]:
        """They share their revisions, whose questions are then parsed once."""
        rows = self._rows(model).in_bulk()
        for row in rows.values():
            row.revision = self.revisions[row.revision_id]
        return rows
