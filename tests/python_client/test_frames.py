"""DataFrames keep their types on the way in and out."""

import time
from io import BytesIO, StringIO

import numpy as np
import pandas as pd
import pytest

from goldsmith_client import Estimate, Invalid, prediction_frame
from tests.python_client.adapters import project_of

pytestmark = pytest.mark.usefixtures("adapter")

IDS = ["007", "7", "9007199254740993", "2024-05-01"]
TEXT = "🙂 Anna lives in Oslo"
ANNA, OSLO = {"start": 2, "end": 6, "category": "NA"}, {"start": 16, "end": 20, "category": "1"}
KEYS = ["NA", "None", "1"]
QUESTIONS = [
    {"key": "kind", "type": "single_label", "categories": KEYS},
    {"key": "tags", "type": "multi_label", "categories": [*KEYS, "a,b"]},
    {"key": "heat", "type": "numeric", "min": 0, "max": 10},
    {"key": "names", "type": "spans", "categories": KEYS},
    {"key": "links", "type": "relations", "over": "names", "categories": ["in"]},
]
ANSWERS = {
    "kind": ["NA", "None", "1", None],
    "tags": [["NA", "a,b"], [], None, ["1"]],
    "heat": [0.1, None, 0, 10],
    "names": [[ANNA, OSLO], [], None, [ANNA]],
    "links": [[{"head": ANNA, "tail": OSLO, "category": "in"}], [], None, []],
}


def cells(column):
    return [None if cell is pd.NA or cell != cell else cell for cell in column]


@pytest.fixture
def project(make_cast):
    project = project_of(make_cast(QUESTIONS).lead)
    project.import_documents(pd.Series([f"{TEXT} {n}" for n in range(4)], IDS))
    return project


@pytest.mark.long
def test_labels_of_every_type_come_back_as_they_went_and_go_in_again(project):
    given = pd.DataFrame({"id": IDS, "annotator": "007"} | ANSWERS).astype(
        {"heat": "float32", "kind": "category"}
    )
    given["tags"] = pd.Series([np.array(["NA", "a,b"]), (), np.nan, {"1"}], dtype=object)
    labels = project.import_labels(given.set_index(["id", "annotator"])).labels()
    assert (labels["id"].tolist(), set(labels["annotator"])) == (IDS, {"007"})
    assert {key: cells(labels[key]) for key in ANSWERS} == ANSWERS
    assert labels["heat"].dtype == "float64"
    pd.testing.assert_frame_equal(project.import_labels(labels).labels(), labels)
    wide = project.round(1).labels(layout="wide")
    pd.testing.assert_frame_equal(project.import_labels(wide).labels(), labels)

    for key, gold in project.build_all_gold(1, strategy="majority").items():
        items = gold.items()
        assert items["label"].tolist() == [value for value in ANSWERS[key] if value is not None]
        assert gold.submit(items, model="copy").errors().empty
    assert cells(project.gold_table()["tags"]) == ANSWERS["tags"]


def test_a_single_row_with_a_list_is_one_row(project):
    gold = project.import_gold([{"id": "007", "label": [ANNA, OSLO]}], question="names")
    assert gold.items()["label"].tolist() == [[ANNA, OSLO]]


def test_documents_keep_their_ids_texts_and_chats(cast):
    project, chat = (
        project_of(cast.lead),
        [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Yes?"}],
    )
    given = pd.DataFrame(
        {
            "id": np.array([9007199254740993, 7]),
            "text": ["=1+1\r\n\u2028 ", None],
            "messages": [None, np.array(chat)],
            "created_at": pd.to_datetime(["2024-05-01", None]),
            "count": pd.array([None, 9007199254740993], dtype="Int64"),
            "share": [0.5, np.nan],
        },
        index=[5, 3],
    )
    assert project.import_documents(given).created == 2
    found = project.documents()
    assert {name: cells(found[name]) for name in found if name != "text"} == {
        "id": ["9007199254740993", "7"],
        "messages": [None, chat],
        "created_at": ["2024-05-01", None],
        "count": [None, "9007199254740993"],
        "share": ["0.5", None],
    }
    assert found["text"][0] == given["text"][5]
    assert project.import_documents(found).unchanged == 2
    assert project.documents(metadata={"share": 0.5})["id"].tolist() == ["9007199254740993"]
    nothing = project.documents("absent")
    assert (len(nothing), list(nothing)) == (0, list(found))


def test_probabilities_go_by_position_and_missing_predictions_are_abstentions(project):
    gold = project.import_gold(pd.Series(["NA", "None", "1", "1"], IDS), question="kind")
    shuffled = gold.items().iloc[::-1]
    scores = np.array([[0.1, 0.1, 0.8], [0.1, 0.2, 0.7], [0.2, 0.7, 0.1], [0.9, 0.1, 0]], dtype="float32")
    frame = prediction_frame(shuffled["id"], np.array(KEYS)[scores.argmax(axis=1)], scores, KEYS)
    run = gold.submit(frame.set_index("id"), model="m", seed=np.int64(3))
    assert (run.metrics["accuracy"].value, run.metrics["roc_auc"].value, run.seed) == (1, 1, 3)
    assert run.predictions().set_index("id").loc["007", "score_NA"] == pytest.approx(0.9)

    [run] = project.upload_runs(pd.Series([1, np.nan, 1, 1], IDS), model="n", question="kind")
    assert (run.abstained, cells(run.predictions()["label"])) == (1, ["1", None, "1", "1"])
    with pytest.raises(ValueError, match="shape"):
        prediction_frame(IDS, IDS, scores[:, :2], KEYS)


def test_a_refusal_has_its_codes_and_the_rows_of_the_frame(project):
    frame = pd.DataFrame(
        {"id": IDS, "annotator": "a", "kind": ["NA", "maybe", "1", "never"]}, index=[9, 8, 7, 6]
    )
    with pytest.raises(Invalid, match=r"Row 2: .*maybe") as raised:
        project.import_labels(frame)
    assert (raised.value.rows, raised.value.codes) == ([2, 4], {"unknown_category"})
    assert raised.value.frame["kind"].to_dict() == {8: "maybe", 6: "never"}

    project.import_documents([{"id": "7", "year": 1}])
    with pytest.raises(Invalid) as raised:
        project.import_documents([{"id": "7", "year": 2}])
    assert raised.value.problems[0].choice["option"] == "metadata"
    assert project.import_documents([{"id": "7", "year": 2}], metadata="replace").updated == 1


@pytest.mark.parametrize(
    ("data", "error", "message"),
    [
        (pd.DataFrame([["a", "b"]], columns=["text", "text"]), ValueError, "several columns"),
        (pd.DataFrame({"text": [object()]}), TypeError, "column 'text'"),
        (pd.DataFrame({"text": ["a", "\ud83d"]}, dtype=object), Invalid, "Row 2"),
        (pd.DataFrame(columns=["id", "text"]), Invalid, "no rows"),
        ({"text": "a"}, TypeError, "not dict"),
    ],
)
def test_what_cannot_be_a_table_is_named(cast, data, error, message):
    with pytest.raises(error, match=message):
        project_of(cast.lead).import_documents(data)


def test_files_go_by_path_or_open(cast, tmp_path):
    project = project_of(cast.lead)
    project.import_documents(StringIO("id,text\n007,One\n"))
    project.import_documents(BytesIO(pd.DataFrame({"id": ["008"], "text": "Two"}).to_parquet()))
    for name in ("x", "y"):
        (tmp_path / f"{name}.csv").write_text("id,label\n007,pos\n")
    assert project.import_labels([tmp_path / "x.csv", "y.csv"]).annotators == ["x", "y"]
    assert project.documents()["id"].tolist() == ["007", "008"]


def test_a_lost_answer_spends_one_test_run(cast, adapter, monkeypatch):
    lead, truth = (
        project_of(cast.lead),
        pd.DataFrame({"text": list("abcdefghij"), "label": ["pos", "neg"] * 5}),
    )
    lead.draw_split(lead.import_gold(truth), test=0.4, sealed=True, test_budget=3)
    gold = project_of(cast.modeller).gold(1)
    test = gold.items(split=1).query("part == 'test'")
    assert test["label"].isna().tolist() == [True] * 4
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    adapter.answers_to_lose = 2
    run = gold.submit(test.assign(label="pos"), model="m", split=1, part="test")
    assert (run.test_runs_left, len(lead.runs())) == (2, 1)


def test_users_text_is_escaped_in_a_notebook(make_cast):
    hostile = "<img src=x onerror=alert(1)>"
    cast = make_cast([{"key": "kind", "type": "single_label", "categories": [hostile, "b"]}])
    project = project_of(cast.lead).update(name=hostile)
    rows = [{"text": text, "annotator": hostile, "kind": hostile} for text in "abc"]
    round = project.import_labels(rows, name=hostile)
    gold = project.build_gold(round, strategy="majority")
    run = gold.submit(gold.items(), model=hostile)
    estimate, comparison = (
        project.corpus_estimate(round, assume_random=True),
        gold.compare(hostile, baseline=True),
    )
    for shown in (
        project,
        round,
        run,
        estimate,
        comparison,
        project.guideline(),
        Estimate(None, reason=hostile),
    ):
        assert "<img" not in shown._repr_html_()
        assert "&lt;img" in shown._repr_html_()
        assert hostile in repr(shown)
