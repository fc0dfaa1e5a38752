import pytest

from annotation.files.writers import FORMATS
from tests.cast import ALL_TYPES, TONE

TEXT = '=🙂 "Anna"\r\nin Oslo'
ANNA = [{"start": 4, "end": 8, "category": "person"}]
FULL = {"tone": "pos", "topics": ["food", "price"], "stars": "mid", "heat": 2.5, "names": ANNA}
BARE = {"tone": "neg", "topics": [], "stars": "low", "heat": 0, "names": []}


@pytest.fixture
def labelled(make_cast):
    """Ana changed her mind and is unsure; Ben skipped one document."""
    cast = make_cast(ALL_TYPES)
    cast.add_documents({"007": TEXT, "7": "Plain"})
    cast.open_round()
    cast.ana.post("rounds/1/labels/", document="007", answers=BARE)
    cast.ana.post(
        "rounds/1/labels/", document="007", answers=FULL, unsure=True, comment="@lea: hm", seconds=2
    )
    cast.ben.post("rounds/1/labels/", document="007", skip=True, comment="No idea")
    cast.ben.post("rounds/1/labels/", document="7", answers=BARE)
    return cast


def test_a_row_has_the_document_the_annotator_and_each_answer(labelled):
    first, skip, _ = labelled.lead.rows("rounds/1/labels.jsonl")
    assert first == {"id": "007", "text": TEXT, "annotator": "ana", **FULL, "skipped": False}
    assert (skip["tone"], skip["skipped"]) == (None, True)


def test_the_history_has_replaced_labels_too(labelled):
    rows = labelled.lead.rows("rounds/1/labels.jsonl?history=true")
    assert [(row["tone"], row["state"]) for row in rows[:2]] == [("neg", "replaced"), ("pos", "current")]
    labelled.lead.get("rounds/1/labels.csv?history=true&layout=wide", expect=400)


@pytest.mark.long
def test_every_export_imports_into_another_project_unchanged(labelled, make_cast):
    original = labelled.lead.rows("rounds/1/labels.jsonl?comments=true")
    for suffix in FORMATS:
        for shape, query in enumerate(["layout=long", "layout=wide", "history=true"]):
            content = labelled.lead.download(f"rounds/1/labels.{suffix}?comments=true&{query}")
            other = make_cast(ALL_TYPES, slug=f"{suffix}-{shape}")
            other.lead.upload("rounds/import/", content, name=f"labels.{suffix}")
            assert other.lead.rows("rounds/1/labels.jsonl?comments=true") == original, (suffix, query)


@pytest.mark.parametrize("suffix", FORMATS)
def test_documents_import_again_unchanged(cast, make_cast, suffix):
    cast.lead.upload("documents/import/", "nr,text,id,year\n007,=1+1,a,1900\n7,B,,\n", options={"id": "nr"})
    other = make_cast(slug="other")
    other.lead.upload("documents/import/", cast.lead.download(f"documents.{suffix}"), name=f"d.{suffix}")
    assert other.lead.rows("documents.jsonl") == [
        {"id": "007", "text": "=1+1", "id (file)": "a", "year": "1900"},
        {"id": "7", "text": "B", "id (file)": None, "year": None},
    ]


def test_spans_go_out_as_conll_and_come_back(labelled):
    content = labelled.lead.download("rounds/1/labels.conll?question=names")
    assert b"Anna\tB-person\n" in content
    labelled.lead.upload(
        "rounds/import/", content, name="labels.conll", options={"answers": {"names": "label"}}
    )
    rows = labelled.lead.rows("rounds/2/labels.jsonl")
    assert [(row["id"], row["annotator"], row["names"]) for row in rows] == [
        ("007", "ana", ANNA),
        ("7", "ben", []),
    ]
    labelled.lead.get("rounds/1/labels.conll?question=tone", expect=400)


def test_an_expert_who_annotates_gets_only_documents_that_they_finished(cast):
    cast.add_documents(2)
    cast.open_round(["ana", "eve"])
    for person, document in [(cast.ana, "d0"), (cast.ana, "d1"), (cast.expert, "d0")]:
        person.post("rounds/1/labels/", document=document, answers={"tone": "pos"})
    for query in ("", "?layout=wide", "?history=true"):
        assert {row["id"] for row in cast.expert.rows(f"rounds/1/labels.jsonl{query}")} == {"d0"}


@pytest.mark.parametrize("path", ["documents.csv", "rounds/1/labels.csv", "rounds/1/labels.conll"])
def test_annotators_and_modellers_get_no_export(cast, path):
    cast.ana.get(path, expect=403)
    cast.modeller.get(path, expect=403)


@pytest.mark.parametrize("layout", ["long", "wide"])
def test_a_label_that_leaves_every_optional_question_open_imports_again(make_cast, layout):
    cast = make_cast([TONE | {"optional": True}])
    cast.add_documents(2)
    cast.open_round()
    cast.ana.post("rounds/1/labels/", document="d0", answers={}, unsure=True, comment="None fits")
    cast.ben.post("rounds/1/labels/", document="d1", answers={"tone": "pos"})
    cast.lead.upload(
        "rounds/import/", cast.lead.download(f"rounds/1/labels.csv?comments=true&layout={layout}")
    )
    first, second = (cast.lead.rows(f"rounds/{n}/labels.jsonl?comments=true") for n in (1, 2))
    assert (len(first), second) == (2, first)
