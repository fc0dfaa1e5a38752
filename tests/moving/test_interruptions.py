"""A project on its way in is seen by nobody, and goes if its job or command doesn't finish."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from uuid import uuid4

import pytest
from django.db import connections
from django.utils import timezone

from annotation.documents.index import fill_index
from annotation.documents.models import SearchText
from annotation.jobs import attempts
from annotation.jobs.models import Job, Upload
from annotation.jobs.tasks import cancel
from annotation.lifecycle.services import discard_abandoned
from annotation.projects.models import Project
from evaluation.moving import services
from evaluation.moving.staging import finishing
from tests.cast import Cast
from tests.moving.study import Parts, bring_in, export


class Killed(BaseException):
    pass


@pytest.fixture
def file(cast):
    cast.add_labels({"a": {"ana": "pos"}})
    return export(cast.lead)


def test_a_cancelled_job_leaves_nothing_and_can_start_again(cast, file, monkeypatch):
    def cancel_it(round):
        fill_index()
        assert SearchText.objects.count() == 1
        assert cast.outsider.get("/api/v1/projects/")["count"] == 0
        cancel(Job.objects.unfinished().get())

    with monkeypatch.context() as patch:
        patch.setattr(finishing, "recount", cancel_it)
        assert bring_in(cast.outsider, file, 409)["code"] == "cancelled"
    assert Project.objects.count() == 1
    job = cast.outsider.account.jobs.get()
    assert cast.outsider.post(f"/api/v1/jobs/{job.pk}/retry/")["slug"] == "study-2"
    assert not Upload.objects.filter(account=cast.outsider.account).exists()


def test_after_a_killed_worker_the_next_makes_one_project(cast, file, monkeypatch):
    def die(round):
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):  # noqa: PT012
        patch.setattr(finishing, "recount", die)
        bring_in(cast.outsider, file)
    assert Project.objects.count() == 2
    Job.objects.unfinished().update(heartbeat_at=timezone.now() - timedelta(minutes=1))
    attempts.run(Job.objects.unfinished().get().pk)
    assert sorted(Project.objects.values_list("slug", flat=True)) == ["study", "study-2"]


def test_what_a_killed_command_left_goes_after_a_day(cast, file, tmp_path):
    (path := tmp_path / "file").write_bytes(file)
    staged = services.stage_project(path, uuid4(), limit=10**6, progress=lambda *_: None).project
    discard_abandoned()
    assert Project.objects.count() == 2
    Project.objects.update(created_at=staged.created_at - timedelta(days=2))
    discard_abandoned()
    assert Project.objects.get() == cast.project


@pytest.mark.django_db(transaction=True)
def test_packing_sees_one_moment_and_holds_up_no_writer(tmp_path):
    cast, added = Cast(), []
    cast.add_labels({"a": {"ana": "pos"}})

    def write_meanwhile(*_):
        if not added:
            with ThreadPoolExecutor(1) as other:
                added.append(other.submit(cast.add_labels, {"b": {"ben": "neg"}}).result())
                other.submit(connections.close_all)

    services.export_project(cast.lead.member, tmp_path / "file", write_meanwhile)
    parts = Parts((tmp_path / "file").read_bytes())
    assert [len(parts[table]) for table in ("document", "round", "label")] == [1, 1, 1]
    assert cast.project.rounds.count() == 2
