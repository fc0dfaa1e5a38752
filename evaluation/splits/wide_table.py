"""The gold of several questions as one table: a row for each document, and columns for each question."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

from django.db.models import Q, QuerySet
from django.utils.functional import cached_property

from annotation.documents.models import Document
from annotation.files.writers import batched
from annotation.projects.models import Member, Project
from annotation.projects.roles import Permission
from annotation.question_types import Question, Value
from annotation.question_types.follow_ups import is_asked
from annotation.rounds.blindness import visible_fields
from evaluation.gold.models import GoldItem, GoldVersion, Omission
from evaluation.gold.queries import gold_values
from evaluation.scoring.consensus.results import Outcome
from evaluation.splits.free_texts import FreeTexts
from evaluation.splits.models import Split
from evaluation.splits.parquet import BOOLEAN, STRING, Feature
from evaluation.splits.queries import in_part
from evaluation.splits.seal import DOCUMENTS_AT_ONCE, hand_out

GOLD, MISSING, WITHHELD = "gold", "missing", "withheld"

Cell: TypeAlias = tuple[Value | None, str]
"""A document's answer to a question, and its status: `gold`, or why there is no answer."""


class ColumnNames:
    """Gives out names that differ by more than their case.

    >>> names = ColumnNames("id")
    >>> names.take("year", "answer"), names.take("Year", "metadata"), names.take("id", "answer")
    ('year', 'metadata_Year', 'answer_id')
    """

    def __init__(self, *taken: str) -> None:
        self.taken = set(taken)

    def take(self, name: str, prefix: str) -> str:
        while name.casefold() in self.taken:
            name = f"{prefix}_{name}"
        self.taken.add(name.casefold())
        return name


@dataclass(frozen=True)
class GoldTable:
    versions: Sequence[GoldVersion]
    """Of different questions, each after those it depends on."""
    withheld: Sequence[QuerySet[Document]]
    """For each version, the documents that come without their answer."""
    fields: Sequence[str]
    """The names of the metadata fields to give."""
    split: Split | None = None
    part: str | None = None
    without_withdrawn: bool = False
    free_texts: FreeTexts | None = None

    @classmethod
    def for_member(
        cls,
        member: Member,
        versions: Sequence[GoldVersion],
        split: Split | None,
        part: str | None,
        *,
        with_texts: bool,
    ) -> Self:
        """A table of what the member may see. What a modeller gets is recorded as handed out."""
        withheld = []
        for version in versions:
            hand_out(member, version, in_part(version.omissions.all(), split, part))
            withheld.append(hand_out(member, version, in_part(version.items.all(), split, part)))
        built = [version for version in versions if version.recipe]
        free_texts = None
        if with_texts and built and member.may(Permission.REVIEW):  # A free text can tell a sealed answer.
            free_texts = FreeTexts(built)
        return cls(versions, withheld, visible_fields(member), split, part, free_texts=free_texts)

    @property
    def project(self) -> Project:
        return self.versions[0].project

    @property
    def name(self) -> str:
        stem = f"{self.project.slug}-gold"
        return f"{stem}-split-{self.split.number}-{self.part or 'all'}" if self.split else stem

    @property
    def documents(self) -> QuerySet[Document]:
        """Those that a version has, or left out. So a row doesn't tell whether a follow-up was asked."""
        items, omissions = (
            Q(pk__in=model.objects.filter(version__in=self.versions).values("document"))
            for model in (GoldItem, Omission)
        )
        documents = Document.with_staged.filter(items | omissions, project=self.project).order_by("pk")
        if self.split and self.part:
            documents = documents.filter(
                pk__in=self.split.assignments.filter(part=self.part).values("document")
            )
        return documents.filter(withdrawn_at=None) if self.without_withdrawn else documents

    @cached_property
    def features(self) -> list[Feature]:
        """Each column's name and type. Where names collide, a question's key comes first."""
        names = ColumnNames("id", "text", "part")
        keys = [names.take(version.question_key, "answer") for version in self.versions]
        texts = (
            [names.take(one.key, "answer") for one in self.free_texts.questions] if self.free_texts else []
        )
        answers: list[Feature] = []
        for key, version in zip(keys, self.versions, strict=True):
            answers.append({"name": key, **version.consensus.feature})
            answers.append({"name": names.take(f"{key}_status", "answer"), **STRING})
            answers += (
                {"name": names.take(f"{key}__{category}", "answer"), "dtype": "int8"}
                for category in version.consensus.indicators
            )
        answers += ({"name": name, **STRING} for name in texts)
        if self._has_assisted:
            answers.append({"name": names.take("assisted", "gold"), **BOOLEAN})
        metadata = [names.take(field, "metadata") for field in self.fields]
        plain = ["id", "text", *metadata, *(["part"] if self.split and not self.part else [])]
        return [*({"name": name, **STRING} for name in plain), *answers]

    @property
    def _has_assisted(self) -> bool:
        return any(version.assisted for version in self.versions)

    @property
    def columns(self) -> list[str]:
        return [feature["name"] for feature in self.features]

    def rows(self) -> Iterator[Sequence[object]]:
        indicators = [version.consensus.indicators for version in self.versions]
        for chunk in self._chunks():
            gold = self._cells(chunk)
            columns, texts, parts = list(gold.values()), list(self._texts(chunk, gold)), None
            if self.split and not self.part:
                parts = dict(
                    self.split.assignments.filter(document__in=chunk).values_list("document", "part")
                )
            marked = GoldItem.objects.filter(version__in=self.versions, document__in=chunk, assisted=True)
            assisted = set(marked.values_list("document", flat=True)) if self._has_assisted else set()
            documents = Document.with_staged.filter(pk__in=chunk).order_by("pk")
            for pk, key, text, metadata in documents.values_list("pk", "key", "text", "metadata"):
                row: list[Any] = [key, text, *map(metadata.get, self.fields)]
                if parts is not None:
                    row.append(parts.get(pk))
                for cells, categories in zip(columns, indicators, strict=True):
                    value, status = cells[pk]
                    row += value, status, *(None if value is None else int(c in value) for c in categories)
                row += (column.get(pk) for column in texts)
                if self._has_assisted:
                    row.append(None if any(one[pk][1] == WITHHELD for one in columns) else pk in assisted)
                yield row

    def contradicted(self) -> list[GoldVersion]:
        """The versions that don't fit those that they depend on, as when those were built anew."""
        found = set[str]()
        for chunk in self._chunks():
            cells = self._cells(chunk)
            for version, withheld in zip(self.versions, self.withheld, strict=True):
                if version.question.depends_on and cells[version.question_key] != _stored(
                    version, withheld, chunk
                ):
                    found.add(version.question_key)
        return [version for version in self.versions if version.question_key in found]

    def _chunks(self) -> Iterator[list[int]]:
        return batched(list(self.documents.values_list("pk", flat=True)), DOCUMENTS_AT_ONCE)

    def _texts(self, documents: list[int], gold: dict[str, dict[int, Cell]]) -> Iterator[dict[int, str]]:
        """For each free-text question, its texts by document, except where the gold doesn't ask it."""
        if self.free_texts is None:
            return
        texts = self.free_texts.on(documents)
        by_key = {version.question_key: version for version in self.versions}
        for question in self.free_texts.questions:
            cells: dict[int, Cell] = {pk: (text, GOLD) for pk, text in texts[question.key].items()}
            if question.ask_if and (parent := by_key.get(question.ask_if.question)):
                cells = _following(question.key, cells, parent, gold[parent.question_key])
            yield {pk: texts[question.key][pk] for pk in cells if cells[pk][1] != Outcome.NOT_ASKED}

    def _cells(self, documents: list[int]) -> dict[str, dict[int, Cell]]:
        """By question and document."""
        cells: dict[str, dict[int, Cell]] = {}
        by_key = {version.question_key: version for version in self.versions}
        for version, withheld in zip(self.versions, self.withheld, strict=True):
            key = version.question_key
            cells[key] = _stored(version, withheld, documents)
            condition = version.question.ask_if
            if condition and condition.question in cells:
                cells[key] = _following(
                    key, cells[key], by_key[condition.question], cells[condition.question]
                )
            if version.question.over in cells:
                cells[key] = _over(version.question, cells[key], cells[version.question.over])
        return cells


def _stored(version: GoldVersion, withheld: QuerySet[Document], documents: list[int]) -> dict[int, Cell]:
    cells: dict[int, Cell] = dict.fromkeys(documents, (None, MISSING))
    omissions = version.omissions.filter(document__in=documents).values_list("document", "outcome")
    cells |= {pk: (None, outcome) for pk, outcome in omissions}
    values = gold_values(version.items.filter(document__in=documents))
    cells |= {pk: (value, GOLD) for pk, value in values.items()}
    return cells | dict.fromkeys(
        withheld.filter(pk__in=documents).values_list("pk", flat=True), (None, WITHHELD)
    )


def _following(
    key: str, own: dict[int, Cell], parent: GoldVersion, parents: Mapping[int, Cell]
) -> dict[int, Cell]:
    """A follow-up's cells, made to fit a parent's version that wasn't built together with it."""
    questions = parent.revision.questions
    question = questions.get(key)  # As the parent's revision has it, so that the categories match.
    if not (question and question.ask_if and question.ask_if.question == parent.question_key):
        return own

    def fitted(cell: Cell, answer: Value | None, status: str) -> Cell:
        if cell[1] in (WITHHELD, MISSING) or status in (WITHHELD, MISSING):
            return cell
        if answer is None:
            return None, Outcome.NOT_ASKED.value if status == Outcome.UNANSWERED else status
        if not is_asked(question, questions, {parent.question_key: answer}):
            return None, Outcome.NOT_ASKED.value
        return (None, MISSING) if cell[1] == Outcome.NOT_ASKED else cell

    return {pk: fitted(cell, *parents[pk]) for pk, cell in own.items()}


def _over(question: Question, own: dict[int, Cell], underlying: Mapping[int, Cell]) -> dict[int, Cell]:
    """The cells of relations, without those that link what a version of their spans lacks."""

    def fitted(cell: Cell, answer: Value | None, status: str) -> Cell:
        if cell[0] is None or status in (WITHHELD, MISSING) or question.within(cell[0], answer) == cell[0]:
            return cell
        return None, Outcome.UNRESOLVED.value

    return {pk: fitted(cell, *underlying[pk]) for pk, cell in own.items()}
