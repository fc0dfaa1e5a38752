"""Searches and pages the documents. There may be a million, so no query counts or skips them all."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.documents.models import Document
from annotation.documents.search import containing, having, scanned
from annotation.errors import Invalid, quote
from annotation.guidelines.queries import example_ids, find_question
from annotation.labels.models import Label, LabelQuerySet
from annotation.projects.models import Member, Project
from annotation.rounds.blindness import blind_documents, check_visible_field
from evaluation.adjudication.latest_answers import withdrawn
from evaluation.browser.answers import differing_peers, with_answer
from evaluation.browser.filters import DocumentSearch, Show
from evaluation.gold.models import GoldItem

MOST_COUNTED = 1_000


def find_documents(member: Member, search: DocumentSearch) -> QuerySet[Document]:
    project = member.project
    documents = containing(project, search.q) if search.q else project.documents.all()
    documents = documents.filter(*_label_filters(project, search))
    for name, value in search.metadata:
        check_visible_field(member, name, field="field")
        documents = documents.filter(having(name, value))
    documents = documents.filter(*(_state_filter(project, search, show) for show in search.show))
    return documents.exclude(pk__in=blind_documents(member)) if search.by_labels else documents


def _label_filters(project: Project, search: DocumentSearch) -> list[Q]:
    """An answer, its annotator, its round and its being disputed are asked of one and the same label."""
    given = _given_by(project, search)
    remarks = [given.flagged()] if Show.FLAGGED in search.show else []
    if Show.COMMENTED in search.show or search.comment:
        commented = given.of_kind("commented")
        if search.comment:
            commented = commented.filter(
                scanned(commented.filter(round__project=project), "comment", search.comment)
            )
        remarks.append(commented)
    filters = [Q(Exists(labels.filter(document=OuterRef("pk")))) for labels in remarks]

    answers, question = given.counted(), None
    if search.question or search.asks_for_answer:
        question = find_question(project, search.question or None)
        answers = answers.filter(with_answer(project, answers, question, search))
    if Show.DISPUTED in search.show:
        answers = answers.filter(Exists(differing_peers(project, question)))
    answered, negated = Q(Exists(answers.filter(document=OuterRef("pk")))), Show.UNLABELLED in search.show
    # A skip can have a remark, and imported gold needs no label.
    by_whom = (search.annotator or search.round) and not remarks
    implied = search.asks_for_answer or by_whom or (question and Show.GOLD not in search.show)
    if negated:
        filters.append(~answered)
    if {Show.LABELLED, Show.DISPUTED}.intersection(search.show) or (implied and not negated):
        filters.append(answered)
    return filters


def _given_by(project: Project, search: DocumentSearch) -> LabelQuerySet:
    labels = Label.objects.published().without_gold()
    if search.annotator:
        if not (annotator := project.members.filter(name=search.annotator).first()):
            raise Invalid(f"The project has no member {quote(search.annotator)}.", field="annotator")
        labels = labels.filter(annotator=annotator)
    if search.round:
        if not (round := project.rounds.filter(number=search.round).first()):
            raise Invalid(f"The project has no round {search.round}.", field="round")
        labels = labels.filter(round=round)
    return labels


def _state_filter(project: Project, search: DocumentSearch, show: str) -> Q:
    match show:
        case Show.ADJUDICATED:
            decisions = project.adjudications.filter(undone_at=None)
            if search.question:
                decisions = decisions.filter(question_key=search.question)
            return Q(pk__in=decisions.values("document"))
        case Show.GOLD:
            items = GoldItem.objects.filter(document=OuterRef("pk"), version__number__isnull=False)
            return Q(
                Exists(items.filter(version__question_key=search.question) if search.question else items)
            )
        case Show.EXAMPLE:
            return Q(pk__in=Document.with_staged.filter(project=project, key__in=example_ids(project)))
        case Show.WITHDRAWN:
            return Q(pk__in=withdrawn(project))
    return Q()  # The others are about labels.


def count_documents(project: Project) -> int:
    """The number of published documents. Only those of batches that aren't indexed yet are counted."""
    sizes = dict(project.batches.filter(published=True).values_list("pk", "index_progress__documents"))
    others = Document.with_staged.filter(batch__in=[batch for batch, size in sizes.items() if size is None])
    return sum(filter(None, sizes.values())) + others.count()


@dataclass(frozen=True)
class DocumentPage:
    """A page of documents, and the primary keys from which the pages beside it start."""

    documents: list[Document]
    found: int
    """How many documents match from this page on. The count stops once it passes `MOST_COUNTED`."""
    before: int | None
    after: int | None


def page_of(
    documents: QuerySet[Document], size: int, *, after: int | None, before: int | None
) -> DocumentPage:
    ahead = documents.filter(pk__lt=before) if before else documents.filter(pk__gt=after or 0)
    pks = list(ahead.order_by("-pk" if before else "pk").values_list("pk", flat=True)[: MOST_COUNTED + 1])
    page = list(Document.with_staged.filter(pk__in=pks[:size]).order_by("pk"))
    if not page:
        return DocumentPage([], 0, None, None)
    more = len(pks) > size
    has_earlier = more if before else bool(after)
    has_later = bool(before) or more
    return DocumentPage(
        page, len(pks), page[0].pk if has_earlier else None, page[-1].pk if has_later else None
    )
