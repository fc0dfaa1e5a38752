from datetime import tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from rest_framework import serializers

from annotation.web.schema import Serializer
from evaluation.quality.results import AlertKind


class EvidenceQuery(Serializer):
    annotator = serializers.CharField(trim_whitespace=False, help_text="Their name.")


class AlertQuery(EvidenceQuery):
    kind = serializers.ChoiceField([kind.value for kind in AlertKind], help_text="Of the alert.")


class NewDismissalSerializer(AlertQuery):
    last_seen_at = serializers.DateTimeField(help_text="The alert's. It returns if that moves on.")


class DismissalSerializer(NewDismissalSerializer):
    annotator = serializers.CharField(source="participant.member.name")
    author = serializers.CharField(source="author.name")


class ChartQuery(AlertQuery):
    time_zone = serializers.CharField(
        default="UTC", help_text="Of the times on the axis, such as Europe/Oslo."
    )

    def validate_time_zone(self, name: str) -> tzinfo:
        try:
            return ZoneInfo(name)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise serializers.ValidationError("There is no such time zone.", "unknown_time_zone") from None
