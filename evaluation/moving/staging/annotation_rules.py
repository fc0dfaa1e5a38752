"""The rules for the rows of the `annotation` app."""

from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
from django.utils import timezone

from annotation.crowd.models import CrowdLink
from annotation.documents.models import Document
from annotation.documents.passages import MOST_AROUND, PassageSettings
from annotation.files.chats import messages_in, transcript
from annotation.files.limits import check_width
from annotation.guidelines.content import read_draft_questions
from annotation.guidelines.models import Draft, Revision
from annotation.labels.models import Label, Voiding
from annotation.projects.events import Event
from annotation.projects.models import Activity, Member, Project
from annotation.question_types import dump_questions, parse_questions
from annotation.question_types.follow_ups import is_asked
from annotation.rounds.design import LARGEST_CHECK_SHARE
from annotation.rounds.frames import packed_frame
from annotation.rounds.models import Frame, Round, RoundGold, Suggestion
from annotation.web.schema import LARGEST_INTEGER
from evaluation.moving.columns import Model
from evaluation.moving.staging.stored import Rule, StagedProject, checked_time, require
from evaluation.runs.models import Run


def _project(row: Any, staged: StagedProject) -> None:
    """While it is staged, `created_at` says since when."""
    require(row.name.strip(), "The project has no name.")
    if row.passages:
        row.passages = msgspec.convert(row.passages, PassageSettings)
        require(0 <= row.passages.around <= MOST_AROUND, "It shows too many passages.")
    staged.slug, staged.created_at = row.slug, checked_time(row.created_at)
    row.slug, row.created_at = staged.staged_slug, timezone.now()


def _member(row: Any, staged: StagedProject) -> None:
    require(row.name.strip(), "A member has no name.")
    staged.old_members[row.name] = row.id


def _activity(row: Any, staged: StagedProject) -> None:
    if "run" in row.fields:
        row.fields["run"] = staged.keys(Run).new(row.fields["run"])
    Event[row.kind].sentence(row.fields)


def _document(row: Any, staged: StagedProject) -> None:
    require(row.key, "A document has no id.")
    check_width(len(row.metadata))
    if row.turns:
        fits = transcript(messages_in(row.text, row.turns)) == (row.text, row.turns)
        require(fits, "Its messages don't make up its text.")


def _revision(row: Any, staged: StagedProject) -> None:
    if (cleaned := dump_questions(parse_questions(row.questions_json))) != row.questions_json:
        row.questions_json = cleaned


def _draft(row: Any, staged: StagedProject) -> None:
    row.questions_json = read_draft_questions(row.questions_json)


def _round(row: Any, staged: StagedProject) -> None:
    """The runs that it names are stored later, so `finishing` replaces their keys."""
    row.sample_json = replace(row.sample_json, ids=None)
    require(row.imported or row.practice or row.overlap, "It has no overlap.")
    require(not row.practice or (row.assessment_json and row.size), "It is practice without gold.")
    if gold := row.assessment_json:
        sizes = 1 <= gold.documents <= LARGEST_INTEGER and 0 <= gold.labels_each <= LARGEST_INTEGER
        share = row.practice or 1e-9 < (gold.share or 0) <= LARGEST_CHECK_SHARE
        require(sizes and share and 0 <= gold.pass_mark <= 1, "Its practice or checks are impossible.")


def _frame(row: Any, staged: StagedProject) -> None:
    gaps, strata = (
        np.frombuffer(staged.file.decompress(data), "<i8") for data in (row.documents, row.strata)
    )
    fits = len(gaps) == len(strata) and (gaps[1:] > 0).all() and ((strata >= 0) & (strata <= len(gaps))).all()
    require(fits, "Its documents and their strata don't fit.")
    documents, places = np.unique(staged.keys(Document).packed(np.cumsum(gaps)), return_index=True)
    row.documents, row.strata = packed_frame(documents, strata[places])


def _answers(row: Any, staged: StagedProject) -> None:
    if row.answers:
        row.answers = staged.answers(row.round, row.answers, row.document)


def _label(row: Any, staged: StagedProject) -> None:
    require((row.round, row.annotator) in staged.participants, "Its annotator isn't in its round.")
    _answers(row, staged)
    questions = staged.rounds[row.round].revision.questions
    for key, value in row.answers.items():
        question = questions[key]
        require(is_asked(question, questions, row.answers), "It answers a follow-up that isn't asked.")
        question.check_over(value, row.answers.get(question.over))


def _voiding(row: Any, staged: StagedProject) -> None:
    row.last_label = staged.keys(Label).last_up_to(row.last_label)


def _crowd_link(row: Any, staged: StagedProject) -> None:
    """Participants are sent to its addresses."""
    for field in CrowdLink._meta.concrete_fields:
        if field.name.endswith("_url"):
            field.run_validators(getattr(row, field.name))


RULES: dict[Model, Rule] = {
    Project: _project,
    Member: _member,
    Activity: _activity,
    Document: _document,
    Revision: _revision,
    Draft: _draft,
    Round: _round,
    Frame: _frame,
    RoundGold: _answers,
    Suggestion: _answers,
    Label: _label,
    Voiding: _voiding,
    CrowdLink: _crowd_link,
}
