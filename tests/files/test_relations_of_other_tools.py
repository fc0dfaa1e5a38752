import io
import json
from zipfile import ZipFile

import pytest
from django.core.management import call_command

from tests.files.conftest import Files
from tests.files.test_webanno import ENTITIES, tsv
from tests.wizard import Wizard

TEXT = "🙂 Anna left New York"
ANNA = {"start": 2, "end": 6, "category": "PER"}
YORK = {"start": 12, "end": 20, "category": "LOC"}
LEFT, BACK = ({"head": a, "tail": b, "category": "left"} for a, b in ((ANNA, YORK), (YORK, ANNA)))
NAMES = {"key": "names", "type": "spans", "categories": ["PER", "LOC"]}
LINKS = {"key": "links", "type": "relations", "categories": ["left", "lives in"]}
T_LINES = "T1\tPER 2 6\tAnna\nT2\tLOC 12 20\tNew York\n"
RELATION_LAYER = "#T_RL=webanno.custom.Link|value|BT_webanno.custom.Entity"


def brat(ana, ben=""):
    return Files.zip({"1.txt": TEXT, "ana/1.ann": ana + T_LINES, "ben/1.ann": ben + T_LINES})


def webanno(anna="PER _ _", new="LOC[1] left 1-2[0_1]", layer=RELATION_LAYER):
    blank = " _" * len(anna.split())
    lines = [f"1-1 0-2 🙂{blank}", f"1-2 3-7 Anna {anna}", f"1-3 8-12 left{blank}", f"1-4 13-16 New {new}"]
    layers = ["#T_SP=webanno.custom.Entity|value", layer]
    return tsv(f"#Text={TEXT}", *lines, f"1-5 17-21 York LOC[1]{blank[2:]}", layers=layers)


def inception(ana):
    ben = tsv(
        f"#Text={TEXT}", "1-1 0-2 🙂 _", "1-2 3-7 Anna PER", "1-4 13-16 New LOC[1]", "1-5 17-21 York LOC[1]"
    )
    return Files.zip({"annotation/1.txt/ana.tsv": ana, "annotation/1.txt/ben.tsv": ben})


def region(id_, span, control="label"):
    value = {"start": span["start"], "end": span["end"], "labels": [span["category"]]}
    return {"id": id_, "from_name": control, "type": "labels", "value": value}


def label_studio(*relations, more=()):
    regions = [region("a", ANNA), region("y", YORK)]
    arrows = [
        {"type": "relation", "from_id": "a", "to_id": "y", "labels": ["left"]} | one for one in relations
    ]
    annotations = [
        {"completed_by": "ana", "result": [*arrows, *regions, *more]},
        {"completed_by": "ben", "result": regions},
    ]
    return json.dumps([{"data": {"id": "1", "text": TEXT}, "annotations": annotations}])


FILES = {
    "brat.zip": brat("R1\tleft Arg1:T1 Arg2:T2\t\n"),
    "inception.zip": inception(webanno()),
    "label_studio.json": label_studio({"direction": "right"}),
}


def read(files, content, name="all.zip", questions=(NAMES, LINKS), **options):
    """Ana's relations, and the notes."""
    file = files.labels(content, *questions, name=name, **options)
    return next(iter(file.labels)).answers.get("links"), " ".join(file.notes)


@pytest.mark.parametrize("name", FILES)
def test_relations_come_with_their_spans_and_none_is_an_answer(files, name):
    spans = [ANNA, YORK]
    wanted = [("1", "ana", spans, [LEFT]), ("1", "ben", spans, [])]
    assert files.answers(FILES[name], NAMES, LINKS, name=name) == wanted
    assert "left out" not in read(files, FILES[name], name)[1]
    assert files.answers(FILES[name], NAMES, name=name) == [row[:3] for row in wanted]
    assert "fit no question" in read(files, FILES[name], name, [NAMES])[1]


@pytest.mark.parametrize("name", FILES)
def test_an_unknown_category_is_asked_about_and_not_left_out(files, name):
    questions = NAMES | {"categories": ["person", "place"]}, LINKS | {"categories": ["quit"]}
    assert "is not one of the categories" in files.problems(read, files, FILES[name], name, questions)[0]
    meanings = {"names": {"PER": "person", "LOC": "place"}, "links": {"left": "quit"}}
    (relation,), _ = read(files, FILES[name], name, questions, categories=meanings)
    assert (relation["head"]["category"], relation["category"]) == ("person", "quit")


@pytest.mark.long
@pytest.mark.parametrize("name", FILES)
def test_the_pages_and_the_command_find_the_relations(make_cast, name, tmp_path, capsys):
    lead = make_cast([NAMES, LINKS]).lead
    Wizard(lead, "import/labels/", FILES[name], name).confirm()
    assert [row["links"] for row in lead.rows("rounds/1/labels.jsonl")] == [[LEFT], []]

    Wizard(lead, "/new-project/from-labels/", FILES[name], name).confirm(name="Pilot")
    spans, relations = lead.get("/api/v1/projects/pilot/revisions/1/")["questions"]
    assert (spans["type"], relations["type"], relations["over"]) == ("spans", "relations", spans["key"])
    assert lead.rows("/api/v1/projects/pilot/rounds/1/labels.jsonl")[0][relations["key"]] == [LEFT]

    (path := tmp_path / name).write_bytes(FILES[name] if name.endswith("zip") else FILES[name].encode())
    call_command("agreement", path, "--json")
    reports = map(json.loads, capsys.readouterr().out.splitlines())
    assert [(each["type"], each["f1"]["value"]) for each in reports] == [("spans", 1), ("relations", 0)]


@pytest.mark.parametrize(
    ("line", "relations", "note"),
    [
        ("R1\tleft Arg2:T1 Arg1:T2", [BACK], ""),
        ("R1 left Who:T2 Where:T1\r", [BACK], ""),
        ("R1\tlives_in Arg1:T1 Arg2:T2", [LEFT | {"category": "lives in"}], ""),
        ("*\tleft T1 T2", [LEFT, BACK], "equivalent spans"),
        ("R1\tleft Arg1:T1 Arg2:T2\nR2\tleft Arg1:T1 Arg2:T9", [LEFT], "an end is none of the spans"),
        ("R1\tleft Arg1:T1 Arg2:T2\nR2\tleft Arg1:E1 Arg2:T2", [LEFT], "don’t link two spans"),
    ],
)
def test_brats_lines(files, line, relations, note):
    found, notes = read(files, brat(line + "\n"))
    assert found == relations
    assert note in notes


def test_brats_ids_must_tell_linked_spans_apart(files):
    content = brat("T1\tPER 7 11\tleft\nR1\tleft Arg1:T1 Arg2:T2\n")
    assert "the same id" in files.problems(read, files, content)[0]


def test_labels_and_gold_go_out_to_brat_and_come_back(make_cast):
    lead, lives = make_cast([NAMES, LINKS]).lead, BACK | {"category": "lives in"}
    spans = [ANNA, {"start": 7, "end": 11, "category": "LOC"}, YORK]
    row = {"id": "1", "text": TEXT, "annotator": "ana", "names": spans, "links": [LEFT, lives]}
    lead.upload("rounds/import/", json.dumps(row), "labels.jsonl")
    content = lead.download("rounds/1/labels.brat.zip?question=links")
    with ZipFile(io.BytesIO(content)) as archive:
        assert "R2\tlives_in Arg1:T3 Arg2:T1\t\n" in archive.read("ana/1.ann").decode()
        assert "[relations]\nleft\tArg1:<ENTITY>, Arg2:<ENTITY>\n" in archive.read("annotation.conf").decode()
    lead.upload("rounds/import/", content, "again.zip")
    assert lead.rows("rounds/2/labels.jsonl") == lead.rows("rounds/1/labels.jsonl")

    lead.upload("gold/import/", content, "gold.zip", question="links")
    assert lead.rows("gold/1/items.jsonl")[0]["label"] == [LEFT, lives]
    run = lead.upload("gold/1/runs/", lead.download("gold/1/items.brat.zip"), "run.zip", model="copy")
    assert run["metrics"]["micro_f1"]["value"] == 1


@pytest.mark.parametrize(
    ("cells", "relations"),
    [
        ({"anna": "PER left 1-4[1_0]", "new": "LOC[1] _ _"}, [BACK]),
        (
            {"anna": "LOC[2]|PER[3] _ _", "new": "LOC[1] left|left 1-2[3_1]|1-4[1_1]"},
            [LEFT, BACK | {"tail": YORK}],
        ),
    ],
)
def test_a_relation_in_webanno_stands_at_its_tail(files, cells, relations):
    assert read(files, webanno(**cells), "1.tsv")[0] == relations


def test_webannos_relations_without_values(files):
    bare = webanno("PER _", "LOC[1] 1-2[0_1]", "#T_RL=webanno.custom.Left|BT_webanno.custom.Entity")
    assert read(files, bare, "1.tsv")[0] == [LEFT]
    found, notes = read(files, webanno(anna="PER * 1-4[1_0]"), "1.tsv")
    assert found == [LEFT]
    assert "they have no category" in notes


def test_webannos_relations_link_the_feature_that_the_question_has(files):
    content = tsv(
        *("#Text=🙂 Anna left New York", "1-1 0-2 🙂 _ _ _ _", "1-2 3-7 Anna Q1 PER _ _"),
        *("1-4 13-16 New Q2[1] LOC[1] left 1-2[0_1]", "1-5 17-21 York Q2[1] LOC[1] _ _"),
        layers=[ENTITIES, "#T_RL=webanno.custom.Link|value|BT_de.example.ner.type.NamedEntity"],
    )
    assert read(files, content, "1.tsv")[0] == [LEFT]


@pytest.mark.parametrize("new", ["LOC[1] left|left 1-2[0_1]", "LOC[1] left Anna"])
def test_a_faulty_relation_in_webanno_is_refused(files, new):
    assert files.problems(read, files, webanno(new=new), "1.tsv")[0].startswith("Row 10: ")


@pytest.mark.parametrize(
    ("arrows", "relations", "note"),
    [
        ([{"direction": "left"}], [BACK], ""),
        ([{"direction": "bi"}], [LEFT, BACK], "both ways"),
        ([{"labels": ["left", "lives in"]}], [LEFT, LEFT | {"category": "lives in"}], ""),
        ([{"direction": "left", "labels": []}, {}], [LEFT], "they have no category"),
        ([{}, {"to_id": "gone"}], [LEFT], "an end is none of the spans"),
        ([{}, {"to_id": "v"}], [LEFT], "two controls"),
    ],
)
def test_label_studios_arrows(files, arrows, relations, note):
    verb = region("v", {"start": 7, "end": 11, "category": "VERB"}, "pos")
    found, notes = read(files, label_studio(*arrows, more=[verb]), "a.json")
    assert found == relations
    assert note in notes


def test_label_studios_relations_need_no_labels(files):
    assert files.proposed(label_studio({"labels": None}), "a.json")[1]["relations"] == (
        "relations",
        "related",
    )


def test_doccanos_relations_are_as_sure_as_their_spans(files):
    entities = [{"id": 5, "label": "PER", "start_offset": 3, "end_offset": 7}]
    entities.append({"id": 6, "label": "LOC", "start_offset": 13, "end_offset": 21})
    cells = [(entities, [{"id": 1, "from_id": 5, "to_id": 6, "type": "left"}]), (entities, []), ([], [])]
    rows = [
        {"id": n, "text": TEXT + "!" * n, "entities": spans, "relations": relations, "Comments": []}
        for n, (spans, relations) in enumerate(cells)
    ]
    options = {"name": "ana.jsonl", "empty_is_answer": False, "offsets": "utf16"}
    assert [row[3] for row in files.answers(files.lines(*rows), NAMES, LINKS, **options)] == [[LEFT], []]
