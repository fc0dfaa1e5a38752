import pytest

from annotation.files.options import Options
from annotation.files.proposal import propose_document_columns, propose_label_columns
from annotation.files.sampled_columns import sample
from annotation.files.survey import Design, count_values, design_questions, with_missing
from annotation.question_types import parse_question, parse_questions, propose_question
from tests.cast import TONE

PROSE = "Something that a person might well have said"
NOTES = {"key": "notes", "type": "text", "prompt": "Any remarks?"}


def propose(files, content, questions=()):
    table = files.table(content)
    options = propose_label_columns(table, Options(), questions)
    counts = count_values(table, options)
    options = with_missing(options, counts, questions)
    return options, design_questions(counts, options, {}, table)[0]


def test_numbered_columns_are_annotators_and_their_verdict_is_not(files):
    content = f"post_id,said,party,r1,r2,majority\n1,{PROSE},Red,1,x,1\n2,{PROSE}!,Blue,-1,0,0\n"
    options, [question] = propose(files, content)
    assert (options.id, options.text, options.missing_for("label")) == ("post_id", "said", ["x"])
    assert options.annotators == {"r1": {"label": "r1"}, "r2": {"label": "r2"}}
    assert (question.type, [c.key for c in question.categories]) == ("single_label", ["-1", "0", "1"])


def test_columns_with_the_same_answers_are_annotators(files):
    options, _ = propose(files, "text,genre,Ana,Katie\na,crime,yes,no\nb,western,NA,yes\n")
    assert (list(options.annotators), options.missing_for("label")) == (["Ana", "Katie"], [])


@pytest.mark.parametrize(
    "header", ["ana_tone,ana_topic,ben_tone,ben_topic", "tone ana,topic ana,tone ben,topic ben"]
)
def test_a_grid_of_annotators_and_questions(files, header):
    options, questions = propose(files, f"text,{header}\na,pos,war,pos,war\nb,neg,art,pos,art\n")
    assert (list(options.annotators), [q.key for q in questions]) == (["ana", "ben"], ["tone", "topic"])


def test_answers_are_the_columns_that_differ_between_annotators(files):
    options, _ = propose(files, "id,text,worker,year,Valence,Arousal\n1,a,w1,1900,1,2\n1,a,w2,1900,3,1\n")
    assert (options.annotator, options.answers) == ("worker", {"valence": "Valence", "arousal": "Arousal"})


@pytest.mark.parametrize("header", ["annotator,tone,notes", "annotator,tone,Any remarks?"])
def test_the_answers_to_a_free_text_are_not_taken_for_the_documents(files, header):
    questions = parse_questions([TONE, NOTES])
    options, _ = propose(files, f"id,{header}\n1,ana,pos,{PROSE}\n1,ben,neg,\n", questions)
    assert (options.text, list(options.answers)) == ("", ["tone", "notes"])


def test_nor_are_they_with_a_column_for_each_annotator(files):
    content = f"id,ana:tone,ana:notes,ben:tone,ben:notes\n1,pos,{PROSE},neg,\n"
    options, _ = propose(files, content, parse_questions([TONE, NOTES]))
    assert (options.text, options.annotators["ana"]) == ("", {"tone": "ana:tone", "notes": "ana:notes"})


def test_abstracts_from_pubmed_keep_their_ids(files):
    table = files.table(f"PMID,Title,Abstract\n31,A trial,{PROSE}\n")
    options = propose_document_columns(table, sample(table), Options())
    assert (options.id, options.text) == ("PMID", "Abstract")


def test_a_mark_that_is_a_category_is_not_proposed_as_missing(files):
    question = parse_question({"key": "q", "type": "single_label", "categories": ["NA", "EU"]})
    options, _ = propose(files, "id,text,coder,response\n1,a,c1,NA\n1,a,c2,?\n", [question])
    assert (options.answers, options.missing_for("q")) == ({"q": "response"}, ["?"])


def test_the_only_column_of_documents_is_their_text(files):
    table = files.table("Post\nGood\nBad\n", for_answers=False, header_row=1)
    assert propose_document_columns(table, sample(table), Options()).text == "Post"


def test_a_design_orders_and_merges_the_categories(files):
    table = files.table("text,annotator,label\na,A,low\nb,A,high\nc,A,hi\nd,A,mid\ne,A,dunno\n")
    options = Options(answers={"q": "label"}, categories={"q": {"hi": "high", "dunno": None}})
    design = Design("ordinal", "How much?", ["low", "mid", "high"])
    [question], _ = design_questions(count_values(table, options), options, {"q": design}, table)
    assert (question.type, question.prompt) == ("ordinal", "How much?")
    assert [category.key for category in question.categories] == ["low", "mid", "high"]


@pytest.mark.parametrize(
    ("column", "cells", "kind", "keys"),
    [
        ("label", ["3", "1", "2.0"], "single_label", ["1", "2", "3"]),
        ("label", ["yes"], "single_label", ["yes", "other"]),
        ("label", ["a,b", "c"], "single_label", ["a,b", "c"]),
        ("label", ["a; b", "b"], "multi_label", ["a", "b"]),
        ("label", ["['x', 'y']", "[]"], "multi_label", ["x", "y"]),
        ("rating", ["1", "2", "5"], "ordinal", ["1", "2", "3", "4", "5"]),
        ("label", ["0,5", "2", "about 3"], "numeric", []),
        ("label", ['[[0, 1, "PER"]]', "[]"], "spans", ["PER"]),
    ],
)
def test_the_type_follows_the_values(column, cells, kind, keys):
    question = propose_question(column, cells)
    assert (question.type, [category.key for category in question.categories]) == (kind, keys)
