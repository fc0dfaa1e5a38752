import csv
import io
import json
from zipfile import ZipFile

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from annotation.documents.models import Document
from annotation.files.chats import messages_in, transcript
from tests.cast import TONE
from tests.wizard import Wizard

TURNS = [
    {"role": "user", "content": "Hello 🙂?"},
    {"role": "assistant", "content": '**Hi**\n\nuser: "there"'},
]
TRANSCRIPT = 'user: Hello 🙂?\n\nassistant: **Hi**\n\nuser: "there"'
SHAREGPT = [
    {"from": who, "value": turn["content"]} for who, turn in zip(("human", "gpt"), TURNS, strict=True)
]
IN_PARTS = [turn | {"content": [{"type": "text", "text": turn["content"]}]} for turn in TURNS]


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def table(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def as_parquet(**cells):
    file = io.BytesIO()
    parquet.write_table(pa.Table.from_pylist([cells]), file)
    return file.getvalue()


def stored(slug="study"):
    documents = Document.objects.filter(project__slug=slug).order_by("pk")
    return [(each.key, each.messages or each.text, each.metadata) for each in documents]


@given(st.lists(st.fixed_dictionaries({"role": st.text(min_size=1), "content": st.text()})))
def test_any_messages_come_back_out_of_their_transcript(messages):
    assert messages_in(*transcript(messages)) == messages


FILES = {
    "openai.jsonl": lines({"messages": TURNS}),
    "parts.jsonl": lines({"messages": IN_PARTS}),
    "bare.jsonl": lines(TURNS, TURNS),
    "sharegpt.json": json.dumps([{"conversations": SHAREGPT}], indent=1),
    "json.csv": table(["messages"], [json.dumps(TURNS)]),
    "in_text.csv": table(["text"], [json.dumps(TURNS)]),
    "pandas.csv": table(["conversation"], [repr(TURNS)]),
    "numpy.csv": table(["conversation"], [repr(TURNS).replace("}, {", "}\n {")]),
    "lists.parquet": as_parquet(messages=[turn | {"tool_calls": None} for turn in TURNS]),
    "sequence.parquet": as_parquet(conversations={key: [t[key] for t in SHAREGPT] for key in SHAREGPT[0]}),
    "tasks.json": json.dumps(
        [{"data": {"dialogue": [{"author": r["role"], "text": r["content"]} for r in TURNS]}}]
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_a_chat_is_read_as_people_have_it(cast, name):
    cast.lead.upload("documents/import/", FILES[name], name)
    assert [(chat, metadata) for _, chat, metadata in stored()] == [(TURNS, {})]


def test_what_is_no_text_leaves_a_sign_and_a_note(cast):
    call = {"id": "c", "type": "function", "function": {"name": "look", "arguments": '{"at": 1}'}}
    image = {"type": "image_url", "image_url": {"url": "https://example.org/a.png"}}
    turns = [
        {"role": "user", "name": "Kim", "content": [{"type": "text", "text": "What?"}, image]},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "content": ""},
    ]
    made = cast.lead.upload("documents/import/", lines({"messages": turns}, {"messages": "Hi"}), "a.jsonl")
    contents = [turn["content"] for turn in stored()[0][1]]
    assert contents == ["What?\n\n[image_url]", '```\nlook({"at": 1})\n```', ""]
    assert all(
        word in " ".join(made["notes"]) for word in ("“image_url”", "“name”", "calls of tools", "plain texts")
    )


@pytest.mark.parametrize(
    ("cell", "code"),
    [
        (json.dumps(TURNS)[:-9], "wrong_chat"),
        (json.dumps([TURNS[0], {"content": "Whose?"}]), "wrong_chat"),
        (json.dumps([TURNS[0], "Hi"]), "wrong_chat"),
        (json.dumps([{"role": "user", "content": "a\0"}]), "wrong_chat"),
        (json.dumps([{"role": "user"}]), "wrong_chat"),
        ("[]", "empty_text"),
    ],
)
def test_a_faulty_chat_is_refused_with_its_row(cast, cell, code):
    content = table(["id", "messages"], ["1", json.dumps(TURNS)], ["2", cell])
    error = cast.lead.upload("documents/import/", content, expect=400)["errors"][0]
    assert (error["row"], error["code"]) == (3, code)


def test_another_text_beside_a_chat_is_the_document_unless_the_chat_is_chosen(cast):
    made = cast.lead.upload(
        "documents/import/", lines({"id": "1", "text": "Own", "messages": TURNS}), "a.jsonl"
    )
    assert "choose “messages”" in made["notes"][0]
    content = lines({"id": "2", "text": "Own", "messages": TURNS})
    cast.lead.upload("documents/import/", content, "a.jsonl", {"text": "messages"})
    assert [document for _, document, _ in stored()] == ["Own", TURNS]
    assert cast.lead.rows("documents.jsonl")[1]["conversations"] == TURNS  # A field has the usual name.


def test_a_column_of_spans_may_have_a_chats_name(make_cast):
    cast = make_cast([{"key": "dialogue", "type": "spans", "categories": ["speech"]}])
    cast.add_documents(1)
    spans = [{"start": 0, "end": 4, "category": "speech"}]
    cast.lead.upload("rounds/import/", table(["id", "annotator", "dialogue"], ["d0", "a", json.dumps(spans)]))
    assert cast.lead.rows("rounds/1/labels.jsonl")[0]["dialogue"] == spans


def test_the_pages_find_the_chats_in_a_file_of_labels(cast):
    rows = [
        {
            "id": n,
            "prompt": f"Some long prompt, with the number {n}",
            "messages": TURNS,
            "ana": "a",
            "ben": "ab"[n],
        }
        for n in range(2)
    ]
    Wizard(cast.lead, "/new-project/from-labels/", lines(*rows), "pilot.jsonl").confirm(name="Pilot")
    assert [chat for _, chat, _ in stored("pilot")] == [TURNS, TURNS]
    assert [row["label"] for row in cast.lead.rows("/api/v1/projects/pilot/rounds/1/labels.jsonl")] == [
        *"aaab"
    ]


@pytest.fixture
def study(cast):
    documents = {"plain": {"text": "A text"}, "chat": {"messages": TURNS}}
    rows = [
        {"id": id_, **documents[id_], "annotator": name, "tone": "pos"} for id_ in documents for name in "ab"
    ]
    cast.lead.upload("rounds/import/", lines(*rows), "labels.jsonl")
    return cast


@pytest.mark.long
@pytest.mark.parametrize("suffix", ["csv", "jsonl", "xlsx", "parquet"])
def test_chats_survive_an_export_and_an_import(study, make_cast, suffix):
    for slug, route, path in (
        ("a", "documents/import/", "documents"),
        ("b", "rounds/import/", "rounds/1/labels"),
    ):
        content = study.lead.download(f"{path}.{suffix}")
        make_cast(slug=slug).lead.upload(route, content, f"export.{suffix}")
        assert stored(slug) == [("plain", "A text", {}), ("chat", TURNS, {})]


def test_a_chat_is_found_shown_and_labelled(study):
    (found,) = study.lead.get("documents/?q=hi**")["results"]
    assert (found["text"], found["messages"]) == (TRANSCRIPT, TURNS)
    page = study.lead.page(f"documents/{study.project.documents.get(key='chat').pk}/")
    assert '<bdi class="role">assistant: </bdi><div class="verbatim" dir="auto">**Hi**' in page
    study.open_round(sample={"source": "selection", "ids": ["chat"]})
    assert study.ana.post("rounds/2/next/")["next"]["messages"] == TURNS


def test_gold_runs_and_releases_have_the_messages(study):
    study.expert.post("adjudications/", document="chat", value="neg")
    study.lead.post("gold/", rounds=[1], strategy="majority")
    predictions = [row | {"label": "pos"} for row in study.lead.rows("gold/1/documents.jsonl")]
    run = study.lead.upload("gold/1/runs/", lines(*predictions), "run.jsonl", model="m")
    for path in (
        "gold/1/items",
        "gold/table",
        "gold/1/documents",
        "adjudications",
        f"runs/{run['id']}/documents",
    ):
        assert [row["messages"] for row in study.lead.rows(f"{path}.jsonl") if row["messages"]] == [TURNS]
    assert [item.get("messages") for item in study.lead.get("gold/1/items/")["results"]] == [None, TURNS]

    with ZipFile(io.BytesIO(study.lead.download(study.lead.post("releases/", gold=1)["url"]))) as release:
        assert "`messages` has a chat's turns" in release.read("README.md").decode()
        for content in (release.read("parquet/train.parquet"), study.lead.download("gold/table.parquet")):
            assert parquet.read_table(io.BytesIO(content))["messages"].to_pylist() == [None, TURNS]


def test_a_project_without_chats_has_no_column_for_them(make_cast):
    cast = make_cast([TONE])
    cast.add_documents(1)
    assert list(cast.lead.rows("documents.jsonl")[0]) == ["id", "text"]
