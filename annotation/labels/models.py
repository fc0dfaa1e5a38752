from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Self

from django.db import models
from django.db.models import Exists, OuterRef, Q, Subquery, Sum
from django.utils import timezone

from annotation.documents.models import Document
from annotation.projects.models import Member
from annotation.question_types import Question
from annotation.rounds.blindness import blind_documents
from annotation.rounds.models import Round, Suggestion

ELIGIBLE = Q(skipped=False, late=False, on_gold=False)
"""Labels that count while they are current. A reason that is known when a label is saved goes here.

One that can come and go later clears `current`, as voiding does.
"""

ANSWERED = Q(current=True, skipped=False)
"""An annotator's progress, whether or not the answers count."""
SKIPPED = Q(current=True, skipped=True)
UNSURE = Q(current=True, unsure=True)
COMMENTED = Q(current=True) & ~Q(comment="")
LATE = Q(late=True)
ON_GOLD = Q(on_gold=True)
VOID = Q(void=True)
ASSISTED = Q(assisted=True)

SAME_PLACE = {name: OuterRef(name) for name in ("round", "document", "annotator")}
"""Filters a subquery for the outer label and those that it replaced, or that replaced it."""

KINDS = {
    "current": ("Current labels", Q(current=True)),
    "skipped": ("Skips", SKIPPED),
    "unsure": ("Marked unsure", UNSURE),
    "commented": ("With a comment", COMMENTED),
    "late": ("Late", LATE),
    "void": ("Void", VOID),
    "sent_back": ("Sent back", Q(review__isnull=False)),
    "all": ("All, with history", Q()),
}
"""The values of `?show=` on a list of labels, each with its title and its filter."""


def label_state(*, current: bool, late: bool, void: bool) -> str:
    if current:
        return "current"
    return "late" if late else "void" if void else "replaced"


def saved_since(annotator: int, since: datetime | None) -> Q:
    """A filter for a member's labels from that time on, or for all of them."""
    return Q(annotator=annotator) & (Q(created_at__gte=since) if since else Q())


def _last_of_the_void() -> Q:
    return Q(VOID, ~Exists(Label.objects.filter(**SAME_PLACE, late=False, pk__gt=OuterRef("pk"))))


class LabelQuerySet(models.QuerySet["Label"]):
    """The only code that selects labels by their flags."""

    def counted(self) -> Self:
        """The labels that statistics, samples and gold are made of."""
        return self.filter(ELIGIBLE, current=True)

    def counted_as_of(self, last_pk: int, voidings: Collection[int]) -> Self:
        """The labels that counted when the label `last_pk` was the newest, and these voidings held."""
        return self._as_of(last_pk, voidings).filter(ELIGIBLE)

    def scored_as_of(self, last_pk: int, voidings: Collection[int]) -> Self:
        return self.filter(on_gold=True)._as_of(last_pk, voidings).filter(credit__isnull=False)

    def _as_of(self, last_pk: int, voidings: Collection[int]) -> Self:
        if not voidings and not self.filter(Q(pk__gt=last_pk) | VOID).exists():  # Usual, and much quicker.
            return self.current()
        earlier = self.filter(pk__lte=last_pk, late=False)
        newer = earlier.filter(**SAME_PLACE, pk__gt=OuterRef("pk"))
        void = Q(*(voiding.covers for voiding in Voiding.objects.filter(pk__in=voidings)), _connector=Q.OR)
        return earlier.filter(Q(current=True) | ~Exists(newer)).exclude(void)

    def as_first_given(self, rounds: Iterable[Round]) -> "LabelQuerySet":
        """These labels of the rounds, with the one that was sent back in place of each correction.

        Agreement is measured on them, since a correction repeats what an expert said.
        """
        sent = Label.objects.filter(round__in=rounds, review__isnull=False)
        if not (documents := list(sent.values_list("document", flat=True))):
            return self
        first = sent.filter(**SAME_PLACE, pk__lt=OuterRef("pk")).order_by("pk").values("pk")[:1]
        corrections = self.filter(document__in=documents).annotate(first=Subquery(first)).exclude(first=None)
        originals = dict(corrections.values_list("pk", "first"))
        return self.exclude(pk__in=originals) | Label.objects.filter(pk__in=originals.values())

    def assisted(self) -> Self:
        """Those that were given with a model's suggestion in view, or after seeing it in another round."""
        return self.filter(ASSISTED)

    def unassisted(self) -> Self:
        return self.filter(assisted=False)

    def blind(self, rounds: Iterable[Round]) -> Self:
        """The rounds' unassisted labels, and in a round with suggestions only those of its blind share.

        That share is a random sample of the round. With the documents on which the model abstained, whose
        labels are unassisted too, it would lean to the hard ones.
        """
        if not any(round.assistance_json for round in rounds):
            return self.unassisted()
        others = Suggestion.objects.filter(
            round=OuterRef("round"), document=OuterRef("document"), blind=False
        )
        return self.unassisted().filter(~Exists(others))

    def ever_counted(self) -> Self:
        """The labels that count, and those that did until they were replaced."""
        return self.filter(ELIGIBLE)

    def current(self) -> Self:
        """Each annotator's latest label on each document, skips included."""
        return self.filter(current=True)

    def on_gold(self) -> Self:
        """Practice and checks. Only leads and experts may learn which labels are checks."""
        return self.filter(ON_GOLD)

    def without_gold(self) -> Self:
        """Without practice and checks, which measure the annotator and say nothing of the document."""
        return self.filter(on_gold=False)

    def scored(self) -> Self:
        """The practice and check labels that an annotator's score is made of."""
        return self.filter(on_gold=True, current=True, credit__isnull=False)

    def scored_with_void(self) -> Self:
        """Those that the score would be made of if nothing were void."""
        return self.filter(Q(current=True) | _last_of_the_void(), on_gold=True, credit__isnull=False)

    def answered_but_void(self) -> Self:
        """Those that would be `answered` if they weren't void."""
        return self.filter(_last_of_the_void(), skipped=False, late=False)

    def given(self) -> Self:
        """What each annotator has done and isn't asked to do again: the current labels, and void ones."""
        return self.filter(Q(current=True) | VOID)

    def answered(self) -> Self:
        """Current labels that aren't skips, with practice and checks."""
        return self.filter(ANSWERED)

    def void(self) -> Self:
        return self.filter(VOID)

    def make_void(self) -> None:
        self.update(void=True, current=False)

    def restore_void(self) -> list[int]:
        """Makes the void ones valid again. Returns the documents on which one of them is now current."""
        newer = Label.objects.filter(**SAME_PLACE, late=False, pk__gt=OuterRef("pk"))
        newest = self.void().exclude(Exists(newer))
        documents = list(newest.values_list("document", flat=True))
        newest.update(current=True)
        self.void().update(void=False)
        return documents

    def skips(self) -> Self:
        return self.filter(SKIPPED)

    def flagged(self) -> Self:
        """Current labels that are skips, are marked unsure or have a comment."""
        return self.current().filter(Q(skipped=True) | Q(unsure=True) | ~Q(comment=""))

    def of_kind(self, kind: str) -> Self:
        """The labels that a key of `KINDS` selects."""
        return self.filter(KINDS[kind][1])

    def published(self) -> Self:
        """Without the labels of rounds that are still being imported, or were deleted."""
        return self.filter(round__number__isnull=False)

    def visible_to(self, member: Member) -> Self:
        """Without other people's labels on the documents that the member is blind to, in any round."""
        blind = blind_documents(member).filter(pk=OuterRef("document"))
        return self.filter(Q(annotator=member) | ~Exists(blind))


def has_assistance(rounds: Collection[Round]) -> bool:
    """Whether one of the rounds has suggestions, or assisted labels from an import or another round's."""
    if any(round.assistance_json for round in rounds):
        return True
    return Label.objects.assisted().without_gold().filter(round__in=rounds).exists()


class Label(models.Model):
    """One annotator's answers on one document in one round. A change adds a row and keeps the old one."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="labels", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="labels")
    annotator = models.ForeignKey(Member, models.CASCADE, related_name="labels", db_index=False)
    answers = models.JSONField(default=dict, help_text="Values by question key. An absent key is missing.")
    skipped = models.BooleanField(default=False)
    unsure = models.BooleanField(default=False)
    comment = models.TextField(blank=True, help_text="For a skip, its reason.")
    seconds = models.FloatField(null=True, help_text="Active time on the document.")
    sequence = models.BigIntegerField(null=True, help_text="The client's order of saves.")
    swapped = models.BooleanField(null=True, help_text="Whether the second of two replies was shown first.")
    current = models.BooleanField(default=True)
    late = models.BooleanField(default=False, help_text="It came when there was no room, and never counts.")
    on_gold = models.BooleanField(default=False, help_text="It is practice or a check, and never counts.")
    credit = models.FloatField(null=True, help_text="On gold: 1 if right, 0 if wrong, or the part that is.")
    assisted = models.BooleanField(default=False, help_text="The annotator was shown a suggestion.")
    void = models.BooleanField(default=False, help_text="A `Voiding` covers it.")
    created_at = models.DateTimeField(default=timezone.now)

    objects = LabelQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["round", "annotator", "document"], name="label_annotator"),
            models.Index(
                fields=["round", "document", "annotator"],
                condition=Q(skipped=True) | Q(late=True) | Q(unsure=True) | ~Q(comment=""),
                name="label_remarkable",
            ),
            models.Index(fields=["round", "annotator"], condition=Q(on_gold=True), name="label_on_gold"),
            models.Index(fields=["round", "document"], condition=ASSISTED, name="label_assisted"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["round", "document", "annotator"], condition=Q(current=True), name="one_current_label"
            ),
            models.CheckConstraint(condition=Q(late=False) | Q(current=False), name="late_is_never_current"),
        ]

    @property
    def state(self) -> str:
        return label_state(current=self.current, late=self.late, void=self.void)

    @property
    def questions_as_shown(self) -> list[Question]:
        questions = self.round.revision.questions.values()
        return [one if self.swapped is None else one.as_shown(swapped=self.swapped) for one in questions]

    @property
    def version(self) -> int:
        """The number by which `LabelSubmission.seen` names this label.

        It is the `sequence`, which a client knows without waiting for a reply. A label without one has its
        negated primary key, which no sequence can equal.
        """
        return -self.pk if self.sequence is None else self.sequence


class VoidingQuerySet(models.QuerySet["Voiding"]):
    def in_force(self) -> Self:
        return self.filter(undone_at=None)

    def labels(self) -> int:
        """How many labels they keep from counting."""
        return int(self.in_force().aggregate(total=Sum("labels", default=0))["total"])


class Voiding(models.Model):
    """A lead's decision that an annotator's labels in a round don't count. Undoing it keeps the row."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="voidings")
    annotator = models.ForeignKey(Member, models.CASCADE, related_name="+")
    since = models.DateTimeField(null=True, help_text="Earlier labels still count. Null for all.")
    last_label = models.BigIntegerField(help_text="Labels with a higher id came after it, and count.")
    labels = models.PositiveIntegerField(help_text="How many stopped counting.")
    reason = models.TextField()
    author = models.ForeignKey(Member, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    undone_at = models.DateTimeField(null=True)

    objects = VoidingQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]

    @property
    def covers(self) -> Q:
        """A filter for its labels. Skips hold no place, and stay as they are."""
        answers = Q(round=self.round_id, pk__lte=self.last_label, skipped=False, late=False)
        return answers & saved_since(self.annotator_id, self.since)


class ReviewQuerySet(models.QuerySet["Review"]):
    def changed(self) -> Self:
        return self.filter(label__current=False)

    def waiting_for(self, member: Member) -> Self:
        """The member's labels that were sent back, and that they can still change or keep."""
        rounds = member.participations.at_work().values("round")
        return self.filter(
            kept_at=None, label__annotator=member, label__round__in=rounds, label__current=True
        ).filter(label__document__erased_at=None)


class Review(models.Model):
    """An expert's comment on a label, with which it is sent back. It waits until it is replaced or kept."""

    label = models.OneToOneField(Label, models.CASCADE, related_name="review")
    expert = models.ForeignKey(Member, models.CASCADE, related_name="+")
    comment = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    kept_at = models.DateTimeField(null=True, help_text="When the annotator stood by their answer.")
    reply = models.TextField(blank=True, help_text="Their reason for that.")

    objects = ReviewQuerySet.as_manager()

    @property
    def state(self) -> str:
        if not self.label.current:
            return "void" if self.label.void else "changed"
        return "kept" if self.kept_at else "waiting"
