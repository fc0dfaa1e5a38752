from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annotation.errors import Forbidden, Problem
from annotation.jobs.models import Job
from annotation.jobs.queries import check_result
from annotation.results import to_json


@extend_schema_field(Problem)  # type: ignore[arg-type]
class ProblemField(serializers.ReadOnlyField):
    def to_representation(self, value: Problem) -> Any:
        return to_json(value)


class JobSerializer(serializers.ModelSerializer[Job]):
    project = serializers.CharField(source="project.slug", allow_null=True)
    state = serializers.ChoiceField(Job.State.choices, source="shown_state")
    result = serializers.JSONField(source="shown_result", allow_null=True)
    errors = serializers.ListField(child=ProblemField(), source="problems")  # type: ignore[assignment]

    class Meta:
        model = Job
        fields = [
            "id",
            "title",
            "project",
            "state",
            "progress",
            "message",
            "result",
            "status",
            "created_at",
            "finished_at",
            "errors",
        ]

    def to_representation(self, instance: Job) -> dict[str, Any]:
        try:
            check_result(instance)
        except Forbidden as refusal:
            return super().to_representation(instance) | {"result": None, "message": str(refusal)}
        return super().to_representation(instance)


class ListedJobSerializer(JobSerializer):
    result_left_out = serializers.BooleanField(
        help_text="If so, `result` is null to keep the list small. The job's own route has it."
    )

    class Meta(JobSerializer.Meta):
        fields = [*JobSerializer.Meta.fields, "result_left_out"]
