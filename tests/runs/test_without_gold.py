"""Runs on any documents: uploading them, reading their predictions, and scoring them later."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from rest_framework import serializers

from annotation.jobs.tasks import task
from annotation.projects.roles import Permission
from annotation.web.schema import Serializer
from evaluation.runs import makers
from evaluation.runs.models import Run
from evaluation.runs.orders import RunOrder
from evaluation.runs.stored_predictions import RunPredictions
from evaluation.runs.tasks import finish_runs
from evaluation.scoring.performance.predictions import Predictions
from tests.cast import ALL_TYPES, CODEBOOK
from tests.runs.factories import VALUES, import_gold, part_of, predictions, tones


def make(person, rows, model="m", **fields):
    (run,) = person.post("runs/", model=model, predictions=rows, **fields)["runs"]
    return run


def labels(person, run, query=""):
    return {row["id"]: row["label"] for row in person.rows(f"runs/{run['id']}/predictions.jsonl{query}")}


def test_a_run_needs_no_gold_and_may_abstain(cast):
    cast.add_documents(4)
    (run,) = cast.lead.upload("runs/", "id,label\nd2,neg\nd0,pos\nd1,\n", model="m")["runs"]
    assert (run["question"], run["documents"], run["abstained"], run["gold"]) == ("tone", 3, 1, None)
    assert labels(cast.expert, run) == {"d0": "pos", "d1": None, "d2": "neg"}
    assert [row["id"] for row in cast.modeller.get("runs/")["results"]] == [run["id"]]
    assert cast.lead.get(f"runs/{run['id']}/documents/", expect=409)["errors"][0]["code"] == "not_scored"
    assert cast.lead.patch(f"runs/{run['id']}/", withdrawn=True)["withdrawn"]


def test_the_pages_work_without_gold(cast):
    cast.add_documents(4)
    assert "No runs yet" in cast.lead.page("models/")
    assert "They need no gold" in cast.lead.page("runs/new/")
    file = SimpleUploadedFile("p.csv", b"id,label\nd0,pos\nd1,\n")
    page = cast.lead.submit("runs/new/unscored/", model="mine", file=file)
    assert "answered on 1 of 2 documents" in page
    assert "Text 0 about" in page
    assert "1 unanswered" in cast.lead.page("models/")
    pk = Run.objects.get().pk
    assert "has yet to be scored" in cast.modeller.page(f"runs/{pk}/")
    assert "has no gold yet" in cast.lead.page(f"runs/{pk}/score-again/")
    assert "is withdrawn" in cast.lead.submit(f"runs/{pk}/withdraw/")


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ({"predictions": [{"id": "d9", "label": "pos"}]}, "unknown_document"),
        ({"predictions": [{"id": "d0", "label": "maybe"}]}, "unknown_category"),
        ({"predictions": [{"id": "d0", "label": "pos"}] * 2}, "conflicting_rows"),
        ({"predictions": [{"id": "d0", "label": None}]}, "no_answers"),
        ({"predictions": [{"id": "d0", "label": "pos"}], "sample": {"size": 1}}, "invalid"),
        ({"using": {"oracle": 1}}, "invalid"),
        ({}, "invalid"),
    ],
)
def test_bad_input_stores_nothing(cast, body, code):
    cast.add_documents(2)
    assert cast.lead.post("runs/", expect=400, model="m", **body)["errors"][0]["code"] == code
    assert not Run.objects.exists()


@pytest.mark.long
def test_every_type_comes_back_from_every_format(make_cast):
    cast = make_cast(ALL_TYPES)
    cast.add_documents(4)
    keys = [question["key"] for question in ALL_TYPES]
    rows = [{"id": f"d{n}", **{key: [*VALUES[key], None][n] for key in keys}} for n in range(4)]
    runs = cast.lead.post("runs/", model="m", predictions=rows)["runs"]
    assert [(run["question"], run["abstained"]) for run in runs] == [(key, 1) for key in keys]
    for run, suffix in zip(runs, ["parquet", "xlsx", "jsonl", "csv", "csv"], strict=True):
        key, file = run["question"], cast.lead.download(f"runs/{run['id']}/predictions.{suffix}")
        (again,) = cast.lead.upload("runs/", file, f"p.{suffix}", model="again", question=key)["runs"]
        assert labels(cast.lead, again) == {row["id"]: row[key] for row in rows}
        assert "3 of 4 documents" in cast.lead.page(f"runs/{run['id']}/")


def test_a_codebook_gets_a_run_for_each_column(make_cast):
    cast = make_cast(CODEBOOK)
    cast.add_documents(3)
    file = "id,relevant,topic,severity\nd0,no,crime,\nd1,yes,fire,\nd2,,,\n"
    found = cast.lead.upload("runs/", file, model="m")
    assert [labels(cast.lead, run) for run in found["runs"]] == [
        {"d0": "no", "d1": "yes", "d2": None},
        {"d0": None, "d1": "fire", "d2": None},
    ]
    assert any("no answer to “severity”" in note for note in found["notes"])
    assert labels(cast.lead, found["runs"][1], "?category=nature") == {"d1": "fire"}
    assert "Say which question" in json.dumps(
        cast.lead.upload("runs/", "id,label\nd0,no\n", expect=400, model="m")
    )
    cast.lead.upload("runs/", "id,label\nd0,no\n", expect=400, model="m", question="why")


def test_predictions_are_filtered_sorted_and_paged(cast):
    cast.add_documents(6)
    rows = predictions(tones(6), scores=True)
    rows[1] = {"id": "d1", "label": None}
    route = f"runs/{make(cast.lead, rows)['id']}/predictions"

    def ids(query):
        return "".join(row["id"][1] for row in cast.lead.get(f"{route}/?{query}")["results"])

    assert (ids("category=pos"), ids("abstained=true"), ids("text=TEXT+4")) == ("03", "1", "4")
    assert (ids("min_confidence=0.7&max_confidence=0.85"), ids("order=most_sure")) == ("34", "543201")
    assert ids("page_size=4&page=2") == "45"
    cast.lead.get(f"{route}/?category=odd", expect=400)
    assert [row["score_pos"] for row in cast.lead.rows(f"{route}.jsonl")][:2] == [0.5, None]
    assert "2 predictions" in cast.lead.page(f"{route}/?category=pos&abstained=&min_confidence=&order=&text=")


def test_a_modeller_reads_only_their_own_predictions_and_no_texts(cast):
    cast.add_documents(3)
    leads, own = make(cast.lead, predictions(tones(3)), "copy"), make(cast.modeller, predictions(tones(3)))
    for path in ("predictions/", "predictions.csv"):
        cast.modeller.get(f"runs/{leads['id']}/{path}", expect=403)
    cast.modeller.page(f"runs/{leads['id']}/predictions/", expect=403)
    assert {row["text"] for row in cast.modeller.get(f"runs/{own['id']}/predictions/")["results"]} == {None}
    assert "about Anna" not in cast.modeller.page(f"runs/{own['id']}/")
    cast.modeller.get(f"runs/{own['id']}/predictions/?text=Anna", expect=403)


def test_nobody_sees_a_prediction_on_a_document_that_they_have_yet_to_label(cast):
    cast.add_documents(3)
    route = f"runs/{make(cast.lead, predictions(tones(3)))['id']}/predictions"
    cast.open_round(["eve"], overlap=1, sample={"source": "selection", "ids": ["d1"]})
    assert [row["id"] for row in cast.expert.get(f"{route}/")["results"]] == ["d0", "d2"]
    assert cast.expert.get(f"{route}/?category=neg")["count"] == 0
    assert "Some predictions are hidden" in cast.expert.page(f"{route}/")
    cast.expert.get(f"{route}.csv", expect=403)


def test_a_deleted_import_leaves_its_predictions_out(cast):
    batch = cast.add_documents(2)[0].batch
    cast.add_documents({"d2": "Later."})
    run = make(cast.lead, predictions(tones(3)))
    cast.lead.delete(f"imports/{batch.pk}/")
    assert labels(cast.lead, run) == {"d2": "neu"}


def test_an_abstention_is_a_miss_with_the_score_on_the_rest_beside_it(cast):
    import_gold(cast, tones(20))
    rows = predictions(tones(20), wrong=3, start=5)
    run = make(cast.lead, [row | {"label": None} for row in rows[:5]] + rows[5:])
    scored = cast.lead.post(f"runs/{run['id']}/score-again/", gold=1)
    assert (scored["abstained"], scored["metrics"]["accuracy"]["value"]) == (5, 12 / 20)
    assert scored["on_answered"]["accuracy"]["value"] == 12 / 15
    for path in (f"runs/{run['id']}/", f"runs/{run['id']}/metrics/", "models/"):
        assert "gave no answer on 5 of 20 documents" in cast.lead.page(path)
    assert {row["model"]: row["abstained"] for row in cast.lead.rows("gold/1/leaderboard.jsonl")}["m"] == 5
    assert b"| No answer" in cast.lead.download("gold/1/leaderboard.md")
    metrics = {row["metric"]: row for row in cast.lead.rows(f"runs/{run['id']}/metrics.jsonl")}
    assert metrics["accuracy"]["on_answered"] == 12 / 15
    assert b"5 without an answer" in cast.lead.download(f"runs/{run['id']}/categories.md")


def test_a_run_on_some_of_the_gold_is_scored_but_not_ranked(cast):
    import_gold(cast, gold := tones(30))
    whole = cast.lead.post("gold/1/runs/", model="m", predictions=predictions(gold, wrong=9))
    for model in ("m", "few"):
        run = make(cast.lead, predictions(tones(5)), model)
        scored = cast.lead.post(f"runs/{run['id']}/score-again/", gold=1)
        assert (scored["documents"], scored["partial"]) == (5, True)
    board = cast.lead.get("gold/1/leaderboard/")
    assert (board["documents"], [entry["runs"] for entry in board["entries"]]) == (30, [[whole["id"]], []])
    assert list(board["left_out"].values()) == ["predicts only 5 of these documents"] * 2
    assert cast.lead.get(f"runs/{whole['id']}/")["replaced_by"] is None
    cast.lead.post("gold/1/comparisons/", expect=400, a="few", b="m")
    assert "isn’t ranked" in cast.lead.page(f"runs/{run['id']}/")


def test_a_partial_score_on_newer_gold_does_not_hide_the_ranked_runs(cast):
    import_gold(cast, gold := tones(30))
    cast.lead.post("gold/1/runs/", model="whole", predictions=predictions(gold))
    import_gold(cast, tones(33))
    run = make(cast.lead, predictions(tones(5)), "few")
    assert cast.lead.post(f"runs/{run['id']}/score-again/", gold=2)["partial"]
    assert [row["gold"] for row in cast.lead.get("gold/all/leaderboard/")["results"]] == [1]
    assert "whole" in cast.lead.page("models/")


@pytest.fixture
def sealed(cast):
    import_gold(cast, gold := tones(60))
    cast.lead.post("splits/", gold=1, kind="holdout", sealed=True, test_budget=1, dev=0.2)
    return gold


def test_one_run_is_scored_on_several_parts_under_the_budget(cast, sealed):
    mo = cast.modeller
    route = f"runs/{make(mo, predictions(sealed, wrong=20))['id']}/"
    dev = mo.post(route + "score-again/", gold=1, split=1, part="dev")
    assert (dev["documents"], dev["sealed"]) == (len(part_of(cast, sealed, "dev")), False)
    cast.lead.post(route + "score-again/", expect=409, gold=1, split=1, part="test")
    assert "you have 1 left" in mo.page(route + "score-again/")

    assert "overall figures only" in mo.submit(route + "score-again/", gold=1, split=1, part="test")
    test = mo.post(route + "score-again/", gold=1, split=1, part="test")
    assert (test["sealed"], test["test_runs_left"], test["scored_on"]) == (True, 0, [1])
    mo.post(route + "score-again/", expect=409, gold=1)
    mo.get(route + "documents/?gold=1&split=1&part=test", expect=403)
    assert mo.get(route + "documents/?gold=1&split=1&part=dev")["count"] == dev["documents"]
    assert mo.get("gold/1/leaderboard/?split=1&part=test")["test_runs"]["people"] == {"mo": 1}
    assert [row["part"] for row in mo.get("runs/")["results"]] == ["test", "dev"]
    cast.lead.post(
        "gold/1/runs/", expect=409, model="m", split=1, part="dev", predictions=predictions(sealed)
    )


def test_the_table_by_question_follows_a_run_that_is_scored_on_a_part(cast, sealed):
    for model in ("first", "second"):
        run = make(cast.modeller, predictions(sealed), model)
        cast.modeller.post(f"runs/{run['id']}/score-again/", gold=1, split=1, part="dev")
        assert model in cast.modeller.get("gold/all/leaderboard/?split=1&part=dev")["models"]


def test_a_run_is_scored_on_newer_gold_in_the_parts_that_it_has_met(cast, sealed):
    route = f"runs/{make(cast.modeller, predictions(sealed))['id']}/score-again/"
    cast.modeller.post(route, gold=1, split=1, part="dev")
    import_gold(cast, sealed | {"d0": "neg"})
    assert cast.modeller.post(route, gold=2)["part"] == "dev"
    whole = cast.modeller.post(route, gold=2, split=None)
    assert (whole["documents"], whole["test_runs_left"]) == (60, 0)


def test_a_run_from_before_a_split_is_one_test_run_however_often_it_was_scored(cast):
    import_gold(cast, gold := tones(60))
    cast.lead.post("gold/1/runs/", model="m", predictions=predictions(gold))
    import_gold(cast, gold | {"d0": "neg"})
    cast.lead.post("gold/2/runs/score-again/")
    assert cast.lead.get("gold/2/leaderboard/")["test_runs"] is None
    cast.lead.post("splits/", gold=2, kind="holdout")
    assert cast.lead.get("gold/2/leaderboard/")["test_runs"]["models"] == {"m": 1}


def test_a_modeller_cannot_probe_sealed_labels_with_a_small_run(cast, sealed):
    few = dict(list(part_of(cast, sealed, "test").items())[:1])
    route = f"runs/{make(cast.modeller, predictions(few))['id']}/score-again/"
    for person in (cast.modeller, cast.lead):
        assert person.post(route, expect=400, gold=1)["errors"][0]["code"] == "missing_predictions"


def test_scoring_all_runs_makes_no_first_test_run(cast):
    import_gold(cast, gold := tones(60))
    first = make(cast.lead, predictions(gold))
    assert "1 run has no score yet" in cast.lead.page("models/")
    assert cast.lead.post("gold/1/runs/score-again/")["scored"] == [first["id"]]
    cast.lead.post("splits/", gold=1, kind="holdout", sealed=True)
    make(cast.lead, predictions(gold))
    assert cast.lead.post("gold/1/runs/score-again/")["scored"] == []


def test_a_run_for_one_part_is_scored_on_no_other(cast, sealed):
    run = cast.modeller.post("gold/1/runs/", model="m", split=1, part="dev", predictions=predictions(sealed))
    cast.modeller.post(f"runs/{run['id']}/score-again/", expect=400, gold=1, split=1, part="train")


class ConstantSerializer(Serializer):
    constant = serializers.CharField()


@task("Predicting")
def predict(attempt, *, order: RunOrder, constant: str):
    member, documents = attempt.member, order.documents(attempt.member)
    revision = member.project.revisions.latest()
    run = Run(
        project=member.project, author=member, model=order.model, question_key="tone", revision=revision
    )
    finish_runs(attempt, [(run, RunPredictions(documents, Predictions([constant] * len(documents))))])


def test_a_registered_model_predicts_a_sample(cast, monkeypatch):
    def register(needs):
        maker = makers.RunMaker(
            key="constant",
            title="Constant",
            page="runs:list",
            using=ConstantSerializer,
            start=lambda member, order, constant: predict.start(member, order=order, constant=constant),
            needs=needs,
        )
        monkeypatch.setitem(makers.MAKERS, maker.key, maker)

    register(Permission.UPLOAD_RUNS)
    cast.add_documents(9)
    order = {"model": "m", "using": {"constant": "pos"}}
    for sample, size in [({}, 9), ({"size": 4}, 4), ({"source": "selection", "ids": ["d3", "d1"]}, 2)]:
        assert cast.modeller.post("runs/", **order, sample=sample)["runs"][0]["documents"] == size
    for sample in ({"source": "unlabelled"}, {"source": "selection", "filter": {"category": "pos"}}):
        cast.modeller.post("runs/", expect=403, **order, sample=sample)
    cast.lead.post("runs/", expect=400, model="m", using={"constant": "pos", "typo": 1})
    assert ">Constant</a>" in cast.modeller.page("runs/new/")
    register(Permission.MANAGE)
    cast.modeller.post("runs/", expect=403, **order)
    assert ">Constant</a>" not in cast.modeller.page("runs/new/")
