import pytest

from annotation.jobs.tasks import inline_jobs
from tests.cast import TONE, Cast
from tests.runs.factories import import_gold, part_of, predictions, tones, voted_gold


@pytest.fixture
def gold(cast):
    gold = tones()
    import_gold(cast, gold)
    return gold


def upload(cast, model, rows, gold=1, **fields):
    return cast.modeller.post(f"gold/{gold}/runs/", model=model, predictions=rows, **fields)["id"]


def entries(cast, query=""):
    return {
        row["model"]: row
        for row in cast.modeller.get(f"gold/1/leaderboard/?metric=accuracy&{query}")["entries"]
    }


def test_models_are_ranked_and_grouped_beside_the_baseline(cast, gold):
    upload(cast, "one", predictions(gold, 50))
    latest = upload(cast, "one", predictions(gold, 6))
    for seed, wrong in enumerate((3, 9, 12)):
        upload(cast, "seeded", predictions(gold, wrong, start=20), seed=seed)
    board = entries(cast)
    assert [(name, row["rank"], row["groups"]) for name, row in board.items()] == [
        ("one", 1, ["a"]),
        ("seeded", 2, ["a"]),
        ("Majority class", 3, ["b"]),
    ]
    assert board["one"]["runs"] == [latest]
    assert board["seeded"]["scores"] == pytest.approx([0.95, 0.85, 0.8])
    assert board["seeded"]["deviation"] == pytest.approx(0.0763763)
    assert board["Majority class"]["score"]["value"] == pytest.approx(1 / 3)
    page = cast.modeller.page("models/")
    assert "can’t tell it apart from seeded" in page
    assert "runs/?gold=1&amp;model=seeded" in page
    assert cast.modeller.page("runs/?gold=1&model=seeded").count("Seed ") == 3
    assert b"Majority class" in cast.modeller.download("gold/1/leaderboard.svg")


def test_high_accuracy_on_skewed_data_fools_nobody(cast):
    gold = {f"d{n}": "pos" if n else "neg" for n in range(100)}
    import_gold(cast, gold)
    upload(cast, "lazy", [{"id": key, "label": "pos"} for key in gold])
    assert "No model beats the baseline, whose accuracy is 0.990" in cast.lead.page("models/?metric=accuracy")


def test_a_metric_ranks_the_runs_that_have_it(cast, gold):
    upload(cast, "plain", predictions(gold))
    upload(cast, "scoring", predictions(gold, 6, scores=True))
    upload(cast, "topics", predictions(gold), kind="clusters")
    board = cast.lead.get("gold/1/leaderboard/?metric=log_loss")
    assert [row["model"] for row in board["entries"]] == ["scoring", "Majority class"]
    assert list(board["left_out"]) == ["plain", "topics"]
    assert [row["model"] for row in cast.lead.get("gold/1/leaderboard/?metric=v_measure")["entries"]] == [
        "topics",
        "One cluster",
    ]
    assert cast.lead.get("gold/1/leaderboard/")["metric"] == "macro_f1"
    cast.lead.get("gold/1/leaderboard/?metric=rmse", 400)
    assert b"Lower is better." in cast.lead.download("gold/1/leaderboard.md?metric=log_loss")


@pytest.mark.long
def test_folds_come_in_one_file_or_in_several(cast, gold):
    cast.lead.post("splits/", gold=1, kind="kfold", k=3, seed=1)
    rows = predictions(gold, 11)
    upload(cast, "whole", rows, split=1)
    upload(cast, "partial", rows, split=1, part="fold-1")
    for fold in ("fold-1", "fold-2", "fold-3"):
        own = part_of(cast, gold, fold)
        with_training = [row if row["id"] in own else row | {"label": gold[row["id"]]} for row in rows]
        upload(cast, "pieces", with_training, split=1, part=fold)
    board = entries(cast)
    assert len(board["whole"]["scores"]) == 3
    assert board["pieces"]["scores"] == board["whole"]["scores"]
    assert "partial" not in board
    assert "has no run on fold-2, fold-3" in cast.lead.page("models/")
    one_fold = entries(cast, "split=1&part=fold-1")
    assert one_fold["partial"]["scores"] == one_fold["whole"]["scores"] == board["whole"]["scores"][:1]
    result = cast.lead.post("gold/1/comparisons/", a="whole", baseline=True, metric="accuracy")
    assert (result["test"], result["degrees_of_freedom"]) == ("corrected_t", 2)


def test_runs_from_other_versions_are_compared_on_what_all_cover(cast, gold):
    old = upload(cast, "old", predictions(gold))
    import_gold(cast, tones(90))
    upload(cast, "new", predictions(tones(90), 30, start=60), gold=2)
    cast.modeller.post(f"runs/{old}/score-again/", gold=2)
    board = cast.lead.get("gold/2/leaderboard/")
    assert (board["documents"], board["uncovered"]) == (60, 30)
    assert [row["rank"] for row in board["entries"]] == [1, 1, 3]
    assert b"on 60 of the 90 documents of gold version 2," in cast.lead.download("gold/2/leaderboard.tex")


def test_exports_keep_a_models_name_as_text(cast, gold):
    upload(cast, r"=a_b|\input{x} 5%", predictions(gold))
    assert (
        r"=a\_b\textbar{}\textbackslash{}input\{x\} 5\% & 1.000"
        in cast.lead.download("gold/1/leaderboard.tex").decode()
    )
    assert r"| 1 | =a\_b\|\\input{x} 5% | 1.000 (" in cast.lead.download("gold/1/leaderboard.md").decode()
    assert ",=a" not in cast.lead.download("gold/1/leaderboard.csv").decode()


def test_the_human_baseline_scores_models_on_the_same_reference(cast):
    upload(cast, "perfect", predictions(voted_gold(cast)))
    found = cast.modeller.get("gold/1/human-baseline/?metric=accuracy")
    assert (found["documents"], found["annotators"]) == (90, 3)
    assert found["score"]["value"] == pytest.approx(7 / 9)
    assert found["models"][0]["score"]["value"] == pytest.approx(8 / 9)
    assert "Human baseline" in cast.modeller.page("models/")
    assert cast.lead.rows("gold/1/human-baseline.jsonl")[0]["human"]


def test_a_change_of_rank_between_strategies_is_marked(cast):
    gold = voted_gold(cast)
    disputed = [row for n, row in enumerate(predictions(gold, 90)) if n % 9 < 3]
    upload(cast, "easy", list(({row["id"]: row for row in predictions(gold) + disputed}).values()))
    upload(cast, "even", predictions(gold, 9))
    check = cast.expert.get("gold/1/strategies/?metric=accuracy")
    assert [row["documents"] for row in check["golds"]] == [90, 60, 60]
    assert {row["model"]: [(p["rank"], p["moved"]) for p in row["placings"]] for row in check["models"]} == {
        "even": [(1, 0), (2, -1), (2, -1)],
        "easy": [(2, 0), (1, 1), (1, 1)],
    }
    page = cast.expert.page("models/strategies/")
    assert "Up 1" in page
    assert "Down 1" in page
    cast.expert.post("adjudications/", document="d0", value="pos")
    assert cast.expert.rows("gold/1/strategies.jsonl?metric=accuracy")[1]["documents"] == 61


def test_a_ranking_isnt_said_to_survive_disputes_that_it_never_met(cast):
    gold = voted_gold(cast, 18)
    cast.lead.post("gold/", rounds=[1], strategy="discard")
    easy = {key: label for n, (key, label) in enumerate(gold.items()) if n % 9 > 2}
    for wrong in (1, 2):
        upload(cast, f"m{wrong}", predictions(easy, wrong), gold=2)
    assert "don’t all predict the disputed documents" in cast.lead.page("models/strategies/")


def test_a_ranking_isnt_said_to_survive_where_a_gold_is_empty(cast):
    cast.add_labels({"d0": {"ana": "pos", "ben": "pos", "cy": "neg"}})
    cast.lead.post("gold/", rounds=[1], strategy="majority")
    for label in ("pos", "neg"):
        upload(cast, label, [{"id": "d0", "label": label}])
    assert "not every model has a score on every gold" in cast.lead.page("models/strategies/")


def test_seeds_and_their_runs_are_listed_from_the_lowest_however_they_came(cast, gold):
    runs = [upload(cast, "m", predictions(gold, n), seed=seed) for seed, n in ((2, 30), (1, 12), (1, 6))]
    entry = entries(cast)["m"]
    assert (entry["runs"], entry["scores"]) == ([runs[2], runs[0]], pytest.approx([0.9, 0.5]))
    upload(cast, "right", predictions(gold))
    assert len(cast.lead.rows("gold/1/differences.jsonl?a=m&b=right")) == 6


def test_each_question_has_its_own_leaderboard(make_cast):
    cast = make_cast([TONE, TONE | {"key": "mood"}])
    for number, question in enumerate(("tone", "mood"), 1):
        cast.lead.upload("gold/import/", f"id,text,{question}\nd0,A,pos\nd1,B,neg\n", question=question)
        upload(cast, f"{question} model", predictions(tones(2)), gold=number)
    assert "tone model reaches" in cast.lead.page("models/?question=")
    assert "mood model reaches" in cast.lead.page("models/?question=mood")


def test_empty_pages_say_what_comes_next(cast):
    for path in ("models/", "models/compare/", "models/strategies/"):
        assert "once there is gold" in cast.lead.page(path)
    import_gold(cast, tones(3))
    for path in ("models/", "models/compare/", "models/strategies/", "runs/"):
        assert "No predictions here yet" in cast.lead.page(path)
    assert (
        "file=@predictions.jsonl http://testserver/api/v1/projects/study/gold/1/runs/"
        in cast.modeller.page("models/")
    )


def test_pages_show_progress_until_the_worker_has_their_figures(db):
    with inline_jobs():
        cast = Cast()
        run = upload(cast, "m", predictions(voted_gold(cast, 9)))
    pages = [f"runs/{run}/{tab}" for tab in ("breakdown/", "stand-in/", "metrics/?beta=2")]
    for path in ("models/", "models/compare/", "models/strategies/", *pages):
        assert "<progress" in cast.lead.page(path)


def test_a_stray_category_in_one_upload_lowers_no_other_score(cast):
    gold = {f"d{n}": ["pos", "neg"][n % 2] for n in range(40)}
    import_gold(cast, gold)
    for model, wrong in (("perfect", 0), ("stray", 1)):
        upload(cast, model, predictions(gold, wrong))
    scores = [entry["score"]["value"] for entry in cast.lead.get("gold/1/leaderboard/")["entries"]]
    assert scores[:2] == pytest.approx([1, (38 / 39 + 1) / 2])


def test_the_gap_to_the_best_is_in_page_and_files_with_the_test_runs(cast, gold):
    cast.lead.post("splits/", gold=1, kind="holdout", test=0.5, seed=1)
    test = part_of(cast, gold, "test")
    for model, wrong in (("best", 0), ("next", 3)):
        upload(cast, model, predictions(test, wrong), split=1, part="test")
    row = cast.lead.rows("gold/1/leaderboard.jsonl?metric=accuracy")[1]
    assert (row["gap"], row["p_value"]) == pytest.approx((-0.1, 0.25))
    assert row["gap_low"] < 0 <= row["gap_high"]
    assert "Gap to the best" in cast.lead.page("models/")
    header, _, _, second, *_ = (
        cast.lead.download("gold/1/leaderboard.md?metric=accuracy").decode().splitlines()
    )
    assert header == "| Rank | Model | Accuracy | Gap to the best | p | Group | Test runs |"
    assert second.endswith("| 0.250 | a | 1 |")


def test_the_positive_category_is_the_versions_rarer_one_and_named_in_every_figure(make_cast):
    cast = make_cast([TONE | {"categories": [{"key": "spam", "name": "Junk"}, "ham"]}])
    import_gold(cast, {f"d{n}": "spam" if n in (1, 3) else "ham" for n in range(20)})
    rows = [{"id": f"d{n}", "label": "ham", "scores": {"spam": 0.4 - n / 100}} for n in range(20)]
    run = cast.lead.post("gold/1/runs/", model="m", predictions=rows)
    assert (run["positive"], run["metrics"]["average_precision"]["value"]) == ("spam", pytest.approx(0.5))
    name, asked, run = "precision for “Junk”", "metric=average_precision", f"runs/{run['id']}/"
    for path in (f"{run}metrics/", f"{run}curves/", f"models/?{asked}", f"models/compare/?{asked}"):
        assert name in cast.lead.page(path), path
    for path in (f"{run}metrics.csv", f"{run}breakdown.md?{asked}", f"gold/1/leaderboard.md?{asked}"):
        assert name in cast.lead.download(path).decode(), path
    compared = cast.lead.post("gold/1/comparisons/", a="m", baseline=True, metric="average_precision")
    assert name in compared["sentence"]
