import io
import json
import random
import zipfile
from collections import Counter
from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from annotation.labels.models import Label

VOID = "rounds/1/annotators/ben/void/"


def work(person, answer=lambda id: "pos", limit=99):
    """Labels what comes, and returns the ids."""
    done = []
    while len(done) < limit and (following := person.post("rounds/1/next/")["next"]):
        person.post("rounds/1/labels/", document=following["id"], answers={"tone": answer(following["id"])})
        done.append(following["id"])
    person.delete("rounds/1/next/")
    return done


def truth(id):
    return ["pos", "neg"][int(id[1:]) % 2]


def counting(cast):
    return Counter(row["annotator"] for row in cast.lead.rows("rounds/1/labels.jsonl"))


@pytest.fixture
def careless(cast):
    """Ana is right on all ten documents. So is Ben on six, and then wrong. Returns when that began."""
    cast.add_documents(10)
    cast.open_round()
    work(cast.ana, truth)
    work(cast.ben, truth, 6)
    since = timezone.now().isoformat()
    work(cast.ben, lambda id: "neu")
    return since


def test_void_labels_stop_counting_as_the_preview_says_and_stay_in_the_history(cast, careless):
    preview = cast.lead.get(f"{VOID}?since={careless.replace('+', '%2B')}")
    (effect,) = preview["questions"]
    assert effect["before"]["agreement"] == cast.lead.get("rounds/1/agreement/")["alpha"]
    assert preview["labels"] == cast.lead.post(VOID, since=careless, reason="Rushed")["labels"] == 4

    agreement = cast.lead.get("rounds/1/agreement/")
    assert (agreement["alpha"], agreement["documents"]) == (effect["after"]["agreement"], 6)
    assert (agreement["alpha"]["value"], agreement["left_out"]["void"]) == (1, 4)
    assert counting(cast) == {"ana": 10, "ben": 6}
    history = cast.lead.rows("rounds/1/labels.jsonl?history=true")
    assert Counter(row["state"] for row in history) == {"current": 16, "void": 4}
    assert cast.lead.get("rounds/1/progress/")["labels"] == 16
    assert cast.ben.get("work/1/")["void"] == 4
    assert "Rushed" not in cast.ben.page("work/1/labels/?show=void")


def test_their_places_go_to_others_and_never_back_to_them(cast, careless):
    cast.lead.post(VOID, since=careless, reason="Rushed")
    assert work(cast.ben) == []
    void = Label.objects.void().first().document.key
    assert cast.ben.post("rounds/1/labels/", 409, document=void, answers={"tone": "pos"})["late"]
    cast.lead.post("rounds/1/annotators/", annotator="eve")
    assert cast.expert.get("work/1/")["remaining"] == 4
    assert len(work(cast.expert)) == 4
    assert counting(cast) == {"ana": 10, "ben": 6, "eve": 4}


def test_undoing_brings_all_back_beside_what_others_have_done_meanwhile(cast, careless):
    before = cast.lead.rows("rounds/1/labels.jsonl")
    cast.lead.post(VOID, since=careless, reason="Rushed")
    assert cast.lead.post(VOID, reason="All of it", take_out=True)["labels"] == 6
    assert cast.lead.get("rounds/1/")["annotators"] == ["ana"]
    cast.lead.post("rounds/1/annotators/", annotator="eve")
    work(cast.expert, limit=3)
    cast.lead.delete(VOID)
    assert [row for row in cast.lead.rows("rounds/1/labels.jsonl") if row["annotator"] != "eve"] == before
    assert counting(cast)["eve"] == 3
    cast.lead.delete(VOID, 409)


def test_void_labels_use_up_the_cap(cast):
    cast.add_documents(6)
    cast.open_round(overlap=1, cap=3)
    assert len(work(cast.ben)) == 3
    cast.lead.post(VOID, reason="Guessed")
    assert work(cast.ben) == []


def test_places_and_labels_stay_in_step_through_any_voiding_and_undoing(cast):
    cast.add_documents(8)
    people = {"ana": cast.ana, "ben": cast.ben, "eve": cast.expert}
    round, rng = cast.open_round(list(people)), random.Random(3)
    for _ in range(30):
        name = rng.choice(list(people))
        route, own = f"rounds/1/annotators/{name}/void/", round.participants.get(member__name=name)
        step = rng.choice(["work", "work", "void", "undo"])
        if step == "void" and own.labels:
            first = rng.choice(round.labels.current().filter(annotator=own.member))
            cast.lead.post(route, reason="Why", since=first.created_at.isoformat())
        elif step == "undo" and own.void:
            cast.lead.delete(route)
        else:
            work(people[name], limit=3)
        filled = round.places.filter(filled=True).values_list("document", "holder")
        assert set(filled) == set(round.labels.counted().values_list("document", "annotator"))
        assert cast.lead.get("rounds/1/progress/")["labels"] == len(filled)
        free = round.places.filter(filled=False).values_list("document", flat=True)
        assert all(round.places.filter(document=document).count() == 2 for document in free)


def released(cast, gold):
    number = cast.lead.post("releases/", gold=gold)["number"]
    archive = zipfile.ZipFile(io.BytesIO(cast.lead.download(f"releases/{number}.zip")))
    files = {name: archive.read(name).decode(errors="ignore") for name in archive.namelist()}
    return len([json.loads(line) for line in files["annotations/round_1.jsonl"].splitlines()]), files[
        "README.md"
    ]


def test_gold_stays_as_it_was_built_and_says_what_it_rests_on(cast, careless):
    cast.lead.post("rounds/1/close/")
    cast.lead.post("gold/", rounds=[1], strategy="majority")
    items = cast.lead.rows("gold/1/items.jsonl")
    cast.lead.post(VOID, reason="Guessed")
    assert cast.lead.rows("gold/1/items.jsonl") == items
    assert cast.lead.get("gold/1/")["on_void_labels"] == 6
    assert "The gold of 6 documents rests on labels that are now void." in cast.lead.page("gold/1/")
    labels, card = released(cast, 1)
    assert labels == 20
    assert "The gold of 6 documents rests on labels that have been excluded since." in card

    second = cast.lead.post("gold/", rounds=[1], strategy="majority")
    assert (second["size"], second["on_void_labels"]) == (10, 0)
    cast.lead.delete(VOID)
    assert cast.lead.get("gold/1/")["on_void_labels"] == 0
    labels, card = released(cast, 2)
    assert labels == 10
    assert "10 labels by 1 annotator were excluded" in card
    assert "Guessed" not in card


def test_an_imported_annotator_is_voided_whole_and_the_same_file_leaves_that_so(cast):
    file = "id,text,annotator,tone\na,A,ana,pos\na,A,b/en,neg\nb,B,ana,pos\nb,B,b/en,pos\n"
    cast.lead.upload("rounds/import/", file)
    route = "rounds/1/annotators/b/en/void/"
    cast.lead.post(route, 400, reason="Why", since=timezone.now().isoformat())
    assert cast.lead.post(route, reason="Why")["labels"] == 2
    cast.lead.upload("rounds/import/", file + "c,C,ana,neg\n", round=1)
    assert counting(cast) == {"ana": 3}
    cast.lead.upload("rounds/import/", cast.lead.download("rounds/1/labels.csv?history=true"))
    assert len(cast.lead.rows("rounds/2/labels.jsonl")) == 3
    cast.lead.delete(route)
    assert counting(cast) == {"ana": 3, "b/en": 2}


def test_it_needs_a_reason_an_annotator_and_labels(cast, careless):
    assert cast.lead.post(VOID, 400, reason=" ")["errors"][0]["field"] == "reason"
    cast.lead.post("rounds/1/annotators/nobody/void/", 404, reason="Why")
    cast.lead.post(VOID, 409, reason="Why", since=(timezone.now() + timedelta(hours=1)).isoformat())
    assert counting(cast) == {"ana": 10, "ben": 10}


def test_the_page_previews_voids_and_undoes(cast, careless):
    assert "This voids <b>10</b> of their 10 labels" in cast.lead.page(VOID)
    assert "not a date and time" in cast.lead.page(VOID + "?since=yesterday")
    assert "This field is required" in cast.lead.submit(VOID, since=careless)
    assert "4 labels are void" in cast.lead.submit(VOID, since=careless, reason="Rushed")
    assert "Rushed" in cast.lead.page(VOID)
    assert "labels are void" not in cast.lead.submit(VOID + "undo/")


def test_the_preview_follows_the_time_that_is_typed(visit, cast, careless):
    page = visit(cast.lead, VOID)
    expect(page.locator("#preview")).to_contain_text("voids 10 of")
    page.get_by_label("Since").fill("2099-01-01T10:00")
    expect(page.locator("#preview")).to_contain_text("voids 0 of")


def test_a_lead_who_has_yet_to_label_sees_no_preview(cast):
    cast.add_documents(4)
    cast.open_round(["lea", "ben"])
    work(cast.ben)
    cast.lead.get(VOID, 403)
    assert "Without them" not in cast.lead.page(VOID)


def test_the_page_previews_the_whole_second_that_its_form_sends(cast, careless):
    second = timezone.now().replace(microsecond=0)
    cast.project.rounds.get().labels.update(created_at=second)
    later = second.replace(microsecond=5).isoformat().replace("+", "%2B")
    assert "This voids <b>10</b> of" in cast.lead.page(f"{VOID}?since={later}")
