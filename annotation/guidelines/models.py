from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.functional import cached_property

from annotation.errors import Invalid, quote
from annotation.guidelines.outline import OutlineSection, outline_of
from annotation.projects.models import Member, Project
from annotation.question_types import Question, parse_questions


class Revision(models.Model):
    """One published version of the guideline and its questions. It never changes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField()
    guideline = models.TextField(blank=True, help_text="Markdown.")
    questions_json = models.JSONField()
    summary = models.TextField(blank=True, help_text="What changed, and why.")
    author = models.ForeignKey(Member, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["number"]
        get_latest_by = "number"
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="revision_number")]

    def get_absolute_url(self) -> str:
        return reverse("guidelines:revision", args=[self.project.slug, self.number])

    @cached_property
    def questions(self) -> dict[str, Question]:
        return {question.key: question for question in parse_questions(self.questions_json)}

    @property
    def with_replies(self) -> list[Question]:
        """The questions that compare replies."""
        return [question for question in self.questions.values() if question.reply_fields]

    @property
    def outline(self) -> list[OutlineSection]:
        return outline_of(self.questions)

    def question(self, key: str | None = None) -> Question:
        """The question with this key. Where there is only one question, `key` can be left out."""
        keys = ", ".join(self.questions)
        if not key and len(self.questions) > 1:
            raise Invalid(f"Say which question you mean: {keys}.", field="question")
        if key and key not in self.questions:
            raise Invalid(
                f"Revision {self.number} has no question {quote(key)}, only {keys}.", field="question"
            )
        return self.questions[key or next(iter(self.questions))]


class Draft(models.Model):
    """The next revision, while leads work on it. Its questions may be unfinished."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="draft")
    guideline = models.TextField(blank=True)
    questions_json = models.JSONField()
    editor = models.ForeignKey(Member, models.CASCADE, related_name="+")
    updated_at = models.DateTimeField(default=timezone.now)
