"""The documents behind a figure, as one member may see them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from annotation.documents.models import Document
from annotation.labels.models import Label
from annotation.labels.queries import blind_documents
from annotation.projects.models import Member
from annotation.question_types import Value
from evaluation.agreement.results import Disputed, Groups, PairDetail
from evaluation.agreement.scope import UNTAGGED, Scope
from evaluation.agreement.tasks import disputed_report, groups_report, pair_report
from evaluation.reports.tasks import Report

DOCUMENTS_AT_ONCE = 500

Source = Disputed | Groups | PairDetail


@dataclass(frozen=True)
class Selection:
    documents: list[int]
    hidden: int
    """How many more there are that the member has yet to label."""
    causes: dict[str, int]
    """How many documents have each cause, before the choice of one."""


@dataclass(frozen=True)
class Case:
    document: Document
    labels: list[Label]
    """Skips included."""
    values: list[Value | None]
    cause: str | None


def source_of(scope: Scope) -> tuple[Report[Any], dict[str, Any]]:
    """The report that lists the documents that were asked for, and its arguments."""
    if scope.asked["cell"]:
        return pair_report, scope.arguments("a", "b")
    if scope.asked["field"]:
        return groups_report, scope.arguments("field")
    return disputed_report, scope.arguments()


def part_of(scope: Scope) -> str:
    """Which of the source's lists was asked for."""
    return str(scope.asked["cell"] or scope.asked["value" if scope.asked["field"] else "confusion"])


def select(member: Member, scope: Scope, source: Source) -> Selection:
    listed = source.documents_in(part_of(scope))
    blind = set(blind_documents(member).values_list("pk", flat=True))
    visible = [document for document in listed if document not in blind]
    tags, by_cause = _causes(scope), defaultdict(list)
    for document in visible:
        by_cause[tags.get(document, UNTAGGED)].append(document)
    causes = {cause: len(documents) for cause, documents in by_cause.items()}
    chosen = by_cause[scope.asked["cause"]] if scope.asked["cause"] else visible
    return Selection(chosen, len(listed) - len(visible), causes)


def _causes(scope: Scope, **only: object) -> dict[int, str]:
    tags = scope.round.cause_tags.filter(question=scope.question.key, **only)
    return dict(tags.values_list("document", "cause"))


def cases(member: Member, scope: Scope, ids: Sequence[int]) -> Iterator[Case]:
    for start in range(0, len(ids), DOCUMENTS_AT_ONCE):
        some = ids[start : start + DOCUMENTS_AT_ONCE]
        documents, causes = Document.objects.in_bulk(some), _causes(scope, document__in=some)
        labels = defaultdict(list)
        visible = scope.round.labels.current().visible_to(member).filter(document__in=some)
        for label in visible.select_related("annotator").order_by("annotator__name"):
            labels[label.document_id].append(label)
        for pk in some:
            values = [label.answers.get(scope.question.key) for label in labels[pk]]
            yield Case(documents[pk], labels[pk], values, causes.get(pk))


def case_body(case: Case) -> dict[str, Any]:
    labels = [
        {
            "annotator": label.annotator.name,
            "value": value,
            "skipped": label.skipped,
            "unsure": label.unsure,
            "comment": label.comment,
        }
        for label, value in zip(case.labels, case.values, strict=True)
    ]
    return {"id": case.document.key, "text": case.document.text, "cause": case.cause, "labels": labels}
