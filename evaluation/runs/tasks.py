from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django.core.files import File
from django.db import transaction
from django.urls import reverse

from annotation.errors import Conflict, Invalid
from annotation.files.table import listed
from annotation.jobs.attempts import Attempt
from annotation.jobs.bulk import purge
from annotation.jobs.models import Job, Upload
from annotation.jobs.tasks import task
from annotation.jobs.uploads import store_upload
from annotation.projects.models import Member, Project
from annotation.results import to_json
from annotation.web.components import counted
from evaluation.gold.queries import get_version
from evaluation.reports.tasks import report, unchanging
from evaluation.runs import services
from evaluation.runs.analyses import RunAnalysis
from evaluation.runs.labelled_documents import answers_state
from evaluation.runs.models import Run, Score
from evaluation.runs.queries import (
    earlier_scopes,
    get_run,
    get_score,
    scope_for,
    scores_in,
    unscored_runs,
    usual_scopes,
    versions_to_score,
)
from evaluation.runs.reading import Submission
from evaluation.runs.results import FBeta, RescoredRuns, RunBreakdown, UploadedRuns
from evaluation.runs.scopes import ScopeAddress
from evaluation.runs.wide import read_runs
from evaluation.runs.without_gold import NewRuns, UnscoredUpload, predictable, read_unscored
from evaluation.scoring.performance.results import AltTest


@task("Scoring the predictions")
def score_upload(attempt: Attempt, *, upload: UUID, submission: Submission) -> None:
    member, computed = attempt.member, services.score_upload(attempt, upload, submission)
    with transaction.atomic():
        runs = [services.store_score(member, one).run_id for one in computed]
        score = get_score(member.project, runs[-1])
        details = services.run_details(member, score.run, score)
        if len(runs) == 1:
            attempt.finish(to_json(details), url=score.get_absolute_url())
        else:
            query = urlencode({"gold": score.gold.number, "model": score.run.model})
            attempt.finish(
                to_json(replace(details, runs=runs)),
                url=f"{reverse('runs:list', args=[member.project.slug])}?{query}",
                message=f"Scored a run for each of the file’s {len(runs)} seeds.",
            )


def submit(member: Member, file: "File[Any]", submission: Submission, *, back_url: str = "") -> Job:
    services.check_upload(member, submission)
    upload = store_upload(member, file)
    return score_upload.start(member, upload=upload.pk, submission=submission, back_url=back_url)


@task("Scoring the predictions")
def score_wide_upload(
    attempt: Attempt, *, upload: UUID, submission: Submission, versions: list[int], named: bool
) -> None:
    member, project = attempt.member, attempt.member.project
    file = read_runs(attempt, upload, submission, versions_to_score(project, versions), named=named)
    computed = services.score_files(attempt, submission, file.questions)
    with transaction.atomic():
        stored = [services.store_score(member, one).pk for one in computed]
        scores = scores_in(project).filter(pk__in=stored).prefetch_related("run__revision")
        found = services.uploaded_runs(member, [(score.run, score) for score in scores], file.notes)
        query = file.questions[0].scope.address.part_query
        attempt.finish(
            to_json(found),
            url=reverse("comparison:by-question", args=[project.slug]) + query,
            message=_uploaded_message(found),
        )


def _uploaded_message(found: UploadedRuns) -> str:
    notes = {(run.summary.question, note) for run in found.runs for note in run.notes}
    same = sorted({key for key, note in notes if note.startswith(services.SAME_AS_GOLD)})
    questions = counted(len({run.summary.question for run in found.runs}), "question")
    doubt = [f"{services.SAME_AS_GOLD} for {listed(same)}: check that those are the model’s."] if same else []
    return " ".join([f"Scored {counted(len(found.runs), 'run')} on {questions}.", *doubt, *found.notes])


def submit_wide(
    member: Member, file: "File[Any]", submission: Submission, named: Sequence[int], *, back_url: str = ""
) -> Job:
    """Scores a file of several questions on the `named` gold versions, or else on each question's newest."""
    numbers = [version.number or 0 for version in versions_to_score(member.project, named)]
    submission = replace(submission, scope=replace(submission.scope, gold=numbers[0]))
    submission.scope.find(member.project)
    upload = store_upload(member, file).pk
    return score_wide_upload.start(
        member, upload=upload, submission=submission, versions=numbers, named=bool(named), back_url=back_url
    )


@task("Reading the predictions")
def store_unscored(attempt: Attempt, *, upload: UUID, given: UnscoredUpload) -> None:
    runs, notes = read_unscored(attempt, upload, given)
    finish_runs(attempt, runs, notes=notes)
    purge(Upload.objects.filter(pk=upload))


def submit_unscored(member: Member, file: "File[Any]", given: UnscoredUpload, *, back_url: str = "") -> Job:
    predictable(member.project.revisions.latest(), given.question)
    return store_unscored.start(member, upload=store_upload(member, file).pk, given=given, back_url=back_url)


@transaction.atomic
def finish_runs(attempt: Attempt, runs: NewRuns, *, notes: Sequence[str] = ()) -> None:
    """Stores new runs without scores, and ends the job that made them."""
    for run, predicted in runs:
        services.store_run(run, predicted)
    first, slug = runs[0][0], attempt.member.project.slug
    found = services.uploaded_runs(attempt.member, [(run, None) for run, _ in runs], list(notes))
    if len(runs) == 1:
        attempt.finish(to_json(found), url=first.get_absolute_url())
    else:
        url = f"{reverse('runs:list', args=[slug])}?{urlencode({'model': first.model})}"
        attempt.finish(to_json(found), url=url, message=" ".join([f"Stored {len(runs)} runs.", *notes]))


@task("Scoring the run")
def score_again(
    attempt: Attempt,
    *,
    run: int,
    gold: int,
    split: int | None = None,
    part: str = "",
    as_before: bool = False,
) -> None:
    """With `as_before`, a run that has scores on other versions gets one on each of their parts."""
    member, project = attempt.member, attempt.member.project
    stored = get_run(project, run)
    asked = scope_for(stored, ScopeAddress(gold, split, part))
    scopes = earlier_scopes(stored, asked.gold) if as_before else []
    computed = [services.score_again(member, stored, scope) for scope in scopes or [asked]]
    with transaction.atomic():
        first, *_ = [services.store_score(member, one) for one in computed]
        score = scores_in(project).get(pk=first.pk)
        attempt.finish(to_json(services.run_details(member, stored, score)), url=score.get_absolute_url())


def start_scoring(member: Member, run: Run, address: ScopeAddress, *, as_before: bool = False) -> Job:
    scope_for(run, address)
    return score_again.start(
        member, run=run.pk, **vars(address), as_before=as_before, back_url=run.get_absolute_url()
    )


@task("Scoring the runs again")
def score_all_again(attempt: Attempt, *, gold: int) -> None:
    version = get_version(attempt.member.project, gold)
    runs, ready, refused = list(unscored_runs(version)), [], {}
    for done, run in enumerate(runs):
        attempt.progress(done / len(runs), f"Run {done + 1} of {len(runs)}")
        try:
            ready += [
                services.score_again(attempt.member, run, scope) for scope in usual_scopes(run, version)
            ]
        except (Invalid, Conflict) as error:
            refused[run.pk] = str(error)
    reasons = (f"Run {run} was left out. {reason}" for run, reason in list(refused.items())[:3])
    with transaction.atomic():
        scored = list(dict.fromkeys(services.store_score(attempt.member, one).run_id for one in ready))
        attempt.finish(
            to_json(RescoredRuns(scored, refused)),
            url=reverse("comparison:leaderboard", args=[version.project.slug]) + ScopeAddress(gold).query,
            message=" ".join([f"Scored {counted(len(scored), 'run')} on gold version {gold}.", *reasons]),
            status=200,
        )


@report("Working out F-beta", basis=unchanging)
def f_beta(attempt: Attempt, *, score: int, beta: float) -> FBeta:
    return RunAnalysis(Score.objects.get(pk=score)).f_beta(beta)


@report("Scoring each group of documents", basis=unchanging)
def breakdown(attempt: Attempt, *, score: int, metric: str, field: str) -> RunBreakdown:
    return RunAnalysis(Score.objects.get(pk=score)).breakdown(metric, field)


def alt_test_state(project: Project, *, score: int, **more: object) -> object:
    return answers_state(project.gold_versions.get(scores=score))


@report("Testing the model against each annotator", basis=alt_test_state)
def alt_test(attempt: Attempt, *, score: int, epsilon: float, named: bool) -> AltTest:
    return RunAnalysis(Score.objects.get(pk=score)).alt_test(epsilon, named=named)
