import json
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPException

import pytest

from config.tuning import WEB_THREADS
from tests.client import eventually, json_lines
from tests.faults.conftest import COMPOSE
from tests.processes import PostgreSQL, Server, UsedServer

pytestmark = pytest.mark.slow

DOCUMENTS = json_lines({"id": f"d{n}", "text": f"Text {n}"} for n in range(400))
LABELS = json_lines({"id": f"d{n}", "annotator": who, "q": "abc"[n % 3]} for n in range(400) for who in "AB")
GOLD = [{"id": f"d{n}", "label": "abc"[n % 3]} for n in range(400)]

# Holds a job at its very last statement, with all its rows written, for as long as a test has the lock.
GATE = """
    CREATE OR REPLACE FUNCTION gate() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NEW; END';
    CREATE OR REPLACE TRIGGER gate BEFORE UPDATE ON annotation_job
        FOR EACH ROW WHEN (NEW.state = 'done') EXECUTE FUNCTION gate();
    SELECT pg_advisory_lock(1);
"""


def open_round(lead):
    lead.post("documents/import/", DOCUMENTS)
    lead.post("rounds/", annotators=["ana"], overlap=1)


@contextmanager
def labelling(annotator):
    """Saves without a pause, retrying as the desk does. Gives the ids that the server has acknowledged."""
    acknowledged, stop = [], threading.Event()

    def work():
        document = annotator.post("rounds/1/next/")["next"]
        while document and not stop.wait(0.01):
            try:
                status, reply = annotator.start(
                    "rounds/1/labels/", document=document["id"], answers={"q": "a"}, sequence=1
                )
            except (OSError, HTTPException):
                continue
            if status == 200:
                acknowledged.append(document["id"])
                document = json.loads(reply)["next"]

    thread = threading.Thread(target=work)
    thread.start()
    try:
        yield acknowledged
    finally:
        stop.set()
        thread.join()


def more_of(acknowledged):
    wanted = len(acknowledged) + 10
    eventually(lambda: len(acknowledged) >= wanted)


def saves_survive(lead, ana, victim):
    open_round(lead)
    with labelling(ana) as acknowledged:
        for _ in range(2):
            more_of(acknowledged)
            victim.kill()
            victim.start()
        more_of(acknowledged)
    assert [
        label["document"] for label in lead.get("rounds/1/labels/?show=all&page_size=1000")["results"]
    ] == acknowledged


def at_the_gate(database):
    return database.execute("SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted").fetchone()


def test_killing_the_embedded_server_during_saves_loses_and_doubles_nothing():
    with UsedServer() as server:
        server.lead.create_project("ana")
        saves_survive(server.lead, server.ana, server)


def test_killing_a_web_server_during_saves_loses_and_doubles_nothing(deployment, people):
    saves_survive(*people, deployment.webs[1])


def test_crashing_postgresql_during_saves_loses_and_doubles_nothing(deployment, people):
    saves_survive(*people, deployment.postgres)


def test_a_job_that_loses_postgresql_is_done_once_it_is_back(deployment, people, database):
    lead, _ = people
    database.execute(GATE)
    started = lead.start("documents/import/", DOCUMENTS)
    eventually(lambda: at_the_gate(database))

    deployment.postgres.kill()
    deployment.postgres.start()

    assert lead.finish(*started)["created"] == len(lead.rows("documents.jsonl")) == 400


def kill_at_the_gate(worker, database):
    eventually(lambda: at_the_gate(database))
    worker.kill()
    database.execute("SELECT pg_advisory_unlock(1)")
    # Spares the test the ten seconds after which a silent worker counts as dead.
    database.execute("UPDATE annotation_job SET heartbeat_at = heartbeat_at - interval '1 minute'")


@pytest.fixture
def one_worker(deployment):
    """Only the first of the two runs, as each start takes seconds."""
    first, second = deployment.workers
    second.kill()
    yield first
    second.start()


def test_a_killed_workers_job_of_any_kind_shows_nothing_and_then_ends_once(
    deployment, one_worker, people, database
):
    lead, _ = people
    browser, predictions = deployment.webs[0].browser("lea"), {"model": "m", "predictions": GOLD}

    def count(listing):
        return len(lead.get(f"{listing}?page_size=1000")["results"])

    def newest_job():
        return lead.get("/api/v1/jobs/")["results"][0]

    def score_again():
        lead.start(f"runs/{lead.get('runs/')['results'][0]['id']}/score-again/", gold=2)

    chain = [
        ("documents/", 0, lambda: browser.start(f"/projects/{lead.project}/import/documents/", DOCUMENTS)),
        ("documents/", 400, lambda: lead.start("documents/import/", DOCUMENTS)),
        ("rounds/", 1, lambda: lead.start("rounds/import/", LABELS)),
        ("rounds/", 1, lambda: lead.start("rounds/", annotators=["ana"], overlap=1)),
        ("rounds/", 0, lambda: lead.send("GET", "rounds/1/agreement/")),
        ("gold/", 1, lambda: lead.start("gold/", rounds=[1], strategy="majority")),
        ("gold/", 1, lambda: lead.start("gold/import/", json_lines(GOLD))),
        ("gold/", 1, lambda: lead.start("gold/", rounds=[1], strategy="discard")),
        ("splits/", 1, lambda: lead.start("splits/", gold=1, kind="kfold", k=2)),
        ("gold/1/runs/", 1, lambda: lead.start("gold/1/runs/", **predictions)),
        ("gold/2/runs/", 1, score_again),
        ("gold/3/runs/", 1, lambda: lead.start("gold/3/runs/score-again/")),
        ("releases/", 1, lambda: lead.start("releases/", gold=1)),
    ]
    for listing, added, start in chain:
        before = count(listing)
        database.execute(GATE)
        start()
        kill_at_the_gate(one_worker, database)
        assert count(listing) == before

        one_worker.start()
        job = eventually(lambda: (job := newest_job())["finished_at"] and job)
        assert (job["state"], count(listing)) == ("done", before + added)
    assert not database.execute("SELECT 1 FROM annotation_batch WHERE NOT published").fetchone()

    database.execute(GATE)
    deleting = lead.send("DELETE", "?name=Study")
    kill_at_the_gate(one_worker, database)
    one_worker.start()
    assert lead.finish(*deleting) == {"deleted": True}


def test_a_job_that_always_kills_its_worker_fails_with_the_reason_and_can_be_retried(
    one_worker, people, database
):
    lead, _ = people
    database.execute(GATE)
    id = json.loads(lead.start("documents/import/", DOCUMENTS)[1])["id"]
    for _ in range(3):
        kill_at_the_gate(one_worker, database)
        database.execute(GATE)
        one_worker.start()

    (error,) = eventually(lambda: lead.job(id)["errors"])
    database.execute("SELECT pg_advisory_unlock(1)")
    assert ("stopped 3 times" in error["message"], lead.rows("documents.jsonl")) == (True, [])
    assert lead.post(f"/api/v1/jobs/{id}/retry/")["created"] == 400


def test_a_project_can_be_deleted_while_a_job_writes_to_it(people, database):
    lead, _ = people
    (project,) = database.execute(
        "SELECT id FROM annotation_project WHERE slug = %s", [lead.project]
    ).fetchone()
    written = ("SELECT 1 FROM annotation_document WHERE project_id = %s", [project])
    lead.start("documents/import/", json_lines({"id": n, "text": "Text"} for n in range(100_000)))
    eventually(lambda: database.execute(*written).fetchone())

    assert lead.finish(*lead.send("DELETE", "?name=Study")) == {"deleted": True}
    assert not database.execute(*written).fetchone()


def test_a_redis_that_hangs_holds_up_no_request(deployment, people):
    lead, _ = people
    lead.post("documents/import/", DOCUMENTS)
    deployment.redis.process.send_signal(signal.SIGSTOP)
    try:
        started = lead.start("rounds/import/", LABELS)
    finally:
        deployment.redis.process.send_signal(signal.SIGCONT)
    assert lead.finish(*started)["labels"] == 800


def test_labelling_goes_on_without_redis_and_jobs_resume_when_it_is_back_empty(deployment, people):
    lead, ana = people
    open_round(lead)
    deployment.redis.kill()
    with labelling(ana) as acknowledged:
        status, reply = lead.start("rounds/import/", LABELS)
        more_of(acknowledged)
    assert lead.job(json.loads(reply)["id"])["state"] == "queued"

    deployment.redis.start()

    assert lead.finish(status, reply)["labels"] == 800


def test_a_message_delivered_many_times_does_its_work_once(deployment, people, database):
    lead, _ = people
    lead.post("documents/import/", DOCUMENTS)
    database.execute(GATE)
    status, reply = lead.start("rounds/import/", LABELS)
    job = json.loads(reply)["id"]
    script = "from annotation.jobs import tasks; [tasks.send_to_broker() for _ in range(4)]"
    resend = ("shell", "-c", script)

    deployment.webs[0].run(*resend)
    database.execute("SELECT pg_advisory_unlock(1)")
    lead.finish(status, reply)
    deployment.webs[0].run(*resend)
    lead.get("rounds/1/agreement/")

    assert lead.get("rounds/")["count"] == 1
    assert database.execute("SELECT attempts FROM annotation_job WHERE id = %s", [job]).fetchone() == (1,)


def test_the_workers_pass_their_health_check(deployment):
    deployment.workers[0].run("worker", "--check")
    lead = deployment.people[0]
    eventually(lambda: len({worker["process"] for worker in lead.get("/api/v1/status/")["workers"]}) >= 2)


def test_the_web_server_passes_its_health_check_on_a_network_with_a_proxy(deployment):
    *_, script = COMPOSE["web"]["healthcheck"]["test"]
    command = [sys.executable, "-c", script.replace(":8000", f":{deployment.webs[0].port}")]
    proxy = {"http_proxy": f"http://127.0.0.1:{deployment.redis.port}"}  # It speaks no HTTP.
    assert subprocess.run(command, env=proxy).returncode == 0


def test_a_backup_made_during_saves_moves_an_installation_from_sqlite_to_postgresql(tmp_path):
    files = ["documents.jsonl", "rounds/2/labels.jsonl", "gold/1/items.jsonl"]
    with UsedServer() as laptop, PostgreSQL() as postgres:
        lead, ana = laptop.lead, laptop.ana
        lead.create_project("ana")
        open_round(lead)
        lead.post("rounds/import/", LABELS)
        lead.post("gold/", rounds=[2], strategy="majority")
        with labelling(ana) as acknowledged:
            more_of(acknowledged)
            before = set(acknowledged)
            laptop.run("backup", tmp_path / "backup.zip")

        server = Server(DATABASE_URL=postgres.url, REDIS_URL="")
        server.run("restore", tmp_path / "backup.zip")
        with server:
            moved = lead.at(server)
            assert [moved.rows(file) for file in files] == [lead.rows(file) for file in files]
            assert before <= {row["id"] for row in moved.rows("rounds/1/labels.jsonl")}
            assert moved.post("gold/", rounds=[2], strategy="discard")["number"] == 2


def test_requests_that_wait_for_jobs_leave_threads_for_saves(deployment, people, database):
    lead, _ = people
    ana = people[1].at(deployment.webs[0])
    open_round(lead)
    database.execute(GATE)
    impatient = [lead.at(deployment.webs[0]) for _ in range(WEB_THREADS + 2)]
    with ThreadPoolExecutor(len(impatient)) as pool:
        for client in impatient:
            client.headers["Prefer"] = "wait=120"
        asked = [pool.submit(client.start, "documents/import/", DOCUMENTS) for client in impatient]
        eventually(lambda: sum(request.done() for request in asked) > 2)
        with labelling(ana) as acknowledged:
            more_of(acknowledged)
        database.execute("SELECT pg_advisory_unlock(1)")
    assert {request.result()[0] for request in asked} == {201, 202}
