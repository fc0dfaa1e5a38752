"""Erasing documents. Each step can be repeated, and the texts go last, so a second attempt finds all."""

import json
import re
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from annotation.documents.index import index_anew
from annotation.documents.models import Document, Passage
from annotation.documents.passages import MOST_AROUND
from annotation.feedback.models import Reply, Thread, ThreadState
from annotation.files.writers import batched
from annotation.jobs.bulk import ROWS_PER_TRANSACTION, let_others_write, purge
from annotation.jobs.models import Batch
from annotation.labels.models import Label, Review
from annotation.projects.events import Event
from annotation.projects.models import Project
from annotation.rounds.models import Check, Round, RoundGold
from annotation.rounds.places import give_up_erased
from evaluation.erasure import prose
from evaluation.erasure.queries import Texts
from evaluation.erasure.redaction import ERASED, in_json, without_examples
from evaluation.gold.queries import gold_values
from evaluation.gold.services import fingerprint
from evaluation.language_models.models import Completion

DOCUMENTS_AT_A_TIME = 100
PASTED = re.compile(r"^pasted-[0-9a-f]{8}")
"""The name of a pasted table has a digest of it."""


def take_out_of_use(texts: Texts) -> None:
    """From now on no label is saved on them, and they go to no annotator, model or release."""
    now = timezone.now()
    with transaction.atomic():
        texts.documents.filter(withdrawn_at=None).update(withdrawn_at=now)
        texts.documents.filter(erased_at=None).update(erased_at=now)
    for round in texts.project.rounds.filter(imported=False):
        with transaction.atomic():
            round.lock(changing=True)
            give_up_erased(round)
            Check.objects.filter(
                participant__round=round, document__in=texts.documents, waiting=True
            ).delete()


def erase(texts: Texts) -> None:
    project, documents = texts.project, texts.documents
    _remove_examples(texts)
    _erase_remarks(project, documents)
    _erase_filters(project, documents)
    purge(Completion.objects.filter(document__in=documents))
    for some in batched(_neighbours(documents), ROWS_PER_TRANSACTION):
        purge(Completion.objects.filter(document__in=some))
    prose.redact_prose(project, texts.redact)
    prose.rewrite(
        project.activities.all(),
        "fields",
        lambda old: in_json(old, lambda id: texts.new_ids.get(id, id), ["key"]),
    )
    _replace_texts(texts)
    _erase_file_names(project, documents)
    index_anew(documents)
    for version in project.gold_versions.all():
        if version.items.filter(document__in=documents).exists():  # The old one could confirm a guess.
            version.fingerprint = fingerprint(project, gold_values(version.items.all()))
            version.save(update_fields=["fingerprint"])
    Project.objects.filter(pk=project.pk).update(metadata_version=F("metadata_version") + 1)


def _remove_examples(texts: Texts) -> None:
    """From the prompts first, since only the revisions say which document an example is of."""
    shown = {
        f"Example: {json.dumps(example['text'], ensure_ascii=False)}"
        for questions in texts.project.revisions.values_list("questions_json", flat=True)
        for question in questions
        for category in question["categories"]
        for example in category.get("examples", ())
        if texts.has_example(example)
    }
    prose.rewrite_prompts(
        texts.project, lambda text: "\n".join(line for line in text.split("\n") if line.strip() not in shown)
    )
    prose.rewrite_questions(texts.project, lambda questions: without_examples(questions, texts.has_example))


def _erase_remarks(project: Project, documents: QuerySet[Document]) -> None:
    """All that was written about these documents, as any of it may retell them."""
    threads = Thread.objects.filter(document__in=documents)
    replies = Reply.objects.filter(thread__in=threads)
    for reply in replies.exclude(edited_at=None, withdrawn_at=None):
        last = max(filter(None, (reply.edited_at, reply.withdrawn_at))) + timedelta(seconds=1)
        project.activities.filter(
            kind__in=[Event.CLARIFICATION_EDITED.name, Event.CLARIFICATION_WITHDRAWN.name],
            created_at__range=(reply.created_at, last),
        ).update(fields={"text": ERASED})
    replies.update(text=ERASED, clarifies=False)
    threads.update(text=ERASED, state=ThreadState.RESOLVED, unread=False)
    prose.rewrite(Label.objects.filter(document__in=documents), "comment", lambda _: "")
    prose.rewrite_own_words(project, lambda _: ERASED, document__in=documents)
    Review.objects.filter(label__document__in=documents).update(comment=ERASED, reply="")
    RoundGold.objects.filter(document__in=documents).update(reasons={})
    project.adjudications.filter(document__in=documents).update(reason="")
    project.referrals.filter(document__in=documents).update(note="")


def _erase_filters(project: Project, documents: QuerySet[Document]) -> None:
    """The words of a search that made a round, once none of the documents that it found is left."""

    def erased(sample: dict[str, Any]) -> Any:
        return in_json(sample, lambda _: ERASED, ["q", "value", "comment", "answer"])

    for round in project.rounds.all():
        if round.sample.filter and not round.documents().filter(erased_at=None).exists():
            prose.rewrite(Round.objects.filter(pk=round.pk), "sample_json", erased)


def _neighbours(documents: QuerySet[Document]) -> list[int]:
    """The passages beside which a model may have been shown one of these."""
    own = Passage.objects.filter(document__in=documents)
    places = {
        (file, rank + step)
        for file, rank in own.values_list("file", "rank")
        for step in range(-MOST_AROUND, MOST_AROUND + 1)
    }
    around = Passage.objects.filter(file__in=own.values("file")).values_list("document", "file", "rank")
    return [document for document, file, rank in around if (file, rank) in places]


def _replace_texts(texts: Texts) -> None:
    questions = [one for revision in texts.project.revisions.all() for one in revision.questions.values()]
    for some in batched([*texts.chosen, *texts.copies], DOCUMENTS_AT_A_TIME):
        rows = list(Document.objects.filter(pk__in=some).values_list("pk", "key", "text"))
        with transaction.atomic():
            for pk, key, text in rows:
                stand_in = next(filter(None, (question.stand_in(text) for question in questions)), ERASED)
                Document.with_staged.filter(pk=pk).update(
                    key=texts.new_ids.get(key, key), text=stand_in, turns=None, metadata={}
                )
        let_others_write()


def _erase_file_names(project: Project, documents: QuerySet[Document]) -> None:
    batches = Batch.objects.filter(pk__in=documents.values("batch"))
    batches.filter(~Exists(project.documents.filter(batch=OuterRef("pk"), erased_at=None))).update(
        file_name=""
    )
    prose.rewrite(batches, "file_name", lambda name: PASTED.sub("pasted", name))
