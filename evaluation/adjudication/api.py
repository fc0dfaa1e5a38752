from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.documents.queries import find_document
from annotation.jobs.responses import job_response, job_schema
from annotation.projects.access import ProjectView
from annotation.projects.roles import Permission
from annotation.web.api import validated
from evaluation.adjudication import services, tasks
from evaluation.adjudication.disputes import queue_for
from evaluation.adjudication.queries import visible_adjudications
from evaluation.adjudication.serializers import (
    AdjudicationFilterSerializer,
    AdjudicationSerializer,
    DecisionSerializer,
    DisputeQuerySerializer,
    OpenDisputesSerializer,
    ReferralSerializer,
    question_in,
    queue_body,
)


class Adjudications(ProjectView):
    needs = Permission.REVIEW

    @extend_schema(parameters=[AdjudicationFilterSerializer], responses=AdjudicationSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Every decision, newest first, with those that were replaced or undone."""
        asked = validated(AdjudicationFilterSerializer, request.query_params)
        lookups = {"question": "question_key", "document": "document__key"}
        decisions = visible_adjudications(self.member).filter(**{lookups[n]: v for n, v in asked.items()})
        return self.paged(decisions, AdjudicationSerializer)

    @extend_schema(request=DecisionSerializer, responses={201: AdjudicationSerializer})
    def post(self, request: Request) -> Response:
        """Decide a document, in the categories of the revision that it was labelled under.

        Where another expert has decided it, the answer is 409 unless `replaces` names that decision.
        """
        body = validated(DecisionSerializer, request.data)
        document = find_document(self.project, body.pop("document"))
        question = question_in(request, self.project, body)
        decision = services.decide(self.member, document, question.key, **body)
        return Response(AdjudicationSerializer(decision).data, 201)


class AdjudicationDetail(ProjectView):
    needs = Permission.REVIEW
    serializer_class = AdjudicationSerializer

    def get(self, request: Request, id: int) -> Response:
        """One decision, with the labels that it was made on."""
        return Response(
            AdjudicationSerializer(get_object_or_404(visible_adjudications(self.member), pk=id)).data
        )

    def delete(self, request: Request, id: int) -> Response:
        """Undo a decision. It stays in the history, and the one before it counts again."""
        services.undo(self.member, get_object_or_404(visible_adjudications(self.member), pk=id))
        return Response(status=204)


class OpenDisputes(ProjectView):
    needs = Permission.REVIEW

    @job_schema(OpenDisputesSerializer, status=200, parameters=[DisputeQuerySerializer])
    def get(self, request: Request) -> Response:
        """The documents that wait for an expert: sent back, overtaken, tied, then the closest votes."""
        asked = validated(DisputeQuerySerializer, request.query_params)
        key, rounds = question_in(request, self.project, asked).key, sorted(set(asked["rounds"]))
        snapshot = tasks.disputes.stored(self.project, question=key, rounds=rounds)
        if snapshot.data is not None and not snapshot.stale:
            return Response(queue_body(queue_for(self.member, key, snapshot.data), asked["show"]))
        job = tasks.list_disputes.start(self.member, question=key, rounds=rounds, show=asked["show"])
        return job_response(request, job)

    @extend_schema(request=ReferralSerializer, responses={201: ReferralSerializer})
    def post(self, request: Request) -> Response:
        """Send a document to the head of the queue, whatever its labels and earlier decisions say."""
        body = validated(ReferralSerializer, request.data)
        document, question = (
            find_document(self.project, body["document"]),
            question_in(request, self.project, body),
        )
        referral = services.refer(self.member, document, question.key, note=body["note"])
        return Response(ReferralSerializer(referral).data, 201)
