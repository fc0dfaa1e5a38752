"""Version 0.1.0 kept no record of what modellers got, so an upgrade assumes the most that they could have."""

from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from evaluation.splits.models import HandOut
from tests.cast import TONE
from tests.runs.factories import import_gold, tones

SEALED = {"gold": 1, "kind": "holdout", "sealed": True}


def upgrade(cast):
    HandOut.objects.all().delete()
    cast.project.documents.update(sealed=False)
    cast.project.gold_versions.update(handed_out_at=None)
    import_module("evaluation.migrations.0004_fill_hand_outs").fill_hand_outs(apps, None)


def blanks(person, gold=1):
    return sum(row["label"] is None for row in person.rows(f"gold/{gold}/items.jsonl"))


def test_gold_that_a_modeller_could_download_stays_open_and_is_not_sealed(cast):
    import_gold(cast, tones())
    upgrade(cast)
    cast.lead.post("splits/", 400, **SEALED)
    assert blanks(cast.modeller) == 0


def test_gold_of_a_project_without_modellers_can_be_sealed(cast):
    cast.modeller.member.delete()
    import_gold(cast, tones())
    upgrade(cast)
    assert blanks(cast.join("max", "modeller")) == 60
    cast.lead.post("splits/", **SEALED)


@pytest.mark.parametrize(
    ("history", "exposed"), [("late", 0), ("early", 12), ("other question", 12), ("release", 12)]
)
def test_a_seal_keeps_its_labels_and_claims_what_is_certain(make_cast, history, exposed):
    cast = make_cast([TONE, TONE | {"key": "mood"}])
    import_gold(cast, tones(), question="tone")
    cast.lead.post("splits/", **SEALED)
    cast.lead.post("releases/", gold=1, include_sealed=history == "release")
    if history == "other question":
        import_gold(cast, tones(), question="mood")
    if history != "early":
        cast.project.members.filter(name="mo").update(created_at=timezone.now())
    upgrade(cast)
    assert (cast.lead.get("splits/1/")["exposed"], blanks(cast.modeller)) == (exposed, 12)
    assert cast.lead.get("releases/1/")["sealed_labels"] == (12 if history == "release" else 0)
