from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.guidelines.queries import find_question
from annotation.projects.access import ProjectView
from annotation.projects.roles import Permission
from annotation.web.addresses import public_url
from annotation.web.schema import Serializer
from evaluation.dashboard.steps import Situation, Step
from evaluation.reports.responses import QUESTION


class StepSerializer(Serializer):
    title = serializers.CharField()
    reason = serializers.CharField()
    url = serializers.SerializerMethodField(help_text="The page on which it is done.")

    def get_url(self, step: Step) -> str:
        return public_url(self.context["request"], step.url)


class NextSteps(ProjectView):
    needs = Permission.REVIEW

    @extend_schema(parameters=[QUESTION], responses=StepSerializer(many=True))
    def get(self, request: Request) -> Response:
        """What the project needs next, the most pressing first."""
        question = find_question(self.project, request.query_params.get("question"))
        return self.paged(Situation(self.member, question.key).steps(), StepSerializer)
