from datetime import timedelta

import pytest
from django.db import OperationalError
from django.utils import timezone

from annotation.accounts.services import set_active
from annotation.documents.models import Document
from annotation.errors import Conflict, Invalid, Problem
from annotation.jobs import attempts, sweep
from annotation.jobs.models import Job, Worker
from annotation.jobs.tasks import inline_jobs, retry, task
from tests.cast import Cast


@task("Adding", exclusive=True)
def add(attempt, *, key: str, then: str = "finish"):
    Document.objects.create(project=attempt.member.project, batch=attempt.batch, key=key, text="Text")
    match then:
        case "refuse":
            raise Invalid([Problem("No good.", row=2), Problem("Nor this.", row=5)])
        case "crash":
            raise OSError("/secret/path")
        case "die":
            raise SystemExit
    attempt.finish({"key": key}, url="/", message="Added.")


@pytest.fixture
def cast(db):
    """Its jobs wait until a test runs them."""
    return Cast()


def run_and_die(job):
    with pytest.raises(SystemExit):
        attempts.run(job.pk)
    Job.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=1))


def state(cast, job):
    return cast.lead.get(f"/api/v1/jobs/{job.pk}/")


def test_long_work_answers_202_with_a_job_that_only_its_starter_sees(cast):
    cast.add_documents(1)
    design = {"annotators": ["ana"], "overlap": 1}
    response = cast.lead.client.post(cast.lead.route("rounds/"), design, content_type="application/json")
    assert (response.status_code, response.json()["state"]) == (202, "queued")
    cast.expert.get(response["Location"], expect=404)

    attempts.run(response.json()["id"])

    job = cast.lead.get(response["Location"])
    assert (job["state"], job["progress"], job["result"]["number"]) == ("done", 1, 1)


def test_a_message_delivered_twice_does_the_work_once(cast):
    job = add.start(cast.lead.member, key="a")
    attempts.run(job.pk)
    attempts.run(job.pk)
    assert state(cast, job)["result"] == {"key": "a"}
    assert Document.with_staged.count() == 1


def test_a_refused_job_lists_its_rows_and_leaves_nothing(cast):
    with inline_jobs():
        job = add.start(cast.lead.member, key="a", then="refuse")
    assert [(error["row"], error["message"]) for error in state(cast, job)["errors"]] == [
        (2, "No good."),
        (5, "Nor this."),
    ]
    assert "Row 5" in cast.lead.page(job.get_absolute_url())
    assert not Document.with_staged.exists()
    cast.lead.post(f"/api/v1/jobs/{job.pk}/retry/", expect=409)


def test_a_crash_gives_nothing_away_and_can_be_retried(cast):
    with inline_jobs():
        job = add.start(cast.lead.member, key="a", then="crash")
        assert "secret" not in str(state(cast, job))
        Job.objects.update(arguments={"key": "a"})
        assert "Added." in cast.lead.submit(job.get_absolute_url())
    assert cast.project.documents.count() == 1


def test_a_job_is_not_retried_in_an_archived_project_or_for_someone_who_has_left(cast):
    with inline_jobs():
        job = add.start(cast.join("leo", "lead").member, key="a", then="crash")

    cast.lead.patch("", archived=True)
    with pytest.raises(Conflict, match="archived"):
        retry(job)

    cast.lead.patch("", archived=False)
    cast.project.members.filter(name="leo").update(removed_at=timezone.now())
    with pytest.raises(Conflict, match="no longer a member"):
        retry(job)
    assert Job.objects.get().state == "failed"


@pytest.mark.parametrize("role", ["expert", "annotator", "modeller"])
def test_a_demoted_leads_jobs_are_not_started_or_retried_and_their_results_are_hidden(cast, role):
    leo = cast.join("leo", "lead")
    with inline_jobs():
        done, crashed = add.start(leo.member, key="a"), add.start(leo.member, key="b", then="crash")
    waiting = add.start(leo.member, key="c")

    cast.lead.patch("members/leo/", role=role)
    attempts.run(waiting.pk)

    assert "a role that allows it" in leo.get(f"/api/v1/jobs/{waiting.pk}/")["errors"][0]["message"]
    leo.post(f"/api/v1/jobs/{crashed.pk}/retry/", expect=409)
    leo.get(f"/api/v1/jobs/{done.pk}/", expect=404)
    assert [document.key for document in cast.project.documents.all()] == ["a"]


def test_a_job_starts_for_someone_promoted_but_not_for_someone_removed_or_switched_off(cast):
    jobs = [add.start(who.member, key=who.account.username) for who in (cast.ana, cast.ben, cast.modeller)]
    cast.lead.patch("members/ana/", role="expert")
    cast.lead.delete("members/ben/")
    set_active(cast.modeller.account, active=False)

    for job in jobs:
        attempts.run(job.pk)

    assert [Job.objects.get(pk=job.pk).status for job in jobs] == [201, 403, 403]


def test_those_who_wait_for_a_job_learn_that_its_project_was_deleted(cast):
    job = add.start(cast.lead.member, key="a")
    cast.lead.client.delete(cast.lead.route("?name=Study"))

    with pytest.raises(Conflict, match="deleted"):
        job.wait()
    bar = cast.lead.browser.get(f"/jobs/{job.pk}/progress/")
    assert (bar.status_code, bar["HX-Refresh"]) == (404, "true")


def test_a_job_that_is_opened_twice_tells_of_its_success_once(cast):
    job = add.start(cast.lead.member, key="a")
    attempts.run(job.pk)
    for _ in range(2):
        cast.lead.browser.get(job.get_absolute_url())
    assert cast.lead.page("rounds/").count("Added.") == 1


def test_a_dead_workers_rows_stay_unseen_and_the_next_attempt_starts_clean(cast):
    job = add.start(cast.lead.member, key="a", then="die")
    run_and_die(job)
    assert (Document.with_staged.count(), cast.project.documents.count()) == (1, 0)

    Job.objects.update(arguments={"key": "a"})
    attempts.run(job.pk)

    assert (Document.with_staged.count(), cast.project.documents.count()) == (1, 1)


def test_a_job_that_always_kills_its_worker_stops_being_retried(cast):
    job = add.start(cast.lead.member, key="a", then="die")
    for _ in range(attempts.MAX_ATTEMPTS):
        run_and_die(job)
    attempts.run(job.pk)
    assert "stopped 3 times" in state(cast, job)["errors"][0]["message"]
    assert not Document.with_staged.exists()


def test_an_attempt_that_was_given_up_for_dead_cannot_finish(cast):
    job = add.start(cast.lead.member, key="a")
    slow = attempts.claim(job.pk)
    assert attempts.claim(job.pk) is None
    Job.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=1))
    attempts.run(job.pk)

    with pytest.raises(attempts.Superseded):
        slow.finish({"key": "late"})

    assert state(cast, job)["result"] == {"key": "a"}


def test_a_job_that_nobody_takes_says_so(cast):
    job = add.start(cast.lead.member, key="a")
    Worker.objects.all().delete()
    Job.objects.update(created_at=timezone.now() - timedelta(minutes=1))
    assert "Waiting for a worker" in cast.lead.page(job.get_absolute_url())


def test_a_job_whose_rows_cannot_be_deleted_ends_all_the_same_and_the_sweep_deletes_them(cast, monkeypatch):
    def refuse(rows):
        raise OperationalError("disk I/O error")

    job = add.start(cast.lead.member, key="a", then="die")
    run_and_die(job)
    with monkeypatch.context() as patch:
        patch.setattr(attempts, "purge", refuse)
        for _ in range(attempts.MAX_ATTEMPTS):
            attempts.run(job.pk)
            Job.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=1))
    assert (state(cast, job)["state"], Document._base_manager.count()) == ("failed", 1)

    sweep.discard_leftovers()

    assert not Document._base_manager.exists()
