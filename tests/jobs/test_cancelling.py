from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.documents.models import Document
from annotation.errors import Conflict, Invalid
from annotation.imports import services
from annotation.jobs import attempts, sweep, tasks
from annotation.jobs.models import Batch, Job
from annotation.jobs.tasks import cancel, task
from annotation.lifecycle.tasks import delete_project
from tests.cast import Cast

meanwhile = []


@task("Adding", exclusive=True)
def add(attempt, *, key: str):
    Document.objects.create(project=attempt.member.project, batch=attempt.batch, key=key, text="Text")
    while meanwhile:
        meanwhile.pop(0)(attempt)
    attempt.finish({"key": key}, url="/")


@pytest.fixture
def cast(db):
    """Its jobs wait until a test runs them."""
    meanwhile.clear()
    return Cast()


def cancel_by_api(cast, job, expect=200):
    return cast.lead.post(f"/api/v1/jobs/{job.pk}/cancel/", expect=expect)


def test_a_cancelled_job_never_starts_until_it_is_started_again(cast):
    job = add.start(cast.lead.member, key="a")
    cast.expert.post(f"/api/v1/jobs/{job.pk}/cancel/", expect=404)
    assert cancel_by_api(cast, job)["state"] == cancel_by_api(cast, job)["state"] == "cancelled"
    attempts.run(job.pk)
    assert not Document.with_staged.exists()

    cast.lead.browser.post(job.get_absolute_url())
    attempts.run(job.pk)
    assert Document.objects.count() == 1
    assert cancel_by_api(cast, job, 409)["errors"][0]["code"] == "job_ended"


def notice(attempt):
    sweep.store_heartbeats()
    attempt.progress(0.5)
    pytest.fail("It went on.")


def refuse(attempt):
    raise Invalid("No good.")


@pytest.mark.parametrize("then", [[], [notice], [refuse]], ids=["finishing", "working", "failing"])
def test_a_running_job_keeps_its_lane_until_its_rows_are_gone(cast, then):
    job, following = add.start(cast.lead.member, key="a"), add.start(cast.lead.member, key="a")

    def stop(attempt):
        answer = cancel_by_api(cast, job)
        assert (answer["state"], answer["finished_at"]) == ("cancelled", None)
        assert attempts.claim(following.pk) is None

    meanwhile.extend([stop, *then])
    attempts.run(job.pk)

    answer = cast.lead.get(f"/api/v1/jobs/{job.pk}/")
    assert (answer["state"], [error["code"] for error in answer["errors"]]) == ("cancelled", ["cancelled"])
    assert answer["finished_at"]
    assert not Document.with_staged.exists()
    assert not Batch.objects.exists()
    attempts.run(following.pk)
    assert Document.objects.count() == 1


def test_another_worker_clears_up_a_cancelled_job_whose_own_has_died(cast):
    def die(attempt):
        raise SystemExit

    job = add.start(cast.lead.member, key="a")
    meanwhile.append(die)
    with pytest.raises(SystemExit):
        attempts.run(job.pk)
    cancel(job)
    Job.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=1))
    attempts.run(job.pk)
    assert Job.objects.get().state == "cancelled"
    assert not Document.with_staged.exists()


def test_the_page_cancels_and_offers_to_start_again(cast):
    job, client = add.start(cast.lead.member, key="a"), cast.lead.browser
    assert f"/jobs/{job.pk}/cancel/" in client.get(job.get_absolute_url()).text
    page = client.post(f"/jobs/{job.pk}/cancel/", follow=True).text
    assert "Adding was cancelled" in page
    assert "Start again" in page


def start_deleting_an_import(cast):
    cast.add_documents(3)
    cast.lead.client.delete(cast.lead.route(f"imports/{Batch.objects.get().pk}/"))
    return Job.objects.unfinished().get()


def test_a_deletion_is_cancelled_whole_or_not_at_all(cast, monkeypatch):
    job, purge = start_deleting_an_import(cast), services.purge_documents
    cancel(job)
    attempts.run(job.pk)
    assert Document.objects.count() == 3

    def too_late(*arguments):
        assert cancel_by_api(cast, job, 409)["errors"][0]["code"] == "not_cancellable"
        purge(*arguments)

    monkeypatch.setattr(services, "purge_documents", too_late)
    tasks.retry(job)
    attempts.run(job.pk)
    assert Job.objects.get(pk=job.pk).state == "done"
    assert not Document.with_staged.exists()


def test_a_deletion_that_is_cancelled_as_it_starts_hides_nothing(cast):
    job = start_deleting_an_import(cast)
    attempt = attempts.claim(job.pk)
    cancel(job)
    attempt.run()
    assert Document.objects.count() == 3
    assert Job.objects.get(pk=job.pk).state == "cancelled"


def test_a_project_that_is_gone_from_view_must_be_deleted(cast):
    with pytest.raises(Conflict):
        cancel(delete_project(cast.lead.member, name=cast.project.name))
