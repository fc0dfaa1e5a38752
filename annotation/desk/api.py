from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.desk import queries
from annotation.desk.serializers import OwnLabelFilterSerializer, OwnLabelSerializer, WorkSerializer
from annotation.documents.queries import context_fields
from annotation.projects.access import ProjectView
from annotation.projects.roles import Permission
from annotation.rounds.queries import get_participant
from annotation.web.api import validated


class WorkList(ProjectView):
    needs = Permission.LABEL

    @extend_schema(operation_id="projects_work_list", responses=WorkSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Your own progress in each round that you are named in, newest first."""
        participants = list(queries.participations(self.member))
        return self.paged(queries.work_of(self.member, participants), WorkSerializer)


class WorkDetail(ProjectView):
    needs = Permission.LABEL

    @extend_schema(responses=WorkSerializer)
    def get(self, request: Request, number: int) -> Response:
        """Your own progress in a round."""
        return Response(WorkSerializer(queries.work_in(get_participant(self.member, number))).data)


class OwnLabels(ProjectView):
    needs = Permission.LABEL

    def get_serializer_context(self) -> dict[str, Any]:
        return {"context_fields": context_fields(self.project)} if hasattr(self, "project") else {}

    @extend_schema(parameters=[OwnLabelFilterSerializer], responses=OwnLabelSerializer(many=True))
    def get(self, request: Request, number: int) -> Response:
        """Your own labels in a round with their texts, newest first."""
        participant = get_participant(self.member, number)
        labels = queries.own_labels(participant, **validated(OwnLabelFilterSerializer, request.query_params))
        return self.paged(labels, OwnLabelSerializer)
