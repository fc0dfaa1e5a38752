from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from uuid import UUID

import msgspec
from django.db import transaction
from django.utils import timezone

from annotation.errors import Conflict, Forbidden, Invalid, Problem, quote
from annotation.jobs.attempts import Attempt
from annotation.projects.events import Event
from annotation.projects.models import Member
from annotation.question_types import Value
from annotation.web.components import counted
from evaluation.gold.models import GoldVersion
from evaluation.gold.queries import gold_values
from evaluation.runs.budget import charge, check_budget, check_no_free_test, runs_left
from evaluation.runs.labelled_documents import labelled_documents, required_documents
from evaluation.runs.models import Details, Run, RunKind, RunSource, Score
from evaluation.runs.queries import may_change, run_summary, runs_of_model, scorecard_of, without_notes
from evaluation.runs.reading import RunFile, Submission, gap, read_run
from evaluation.runs.results import DocumentResult, RunDetails, UploadedRun, UploadedRuns
from evaluation.runs.scopes import Scope
from evaluation.runs.stored_predictions import RunPredictions, check_can_answer, covered, performance_for
from evaluation.runs.training import check_not_learnt
from evaluation.splits.models import Split

FEWEST_TO_DOUBT_A_PERFECT_RUN = 10
SAME_AS_GOLD = "Every prediction is the same as in gold"


@dataclass(frozen=True)
class ComputedScore:
    """A score that has yet to be stored, with its run's predictions if the run is new too."""

    score: Score
    details: Details
    new_predictions: RunPredictions | None = None


def check_upload(member: Member, submission: Submission) -> Scope:
    """The upload's scope, after the checks that can be made before the file is read."""
    scope = submission.scope.find(member.project)
    check_budget(member, scope)
    if not scope.items.exists():
        raise Invalid(f"There are no {'blind ' if scope.gold.assisted else ''}documents in {scope.phrase}.")
    check_name(member, submission.model, scope.gold.question_key, scope.split, scope.part)
    return scope


def score_upload(attempt: Attempt, upload: UUID, submission: Submission) -> list[ComputedScore]:
    """Reads the file, and scores a run for each seed in it. Nothing is stored."""
    scope = check_upload(attempt.member, submission)
    file = read_run(attempt, upload, submission, scope, performance_for(scope.gold, submission.kind))
    return score_files(attempt, submission, [file])


def score_files(attempt: Attempt, submission: Submission, files: Sequence[RunFile]) -> list[ComputedScore]:
    """A run for each question's predictions and each seed, if all are allowed. Nothing is stored."""
    _check_allowed(attempt.member, submission.model, files)
    scored: list[ComputedScore] = []
    total = sum(len(file.seeds) for file in files)
    for file in files:
        for one in _scored_seeds(attempt.member, submission, file):
            scored.append(one)
            attempt.progress(0.6 + 0.4 * len(scored) / total, "Scoring, with intervals")
    return scored


def _check_allowed(member: Member, model: str, files: Sequence[RunFile]) -> None:
    """Refuses with every question that has too few test runs left, or another author's model of this name."""
    keys: dict[Problem, list[str]] = {}
    for file in files:
        for check in (
            partial(check_budget, member, file.scope, len(file.seeds)),
            partial(
                check_name, member, model, file.scope.gold.question_key, file.scope.split, file.scope.part
            ),
        ):
            try:
                check()
            except Conflict as error:
                keys.setdefault(error.problems[0], []).append(quote(file.scope.gold.question_key))
    if keys:
        raise Conflict(
            replace(problem, message=f"{', '.join(own)}: {problem.message}") if len(files) > 1 else problem
            for problem, own in keys.items()
        )


def _scored_seeds(member: Member, submission: Submission, file: RunFile) -> Iterator[ComputedScore]:
    scope = file.scope
    gold, performance = gold_values(scope.items), performance_for(scope.gold, submission.kind)
    beyond_gold = set(labelled_documents(scope).values_list("pk", flat=True))
    beyond_gold.difference_update(scope.gold.items.values_list("document", flat=True))
    for seed, predicted in file.seeds.items():
        run = Run(
            project=member.project,
            model=submission.model,
            seed=seed,
            kind=submission.kind,
            question_key=scope.gold.question_key,
            revision=scope.gold.revision,
            split=file.scope.split,
            part=file.scope.part,
            notes=file.notes + performance.warnings(predicted.predictions),
            author=member,
        )
        if run.kind == RunKind.LABELS:
            run.notes += _notes_on(predicted, scope.gold, gold, beyond_gold)
        yield ComputedScore(*compute_score(run, predicted, scope, gold), new_predictions=predicted)


def _notes_on(
    predicted: RunPredictions, version: GoldVersion, gold: Mapping[int, Value], beyond_gold: set[int]
) -> Iterator[str]:
    documents, values = covered(gold, predicted)
    on_gold = predicted.on(documents)
    if len(gold) >= FEWEST_TO_DOUBT_A_PERFECT_RUN and on_gold.labels == values:
        yield (
            f"{SAME_AS_GOLD} version {version.number}. "
            "Check that the file has the model's answers where gold was."
        )
    if lacking := beyond_gold.difference(predicted.documents.tolist()):
        yield (
            f"There is no prediction for {counted(len(lacking), 'labelled document')} that gold leaves out. "
            "To hold the model against the annotators, predict all of "
            f"gold/{version.number}/documents.jsonl."
        )


def score_again(member: Member, run: Run, scope: Scope) -> ComputedScore:
    """Scores a stored run on those of the scope's documents that it predicts. Nothing is stored."""
    _check_own(member, run)
    version = scope.gold
    if version.question_key != run.question_key:
        raise Invalid(f"Gold version {version.number} is of another question than this run.", field="gold")
    if run.split and (scope.split, scope.part) != (run.split, run.part):
        own = Scope(version, run.split, run.part).title.lower()
        raise Invalid(f"This run was uploaded for {own}, and is scored on no other part.", field="split")
    check_not_learnt(run, scope)
    check_can_answer(run, version)
    predicted, values = RunPredictions.load(run, version.revision), gold_values(scope.items)
    documents = set(predicted.documents.tolist())
    was_whole = run.scores.filter(split=scope.split, part=scope.part, partial=False).exists()
    # A score on a few documents of the author's choosing would give their labels away.
    must_be_whole = not was_whole and scope.hidden_from(run.author)
    if must_be_whole and (missing := required_documents(run.author, scope) - documents):
        start = f"Where {run.author.name} sees overall figures only, a run must have every document. "
        raise Invalid([gap(start, missing, run.project, scope.phrase)])
    if member.pk != run.author_id:
        check_no_free_test(run, scope, documents)
    score, details = compute_score(run, predicted, scope, values)
    score.partial = not was_whole and score.documents < len(values)
    return ComputedScore(score, details)


@transaction.atomic
def store_score(member: Member, scored: ComputedScore) -> Score:
    """Stores the score and any new run, and spends a test run if it is one."""
    score, run = scored.score, scored.score.run
    member.project.lock()
    if not run.withdrawn_at:
        check_name(run.author, run.model, run.question_key, score.split, score.part)
    if scored.new_predictions:
        scored.new_predictions.save(run)
    elif earlier := run.scores.filter(gold=score.gold, split=score.split, part=score.part).first():
        return earlier
    score.save()
    charge(member, score)
    scored.details.save()
    if scored.new_predictions:
        member.record(Event.RUN_UPLOADED, run=run.pk, model=run.model)
    else:
        member.record(Event.RUN_SCORED, run=run.pk, model=run.model, gold=score.gold.number)
    return score


@transaction.atomic
def store_run(run: Run, predicted: RunPredictions) -> None:
    """Stores a new run that isn't scored yet. It may cover any documents."""
    run.project.lock()
    check_name(run.author, run.model, run.question_key, run.split, run.part)
    predicted.save(run)
    run.author.record(
        Event.RUN_UPLOADED if run.source == RunSource.UPLOAD else Event.RUN_MADE, run=run.pk, model=run.model
    )


@transaction.atomic
def set_withdrawn(member: Member, run: Run, withdrawn: bool) -> None:
    """Takes a run off leaderboards and comparisons, or brings it back. Its test runs stay spent."""
    _check_own(member, run)
    if withdrawn != bool(run.withdrawn_at):
        if not withdrawn:
            member.project.lock()
            for split, part in {(run.split, run.part), *((one.split, one.part) for one in run.scores.all())}:
                check_name(run.author, run.model, run.question_key, split, part)
        run.withdrawn_at = timezone.now() if withdrawn else None
        run.save(update_fields=["withdrawn_at"])
        member.record(Event.RUN_WITHDRAWN if withdrawn else Event.RUN_RESTORED, run=run.pk, model=run.model)


def _check_own(member: Member, run: Run) -> None:
    if not may_change(member, run):
        raise Forbidden("Only a run's author, or a lead, can do that.")


def check_name(author: Member, model: str, question: str, split: Split | None = None, part: str = "") -> None:
    """Refuses a name that another author uses here: their runs would replace or be averaged with these."""
    others = runs_of_model(author.project, model, question, split, part).exclude(author=author)
    if theirs := others.select_related("author").first():
        raise Conflict(
            f"{theirs.author.name} has a model named {quote(model)} on these documents. Choose another name.",
            field="model",
        )


def compute_score(
    run: Run, predicted: RunPredictions, scope: Scope, values: Mapping[int, Value]
) -> tuple[Score, Details]:
    """A run's figures on those of these gold values that it predicts. Nothing is stored."""
    version = scope.gold
    documents, gold = covered(values, predicted)
    if not gold:
        which = "blind documents" if version.assisted else "documents"
        raise Invalid(f"The run predicts none of the {which} of {scope.phrase}.", field="gold")
    performance, predictions = performance_for(version, run.kind), predicted.on(documents)
    card = performance.scorecard(gold, predictions)
    losses = performance.losses(gold, predictions.labels)
    confidences = performance.confidences(gold, predictions)
    confidence = [None] * len(gold) if confidences is None else confidences.tolist()
    results = sorted(
        map(DocumentResult, documents.tolist(), gold, predictions.labels, losses.tolist(), confidence),
        key=lambda result: (result.loss == 0, -(result.confidence or 0), -result.loss),
    )
    positive = performance.positive if "roc_auc" in card.metrics else None
    answered, on_answered = predictions.answered, {}
    if 0 < len(answered) < len(gold):
        others = [gold[place] for place in answered.tolist()]
        on_answered = without_notes(performance.scorecard(others, predictions.take(answered)).metrics)
    score = Score(
        run=run,
        gold=version,
        split=scope.split,
        part=scope.part,
        documents=len(gold),
        abstained=len(gold) - len(answered),
        answered_json=msgspec.json.encode(on_answered).decode(),
        metrics_json=msgspec.json.encode(card.metrics).decode(),
        positive=positive or "",
    )
    return score, Details(
        score=score, scorecard=msgspec.json.encode(card), outcomes=msgspec.json.encode(results)
    )


def run_details(member: Member, run: Run, score: Score | None) -> RunDetails:
    """The run with the figures that this member may see."""
    summary = run_summary(run, score)
    if score is None:
        return RunDetails(summary, [], run.notes, sealed=False, test_runs_left=None)
    sealed = score.scope.hidden_from(member)
    details = RunDetails(summary, run.scored_on, run.notes, sealed, runs_left(member, score.scope))
    if sealed:
        return details
    card = scorecard_of(member, score)
    summary = replace(summary, metrics=card.metrics)
    return replace(details, summary=summary, tables=card.tables, curves=card.curves, confusion=card.confusion)


def uploaded_runs(member: Member, runs: Iterable[tuple[Run, Score | None]], notes: list[str]) -> UploadedRuns:
    """The overall figures of one request's runs. The `notes` on the file are given once."""
    found = [
        UploadedRun(
            run_summary(run, score),
            [note for note in run.notes if note not in notes],
            runs_left(member, score.scope) if score else None,
        )
        for run, score in runs
    ]
    return UploadedRuns(found, notes)
