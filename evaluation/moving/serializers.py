from rest_framework import serializers

from annotation.web.schema import Serializer


class ImportChoicesSerializer(Serializer):
    slug = serializers.SlugField(
        max_length=60, default="", help_text="By default the file's, with a number if that is taken."
    )
    as_exporter = serializers.BooleanField(
        default=False, help_text="You made the file, and take over that member with their labels and runs."
    )


class ProjectImportSerializer(ImportChoicesSerializer):
    file = serializers.FileField(help_text="What `GET projects/SLUG/export.zip` gave.")
