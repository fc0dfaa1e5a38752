"""A real file system of 40 MB, which fills up."""

import errno
import json
import random
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
import pytest

from tests.client import eventually, json_lines
from tests.processes import PostgreSQL, Server, UsedServer, not_as_root

pytestmark = pytest.mark.slow


@pytest.fixture
def disk():
    with TemporaryDirectory(prefix="goldsmith-") as folder:
        mount = subprocess.run(
            ["mount", "-t", "tmpfs", "-o", "size=40m", "none", folder], capture_output=True
        )
        if mount.returncode:
            pytest.skip(f"Mounting a small disk needs root: {mount.stderr.decode().strip()}")
        yield Path(folder)
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(disk):
    """As by another program, to the last byte."""
    filler = disk / "filler"
    with pytest.raises(OSError, check=lambda error: error.errno == errno.ENOSPC):
        filler.write_bytes(bytes(41 * 2**20))
    yield
    filler.unlink()


def documents(megabytes, length):
    """Texts that no database can compress to less than half."""
    rng = random.Random(1)
    count = megabytes * 10**6 // (length + 30)
    return json_lines({"id": f"big{n}", "text": rng.randbytes(length // 2).hex()} for n in range(count))


def study(lead, ana):
    lead.create_project("ana")
    lead.post("documents/import/", json_lines({"id": n, "text": f"Text {n}"} for n in range(500)))
    lead.post("rounds/", annotators=["ana"], overlap=1)
    return lead, ana


def save(ana, document):
    return ana.start("rounds/1/labels/", document=str(document), answers={"q": "a"})


def says_disk_full(status, body):
    return (status, json.loads(body)["detail"][:9]) == (507, "Disk full")


def failed_import(lead, file):
    status, reply = lead.start("documents/import/", file)
    assert status == 202, reply
    job = eventually(lambda: (job := lead.job(json.loads(reply)["id"]))["finished_at"] and job)
    assert (job["state"], job["errors"][0]["message"][:9]) == ("failed", "Disk full")
    return job["id"]


def stored_documents(server):
    return int(server.run("shell", "-c", "print(Document._base_manager.count())"))


@pytest.mark.parametrize("length", [200, 100_000])
def test_an_import_that_does_not_fit_fails_frees_its_rows_and_works_once_there_is_room(disk, length):
    with UsedServer(GOLDSMITH_DATA_DIR=str(disk)) as server:
        lead, ana = study(server.lead, server.ana)
        file = documents(18, length)

        job = failed_import(lead, file)

        assert stored_documents(server) == 500
        assert {save(ana, n)[0] for n in range(20)} == {200}
        assert [failed["id"] for failed in lead.get("/api/v1/status/")["failed"]] == [job]
        subprocess.run(["mount", "-o", "remount,size=200m", disk], check=True)
        assert lead.post(f"/api/v1/jobs/{job}/retry/")["created"] == len(file[1].splitlines())


def test_an_upload_that_does_not_fit_is_refused_and_leaves_room(disk):
    with UsedServer(GOLDSMITH_DATA_DIR=str(disk)) as server:
        lead, ana = study(server.lead, server.ana)

        assert says_disk_full(*lead.start("documents/import/", documents(45, 100_000)))

        assert save(ana, 0)[0] == 200
        assert lead.post("documents/import/", documents(2, 200))["created"]


def test_api_pages_and_health_check_say_that_the_disk_is_full_and_recover(disk):
    with UsedServer(GOLDSMITH_DATA_DIR=str(disk)) as server:
        lead, ana = study(server.lead, server.ana)
        browser = server.browser("lea")

        with filled(disk):
            refused = next(n for n in range(500) if save(ana, n)[0] != 200)
            assert says_disk_full(*save(ana, refused))
            status, page = browser.start("/projects/study/import/documents/", documents(1, 200))
            assert (b"Disk full" in page, b"<h1" in page) == (True, True), status
            assert lead.send("GET", "/healthz") == (503, b"Disk full: the database has no room.\n")
            assert b"Disk full" in browser.send("GET", "/status/")[1]
            assert len(lead.rows("rounds/1/labels.jsonl")) == refused

        assert (save(ana, refused)[0], lead.send("GET", "/healthz")[0]) == (200, 200)


def test_a_full_folder_for_temporary_files_is_told_too(disk):
    with UsedServer(TMPDIR=str(disk)) as server:
        lead, ana = study(server.lead, server.ana)
        with filled(disk):
            assert says_disk_full(*lead.start("documents/import/", documents(2, 200)))
            assert lead.send("GET", "/healthz")[0] == 503
            assert save(ana, 0)[0] == 200


def test_postgresql_with_a_full_disk_fails_the_job_and_the_health_check(disk):
    not_as_root(disk)
    with PostgreSQL("-c", "fsync=off") as postgres:
        with closing(psycopg.connect(postgres.url, autocommit=True)) as database:
            database.execute(f"CREATE TABLESPACE small LOCATION '{disk}'")
            database.execute("CREATE DATABASE small TABLESPACE small")
        with Server(DATABASE_URL=postgres.url.removesuffix("postgres") + "small", REDIS_URL="") as server:
            lead, _ = study(*server.clients("lea", "ana"))

            failed_import(lead, documents(18, 1_000))

            assert stored_documents(server) == 500
            with filled(disk):
                assert lead.send("GET", "/healthz") == (503, b"Disk full: the database has no room.\n")
                assert says_disk_full(*lead.start("documents/import/", documents(30, 1_000)))
