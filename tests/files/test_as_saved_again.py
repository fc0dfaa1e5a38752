"""Files that went through a spreadsheet, pandas, NumPy or another system on their way here."""

import json
import unicodedata

import pytest

from annotation.files.options import Options
from annotation.files.values import read_predictions
from annotation.question_types import parse_question

COMPOSED = "Zürich, 서울 and Anna"
DECOMPOSED = unicodedata.normalize("NFD", COMPOSED)


@pytest.mark.parametrize("ids", [{}, {"id": "d1"}])
def test_a_text_with_decomposed_accents_is_the_stored_document(files, ids):
    files.stored = {"d1": COMPOSED}
    content = files.lines(ids | {"text": DECOMPOSED, "annotator": "ana", "q": "yes"})
    assert files.answers(content, name="a.jsonl") == [("d1", "ana", "yes")]


def test_annotators_whose_texts_differ_in_composition_share_a_document(files):
    read = files.labels(f'text,annotator,q\n"{COMPOSED}",ana,yes\n"{DECOMPOSED}",ben,no\n')
    assert [document.text for document in read.documents] == [COMPOSED]


@pytest.mark.parametrize(("stored", "given"), [(COMPOSED, DECOMPOSED), (DECOMPOSED, COMPOSED)])
def test_spans_are_moved_between_compositions_if_they_have_their_text(files, stored, given):
    files.stored = {"d1": stored}
    words = given.replace(",", "").split()
    bare = [{"start": given.index(w), "end": given.index(w) + len(w), "category": "LOC"} for w in words]
    quoted = [span | {"text": word} for span, word in zip(bare, words, strict=True)]
    row = {"text": given, "annotator": "ana"}
    [(_, _, spans)] = files.marked(files.lines(row | {"q": quoted}))
    assert [text for text, _ in spans] == stored.replace(",", "").split()
    if stored == COMPOSED:
        assert files.marked(files.lines(row | {"q": bare}))[0][2] == spans
    else:
        assert "that moves the spans" in files.problems(files.marked, files.lines(row | {"q": bare}))[0]


@pytest.mark.parametrize("stored", [{}, {"d1": COMPOSED}])
def test_offsets_from_before_a_text_was_decomposed_are_asked_about(files, stored):
    files.stored = stored
    spans = [[0, 6, "LOC"], [8, 10, "LOC"], [15, 19, "PER"]]
    content = files.lines({"text": DECOMPOSED, "annotator": "ana", "q": spans})
    assert files.asked(files.marked, content) == ("offsets", ["code_points", "composed"])
    [(_, _, read)] = files.marked(content, offsets="composed")
    assert [unicodedata.normalize("NFC", text) for text, _ in read] == ["Zürich", "서울", "Anna"]


def test_a_span_that_would_end_before_its_accent_is_asked_about(files):
    content = files.lines({"text": "Cafe\u0301 time", "annotator": "ana", "q": [[0, 4, "LOC"]]})
    assert files.asked(files.marked, content)[0] == "offsets"
    assert files.marked(content.replace("[0, 4,", "[0, 5,"))[0][2] == [("Cafe\u0301", "LOC")]


def test_doccanos_offsets_stay_utf16_on_a_decomposed_text(files):
    files.stored = {"d1": "🙂 Zürich now"}
    content = files.lines({"id": 1, "text": "🙂 Zu\u0308rich now", "label": [[3, 9, "LOC"]], "Comments": []})
    assert files.asked(files.marked, content) == ("offsets", ["utf16", "utf16_composed"])
    assert files.marked(content, offsets="utf16_composed")[0][2] == [("Zürich", "LOC")]


def test_numpys_exponents_are_whole_categories(files):
    files.stored = {"a": "A", "b": "B"}
    question = files.question("single_label", "0", "-12", "1e1")
    content = "id,annotator,q\na,ana,0.000000000000000000e+00\nb,ana,-1.2E+01\nb,ben,1e1\n"
    assert [answer for _, _, answer in files.answers(content, question)] == ["0", "-12", "1e1"]
    assert "not one of" in files.problems(files.labels, "id,annotator,q\na,ana,1.5e+00\n", question)[0]


def test_pythons_infinity_is_text_and_no_answer(files):
    row = json.dumps({"text": "Infinity", "annotator": "ana", "q": float("inf"), "log": float("-inf")})
    for content in (f"{row}\n{row}\n", f"[{row}]"):
        assert files.rows(content, "a.json")[1] == ["Infinity", "ana", "inf", "-inf"]
    problems = files.problems(files.labels, row, files.question("numeric"), name="a.json")
    assert problems == ["Row 1: “inf” is not a number."]


def test_a_comment_above_a_json_list_is_named_as_the_fault(files):
    content = "// Exported\n" + json.dumps([{"text": "A", "annotator": "ana", "q": ["yes"]}], indent=1)
    assert files.problems(files.labels, content, name="a.json") == [
        "Line 1: This is not valid JSON (invalid character)."
    ]


@pytest.mark.parametrize("id_", [7.0, "7"])
def test_doccanos_ids_are_its_own_however_they_are_written(files, id_):
    files.stored = {"d1": "Text"}
    content = files.lines({"id": id_, "text": "Text", "label": ["yes"], "Comments": []})
    assert files.answers(content, name="ana.jsonl") == [("d1", "ana", "yes")]


@pytest.mark.parametrize("header", ["Score Not Spam,Score Spam", "score not_spam,SCORE_spam"])
def test_the_columns_of_scores_may_be_named_in_words(files, header):
    files.stored = {"a": "A"}
    question = parse_question(files.question("single_label", "not_spam", "spam"))
    table = files.table(f"id,label,{header},Score type\na,spam,0.25,0.75,softmax\n")
    [prediction] = read_predictions(table, Options(), question, files.lookup).predictions
    assert prediction.scores == {"not_spam": 0.25, "spam": 0.75}


def test_a_row_per_annotator_may_end_in_a_separator(files):
    files.stored = {"d1": "A", "d2": "B"}
    assert files.answers("annotator,d1,d2,\nana,yes,no,\n") == [("d1", "ana", "yes"), ("d2", "ana", "no")]
    assert "“Column D”" in files.problems(files.labels, "annotator,d1,d2,\nana,yes,no,yes\n")[0]


def test_a_row_per_annotator_needs_their_names(files):
    files.stored = {"d1": "A", "d2": "B", "d3": "C"}
    assert "no column “annotator”" in files.problems(files.labels, "d1,d2,d3\nyes,no,no\nno,no,yes\n")[0]
    assert "annotator is empty" in files.problems(files.labels, "annotator,d1,d2\n,yes,no\n,no,no\n")[0]


def test_a_gap_among_the_columns_of_categories_is_noted(files):
    files.stored = {"a": "A", "b": "B"}
    question = files.question("multi_label", "war", "art")
    read = files.labels("id,annotator,war,art\na,ana,1,0\nb,ana,,1\n", question)
    assert read.notes == ["Rows in which a category’s cell has no 1 or 0, and was read as 0: 1 (in row 3)."]


def test_a_gap_in_the_first_row_doesnt_hide_the_tool(files):
    rows = (
        {"id": 1, "label": ["yes"], "Comments": []},
        {"id": 2, "text": "B", "label": ["no"], "Comments": []},
    )
    assert files.asked(files.labels, files.lines(*rows), name="ana.jsonl") == ("skip_empty", [True])
    assert files.answers(files.lines(*rows), name="ana.jsonl", skip_empty=True) == [("2", "ana", "no")]


def test_metadata_goes_to_the_field_that_the_project_has_in_another_case(files):
    files.stored, files.metadata = {"1": "One"}, {"1": {"year": "1890"}}
    assert files.asked(files.documents, "ID,YEAR\n1,1891\n")[0] == "metadata"
    read = files.documents("id,text,YEAR\n2,Two,1900\n", context=["YEAR"])
    assert ([document.metadata for document in read.documents], read.context) == (
        [{"year": "1900"}],
        ["year"],
    )


def test_sharegpts_roles_match_in_any_case(files):
    content = files.lines(
        {"conversations": [{"from": "Human", "value": "Hi"}, {"from": "GPT", "value": "Yes?"}]}
    )
    assert [d.text for d in files.documents(content, "a.jsonl").documents] == ["user: Hi\n\nassistant: Yes?"]
