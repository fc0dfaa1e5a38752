from concurrent.futures import ThreadPoolExecutor

import pytest

from evaluation.runs.scopes import Scope
from tests.cast import TONE, Cast
from tests.runs.factories import import_gold, part_of, predictions, tones, voted_gold


def seal(cast, gold, scores=False):
    cast.lead.post("splits/", gold=1, kind="holdout", dev=0.2, test=0.2, seed=1, sealed=True, test_budget=2)
    return {
        part: {
            "split": 1,
            "part": part,
            "predictions": predictions(part_of(cast, gold, part), 2, scores=scores),
        }
        for part in ("dev", "test")
    }


def test_the_budget_counts_scored_test_runs_and_nothing_else(cast):
    gold = tones()
    import_gold(cast, gold)
    on, mo = seal(cast, gold), cast.modeller
    assert mo.post("gold/1/runs/", model="m", **on["dev"])["confusion"]
    mo.post("gold/1/runs/", 400, model="m", **on["test"] | {"predictions": on["test"]["predictions"][1:]})
    first = mo.post("gold/1/runs/", model="m", **on["test"])
    assert (first["sealed"], first["test_runs_left"]) == (True, 1)
    mo.patch(f"runs/{first['id']}/", withdrawn=True)
    assert mo.post("gold/1/runs/", model="all", predictions=predictions(gold))["test_runs_left"] == 0
    mo.post("gold/1/runs/", 409, model="m", **on["test"])
    cast.join("max", "modeller").post("gold/1/runs/", model="m", **on["test"])
    assert cast.lead.post("gold/1/runs/", model="own", **on["test"])["confusion"]
    assert mo.get("gold/1/leaderboard/?split=1&part=test")["test_runs"] == {
        "models": {"m": 2, "all": 1, "own": 1},
        "people": {"mo": 2, "lea": 1, "max": 1},
    }


def test_other_splits_and_versions_spend_the_same_budget(cast):
    gold = tones()
    import_gold(cast, gold)
    seal(cast, gold)
    cast.lead.post("splits/", gold=1, kind="kfold", k=2, seed=1)
    for _ in range(2):
        import_gold(cast, gold)
    run = cast.modeller.post("gold/1/runs/", model="m", split=2, predictions=predictions(gold))
    assert "confusion" not in run
    for _ in range(2):
        assert cast.modeller.post(f"runs/{run['id']}/score-again/", gold=2)["test_runs_left"] == 0
    cast.modeller.post(f"runs/{run['id']}/score-again/", 409, gold=3)


@pytest.mark.long
def test_a_modeller_gets_overall_figures_only_until_the_split_is_unsealed(cast):
    gold = voted_gold(cast, 30)
    earlier = cast.lead.post("gold/1/runs/", model="earlier", predictions=predictions(gold))["id"]
    on, mo = seal(cast, gold, scores=True), cast.modeller
    run = mo.post("gold/1/runs/", model="a", **on["test"])["id"]
    cast.lead.post("gold/1/runs/", model="b", **on["test"] | {"predictions": predictions(gold)})
    tables = ("categories", "confusion", "curves", "documents", "breakdown", "stand-in")
    charts = ("categories", "breakdown", "roc", "precision-recall", "predicted", "residuals")
    files = [*(f"{name}.csv" for name in tables), *(f"{name}.svg" for name in charts)]
    pages = ["metrics/", "curves/", "errors/", "breakdown/", "stand-in/"]
    for pk in (earlier, run):
        assert not {"confusion", "tables", "curves"} & mo.get(f"runs/{pk}/").keys()
        assert "Confusion" not in mo.page(f"runs/{pk}/")
        mo.get(f"runs/{pk}/documents/", 403)
    for path in ("f-beta/", "breakdown/", "stand-in/", *files):
        mo.get(f"runs/{run}/{path}", 403)
    for path in pages:
        mo.page(f"runs/{run}/{path}", 403)
    test = "?split=1&part=test"
    for path in ("human-baseline/", "human-baseline.csv", "strategies/", "strategies.csv"):
        mo.get(f"gold/1/{path}{test}", 403)
    mo.get(f"gold/1/differences.csv{test}&a=a&b=b", 403)
    assert "Where they differ" not in mo.page(f"models/compare/{test}")
    assert "Where they differ" in cast.expert.page(f"models/compare/{test}")
    assert "part=dev -F file" in mo.page(f"models/{test}")
    assert 'part=dev" selected' in mo.page("runs/new/")
    cast.lead.post("splits/1/unseal/")
    assert mo.get(f"runs/{run}/")["confusion"]


def test_notes_on_single_categories_stay_behind_the_seal(cast):
    gold = tones()
    import_gold(cast, gold)
    on = seal(cast, gold)["test"] | {"predictions": [{"id": key, "label": "pos"} for key in gold]}
    run = f"runs/{cast.modeller.post('gold/1/runs/', model='m', **on)['id']}/"
    for path in (run, "runs/", "gold/1/leaderboard/?metric=macro_precision"):
        assert "never predicted" not in str(cast.modeller.get(path))
    assert "never predicted" not in cast.modeller.page(run)
    assert "never predicted" in str(cast.lead.get(run))


def test_the_budget_holds_under_concurrent_uploads(server):
    cast, gold = Cast(), tones()
    import_gold(cast, gold)
    on = seal(cast, gold)
    client, route = cast.modeller.client, cast.modeller.route("gold/1/runs/")

    def upload(number):
        body = {"model": f"m{number}", **on["test"]}
        return client.post(route, body, "application/json", headers={"Prefer": "wait=60"}).status_code

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(upload, range(4))) == [201, 201, 409, 409]
    assert cast.project.runs.count() == 2


def test_single_folds_stay_behind_the_seal(cast):
    gold, mo = tones(12), cast.modeller
    import_gold(cast, gold)
    seal(cast, gold)
    cast.lead.post("splits/", gold=1, kind="kfold", k=12, seed=1)
    mo.post("gold/1/runs/", model="m", split=2, predictions=predictions(gold, 5))
    board, pair = "gold/1/leaderboard/?split=2&metric=accuracy", {"a": "m", "baseline": True, "split": 2}
    whole, overall = (person.get(board)["entries"] for person in (cast.lead, mo))
    assert sorted(whole[0]["scores"]) == [0] * 5 + [1] * 7
    assert overall == [entry | {"scores": [None] * 12, "gap": None, "p_value": None} for entry in whole]
    compared = mo.post("gold/1/comparisons/", **pair)
    assert compared["a"]["scores"] == compared["b"]["scores"] == [None] * 12
    assert compared["sentence"] == cast.lead.post("gold/1/comparisons/", **pair)["sentence"]
    assert "1.000, " not in mo.page("models/compare/?split=2")
    assert "1.000, " in cast.lead.page("models/compare/?split=2")
    assert b"<svg" in mo.download("gold/1/comparisons.svg?split=2&a=m&baseline=true")
    for item in mo.rows("gold/1/items.jsonl?split=2"):
        if item["label"] is None:
            mo.get(f"{board}&part={item['part']}", 403)
            mo.post("gold/1/comparisons/", 403, part=item["part"], **pair)
    cast.lead.post("splits/1/unseal/")
    assert mo.get(board)["entries"] == whole


def leave_one_out(cast):
    """The gold, a fold that is a sealed document, and one that isn't."""
    gold = tones(12)
    import_gold(cast, gold)
    seal(cast, gold)
    cast.lead.post("splits/", gold=1, kind="kfold", k=12, seed=1)
    folds = {item["label"] is None: item["part"] for item in cast.modeller.rows("gold/1/items.jsonl?split=2")}
    return gold, folds[True], folds[False]


@pytest.mark.long
def test_a_free_fold_is_not_pooled_with_sealed_ones(cast):
    (gold, _, free), mo = leave_one_out(cast), cast.modeller
    run = {"model": "m", "split": 2, "predictions": predictions(gold, 5)}
    pair = {"a": "m", "baseline": True, "split": 2}
    mo.post("gold/1/runs/", **run)
    assert mo.post("gold/1/comparisons/", test="permutation", **pair)["p_value"]
    assert not mo.post("gold/1/runs/", part=free, **run)["sealed"]
    for test in ("permutation", "wilcoxon"):
        mo.post("gold/1/comparisons/", 403, test=test, **pair)
        assert cast.lead.post("gold/1/comparisons/", test=test, **pair)["p_value"]
    assert mo.post("gold/1/comparisons/", **pair)["test"] == "corrected_t"


def test_neither_an_old_report_nor_a_late_one_shows_a_sealed_fold_of_a_whole_run(cast, monkeypatch):
    (gold, sealed, _), mo = leave_one_out(cast), cast.modeller
    board = f"gold/1/leaderboard/?split=2&part={sealed}&stale=ok"
    whole = mo.post("gold/1/runs/", model="whole", split=2, predictions=predictions(gold))["id"]
    cast.lead.post("gold/1/runs/", model="piece", split=2, part=sealed, predictions=predictions(gold))
    assert len(cast.lead.get(board)["entries"]) == 3
    with monkeypatch.context() as patch:  # As if the run came between the request and the worker.
        patch.setattr(Scope, "hand_out", lambda *_: None)
        mo.get(board.removesuffix("&stale=ok"), 403)
    mo.patch(f"runs/{whole}/", withdrawn=True)
    assert [(row["model"], row["scores"]) for row in mo.get(board)["entries"]] == [
        ("piece", [1]),
        ("Majority class", [1]),
    ]


def test_a_lead_who_scores_all_again_gives_nobody_a_free_test_run(cast):
    gold, mo = tones(), cast.modeller
    import_gold(cast, gold)
    on, train = seal(cast, gold), part_of(cast, gold, "train")
    tested = mo.post("gold/1/runs/", model="tested", **on["test"])["id"]
    import_gold(cast, train)
    harmless, eager = (
        mo.post("gold/2/runs/", model="m", predictions=predictions(rows))["id"] for rows in (train, gold)
    )
    import_gold(cast, gold)
    result = cast.lead.post("gold/3/runs/score-again/")
    assert (result["scored"], list(result["refused"])) == ([tested, harmless], [str(eager)])
    cast.lead.post(f"runs/{eager}/score-again/", 409, gold=3)
    assert mo.post(f"runs/{eager}/score-again/", gold=3)["test_runs_left"] == 0


def test_a_seal_has_a_budget_for_each_question(make_cast):
    cast, gold = make_cast([TONE, TONE | {"key": "mood"}]), tones()
    for question in ("tone", "mood"):
        import_gold(cast, gold, question=question)
    on, mo = seal(cast, gold)["test"] | {"kind": "clusters"}, cast.modeller
    moods = [mo.post("gold/2/runs/", model="mood", **on) for _ in range(2)]
    assert [(run["sealed"], run["test_runs_left"]) for run in moods] == [(True, 1), (True, 0)]
    mo.post("gold/2/runs/", 409, model="all", predictions=predictions(gold))
    mo.get(f"runs/{moods[0]['id']}/documents/", 403)
    assert mo.post("gold/1/runs/", model="tone", **on)["test_runs_left"] == 1
    for number, models in ((1, {"tone": 1}), (2, {"mood": 2})):
        assert mo.get(f"gold/{number}/leaderboard/?split=1&part=test")["test_runs"]["models"] == models
        assert "kept from modellers" in cast.lead.post("releases/", gold=number, split=1)["methods"]
    assert "another question" in mo.post(f"runs/{moods[0]['id']}/score-again/", 400, gold=1)["detail"]
