from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.projects.access import ProjectView
from annotation.projects.roles import Permission
from annotation.web.schema import Serializer


class DocumentSerializer(Serializer):
    id = serializers.CharField(source="key")
    text = serializers.CharField()
    metadata = serializers.DictField(child=serializers.CharField())


class Documents(ProjectView):
    needs = Permission.REVIEW

    @extend_schema(responses=DocumentSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The project's documents, in the order in which they were added."""
        return self.paged(self.project.documents.order_by("pk"), DocumentSerializer)
