"""From a round's labels to each question's `Agreement`. It needs scipy, so only the worker loads it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from django.db.models import Q, QuerySet
from django.utils.functional import cached_property

from annotation.labels.models import Label, Review, Voiding, has_assistance
from annotation.labels.tallies import without_gold
from annotation.question_types import Question
from annotation.question_types.follow_ups import condition_in_words, is_asked
from annotation.rounds.models import Participant, Round
from evaluation.agreement import queries
from evaluation.agreement.loading import LabelTable, load_table
from evaluation.agreement.results import (
    ASSISTED,
    LeftOutLabels,
    LevelAgreement,
    RoundSummary,
    Selection,
)
from evaluation.scoring import agreement_class
from evaluation.scoring.agreement.base import AnyAgreement
from evaluation.scoring.agreement.overall import summarise
from evaluation.scoring.answers import Answers

MOST_ANSWERS_KEPT = 1_000_000
"""Up to this many, a question's statistics are kept for the job's next report. More would fill the memory."""


class RoundLabels:
    """The labels that a `Selection` takes from a round and those pooled with it, read once for all `keys`.

    A pooled round adds to the questions that it asked alike. Of one annotator's labels on a document, only
    that of the earliest round counts: a later one may follow a discussion of that very document.
    """

    def __init__(
        self, round: Round, keys: Sequence[str], selection: Selection, without: Q | None = None
    ) -> None:
        self.round, self.keys, self.selection, self.without = round, keys, selection, without or Q()
        self.questions = round.revision.questions
        pooled = round.project.rounds.filter(number__in=selection.pooled).select_related("revision")
        self.rounds = sorted([round, *pooled], key=lambda one: one.number or 0)
        self._tables: dict[tuple[Round, ...], tuple[LabelTable, int]] = {}
        self._kept: dict[str, AnyAgreement] = {}

    @cached_property
    def names(self) -> dict[int, str]:
        return queries.annotator_names(self.rounds, self.selection.annotators)

    def labels(self) -> QuerySet[Label]:
        counted = Label.objects.counted().filter(self._chosen, round__in=self.rounds)
        counted = queries.share_of(counted, self._measured_on, self.rounds)
        return counted.exclude(self.without).as_first_given(self.rounds)

    @cached_property
    def _measured_on(self) -> str | None:
        applies = self.selection.labels == ASSISTED or has_assistance(self.rounds)
        return self.selection.labels if applies else None

    @property
    def _chosen(self) -> Q:
        return Q(annotator__in=self.selection.annotators) if self.selection.annotators else Q()

    def agreement(self, key: str) -> AnyAgreement:
        found = self._kept.get(key) or self._at_level(key, self.selection.level)
        if len(self._loaded.codes[key]) * len(self.keys) <= MOST_ANSWERS_KEPT:
            self._kept[key] = found
        return found

    def summary(self, agreement: AnyAgreement, *, brief: bool = False) -> RoundSummary:
        """The summary of what `agreement` returned."""
        question, summary = self.questions[agreement.question.key], summarise(agreement, brief=brief)
        own_level, rounds = (
            min(self.selection.level or question.depth, question.depth),
            self._asking(question),
        )
        levels = []
        for level in range(1, question.depth + 1) if question.depth > 1 else ():
            cut = agreement if level == own_level else self._at_level(question.key, level)
            figure = (summary if cut is agreement else summarise(cut, brief=True)).main
            levels.append(LevelAgreement(level, len(cut.question.categories), figure))
        return RoundSummary(
            **vars(summary),
            round=self.round.number or 0,
            revision=self.round.revision.number,
            question=question.key,
            level=own_level if own_level < question.depth else None,
            levels=levels or None,
            only_annotators=sorted(self.names.values()) if self.selection.annotators else None,
            pooled_with=[one.number or 0 for one in rounds if one != self.round]
            if self.selection.pooled
            else None,
            is_open=any(one.is_open for one in rounds),
            for_disagreement=self.round.for_disagreement,
            condition=condition_in_words(question, self.questions),
            left_out=self._left_out(question, summary.single_documents),
            measured_on=self._measured_on,
        )

    def _at_level(self, key: str, level: int | None) -> AnyAgreement:
        question = self.questions[key]
        answers = self._table(question)[0].answers(key, question.over)
        if self.selection.pooled:  # A round that asked the question in another way has left unused values.
            used, codes = np.unique(answers.codes, return_inverse=True)
            answers = replace(answers, codes=codes, values=[answers.values[code] for code in used])
        if level and level < question.depth:
            ancestors = question.keys_at_level(level)
            merged = Answers.of((0, 0, question.rekey(value, ancestors)) for value in answers.values)
            answers = replace(answers, codes=merged.codes[answers.codes], values=merged.values)
            question = question.at_level(level)
        return agreement_class(question, self.round.project.headlines.get(key))(question, answers)

    def _left_out(self, question: Question, single_documents: int) -> LeftOutLabels:
        (table, repeated), rounds = self._table(question), {one.pk for one in self._asking(question)}
        without_answer, not_asked = table.codes[question.key] < 0, 0
        if question.ask_if:
            parent = question.ask_if.question
            # In a pooled round, the parent may have other categories.
            for one in self._asking(question):
                own = (
                    without_answer & (table.columns["round"] == one.pk)
                    if self.selection.pooled
                    else without_answer
                )
                asked = one.revision.questions
                for code, count in zip(*np.unique(table.codes[parent][own], return_counts=True), strict=True):
                    given = {parent: table.values[parent][code]} if code >= 0 else {}
                    not_asked += 0 if is_asked(asked[question.key], asked, given) else int(count)
        tallies = [row for row in self._participants if row.round_id in rounds]
        return LeftOutLabels(
            skips=sum(row.skips for row in tallies),
            not_asked=not_asked,
            unanswered=int(without_answer.sum()) - not_asked,
            repeated=repeated,
            late=sum(row.late for row in tallies),
            void=sum(labels for round, labels in self._voided if round in rounds),
            corrections=sum(round in rounds for round in self._corrected_in),
            single_documents=single_documents,
        )

    @cached_property
    def _participants(self) -> list[Participant]:
        return without_gold(queries.participants(self.rounds, self.selection.annotators))

    @cached_property
    def _voided(self) -> list[tuple[int, int]]:
        voidings = Voiding.objects.in_force().filter(self._chosen, round__in=self.rounds)
        return list(voidings.values_list("round", "labels"))

    @cached_property
    def _corrected_in(self) -> list[int]:
        """The round of each label that is measured as it was before it was sent back."""
        sent = Review.objects.changed().filter(label__round__in=self.rounds).values("label")
        return list(self.labels().filter(pk__in=sent).values_list("round", flat=True)) if sent else []

    def _asking(self, question: Question) -> tuple[Round, ...]:
        return tuple(one for one in self.rounds if one == self.round or queries.asks_alike(one, question))

    @cached_property
    def _loaded(self) -> LabelTable:
        conditions = filter(None, (self.questions[key].ask_if for key in self.keys))
        underlying = filter(None, (self.questions[key].over for key in self.keys))
        keys = list(
            dict.fromkeys([*self.keys, *(condition.question for condition in conditions), *underlying])
        )
        return load_table(self.labels(), keys, *(["round"] if self.selection.pooled else []))

    def _table(self, question: Question) -> tuple[LabelTable, int]:
        """The labels that count for a question, and how many repeated ones don't."""
        if not self.selection.pooled:
            return self._loaded, 0
        if (rounds := self._asking(question)) not in self._tables:
            columns = self._loaded.columns
            rows = np.concatenate([np.flatnonzero(columns["round"] == one.pk) for one in rounds])
            pairs = columns["document"] * (columns["annotator"].max(initial=0) + 1) + columns["annotator"]
            first = rows[np.unique(pairs[rows], return_index=True)[1]]
            self._tables[rounds] = self._loaded.take(first), len(rows) - len(first)
        return self._tables[rounds]
