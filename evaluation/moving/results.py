from dataclasses import dataclass
from datetime import datetime
from typing import Self

from django.urls import reverse

from annotation.jobs.models import Upload


@dataclass(frozen=True)
class ExportedProject:
    """A project's file, ready to download."""

    file: str
    """Its name."""
    size: int
    """In bytes."""
    url: str
    """The path of the zip."""
    created_at: datetime

    @classmethod
    def of(cls, upload: Upload) -> Self:
        assert upload.project
        url = reverse("api:project-file", args=[upload.project.slug])
        return cls(upload.name, upload.size, url, upload.created_at)


@dataclass(frozen=True)
class ImportedProject:
    slug: str
    name: str
    member: str
    """Your name in the project, whose lead you are."""
