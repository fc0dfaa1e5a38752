"""Label Studio keeps a control's old name in the annotations that were made before it was renamed."""

import json

import pytest

from tests.wizard import Wizard

ANNA = {"start": 0, "end": 4, "labels": ["PER"]}
YES = {"choices": ["yes"]}


def export(*annotations):
    results = ([{"from_name": name, "value": value} for name, value in each.items()] for each in annotations)
    made = [{"completed_by": number, "result": result} for number, result in enumerate(results)]
    return json.dumps([{"data": {"id": "1", "text": "Anna sings"}, "annotations": made}])


@pytest.mark.parametrize(("new", "old"), [("q", "names"), ("label", "names")])
def test_spans_under_an_old_name_are_not_read_as_none(files, new, old):
    content = export({new: ANNA}, {old: ANNA})
    assert files.asked(files.marked, content, name="a.json") == ("renamed", [{old: new}, {}])
    read = files.marked(content, name="a.json", renamed={old: new})
    assert [spans for _, _, spans in read] == [[("Anna", "PER")]] * 2


@pytest.mark.parametrize("names", [("q", "Q"), ("q", " q "), ("é", "e\u0301")])
def test_two_spellings_of_a_name_are_one_control(files, names):
    read = files.marked(export(*({name: ANNA} for name in names)), name="a.json")
    assert [spans for _, _, spans in read] == [[("Anna", "PER")]] * 2


def test_two_controls_may_be_two_things(files):
    assert len(files.answers(export({"q": YES, "other": YES}), name="a.json")) == 1
    assert len(files.answers(export({"q": YES}, {"other": YES}), name="a.json", renamed={})) == 1


def test_two_answers_to_one_question_are_refused(files):
    content = export({"q": YES, "old": {"choices": ["no"]}})
    assert files.problems(files.labels, content, name="a.json", renamed={"old": "q"})


def test_the_page_asks(make_cast):
    cast = make_cast([{"key": "q", "type": "single_label", "categories": ["yes", "no"]}])
    wizard = Wizard(cast.lead, "import/labels/", export({"q": YES}, {"old": YES}), "a.json")
    wizard.decide("Yes: read")
    wizard.confirm()
    assert [row["q"] for row in cast.lead.rows("rounds/1/labels.jsonl")] == ["yes", "yes"]
