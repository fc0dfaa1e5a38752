"""What a job or a request is about may be deleted before it gets there."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.errors import Conflict
from annotation.jobs import attempts
from annotation.jobs.models import Job
from annotation.jobs.tasks import task
from annotation.jobs.uploads import open_upload, store_upload
from annotation.labels.models import Label
from annotation.lifecycle.services import hide_project, purge_project
from annotation.projects.models import Project
from tests.cast import Cast


@pytest.fixture
def cast(db):
    """Its jobs wait until a test runs them."""
    cast = Cast()
    cast.round = cast.add_labels({"d0": {"ana": "pos", "ben": "neg"}})
    return cast


def run_all():
    for job in Job.objects.unfinished().order_by("created_at"):
        attempts.run(job.pk)


def test_a_report_on_a_deleted_round_ends_as_not_found(cast, caplog):
    job = cast.lead.client.get(cast.lead.route("rounds/1/agreement/")).json()
    cast.lead.delete("rounds/1/")
    run_all()
    assert Job.objects.get(pk=job["id"]).status == 404
    assert "Traceback" not in caplog.text
    with pytest.raises(Conflict, match="deleted"):
        cast.round.lock()


def test_a_round_is_purged_though_its_lead_has_left(cast):
    cast.lead.delete("rounds/1/")
    cast.join("two", "lead").delete("members/lea/")
    run_all()
    assert not Label._base_manager.exists()


@task("Reading")
def read_a_deleted_project(attempt):
    hide_project(attempt.member, name="Study")
    purge_project(attempt.member.project_id)
    Project.objects.get(pk=attempt.member.project_id)


def test_a_job_that_loses_its_project_is_no_server_error(cast, caplog):
    read_a_deleted_project.start(cast.lead.member)
    run_all()
    assert "was deleted" in caplog.text
    assert "Traceback" not in caplog.text


def test_an_upload_that_is_half_deleted_is_not_read(cast):
    upload = store_upload(cast.lead.member, SimpleUploadedFile("a.csv", b"id,text"))
    upload.chunks.all().delete()
    with pytest.raises(Conflict, match="no longer there"), open_upload(upload.pk):
        pass
