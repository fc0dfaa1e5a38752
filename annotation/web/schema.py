"""What the OpenAPI schema says of every route."""

from typing import Any

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import Direction
from rest_framework import serializers

LARGEST_INTEGER = 2**31 - 1
"""That both databases store."""

Serializer = serializers.Serializer[Any]
"""The base of serializers that have no model."""


class ProblemSerializer(Serializer):
    message = serializers.CharField()
    row = serializers.IntegerField(allow_null=True)
    field = serializers.CharField(allow_null=True)


class RefusalSerializer(Serializer):
    detail = serializers.CharField()

    def get_fields(self) -> dict[str, Any]:
        # Declared as an attribute, the field would hide the serializer's own `errors`.
        return super().get_fields() | {"errors": ProblemSerializer(many=True)}


class Schema(AutoSchema):
    def get_tags(self) -> list[str]:
        """A route is filed under its stage."""
        return [type(self.view).__module__.split(".")[1]]

    def _get_response_bodies(self, direction: Direction = "response") -> Any:
        refusal = self._get_response_for_code(RefusalSerializer, "4XX")  # type: ignore[no-untyped-call]
        return super()._get_response_bodies(direction) | {"4XX": refusal}
