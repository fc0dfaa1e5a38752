"""The example notebook, in a real kernel and against a real server."""

import os
from pathlib import Path

import nbformat
import pytest
from django.conf import settings
from nbclient import NotebookClient

from tests.cast import Person
from tests.client import PATIENCE
from tests.live import database_url
from tests.processes import Server
from tests.python_client.adapters import token_of

ROOT = Path(__file__).parents[2]


@pytest.fixture
def url(transactional_db):
    """Of a server under a sub-path, as an institute's may be."""
    server = Server(DATABASE_URL=database_url(), SECRET_KEY=settings.SECRET_KEY)
    server.environment["GOLDSMITH_URL"] = url = f"{server.url}/goldsmith"
    with server:
        yield url


@pytest.mark.slow
def test_a_crowd_study_from_the_notebook(url, tmp_path):
    notebook = nbformat.read(ROOT / "examples/crowd_study.ipynb", as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "Clear its outputs before you commit it."
    lead = Person("lea", "simulated-reviews")
    environment = os.environ | {
        "GOLDSMITH_URL": url,
        "GOLDSMITH_TOKEN": (token := token_of(lead)),
        "PYTHONPATH": os.pathsep.join(str(ROOT / folder) for folder in ("client", "examples")),
        "IPYTHONDIR": str(tmp_path / "ipython"),
        "no_proxy": "*",
    }
    NotebookClient(notebook, timeout=5 * PATIENCE, startup_timeout=PATIENCE).execute(
        cwd=tmp_path, env=environment
    )

    assert token not in nbformat.writes(notebook)
    payments = {row["prolific_pid"]: row for row in lead.rows("rounds/2/crowd/participants.jsonl")}
    assert (payments["failing"]["code"], payments["early-0"]["code"]) == ("FAILED7", "DONE42")
    assert (tmp_path / "release-1.zip").exists()
