from django.db import models

from annotation.projects.models import Member
from annotation.rounds.models import Participant


class Dismissal(models.Model):
    """A lead has looked at an alert, and wants it off the overview until later labels add to it."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="dismissals", db_index=False)
    kind = models.CharField(max_length=20, help_text="Of the alert.")
    last_seen_at = models.DateTimeField(help_text="The alert’s, when the lead read it.")
    author = models.ForeignKey(Member, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["participant", "kind"], name="one_dismissal")]
