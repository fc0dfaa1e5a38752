"""What a release has stored opens, whole, in this version. `released/` has a backup of the demo from each."""

import json
import zipfile
from pathlib import Path

import pytest
from django.core.management import call_command
from sklearn.metrics import f1_score

from annotation.jobs.tasks import inline_jobs
from evaluation.reports.tasks import METHOD_VERSION
from evaluation.runs import models as runs
from tests.cast import Person
from tests.splits.test_upgrading import blanks
from tests.whole.world import walk

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]


RELEASED = Path(__file__).with_name("released")


def figures(lead):
    """All but the counts are computed anew from what was stored."""
    gold = lead.get("gold/")["results"][0]
    rebuilt = lead.post("gold/", **gold["recipe"])
    trend = lead.get(f"agreement/?question={gold['question']}")["results"]
    return {
        "documents": len(lead.rows("documents.jsonl")),
        "labels": [len(lead.rows(f"rounds/{row['round']}/labels.jsonl")) for row in trend],
        "alpha": [row["alpha"]["value"] and round(row["alpha"]["value"], 6) for row in trend],
        "fingerprint": [gold["fingerprint"], rebuilt["fingerprint"]],
        "runs": lead.get("runs/")["count"],
        "adjudications": lead.get(f"adjudications/?question={gold['question']}")["count"],
    }


def stored(backup, table):
    with zipfile.ZipFile(backup) as archive:
        fields = json.loads(archive.read("manifest.json"))["tables"][table]["fields"]
        lines = archive.read(f"{table}.jsonl").splitlines()
    return [dict(zip(fields, json.loads(line), strict=True)) for line in lines]


def check_scores_are_computed_anew_and_spend_no_test_run(backup):
    before = {row["id"]: row["metrics_json"] for row in stored(backup, "evaluation.score")}
    scores = runs.Score.objects.select_related("gold__project", "run")
    assert {score.pk: score.method_version for score in scores} == dict.fromkeys(before, METHOD_VERSION)
    assert any(score.metrics_json != before[score.pk] for score in scores)
    assert runs.TestUse.objects.count() == len(stored(backup, "evaluation.testuse")) > 0
    lead = Person("demo-lead", "dime-novels")
    for score in scores.filter(gold__project__slug=lead.slug, run__kind="labels"):
        rows = lead.rows(f"runs/{score.run_id}/documents.jsonl?gold={score.gold.number}")
        gold, predicted = ([row[side] for row in rows] for side in ("gold", "predicted"))
        if score.gold.question.type == "single_label":
            wanted = f1_score(gold, predicted, labels=sorted(set(gold)), average="macro")
            assert score.metrics["macro_f1"].value == pytest.approx(wanted)


def check_test_labels_are_kept_from_the_modeller():
    lead = Person("demo-lead", "dime-novels")
    modeller = Person(lead.member.project.members.get(role="modeller").account, "dime-novels")
    split = lead.get("splits/1/")
    assert split["sealed"]
    assert blanks(modeller, split["gold"]) == split["parts"]["test"] <= split["exposed"]
    assert lead.get("releases/1/")["sealed_labels"] == 0


def check_all_pages_and_files_open():
    statuses = {url: response.status_code for url, response, _ in walk(Person("demo-lead").browser)}
    assert len(statuses) > 100
    assert {url: status for url, status in statuses.items() if status != 200} == {}


@pytest.mark.parametrize("backup", sorted(RELEASED.glob("*.zip")), ids=lambda path: path.stem)
def test_it_restores_and_gives_the_figures_that_its_release_gave(backup):
    """All checks share one restore, which takes longer than they do."""
    call_command("restore", backup)
    with inline_jobs():
        if backup.stem == "0.1.0":
            check_scores_are_computed_anew_and_spend_no_test_run(backup)
            check_test_labels_are_kept_from_the_modeller()
            check_all_pages_and_files_open()
        expected = json.loads(backup.with_suffix(".json").read_text())
        assert {slug: figures(Person("demo-lead", slug)) for slug in expected} == expected
