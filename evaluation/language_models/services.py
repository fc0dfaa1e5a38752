"""Planning a language model's work, trying it, and making runs of its replies."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import msgspec
import numpy as np
from django.db.models import Avg, Sum

from annotation.documents.models import Document
from annotation.documents.passages import passages_around
from annotation.documents.queries import context_fields
from annotation.errors import Conflict, Invalid, quote
from annotation.guidelines.queries import example_ids_in
from annotation.jobs.attempts import Attempt
from annotation.projects.models import Member
from annotation.question_types import Value
from annotation.rounds.blindness import blind_documents
from annotation.web.components import counted
from evaluation.language_models.asking import Asking
from evaluation.language_models.client import ServerFailed
from evaluation.language_models.models import SERVERS_FAULTS, Completion, ModelServer, Prompt, Reason
from evaluation.language_models.prompts import PromptBuilder
from evaluation.language_models.queries import in_batches, replies_to, usable_server
from evaluation.language_models.recipes import TRIAL_SIZE, Recipe, Using
from evaluation.language_models.results import ModelReply, Plan, Trial
from evaluation.runs.models import Run, RunSource
from evaluation.runs.orders import RunOrder
from evaluation.runs.predictions import primary_keys
from evaluation.runs.services import check_name
from evaluation.runs.stored_predictions import Documents, RunPredictions
from evaluation.runs.without_gold import NewRuns
from evaluation.scoring.performance.predictions import Predictions

MEASURED_DOCUMENTS = 100
BYTES_A_TOKEN = 3.7
TOKENS_AN_ANSWER = 15
MOST_NAMES = 5
GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
"""Of 2⁶⁴. Its multiples spread evenly."""


@dataclass(frozen=True)
class ModelJob:
    """A job's argument: what the lead ordered, and what that came to then. A retry sends no more."""

    order: RunOrder
    using: Using
    url: str
    revision: int
    context: list[str]
    passages_around: int
    drawn: Sequence[tuple[int, int]] = ()
    """Once it has started: the first and last primary key of each stretch of its documents."""

    @classmethod
    def of(cls, lead: Member, order: RunOrder, using: Using) -> Self:
        order.check(lead)
        server = usable_server(lead.project, using.server)
        revision = lead.project.revisions.latest().number
        return cls(
            order, using, server.url, revision, context_fields(lead.project), passages_around(lead.project)
        )

    def on(self, documents: Documents) -> Self:
        """The job for these documents, which are in order."""
        gaps = np.flatnonzero(np.diff(documents) > 1)
        firsts, lasts = documents[np.r_[0, gaps + 1]], documents[np.r_[gaps, -1]]
        return replace(self, drawn=list(zip(firsts.tolist(), lasts.tolist(), strict=True)))

    def to_send(self, lead: Member) -> Documents:
        """Those of `drawn` that are still there. Refuses to send them with more than the lead reviewed."""
        project = lead.project
        if (context_fields(project), passages_around(project)) != (self.context, self.passages_around):
            message = "The context fields or the passages around have changed. Review the run again."
            raise Conflict(message, code="not_reviewed")
        drawn = np.concatenate([np.arange(first, last + 1) for first, last in self.drawn])
        documents = np.intersect1d(drawn, primary_keys(project.documents.filter(withdrawn_at=None)))
        if not len(documents):
            raise Conflict("All its documents have been deleted or withdrawn.", code="no_documents")
        return documents

    def prompt_builder(self, lead: Member) -> PromptBuilder:
        return PromptBuilder(
            lead.project.revisions.get(number=self.revision), self.using, self.order.question
        )

    def server(self, lead: Member) -> ModelServer:
        return usable_server(lead.project, self.using.server, self.url)

    def documents(self, lead: Member) -> Documents:
        self.check_name(lead)
        return self.order.documents(lead)

    def check_name(self, lead: Member) -> None:
        """Refuses a name that the runs couldn't have, before anything is paid for."""
        for question in self.prompt_builder(lead).wanted:
            check_name(lead, self.order.model, question.key)

    def trial_documents(self, lead: Member) -> Documents:
        """The same few each time. None is sealed, or the prompt would be tuned on the test."""
        barred = primary_keys(lead.project.documents.filter(sealed=True)), primary_keys(blind_documents(lead))
        pool = np.setdiff1d(self.order.documents(lead), np.concatenate(barred))
        if not len(pool):
            message = (
                "There is no document to try it on: a trial takes none that is sealed, or yours to label."
            )
            raise Invalid(message, field="source", code="nothing_to_try")
        return _some(pool, TRIAL_SIZE)


def _some(documents: Documents, size: int) -> Documents:
    """Each has a rank of its own, so that the others stay when one comes or goes."""
    ranks = documents.astype(np.uint64) * GOLDEN_RATIO
    return np.sort(documents[np.argsort(ranks)[:size]])


def plan(lead: Member, model_job: ModelJob) -> Plan:
    """Sends nothing, and stores nothing."""
    project, prompt_builder, documents = (
        lead.project,
        model_job.prompt_builder(lead),
        model_job.documents(lead),
    )
    stored = Completion.objects.filter(
        prompt__project=project, prompt__digest=prompt_builder.digest(model_job.url)
    )
    stored = stored.exclude(fault__in=SERVERS_FAULTS)
    replied = np.fromiter(stored.values_list("document", flat=True).iterator(5_000), dtype=np.int64)
    unsent = np.setdiff1d(documents, replied)
    to_send = len(unsent)
    some = in_batches(project.documents.all(), _some(unsent if to_send else documents, MEASURED_DOCUMENTS))
    messages = [message.text for batch in some for message in prompt_builder.messages(batch)]
    size = len(prompt_builder.text.encode()) + sum(len(text.encode()) for text in messages) / len(messages)
    seen = stored.exclude(prompt_tokens=None).aggregate(
        sent=Sum("size"), read=Sum("prompt_tokens"), written=Avg("completion_tokens")
    )
    bytes_a_token = seen["sent"] / seen["read"] if seen["read"] else BYTES_A_TOKEN
    return Plan(
        server=model_job.using.server,
        url=model_job.url,
        revision=model_job.revision,
        questions=[question.key for question in prompt_builder.wanted],
        context=model_job.context,
        passages_around=model_job.passages_around,
        documents=len(documents),
        replies=len(documents) - to_send,
        prompt_tokens=_roughly(to_send * size / bytes_a_token),
        completion_tokens=_roughly(
            to_send * float(seen["written"] or TOKENS_AN_ANSWER * len(prompt_builder.questions))
        ),
        measured=bool(seen["read"]),
        prompt=prompt_builder.text,
        example=messages[0],
        schema=prompt_builder.schema,
    )


def _roughly(number: float) -> int:
    return round(float(f"{number:.2g}"))


def _ask(
    attempt: Attempt, model_job: ModelJob, prompt_builder: PromptBuilder, documents: Documents
) -> Prompt:
    lead = attempt.member
    server = model_job.server(lead)
    prompt, _ = lead.project.prompts.get_or_create(
        digest=prompt_builder.digest(server.url),
        defaults={"text": prompt_builder.text, "schema": json.dumps(prompt_builder.schema)},
    )
    Asking(attempt, server, prompt_builder, prompt).run(documents)
    return prompt


def try_out(attempt: Attempt, model_job: ModelJob) -> Trial:
    prompt_builder, documents = (
        model_job.prompt_builder(attempt.member),
        model_job.to_send(attempt.member),
    )
    prompt = _ask(attempt, model_job, prompt_builder, documents)
    return Trial(
        model_job.revision, [reply for *_, reply in replies_to(prompt_builder, prompt.pk, documents)]
    )


def make_runs(attempt: Attempt, model_job: ModelJob) -> NewRuns:
    """A run for each question. The replies are stored, and the runs have yet to be."""
    lead, using = attempt.member, model_job.using
    model_job.check_name(lead)
    prompt_builder, documents = model_job.prompt_builder(lead), model_job.to_send(lead)
    prompt = _ask(attempt, model_job, prompt_builder, documents)
    tally = _Tally(prompt_builder, example_ids_in(prompt_builder.questions.values()))
    for document, completion, reply in replies_to(prompt_builder, prompt.pk, documents):
        attempt.progress(0.97 + 0.03 * len(tally.documents) / len(documents), "Reading the replies")
        tally.add(document, completion, reply)
    if tally.errors == len(tally.documents):
        message = f"The server {quote(using.server)} answered no request: {tally.last_error}"
        raise ServerFailed(message, code="no_answers")
    runs: NewRuns = []
    for key, labels in tally.labels.items():
        recipe = Recipe(
            using=using,
            url=model_job.url,
            refused=prompt.refused,
            served_by=[name for name, _ in tally.models.most_common(MOST_NAMES) if name],
            questions=list(prompt_builder.questions),
            prompt_tokens=tally.prompt_tokens,
            completion_tokens=tally.completion_tokens,
            abstentions=dict(tally.reasons[key]),
            prompt_id=prompt.pk,
            last_completion=tally.last,
        )
        run = Run(
            project=lead.project,
            author=lead,
            model=model_job.order.model,
            seed=using.seed,
            question_key=key,
            revision=prompt_builder.revision,
            source=RunSource.LANGUAGE_MODEL,
            recipe=msgspec.to_builtins(recipe),
            notes=list(tally.notes(prompt)),
        )
        runs.append((run, RunPredictions(np.array(tally.documents, dtype=np.int64), Predictions(labels))))
    return runs


class _Tally:
    """The answers in a job's replies, and their sums. It keeps no reply."""

    def __init__(self, prompt_builder: PromptBuilder, examples: Collection[str]) -> None:
        self.documents: list[int] = []
        self.labels: dict[str, list[Value]] = {question.key: [] for question in prompt_builder.wanted}
        self.reasons: dict[str, Counter[str]] = {key: Counter() for key in self.labels}
        self.models: Counter[str] = Counter()
        self.examples, self.last_error = set(examples), ""
        self.prompt_tokens = self.completion_tokens = self.last = 0
        self.errors = self.cut = self.uncounted = self.given_away = 0

    def add(self, document: Document, completion: Completion, reply: ModelReply) -> None:
        self.documents.append(document.pk)
        for key, labels in self.labels.items():
            labels.append(reply.answers.get(key))
            if key in reply.abstentions:
                self.reasons[key][reply.abstentions[key].reason.value] += 1
        self.models[completion.model] += 1
        self.prompt_tokens += completion.prompt_tokens or 0
        self.completion_tokens += completion.completion_tokens or 0
        self.last = max(self.last, completion.pk)
        self.given_away += document.key in self.examples
        self.cut += completion.fault == Reason.CUT
        if completion.fault in (Reason.REJECTED, Reason.FAILED):
            self.errors, self.last_error = self.errors + 1, completion.text
        elif completion.prompt_tokens is None:
            self.uncounted += 1

    def notes(self, prompt: Prompt) -> Iterator[str]:
        if self.cut:
            yield (
                f"The server cut the prompt short for {counted(self.cut, 'document')}. Give the model a "
                "longer context and start the run again, which asks about only those."
            )
        if self.errors:
            yield (
                f"The server gave an error for {counted(self.errors, 'document')}. Starting the run again "
                "asks about only those."
            )
        if self.uncounted:
            yield (
                f"The server counted no tokens for {counted(self.uncounted, 'document')}, so a prompt that "
                "it cut short would have gone unnoticed."
            )
        if "temperature" in prompt.refused:
            yield "The server wouldn’t take the temperature, and used its own."
        if "response_format" in prompt.refused:
            yield "The server wouldn’t take a schema, so only the prompt said how to reply."
        if self.given_away:
            yield f"The prompt gave the answer for {counted(self.given_away, 'document')}, as an example."
