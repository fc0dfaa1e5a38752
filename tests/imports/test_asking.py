"""The import pages ask where a file has two readings, and take every layout and tool's export."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.imports import previews
from annotation.labels.models import Label
from annotation.projects.models import Project
from tests.wizard import Wizard

PRICE = {"key": "price", "type": "numeric", "min": 0, "max": 2000}
TOPICS = {"key": "topics", "type": "multi_label", "categories": ["price", "staff"]}
NEW_PROJECT = "/new-project/from-labels/"


def answers():
    labels = Label.objects.order_by("document", "annotator__name")
    return [(label.document.key, label.annotator.name, *label.answers.values()) for label in labels]


def question_of(name):
    question = Project.objects.get(name=name).revisions.get().question()
    return question.type, [category.key for category in question.categories]


@pytest.mark.parametrize(("reading", "number"), [("It is 1.2", 1.2), ("It is 1200", 1200)])
def test_both_readings_are_shown_and_the_decision_outlasts_other_changes(make_cast, reading, number):
    wizard = Wizard(
        make_cast([PRICE]).lead, "import/labels/", "id;text;year;annotator;label\n1;A;1;kim;1.200\n"
    )
    assert 'name="confirm"' not in wizard.response.text
    wizard.decide(reading)
    wizard.change(role_2="context")
    wizard.confirm()
    assert answers() == [("1", "kim", number)]


def test_empty_texts_are_left_out_with_one_click(cast):
    wizard = Wizard(cast.lead, "import/documents/", "id,text\n1,One\n2,\n3, \n")
    assert "their text is empty: 2" in wizard.decide("Leave out")
    wizard.confirm()
    assert cast.project.documents.count() == 1


def test_a_header_in_doubt_is_asked_for(cast):
    wizard = Wizard(cast.lead, "import/documents/", "1,It was far too loud\n2,They were so very kind\n")
    assert "2 new documents" in wizard.decide("There is none")


def test_a_doubt_past_the_previewed_rows_is_asked_on_the_jobs_page(cast, monkeypatch):
    monkeypatch.setattr(previews, "ROWS_CHECKED", 1)
    wizard = Wizard(cast.lead, "import/documents/", "id,text\n1,One\n2,Two\n3,\n")
    assert "Leave out the rows without a text" in wizard.confirm()
    assert "Imported 2 new documents" in cast.lead.submit(wizard.url, decide="0-0")
    cast.lead.submit(wizard.url, 409, decide="0-0")


def test_the_page_of_a_refused_run_asks_too(make_cast):
    cast = make_cast([PRICE])
    cast.lead.upload("gold/import/", "id,text,label\n1,A,1200\n2,B,3\n")
    file = SimpleUploadedFile("run.csv", b"id;label\n1;1.200\n2;3\n")
    fields = {"model": "m", "documents": "?gold=1", "file": file}
    page = cast.lead.browser.post(cast.lead.url("runs/new/?gold=1"), fields, follow=True)
    assert "It is 1200" in page.text
    cast.lead.submit(page.wsgi_request.path, decide="0-1")
    [run] = cast.lead.get("gold/1/runs/")["results"]
    assert run["metrics"]["mae"]["value"] == 0


def test_files_dropped_at_once_are_each_an_annotator(cast):
    files = {"kim.csv": "id,text,label\n1,One,pos\n", "ana.tsv": "id\ttext\tlabel\n1\tOne\tneg\n"}
    wizard = Wizard(cast.lead, "import/labels/", files)
    assert "who get the labels under their name: “ana”" in wizard.response.text
    wizard.confirm()
    assert answers() == [("1", "ana", "neg"), ("1", "kim", "pos")]


def test_the_api_takes_several_files_too(cast):
    files = [SimpleUploadedFile("labels.csv", b"id,text,label\n1,One,pos\n") for _ in range(2)]
    made = cast.lead.call("post", "rounds/import/", data={"file": files})
    assert sorted(made["annotators"]) == ["labels", "labels (2)"]


def test_a_row_per_annotator_is_found_and_survives_confirming(cast):
    cast.add_documents(2)
    wizard = Wizard(cast.lead, "import/labels/", "coder,d0,d1\nkim,pos,neg\nlou,pos,\n")
    assert wizard.response.context["form"]["layout"].value() == "rows"
    wizard.confirm()
    assert answers() == [("d0", "kim", "pos"), ("d0", "lou", "pos"), ("d1", "kim", "neg")]


def test_a_row_per_annotator_can_be_chosen_for_a_new_project(cast):
    wizard = Wizard(cast.outsider, NEW_PROJECT, "Who,first,second\nkim,Yes,no\nlou,yes,no\n", "pilot.csv")
    wizard.change(layout="rows")
    wizard.confirm()
    assert question_of("pilot") == ("single_label", ["no", "Yes"])
    assert [label[:2] for label in answers()] == [(d, a) for d in ("first", "second") for a in ("kim", "lou")]


def test_a_column_per_category_is_found_and_survives_confirming(make_cast):
    content = "id,text,annotator,price,staff\n1,One,kim,1,1\n2,Two,kim,0,0\n"
    Wizard(make_cast([TOPICS]).lead, "import/labels/", content).confirm()
    assert answers() == [("1", "kim", ["price", "staff"]), ("2", "kim", [])]


def test_columns_can_be_made_the_categories_of_a_new_project(cast):
    content = "id,text,annotator,war,art\n1,One,kim,1,0\n1,One,lou,0,0\n"
    wizard = Wizard(cast.outsider, NEW_PROJECT, content, "pilot.csv")
    wizard.change(role_3="marks:categories", role_4="marks:categories")
    wizard.confirm()
    assert question_of("pilot") == ("multi_label", ["art", "war"])
    assert answers() == [("1", "kim", ["war"]), ("1", "lou", [])]


def test_numbered_tags_get_their_names_on_the_page(cast):
    row = {"id": "1", "annotator": "kim", "tokens": ["Anna", "sings"], "ner_tags": [1, 0]}
    wizard = Wizard(cast.outsider, NEW_PROJECT, json.dumps(row), "pilot.jsonl")
    wizard.change(tags="['O', 'B-PER']")
    wizard.confirm()
    assert answers() == [("1", "kim", [{"start": 0, "end": 4, "category": "PER"}])]


def prodigy(name):
    task = {"text": "Anna sings", "_input_hash": 1, "answer": "accept", "_view_id": "ner_manual"}
    return json.dumps(task | {"_annotator_id": name, "spans": [{"start": 0, "end": 4, "label": "PER"}]})


WEBANNO = (
    "#FORMAT=WebAnno TSV 3.3\n#T_SP=x.Entity|value\n\n\n"
    "#Text=Anna sings\n1-1\t0-4\tAnna\tPER\n1-2\t5-10\tsings\t_\n"
)
EXPORTS = {
    "prodigy": {"tasks.jsonl": f"{prodigy('kim')}\n{prodigy('lou')}\n"},
    "brat": {"a.txt": "Anna sings", "a.ann": "T1\tPER 0 4\tAnna\n", "b.txt": "Nobody", "b.ann": ""},
    "webanno": {"kim.tsv": WEBANNO},
}


@pytest.mark.parametrize("tool", EXPORTS)
def test_another_tools_export_makes_a_project_with_its_categories(make_cast, tool):
    Wizard(make_cast().outsider, NEW_PROJECT, EXPORTS[tool]).confirm(name="Pilot")
    assert question_of("Pilot") == ("spans", ["PER"])
    assert answers()[0][2] == [{"start": 0, "end": 4, "category": "PER"}]


def test_the_page_asks_whether_a_first_column_holds_ids(cast):
    content = "Post,kim,lou\n4,5,5\n1,1,2\n2,2,1\n"
    wizard = Wizard(cast.outsider, NEW_PROJECT, content, "pilot.csv")
    wizard.decide("The documents’ ids")
    wizard.confirm()
    assert {label[:2] for label in answers()} == {(id_, name) for id_ in "412" for name in ("kim", "lou")}
