"""Release 0.1.0 runs from the repository's history and starts a round. This version then finishes it."""

import ast
import inspect
import subprocess
import zipfile
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import psycopg
import pytest
from django.utils.module_loading import import_string

from tests.client import Client, eventually, json_lines
from tests.processes import EMBEDDED, PgBouncer, PostgreSQL, Server, Worker

pytestmark = pytest.mark.slow

RELEASE = "7b6385c"
IDS = [f"{n:03}" for n in range(12)]


@pytest.fixture(scope="module")
def released_code(tmp_path_factory):
    archive = subprocess.run(["git", "archive", RELEASE], cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        pytest.skip("Needs the repository's history.")
    folder = tmp_path_factory.mktemp("released")
    subprocess.run(["tar", "--extract", "--directory", folder], input=archive.stdout, check=True)
    return folder


@pytest.fixture(params=["sqlite", "postgresql"])
def databases(request):
    """The variables of an empty database, of the same one through a pooler, and of a second one."""
    if request.param == "sqlite":
        yield SimpleNamespace(direct=EMBEDDED, pooled=EMBEDDED, second=EMBEDDED)
        return
    with PostgreSQL("-c", "fsync=off") as postgres, PgBouncer(postgres) as pooler:
        with psycopg.connect(postgres.url, autocommit=True) as database:
            database.execute("CREATE DATABASE second")
        urls = {"direct": postgres.url, "pooled": pooler.url}
        urls["second"] = postgres.url.removesuffix("postgres") + "second"
        yield SimpleNamespace(**{name: EMBEDDED | {"DATABASE_URL": url} for name, url in urls.items()})


def row_counts(backup):
    with zipfile.ZipFile(backup) as archive:
        return {name: archive.read(name).count(b"\n") for name in archive.namelist()}


def label(annotator, most):
    """Saves up to `most` labels in round 2. Gives the document that is then claimed, if one is left."""
    claimed = annotator.post("rounds/2/next/")["next"]
    for _ in range(most):
        if claimed:
            answers = {"q": "abc"[int(claimed["id"]) % 3]}
            claimed = annotator.post("rounds/2/labels/", document=claimed["id"], answers=answers)["next"]
    return claimed


def start_a_study(lead, ana, ben):
    """An imported round with gold and a run, and an open round that is half done."""
    lead.create_project("ana", "ben")
    rows = [
        {"id": id, "text": f"Text {id}", "annotator": name, "label": "abc"[int(id) % step]}
        for id in IDS
        for name, step in (("first", 3), ("second", 3), ("third", 2))
    ]
    lead.post("rounds/import/", json_lines(rows))
    lead.post("gold/", rounds=[1], strategy="majority")
    lead.post("gold/1/runs/", model="always-a", predictions=[{"id": id, "label": "a"} for id in IDS])
    lead.post("rounds/", annotators=["ana", "ben"], overlap=2, sample={"source": "all"})
    return label(ana, 7), label(ben, 4)


def stored(lead):
    def picked(path, *fields):
        return [[row[field] for field in fields] for row in lead.rows(path)]

    return {
        "documents": picked("documents.jsonl", "id", "text"),
        "labels": [picked(f"rounds/{n}/labels.jsonl", "id", "annotator", "q") for n in (1, 2)],
        "alpha": [lead.get(f"rounds/{n}/agreement/")["alpha"]["value"] for n in (1, 2)],
        "gold": [picked("gold/1/items.jsonl", "id", "label"), lead.get("gold/1/")["fingerprint"]],
        "accuracy": lead.get("runs/1/")["metrics"]["accuracy"]["value"],
    }


def test_a_database_and_a_backup_of_the_release_open_whole_and_its_round_goes_on(released_code, databases):
    server = Server(**databases.direct, PYTHONPATH=str(released_code))
    restored = Server(**databases.second)
    with ExitStack() as stack:
        stack.push(restored)
        stack.enter_context(server)
        tokens = [server.run("token", name, "--create") for name in ("lea", "ana", "ben")]
        people = [Client(server.port, token) for token in tokens]
        claimed, before = start_a_study(*people), stored(people[0])
        browser = server.browser("ana")
        backup = server.folder / "released.zip"
        server.run("backup", backup)
        server.kill()

        server.environment = restored.environment | databases.pooled
        server.environment["GOLDSMITH_DATA_DIR"] = str(server.folder)
        too_early = subprocess.run(
            [*server.program, "token", "lea"], env=server.environment, capture_output=True, text=True
        )
        assert "from an earlier version" in too_early.stderr
        with Worker(**server.environment) as worker:
            eventually(lambda: "Waiting for `goldsmith serve`" in worker.log.read_text())
        server.start()
        (automatic,) = server.folder.glob("before-upgrade-*.zip")
        assert row_counts(automatic) == row_counts(backup)
        assert browser.send("GET", "/projects/study/work/2/")[0] == 200, "Ana is still signed in."

        restored.run("restore", backup if databases.direct == EMBEDDED else automatic)
        restored.start()
        for installation in (server, restored):
            lead, ana, ben = (person.at(installation) for person in people)
            assert stored(lead) == before
            assert (label(ana, 0)["id"], label(ben, 0)["id"]) == tuple(one["id"] for one in claimed)
            assert (label(ana, 5), label(ben, 8)) == (None, None)
            assert len(lead.rows("rounds/2/labels.jsonl")) == 2 * len(IDS)
            assert lead.get("rounds/2/agreement/")["alpha"]["value"] == 1


def tasks_in(code):
    """The path of each task, with the names of its arguments."""
    for file in (*code.glob("annotation/**/*.py"), *code.glob("evaluation/**/*.py")):
        module = ".".join(file.relative_to(code).with_suffix("").parts)
        for node in ast.parse(file.read_text()).body:
            if any(ast.unparse(one).startswith("task(") for one in getattr(node, "decorator_list", [])):
                yield f"{module}.{node.name}", [argument.arg for argument in node.args.kwonlyargs]


def test_a_job_that_the_release_has_queued_finds_its_task_and_fits_it(released_code):
    renamed = import_module("evaluation.migrations.0007_renamed_tasks").RENAMED
    tasks = dict(tasks_in(released_code))
    assert len(tasks) > 10
    for path, names in tasks.items():
        inspect.signature(import_string(renamed.get(path, path)).function).bind(None, **dict.fromkeys(names))
