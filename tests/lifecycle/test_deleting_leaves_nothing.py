"""These go over all models, so a new one that outlives its project fails them."""

import subprocess
import zipfile

import pytest
from django.apps import apps
from django.db import connection

from annotation.documents.index import fill_index
from annotation.installation.backups import write_backup
from annotation.jobs.models import Job
from annotation.jobs.tasks import inline_jobs
from annotation.lifecycle.services import hide_project
from annotation.lifecycle.tasks import finish_deletions
from annotation.projects.models import Member, Project
from tests.cast import Cast, Person
from tests.whole.world import furnish
from tests.wizard import Wizard

TELLTALE = "telltale"
LABELS = f"id,text,annotator,label\n1,A {TELLTALE},kim,pos\n1,A {TELLTALE},jo,neg\n"


def all_rows():
    models = [m for m in apps.get_models() if m._meta.app_label in ("annotation", "evaluation")]
    return {(m.__name__, pk) for m in models for pk in m._base_manager.values_list("pk", flat=True)}


def models_with_telltale():
    def text(value):
        return str(bytes(value) if isinstance(value, memoryview) else value)

    return {
        model.__name__
        for model in apps.get_models()
        for row in model._base_manager.values_list()
        if any(TELLTALE in text(value) for value in row)
    }


def use_fully(cast):
    furnish(cast, word=lambda name: f"{TELLTALE}_{name}")
    cast.lead.get("rounds/2/agreement/")
    cast.lead.upload("rounds/import/", LABELS, expect=400)
    cast.modeller.upload("gold/2/runs/", f"id,label\n{TELLTALE},x\n", expect=400, model="refused")
    Wizard(cast.lead, "import/labels/", LABELS)
    fill_index()


@pytest.mark.long
def test_no_row_outlives_its_project_and_other_projects_keep_theirs(make_cast):
    other = make_cast(slug="other")
    other.add_labels({"a": {"ana": "pos"}})
    other.lead.upload("rounds/import/", "id,annotator,label\na,kim,unknown\n", expect=400)
    fill_index()
    before = all_rows()
    cast = make_cast()
    use_fully(cast)
    assert {"Chunk", "Job", "StoredReport", "Document", "SearchText"} <= models_with_telltale()

    cast.lead.delete(f"?name={TELLTALE}_Study")

    assert all_rows() == before | {("Job", Job.objects.get(project=None).pk)}
    assert not models_with_telltale()


def test_a_deletion_that_has_lost_its_job_is_finished_by_the_worker(make_cast):
    lookalike = f"deleted-{'a' * 32}"
    make_cast(slug=lookalike)
    make_cast().lead.upload("rounds/import/", LABELS)
    lead = Member.objects.get(project__slug="study", name="lea")
    hide_project(lead, name=lead.project.name)

    finish_deletions()

    assert [project.slug for project in Project.objects.all()] == [lookalike]
    assert not models_with_telltale()


def test_a_project_made_from_a_file_takes_the_files_previews_along(cast):
    wizard = Wizard(cast.outsider, "/new-project/from-labels/", LABELS)
    wizard.change(name="Pilot")
    wizard.confirm()

    Person("otto", "pilot").delete("?name=Pilot")

    assert not models_with_telltale()


@pytest.mark.slow
def test_nothing_is_left_in_a_later_backup_or_in_sqlites_file(transactional_db, tmp_path):
    with inline_jobs():
        cast = Cast()
        use_fully(cast)
        cast.lead.delete(f"?name={TELLTALE}_Study")

    write_backup(tmp_path / "after.zip")

    with zipfile.ZipFile(tmp_path / "after.zip") as backup:
        assert not [name for name in backup.namelist() if TELLTALE.encode() in backup.read(name)]
        assert not any(backup.read(name) for name in backup.namelist() if "chunk" in name)
    if connection.vendor == "sqlite":
        for suffix in ("", "-wal"):  # With the connection open, as on a running server.
            search = ["grep", "--count", "--text", TELLTALE, connection.settings_dict["NAME"] + suffix]
            # In another process, since closing the file here would drop this one's locks on it.
            assert subprocess.run(search, capture_output=True, text=True).stdout == "0\n"
