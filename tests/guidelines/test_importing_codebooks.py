import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.files.writers import FORMATS
from annotation.guidelines.codebooks import importing
from annotation.question_types import parse_questions
from tests.cast import ALL_TYPES, CODEBOOK, TONE, Cast, Person

AS_KEPT = """Codebook, second pilot,,,,,,
Section,Variable,Question Text,Type,Ask If,Category,Parent,Description,Coder notes
Screening,relevant,Is it relevant?,Yes/No,,,,,ask Sam
Content,topic,Main topic,Single choice,relevant = yes,Nature,,Not made by people,
,,,,,Flood,nature,Too much water,
,,,,,Fire,Nature,,
,,,,,"Crime, petty",,,
,harm,How bad?,Likert,"if Topic is Flood or fire",Low,,,
,,,,,High,,,
,why,Why?,Open-ended,harm != low,,,,
"""
AWKWARD = {
    "key": "Odd-1",
    "type": "multi_label",
    "prompt": "=Which, if any?",
    "section": "Odds",
    "optional": True,
    "categories": [
        {"key": "007", "name": "Total", "definition": 'One\n\n- "two"', "examples": [{"text": "a\nb"}]},
        {"key": "a|b or c", "name": "Other", "parent": "007", "examples": [{"text": "- x"}, {"text": "y"}]},
        {"key": "1.0", "name": "007"},
        {"key": "None", "name": "Other", "parent": "1.0"},
        "-1",
        "a",
        "A",
    ],
}
AFTER_IT = {
    "key": "then",
    "type": "text",
    "ask_if": {"question": "Odd-1", "any_of": ["a|b or c", "1.0", "A"]},
}


def read(text, expect=None):
    return Person("nina").post("/api/v1/codebooks/", expect, text=text)


def tree(question):
    return [(category["key"], category["parent"]) for category in question["categories"]]


def problems(refusal):
    return [(error["row"], error["message"]) for error in refusal["errors"]]


def publish(cast, text, **fields):
    imported = cast.lead.post("draft/import/", text=text, **fields)
    return imported, cast.lead.post("draft/publish/", summary="Imported.")["questions"]


@pytest.mark.django_db
def test_a_codebook_as_people_keep_it_starts_a_project():
    nina = Person("nina", "news")
    codebook = nina.upload("/api/v1/codebooks/", AS_KEPT)
    nina.post("/api/v1/projects/", name="News", questions=codebook["questions"])
    questions = nina.get("revisions/1/")["questions"]
    assert [(q["key"], q["type"], q["section"], q["ask_if"]) for q in questions] == [
        ("relevant", "single_label", "Screening", None),
        ("topic", "single_label", "Content", {"question": "relevant", "any_of": ["Yes"]}),
        ("harm", "ordinal", "Content", {"question": "topic", "any_of": ["Flood", "Fire"]}),
        ("why", "text", "Content", {"question": "harm", "any_of": ["High"]}),
    ]
    assert tree(questions[1]) == [
        ("Nature", None),
        ("Flood", "Nature"),
        ("Fire", "Nature"),
        ("Crime, petty", None),
    ]
    assert questions[1]["categories"][1]["definition"] == "Too much water"
    assert "Columns that were left out: “Coder notes”." in codebook["notes"]


@pytest.mark.django_db
@pytest.mark.parametrize(
    "table",
    [
        "Level 1\tLevel 2\nNature\tFlood\n\tFire\nCrime",
        "question,LEVEL_1,level_2\nQ,Nature,\n,,Flood\n,,Fire\n,Crime,",
        "Question;Category;Sub-category\nQ;Nature;Flood\nQ;Nature;Fire\nQ;Crime;",
        "Theme,Code\nNature,Flood\nNature,Fire\nCrime,",
        "Category,Code\nNature,Flood\n,Fire\nCrime,",
        "label,group\nFlood,Nature\nFire,Nature\nCrime,",
    ],
)
def test_a_tree_is_read_from_parents_or_levels(table):
    (question,) = read(table)["questions"]
    assert tree(question) == [("Nature", None), ("Flood", "Nature"), ("Fire", "Nature"), ("Crime", None)]


@pytest.mark.django_db
@pytest.mark.parametrize(
    "table",
    [
        "Variable,Value,Value label\nrude,1,Yes\n,0,No",
        "variable,values\nrude,1 = Yes; 0 = No",
        'variable,values\nrude,"1: Yes\n0: No"',
        "variable,label,values\nrude,Is it rude?,1=Yes | 0=No",
        "variable,label,value,value label\nrude,Is it rude?,1,Yes\n,,0,No",
        "variable,code,name,parent\nrude,1.0,Yes,NA\nNA,0.0,No,NA",
        "variable,code,name\nrude,,\n,1,Yes\n,0,No",
    ],
)
def test_codes_become_keys(table):
    (question,) = read(table)["questions"]
    assert (question["key"], [(c["key"], c["name"]) for c in question["categories"]]) == (
        "rude",
        [("1", "Yes"), ("0", "No")],
    )


@pytest.mark.django_db
@pytest.mark.parametrize(
    "condition",
    [
        "Is it so? = Yes | No, never",
        "is_it_so: yes|no, never",
        '${is_it_so} in ["Yes", "No, never"]',
        "Is it so <> maybe",
        "Is it so ~= maybe",
    ],
)
def test_conditions_are_read_as_people_write_them(condition):
    table = f"question\tcategory\tcondition\nIs it so?\tYes\n\tNo, never\n\tMaybe\nWhy?\t\t{condition}"
    assert read(table)["questions"][1]["ask_if"] == {"question": "is_it_so", "any_of": ["Yes", "No, never"]}


@pytest.mark.django_db
def test_all_problems_come_at_once_with_their_rows():
    table = """question,type,ask if,category,parent,max
A,single,,yes,,
,,,no,,
,,,yes,,
B,date,,,,
C,scale,A = perhaps,low,,
D,multi,E = x,top,,
,,,x,top,
,,,y,tpo,
E,number,A = yes and D = x,,,many
"""
    assert problems(read(table, 400)) == [
        (4, "The category “yes” is in row 2 too."),
        (
            5,
            "The type “date” is none of these: one category, "
            "several categories, scale, number, spans, relations, preference, free text.",
        ),
        (6, "In the condition, “A” has no category “perhaps”."),
        (6, "“C”: It needs at least 2 categories."),
        (7, "The condition names “E”, which is no earlier question."),
        (9, "The parent “tpo” is no other category of this question."),
        (10, "Under “max” there must be a number, not “many”."),
        (10, "A condition can name only one question, and any of its answers."),
    ]


@pytest.mark.django_db
def test_a_number_without_a_highest_value_is_pointed_out():
    notes = read("question,type,max\nSample size,number,\nShare,number,100\nWhy?,text,\n")["notes"]
    assert notes == ["These have no “max”, so they take no number above 100: “Sample size”."]


@pytest.mark.long
@pytest.mark.parametrize("suffix", FORMATS)
def test_a_downloaded_codebook_imports_unchanged(make_cast, suffix):
    cast = make_cast([*CODEBOOK, AWKWARD, AFTER_IT, *ALL_TYPES])
    file, name = cast.ana.download(f"revisions/1/codebook.{suffix}"), f"codebook.{suffix}"
    before = cast.lead.get("draft/")
    imported = cast.lead.upload("draft/import/", file, name)
    assert (cast.lead.get("draft/"), imported["dropped"], imported["notes"]) == (before, [], [])
    anew = cast.outsider.upload("/api/v1/codebooks/", file, name)["questions"]
    assert parse_questions(anew) == tuple(cast.project.revisions.get().questions.values())


def test_importing_again_keeps_keys_and_what_the_table_has_no_column_for(make_cast):
    glad = {"key": "1", "name": "Glad", "definition": "Warm.", "merges": ["9"]}
    categories = [glad, {"key": "2", "name": "Sad"}, {"key": "3", "name": "Odd"}]
    cast = make_cast([{"key": "tone", "type": "ordinal", "prompt": "Its tone?", "categories": categories}])
    table = "variable,question,code,label\nQ1,its tone?,1,Neutral\n,,2,glad\n,,4,Sad"
    preview = cast.lead.post("draft/import/", text=table, preview=True)
    assert preview["dropped"] == ["Its tone?: Odd"]
    assert cast.lead.get("draft/")["questions"][0]["prompt"] == "Its tone?"

    _, (tone,) = publish(cast, table)
    assert (tone["key"], tone["type"]) == ("tone", "ordinal")
    assert [(c["key"], c["name"]) for c in tone["categories"]] == [
        ("1_2", "Neutral"),
        ("1", "glad"),
        ("2", "Sad"),
    ]
    assert (tone["categories"][1]["definition"], tone["categories"][1]["merges"]) == ("Warm.", ["9"])

    _, (tone,) = publish(cast, "code,label\n1,Happy\n2,Sad\n,Odd")
    assert [(c["key"], c["name"]) for c in tone["categories"]] == [("1", "Happy"), ("2", "Sad"), ("3", "Odd")]


def test_a_comma_is_part_of_a_name_where_each_category_has_a_row(db):
    (question,) = read("question;options\nQ;Crime, petty\n;War")["questions"]
    assert tree(question) == [("Crime, petty", None), ("War", None)]


@pytest.mark.parametrize("operator", [">=", "<=", ">", "≥"])
def test_a_condition_that_orders_answers_is_not_read_as_an_equality(db, operator):
    table = f"question,type,category,condition\nA,scale,1,\n,,2,\n,,3,\nWhy?,text,,A {operator} 2"
    ((row, message),) = problems(read(table, 400))
    assert (row, f"can’t have “{operator}”" in message) == (5, True)


def test_a_condition_beside_a_later_category_is_refused(db):
    refusal = read("question,category,condition\nA,yes,\n,no,\nB,x,\n,y,A = yes", 400)
    assert [(error["row"], error["code"]) for error in refusal["errors"]] == [(5, "no_question")]


def test_a_table_adds_follow_ups_to_the_questions_that_are_kept(cast):
    _, (tone, why) = publish(cast, "question,type,ask if\nWhy?,text,tone = neg", keep_others=True)
    assert (tone["key"], why["ask_if"]) == ("tone", {"question": "tone", "any_of": ["neg"]})


def test_a_published_question_keeps_its_type(cast):
    (problem,) = problems(cast.lead.post("draft/import/", 400, text="question,type,category\ntone,multi,pos"))
    assert problem[0] == 2
    assert "can't change its type" in problem[1]


def test_a_codebook_has_a_size_limit(cast, monkeypatch):
    monkeypatch.setattr(importing, "MAX_BYTES", 10)
    cast.lead.upload("draft/import/", AS_KEPT, expect=413)


def test_a_copied_guideline_has_no_ids_from_there_and_nothing_that_is_sealed_here(cast):
    texts = {"a": "Sealed here, in full.", "b": "Open here.", "c": "Only there."}
    examples = [{"text": text[:6], "document": key} for key, text in texts.items()]
    there = Cast(
        [TONE | {"categories": [{"key": "pos", "examples": examples, "merges": ["neu"]}, "neg"]}], "there"
    )
    there.add_documents(texts)
    cast.add_documents({"x": texts["a"].upper(), "y": texts["b"], "c": "Another text."})
    cast.project.documents.filter(key="x").update(sealed=True)

    copied = cast.lead.post("draft/import/", project="there")

    pos = cast.lead.post("draft/publish/", summary="Copied.")["questions"][0]["categories"][0]
    assert pos["examples"] == [{"text": "Open h", "document": "y"}, {"text": "Only t", "document": None}]
    assert pos["merges"] == []
    assert "sealed test part here: 1." in copied["notes"][0]


def test_only_a_member_copies_a_guideline(cast):
    assert cast.ana.post("/api/v1/codebooks/", project="study")["guideline"] == "# Rules"
    cast.ana.post("/api/v1/codebooks/", 400, project="study", revision=2)
    refusal = cast.outsider.post("/api/v1/codebooks/", 400, project="study")
    assert "You are in no project" in refusal["detail"]
    page = cast.outsider.submit("/new-project/codebook/", project="study", questions="[]")
    assert "You are in no project" in page


def test_the_preview_asks_for_an_encoding(cast):
    def preview(**options):
        file = SimpleUploadedFile("codes.csv", "category\nCafé\nBar".encode("cp1252"))
        return cast.lead.submit("guideline/import/", file=file, questions="[]", options=json.dumps(options))

    assert "Which encoding is it in?" in preview()
    assert "Café</span>" in preview(encoding="cp1252")


@pytest.mark.django_db
def test_a_number_with_two_readings_is_decided_by_the_others_or_asked_about():
    table = "question\tmin\tmax\nDamage\t{}\t12,000\n"
    assert read(table.format("0.5"))["questions"][0]["max"] == 12_000
    assert read(table.format("0,5"))["questions"][0]["max"] == 12
    [error] = read(table.format("0"), 400)["errors"]
    assert (error["row"], error["choice"]["option"]) == (2, "decimal")
    answered = Person("omar").post("/api/v1/codebooks/", text=table.format("0"), options='{"decimal": "."}')
    assert answered["questions"][0]["max"] == 12_000


def test_a_step_with_three_decimals_is_copied_from_another_project(make_cast):
    cast = make_cast([{"key": "size", "type": "numeric", "step": 1.125}])
    assert cast.lead.post("/api/v1/codebooks/", project=cast.project.slug)["questions"][0]["step"] == 1.125


def test_a_row_of_totals_is_asked_about_and_is_no_question(db):
    nina, table = Person("nina"), "question,type,max\nAge,number,99\nTotal,,99\n"
    [error] = nina.upload("/api/v1/codebooks/", table, expect=400)["errors"]
    assert error["choice"]["option"] == "totals"
    codebook = nina.upload("/api/v1/codebooks/", table, options={"totals": True})
    assert [question["prompt"] for question in codebook["questions"]] == ["Age"]
