"""Documents and labels as tables that import again unchanged."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import groupby
from operator import itemgetter
from typing import Any, TypeAlias

import msgspec
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from annotation.documents.models import Document
from annotation.files.column_names import ASSISTED, HISTORY, REMARKS, details_of
from annotation.files.layout import wide_column
from annotation.files.writers import MarkedText, SparseRow
from annotation.labels.models import Label, has_assistance, label_state
from annotation.projects.models import Member
from annotation.question_types import Question
from annotation.rounds.blindness import visible_fields, withheld_rounds
from annotation.rounds.models import Round

Export: TypeAlias = tuple[list[str], Iterator[Sequence[object]]]

ROWS_AT_A_TIME = 500


def documents_table(member: Member, documents: QuerySet[Document]) -> Export:
    names = visible_fields(member)

    def rows() -> Iterator[Sequence[object]]:
        stored = documents.order_by("pk").values_list("key", "text", Cast("metadata", TextField()))
        for key, text, metadata in stored.iterator(ROWS_AT_A_TIME):
            yield key, text, *map(msgspec.json.decode(metadata).get, names)

    return ["id", "text", *names], rows()


def labels_name(member: Member, round: Round) -> str:
    """Of the file, less its suffix. It says if labels are left out, lest it be taken for the whole round."""
    name = f"{member.project.slug}-round-{round.number}-labels"
    return f"{name}-partial" if withheld_rounds(member).contains(round) else name


def labels_table(member: Member, round: Round, *, layout: str, comments: bool, history: bool) -> Export:
    """The round's labels, less those that the member is still blind to."""
    labels = round.labels.visible_to(member)
    possible = details_of(round.revision.questions.values())
    details = [name for name in possible if name != ASSISTED and (comments or name not in REMARKS)]
    fields = [*round.revision.questions, *details]
    if has_assistance([round]):
        details.append(ASSISTED)
        fields.append(ASSISTED if ASSISTED in possible else f"label_{ASSISTED}")
    if history:
        rows = _long(round, labels, [*details, "created_at", "on_gold", "current", "late", "void"])
        return ["id", "text", "annotator", *fields, *HISTORY], map(partial(_with_state, round), rows)
    rows = _long(round, labels.current().without_gold(), details)
    if layout == "long":
        return ["id", "text", "annotator", *fields], rows
    names = list(round.participants.order_by("member__name").values_list("member__name", flat=True))
    columns = [wide_column(name, field) for name in names for field in fields]
    return ["id", "text", *columns], _wide(rows, names, len(fields))


def marked_texts(member: Member, round: Round, question: Question) -> Iterator[MarkedText]:
    labels = round.labels.visible_to(member).counted()
    for key, text, name, *values, assisted in _long(round, labels, [ASSISTED]):
        answers = dict(zip(round.revision.questions, values, strict=True))
        if (value := answers[question.key]) is not None:
            marks = question.marks(value, answers.get(question.over))
            yield MarkedText(
                {"id": key, "annotator": name} | ({ASSISTED: "true"} if assisted else {}), text, *marks
            )


def _long(round: Round, labels: QuerySet[Label], more: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    names = dict(Member.objects.filter(project_id=round.project_id).values_list("pk", "name"))

    @lru_cache(maxsize=1_000)
    def values_in(answers: str) -> list[object]:
        return list(map(msgspec.json.decode(answers).get, round.revision.questions))

    rows = labels.order_by("document", "annotator", "pk").values_list(
        "document__key", "document__text", "annotator", Cast("answers", TextField()), *more
    )
    for key, text, annotator, answers, *rest in rows.iterator(ROWS_AT_A_TIME):
        yield key, text, names[annotator], *values_in(answers), *rest


def _with_state(round: Round, row: tuple[Any, ...]) -> tuple[Any, ...]:
    *label, saved_at, on_gold, current, late, void = row
    if on_gold and current:
        return *label, saved_at.isoformat(), "practice" if round.practice else "check"
    return *label, saved_at.isoformat(), label_state(current=current, late=late, void=void)


def _wide(rows: Iterator[tuple[Any, ...]], names: Sequence[str], width: int) -> Iterator[Sequence[object]]:
    starts = {name: 2 + width * place for place, name in enumerate(names)}
    for document, labels in groupby(rows, itemgetter(0, 1)):
        filled = dict(enumerate(document))
        for label in labels:
            filled.update(enumerate(label[3:], starts[label[2]]))
        yield SparseRow(2 + width * len(names), filled)
