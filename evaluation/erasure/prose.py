"""Rewriting all that people and models have written in a project, in short transactions."""

import secrets
from collections.abc import Callable, Collection
from datetime import timedelta
from functools import partial
from typing import Any

from django.db import connection, models, transaction
from django.db.models import F, QuerySet

from annotation.crowd.models import Consent
from annotation.feedback.models import Reply
from annotation.files.writers import batched
from annotation.guidelines.models import Draft
from annotation.jobs.bulk import let_others_write
from annotation.labels.models import Label, Review, Voiding
from annotation.projects.models import Project
from annotation.rounds.models import Round, RoundGold
from evaluation.erasure.redaction import PROSE_KEYS, Redact, in_json
from evaluation.gold.models import GoldVersion
from evaluation.language_models.models import Completion
from evaluation.releases.models import Release

ROWS_AT_A_TIME = 500


def rewrite(rows: QuerySet[Any], column: str, change: Callable[[Any], Any], **also: object) -> None:
    """Changes a column where `change` gives another value. Those rows get the values in `also` too."""
    model, quote = rows.model, connection.ops.quote_name
    field = model._meta.get_field(column)
    assert isinstance(field, models.Field)
    stored = rows.order_by().values_list("pk", column).iterator(2_000)
    statement = f"UPDATE {quote(model._meta.db_table)} SET {quote(column)} = %s WHERE id = %s"

    def changed(value: object) -> Any:
        new = change(value)
        return field.get_db_prep_save(new[: field.max_length] if field.max_length else new, connection)

    for some in batched([pk for pk, value in stored if value and change(value) != value], ROWS_AT_A_TIME):
        locked = model._base_manager.filter(pk__in=some)
        with transaction.atomic(), connection.cursor() as cursor:
            # A row may have been edited since it was read.
            fresh = locked.select_for_update(no_key=True).values_list("pk", column)
            cursor.executemany(statement, [(changed(value), pk) for pk, value in fresh])
            if also:
                locked.update(**also)
        let_others_write()


def rewrite_questions(project: Project, change: Callable[[list[Any]], list[Any]]) -> None:
    """In the revisions and the draft. A process keeps a revision's questions until its time changes."""
    later = F("created_at") + timedelta(microseconds=1)
    rewrite(project.revisions.all(), "questions_json", change, created_at=later)
    rewrite(Draft.objects.filter(project=project), "questions_json", change)


def rewrite_prompts(project: Project, redact: Redact) -> None:
    """A changed prompt loses its digest, which could confirm a guess at the old text."""
    for pk in project.prompts.values_list("pk", flat=True):
        rewrite(project.prompts.filter(pk=pk), "text", redact, digest=secrets.token_hex(32))


def rewrite_own_words(project: Project, redact: Redact, **labels: object) -> None:
    """In the answers that are free text, of all labels or of those that the filter in `labels` selects."""

    def redacted(answers: dict[str, Any], keys: list[str]) -> dict[str, Any]:
        return answers | {key: redact(answers[key]) for key in keys if key in answers}

    for round in Round.with_staged.filter(project=project).select_related("revision"):
        if keys := [key for key, question in round.revision.questions.items() if question.own_words]:
            rewrite(round.labels.filter(**labels), "answers", partial(redacted, keys=keys))


def redact_prose(project: Project, redact: Redact) -> None:
    """Goes through every column that holds prose. A new one must be listed here."""
    rounds = Round.with_staged.filter(project=project)
    whole: list[tuple[QuerySet[Any], Collection[str]]] = [
        (Project.objects.filter(pk=project.pk), ["name", "description"]),
        (project.revisions.all(), ["guideline", "summary"]),
        (Draft.objects.filter(project=project), ["guideline"]),
        (project.batches.all(), ["file_name"]),
        (project.invitations.all(), ["note"]),
        (rounds, ["name"]),
        (Consent.objects.filter(link__round__in=rounds), ["text"]),
        (Label.objects.filter(round__in=rounds).exclude(comment=""), ["comment"]),
        (Review.objects.filter(label__round__in=rounds), ["comment", "reply"]),
        (Voiding.objects.filter(round__in=rounds), ["reason"]),
        (RoundGold.objects.filter(round__in=rounds), ["reasons"]),
        (project.threads.all(), ["text"]),
        (Reply.objects.filter(thread__project=project), ["text"]),
        (project.adjudications.all(), ["reason"]),
        (project.referrals.all(), ["note"]),
        (GoldVersion.with_staged.filter(project=project), ["file_name", "notes"]),
        (project.runs.all(), ["notes"]),
        (Completion.objects.filter(prompt__project=project), ["text"]),
        (Release.with_staged.filter(project=project), ["methods"]),
    ]
    under_keys = partial(in_json, redact=redact, keys=PROSE_KEYS)
    rewrite_questions(project, under_keys)
    for rows, columns in whole:
        for column in columns:
            rewrite(rows, column, partial(in_json, redact=redact))
    rewrite(project.activities.all(), "fields", under_keys)
    rewrite(rounds, "sample_json", under_keys)
    rewrite(project.runs.all(), "recipe", under_keys)
    rewrite_prompts(project, redact)
    rewrite_own_words(project, redact)
