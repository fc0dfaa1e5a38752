"""One upload that predicts several questions."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from sklearn.metrics import cohen_kappa_score, f1_score, log_loss

from evaluation.runs.models import Run
from tests.cast import ALL_TYPES, CODEBOOK
from tests.runs.factories import VALUES, codebook_gold, wide

ALL = "gold/all/runs/"
NO = {"relevant": "no"}


@pytest.fixture
def study(make_cast):
    cast = make_cast(CODEBOOK)
    return cast, codebook_gold(cast)


def by_question(answer):
    return {run["question"]: run for run in answer["runs"]}


def messages(refusal):
    return " | ".join(problem["message"] for problem in refusal["errors"])


def seal(cast, budget=2):
    cast.lead.post("splits/", gold=1, kind="holdout", test=0.5, sealed=True, test_budget=budget)
    return [row["id"] for row in cast.modeller.rows("gold/all/documents.jsonl?split=1&part=test")]


def test_each_question_gets_a_run_and_other_columns_a_note(study):
    cast, gold = study
    rows = [
        row | {"why": "Because.", "mood": "x", "topic_status": "gold", "part": "dev"} for row in wide(gold)
    ]
    answer = cast.modeller.post(ALL, model="m", predictions=rows)
    found = [(run["question"], run["gold"], run["documents"]) for run in answer["runs"]]
    assert found == [("relevant", 1, 40), ("topic", 2, 30), ("severity", 3, 20)]
    assert answer["notes"] == ["Columns that fit no question to be scored, and were left out: “why”, “mood”."]
    assert all("the same as in gold" in run["notes"][0] for run in answer["runs"])


def test_a_follow_up_that_the_model_does_not_ask_counts_as_wrong(study):
    cast, gold = study
    # d2 still has gold's follow-ups beside its wrong answer, and d0 answers one that gold doesn't have.
    rows = wide(gold, d1=NO, d2=gold["d2"] | NO, d3=gold["d1"], d0=gold["d1"])
    answer = cast.modeller.post(ALL, model="m", predictions=rows)
    _, topic, severity = answer["runs"]
    truth = [answers["topic"] for answers in gold.values() if "topic" in answers]
    expected = f1_score(truth, ["-", "-", "crime", *truth[3:]], labels=list(set(truth)), average="macro")
    assert topic["metrics"]["macro_f1"]["value"] == pytest.approx(expected)
    assert (topic["documents"], topic["metrics"]["accuracy"]["value"]) == (30, 0.9)
    assert (topic["abstained"], topic["on_answered"]["accuracy"]["value"]) == (2, 27 / 28)
    [note] = answer["notes"]
    assert "Answers to follow-ups that the row’s earlier answers don’t ask for, left out: 2" in note
    kappa = cohen_kappa_score([0, 2] * 10, [2, 0] + [0, 2] * 9, labels=[0, 1, 2], weights="quadratic")
    assert severity["metrics"]["kappa_quadratic"]["value"] == pytest.approx(kappa)
    run = f"runs/{topic['id']}/"
    matrix = cast.lead.get(run)["confusion"]
    assert (matrix["columns"][-1], [row[-1] for row in matrix["counts"]]) == (None, [1, 0, 1])
    assert [row["id"] for row in cast.lead.rows(run + "documents.jsonl?row=0&column=3")] == ["d2"]
    assert "No prediction" in cast.lead.page(run)


@pytest.mark.long
@pytest.mark.parametrize(
    ("key", "metric", "expected"),
    [
        ("tone", "accuracy", 0.9),
        ("stars", "mae", (2 + 1 + 2) / 30),
        ("heat", "mae", (9 + 5.5 + 9) / 30),
        ("topics", "accuracy", 0.9),
        ("names", "micro_recall", 0.9),
    ],
)
def test_every_type_of_follow_up_can_lack_a_prediction(make_cast, key, metric, expected):
    question = next(one for one in ALL_TYPES if one["key"] == key)
    cast = make_cast([CODEBOOK[0], question | {"ask_if": CODEBOOK[1]["ask_if"]}])
    gold = {f"d{n}": {"relevant": "yes", key: VALUES[key][n % 3]} for n in range(30)}
    cast.add_labels({id_: dict.fromkeys(["ana", "ben", "cy"], answers) for id_, answers in gold.items()})
    cast.lead.post("gold/all/", rounds=[1], strategy="majority")
    run = by_question(cast.lead.post(ALL, model="m", predictions=wide(gold, d0=NO, d1=NO, d2=NO)))[key]
    assert run["metrics"][metric]["value"] == pytest.approx(expected)
    path = f"runs/{run['id']}/"
    assert {row["id"] for row in cast.lead.rows(path + "documents.jsonl?show=errors")} == {"d0", "d1", "d2"}
    assert cast.lead.get(path + "stand-in/")["model"]["advantage"] == pytest.approx(0.9)
    assert "No answer" in cast.lead.page(path + "errors/")

    silent = [{"id": id_, **NO, key: None} for id_ in gold]
    assert len(cast.lead.post(ALL, model="silent", predictions=silent)["runs"]) == 2
    assert cast.lead.post("gold/2/comparisons/", a="m", b="silent")["significant"]
    assert cast.lead.get("gold/2/human-baseline/")["models"][0]["model"] == "m"
    again = cast.lead.post("gold/", question=key, rounds=[1], strategy="discard")["number"]
    assert cast.lead.post(path + "score-again/", gold=again)["metrics"][metric] == run["metrics"][metric]


def test_each_question_has_its_own_probabilities(study):
    cast, gold = study
    rows = wide(gold, d1=NO)
    for row in rows:
        row["relevant_score_yes"] = 0.8 if row["relevant"] == "yes" else 0.3
        if "topic" in row:
            row["topic_scores"] = dict.fromkeys(["flood", "fire", "crime"], 0.1) | {row["topic"]: 0.8}
    runs = by_question(cast.modeller.post(ALL, model="m", predictions=rows))
    truth = [answers["relevant"] == "yes" for answers in gold.values()]
    loss = log_loss(truth, [row["relevant_score_yes"] for row in rows])
    assert runs["relevant"]["metrics"]["log_loss"]["value"] == pytest.approx(loss)
    blind = log_loss([1] * 30, [1 / 3] + [0.8] * 29, labels=[0, 1])
    assert runs["topic"]["metrics"]["log_loss"]["value"] == pytest.approx(blind)
    assert "log_loss" not in runs["severity"]["metrics"]


def test_all_problems_come_at_once_and_nothing_is_stored(study):
    cast, gold = study
    rows = wide(gold, d0={"relevant": "maybe"}, d1={"relevant": "yes"}, d2=gold["d2"] | {"severity": "huge"})
    refusal = cast.modeller.post(ALL, 400, model="m", predictions=[*rows[:-1], rows[4]])
    found = [(problem["code"], problem.get("row")) for problem in refusal["errors"]]
    assert found == [
        *[("unknown_category", 1), ("unknown_category", 3), ("conflicting_rows", 40)],
        *[("missing_predictions", None)] * 2,
    ]
    assert "1 of the documents of gold: “d39”" in messages(refusal)
    assert "“topic”: There is no prediction for 1 of the documents of gold version 2: “d1”" in messages(
        refusal
    )
    assert not Run.objects.exists()
    assert "no column that is named for a question" in messages(
        cast.modeller.upload(ALL, "id,label\nd0,no", model="m", expect=400)
    )


def test_the_columns_and_the_versions_choose_the_questions(study):
    cast, gold = study
    cast.lead.post("gold/", question="relevant", rounds=[1], strategy="discard")

    def scored(rows, **fields):
        return [run["gold"] for run in cast.modeller.post(ALL, model="m", predictions=rows, **fields)["runs"]]

    assert scored(wide(gold)) == [4, 2, 3]
    assert scored(wide(gold), versions=[3, 1]) == [1, 3]
    assert scored([row | {"topic": None, "severity": None} for row in wide(gold)]) == [4]
    assert scored([row | {"pred_topic": "crime"} for row in wide(gold)]) == [2]
    unasked = cast.modeller.post(ALL, model="m", predictions=wide(gold, d2=NO), versions=[3])
    assert unasked["runs"][0]["metrics"]["accuracy"]["value"] == 0.95
    for versions in ([9], [1, 4], [2]):
        cast.modeller.post(ALL, 400, model="m", predictions=wide(dict.fromkeys(gold, NO)), versions=versions)


def test_seeds_and_folds_hold_for_every_question(study):
    cast, gold = study
    cast.lead.post("splits/", gold=1, kind="kfold", k=2)
    folds = {row["id"]: row["part"] for row in cast.modeller.rows("gold/all/documents.jsonl?split=1")}
    rows = [row | {"seed": seed, "fold": folds[row["id"]]} for seed in (1, 2) for row in wide(gold)]
    runs = cast.modeller.post(ALL, model="m", predictions=rows)["runs"]
    assert [(run["gold"], run["seed"], run["split"]) for run in runs] == [
        (version, seed, 1) for version in (1, 2, 3) for seed in (1, 2)
    ]
    assert "Seed 2: " in messages(cast.modeller.post(ALL, 400, model="m", predictions=rows[:-1]))


def test_no_test_run_is_spent_unless_every_question_has_one(study):
    cast, gold = study
    rows = wide({key: gold[key] for key in seal(cast)})
    fields = {"model": "m", "split": 1, "part": "test", "predictions": rows}
    cast.modeller.post(ALL, versions=[2, 3], **fields)
    assert [run["test_runs_left"] for run in cast.modeller.post(ALL, **fields)["runs"]] == [1, 0, 0]
    assert messages(cast.modeller.post(ALL, 409, **fields)).startswith("“topic”, “severity”: ")
    assert Run.objects.count() == 5
    assert cast.modeller.post(ALL, versions=[1], **fields)["runs"][0]["test_runs_left"] == 0


def test_neither_the_documents_nor_a_refusal_tell_where_sealed_gold_asks_a_follow_up(study):
    cast, gold = study
    test = seal(cast)
    asked = [key for key in test if "severity" in gold[key]]
    assert len(asked) < len(test)
    assert [row["id"] for row in cast.modeller.rows("gold/3/documents.jsonl?split=1&part=test")] == test
    fields = {"model": "m", "split": 1, "part": "test"}
    for given in (asked, test[: len(asked)]):
        rows = [{"id": key, "severity": "low"} for key in given]
        blanks = [{"id": key} for key in test if key not in given]
        for path, sent in (("gold/3/runs/", rows), (ALL, rows), (ALL, rows + blanks)):
            refusal = messages(cast.modeller.post(path, 400, predictions=sent, **fields))
            assert all(f"“{row['id']}”" in refusal for row in blanks)
            assert "fits" not in refusal


def test_the_page_uploads_for_all_questions_and_ends_on_their_table(study):
    cast, gold = study
    assert '<code dir="auto">severity</code>' in cast.modeller.page("runs/new/")
    file = SimpleUploadedFile("p.json", json.dumps(wide(gold, d2=gold["d3"])).encode())
    page = cast.modeller.submit("runs/new/", model="m", documents="?gold=1", file=file)
    assert "Scored 3 runs on 3 questions. Every prediction is the same as in gold for “relevant”" in page
    assert "m scores better than the baseline on 3 of 3 questions." in page


def test_a_question_named_like_a_column_of_the_gold_table_is_read_under_its_name_there(make_cast):
    cast = make_cast([CODEBOOK[0] | {"key": "part"}])
    cast.add_labels({"d0": {"ana": "yes"}})
    cast.lead.post("gold/all/", rounds=[1], strategy="majority")
    [run] = cast.lead.upload(ALL, "id,part,answer_part\nd0,dev,yes", model="m")["runs"]
    assert run["metrics"]["accuracy"]["value"] == 1


def test_the_wide_gold_table_is_a_file_of_predictions(study):
    cast, _ = study
    table = cast.lead.download("gold/table.csv").replace(b"fire", b"flood")
    runs = cast.lead.upload(ALL, table, model="m")["runs"]
    assert [run["metrics"]["accuracy"]["value"] for run in runs] == [1, pytest.approx(2 / 3), 1]
