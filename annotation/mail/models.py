from typing import Self

from django.db import models
from django.utils import timezone

from annotation.accounts.models import Account
from annotation.feedback.models import Reply
from annotation.projects.models import Invitation, Member
from annotation.rounds.models import Round


class MailQuerySet(models.QuerySet["Mail"]):
    def waiting(self) -> Self:
        return self.filter(state=Mail.State.WAITING)

    def failed(self) -> Self:
        return self.filter(state=Mail.State.FAILED)

    def due(self) -> Self:
        return self.waiting().filter(due_at__lte=timezone.now())


class Mail(models.Model):
    """A mail in the outbox. Its words, and the secret of any link in it, are made only as it is sent."""

    class Kind(models.TextChoices):
        INVITATION = "invitation"
        CONFIRMATION = "confirmation", "Confirming an address"
        ADDRESS_CHANGED = "address_changed", "Address changed"
        PASSWORD = "password", "Password link"
        TEST = "test"
        ROUND_OPENED = "round_opened", "Round opened"
        ROUND_FINISHED = "round_finished", "Round finished"
        REPLY = "reply"
        ALERT = "alert"

    class State(models.TextChoices):
        WAITING = "waiting"
        SENT = "sent"
        FAILED = "failed"

    kind = models.CharField(max_length=20, choices=Kind)
    account = models.ForeignKey(Account, models.CASCADE, null=True, related_name="mails")
    address = models.EmailField(blank=True, help_text="Only where it isn't the account's or invitation's.")
    invitation = models.ForeignKey(Invitation, models.CASCADE, null=True, related_name="mails")
    round = models.ForeignKey(Round, models.CASCADE, null=True, related_name="+")
    reply = models.ForeignKey(Reply, models.CASCADE, null=True, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True, help_text="Why the last attempt failed.")
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now, help_text="No worker takes it before then.")

    objects = MailQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["state", "due_at"], name="mail_due")]

    @property
    def recipient(self) -> str:
        owner = self.invitation or self.account
        return self.address or (owner.email if owner else "")


class ResetRequest(models.Model):
    """Someone has forgotten a password. The worker looks for the account, so no response depends on it."""

    name = models.CharField(max_length=254, blank=True, help_text="As typed. The worker empties it.")
    origin = models.CharField(max_length=64, db_index=True, help_text="A digest of the network address.")
    created_at = models.DateTimeField(default=timezone.now)


class Announcement(models.Model):
    """A record that a lead has been told of an alert, or of a round's end, so that it happens once."""

    FINISHED = "finished"

    round = models.ForeignKey(Round, models.CASCADE, related_name="+")
    lead = models.ForeignKey(Member, models.CASCADE, related_name="+")
    topic = models.CharField(max_length=20, help_text="`FINISHED`, or the kind of an alert.")
    annotator = models.ForeignKey(Member, models.CASCADE, null=True, related_name="+")
    last_seen_at = models.DateTimeField(null=True, help_text="An alert that begins later is another.")
    created_at = models.DateTimeField(default=timezone.now, help_text="The same as its mail's.")
