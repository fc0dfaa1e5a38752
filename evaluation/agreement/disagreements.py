"""The disputed documents with their labels, as one member may see them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.core.paginator import Paginator
from rest_framework.utils.urls import replace_query_param

from annotation.documents.models import Document
from annotation.errors import Invalid
from annotation.labels.models import Label
from annotation.projects.models import Member
from annotation.question_types import Value
from annotation.results import Internal
from annotation.rounds.blindness import blind_documents
from annotation.web.pagination import Pagination
from evaluation.agreement.models import Cause
from evaluation.agreement.parameters import UNTAGGED, RoundScope
from evaluation.agreement.queries import documents_of, share_of
from evaluation.agreement.results import DisputedDocuments
from evaluation.reports.tasks import Snapshot

DOCUMENTS_AT_ONCE = 500


@dataclass(frozen=True)
class DisputedLabel:
    annotator: str
    value: Value | None
    skipped: bool
    unsure: bool
    comment: str


@dataclass(frozen=True)
class Disagreement:
    id: str
    text: str
    cause: Cause | None
    labels: list[DisputedLabel]
    """Skips included."""
    document: Internal[Document]


@dataclass(frozen=True)
class DisagreementPage:
    count: int
    next: str | None
    previous: str | None
    hidden: int
    """The round's documents that you have yet to label."""
    results: list[Disagreement]


def with_cause(scope: RoundScope, found: DisputedDocuments) -> tuple[list[int], Counter[str]]:
    """The documents that have the requested cause, and how many of all have each cause."""
    tags, wanted = _causes(scope), scope.parameters["cause"]
    causes = {document: tags.get(document, UNTAGGED) for document in found.documents}
    return [document for document, cause in causes.items() if wanted in ("", cause)], Counter(causes.values())


def _causes(scope: RoundScope, **only: object) -> dict[int, Cause]:
    tags = scope.round.cause_tags.filter(question=scope.question.key, **only)
    return {document: Cause(cause) for document, cause in tags.values_list("document", "cause")}


def load(member: Member, scope: RoundScope, ids: Sequence[int]) -> Iterator[Disagreement]:
    for start in range(0, len(ids), DOCUMENTS_AT_ONCE):
        some = ids[start : start + DOCUMENTS_AT_ONCE]
        documents, causes = Document.objects.in_bulk(some), _causes(scope, document__in=some)
        visible = Label.objects.current().visible_to(member).filter(round__in=scope.rounds, document__in=some)
        visible = share_of(visible, scope.selection.labels, scope.rounds)
        visible = visible.without_gold().as_first_given(scope.rounds)
        if scope.selection.annotators:
            visible = visible.filter(annotator__in=scope.selection.annotators)
        columns = "document", "annotator__name", "answers", "skipped", "unsure", "comment"
        labels = defaultdict[int, dict[str, DisputedLabel]](dict)
        # In pooled rounds, an annotator's first answer is the one that was measured.
        in_order = visible.order_by("annotator__name", "skipped", "round__number")
        for pk, name, answers, *rest in in_order.values_list(*columns):
            labels[pk].setdefault(name, DisputedLabel(name, answers.get(scope.question.key), *rest))
        for pk in some:
            document = documents[pk]
            yield Disagreement(
                document.key, document.text, causes.get(pk), list(labels[pk].values()), document
            )


def page_json(
    member: Member, scope: RoundScope, snapshot: Snapshot[DisputedDocuments], url: str
) -> dict[str, Any]:
    """The page of the API's list that `url` asks for."""
    assert snapshot.data is not None
    documents, _ = with_cause(scope, snapshot.data)
    pages = Paginator(documents, min(scope.parameters["page_size"], Pagination.max_page_size))
    if scope.parameters["page"] > pages.num_pages:
        raise Invalid(str(Pagination.invalid_page_message), field="page")
    page = pages.page(scope.parameters["page"])
    return snapshot.json(
        DisagreementPage(
            count=pages.count,
            next=replace_query_param(url, "page", page.number + 1) if page.has_next() else None,
            previous=replace_query_param(url, "page", page.number - 1) if page.has_previous() else None,
            hidden=blind_documents(member).filter(pk__in=documents_of(scope.rounds)).count(),
            results=list(load(member, scope, list(page))),
        )
    )
