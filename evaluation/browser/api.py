from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import remove_query_param, replace_query_param

from annotation.documents import services
from annotation.documents.models import Document
from annotation.documents.queries import context_fields
from annotation.projects.access import ProjectView
from annotation.projects.roles import Permission
from annotation.web.api import body_of, validated
from evaluation.browser.dossier import dossier_of
from evaluation.browser.search import MOST_COUNTED, Search, count_documents, find, window
from evaluation.browser.serializers import (
    ContextSerializer,
    DocumentIdSerializer,
    DocumentPageSerializer,
    DocumentSearchSerializer,
    DossierSerializer,
    MetadataFieldSerializer,
    WithdrawalSerializer,
)


class Documents(ProjectView):
    needs = Permission.REVIEW

    @extend_schema(parameters=[DocumentSearchSerializer], responses=DocumentPageSerializer)
    def get(self, request: Request) -> Response:
        """The project's documents, in the order in which they were added."""
        asked = validated(DocumentSearchSerializer, request.query_params)
        found = find(self.member, asked["search"])
        page = window(found, asked["page_size"], after=asked["after"], before=asked["before"])
        url = remove_query_param(remove_query_param(request.build_absolute_uri(), "after"), "before")
        body = {
            "count": None
            if asked["after"] or asked["before"]
            else self.count(found, page.found, asked["search"]),
            "next": page.after and replace_query_param(url, "after", page.after),
            "previous": page.before and replace_query_param(url, "before", page.before),
            "results": page.documents,
        }
        return Response(DocumentPageSerializer(body).data)

    def count(self, found: QuerySet[Document], so_far: int, search: Search) -> int:
        if so_far <= MOST_COUNTED:
            return so_far
        return found.count() if search else count_documents(self.project)


class DocumentDetail(ProjectView):
    needs, to_write = Permission.REVIEW, Permission.MANAGE

    def document(self, request: Request) -> Document:
        key = validated(DocumentIdSerializer, request.query_params)["id"]
        return get_object_or_404(self.project.documents, key=key)

    @extend_schema(parameters=[DocumentIdSerializer], responses=DossierSerializer)
    def get(self, request: Request) -> Response:
        """A document with its labels and their history, its feedback, adjudications and gold."""
        return Response(DossierSerializer(dossier_of(self.member, self.document(request))).data)

    @extend_schema(
        parameters=[DocumentIdSerializer], request=WithdrawalSerializer, responses=DossierSerializer
    )
    def patch(self, request: Request) -> Response:
        """Withdraw a document, or bring it back."""
        services.set_withdrawn(self.member, self.document(request), **body_of(request, WithdrawalSerializer))
        return self.get(request)


class MetadataFields(ProjectView):
    needs = Permission.REVIEW

    @extend_schema(responses=MetadataFieldSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The documents' metadata fields."""
        return self.paged(self.project.metadata_fields.all(), MetadataFieldSerializer)


class Context(ProjectView):
    needs = Permission.MANAGE

    @extend_schema(request=ContextSerializer, responses=ContextSerializer)
    def put(self, request: Request) -> Response:
        """Name the metadata fields that annotators and modellers see beside the text."""
        services.choose_context(self.member, body_of(request, ContextSerializer)["fields"])
        return Response({"fields": context_fields(self.project)})
