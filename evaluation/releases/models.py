from collections.abc import Iterator

from django.db import models
from django.utils import timezone

from annotation.jobs.models import Batch, Numbered
from annotation.projects.models import Member, Project
from evaluation.gold.models import GoldVersion
from evaluation.splits.models import Split

LICENCES = {
    "": "Not stated",
    "cc-by-4.0": "CC BY 4.0",
    "cc-by-sa-4.0": "CC BY-SA 4.0",
    "cc-by-nc-4.0": "CC BY-NC 4.0",
    "cc-by-nc-sa-4.0": "CC BY-NC-SA 4.0",
    "cc0-1.0": "CC0",
    "other": "Other",
}
"""By the identifiers that the Hugging Face Hub uses."""


class UndeletedReleases(Numbered["Release"]):
    """Hides deleted releases. Their rows stay, without the zip, so that no number is given twice."""

    def get_queryset(self) -> models.QuerySet["Release"]:
        return super().get_queryset().filter(deleted_at=None)


class Release(models.Model):
    """A zip, kept so that what was published can be downloaded again, byte for byte."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="releases")
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="+")
    number = models.PositiveIntegerField(null=True, help_text="Given when its job publishes it.")
    gold = models.ForeignKey(GoldVersion, models.CASCADE, related_name="+")
    versions = models.JSONField(default=list, help_text="Where it has several versions, their numbers.")
    split = models.ForeignKey(Split, models.CASCADE, null=True, related_name="+")
    licence = models.CharField(max_length=100, blank=True, choices=LICENCES)
    withheld = models.PositiveIntegerField(help_text="How many sealed labels it leaves out.")
    withdrawn = models.PositiveIntegerField(default=0, help_text="Gold documents left out as withdrawn.")
    methods = models.TextField(help_text="The methods paragraph of its card.")
    size = models.PositiveBigIntegerField(help_text="In bytes.")
    sha256 = models.CharField(max_length=64)
    author = models.ForeignKey(Member, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    downloaded = models.BooleanField(default=False, help_text="If so, deleting it takes no label back.")
    deleted_at = models.DateTimeField(null=True)

    objects = UndeletedReleases()
    with_staged = models.Manager()  # noqa: DJ012

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="release_number")]

    @property
    def file_name(self) -> str:
        return f"{self.project.slug}-release-{self.number}.zip"

    def content(self) -> Iterator[bytes]:
        for pk in list(self.chunks.order_by("pk").values_list("pk", flat=True)):
            yield bytes(self.chunks.get(pk=pk).data)


class ReleaseChunk(models.Model):
    """A piece of a zip. It is in the database because the worker shares no disk with the web server."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="chunks")
    data = models.BinaryField()
