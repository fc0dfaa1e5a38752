from collections.abc import Iterator
from functools import lru_cache

import msgspec
from django.db.models import Exists, OuterRef, QuerySet, TextField
from django.db.models.functions import Cast

from annotation.documents.models import Document
from annotation.labels.models import Label, finished_by
from annotation.projects.models import Member
from annotation.question_types import Value
from annotation.rounds.models import Place


def answer_rows(labels: QuerySet[Label], question_key: str) -> Iterator[tuple[int, int, Value]]:
    """(document, annotator, value) of each label that answers the question. Equal values may be shared."""

    @lru_cache(maxsize=10_000)
    def value_in(answers: str) -> Value | None:
        return msgspec.json.decode(answers).get(question_key)

    # In the order of the table, where SQLite would otherwise hop about it annotator by annotator.
    labels = labels if labels.ordered else labels.order_by("document")
    rows = labels.values_list("document", "annotator", Cast("answers", TextField()))
    for document, annotator, answers in rows.iterator(10_000):
        if (value := value_in(answers)) is not None:
            yield document, annotator, value


def blind_documents(member: Member) -> QuerySet[Document]:
    """The documents of the member's open rounds that they have yet to finish, so mustn't learn about."""
    rounds = list(member.participations.at_work().values_list("round", flat=True))
    if not rounds:
        return Document.objects.none()
    unfinished = Place.objects.filter(~finished_by(member), round__in=rounds, document=OuterRef("pk"))
    return member.project.documents.filter(Exists(unfinished))
