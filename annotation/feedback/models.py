from typing import Self

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.urls import reverse
from django.utils import timezone

from annotation.documents.models import Document
from annotation.guidelines.models import Revision
from annotation.labels.queries import blind_documents
from annotation.projects.models import Member, Project
from annotation.projects.roles import Permission
from annotation.rounds.models import Round

LONGEST_MESSAGE = 10_000


class State(models.TextChoices):
    WAITING = "waiting", "Waiting for a reply"
    ANSWERED = "answered", "Answered"
    RESOLVED = "resolved", "Resolved"


class ThreadQuerySet(models.QuerySet["Thread"]):
    def visible_to(self, member: Member) -> Self:
        """One's own. A lead also sees the others', except on documents that they have yet to label."""
        threads = self.filter(project=member.project_id)
        if not member.may(Permission.MANAGE):
            return threads.filter(author=member)
        blind = blind_documents(member).filter(pk=OuterRef("document"))
        return threads.filter(Q(author=member) | ~Exists(blind))


class Thread(models.Model):
    """A question to the leads, about a document or, without one, about the guideline."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="threads")
    author = models.ForeignKey(Member, models.CASCADE, related_name="threads")
    round = models.ForeignKey(Round, models.CASCADE, null=True, related_name="threads")
    document = models.ForeignKey(Document, models.CASCADE, null=True, related_name="threads")
    text = models.TextField(help_text="The question.")
    state = models.CharField(max_length=20, choices=State, default=State.WAITING)
    revision = models.ForeignKey(
        Revision, models.SET_NULL, null=True, related_name="threads", help_text="The one that resolved it."
    )
    unread = models.BooleanField(default=False, help_text="Its author has yet to see a lead's response.")
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    objects = ThreadQuerySet.as_manager()

    class Meta:
        ordering = ["-updated_at", "-pk"]

    def get_absolute_url(self) -> str:
        return reverse("feedback:thread", args=[self.project.slug, self.pk])


class ReplyQuerySet(models.QuerySet["Reply"]):
    def clarifying(self, round: Round) -> Self:
        """What the leads told everyone in a round, newest first."""
        return self.filter(clarifies=True, thread__round=round).select_related("thread").order_by("-pk")


class Reply(models.Model):
    thread = models.ForeignKey(Thread, models.CASCADE, related_name="replies")
    author = models.ForeignKey(Member, models.CASCADE, related_name="+")
    text = models.TextField()
    clarifies = models.BooleanField(
        default=False, help_text="The whole round sees it, but not the question, its author or its document."
    )
    created_at = models.DateTimeField(default=timezone.now)

    objects = ReplyQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
