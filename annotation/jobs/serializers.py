from typing import Any

from rest_framework import serializers

from annotation.jobs.models import Job
from annotation.web.schema import ProblemSerializer


class JobSerializer(serializers.ModelSerializer[Job]):
    project = serializers.CharField(source="project.slug", allow_null=True)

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
            "created_at",
            "finished_at",
        ]

    def get_fields(self) -> dict[str, "serializers.Field[Any, Any, Any, Any]"]:
        # Declared as an attribute, the field would hide the serializer's own `errors`.
        return super().get_fields() | {"errors": ProblemSerializer(many=True)}
