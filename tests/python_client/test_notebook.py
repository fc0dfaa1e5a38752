"""The example notebook, in a real kernel and against a real server."""

import os
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from tests.cast import Person
from tests.client import PATIENCE
from tests.python_client.adapters import token_of

ROOT = Path(__file__).parents[2]


@pytest.mark.slow
@pytest.mark.process
def test_a_crowd_study_from_the_notebook(server, tmp_path):
    notebook = nbformat.read(ROOT / "examples/crowd_study.ipynb", as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "Clear its outputs before you commit it."
    lead = Person("lea", "simulated-reviews")
    environment = os.environ | {
        "GOLDSMITH_URL": server.url,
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
