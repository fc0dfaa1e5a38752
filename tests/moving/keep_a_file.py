"""Adds this release's file to those that later versions must open: `pytest tests/moving/keep_a_file.py`."""

import json
import tomllib
from pathlib import Path

from evaluation.moving import packing
from tests.moving.study import QUESTIONS, export, furnish_everything
from tests.moving.test_kept_files import main_figures


def test_keep_a_file(make_cast, monkeypatch):
    root = Path(__file__).parents[2]
    version = tomllib.loads((root / "pyproject.toml").read_text())["project"]["version"]
    monkeypatch.setattr(packing, "version", lambda _: version)  # What is installed may be older.
    cast = make_cast(QUESTIONS)
    furnish_everything(cast)
    cast.project.simulated = True
    cast.project.save()
    path = root / f"tests/installation/released/projects/{version}.zip"
    path.write_bytes(export(cast.lead))
    path.with_suffix(".json").write_text(json.dumps(main_figures(cast.lead), indent=2) + "\n")
