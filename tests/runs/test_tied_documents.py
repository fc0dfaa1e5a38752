"""Models are held against the annotators on all of the rounds' documents, in gold or not."""

import pytest

from tests.cast import ALL_TYPES, PREFERENCE
from tests.runs.factories import VALUES


def tied_gold(cast, values=VALUES["tone"], strategy="majority"):
    """Of 60 documents, every third has three different answers. Returns a model that answers as ana does."""
    labels = {
        f"d{n}": {
            name: values[(n // 3 + who * (n % 3 == 0)) % 3] for who, name in enumerate(["ana", "ben", "cy"])
        }
        for n in range(60)
    }
    cast.add_documents({"unlabelled": "In no round."})
    cast.add_labels(labels)
    assert cast.lead.post("gold/", rounds=[1], strategy=strategy)["size"] == 40
    return [{"id": key, "label": row["ana"]} for key, row in labels.items()]


@pytest.mark.long
@pytest.mark.parametrize("question", [*ALL_TYPES, PREFERENCE], ids=lambda question: question["type"])
def test_both_checks_use_the_documents_that_gold_left_out(make_cast, question):
    cast = make_cast([question])
    rows = tied_gold(cast, VALUES[question["key"]], "discard")
    wanted = cast.modeller.rows("gold/1/documents.jsonl")
    replies = dict.fromkeys(cast.project.revisions.latest().question().reply_fields)
    assert wanted == [{"id": r["id"], "text": f"Text {r['id']} about Anna in Oslo.", **replies} for r in rows]
    run = cast.lead.post("gold/1/runs/", model="m", predictions=rows)
    assert run["documents"] == 40
    alt_test, humans = cast.lead.get(f"runs/{run['id']}/stand-in/"), cast.lead.get("gold/1/human-baseline/")
    assert (alt_test["documents"], alt_test["unpredicted"], alt_test["note"]) == (60, 0, None)
    assert (humans["documents"], humans["models"][0]["unpredicted"]) == (60, 0)


def test_a_run_without_the_tied_documents_is_told_how_many_it_lacks(cast):
    rows = tied_gold(cast)
    cast.lead.post("gold/1/runs/", model="whole", predictions=rows)
    run = cast.lead.post(
        "gold/1/runs/", model="easy", predictions=[row for n, row in enumerate(rows) if n % 3]
    )
    assert "no prediction for 20 labelled documents" in run["notes"][-1]
    assert cast.lead.get(f"runs/{run['id']}/stand-in/")["unpredicted"] == 20
    assert "20 of the 60 documents" in cast.lead.page(f"runs/{run['id']}/stand-in/")
    assert "favours the annotators" in cast.lead.page("models/")
    table = cast.lead.rows("gold/1/human-baseline.jsonl?metric=accuracy")
    assert [(row["name"], row["documents"], row["unpredicted"]) for row in table] == [
        ("Annotators", 60, None),
        ("whole", 60, 0),
        ("easy", 40, 20),
    ]
    assert [row["value"] for row in table] == pytest.approx([2 / 3, 2 / 3 + 1 / 9, 1])
    assert [row["difference"] for row in table[1:]] == pytest.approx([1 / 9, 0])


def test_a_part_has_its_own_tied_documents(cast):
    rows = tied_gold(cast)
    cast.lead.post("splits/", gold=1, kind="holdout", dev=0.5, test=0.2, seed=1, sealed=True)
    dev = [row["id"] for row in cast.modeller.rows("gold/1/documents.jsonl?split=1") if row["part"] == "dev"]
    assert dev == [row["id"] for row in cast.modeller.rows("gold/1/documents.jsonl?split=1&part=dev")]
    run = cast.modeller.post("gold/1/runs/", model="m", split=1, part="dev", predictions=rows)
    assert cast.modeller.get(f"runs/{run['id']}/stand-in/")["documents"] == len(dev) > run["documents"]
    assert cast.modeller.get("gold/1/human-baseline/")["documents"] == len(dev)


def test_a_sealed_document_outside_gold_closes_both_checks_to_modellers(cast):
    run = cast.lead.post("gold/1/runs/", model="m", predictions=tied_gold(cast))["id"]
    cast.lead.post("gold/1/hand-out/")
    cast.project.documents.filter(key="d0").update(sealed=True)
    assert not cast.modeller.get(f"runs/{run}/")["sealed"]
    for path in (f"runs/{run}/stand-in/", "gold/1/human-baseline/", "gold/1/human-baseline.csv"):
        cast.modeller.get(path, 403)
    assert "Beside the annotators" not in cast.modeller.page("models/")
