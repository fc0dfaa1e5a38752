import json
import threading
from contextlib import contextmanager
from http.client import HTTPException

import pytest

from tests.processes import EMBEDDED, PostgreSQL, Server, eventually, json_lines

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
    with Server(**EMBEDDED) as server:
        lead, ana = server.clients("lea", "ana")
        lead.create_project("ana")
        saves_survive(lead, ana, server)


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


def test_a_killed_workers_job_of_any_kind_shows_nothing_and_then_ends_once(deployment, people, database):
    lead, _ = people
    predictions = {"model": "m", "predictions": GOLD}
    chain = [
        ("documents/", 400, lambda: lead.start("documents/import/", DOCUMENTS)),
        ("rounds/", 1, lambda: lead.start("rounds/import/", LABELS)),
        ("rounds/", 1, lambda: lead.start("rounds/", annotators=["ana"], overlap=1)),
        ("rounds/", 0, lambda: lead.send("GET", "rounds/1/agreement/")),
        ("gold/", 1, lambda: lead.start("gold/", rounds=[1], strategy="majority")),
        ("gold/", 1, lambda: lead.start("gold/import/", json_lines(GOLD))),
        ("splits/", 1, lambda: lead.start("splits/", gold=1, kind="kfold", k=2)),
        ("gold/1/runs/", 1, lambda: lead.start("gold/1/runs/", **predictions)),
        ("releases/", 1, lambda: lead.start("releases/", gold=1)),
    ]
    for listing, added, start in chain:
        before = len(lead.get(f"{listing}?page_size=1000")["results"])
        database.execute(GATE)
        status, reply = start()
        eventually(lambda: at_the_gate(database))

        for worker in deployment.workers:
            worker.kill()
        database.execute("SELECT pg_advisory_unlock(1)")
        assert len(lead.get(f"{listing}?page_size=1000")["results"]) == before

        # Spares each step the ten seconds after which a silent worker counts as dead.
        database.execute("UPDATE annotation_job SET heartbeat_at = heartbeat_at - interval '1 minute'")
        for worker in deployment.workers:
            worker.start()
        lead.finish(status, reply)
        assert len(lead.get(f"{listing}?page_size=1000")["results"]) == before + added
    assert not database.execute("SELECT 1 FROM annotation_batch WHERE NOT published").fetchone()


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
    resend = ("shell", "-c", f"from annotation.jobs.tasks import send; [send('{job}') for _ in range(4)]")

    deployment.webs[0].run(*resend)
    database.execute("SELECT pg_advisory_unlock(1)")
    lead.finish(status, reply)
    deployment.webs[0].run(*resend)
    lead.get("rounds/1/agreement/")

    assert lead.get("rounds/")["count"] == 1
    assert database.execute("SELECT attempts FROM annotation_job WHERE id = %s", [job]).fetchone() == (1,)


def test_the_workers_pass_their_health_check(deployment):
    deployment.workers[0].run("worker", "--check")
    assert len({worker["process"] for worker in deployment.people[0].get("/api/v1/status/")["workers"]}) >= 2


def test_a_backup_made_during_saves_moves_an_installation_from_sqlite_to_postgresql(tmp_path):
    files = ["documents.jsonl", "rounds/2/labels.jsonl", "gold/1/items.jsonl"]
    with Server(**EMBEDDED) as laptop, PostgreSQL() as postgres:
        lead, ana = laptop.clients("lea", "ana")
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
