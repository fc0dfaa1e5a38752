"""The file of each release opens in this version, and gives the figures that it gave then."""

import json

import pytest

from tests.moving.study import KEPT_FILES, bring_in


def main_figures(lead):
    """All are computed anew from what the file holds."""
    gold = lead.get("gold/1/")
    runs = lead.get("gold/1/runs/")["results"]
    return {
        "labels": [len(lead.rows(f"rounds/{number}/labels.jsonl")) for number in range(1, 6)],
        "alpha": round(lead.get("rounds/1/agreement/?question=tone")["alpha"]["value"], 6),
        "fingerprint": lead.post("gold/", **gold["recipe"])["fingerprint"],
        "accuracy": [run["metrics"]["accuracy"]["value"] for run in runs if run["model"] == "sure"],
        "decisions": [one["state"] for one in lead.get("adjudications/?question=tone")["results"]],
    }


@pytest.mark.parametrize("path", KEPT_FILES, ids=lambda path: path.stem)
def test_it_opens_and_gives_the_figures_that_its_release_gave(cast, path):
    lead = bring_in(cast.outsider, path.read_bytes())
    assert main_figures(lead) == json.loads(path.with_suffix(".json").read_text())
