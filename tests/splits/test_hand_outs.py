"""A seal is never over a label that has gone out, and claims no more than is true."""

import random

import pytest

from annotation.jobs.models import Job
from evaluation.splits import services
from tests.cast import TONE
from tests.runs.factories import predictions, tones

GOLD = tones(40)


def import_gold(cast, gold=GOLD, texts=None, **fields):
    rows = [f"{key},{(texts or {}).get(key, f'Café {key}')},{label}" for key, label in gold.items()]
    return cast.lead.upload("gold/import/", "\n".join(["id,text,label", *rows]), **fields)["number"]


def seal(cast, expect=None, **design):
    return cast.lead.post("splits/", expect, **{"gold": 1, "kind": "holdout", "sealed": True} | design)


def sealed_ids(cast, split=1, gold=1):
    return {row["id"] for row in cast.lead.rows(f"gold/{gold}/items.jsonl?split={split}&part=test")}


def labelled_ids(person, gold=1, query=""):
    return {row["id"] for row in person.rows(f"gold/{gold}/items.jsonl{query}") if row["label"] is not None}


def methods(cast, **plan):
    return cast.lead.post("releases/", **{"gold": 1, "split": 1} | plan)["methods"]


def with_example(**example):
    categories = [{"key": "pos", "examples": [example]}, "neg", "neu"]
    return {"guideline": "#", "summary": "Example", "questions": [TONE | {"categories": categories}]}


def test_modellers_get_no_label_until_a_lead_hands_the_version_out(cast):
    for _ in range(2):
        import_gold(cast)
    mo = cast.modeller
    run = mo.post("gold/1/runs/", model="m", predictions=predictions(GOLD))
    assert (run["sealed"], run["test_runs_left"], "confusion" in run) == (True, None, False)
    mo.get(f"runs/{run['id']}/documents/", 403)
    assert "overall figures only" in mo.page(f"runs/{run['id']}/")
    assert "without their labels until" in mo.page("gold/1/")
    assert not labelled_ids(mo)
    assert {row["label"] for row in mo.get("gold/1/items/")["results"]} == {None}

    assert "gold/1/hand-out/" in cast.lead.page("gold/1/")
    assert "gold/1/hand-out/" not in cast.lead.submit("gold/1/hand-out/")

    assert "only unseen documents" in seal(cast, 400, gold=2)["detail"]
    assert (labelled_ids(mo), labelled_ids(mo, 2)) == (set(GOLD), set())
    assert mo.get(f"runs/{run['id']}/")["confusion"]
    assert cast.lead.post("gold/1/hand-out/")["handed_out_at"] == mo.get("gold/1/")["handed_out_at"]
    assert cast.project.activities.filter(kind="GOLD_HANDED_OUT").count() == 1


def test_a_seal_holds_on_every_question_and_through_a_hand_out(make_cast):
    cast = make_cast([TONE, TONE | {"key": "mood"}])
    for question in ("tone", "mood"):
        import_gold(cast, question=question)
    seal(cast)
    cast.lead.post("gold/2/hand-out/")
    assert labelled_ids(cast.modeller, 2) == set(GOLD) - sealed_ids(cast)
    assert cast.lead.post("releases/", gold=2)["withheld"] == 8


def test_splits_that_no_modeller_has_read_leave_every_document_free(cast):
    import_gold(cast)
    cast.lead.post("splits/", gold=1, kind="kfold")
    assert seal(cast)["kept_out"] == 0
    assert labelled_ids(cast.modeller, query="?split=1") == set(GOLD) - sealed_ids(cast, 2)


def test_a_second_seal_takes_only_what_no_modeller_has_got(cast):
    import_gold(cast)
    seal(cast, dev=0.2)
    train = labelled_ids(cast.modeller, query="?split=1&part=train")
    cast.modeller.post("gold/1/runs/", model="m", split=1, part="dev", predictions=predictions(GOLD))
    assert "has 8 of 40" in seal(cast, 400, test=0.3)["detail"]
    import_gold(cast, tones(80))
    second = seal(cast, gold=2, seed=5)
    assert (second["kept_out"], second["exposed"]) == (32, 0)
    assert second["parts"]["test"] == pytest.approx(16, abs=1)
    assert not train & sealed_ids(cast, 2, gold=2)
    assert "32 documents could not enter the test part" in methods(cast, gold=2, split=2)


def test_unsealed_documents_are_not_sealed_again(cast):
    import_gold(cast)
    seal(cast, seed=1)
    cast.lead.post("splits/1/unseal/")
    seal(cast, seed=1)
    assert not sealed_ids(cast, 1) & sealed_ids(cast, 2)
    assert "kept from modellers until 2" in methods(cast)


def test_lifting_one_seal_leaves_another_whole(cast):
    import_gold(cast)
    for share in (0.5, 0.6):
        seal(cast, test=share)
    cast.lead.post("splits/1/unseal/")
    assert labelled_ids(cast.modeller) == set(GOLD) - sealed_ids(cast, 2)
    assert cast.lead.get("splits/2/")["exposed"] == 0


@pytest.mark.parametrize("downloaded", [False, True])
def test_a_release_counts_as_handed_out_unless_it_is_deleted_unread(cast, downloaded):
    import_gold(cast)
    release = cast.lead.post("releases/", gold=1)
    seal(cast, 400)
    if downloaded:
        cast.lead.download(release["url"])
    cast.lead.delete("releases/1/")
    seal(cast, 400 if downloaded else 201)


def test_a_seal_claims_nothing_for_labels_that_a_release_includes(cast):
    import_gold(cast)
    seal(cast)
    assert ">Sealed<" in cast.modeller.page("splits/")
    methods(cast, include_sealed=True)
    assert cast.modeller.get("splits/1/")["exposed"] == 8
    assert not any(">Sealed<" in cast.modeller.page(path) for path in ("splits/", "splits/1/"))
    assert "8 of them had been open to modellers or released" in methods(cast)
    assert len(labelled_ids(cast.modeller)) == 32


def test_a_copy_of_a_handed_out_text_is_not_sealed(cast):
    import_gold(cast)
    cast.lead.post("gold/1/hand-out/")
    copies = {f"copy-{key}": f"CAFE\u0301  {key}" for key in GOLD}
    import_gold(cast, dict.fromkeys(copies, "pos"), copies)
    seal(cast, 400, gold=2)


def test_a_later_copy_follows_its_text_even_into_a_sealed_group(cast):
    cast.add_documents({key: f"Café {key}" for key in GOLD}, lambda key: {"novel": f"n{int(key[1:]) // 4}"})
    import_gold(cast)
    seal(cast, group_by="novel")
    seen, sealed = min(labelled_ids(cast.modeller)), min(sealed_ids(cast))
    novel = {"open": f"n{int(sealed[1:]) // 4}", "shut": f"n{int(seen[1:]) // 4}"}
    texts = {"open": f"café{seen}", "shut": f"Ｃａｆé\u200b {sealed}"}
    cast.add_documents(texts, lambda key: {"novel": novel[key]})
    import_gold(cast, dict.fromkeys(texts, "pos"), texts)
    assert (labelled_ids(cast.modeller, 2), sealed_ids(cast, gold=2)) == ({"open"}, {"shut"})


def test_a_later_copy_that_gold_left_out_is_sealed_too(cast):
    import_gold(cast)
    seal(cast)
    cast.add_documents({"copy": f"café {min(sealed_ids(cast))}"})
    cast.add_labels({"copy": {"ana": "pos", "ben": "neg"}, "d0": {"ana": "pos"}})
    cast.lead.post("gold/", rounds=[1], strategy="majority")
    assert cast.project.documents.get(key="copy").sealed


def test_no_sealed_text_becomes_an_example_under_any_id(cast):
    import_gold(cast)
    seal(cast)
    key = min(sealed_ids(cast))
    cast.add_documents({"copy": f" CAFE\u0301\n{key}"})
    cast.lead.post("draft/examples/", 409, document="copy", category="pos")
    cast.lead.post("draft/examples/", 409, document="copy", category="pos", text="CAFE")
    for example in ({"text": f"café {key}"}, {"text": "Café", "document": key}):
        cast.lead.post("revisions/", 409, **with_example(**example))
    cast.lead.post("splits/1/unseal/")
    cast.lead.post("draft/examples/", document="copy", category="pos")


def test_a_typed_example_keeps_its_text_out_of_a_later_seal(cast):
    import_gold(cast, tones(4))
    cast.lead.post("revisions/", **with_example(text="café D0"))
    seal(cast, test=0.75)
    assert sealed_ids(cast) == {"d1", "d2", "d3"}


def test_a_download_during_the_draw_stops_the_seal(cast, monkeypatch):
    import_gold(cast)
    cast.lead.post("splits/", gold=1, kind="kfold")
    stage = services.stage_split

    def stage_and_download(*arguments):
        split = stage(*arguments)
        labelled_ids(cast.modeller)
        return split

    monkeypatch.setattr(services, "stage_split", stage_and_download)
    assert "Draw it again" in seal(cast, 409)["detail"]
    assert (cast.project.splits.count(), Job.objects.latest("created_at").state) == (1, "failed")


def test_runs_from_before_the_seal_count_against_its_budget(cast):
    import_gold(cast)
    run = {"model": "m", "predictions": predictions(GOLD)}
    for seed in range(2):
        cast.modeller.post("gold/1/runs/", seed=seed, **run)
    seal(cast)
    assert cast.modeller.post("gold/1/runs/", split=1, part="test", **run)["test_runs_left"] == 0
    assert cast.lead.get("gold/1/leaderboard/?split=1&part=test")["test_runs"]["people"] == {"mo": 3}
    assert "scored on 3 times, 2 of them before the split was drawn" in methods(cast)


def test_modellers_who_saw_labels_in_another_role_are_named(cast):
    cast.add_labels({key: {"ana": label} for key, label in GOLD.items()})
    cast.lead.post("gold/", rounds=[1], strategy="majority")
    seal(cast)
    assert "another role" not in cast.lead.page("splits/1/") + methods(cast)
    for name, role in (("ana", "modeller"), ("ben", "modeller"), ("eve", "modeller"), ("mo", "expert")):
        cast.lead.patch(f"members/{name}/", role=role)
    assert "<bdi>ana, eve, mo</bdi> could see test labels" in cast.lead.page("splits/1/")
    assert "In another role, 3 modellers could see test labels" in methods(cast)


@pytest.mark.long
@pytest.mark.parametrize("seed", range(3))
def test_whatever_happens_no_label_that_a_modeller_got_is_sealed(cast, seed):
    rng, seen, versions = random.Random(seed), set(), [import_gold(cast, tones(20))]
    for step in range(14):
        gold, splits = rng.choice(versions), cast.project.splits.filter(sealed=True)
        match rng.choice(["grow", "read", "read", "seal", "seal", "folds", "unseal"]):
            case "grow":
                versions.append(import_gold(cast, tones(20 + 10 * len(versions))))
            case "read":
                seen |= labelled_ids(cast.modeller, gold)
            case "seal":
                design = {"gold": gold, "kind": "holdout", "sealed": True, "seed": step}
                route, wait = cast.lead.route("splits/"), {"Prefer": "wait=60"}
                response = cast.lead.client.post(route, design, "application/json", headers=wait)
                assert response.status_code == 201 or "only unseen documents" in response.json()["detail"]
            case "folds":
                cast.lead.post("splits/", gold=gold, kind="kfold", seed=step)
            case "unseal" if splits:
                cast.lead.post(f"splits/{splits[0].number}/unseal/")
        assert not any(seen & sealed_ids(cast, split.number, versions[-1]) for split in splits.all())
