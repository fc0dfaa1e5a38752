"""When an annotator gets a hidden check.

An annotator's documents are cut into stretches of equal length, and each has one check at a secret place.
So the number of checks to come is known, and their count of documents left goes down by one with every save.
"""

import hashlib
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
        return (int(self._random(-1) * size) + self.dealt) % size

    def in_first(self, documents: int) -> int:
        """How many of the participant's first `documents` are checks."""
        count = 0
        while count < self._assessment.documents and self._slot(count) < documents:
            count += 1
        return count

    def completes_a_paid_share(self, held: int) -> bool:
        """Whether only checks are left of a crowd's share. They are dealt even if the round is full."""
        round = self.participant.round
        if not round.crowd or round.cap is None:
            return False
        return self.in_first(round.cap) - self.dealt >= round.cap - self.done - held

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
        """How many documents come before this check, counted from 0."""
        return int((check + self._random(check)) / self._assessment.check_share(self.participant.round.cap))

    def _random(self, number: int) -> float:
        """By name and not by primary key, which changes when the project is moved."""
        seed = f"{self._assessment.secret}/{self.participant.member.name}/{number}"
        return int.from_bytes(hashlib.sha256(seed.encode()).digest()[:6]) / 2**48
