from typing import Any

from django.db import models
from django.urls import reverse
from django.utils.safestring import SafeString

from annotation.files.chats import Message, messages_in
from annotation.files.limits import MAX_ID
from annotation.jobs.models import Batch
from annotation.projects.models import Project
from annotation.web.texts import render_chat, render_text


class PublishedDocuments(models.Manager["Document"]):
    def get_queryset(self) -> models.QuerySet["Document"]:
        return super().get_queryset().filter(batch__published=True)


class Document(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="documents")
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="+")
    key = models.CharField(max_length=MAX_ID, help_text="What users know as its id: an opaque string.")
    text = models.TextField()
    turns = models.JSONField(null=True, help_text="For a chat: what cuts its text into messages.")
    metadata = models.JSONField(default=dict, help_text="Strings, by the name of their field.")
    withdrawn_at = models.DateTimeField(null=True, help_text="Since then it enters no new round or gold.")
    erased_at = models.DateTimeField(null=True, help_text="Since then it is withdrawn, and has no text.")
    sealed = models.BooleanField(default=False, help_text="A sealed test part has it, or a copy of its text.")

    objects = PublishedDocuments()
    with_staged = models.Manager()  # noqa: DJ012

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="document_key")]
        indexes = [
            models.Index(
                fields=["project", "withdrawn_at"],
                condition=models.Q(withdrawn_at__isnull=False),
                name="document_withdrawn",
            ),
            models.Index(fields=["project"], condition=models.Q(sealed=True), name="document_sealed"),
        ]

    def get_absolute_url(self) -> str:
        return reverse("browser:document", args=[self.project.slug, self.pk])

    @property
    def withdrawn(self) -> bool:
        return self.withdrawn_at is not None

    @property
    def erased(self) -> bool:
        return self.erased_at is not None

    @property
    def messages(self) -> list[Message] | None:
        return messages_in(self.text, self.turns) if self.turns else None

    def html(self, project: Project) -> SafeString | None:
        """The document as its `project` shows it, or None if that is its bare text."""
        if messages := self.messages:
            return render_chat(messages, markdown=project.markdown)
        return render_text(self.text, markdown=True) if project.markdown else None

    def context(self, names: list[str]) -> dict[str, Any]:
        """These metadata fields, in this order. Annotators and modellers see only `context_fields`."""
        return {name: self.metadata[name] for name in names if name in self.metadata}


class MetadataField(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="metadata_fields")
    name = models.CharField(max_length=200)
    is_context = models.BooleanField(default=False, help_text="Annotators see it beside the text.")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="metadata_field_name")]


class Passage(models.Model):
    """A document's place in a longer text, as the project's `PassageSettings` give it."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="passage")
    file = models.BigIntegerField(help_text="Stands for the text: the least primary key of its passages.")
    rank = models.PositiveIntegerField(help_text="From 0, without gaps.")

    class Meta:
        indexes = [models.Index(fields=["file", "rank"], name="passage_order")]


class SearchText(models.Model):
    """A document's id and text as searches compare them. The trigram index is on this table."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="+")
    text = models.TextField()


class IndexProgress(models.Model):
    """How far the worker has got with the `SearchText` of a batch's documents."""

    batch = models.OneToOneField(Batch, models.CASCADE, primary_key=True, related_name="index_progress")
    last_document = models.BigIntegerField(default=0)
    done = models.BooleanField(default=False)
    documents = models.BigIntegerField(null=True, help_text="How many the batch has, once it is done.")
