"""Comparing a file of labels with the imported round that it is added to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import msgspec

from annotation.errors import Ambiguous, Conflict, Invalid, Reading, quote
from annotation.files.labels import LabelsFile, NewLabel
from annotation.files.options import Options
from annotation.files.rows import ROWS_IN_A_BATCH
from annotation.files.spool import Spool
from annotation.files.writers import batched
from annotation.labels.models import Label
from annotation.names import fold
from annotation.projects.models import Project
from annotation.question_types.follow_ups import asked_only, is_asked, not_asked
from annotation.rounds.models import Round
from annotation.rounds.queries import get_round
from annotation.web.components import counted


def imported_round(project: Project, number: int) -> Round:
    round = get_round(project, number)
    if not round.imported:
        raise Conflict(f"Round {number} was labelled here. Files can only be added to an imported round.")
    return round


@dataclass
class Overlap:
    """The file's labels whose annotator has one on the same document in the round."""

    unchanged: int = 0
    different: int = 0
    example: str = ""


def additions_to(round: Round, file: LabelsFile, options: Options) -> LabelsFile:
    """The file without the labels that the round has already. Raises `Ambiguous` if an answer differs.

    A label that answers further questions is joined with the stored one.
    """
    labels, skips, overlap = Spool(NewLabel), 0, Overlap()
    for batch in batched(file.labels, ROWS_IN_A_BATCH):
        added = list(_additions(round, batch, options, overlap))
        labels.extend(added)
        skips += sum(label.skipped for label in added)
    if overlap.different and options.labels is None:
        raise Ambiguous(
            f"The file differs from round {round.number} in {counted(overlap.different, 'label')}, "
            f"such as {overlap.example}.",
            "labels",
            Reading("keep", "Keep the round’s answers"),
            Reading("replace", "Replace them with the file’s. The old ones stay in the history"),
        )
    fate = "replaced" if options.labels == "replace" else "kept, though the file has others"
    counts = {"Labels that the round has already": overlap.unchanged, f"Answers {fate}": overlap.different}
    notes = [f"{what}: {count:,}." for what, count in counts.items() if count]
    return replace(file, labels=labels, skips=skips, notes=[*file.notes, *notes])


def _additions(
    round: Round, batch: Sequence[NewLabel], options: Options, overlap: Overlap
) -> Iterator[NewLabel]:
    stored = _stored(round, {label.document for label in batch})
    for label in batch:
        old = stored.get((label.document, fold(label.annotator)))
        if old is None:
            _check_together(round, label)
            yield label
            continue
        differs = old.skipped != label.skipped or any(
            old.answers.get(key, value) != value for key, value in label.answers.items()
        )
        if differs:
            overlap.different += 1
            overlap.example = f"that of {quote(label.annotator)} on {quote(label.document)}"
        joined = _joined(old, label, replacing=options.labels == "replace")
        if differs:  # The answer that gave way takes its follow-ups along, and a span its relations.
            questions = round.revision.questions
            kept = asked_only(questions, joined.answers)
            for key in kept.keys() - label.answers.keys():
                kept[key] = questions[key].within(kept[key], kept.get(questions[key].over))
            joined = msgspec.structs.replace(joined, answers=kept)
        _check_together(round, joined)
        if joined != old:
            yield msgspec.structs.replace(joined, annotator=label.annotator)
        elif not differs:
            overlap.unchanged += 1


def _check_together(round: Round, label: NewLabel) -> None:
    questions = round.revision.questions
    try:
        for key, value in label.answers.items():
            if not is_asked(questions[key], questions, label.answers):
                raise not_asked(questions[key], questions)
            questions[key].check_over(value, label.answers.get(questions[key].over))
    except Invalid as error:
        whose = f"In the label of {quote(label.annotator)} on {quote(label.document)}: "
        raise Invalid(whose + str(error), code=error.problems[0].code) from None


def _joined(old: NewLabel, new: NewLabel, *, replacing: bool) -> NewLabel:
    """One label from both. Where both say something, the new one wins only if `replacing`."""
    winner, other = (new, old) if replacing else (old, new)
    if winner.skipped != other.skipped:
        return winner
    return NewLabel(
        old.document,
        old.annotator,
        other.answers | winner.answers,
        old.skipped,
        old.unsure or new.unsure,
        winner.comment or other.comment,
        other.seconds if winner.seconds is None else winner.seconds,
        old.assisted or new.assisted,
        other.swapped if winner.swapped is None else winner.swapped,
    )


def _stored(round: Round, keys: set[str]) -> dict[tuple[str, str], NewLabel]:
    """The round's current and void labels on these documents, by document and folded name."""
    documents = round.project.documents.filter(key__in=keys).values("pk")
    rows = Label.objects.given().filter(round=round, document__in=documents).order_by("pk")
    fields = "document__key", "annotator__name", "answers", "skipped", "unsure", "comment", "seconds"
    labels = (NewLabel(*row) for row in rows.values_list(*fields, "assisted", "swapped"))
    return {(label.document, fold(label.annotator)): label for label in labels}
