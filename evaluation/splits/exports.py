"""A gold version's items, for downloads and releases. They are in this stage because it knows the seal."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, Self, TypedDict

import msgspec
from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast
from django.utils.functional import cached_property

from annotation.documents.models import Document
from annotation.documents.queries import annotators_fields
from annotation.errors import Forbidden
from annotation.files.chats import Message, messages_in
from annotation.files.writers import MarkedText
from annotation.projects.models import Member, Project
from annotation.projects.roles import Permission
from annotation.question_types import Value
from annotation.results import Inline, Omittable
from evaluation.adjudication.latest_answers import withdrawn
from evaluation.gold.models import GoldItem, GoldVersion, votes_in
from evaluation.splits.models import Assignment, Split
from evaluation.splits.parquet import Feature, features_of
from evaluation.splits.queries import in_part, items_in
from evaluation.splits.seal import hand_out

OWN_COLUMNS = {"id", "text", "label", "source", "votes", "part", "assisted"}


class VoteCount(TypedDict):
    value: Value
    count: int


@dataclass(slots=True)
class ExportedItem:
    """A gold item. Its document's context fields are further keys."""

    id: str
    text: str
    messages: Omittable[list[Message] | None]
    """If it is a chat, of which `text` is the transcript."""
    context: Inline[dict[str, Any]]
    label: Value
    """Null where it is withheld from you."""
    source: Omittable[str | None]
    votes: Omittable[list[VoteCount] | None]
    part: Omittable[str | None]
    assisted: Omittable[bool | None] = None
    """In a version with assisted labels: whether this document has one."""


@dataclass(frozen=True)
class GoldExport:
    """A selection of a version's items, and the columns to give for them."""

    version: GoldVersion
    withheld: QuerySet[Document]
    """The documents that come without their label, source and votes."""
    split: Split | None = None
    part: str | None = None
    sources: bool = True
    votes: bool = False
    only_source: str | None = None
    without_withdrawn: bool = False
    fields: Sequence[str] | None = None
    """The metadata to give. By default, what annotators read."""

    @classmethod
    def for_member(
        cls,
        member: Member,
        version: GoldVersion,
        *,
        split: Split | None,
        part: str | None,
        votes: bool,
        source: str | None,
    ) -> Self:
        """An export of what the member may see. What a modeller gets is recorded as handed out."""
        reviews = member.may(Permission.REVIEW)
        if (votes or source) and not reviews:
            raise Forbidden(f"Your role, {member.role}, doesn't let you {Permission.REVIEW.value}.")
        hand_out(member, version, in_part(version.telling_omissions, split, part))
        withheld = hand_out(member, version, items_in(version, split, part))
        return cls(version, withheld, split, part, sources=reviews, votes=votes, only_source=source)

    @property
    def name(self) -> str:
        stem = f"{self.version.project.slug}-gold-{self.version.number}"
        return f"{stem}-split-{self.split.number}-{self.part or 'all'}" if self.split else stem

    @cached_property
    def context(self) -> dict[str, str]:
        return context_columns(self.version.project, self.fields)

    @property
    def optional_columns(self) -> list[str]:
        wanted = {"source": self.sources, "votes": self.votes, "part": self.split and not self.part}
        wanted["assisted"] = bool(self.version.assisted)
        return [name for name in wanted if wanted[name]]

    @property
    def columns(self) -> list[str]:
        return ["id", "text", *self.context, "label", *self.optional_columns]

    @property
    def features(self) -> list[Feature]:
        return features_of(self.version, self.columns)

    @property
    def items(self) -> QuerySet[GoldItem]:
        items = items_in(self.version, self.split, self.part).order_by("document")
        if self.without_withdrawn:
            items = items.exclude(document__in=withdrawn(self.version.project))
        return items.filter(source=self.only_source) if self.only_source else items

    @property
    def decoys(self) -> QuerySet[Document]:
        """The withheld documents that a follow-up has no gold for. They are listed like those it has."""
        omitted = in_part(self.version.telling_omissions, self.split, self.part)
        decoys = self.withheld.filter(pk__in=omitted.values("document")).order_by("pk")
        return decoys.filter(withdrawn_at=None) if self.without_withdrawn else decoys

    @property
    def documents(self) -> QuerySet[Any]:
        """The primary key of each record's document."""
        if not self.version.question.ask_if:
            return self.items.values_list("document", flat=True)
        listed = Q(pk__in=self.items.values("document")) | Q(pk__in=self.decoys.values("pk"))
        return Document.with_staged.filter(listed).order_by("pk").values_list("pk", flat=True)

    def records(self, documents: Sequence[int] | None = None) -> Iterator[ExportedItem]:
        """All the items, or those of some documents."""
        items, hidden, decoys = self.items, self.withheld, self.decoys
        assignments = (
            self.split.assignments.all() if self.split and not self.part else Assignment.objects.none()
        )
        if documents is not None:
            items, assignments = (
                items.filter(document__in=documents),
                assignments.filter(document__in=documents),
            )
            hidden, decoys = hidden.filter(pk__in=documents), decoys.filter(pk__in=documents)
        withheld = set(hidden.values_list("pk", flat=True))
        parts = dict(assignments.values_list("document", "part"))
        unlabelled = decoys.values_list("pk", "key", "text", "turns", Cast("metadata", TextField())).iterator(
            500
        )
        for pk, key, text, turns, metadata, *gold in heapq.merge(_read(items), unlabelled, key=itemgetter(0)):
            fields = msgspec.json.decode(metadata) if self.context else {}
            context = {column: fields.get(name) for column, name in self.context.items()}
            messages = turns and messages_in(text, turns)
            item = ExportedItem(
                key, text, messages, context, label=None, source=None, votes=None, part=parts.get(pk)
            )
            if gold and pk not in withheld:
                value, source, labels, assisted = gold
                item.assisted = assisted if self.version.assisted else None
                item.label = msgspec.json.decode(value)
                if self.sources:
                    item.source = source
                if self.votes:
                    item.votes = [{"value": v, "count": n} for v, n in votes_in(msgspec.json.decode(labels))]
            yield item

    def rows(self) -> Iterator[Sequence[object]]:
        optional = self.optional_columns
        for item in self.records():
            more = [getattr(item, name) for name in optional]
            yield [item.id, item.text, *item.context.values(), item.label, *more]

    def marked_texts(self) -> Iterator[MarkedText]:
        for item in self.records():
            comments = {"id": item.id}
            if item.part:
                comments["part"] = item.part
            if item.assisted:
                comments["assisted"] = "true"
            if item.label is None:
                yield MarkedText(comments | {"withheld": "true"}, item.text)
            else:
                yield MarkedText(comments, item.text, *self.version.question.marks(item.label))


def context_columns(project: Project, fields: Sequence[str] | None = None) -> dict[str, str]:
    """These fields, or else the replies and the context fields, by the names of their columns."""
    names = annotators_fields(project) if fields is None else fields
    return {f"context_{name}" if name.casefold() in OWN_COLUMNS else name: name for name in names}


def _read(items: QuerySet[GoldItem]) -> Iterator[tuple[Any, ...]]:
    metadata, value, labels = (Cast(name, TextField()) for name in ("document__metadata", "value", "labels"))
    columns = (
        "document",
        "document__key",
        "document__text",
        "document__turns",
        metadata,
        value,
        "source",
        labels,
        "assisted",
    )
    return items.values_list(*columns).iterator(500)
