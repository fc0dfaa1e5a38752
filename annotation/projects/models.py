from typing import Any, Self

from django.db import models
from django.db.models import Max
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotation.accounts.models import Account, Link
from annotation.errors import Conflict
from annotation.projects.events import Event
from annotation.projects.roles import PERMISSIONS, Permission, Role, roles_with

LONGEST_NOTE = 200


class Project(models.Model):
    slug = models.SlugField(max_length=60, unique=True)
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    target = models.FloatField(null=True, blank=True, help_text="The agreement that the lead aims for.")
    question_targets = models.JSONField(default=dict, help_text="By key, for questions that have their own.")
    headlines = models.JSONField(default=dict, help_text="By question key, the figure that a lead chose.")
    simulated = models.BooleanField(default=False, help_text="Its labels come from a program, not people.")
    markdown = models.BooleanField(default=False, help_text="Its texts are shown as Markdown.")
    passages = models.JSONField(default=dict, help_text="Its `PassageSettings`, if it has any.")
    created_at = models.DateTimeField(default=timezone.now)
    archived_at = models.DateTimeField(null=True)
    reply_fields = models.JSONField(default=list, help_text="The pairs of fields that questions compare.")
    system_fields = models.JSONField(default=list, help_text="The fields that say who wrote those replies.")
    metadata_version = models.PositiveIntegerField(default=0, help_text="Grows when stored metadata changes.")

    def get_absolute_url(self) -> str:
        return reverse("dashboard:overview", args=[self.slug])

    def target_of(self, question_key: str) -> float | None:
        target: float | None = self.question_targets.get(question_key, self.target)
        return target

    def check_not_archived(self) -> None:
        if self.archived_at:
            raise Conflict("This project is archived. A lead can bring it back in its settings.")

    def lock(self) -> None:
        """Makes other transactions that lock this project wait until the present one ends."""
        Project.objects.select_for_update(no_key=True).get(pk=self.pk)

    def next_number(self, numbered: models.QuerySet[Any] | models.Manager[Any]) -> int:
        """The number of the next revision, round or the like. Call it in the transaction that uses it."""
        self.lock()
        return int(numbered.aggregate(last=Max("number", default=0))["last"]) + 1


class MemberQuerySet(models.QuerySet["Member"]):
    def active(self) -> Self:
        """The members who have an account and haven't been removed."""
        return self.filter(removed_at=None, account__isnull=False)

    def allowed_to(self, permission: Permission) -> Self:
        return self.active().filter(role__in=roles_with(permission))


class Member(models.Model):
    """A person in a project. A name from an imported file has no account until one is linked to it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="members")
    account = models.ForeignKey(Account, models.PROTECT, null=True, related_name="memberships")
    name = models.CharField(max_length=150)
    role = models.CharField(max_length=20, choices=Role, default=Role.ANNOTATOR)
    earlier_roles = models.JSONField(default=list, help_text="What they saw in these, they still know.")
    created_at = models.DateTimeField(default=timezone.now)
    removed_at = models.DateTimeField(null=True)
    had_account = models.BooleanField(default=False, help_text="Before a move or an erasure.")
    pseudonym_key = models.CharField(
        max_length=64, blank=True, help_text="Their `pseudonym_order` where the project was moved from."
    )
    erased_at = models.DateTimeField(null=True, help_text="Since then `name` is a pseudonym.")

    objects = MemberQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="member_name"),
            models.UniqueConstraint(fields=["project", "account"], name="member_account"),
        ]

    def __str__(self) -> str:
        return self.name

    def may(self, permission: Permission) -> bool:
        return permission in PERMISSIONS[self.role]

    def set_role(self, role: str) -> None:
        """Sets the role without saving, and remembers the one that it replaces."""
        if (self.account_id or self.had_account) and role != self.role:
            self.earlier_roles = sorted({*self.earlier_roles, self.role})
        self.role = role

    @property
    def can(self) -> dict[str, bool]:
        """For templates: `{% if member.can.manage %}`."""
        return {permission.name.lower(): self.may(permission) for permission in Permission}

    def record(self, event: Event, *, document: int | None = None, **fields: object) -> None:
        """Adds an event to the activity log. `document` is the primary key of the document it concerns."""
        Activity.objects.create(
            project_id=self.project_id, member=self, kind=event.name, fields=fields, document_id=document
        )


def pseudonym_order(member: int, pseudonym_key: str) -> str:
    """What a release sorts its annotators by. It reveals neither name nor seniority, and survives a move."""
    return pseudonym_key or salted_hmac("pseudonym", str(member), algorithm="sha256").hexdigest()


class Invitation(Link):
    """A link that lets one person join a project."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    author = models.ForeignKey(Member, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=20, choices=Role)
    note = models.CharField(max_length=LONGEST_NOTE, blank=True)
    email = models.EmailField(blank=True, help_text="Where it is mailed to, until it is accepted or expires.")
    member = models.ForeignKey(
        Member,
        models.CASCADE,
        null=True,
        related_name="+",
        help_text="A member without an account, whose labels become those of whoever accepts.",
    )

    @property
    def invitee(self) -> str:
        """The name of the person invited, which may be empty."""
        return self.member.name if self.member else self.note


class Activity(models.Model):
    """An event in a project's activity log."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="activities")
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=40, help_text="The name of an `Event`.")
    fields = models.JSONField(default=dict)
    document = models.ForeignKey(
        "annotation.Document",
        models.CASCADE,
        null=True,
        related_name="activities",
        help_text="The document whose history shows the event.",
    )
    created_at = models.DateTimeField(default=timezone.now)

    @property
    def action(self) -> str:
        """The event in words, to follow the member's name: "closed round 2"."""
        return Event[self.kind].sentence(self.fields)
