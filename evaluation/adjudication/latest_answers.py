"""The answers that adjudication and gold are made from, when a document is in several rounds.

`Label.objects.counted()` says which labels count at all. Here those of several rounds are combined, and
follow-ups are made consistent with their parents.
"""

import hashlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import TypeVar

import msgspec
import numpy as np
from django.db.models import Count, Exists, F, Max, OuterRef, QuerySet
from django.db.models.lookups import IsNull
from django.utils.functional import cached_property
from numpy.typing import NDArray

from annotation.documents.models import Document
from annotation.documents.search import JSONKeyText
from annotation.guidelines.models import Revision
from annotation.guidelines.queries import lineage
from annotation.labels.models import Label, LabelQuerySet
from annotation.projects.models import Project
from annotation.question_types import Question, Value
from annotation.question_types.follow_ups import is_asked
from annotation.rounds.models import Place, Round
from evaluation.agreement.loading import load_table
from evaluation.scoring.answers import Answers
from evaluation.scoring.consensus.results import Outcome, Resolution

T = TypeVar("T")

UNANSWERED = Resolution(Outcome.UNRESOLVED, ())


def basis_of(revision: int, labels: Mapping[int, Value]) -> int:
    """A digest of a revision's number, and of answers by their annotator's primary key."""
    content = msgspec.json.encode([revision, sorted(labels.items())], order="sorted")
    return int.from_bytes(hashlib.sha256(content).digest()[:6])


@dataclass(frozen=True)
class RevisionAnswers:
    """The answers on the documents whose newest labels were given under one revision."""

    revision: Revision
    answers: Answers
    unanswered: frozenset[int] = frozenset()
    """For a follow-up: the labelled documents on which nobody answered it. A decision may yet ask it."""

    @cached_property
    def documents(self) -> frozenset[int]:
        return self.unanswered.union(self.answers.documents.tolist())

    def by_document(self, documents: Collection[int]) -> dict[int, dict[int, Value]]:
        """The answers by annotator, for each of these documents that is here."""
        answers = self.answers.where(np.isin(self.answers.documents, list(documents)))
        return dict(answers.by_document()) | {pk: {} for pk in self.unanswered.intersection(documents)}

    def basis(self, labels: Mapping[int, Value]) -> int:
        """A digest of one document's labels. A decision counts for as long as this stays the same."""
        return basis_of(self.revision.number, labels)

    def bases(self, documents: Collection[int]) -> dict[int, int]:
        """The `basis` of each of these documents that is here."""
        return {document: self.basis(labels) for document, labels in self.by_document(documents).items()}

    def standing(self, decisions: Mapping[tuple[int, int], T]) -> dict[int, T]:
        """Of decisions by document and basis, those that were made on these labels, by document."""
        bases = self.bases({document for document, _ in decisions})
        return {pk: decisions[pk, basis] for pk, basis in bases.items() if (pk, basis) in decisions}


def withdrawn(project: Project) -> QuerySet[Document]:
    return Document.with_staged.filter(project=project, withdrawn_at__isnull=False)


def answering(question_key: str) -> IsNull:
    """A filter for labels that answer the question. SQLite's `has_key` can miss a key that isn't ASCII."""
    return IsNull(JSONKeyText(F("answers"), question_key), False)


def labels_state(project: Project, numbers: Sequence[int] = ()) -> object:
    """A value that changes whenever the labels of these rounds do. Without numbers, of any round."""
    changes = project.rounds.filter(practice=False).values_list("number", "changes")
    gone = withdrawn(project).aggregate(count=Count("pk"), last=Max("withdrawn_at"))
    return [row for row in changes if not numbers or row[0] in numbers], gone


def finished_labels(project: Project, rounds: Sequence[Round]) -> LabelQuerySet:
    """The counted labels, without documents that are withdrawn or short of labels in an open round."""
    labels = Label.objects.counted()
    if (gone := withdrawn(project)).exists():  # Even an empty list costs a look-up for each label.
        labels = labels.exclude(document__in=gone)
    if still_open := [round for round in rounds if round.is_open]:
        room = Place.objects.filter(round=OuterRef("round"), document=OuterRef("document"), filled=False)
        labels = labels.exclude(Exists(room), round__in=still_open)
    return labels


def latest_answers(
    labels: QuerySet[Label], rounds: Sequence[Round], keys: Collection[str]
) -> dict[str, list[RevisionAnswers]]:
    """By question: each annotator's latest answer on each document, under the newest revision that has any.

    A question has one entry for each revision, the newest first. The labels are read once for all.
    """
    follow_ups = {
        key for round in rounds for key, question in round.revision.questions.items() if question.ask_if
    }
    found: dict[str, list[RevisionAnswers]] = {key: [] for key in keys}
    covered: dict[str, list[NDArray[np.int64]]] = {key: [] for key in keys}
    labelled: dict[Revision, NDArray[np.int64]] = {}
    by_revision = sorted(rounds, key=lambda round: -round.revision.number)
    for revision, same in groupby(by_revision, key=lambda round: round.revision):
        group, asked = list(same), [key for key in keys if key in revision.questions]
        if not asked:
            continue
        pooled = len(group) > 1
        roots = {key: lineage(revision, key)[0].key for key in asked}
        loaded = list(dict.fromkeys([*asked, *roots.values()]))
        table = load_table(labels.filter(round__in=group), loaded, *(["pk"] if pooled else []))
        if pooled:
            table = table.take(np.argsort(-table.columns["pk"]))
        documents, annotators = table.columns["document"], table.columns["annotator"]
        for key in asked:
            answered = table.codes[key] >= 0
            # A label that answers what a follow-up depends on replaces earlier answers to it, even with none.
            counts = answered | (table.codes[roots[key]] >= 0)
            for newer in covered[key]:
                counts &= ~np.isin(documents, newer)
            if pooled:
                counts[counts] = _first_of_each(documents[counts], annotators[counts])
            covered[key].append(documents[counts])
            found[key].append(RevisionAnswers(revision, table.answers(key).where(counts[answered])))
        if follow_ups.intersection(asked):
            labelled[revision] = documents
    for key in follow_ups.intersection(keys):
        found[key] = list(_with_unanswered(found[key], labelled))
    return {
        key: [part for part in parts if len(part.answers) or part.unanswered] for key, parts in found.items()
    }


def _with_unanswered(
    parts: Sequence[RevisionAnswers], labelled: Mapping[Revision, NDArray[np.int64]]
) -> Iterator[RevisionAnswers]:
    """Puts each document without an answer in the part of the newest revision that it is labelled under."""
    placed = {document for part in parts for document in part.documents}
    for part in parts:
        unanswered = frozenset(labelled[part.revision].tolist()) - placed
        placed |= unanswered
        yield replace(part, unanswered=unanswered)


def _first_of_each(documents: NDArray[np.int64], annotators: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Marks the first entry of each annotator on each document."""
    pairs = documents * (annotators.max(initial=0) + 1) + annotators
    first = np.zeros(len(pairs), dtype=bool)
    first[np.unique(pairs, return_index=True)[1]] = True
    return first


def is_called_for(
    question: Question, questions: Mapping[str, Question], parent: Resolution | None
) -> bool | None:
    """Whether a document's parent question, as it resolves, asks this one. `None` while it is unresolved."""
    if question.ask_if is None:
        return True
    if parent is None or parent.value is None:
        return None if parent and parent.outcome is Outcome.UNRESOLVED else False
    return is_asked(question, questions, {question.ask_if.question: parent.value})


def as_follow_up(
    question: Question,
    questions: Mapping[str, Question],
    resolutions: Mapping[int, Resolution],
    parents: Mapping[int, Resolution],
) -> dict[int, Resolution]:
    """A follow-up's resolutions, made consistent with its parent's. Both are by document.

    Where it isn't asked it has none, whatever was answered or decided. It is unresolved under an unresolved
    parent, and where it needs an answer and has none.
    """
    distinct = {id(parent): parent for parent in parents.values()}  # Most documents share theirs.
    called_for = {key: is_called_for(question, questions, parent) for key, parent in distinct.items()}
    consistent = {}
    for document, parent in parents.items():
        asked, own = called_for[id(parent)], resolutions.get(document)
        if asked and own:
            consistent[document] = own
        elif asked is None and own:
            consistent[document] = Resolution(Outcome.UNRESOLVED, own.votes)
        elif asked is None or (asked and not question.optional):
            consistent[document] = UNANSWERED
    return consistent


def as_over(
    question: Question, resolutions: Mapping[int, Resolution], underlying: Mapping[int, Resolution]
) -> dict[int, Resolution]:
    """A question's resolutions, made consistent with those of the question that it is over.

    Where the spans are unresolved or left out, so are the relations. Where the spans are settled without one
    that a relation links, the relations are unresolved: only an expert can tell whether that span has moved.
    """

    def consistent(own: Resolution, under: Resolution | None) -> Resolution:
        if own.value is None and own.outcome is not Outcome.UNRESOLVED:
            return own
        if under and under.value is None and under.outcome not in (Outcome.NOT_ASKED, Outcome.UNANSWERED):
            return Resolution(under.outcome, own.votes)
        if own.value is None or question.within(own.value, under and under.value) == own.value:
            return own
        return Resolution(Outcome.UNRESOLVED, own.votes)

    return {document: consistent(own, underlying.get(document)) for document, own in resolutions.items()}
