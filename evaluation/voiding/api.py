from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.projects.access import ProjectView
from annotation.projects.roles import Permission
from annotation.results import to_json
from annotation.rounds.blindness import check_rounds
from annotation.rounds.queries import get_annotator, get_round
from annotation.web.api import body_of, validated
from evaluation.reports.responses import STALE, report_response, report_schema
from evaluation.voiding import queries, services, tasks
from evaluation.voiding.serializers import SinceSerializer, VoidingSerializer


class Void(ProjectView):
    needs = Permission.MANAGE

    @report_schema(tasks.VoidingPreview, SinceSerializer, STALE)
    def get(self, request: Request, number: int, name: str) -> Response:
        """What voiding an annotator's labels would do to the round's agreement."""
        participant = get_annotator(get_round(self.project, number), name)
        check_rounds(self.member, [number])
        since = validated(SinceSerializer, request.query_params)["since"]
        chosen = {"round": number, "annotator": participant.member_id, "since": since}
        return report_response(request, self.member, tasks.preview, **chosen)

    @extend_schema(request=VoidingSerializer, responses={201: queries.VoidingDetails})
    def post(self, request: Request, number: int, name: str) -> Response:
        """Void an annotator's labels. They stay in the history, and their places go to others."""
        participant = get_annotator(get_round(self.project, number), name)
        voiding = services.void(self.member, participant, **body_of(request, VoidingSerializer))
        return Response(to_json(queries.details(voiding)), 201)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, number: int, name: str) -> Response:
        """Let all of an annotator's void labels in the round count again."""
        services.undo(self.member, get_annotator(get_round(self.project, number), name))
        return Response(status=204)
