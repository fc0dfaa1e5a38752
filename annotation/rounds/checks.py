"""When an annotator gets a hidden check.

An annotator's documents are cut into stretches of equal length, and each has one check at a secret place.
So the number of checks to come is known, and their count of documents left goes down by one with every save.
"""

from dataclasses import dataclass
from typing import Self, cast

from django.db import connection
from django.db.models import Exists, OuterRef

from annotation.rounds.design import Assessment
from annotation.rounds.models import Check, Participant

STATE = """
    SELECT labels + skips + void,
        (SELECT COUNT(*) FROM annotation_check WHERE participant_id = participant.id),
        (SELECT COUNT(*) FROM annotation_check WHERE participant_id = participant.id AND waiting)
    FROM annotation_participant AS participant WHERE id = %s
"""  # In SQL for speed, as in `places`.


@dataclass
class Schedule:
    """Where one participant's checks come."""

    participant: Participant
    done: int
    """The documents that they have answered or skipped, checks included."""
    dealt: int
    waiting: int
    """The checks among those `dealt` that they have yet to answer."""

    @classmethod
    def of(cls, participant: Participant) -> Self:
        with connection.cursor() as cursor:
            cursor.execute(STATE, [participant.pk])
            return cls(participant, *cursor.fetchone())

    def is_due(self, held: int) -> bool:
        """Whether the document after the `held` ones is to be a check."""
        return self.dealt < self._assessment.documents and self._slot(self.dealt) <= self.done + held

    @property
    def position(self) -> int:
        """Where in the round's gold the search for the next check begins. It differs between people."""
        size = self._assessment.documents
        return (int(self._assessment.chance(self.participant.member.name, -1) * size) + self.dealt) % size

    def within(self, cap: int) -> int:
        return self._assessment.checks_within(self.participant.member.name, cap)

    def completes_a_paid_share(self, held: int) -> bool:
        """Whether only checks are left of a crowd's share. They are dealt even if the round is full."""
        round = self.participant.round
        if not round.crowd or round.cap is None:
            return False
        return self.within(round.cap) - self.dealt >= round.cap - self.done - held

    def among(self, documents: int) -> int:
        """How many checks come before the last of the participant's next `documents` ordinary ones."""
        if not documents:
            return 0
        participant, first, count = self.participant, self.dealt - self.waiting, 0
        had = Check.objects.filter(participant=participant, document=OuterRef("document"), waiting=False)
        shown = participant.member.shown_gold.filter(document=OuterRef("document"))
        usable = participant.round.gold.filter(document__sealed=False, document__erased_at=None)
        left = usable.filter(~Exists(had), ~Exists(shown)).count()
        while count < left and self._slot(first + count) < self.done + documents + count:
            count += 1
        return count

    @property
    def _assessment(self) -> Assessment:
        return cast(Assessment, self.participant.round.assessment)

    def _slot(self, check: int) -> int:
        return self._assessment.slot(self.participant.member.name, check, self.participant.round.cap)
