import csv
import io
import json

import pytest

from annotation.files.options import Options
from annotation.files.proposal import propose_label_columns
from annotation.question_types import parse_questions

TEXT = "🙂 Anna sings"
ANNA = [{"start": 2, "end": 6, "category": "PER"}]


def result(name, **value):
    return {"from_name": name, "to_name": "text", "value": value}


@pytest.fixture
def questions(files):
    return [
        files.question("single_label", "pos", "neg", key="tone"),
        files.question("multi_label", "a", "b", key="topics"),
        files.question("ordinal", "1", "2", "3", key="stars"),
        files.question("spans", "PER", key="ents"),
    ]


def test_label_studio_json(files, questions):
    full = [
        result("tone", choices=["pos"]),
        result("topics", choices=["b", "a"]),
        result("stars", rating=3),
        result("ents", start=2, end=6, text="Anna", labels=["PER"]),
    ]
    annotations = [
        {"completed_by": 1, "result": [], "was_cancelled": False},
        {"completed_by": {"id": 2, "email": "ben@example.org"}, "result": full, "lead_time": 2.5},
        {"completed_by": 3, "result": [], "was_cancelled": True},
    ]
    tasks = [
        {"id": 90, "data": {"text": TEXT, "doc_id": "d0"}, "annotations": annotations},
        {"id": 91, "data": {"text": "Untouched"}, "annotations": []},
    ]
    read = files.labels(json.dumps(tasks), *questions, name="export.json")
    assert [(label.annotator, label.answers, label.skipped, label.seconds) for label in read.labels] == [
        ("1", {"topics": [], "ents": []}, False, None),
        ("ben@example.org", {"tone": "pos", "topics": ["a", "b"], "stars": "3", "ents": ANNA}, False, 2.5),
        ("3", {}, True, None),
    ]
    assert [(document.id, document.text) for document in read.documents] == [
        ("d0", TEXT),
        ("91", "Untouched"),
    ]


def test_label_studio_csv(files, questions):
    spans = json.dumps([{"start": 2, "end": 6, "text": "Anna", "labels": ["PER"]}])
    content = io.StringIO()
    csv.writer(content).writerows(
        [
            ["annotation_id", "annotator", "ents", "id", "lead_time", "stars", "text", "tone", "topics"],
            [1, 11, "", 90, 1.0, "", TEXT, "neg", "a"],
            [2, 12, spans, 90, 1.0, '[{"rating": 2}]', TEXT, "pos", '{"choices": ["a", "b"]}'],
        ]
    )
    assert files.answers(content.getvalue(), *questions) == [
        ("90", "11", "neg", ["a"], []),
        ("90", "12", "pos", ["a", "b"], "2", ANNA),
    ]


def test_label_studio_json_min(files, questions):
    """It leaves out the controls that weren't used, and gives a lone choice as a bare string."""
    task = {"text": TEXT, "id": 90, "created_at": "2026-01-05T10:00:00Z", "lead_time": 1.5}
    spans = [{"start": 2, "end": 6, "text": "Anna", "labels": ["PER"]}]
    full = {"tone": "pos", "topics": {"choices": ["b", "a"]}, "stars": [{"rating": 2}], "ents": spans}
    rows = [
        task | {"tone": "neg", "topics": "a", "annotator": 11, "annotation_id": 1},
        task | full | {"annotator": 12, "annotation_id": 2},
        {"text": "Untouched", "id": 91},
    ]
    assert files.answers(json.dumps(rows, indent=2), *questions, name="export.json") == [
        ("90", "11", "neg", ["a"], []),
        ("90", "12", "pos", ["a", "b"], "2", ANNA),
    ]


def test_label_studios_flat_export_as_documents_keeps_no_annotator_as_metadata(files):
    row = {"text": TEXT, "id": 90, "novel": "Emma", "lead_time": 1.5, "annotator": 11, "annotation_id": 1}
    (document,) = files.documents(json.dumps([row]), "export.json").documents
    assert document.metadata == {"novel": "Emma"}


@pytest.mark.parametrize("first", [1, 2, 50])
def test_exports_of_two_projects_meet_on_the_same_documents(files, first):
    def export(annotator, start):
        annotations = [{"completed_by": annotator, "result": [result("q", choices=["yes"])]}]
        texts = enumerate(["Same", "Other", "Same"], start)
        return json.dumps(
            [{"id": n, "data": {"text": text}, "annotations": annotations} for n, text in texts]
        )

    labels = files.answers(files.zip({"a.json": export(1, 1), "b.json": export(2, first)}), name="all.zip")
    assert [label[:2] for label in labels] == [(id_, who) for who in "12" for id_ in "123"]


def doccano(files, **members):
    def lines(labels):
        rows = ({"id": n, "text": TEXT, "label": label, "Comments": []} for n, label in enumerate(labels))
        return "\n".join(map(json.dumps, rows))

    return files.zip({f"{name}.jsonl": lines(labels) for name, labels in members.items()})


def test_doccano_counts_utf16_units_and_what_its_empty_list_means_is_asked(files):
    content, question = (
        doccano(files, ana=[[[3, 7, "PER"]], []], admin=[[], []]),
        files.question("spans", "PER"),
    )
    assert "`empty_is_answer`" in files.problems(files.labels, content, question, name="all.zip")[0]
    assert files.answers(content, question, name="all.zip", empty_is_answer=False) == [("0", "ana", ANNA)]
    asked = files.answers(content, question, name="all.zip", empty_is_answer=True)
    assert asked == [("0", "ana", ANNA), ("1", "ana", [])]


def test_doccanos_empty_list_is_never_a_single_label(files):
    content = doccano(files, ana=[["yes"], []])
    assert files.answers(content, name="all.zip", empty_is_answer=True) == [("0", "ana", "yes")]


def test_a_problem_in_doccanos_zip_names_the_members_file_and_line(files):
    content = doccano(files, ana=[[[3, 7, "PER"]], []], ben=[[[1, 7, "PER"]], [[3, 99, "PER"]]])
    question = files.question("spans", "PER")
    assert files.problems(files.labels, content, question, name="all.zip", empty_is_answer=True) == [
        "Row 1: In ben.jsonl: A span starts or ends in the middle of a character.",
        "Row 2: In ben.jsonl: The span from 3 to 99 is past the text's end at 12.",
    ]


@pytest.mark.parametrize(("field", "control"), [("label", "mood"), ("q", "mood"), ("stars", "stars")])
def test_a_label_that_a_task_brought_into_label_studio_is_nobodys_answer(files, field, control):
    annotations = [
        {"completed_by": 1, "result": [result(control, rating=2)]},
        {"completed_by": 2, "result": []},
        {"completed_by": 3, "result": [], "was_cancelled": True},
    ]
    tasks = [{"id": 9, "data": {"text": TEXT, field: 1}, "annotations": annotations}]
    question = files.question("ordinal", "1", "2")
    assert files.answers(json.dumps(tasks), question, name="export.json") == [("9", "1", "2"), ("9", "3")]


def test_metadata_in_doccano_is_nobodys_answer(files):
    content = files.zip({"ana.jsonl": json.dumps({"id": 1, "text": TEXT, "q": "yes", "label": ["no"]})})
    assert files.answers(content, name="all.zip") == [("1", "ana", "no")]
    questions = parse_questions([files.question("single_label", "yes", "no")])
    assert propose_label_columns(files.table(content, "all.zip"), Options(), questions).answers == {
        "q": "label"
    }


def flat(id_, text, **answers):
    return {"id": id_, "text": text, "annotator": 1, "annotation_id": id_, "lead_time": 1, **answers}


def test_label_studios_task_numbers_are_not_the_projects_ids(files):
    files.stored = {"1": "One", "2": "Two"}
    content = json.dumps([flat(1, "Two", q="yes"), flat(2, "One", q="no"), flat(3, "Three", q="no")])
    assert files.answers(content, name="min.json") == [("2", "1", "yes"), ("1", "1", "no"), ("3", "1", "no")]


def test_what_label_studio_says_of_a_region_is_not_the_documents_answer(files):
    region = {"start": 2, "end": 6, "text": "Anna"}
    results = [
        result("ents", **region, labels=["PER"]),
        result("tone", **region, choices=["pos"]),
        result("sure", **region, rating=3) | {"type": "rating"},
        {"type": "relation", "from_id": "a", "to_id": "b", "labels": []},
    ]
    content = json.dumps(
        [{"id": 1, "data": {"text": TEXT}, "annotations": [{"completed_by": 1, "result": results}]}]
    )
    read = files.labels(content, files.question("spans", "PER"), name="a.json")
    assert [label.answers for label in read.labels] == [{"q": ANNA}]
    assert all(name in " ".join(read.notes) for name in ("“tone”", "“sure”", "Relations that were left out"))
    assert files.problems(
        files.labels, content, files.question("single_label", "pos", "neg", key="tone"), name="a.json"
    )


def test_an_address_in_place_of_a_text_is_asked_about(files):
    content = json.dumps([{"data": {"id": "a", "text": "/data/upload/1/a.txt"}}])
    assert files.asked(files.documents, content, "tasks.json") == ("text", ["text", ""])


def test_label_studios_task_lists_and_exports_are_documents(files):
    annotations = [{"completed_by": n, "result": [result("q", choices=["yes"])]} for n in (1, 2)]
    for more in ({}, {"annotations": annotations}):
        content = json.dumps([{"data": {"review": "Fine", "town": "Ulm"}, **more}])
        assert [(d.text, d.metadata) for d in files.documents(content, "a.json").documents] == [
            ("Fine", {"town": "Ulm"})
        ]


def test_label_studios_taxonomy_gives_its_leaves(files):
    paths = [["nature", "flood"], ["nature", "other"], ["crime", "other"]]
    content = json.dumps([flat(1, "One", q=[{"taxonomy": paths}])])
    assert files.proposed(content, "a.json")[1] == {
        "q": ("multi_label", "crime / other", "flood", "nature / other")
    }


def test_label_studios_single_choices_are_proposed_beside_its_spans(files):
    spans = [{"start": 2, "end": 6, "text": "Anna", "labels": ["PER"]}]
    rows = [flat(1, TEXT, tone="pos", ents=spans), flat(1, TEXT, tone="neg", annotator=2)]
    assert files.proposed(json.dumps(rows), "min.json") == (
        ["1", "2"],
        {"ents": ("spans", "PER"), "tone": ("single_label", "neg", "pos")},
    )


def test_doccanos_members_and_categories_are_proposed(files):
    content = doccano(files, ana=[["yes"], ["no"]], ben=[["no"], []])
    assert files.proposed(content, "all.zip") == (["ana", "ben"], {"label": ("single_label", "no", "yes")})
