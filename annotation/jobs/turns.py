"""Which job a worker runs next. Projects take turns, and spare threads are kept for those that run little."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import TypeAlias
from uuid import UUID

from django.conf import settings

from annotation.jobs.attempts import claimable, declared
from annotation.jobs.models import Job
from config.tuning import SPARE_THREADS, WAITING_THREADS

Queue: TypeAlias = tuple[int | None, int | None]


@dataclass(frozen=True)
class Turn:
    """As much of a job as decides when it may start."""

    job: UUID
    project: int | None
    account: int
    task: str
    lane: str

    @property
    def queue(self) -> Queue:
        """Its project's. An account's jobs outside any project have a queue of their own."""
        return (self.project, None) if self.project else (None, self.account)

    @property
    def waits(self) -> bool:
        return bool(declared(self.task, "waits"))

    @property
    def exclusive(self) -> bool:
        return bool(declared(self.task, "exclusive"))


class Turns:
    """The jobs that have one worker's threads. The database still decides whether a job can be claimed."""

    def __init__(self) -> None:
        self._taken: list[Turn] = []
        self._last_served: dict[Queue, int] = {}
        self._clock = count(1)
        self._lock = threading.RLock()

    def peek(self) -> Turn | None:
        """The job that `take` would give."""
        with self._lock:
            return min(filter(self._has_room, self._waiting()), key=self._rank, default=None)

    def take(self) -> Turn | None:
        """Gives a thread to the next job, until `give_back`."""
        with self._lock:
            if turn := self.peek():
                self._taken.append(turn)
                self._last_served[turn.queue] = next(self._clock)
            return turn

    def give_back(self, turn: Turn) -> None:
        with self._lock:
            self._taken.remove(turn)

    def _waiting(self) -> Iterator[Turn]:
        """The first job of each free lane, oldest first."""
        busy = Job.objects.filter(state=Job.State.RUNNING).values("lane")
        jobs = claimable().exclude(state=Job.State.QUEUED, lane__in=busy).order_by("created_at")
        lanes = {turn.lane for turn in self._taken}
        for row in jobs.values_list("pk", "project", "account", "task", "lane"):
            if (turn := Turn(*row)).lane not in lanes:
                lanes.add(turn.lane)
                yield turn

    def _has_room(self, turn: Turn) -> bool:
        """A project that runs nothing may take any spare thread. Half are also for another kind of job."""
        beside = [other for other in self._taken if other.waits == turn.waits]
        own = {other.task for other in beside if other.queue == turn.queue}
        usual, half = WAITING_THREADS if turn.waits else settings.WORKER_THREADS, SPARE_THREADS // 2
        if turn.exclusive and sum(other.exclusive for other in beside) >= usual + half:
            return False  # Imports and the like need much memory, and mustn't hold every thread.
        spare = SPARE_THREADS if not own else 0 if turn.task in own else half
        return len(beside) < usual + spare

    def _rank(self, turn: Turn) -> tuple[int, int, int]:
        """First the project that runs least, then the one served longest ago, then its least busy member."""
        own = [other.account for other in self._taken if other.queue == turn.queue]
        return len(own), self._last_served.get(turn.queue, 0), own.count(turn.account)
