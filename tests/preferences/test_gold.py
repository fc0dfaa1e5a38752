"""Gold as `prompt`, `chosen` and `rejected`."""

import io
import json
import random
import zipfile

import pytest
from pyarrow import parquet

from tests.cast import PREFERENCE, TONE
from tests.client import json_lines
from tests.preferences.studies import answer_all, study


def with_gold(make_cast):
    cast, ids = study(make_cast)
    cast.add_labels({id: {"cy": ("a", "b", "tie")[n % 3]} for n, id in enumerate(ids)})
    cast.lead.post("gold/", rounds=[1], strategy="majority")
    return cast


def release(cast, **plan):
    number = cast.lead.post("releases/", **plan)["number"]
    return zipfile.ZipFile(io.BytesIO(cast.lead.download(f"releases/{number}.zip")))


def test_the_winner_is_chosen_and_ties_are_left_out(make_cast):
    rows = with_gold(make_cast).lead.rows("gold/1/preferences.jsonl")
    assert len(rows) == 8
    assert rows[:2] == [
        {
            "id": "d0",
            "prompt": "Text 0 asks a question.",
            "chosen": "The first reply to d0",
            "rejected": "Second to d0",
        },
        {
            "id": "d1",
            "prompt": "Text 1 asks a question.",
            "chosen": "Second to d1",
            "rejected": "The first reply to d1",
        },
    ]


def test_a_modeller_and_a_release_get_the_replies_but_no_system_and_no_sealed_choice(make_cast):
    cast = with_gold(make_cast)
    assert cast.modeller.rows("gold/1/preferences.jsonl") == []
    cast.lead.post("splits/", gold=1, kind="holdout", dev=0, test=0.25, sealed=True)
    train = cast.lead.rows("gold/1/preferences.jsonl?split=1&part=train")
    assert cast.modeller.rows("gold/1/preferences.jsonl") == train
    assert len(train) == 6
    assert list(cast.modeller.rows("gold/1/documents.jsonl")[0]) == ["id", "text", "reply_a", "reply_b"]

    archive = release(cast, gold=1, split=1)
    assert [name for name in archive.namelist() if "preferences" in name] == [
        "preferences/train.jsonl",
        "parquet/preferences_train.parquet",
    ]
    assert [json.loads(line) for line in archive.open("preferences/train.jsonl")] == train
    assert not any(b"Birch" in archive.read(name) for name in archive.namelist())
    assert b'"config_name": "preferences"' in archive.read("README.md")


@pytest.mark.parametrize("questions", [[PREFERENCE], [PREFERENCE, TONE | {"optional": True}]])
def test_with_chats_all_three_are_messages(make_cast, questions):
    cast, chat = (
        make_cast(questions),
        [{"role": "system", "content": "Be kind."}, {"role": "user", "content": "Hi"}],
    )
    vote = {"reply_a": "Hello", "reply_b": "", "annotator": "cy", "better": "a"}
    cast.lead.upload(
        "rounds/import/",
        json_lines([vote | {"id": 1, "text": chat}, vote | {"id": 2, "text": "Hm"}])[1],
        "v.jsonl",
    )
    cast.lead.post("gold/", question="better", rounds=[1], strategy="majority")
    first, second = rows = cast.lead.rows("gold/1/preferences.jsonl")
    assert (first["prompt"], second["prompt"]) == (chat, [{"role": "user", "content": "Hm"}])
    assert (first["chosen"], first["rejected"]) == tuple(
        [{"role": "assistant", "content": text}] for text in ("Hello", "")
    )
    packed = release(cast).read("parquet/preferences_train.parquet")
    assert parquet.read_table(io.BytesIO(packed)).to_pylist() == rows


def test_other_gold_has_nothing_chosen(cast):
    cast.add_labels({"d0": {"cy": "pos"}})
    cast.lead.post("gold/", rounds=[1], strategy="majority")
    assert cast.lead.get("gold/1/preferences.csv", 400)["errors"][0]["code"] == "no_preferences"
    assert "chosen" not in cast.lead.page("gold/1/")


def test_dawid_skene_doesnt_depend_on_which_reply_is_called_a(make_cast):
    cast, ids = study(make_cast, 60)
    chance, mirror = random.Random(1), {"a": "b", "b": "a"}
    votes = {id: {who: chance.choice("aab") for who in ("cy", "di", "ed", "flo")} for id in ids}
    turned = set(ids[::2])
    cast.add_labels(votes)
    cast.add_labels(
        {id: {who: mirror[v] for who, v in votes[id].items()} if id in turned else votes[id] for id in ids}
    )
    golds = []
    for number in (1, 2):
        cast.lead.post("gold/", rounds=[number], strategy="dawid_skene")
        golds.append({row["id"]: row["label"] for row in cast.lead.rows(f"gold/{number}/items.jsonl")})
    assert len(golds[0]) == 60
    assert golds[1] == {id: mirror[label] if id in turned else label for id, label in golds[0].items()}


def test_the_methods_paragraph_tells_of_random_sides_only_for_votes_cast_here(make_cast):
    cast = with_gold(make_cast)
    assert "sides" not in cast.lead.post("releases/", gold=1)["methods"]
    cast.open_round(["ana"], 1)
    answer_all(cast.ana, lambda values: "a", 2)
    cast.lead.post("gold/", rounds=[1, 2], strategy="majority")
    assert (
        "In round 2, replies were shown on sides drawn at random"
        in cast.lead.post("releases/", gold=2)["methods"]
    )
