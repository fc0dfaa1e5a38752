from typing import Literal, Self

import msgspec
from django.db import connection, models
from django.db.models import Max, OuterRef, Q
from django.urls import reverse
from django.utils import timezone
from django.utils.functional import cached_property

from annotation.documents.models import Document
from annotation.errors import Conflict
from annotation.guidelines.models import Revision
from annotation.jobs.models import Batch, Numbered
from annotation.projects.models import Member, Project
from annotation.rounds.assignment import reassign
from annotation.rounds.design import FROM_A_ROUND, Assessment, Assistance, Order, Sample

FREE = {"holder": None, "claimed_at": None, "expires_at": None, "filled": False}
"""The fields of a place that nobody holds."""


class DependsOnRounds(models.Model):
    """A model whose rows can keep a round from being deleted."""

    class Meta:
        abstract = True

    @classmethod
    def deletion_obstacles(cls, round: "Round") -> list[str]:
        """A sentence for each of this model's rows that depends on the round."""
        raise NotImplementedError


class Round(DependsOnRounds):
    project = models.ForeignKey(Project, models.CASCADE, related_name="rounds")
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="+")
    number = models.PositiveIntegerField(null=True, help_text="Given when its job publishes it.")
    name = models.CharField(max_length=200)
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="rounds")
    imported = models.BooleanField(default=False, help_text="Its labels were made elsewhere.")
    size = models.PositiveIntegerField(default=0, help_text="How many documents it has.")
    sample_json = models.JSONField(default=dict)
    overlap = models.PositiveIntegerField(null=True, help_text="How many annotators label a shared document.")
    overlap_share = models.FloatField(default=1, help_text="Of the documents; the others get one label.")
    cap = models.PositiveIntegerField(null=True, help_text="The most documents that one annotator gets.")
    order = models.CharField(max_length=20, choices=Order, default=Order.LISTED)
    showed_neighbours = models.BooleanField(default=False, help_text="At some time while it was open.")
    for_disagreement = models.BooleanField(
        default=False, help_text="Its documents were chosen by earlier answers, such as disputes."
    )
    practice = models.BooleanField(default=False, help_text="It is on gold documents, and has no places.")
    assessment_json = models.JSONField(null=True, help_text="Null without practice or checks.")
    assistance_json = models.JSONField(null=True, help_text="Null without suggestions.")
    requires = models.PositiveIntegerField(null=True, help_text="The practice round to pass first.")
    shared_gold = models.JSONField(
        default=list,
        help_text="The numbers of the gold versions that annotators can compare their labels with.",
    )
    crowd = models.BooleanField(default=False, help_text="Its annotators come one by one, by a link.")
    changes = models.PositiveBigIntegerField(default=0, help_text="Grows whenever its labels or state do.")
    opened_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True)

    objects = Numbered["Round"]()
    with_staged = models.Manager()  # noqa: DJ012

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="round_number")]

    def get_absolute_url(self) -> str:
        return reverse("rounds:detail", args=[self.project.slug, self.number])

    @classmethod
    def deletion_obstacles(cls, round: "Round") -> list[str]:
        others = round.project.rounds.exclude(pk=round.pk)
        return [
            *(f"Round {later.number} was drawn from it." for later in others if later.drew_from(round)),
            *(f"Round {later.number} requires it." for later in others if later.requires == round.number),
        ]

    def drew_from(self, earlier: "Round") -> bool:
        return self.sample.source in FROM_A_ROUND and self.sample.round == earlier.number

    @property
    def title(self) -> str:
        """Its number and its name, unless the name only repeats the number."""
        numbered = f"Round {self.number}"
        return numbered if self.name == numbered else f"{numbered}: {self.name}"

    @property
    def is_open(self) -> bool:
        return self.closed_at is None

    @property
    def state(self) -> Literal["open", "closed"]:
        return "open" if self.is_open else "closed"

    @property
    def sample(self) -> Sample:
        return msgspec.convert(self.sample_json, Sample)

    @cached_property
    def assessment(self) -> Assessment | None:
        return msgspec.convert(self.assessment_json, Assessment) if self.assessment_json else None

    @cached_property
    def assistance(self) -> Assistance | None:
        return msgspec.convert(self.assistance_json, Assistance) if self.assistance_json else None

    @property
    def has_checks(self) -> bool:
        return self.assessment_json is not None and not self.practice

    @property
    def planned_checks(self) -> int:
        return self.assessment.planned_checks(self.cap) if self.assessment else 0

    def documents(self) -> models.QuerySet[Document]:
        """Its documents, without hidden checks."""
        rows = self.gold.all() if self.practice else self.labels if self.imported else self.places
        return Document.objects.filter(pk__in=rows.values("document"))

    def has(self, document: Document) -> bool:
        """Whether it can be labelled here. That holds for a check too, which must look like any other."""
        if (document.labels if self.imported else document.places).filter(round=self).exists():
            return True
        return self.assessment_json is not None and self.gold.filter(document=document).exists()

    def lock(self, *, changing: bool = False) -> bool:
        """Locks the row until the transaction ends, and returns whether the round is open.

        Claims, saves and closing all take this lock. `changing` marks the round's stored reports as stale.
        """
        with connection.cursor() as cursor:  # In SQL for speed: every save comes through here.
            cursor.execute(
                "UPDATE annotation_round SET changes = changes + %s WHERE id = %s RETURNING closed_at",
                [int(changing), self.pk],
            )
            if not (rows := cursor.fetchall()):
                raise Conflict("This round has just been deleted.")
            return rows[0][0] is None


class Frame(models.Model):
    """The documents that a round's sample was drawn from. `frames.py` reads and writes it."""

    round = models.OneToOneField(Round, models.CASCADE, primary_key=True, related_name="frame")
    documents = models.BinaryField(help_text="The gaps between their primary keys, compressed.")
    strata = models.BinaryField(help_text="The same number for those that had the same chance, compressed.")


class DeletedRound(models.Model):
    """Keeps a number from being given again, since links, open desks and stored reports still name it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="deleted_rounds")
    number = models.PositiveIntegerField()


def next_round_number(project: Project) -> int:
    existing = project.rounds.aggregate(last=Max("number", default=0))["last"]
    deleted = project.deleted_rounds.aggregate(last=Max("number", default=0))["last"]
    return int(max(existing, deleted)) + 1


class ParticipantQuerySet(models.QuerySet["Participant"]):
    def at_work(self) -> Self:
        """Those who are annotating in a round that is open."""
        return self.filter(left_at=None, round__closed_at=None, round__number__isnull=False)

    def leave(self) -> None:
        """Takes them out of their rounds. Their labels stay, and their other places are reassigned."""
        leavers = list(self.select_related("round").order_by("round"))
        for participant in leavers:
            participant.round.lock()
            participant.claims().update(**FREE)
        self.update(left_at=timezone.now())
        for round in {participant.round for participant in leavers}:
            reassign(round)


class Participant(models.Model):
    """A member who annotates, or annotated, in a round."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="participants")
    member = models.ForeignKey(Member, models.CASCADE, related_name="participations")
    joined_at = models.DateTimeField(default=timezone.now)
    left_at = models.DateTimeField(null=True)
    cursor = models.PositiveIntegerField(default=0, help_text="Where the search for spare places resumes.")
    passed = models.BooleanField(
        null=True, help_text="In a practice round, or one that requires it. Null until that is decided."
    )

    # Sums of their labels, which `labels/tallies.py` keeps. They include practice and checks.
    labels = models.PositiveIntegerField(default=0)
    checks = models.PositiveIntegerField(default=0, help_text="Of `labels`, those on hidden checks.")
    skips = models.PositiveIntegerField(default=0)
    unsure = models.PositiveIntegerField(default=0)
    late = models.PositiveIntegerField(default=0)
    void = models.PositiveIntegerField(default=0, help_text="They aren't among `labels`, but use up the cap.")
    timed = models.PositiveIntegerField(default=0, help_text="The labels that `seconds` is the sum of.")
    seconds = models.FloatField(default=0)
    first_label_at = models.DateTimeField(null=True)
    last_label_at = models.DateTimeField(null=True)

    objects = ParticipantQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["round", "member"], name="participant_once")]

    @property
    def room(self) -> int | None:
        """How many more documents the round's cap allows them."""
        return None if self.round.cap is None else max(0, self.round.cap - self.labels - self.void)

    @property
    def practice_left(self) -> int:
        """In a practice round: how many documents are left of the set that they are in."""
        size = self.round.size
        return size - (self.labels + self.skips) % size if self.passed is None else 0

    def within_cap(self, planned: int) -> int:
        return planned if self.room is None else min(planned, self.room)

    def claims(self) -> models.QuerySet["Place"]:
        return self.round.places.filter(holder=self.member_id, filled=False)


class Place(models.Model):
    """Room for one label on one document of a round.

    A document has as many places as its overlap, and a label counts only if it fills one, so the overlap
    can't be exceeded. A place is free, or claimed by a holder until a time, or filled by its holder.
    Until it is filled, it is part of the share of the member that it is planned for.
    One that is filled and has no holder was given up, as its document was erased.
    """

    round = models.ForeignKey(Round, models.CASCADE, related_name="places", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="places")
    position = models.PositiveIntegerField()
    planned_for = models.ForeignKey(Member, models.CASCADE, null=True, related_name="+", db_index=False)
    holder = models.ForeignKey(Member, models.CASCADE, null=True, related_name="+", db_index=False)
    claimed_at = models.DateTimeField(null=True)
    expires_at = models.DateTimeField(null=True)
    filled = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["round", "document", "holder"], name="one_place_each")]
        indexes = [
            models.Index(fields=["round", "position"], condition=Q(filled=False), name="place_spare"),
            models.Index(
                fields=["round", "planned_for", "position"], condition=Q(filled=False), name="place_planned"
            ),
            models.Index(fields=["round", "holder"], condition=Q(filled=False), name="place_claimed"),
        ]


class RoundGold(models.Model):
    """The right answers on a practice or check document, copied from gold when the round was opened."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="gold", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    position = models.PositiveIntegerField(help_text="In practice, the second set begins at `round.size`.")
    answers = models.JSONField(help_text="Values by question key, in the categories of the round's revision.")
    reasons = models.JSONField(default=dict, help_text="An expert's reason, by question key.")

    class Meta:
        verbose_name_plural = "answers for practice or checks"
        constraints = [models.UniqueConstraint(fields=["round", "document"], name="round_gold_once")]
        indexes = [models.Index(fields=["round", "position"], name="round_gold_order")]


class SuggestionQuerySet(models.QuerySet["Suggestion"]):
    def shown(self) -> Self:
        return self.filter(blind=False, answers__isnull=False)

    def on_work(self) -> Self:
        """Without those on hidden checks."""
        return self.filter(
            models.Exists(Place.objects.filter(round=OuterRef("round"), document=OuterRef("document")))
        )


class Suggestion(models.Model):
    """What the runs say of a document, copied when the round was opened. Each of its documents has one."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="suggestions", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    answers = models.JSONField(null=True, help_text="Values by question key. Null if there is none to give.")
    blind = models.BooleanField(help_text="It is in the random share on which nobody is shown the answers.")

    objects = SuggestionQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["round", "document"], name="suggestion_once")]


class Check(models.Model):
    """A hidden check that a participant has been given. It takes no place, so everyone can get the same."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="+", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    claimed_at = models.DateTimeField()
    waiting = models.BooleanField(default=True, help_text="They have neither answered nor skipped it.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["participant", "document"], name="check_once")]
        indexes = [models.Index(fields=["participant"], condition=Q(waiting=True), name="check_waiting")]


class ShownGold(models.Model):
    """A record that a member was shown a document's gold, after which they can't label it independently.

    It outlasts the round in which that happened.
    """

    member = models.ForeignKey(Member, models.CASCADE, related_name="shown_gold", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="+")

    class Meta:
        verbose_name_plural = "answers that annotators were shown"
        constraints = [models.UniqueConstraint(fields=["member", "document"], name="shown_gold_once")]
