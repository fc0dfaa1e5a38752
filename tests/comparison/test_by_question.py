"""The table of models by question."""

import pytest

from tests.cast import CODEBOOK
from tests.runs.factories import codebook_gold, import_gold, tones, wide

TABLE = "gold/all/leaderboard"
NO = {"relevant": "no"}


@pytest.fixture
def study(make_cast):
    cast = make_cast(CODEBOOK)
    return cast, codebook_gold(cast)


def upload(cast, gold, model, wrong=0, **fields):
    rows = wide(gold, **dict.fromkeys(list(gold)[:wrong], NO))
    return cast.modeller.post("gold/all/runs/", model=model, predictions=rows, **fields)


def assert_as_on_the_leaderboards(person, query=""):
    table = person.get(f"{TABLE}/{query}")
    for row in table["results"]:
        board = person.get(f"gold/{row['gold']}/leaderboard/{query}")
        cells = {one["model"]: one["score"] for one in row["scores"]} | {"Majority class": row["baseline"]}
        assert (row["metric"], row["documents"]) == (board["metric"], board["documents"])
        assert cells == {entry["model"]: pytest.approx(entry["score"]) for entry in board["entries"]}
    return table


@pytest.mark.long
def test_the_figures_are_those_of_the_leaderboards(study):
    cast, gold = study
    upload(cast, gold, "weak", 12)
    upload(cast, gold, "good", 4)
    assert assert_as_on_the_leaderboards(cast.modeller)["models"] == ["good", "weak"]
    upload(cast, gold, "seeded", 2, seed=1)
    upload(cast, gold, "seeded", 3, seed=2)
    table = assert_as_on_the_leaderboards(cast.modeller)
    assert [row["metric"] for row in table["results"]] == ["macro_f1", "macro_f1", "kappa_quadratic"]
    assert [(one["seeds"], one["best"]) for one in table["results"][0]["scores"]] == [
        (2, True),
        (1, False),
        (1, False),
    ]


def test_folds_are_averaged_and_a_single_one_is_refused(study):
    cast, gold = study
    cast.lead.post("splits/", gold=1, kind="kfold", k=2)
    upload(cast, gold, "m", 7, split=1)
    assert assert_as_on_the_leaderboards(cast.modeller)["folds"] == 2
    cast.modeller.get(f"{TABLE}/?split=1&part=fold-1", 400)


def test_a_sealed_question_without_a_run_shows_no_figure(study):
    cast, gold = study
    cast.lead.post("splits/", gold=1, kind="holdout", test=0.5, sealed=True)
    upload(cast, gold, "m", 9, split=1, part="test", versions=[1])
    table = cast.modeller.get(f"{TABLE}/")
    first, second, _ = table["results"]
    assert (table["split"], table["part"], first["documents"]) == (1, "test", 20)
    assert (second["baseline"], second["documents"], second["scores"]) == (None, None, [])


def test_it_keeps_to_the_versions_that_have_runs_and_drops_withdrawn_ones(study):
    cast, gold = study
    run = upload(cast, gold, "m")["runs"][1]
    cast.lead.post("gold/", question="relevant", rounds=[1], strategy="discard")
    assert [row["gold"] for row in cast.lead.get(f"{TABLE}/")["results"]] == [1, 2, 3]
    assert "1 question has newer gold" in cast.lead.page("models/")
    cast.modeller.patch(f"runs/{run['id']}/", withdrawn=True)
    rows = cast.lead.get(f"{TABLE}/?versions=3&versions=4&versions=2")["results"]
    assert [(row["gold"], len(row["scores"])) for row in rows] == [(4, 0), (2, 0), (3, 1)]


def test_models_opens_on_the_table_whose_cells_lead_to_the_leaderboards(study):
    cast, gold = study
    assert "No predictions here yet" in cast.modeller.page("models/?")
    upload(cast, gold, "a|b", 4)
    cast.modeller.get(f"{TABLE}/")
    assert '/projects/study/models/?&amp;gold=2"><span class="estimate">' in cast.modeller.page("models/")
    assert '<option value="topic" selected>' in cast.modeller.page("models/?&gold=2")
    assert (
        "| Question | Documents | Metric | Baseline | a\\|b |"
        in cast.modeller.download(f"{TABLE}.md").decode()
    )
    rows = cast.modeller.rows(f"{TABLE}.jsonl")
    assert [(row["question"], row["model"]) for row in rows[:2]] == [("relevant", "a|b"), ("relevant", None)]
    assert b"dashed: the baseline" in cast.modeller.download(f"{TABLE}.svg")


def test_a_project_with_one_question_opens_on_its_leaderboard(cast):
    cast.lead.get(f"{TABLE}/", 409)
    import_gold(cast, tones())
    assert "By question" not in cast.lead.page("models/")


def test_it_is_withheld_from_a_lead_who_is_blind_to_golds_documents(study):
    cast, gold = study
    upload(cast, gold, "m")
    cast.open_round(["lea", "ana"], sample={"source": "all", "size": 5})
    for path in (f"{TABLE}/", f"{TABLE}.csv", "gold/all/documents.csv"):
        cast.lead.get(path, 403)
    cast.lead.page("models/questions/", 403)
    cast.lead.post("gold/all/runs/", 403, model="n", predictions=wide(gold))
