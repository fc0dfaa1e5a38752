"""What the serializers of every route share."""

from typing import Any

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
