from functools import partial

from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.documents.chats import with_messages
from annotation.documents.queries import find_document, page_size_for
from annotation.files.writers import batched
from annotation.projects.access import ProjectView
from annotation.projects.models import Member, Project
from annotation.projects.roles import Permission
from annotation.web.api import body_of, validated
from annotation.web.downloads import table_download
from annotation.web.pagination import PAGING, USUAL_PAGE_SIZE, ResultPage, result_page
from evaluation.adjudication import services, tasks
from evaluation.adjudication.disputes import (
    DisputeList,
    Disputes,
    DocumentDisputes,
    DocumentDisputesList,
    QueueSizes,
    load_disputes,
    queue_for,
    queue_keys,
)
from evaluation.adjudication.models import Adjudication
from evaluation.adjudication.queries import (
    chosen_rounds,
    current_questions,
    question_with_gold,
    visible_adjudications,
    with_states,
)
from evaluation.adjudication.serializers import (
    AdjudicationFilterSerializer,
    AdjudicationSerializer,
    CaseSerializer,
    DecidedDocumentSerializer,
    DecisionSerializer,
    DisputeQuerySerializer,
    DocumentDecisionSerializer,
    DocumentDisputesQuerySerializer,
    ReferralSerializer,
    UndoSerializer,
    question_in,
)
from evaluation.agreement.queries import rounds_asking
from evaluation.reports.files import file_schema, wait_for_report
from evaluation.reports.responses import STALE
from evaluation.reports.tasks import Reported, Snapshot


def _decisions(request: Request, member: Member) -> QuerySet[Adjudication]:
    asked = validated(AdjudicationFilterSerializer, request.query_params)
    lookups = {"question": "question_key", "document": "document__key"}
    return visible_adjudications(member).filter(**{lookups[name]: value for name, value in asked.items()})


def _body(project: Project, decision: Adjudication) -> object:
    return AdjudicationSerializer(with_states(project, [decision])[0]).data


class Adjudications(ProjectView):
    needs = Permission.REVIEW

    @extend_schema(parameters=[AdjudicationFilterSerializer], responses=AdjudicationSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Every decision, newest first, with those that were replaced or undone: see `state`."""
        page = with_states(self.project, self.paginate_queryset(_decisions(request, self.member)) or [])
        return self.get_paginated_response(AdjudicationSerializer(page, many=True).data)

    @extend_schema(request=DecisionSerializer, responses={201: AdjudicationSerializer})
    def post(self, request: Request) -> Response:
        """Decide a document, in the categories of the revision that it was labelled under.

        Where another expert has decided it, the answer is 409 unless `replaces` names that decision.
        """
        body = body_of(request, DecisionSerializer)
        document = find_document(self.project, body.pop("document"))
        question = question_in(request, self.project, body)
        decision = services.decide(self.member, document, question.key, **body)
        return Response(_body(self.project, decision), 201)


class DocumentAdjudications(ProjectView):
    needs = Permission.REVIEW

    @extend_schema(request=DocumentDecisionSerializer, responses={201: DecidedDocumentSerializer})
    def post(self, request: Request) -> Response:
        """Decide several questions of a document, or discard it whole. All are stored, or none.

        A follow-up that they newly ask, and that nobody has answered, must be among them.
        """
        body = body_of(request, DocumentDecisionSerializer)
        document = find_document(self.project, body["document"])
        options = {"rounds": body["rounds"], "replaces": body["replaces"]}
        if body["discard"]:
            made = services.discard(self.member, document, body["reason"], **options)
        else:
            decisions = {
                one["question"]: services.Decision(one["value"], one["reason"] or body["reason"])
                for one in body["decisions"]
            }
            for key in decisions.keys() - current_questions(self.project).keys():
                question_with_gold(self.project, key)  # Refuses an unknown one, and a free text.
            made = services.decide_together(self.member, document, decisions, **options)
        return Response(DecidedDocumentSerializer({"decisions": with_states(self.project, made)}).data, 201)


class AdjudicationsFile(ProjectView):
    needs = Permission.REVIEW

    @file_schema("table", AdjudicationFilterSerializer)
    def get(self, request: Request, suffix: str) -> HttpResponseBase:
        """Every decision, with its document's text."""
        serializer = AdjudicationSerializer()
        batches = batched(_decisions(request, self.member).iterator(500), 500)
        decisions = (one for batch in batches for one in with_states(self.project, batch))
        rows = ([*serializer.to_representation(one).values(), one.document.text] for one in decisions)
        table = with_messages(self.project, [*serializer.fields, "text"], rows, id_column="document")
        return table_download(f"{self.project.slug}-decisions", suffix, *table)


class AdjudicationDetail(ProjectView):
    needs = Permission.REVIEW
    serializer_class = AdjudicationSerializer

    def get(self, request: Request, id: int) -> Response:
        """One decision, with the labels that it was made on."""
        return Response(_body(self.project, get_object_or_404(visible_adjudications(self.member), pk=id)))

    @extend_schema(parameters=[UndoSerializer])
    def delete(self, request: Request, id: int) -> Response:
        """Undo a decision. It stays in the history, and the one before it counts again."""
        decision = get_object_or_404(visible_adjudications(self.member), pk=id)
        services.undo(self.member, decision, **validated(UndoSerializer, request.query_params))
        return Response(status=204)


def _queue_page(
    request: Request, member: Member, key: str | None, rounds: list[int], show: str
) -> tuple[ResultPage[DocumentDisputes], QueueSizes, Snapshot[Disputes]]:
    project, rounds = member.project, sorted(set(rounds))
    chosen_rounds(project, rounds)  # Refuses an unknown round.
    if key:
        rounds_asking(project, key, rounds)
    queue = queue_for(member, wait_for_report(request, member, tasks.disputes, rounds=rounds), key)
    load = partial(load_disputes, project, queue_keys(project, key), rounds)
    documents = queue.showing(show)
    page = result_page(request, documents, load, size=page_size_for(documents[:USUAL_PAGE_SIZE]))
    return page, QueueSizes.of(queue), tasks.disputes.stored(project, rounds=rounds)


class DisputedDocuments(ProjectView):
    needs = Permission.REVIEW

    @extend_schema(
        parameters=[DocumentDisputesQuerySerializer, STALE, *PAGING], responses=Reported[DocumentDisputesList]
    )
    def get(self, request: Request) -> Response:
        """The documents that wait for an expert on any question, each with the questions that wait."""
        asked = validated(DocumentDisputesQuerySerializer, request.query_params)
        named = asked.pop("question")
        key = question_with_gold(self.project, named).key if named else None
        page, sizes, snapshot = _queue_page(request, self.member, key, **asked)
        return Response(snapshot.json(DocumentDisputesList(page, sizes)))


class OpenDisputes(ProjectView):
    needs = Permission.REVIEW

    @extend_schema(parameters=[DisputeQuerySerializer, STALE, *PAGING], responses=Reported[DisputeList])
    def get(self, request: Request) -> Response:
        """The documents that wait for an expert on one question, with their votes.

        First come those that were sent back or overtaken, then the ties, then the closest votes.
        """
        asked = validated(DisputeQuerySerializer, request.query_params)
        key = question_in(request, self.project, asked).key
        page, sizes, snapshot = _queue_page(request, self.member, key, **asked)
        votes = ResultPage(page.count, page.next, page.previous, [one.on(key) for one in page.results])
        return Response(snapshot.json(DisputeList(votes, sizes)))

    @extend_schema(request=ReferralSerializer, responses={201: ReferralSerializer})
    def post(self, request: Request) -> Response:
        """Send a document to the head of the queue, whatever its labels say."""
        body = body_of(request, ReferralSerializer)
        document = find_document(self.project, body["document"])
        question = question_in(request, self.project, body)
        services.refer(self.member, document, question.key, note=body["note"])
        return Response({"document": document.key, "question": question.key, "note": body["note"]}, 201)

    @extend_schema(parameters=[CaseSerializer], responses={204: None})
    def delete(self, request: Request) -> Response:
        """Cancel the request for a document that was sent back."""
        asked = validated(CaseSerializer, request.query_params)
        document = find_document(self.project, asked["document"])
        services.cancel_referral(self.member, document, question_in(request, self.project, asked).key)
        return Response(status=204)
