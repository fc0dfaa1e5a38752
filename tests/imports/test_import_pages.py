import io

import pytest
import xlsxwriter
from playwright.sync_api import expect

from annotation.documents.models import Document
from annotation.documents.queries import context_fields
from annotation.imports import previews, tasks
from annotation.jobs.models import Job
from annotation.jobs.tasks import retry
from annotation.labels.models import Label
from annotation.projects.models import Member, Project
from annotation.rounds.models import Round
from tests.cast import Person
from tests.live import assert_accessible
from tests.wizard import Wizard

WIDE = "nr,sentence,party,r1,r2,final\n1,One,Red,1,x,1\n2,Two,Blue,-1,-1,-1\n3,Three,Red,0,1,\n"


def answers(project):
    labels = Label.objects.filter(round__project=project).order_by("pk")
    return [(label.document.key, label.annotator.name, *label.answers.values()) for label in labels]


def test_documents_are_shown_then_stored_with_the_columns_as_corrected(cast):
    wizard = Wizard(cast.lead, "import/documents/", "Our corpus\nnr;body;before\n1;<b>One</b>;Zero\n")
    assert "1 new document" in wizard.response.text
    assert "&lt;b&gt;One" in wizard.response.text
    assert not cast.project.documents.exists()
    wizard.confirm(role_2="context")
    assert list(cast.project.documents.values_list("key", "text")) == [("1", "<b>One</b>")]
    assert context_fields(cast.project) == ["before"]


def test_a_file_in_another_encoding_gets_the_choice(cast):
    wizard = Wizard(cast.lead, "import/documents/", "id,text\n1,Grüße\n".encode("cp1252"))
    assert "Choose the encoding" in wizard.response.text
    assert 'name="confirm"' not in wizard.response.text
    assert "Grüße" in wizard.change(encoding="cp1252")


def test_a_text_file_can_be_cut_into_passages(cast):
    wizard = Wizard(cast.lead, "import/documents/", "One.\nTwo.\n\nThree.\n", "novel.txt")
    assert "2 new documents" in wizard.change(passages="paragraphs")
    assert "3 new documents" in wizard.change(passages="lines")
    wizard.confirm()
    assert cast.project.documents.get(key="novel-2").text == "Two."


def test_pasted_lines_and_cells_become_documents_once(cast):
    for pasted in ("One, two.\r\n\r\nThree.", "Four.", "Four.", "id\ttext\r\n007\tFive.\r\n"):
        wizard = Wizard(cast.lead, "import/documents/", pasted=pasted)
        if 'name="confirm"' in wizard.response.text:
            wizard.confirm()
    texts = dict(cast.project.documents.order_by("pk").values_list("key", "text"))
    assert (list(texts.values()), texts["007"]) == (["One, two.", "Three.", "Four.", "Five."], "Five.")
    assert "Paste at least one text" in cast.lead.submit("import/documents/", pasted=" \r\n")


@pytest.mark.parametrize(
    "pasted",
    [
        'Post\tAuthor\r\nGood, really\tana\r\n"Two\nlines here"\tben\r\n',
        'Text\r\nGood, really\r\n"Two\nlines here"\r\n',
    ],
)
def test_pasted_cells_are_a_table_under_any_header_and_in_a_single_column(cast, pasted):
    Wizard(cast.lead, "import/documents/", pasted=pasted).confirm()
    assert [d.text for d in cast.project.documents.order_by("pk")] == ["Good, really", "Two\nlines here"]


def test_a_pasted_cell_with_a_line_break_stays_whole(cast):
    wizard = Wizard(cast.lead, "import/documents/", pasted='Post\r\nGood\r\n"Two\nmore lines"\r\n')
    wizard.decide("Row 1")
    wizard.confirm()
    assert [d.text for d in cast.project.documents.order_by("pk")] == ["Good", "Two\nmore lines"]


def test_short_texts_without_a_header_lose_no_row(cast):
    wizard = Wizard(cast.lead, "import/documents/", "1,Too loud\n2,So kind\n")
    assert "2 new documents" in wizard.change(header_row="0")
    wizard.confirm(role_0="id")
    assert dict(cast.project.documents.values_list("key", "text")) == {"1": "Too loud", "2": "So kind"}


def test_values_are_matched_to_categories_and_annotators_named(cast):
    wizard = Wizard(cast.lead, "import/labels/", WIDE)
    [card] = wizard.response.context["form"].cards
    fields = {row.seen.value: row.meaning for row in card.rows}
    assert fields["x"].value() == "missing"
    assert "is not one of the categories" in wizard.response.text
    meanings = {fields[value].name: f"is:{key}" for value, key in [("1", "pos"), ("-1", "neg"), ("0", "neu")]}
    assert "5 labels" in wizard.change(**meanings)
    wizard.confirm(annotator_3="Ana", name="Pilot")
    assert answers(cast.project)[:3] == [("1", "ana", "pos"), ("2", "ana", "neg"), ("2", "r2", "neg")]
    assert cast.project.rounds.get().name == "Pilot"


def test_giving_a_column_a_role_takes_it_from_the_one_that_had_it(cast):
    wizard = Wizard(cast.lead, "import/labels/", "id,text,second,annotator,label\n1,One,neg,kim,pos\n")
    wizard.confirm(role_2="answer:tone")
    assert answers(cast.project) == [("1", "kim", "neg")]


def test_the_layout_can_be_switched(cast):
    wizard = Wizard(cast.lead, "import/labels/", "id,text,judge,jury\n1,One,pos,neg\n")
    wizard.change(layout="wide")
    wizard.confirm()
    assert answers(cast.project) == [("1", "judge", "pos"), ("1", "jury", "neg")]


def test_confirming_twice_imports_once(cast):
    wizard = Wizard(cast.lead, "import/labels/", "id,text,annotator,label\n1,One,kim,pos\n")
    preview = wizard.url
    wizard.confirm()
    cast.lead.submit(preview, confirm="", layout="long")
    assert cast.project.rounds.count() == 1


def test_a_long_file_is_checked_in_part_unless_asked(cast, monkeypatch):
    monkeypatch.setattr(previews, "ROWS_CHECKED", 2)
    wizard = Wizard(cast.lead, "import/documents/", "id,text\n1,a\n2,b\n1,c\n")
    assert "Check all rows first" in wizard.response.text
    assert "has another text in row 2" in wizard.change(whole="")


def test_a_new_project_gets_its_question_from_the_file(cast):
    wizard = Wizard(cast.outsider, "/new-project/from-labels/", WIDE, "my_pilot.csv")
    assert "Give the project a name" in wizard.confirm(name="")
    wizard.change(name="Pilot", type_0="ordinal")
    places = {row.seen.value: row.place for row in wizard.response.context["form"].cards[0].rows}
    wizard.confirm(prompt_0="How warm?", **{places["1"].name: 1})
    project = Project.objects.get(name="Pilot")
    question = project.revisions.get().question()
    assert (question.type, question.prompt) == ("ordinal", "How warm?")
    assert [category.key for category in question.categories] == ["1", "-1", "0"]
    assert (len(answers(project)), wizard.url) == (5, f"/projects/{project.slug}/rounds/1/agreement/")


def test_a_new_project_can_do_without_texts(cast):
    Wizard(
        cast.outsider, "/new-project/from-labels/", "item,coder,code\na,1,yes\na,2,no\n", "bare.csv"
    ).confirm()
    assert answers(Project.objects.get(name="bare")) == [("a", "1", "yes"), ("a", "2", "no")]


@pytest.mark.parametrize("path", ["import/labels/", "/new-project/from-labels/"])
def test_an_import_that_crashes_at_its_end_has_changed_nothing_and_can_be_tried_again(
    cast, monkeypatch, path
):
    def rows():
        return [list(model._base_manager.values()) for model in (Project, Member, Document, Round, Label)]

    cast.add_labels({"d": {"earlier": "pos"}})
    before = rows()
    wizard = Wizard(
        cast.lead, path, "id,text,annotator,label\n1,One,kim,pos\n1,One,earlier,neg\n", "late.csv"
    )
    with monkeypatch.context() as patch:
        patch.setattr(tasks, "publish_round", lambda *_: 1 / 0)
        assert "Nothing was changed" in wizard.confirm()
    assert rows() == before
    retry(Job.objects.get(state="failed"))
    assert Label.objects.filter(annotator__name="kim").get().round.project.slug in ("study", "late")


def test_a_refused_file_makes_no_project(cast):
    wizard = Wizard(cast.outsider, "/new-project/from-labels/", "id,text,coder,code\n1,a,A,yes\n1,a,A,no\n")
    assert "differently in row 2 and row 3" in wizard.confirm()
    assert Project.objects.get() == cast.project


@pytest.mark.parametrize("path", ["import/documents/", "import/labels/"])
def test_the_pages_are_the_leads_and_a_preview_its_uploaders(cast, path):
    cast.expert.page(path, expect=403)
    cast.join("lou", "lead").page(Wizard(cast.lead, path, WIDE).url, expect=404)


def test_a_workbook_with_a_title_gets_to_its_agreement_in_a_browser(visit):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        for y, line in enumerate(["Ratings, May", "", *WIDE.splitlines()]):
            sheet.write_row(y, 0, line.split(",") if y > 1 else [line])
    page = visit(Person("lea"), "/new-project/from-labels/")
    file = {"name": "Pilot.xlsx", "mimeType": "application/octet-stream", "buffer": content.getvalue()}
    page.get_by_label("Drop files here").set_input_files(file)
    expect(page.get_by_text("5 labels")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("What final holds").select_option(label="Answers")
    expect(page.get_by_text("7 labels")).to_be_visible()
    expect(page.get_by_label("What final holds")).to_be_visible()
    page.get_by_role("button", name="Create the project").click()
    page.wait_for_url("**/rounds/1/agreement/")
    assert Label.objects.count() == 7
