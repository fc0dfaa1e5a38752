import html
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.cast import ALL_TYPES, PREFERENCE, TONE
from tests.runs.factories import VALUES, import_gold, part_of, predictions, tones


def test_a_run_is_scored_and_can_be_read_again(cast):
    gold = tones()
    import_gold(cast, gold)
    run = cast.modeller.post(
        "gold/1/runs/", model=" my  model", seed=0, predictions=predictions(gold, 6)[::-1]
    )
    assert (run["model"], run["seed"], run["documents"], run["author"]) == ("my model", 0, 60, "mo")
    assert run["metrics"]["accuracy"]["value"] == pytest.approx(0.9)
    assert run["confusion"]["categories"] == ["pos", "neg", "neu"]
    assert run["confusion"]["counts"] == [[18, 0, 2], [2, 18, 0], [0, 2, 18]]
    assert cast.expert.get(f"runs/{run['id']}/") == run
    assert [row["id"] for row in cast.expert.get("gold/1/runs/")["results"]] == [run["id"]]
    cast.expert.post("gold/1/runs/", 403, model="m", predictions=predictions(gold))
    cast.ana.get(f"runs/{run['id']}/", 403)


@pytest.mark.long
@pytest.mark.parametrize("question", [*ALL_TYPES, PREFERENCE], ids=lambda question: question["type"])
def test_every_type_goes_through_every_page(make_cast, question):
    cast, values = make_cast([question]), VALUES[question["key"]]
    gold = {f"d{n}": values[n % 3] for n in range(36)}
    cast.add_labels({key: {"ana": value, "ben": value} for key, value in gold.items()})
    cast.lead.post("gold/", rounds=[1], strategy="majority")
    for model, wrong in (("poor", 24), ("good", 1)):
        rows = [{"id": key, "label": values[(n + (n < wrong)) % 3]} for n, key in enumerate(gold)]
        run = cast.lead.post("gold/1/runs/", model=model, predictions=rows)["id"]
    assert "would probably be between" in cast.lead.page(f"runs/{run}/")
    assert "1 of 36 documents" in cast.lead.page(f"runs/{run}/errors/")
    assert "Unanimous" in cast.lead.page(f"runs/{run}/breakdown/")
    assert "can replace" in cast.lead.page(f"runs/{run}/stand-in/")
    assert "good has the best" in cast.lead.page("models/")
    assert "good is significantly better than poor" in cast.lead.page("models/compare/?a=good&b=poor")
    assert "ranking survives" in cast.lead.page("models/strategies/")


def test_all_that_is_wrong_with_a_file_is_named_and_nothing_is_kept(cast):
    import_gold(cast, tones(3))

    def refusal(content):
        errors = cast.lead.upload("gold/1/runs/", content, model="m", expect=400)["errors"]
        return [(error["row"], error["message"]) for error in errors]

    unknown = refusal("id,label\nd0,maybe\nd1,pos\nd1,neg\nnobody,pos\n")
    assert [row for row, _ in unknown] == [2, 4, 5, None]
    assert unknown[-1][1].endswith("“d2”.")
    assert "“d0”, “d1”, “d2”" in refusal("id,label\n")[0][1]
    scores = refusal("id,label,score_pos,score_neg\nd0,pos,0.9,0.9\nd1,pos,2,-1\nd2,pos,,\n")
    assert [(row, message[-8:]) for row, message in scores] == [
        (2, "not 1.8."),
        (3, " 0 to 1."),
        (4, "rs have."),
    ]
    cast.lead.post("gold/1/runs/", 400, model="m")
    cast.lead.post("gold/2/runs/", 404, model="m", predictions=[])
    assert not cast.project.runs.exists()


def test_gold_left_in_the_file_is_never_taken_for_the_predictions(cast):
    import_gold(cast, tones(2))
    rows = "d0,pos,neg\nd1,neg,neg\n"
    refused = cast.lead.upload("gold/1/runs/", "id,label,Prediction\n" + rows, model="m", expect=400)
    assert "both “label” and “Prediction”" in refused["detail"]
    for header, options in (("id,tone,y_pred", {}), ("id,label,pred", {"answers": {"tone": "pred"}})):
        run = cast.lead.upload("gold/1/runs/", f"{header}\n{rows}", options=options, model="m")
        assert run["metrics"]["accuracy"]["value"] == 0.5


def test_misnamed_scores_get_a_note(cast):
    import_gold(cast, tones(2))

    def notes(columns):
        file = f"id,label,{columns}\nd0,pos,.9,.1\nd1,neg,.2,.8\n"
        return " ".join(cast.lead.upload("gold/1/runs/", file, model="m")["notes"])

    assert notes("prob_pos,neg").startswith("No scores were read from “prob_pos”, “neg”.")
    assert notes("score_neg,score_pos").startswith("In 2 of 2 rows the label isn't the category")
    assert notes("score_pos,score_neg") == ""


def test_predictions_sent_for_the_wrong_documents_are_told_which_they_fit(cast):
    gold = tones(30)
    import_gold(cast, gold)
    cast.lead.post("splits/", gold=1, kind="holdout", dev=0.2, test=0.2, seed=1)
    rows = predictions(part_of(cast, gold, "dev"))
    refused = cast.modeller.post("gold/1/runs/", 400, model="m", predictions=rows)
    assert refused["detail"].startswith("The file fits dev of split 1")
    assert "fits" not in cast.modeller.post("gold/1/runs/", 400, model="m", predictions=rows[1:])["detail"]
    assert (
        "list of objects" in cast.modeller.post("gold/1/runs/", 400, model="m", predictions=["pos"])["detail"]
    )


def test_a_number_outside_the_scale_is_refused_unless_it_is_meant(make_cast):
    cast = make_cast([ALL_TYPES[3]])
    import_gold(cast, {"a": 1, "b": 9})
    errors = cast.lead.upload("gold/1/runs/", "id,label\na,1\nb,11\n", model="m", expect=400)["errors"]
    assert errors[0]["row"] == 3
    assert "beyond_scale" in errors[1]["message"]
    run = cast.lead.upload("gold/1/runs/", "id,label\na,1\nb,11\n", model="m", beyond_scale="true")
    assert run["metrics"]["mae"]["value"] == 1
    assert b"Gold less predicted" in cast.lead.download(f"runs/{run['id']}/residuals.svg")


def test_clusters_have_names_of_their_own(cast):
    gold = tones()
    import_gold(cast, gold)
    rows = [{"id": key, "label": n % 3} for n, key in enumerate(gold)]
    run = cast.lead.post("gold/1/runs/", model="topics", kind="clusters", predictions=rows)
    assert run["metrics"]["v_measure"]["value"] == pytest.approx(1)
    assert run["confusion"]["columns"] == ["0", "1", "2"]
    assert "20 documents" in cast.lead.page(f"runs/{run['id']}/errors/?row=1&column=1")
    cast.lead.get(f"runs/{run['id']}/stand-in/", 400)
    rows = [{"id": key, "label": f"c{n % 2}"} for n, key in enumerate(gold)]
    cast.lead.post("gold/1/runs/", model="halves", kind="clusters", predictions=rows)
    assert ">c1</bdi>" in cast.lead.page("models/compare/?a=topics&b=halves")


def test_documents_are_found_by_their_text_and_beyond_the_gold(cast):
    cast.lead.upload("gold/import/", "text,label\nFine.,pos\nDire.,neg\n")
    cast.add_documents({"other": "Not in gold."})
    ids = [row["id"] for row in cast.lead.rows("gold/1/items.jsonl")]
    for file in ("text,label\nDire.,pos\nFine.,pos\n", f"id,label\nother,neu\n{ids[0]},pos\n{ids[1]},pos\n"):
        run = cast.lead.upload("gold/1/runs/", file, model="m")
        assert (run["documents"], run["metrics"]["accuracy"]["value"]) == (2, 0.5)


def test_a_fold_column_must_agree_with_the_split(cast):
    gold = tones(6)
    import_gold(cast, gold)
    cast.lead.post("splits/", gold=1, kind="kfold", k=2, seed=1)
    first = part_of(cast, gold, "fold-1")
    rows = [row | {"fold": 1 if row["id"] in first else "fold-2"} for row in predictions(gold)]
    assert cast.lead.post("gold/1/runs/", model="m", split=1, predictions=rows)["documents"] == 6
    rows[4]["fold"] = 7
    assert cast.lead.post("gold/1/runs/", 400, model="m", split=1, predictions=rows)["errors"][0]["row"] == 5


def test_the_form_uploads_and_comes_back_filled_after_a_refusal(cast):
    import_gold(cast, tones(2))

    def submit(content):
        file = SimpleUploadedFile("p.csv", content)
        return cast.modeller.submit("runs/new/", model="bayes", seed=0, documents="?gold=1", file=file)

    assert "model=bayes" in submit(b"id,label\nd0,pos\n")
    assert 'value="bayes"' in cast.modeller.page("runs/new/?model=bayes")
    assert "Confusion matrix" in submit(b"ID;Label\nd0;Pos\nd1;neg\n")


def test_only_its_author_or_a_lead_withdraws_a_run(cast):
    gold = tones(3)
    import_gold(cast, gold)
    run = f"runs/{cast.modeller.post('gold/1/runs/', model='m', predictions=predictions(gold))['id']}/"
    cast.join("max", "modeller").patch(run, 403, withdrawn=True)
    cast.modeller.patch(run, withdrawn=True)
    assert cast.lead.get(run)["withdrawn"]
    cast.lead.get("gold/1/leaderboard/", 409)
    assert "back on the leaderboard" in cast.lead.submit(f"{run}withdraw/", undo=1)
    assert cast.lead.get("gold/1/leaderboard/")["entries"][0]["model"] == "m"


def test_a_run_is_scored_again_on_what_it_covers_in_the_new_categories(cast):
    gold = tones(6)
    import_gold(cast, gold)
    run = cast.lead.post("gold/1/runs/", model="m", predictions=predictions(gold, scores=True))["id"]
    merged = TONE | {"categories": [{"key": "neg", "merges": ["neu"]}, "pos"]}
    cast.lead.post("revisions/", guideline="", questions=[merged], summary="Merge")
    import_gold(cast, {"d0": "pos", "d1": "neg", "d2": "neg", "d3": "neg", "new": "pos"})
    again = cast.lead.post(f"runs/{run}/score-again/", gold=2)
    assert (again["documents"], again["scored_on"]) == (4, [1, 2])
    assert again["confusion"]["counts"] == [[2, 1], [0, 1]]
    assert "roc_auc" in again["metrics"]
    assert cast.lead.get(f"runs/{run}/")["documents"] == 6
    assert cast.lead.get(f"runs/{run}/?gold=2") == again
    listed = {"runs/": [2, 1], "runs/?gold=1": [1], "runs/?model=other": [], "gold/2/runs/?model=m": [2]}
    assert {path: [row["gold"] for row in cast.lead.get(path)["results"]] for path in listed} == listed


def test_a_lead_scores_all_runs_on_a_new_version_and_hears_of_those_that_cannot_be(cast):
    gold = tones(3)
    import_gold(cast, gold)
    retired = cast.lead.post("gold/1/runs/", model="old", predictions=predictions(gold))["id"]
    rows = [{"id": key, "label": "pos"} for key in gold]
    kept = cast.lead.post("gold/1/runs/", model="kept", predictions=rows)["id"]
    cast.lead.post(
        "revisions/", guideline="", questions=[TONE | {"categories": ["pos", "neg"]}], summary="Drop"
    )
    import_gold(cast, {"d0": "pos", "d1": "neg"})
    assert "2 runs have yet to be scored" in cast.lead.page("models/")
    cast.modeller.post("gold/2/runs/score-again/", 403)
    result = cast.lead.post("gold/2/runs/score-again/")
    assert result["scored"] == [kept]
    assert "“neu”" in result["refused"][str(retired)]


def test_predictions_are_found_under_their_usual_names_and_never_guessed_among_several(cast):
    import_gold(cast, tones(2))

    def upload(header, expect=None, **fields):
        file = f"id,{header}\nd0,pos,neg\nd1,neg,neg\n"
        return cast.lead.upload("gold/1/runs/", file, model="m", expect=expect, **fields)

    for name in ("predictions", "preds", "pred_label", "y_hat", "predictedClass", "model label", "tone_pred"):
        assert f"both “label” and “{name}”" in upload(f"label,{name}", 400)["detail"]
    assert "both “pred” and “prediction”" in upload("pred,prediction", 400)["detail"]
    assert "both “label” and “cluster”" in upload("label,cluster", 400, kind="clusters")["detail"]
    assert upload("tone,predictions")["metrics"]["accuracy"]["value"] == 0.5
    for name in ("predicted_at", "pred_pos", "model", "cluster"):
        assert upload(f"label,{name}")["metrics"]["accuracy"]["value"] == 1


def test_a_run_that_repeats_gold_gets_a_note(cast):
    gold = tones(10)
    import_gold(cast, gold)
    same, other = (
        cast.lead.post("gold/1/runs/", model="m", predictions=predictions(gold, n)) for n in (0, 1)
    )
    assert same["notes"][0].startswith("Every prediction is the same as in gold version 1.")
    assert other["notes"] == []


def test_rounded_scores_pass_and_empty_ones_are_named(cast):
    import_gold(cast, tones(2))
    file = "id,label,score_pos,score_neg\nd0,pos,{}\nd1,neg,{}\n".format
    run = cast.lead.upload("gold/1/runs/", file("1.0000001,0", "0.49,0.49"), model="m")
    assert run["metrics"]["roc_auc"]["value"] == 1
    assert "empty or NaN" in cast.lead.upload("gold/1/runs/", file(",", ","), model="m")["notes"][0]


def test_swapped_scores_for_sets_get_a_note(make_cast):
    cast = make_cast([ALL_TYPES[1]])
    import_gold(cast, {"a": ["food"], "b": []})
    file = "id,label,{}\na,food,.9,.2\nb,[],.1,.3\n".format
    assert cast.lead.upload("gold/1/runs/", file("score_food,score_price"), model="m")["notes"] == []
    [note] = cast.lead.upload("gold/1/runs/", file("score_price,score_food"), model="m")["notes"]
    assert note.startswith("In 1 of 2 rows")


def test_cells_as_pandas_writes_them_are_read_or_explained(make_cast):
    cast = make_cast(ALL_TYPES[:2])
    import_gold(cast, tones(2), question="tone")
    import_gold(cast, {"a": ["food"]}, question="topics")
    file = "id,label,scores\nd0,pos,\"{'pos': 1.0}\"\nd1,neg,\"{'pos': 0.1, 'neg': 0.9}\"\n"
    assert cast.lead.upload("gold/1/runs/", file, model="m")["metrics"]["roc_auc"]["value"] == 1
    for gold, file, kind, message in [
        (1, "id,label\nd0,1\nd1,nan\n", "clusters", "no prediction for the document “d1”"),
        (2, "id,label\na,\n", "labels", "For none, write []"),
    ]:
        refusal = cast.lead.upload(f"gold/{gold}/runs/", file, expect=400, model="m", kind=kind)
        assert message in refusal["errors"][0]["message"]


def test_after_a_refusal_the_box_for_numbers_past_the_scale_is_as_it_was_sent(make_cast):
    cast = make_cast([ALL_TYPES[3]])
    import_gold(cast, {"a": 1, "b": 9})
    for sent in ({}, {"beyond_scale": "on"}):
        file = SimpleUploadedFile("p.csv", b"id,label\na,11\n")
        refused = cast.lead.submit("runs/new/", model="m", documents="?gold=1", file=file, **sent)
        back = html.unescape(re.search(r'href="([^"]*runs/new/[^"]*model=m[^"]*)"', refused)[1])
        box = re.search(r'<input[^>]*name="beyond_scale"[^>]*>', cast.lead.page(back))[0]
        assert ("checked" in box, "value=" in box) == (bool(sent), False)


@pytest.mark.parametrize(("dev", "part"), [(0.2, "dev"), (0, "train")])
def test_neither_the_command_nor_the_form_spends_a_test_run_unasked(cast, dev, part):
    gold = tones(30)
    import_gold(cast, gold)
    cast.lead.post("splits/", gold=1, kind="holdout", dev=dev, test=0.2, seed=1, sealed=True)
    cast.lead.post("gold/1/runs/", model="m", split=1, part="test", predictions=predictions(gold))
    for path in ("models/", "models/?split=1&part=test"):
        assert f"-F split=1 -F part={part} " in cast.modeller.page(path)
    form = cast.modeller.page("runs/new/")
    assert f'part={part}" selected' in form
    assert "Test of split 1 (uses a test run)" in form


def test_a_run_from_after_a_merge_is_not_scored_on_gold_from_before_it(cast):
    import_gold(cast, gold := tones(6))
    merged = TONE | {"categories": [{"key": "neg", "merges": ["neu"]}, "pos"]}
    cast.lead.post("revisions/", guideline="", questions=[merged], summary="Merge")
    (run,) = cast.lead.post("runs/", model="m", predictions=[{"id": key, "label": "neg"} for key in gold])[
        "runs"
    ]
    assert "has “neu”" in cast.lead.post(f"runs/{run['id']}/score-again/", 400, gold=1)["detail"]
