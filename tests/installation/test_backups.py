import json
import os
import zipfile

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from annotation.errors import Conflict
from annotation.installation.upgrades import upgrade
from annotation.jobs.tasks import inline_jobs
from annotation.jobs.uploads import store_upload
from tests.cast import Cast

pytestmark = pytest.mark.django_db(transaction=True)


def everything():
    ours = [
        model for model in apps.get_models() if model._meta.app_label in ("annotation", "evaluation", "knox")
    ]
    return {model: list(model._base_manager.order_by("pk").values()) for model in ours}


@pytest.fixture
def cast():
    with inline_jobs():
        cast = Cast()
        cast.add_documents({"007": 'Line\r\n\t"two" \\N 🙂', "7": "null"}, metadata=lambda key: {"n": key})
        cast.lead.upload("documents/import/", '{"messages": [{"role": "user", "content": "Hi"}]}', "a.jsonl")
        cast.add_labels({"007": {"A": "pos", "ana": "pos"}, "7": {"A": "neg"}})
        cast.lead.post("gold/", rounds=[1], strategy="majority")
        cast.lead.post(
            "gold/1/runs/", model="m", predictions=[{"id": id, "label": "pos"} for id in ("007", "7")]
        )
        cast.lead.account.identities.create(issuer="https://example.org", subject="007", name="lea")
        store_upload(cast.lead.account, ContentFile(bytes(range(256)), name="bytes.bin"))
        yield cast


@pytest.fixture
def backup(cast, tmp_path):
    call_command("backup", tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def rewrite(backup, name, change):
    with zipfile.ZipFile(backup) as archive:
        files = {entry: archive.read(entry) for entry in archive.namelist()}
    with zipfile.ZipFile(backup, "w") as archive:
        for entry, content in files.items():
            archive.writestr(entry, change(content) if entry == name else content)


def test_a_backup_restores_every_row_and_work_goes_on(cast, backup):
    before = everything()
    call_command("flush", interactive=False)

    call_command("restore", backup)

    assert everything() == before
    assert cast.lead.post("gold/", rounds=[1], strategy="discard")["number"] == 2
    assert backup.stat().st_mode & 0o077 == 0


@pytest.mark.long
def test_an_app_that_is_added_is_backed_up_unasked_and_sessions_are_not(cast, settings, tmp_path):
    settings.INSTALLED_APPS = [*settings.INSTALLED_APPS, "django.contrib.sites"]
    call_command("migrate", "sites", verbosity=0)
    try:
        call_command("backup", tmp_path / "backup.zip")
    finally:
        call_command("migrate", "sites", "zero", verbosity=0)
    with zipfile.ZipFile(tmp_path / "backup.zip") as archive:
        tables = json.loads(archive.read("manifest.json"))["tables"]
        assert b"example.com" in archive.read("sites.site.jsonl")
    assert {name.partition(".")[0] for name in tables} == {"annotation", "evaluation", "knox", "sites"}


def test_restoring_never_overwrites_and_takes_only_whole_backups_of_a_known_version(backup):
    with pytest.raises(CommandError, match="has data"):
        call_command("restore", backup)
    call_command("flush", interactive=False)

    rewrite(backup, "annotation.label.jsonl", lambda rows: rows.partition(b"\n")[2])
    with pytest.raises(CommandError, match="incomplete"):
        call_command("restore", backup)
    assert not any(everything().values())

    rewrite(backup, "annotation.label.jsonl", lambda rows: b"[1]\n")
    with pytest.raises(CommandError, match="isn't a whole backup"):
        call_command("restore", backup)

    rewrite(
        backup,
        "manifest.json",
        lambda text: json.dumps(json.loads(text) | {"migrations": [["annotation", "9999"]]}),
    )
    with pytest.raises(CommandError, match="newer version"):
        call_command("restore", backup)

    backup.write_bytes(backup.read_bytes()[:100])
    with pytest.raises(CommandError, match="isn't a whole backup"):
        call_command("restore", backup)
    with pytest.raises(CommandError, match="nothing in"):
        call_command("backup", backup)


def test_a_backup_replaces_an_earlier_one_but_nothing_else(backup, tmp_path):
    database, pipe = tmp_path / "goldsmith.sqlite3", tmp_path / "pipe"
    database.write_bytes(content := b"SQLite format 3\0" + backup.read_bytes())  # It may end in an upload.
    os.mkfifo(pipe)
    zips = {"labels.xlsx": "xl/workbook.xml", "extension.zip": "manifest.json"}
    for name, entry in zips.items():
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            archive.writestr(entry, "{}")
    for target in (database, pipe, tmp_path, *(tmp_path / name for name in zips)):
        with pytest.raises(CommandError, match="isn't a backup"):
            call_command("backup", target)
    with pytest.raises(CommandError, match="no folder"):
        call_command("backup", tmp_path / "missing" / "backup.zip")

    earlier = backup.read_bytes()
    call_command("backup", backup)

    assert (database.read_bytes(), pipe.is_fifo()) == (content, True)
    assert backup.read_bytes() != earlier


def test_a_database_that_a_newer_version_has_migrated_is_left_alone(cast, tmp_path):
    recorder = MigrationRecorder(connection)
    recorder.record_applied("annotation", "9999_future")
    try:
        with pytest.raises(Conflict, match="newer version"):
            upgrade()
        with pytest.raises(CommandError, match="newer version"):
            call_command("backup", tmp_path / "backup.zip")
    finally:
        recorder.record_unapplied("annotation", "9999_future")


@pytest.mark.slow
def test_an_upgrade_first_backs_up_and_that_older_backup_restores(cast):
    before = everything()
    call_command("migrate", "knox", "0008", verbosity=0)

    backup = upgrade()

    assert (everything(), upgrade()) == (before, None)
    call_command("flush", interactive=False)
    call_command("restore", backup)
    assert everything() == before
    assert b'["knox","0009' not in zipfile.ZipFile(backup).read("manifest.json")
