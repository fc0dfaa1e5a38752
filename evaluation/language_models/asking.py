"""Gets a reply for each document, side by side, and stores each as it comes."""

import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue

from django.db import IntegrityError, transaction

from annotation.errors import Forbidden
from annotation.jobs.attempts import NO_LONGER_ALLOWED, Attempt
from annotation.jobs.disk import check_room
from annotation.jobs.queries import may_run
from annotation.web.components import counted
from evaluation.language_models.answers import json_object
from evaluation.language_models.client import ChatClient, ServerFailed
from evaluation.language_models.models import SERVERS_FAULTS, Completion, ModelServer, Prompt, Reason
from evaluation.language_models.prompts import Message, PromptBuilder
from evaluation.language_models.queries import in_batches, last_completions, usable_server
from evaluation.runs.stored_predictions import Documents

POLLING_SECONDS, CHECKING_SECONDS = 0.1, 2
GRACE_SECONDS = 60
"""How long a job that stops waits for the replies under way, which are paid for."""
MOST_FAILURES_IN_A_ROW = 5
MOST_UNREADABLE_AT_FIRST = 20


class Asking:
    """One attempt's requests. Each has a thread, and only the attempt's own thread writes."""

    def __init__(
        self, attempt: Attempt, server: ModelServer, prompt_builder: PromptBuilder, prompt: Prompt
    ) -> None:
        self.attempt, self.server, self.prompt_builder, self.prompt = attempt, server, prompt_builder, prompt
        self.client = ChatClient(server, prompt_builder, prompt.refused)
        self.arrived: SimpleQueue[tuple[Completion | Exception | None, bool]] = SimpleQueue()
        self.under_way = self.total = self.done = self.reused = self.failures = self.unreadable = 0
        self.any_readable = False
        self.checked_at = time.monotonic()

    def run(self, documents: Documents) -> None:
        self.total = len(documents)
        try:
            for message, first_time in self._unanswered(documents):
                while self.under_way >= self.server.parallel:
                    self._go_on()
                threading.Thread(target=self._ask, args=[message, first_time], daemon=True).start()
                self.under_way += 1
            while self.under_way:
                self._go_on()
        except ServerFailed as failure:
            self._stop()
            kept = self.prompt.completions.exclude(fault__in=SERVERS_FAULTS).count()
            more = f" Trying again goes on from the {counted(kept, 'reply,replies')} so far." if kept else ""
            raise ServerFailed(f"{failure}{more}", code=failure.problems[0].code) from None
        finally:
            self._stop()

    def _unanswered(self, documents: Documents) -> Iterator[tuple[Message, bool]]:
        """The messages that have yet to get a reply, each with whether it was never sent."""
        for batch in in_batches(
            self.prompt_builder.revision.project.documents.filter(withdrawn_at=None), documents
        ):
            self._report()
            stored = last_completions(self.prompt.pk, batch)
            for message in self.prompt_builder.messages(batch):
                last = stored.get(message.document)
                if last and last.digest == message.digest and last.fault not in SERVERS_FAULTS:
                    self.any_readable = self.any_readable or _is_readable(last)
                    self.done += 1
                    self.reused += 1
                else:
                    yield message, last is None

    def _ask(self, message: Message, first_time: bool) -> None:
        try:
            self.arrived.put((self.client.ask(message), first_time))
        except Exception as error:
            self.client.stopped.set()
            self.arrived.put((error, first_time))

    def _go_on(self) -> None:
        outcome, first_time = self._receive()
        if isinstance(outcome, Exception):
            raise outcome
        if outcome:
            self.done += 1
            self._judge(outcome, first_time)
        self._report()

    def _receive(self) -> tuple[Completion | Exception | None, bool]:
        try:
            outcome, first_time = self.arrived.get(timeout=POLLING_SECONDS)
        except Empty:
            return None, False
        self.under_way -= 1
        if isinstance(outcome, Completion):
            outcome.prompt = self.prompt
            with suppress(IntegrityError), transaction.atomic():  # Its document may have been deleted.
                outcome.save()
                if (refused := sorted(self.client.refused)) != self.prompt.refused:
                    self.prompt.refused = refused
                    Prompt.objects.filter(pk=self.prompt.pk).update(refused=refused)
        return outcome, first_time

    def _judge(self, completion: Completion, first_time: bool) -> None:
        """Stops a job that gets nowhere. What failed before doesn't count, or it could never get past it."""
        self.failures = self.failures + first_time if completion.fault == Reason.FAILED else 0
        if self.failures >= MOST_FAILURES_IN_A_ROW:
            what = f"failed on {self.failures} documents in a row: {completion.text}"
            raise self.client.failure(what, "server_failed")
        self.any_readable = self.any_readable or _is_readable(completion)
        self.unreadable += first_time
        if not self.any_readable and self.unreadable >= MOST_UNREADABLE_AT_FIRST and self.done < self.total:
            said = f": {completion.text}" if completion.fault in (Reason.REJECTED, Reason.FAILED) else ""
            reason = Reason(completion.fault or Reason.PROSE).label
            what = f"gave no answer in {self.unreadable} replies. {reason}{said}"
            raise self.client.failure(what, "no_answers")

    def _report(self) -> None:
        """Raises if the job is cancelled, or texts may no longer go to the server."""
        reused = f", {self.reused:,} of them from earlier replies" if self.reused else ""
        self.attempt.progress(
            0.97 * self.done / self.total, f"{self.done:,} of {counted(self.total, 'document')}{reused}"
        )
        if time.monotonic() - self.checked_at >= CHECKING_SECONDS:
            self.checked_at = time.monotonic()
            usable_server(self.attempt.member.project, self.server.name, self.server.url)
            if not may_run(self.attempt.job):
                raise Forbidden(NO_LONGER_ALLOWED)
            check_room()

    def _stop(self) -> None:
        self.client.stopped.set()
        deadline = time.monotonic() + GRACE_SECONDS
        try:
            while self.under_way and time.monotonic() < deadline:
                self._receive()
        finally:
            self.under_way = 0
            self.client.close()


def _is_readable(completion: Completion) -> bool:
    return not completion.fault and json_object(completion.text) is not None
