from django.db import models
from django.utils import timezone

from annotation.documents.models import Document
from annotation.projects.models import Member
from annotation.rounds.models import Round


class Cause(models.TextChoices):
    SLIP = "slip", "A slip"
    UNCLEAR = "unclear", "Guideline unclear"
    NOT_COVERED = "not_covered", "Case not covered"
    AMBIGUOUS = "ambiguous", "Truly ambiguous"


class CauseTag(models.Model):
    """Why, in a lead's judgement, a round's annotators disagreed on a question about a document."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="cause_tags", db_index=False)
    question = models.CharField(max_length=64)
    document = models.ForeignKey(Document, models.CASCADE, related_name="cause_tags")
    cause = models.CharField(max_length=20, choices=Cause)
    tagged_by = models.ForeignKey(Member, models.CASCADE, related_name="+")
    tagged_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["round", "question", "document"], name="one_cause")]
