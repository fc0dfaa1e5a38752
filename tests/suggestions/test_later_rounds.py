"""Whoever has seen a document's suggestion is assisted on it from then on."""

from tests.suggestions.conftest import IDS, work

AGAIN = {"source": "round", "round": 1}


def test_a_label_after_a_suggestion_in_another_round_is_assisted(study):
    cy = study.join("cy")
    study.open_round(["ana", "cy"], sample=AGAIN)
    assert not any(work(study.ana, 2).values())
    work(cy, 2)
    marked = {
        (row["annotator"], row["id"]) for row in study.lead.rows("rounds/2/labels.jsonl") if row["assisted"]
    }
    assert marked == {("ana", key) for key in study.assisted}
    agreement = study.lead.get("rounds/2/agreement/")
    assert (agreement["measured_on"], agreement["documents"]) == ("blind", len(IDS) - len(study.assisted))
    gold = study.lead.post("gold/", rounds=[2], strategy="majority")
    assert gold["assisted"] == len(study.assisted)


def test_such_a_label_is_not_blind_in_another_round_with_suggestions(study):
    study.open_round(sample=AGAIN, suggestions={"run": study.run, "blind_share": 0.9})
    work(study.ana, 2)
    before, after = (study.lead.get(f"rounds/{n}/suggestions/")["agreement"]["blind"] for n in (1, 2))
    assert after == before
