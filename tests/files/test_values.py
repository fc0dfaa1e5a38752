import json

import pytest

from annotation.errors import Conflict
from annotation.files.formats.conll import write_conll
from annotation.files.options import Options
from annotation.files.values import read_gold, read_predictions
from annotation.files.writers import MarkedText
from annotation.question_types import parse_question

SIGN = parse_question({"key": "q", "type": "single_label", "categories": ["-1", "1"]})
ENTITIES = parse_question({"key": "q", "type": "spans", "categories": ["PER", "LOC", "art work"]})


def span(start, end, category):
    return {"start": start, "end": end, "category": category}


def test_gold_reports_rows_without_an_answer_and_refuses_two_answers(files):
    gold = read_gold(files.table("id,text,label\na,A,1.0\nb,B,\n"), Options(), SIGN, files.lookup)
    assert (gold.values, len(gold.documents), len(gold.notes)) == ({"a": "1"}, 2, 1)
    twice = files.table("id,text,q\na,A,1\na,A,-1\n")
    assert files.problems(read_gold, twice, Options(), SIGN, files.lookup) == [
        "Row 3: The document “a” has another answer in row 2."
    ]


def test_predictions_are_the_same_from_a_table_and_from_a_list(files):
    files.stored = {"7": "Text"}
    table = "id;label;Score_-1;score_1;seed\n7;1;0,25;7.5e-1;1.0\n7;-1;;;2\n"
    items = [
        {"id": 7, "label": 1, "scores": {"-1": 0.25, "1": 0.75}, "seed": 1},
        {"id": "7", "label": "-1", "seed": 2},
    ]
    for content, name in ((table, "run.csv"), (json.dumps(items), "run.json")):
        run = read_predictions(files.table(content, name), Options(), SIGN, files.lookup, ["fold", "seed"])
        assert [(p.document, p.value, p.scores, p.extras) for p in run.predictions] == [
            ("7", "1", {"-1": 0.25, "1": 0.75}, (None, "1")),
            ("7", "-1", None, (None, "2")),
        ]


def test_bad_predictions_are_named_by_row(files):
    files.stored = dict.fromkeys("abcd", "Text")
    table = files.table("id,label,score_1\na,1,\na,1,\nz,1,\nb,2,\nc,,\nd,1,nan\n")
    assert list(map(str, read_predictions(table, Options(), SIGN, files.lookup).problems)) == [
        "Row 3: The document “a” is in row 2 too.",
        "Row 4: The project has no document with the id “z”.",
        "Row 5: “2” is not one of the categories (-1, 1).",
        "Row 6: There is no prediction for the document “c”.",
        "Row 7: The score “nan” is not a number.",
    ]


def test_clusters_have_any_name(files):
    files.stored = {"a": "Text"}
    run = read_predictions(
        files.table('[{"id": "a", "label": 3}]', "run.json"), Options(), None, files.lookup
    )
    assert run.predictions[0].value == "3"


CONLL = """-DOCSTART- -X- O

Anna NNP B-PER
Lee NNP I-PER
Rome NNP I-LOC


#\tO
Oslo\tS-LOC
!\tO""".replace("\n", "\r\n")


def test_conll_numbers_its_sentences_and_counts_entities_that_start_inside(files):
    gold = read_gold(files.table(CONLL, "test.txt"), Options(), ENTITIES, files.lookup)
    assert gold.values == {"1": [span(0, 8, "PER"), span(9, 13, "LOC")], "2": [span(2, 6, "LOC")]}
    assert [document.text for document in gold.documents] == ["Anna Lee Rome", "# Oslo !"]
    assert gold.notes == ["Entities that start with I- instead of B-: 1 (in row 5)."]


def test_conll_is_moved_onto_the_stored_text_or_refused(files):
    files.stored = {"1": "Anna  Lee\nRome", "2": "#Oslo!"}
    run = read_predictions(files.table(CONLL, "run.conll"), Options(), ENTITIES, files.lookup)
    assert [p.value for p in run.predictions] == [
        [span(0, 9, "PER"), span(10, 14, "LOC")],
        [span(1, 5, "LOC")],
    ]
    files.stored["2"] = "Another sentence"
    run = read_predictions(files.table(CONLL, "run.conll"), Options(), ENTITIES, files.lookup)
    assert [(problem.row, problem.code) for problem in run.problems] == [(8, "unknown_document")]
    assert [str(one) for one in run.problems] == [
        "Row 8: The project has no document with the text “# Oslo !”."
    ]


def test_conll_export_imports_unchanged(files):
    texts = {"007": "🙂 Anna's\r\n“Mona Lisa”", "x": "Rome Oslo", "y": "-DOCSTART- # id = 1"}
    values = {
        "007": [span(2, 6, "PER"), span(11, 20, "art work")],
        "x": [span(0, 4, "LOC"), span(5, 9, "LOC")],
        "y": [],
    }
    content = b"".join(write_conll(MarkedText({"id": id_}, texts[id_], values[id_]) for id_ in texts))
    gold = read_gold(files.table(content, "gold.conll"), Options(), ENTITIES, files.lookup)
    assert (gold.values, {d.id: d.text for d in gold.documents}) == (values, texts)


def test_conll_export_refuses_to_lose_an_overlap():
    with pytest.raises(Conflict, match="“a”"):
        write_conll([MarkedText({"id": "a"}, "New York", [span(0, 8, "LOC"), span(4, 8, "PER")])])
