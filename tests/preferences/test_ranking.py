import pytest

from tests.cast import PREFERENCE, TONE
from tests.client import json_lines
from tests.preferences.studies import answer_all, study
from tests.whole.test_hostile_text import hostile
from tests.whole.world import Markup


@pytest.fixture
def voted(make_cast):
    """Two of three annotators prefer the first reply, which is the longer and the earlier system's."""
    cast, ids = study(make_cast)
    cast.add_labels({id: {"cy": "a", "di": "a", "ed": ("b", "tie")[n % 2]} for n, id in enumerate(ids)})
    return cast


def test_the_systems_are_rated_and_their_wins_counted(voted):
    ranking = voted.expert.get("rounds/1/ranking/")
    assert [(s["name"], s["rank"], s["wins"], s["ties"], s["losses"]) for s in ranking["systems"]] == [
        ("Ash", 1, 16, 4, 4),
        ("Birch", 2, 10, 4, 10),
        ("Cedar", 3, 4, 4, 16),
    ]
    first, second, _ = (system["rating"] for system in ranking["systems"])
    assert second["value"] == pytest.approx(1000)
    assert "under 30 pairs" in first["note"]
    assert ranking["lead"]["value"] == pytest.approx(first["value"] - 1000)
    assert ranking["pairs"][0] == {"system": "Ash", "opponent": "Birch", "wins": 8, "ties": 2, "losses": 2}
    assert (ranking["votes"], ranking["ties"], ranking["documents"], ranking["clusters"]) == (36, 6, 12, 12)
    for bias in ("first_bias", "length_bias"):
        assert (ranking[bias]["votes"], ranking[bias]["share"]["value"]) == (30, 0.8)
    assert ranking["left_bias"]["share"]["value"] is None

    assert voted.lead.get("rounds/1/ranking/?cluster_by=topic")["clusters"] == 4
    assert voted.lead.get("rounds/1/ranking/?annotators=cy&annotators=di")["systems"][0]["depends_on_prior"]
    voted.lead.get("rounds/1/ranking/?cluster_by=nothing", 400)
    voted.lead.get("rounds/1/ranking/?level=1", 400)


@pytest.mark.parametrize(("prompts", "default"), [(4, "id"), (8, "text")])
def test_a_lead_that_rests_on_a_few_lucky_prompts_is_not_claimed_for_others(make_cast, prompts, default):
    cast = make_cast([PREFERENCE])
    rows = "".join(
        f"{prompt}-{n},Prompt {prompt},p,q,cy,{'ba'[prompt % 4 > 0]}\n"
        for prompt in range(prompts)
        for n in range(10)
    )
    cast.lead.upload("rounds/import/", "id,text,model_a,model_b,annotator,label\n" + rows)
    found = {unit: cast.lead.get(f"rounds/1/ranking/?cluster_by={unit}") for unit in ("id", "text", "")}
    assert found["text"]["lead"]["low"] < 0 < found["id"]["lead"]["low"]
    assert (found[""]["cluster_by"], found[""]["lead"]) == (default, found[default]["lead"])
    assert f"bootstrap of {10 * prompts} pairs, and hold for these prompts only" in found["id"]["methods"]
    assert f"bootstrap of {prompts} prompts." in found["text"]["methods"]
    assert ("is inconclusive" in cast.lead.page("")) == (default == "text")


def test_the_methods_say_what_was_done_and_claim_nothing_of_imported_sides(voted):
    methods = voted.lead.get("rounds/1/ranking/")["methods"]
    assert "3 annotators answered “better” for 12 pairs" in methods
    assert "the longer reply won 80% of 30 votes" in methods
    assert "sides" not in methods
    assert methods in voted.lead.page("rounds/1/ranking/")


def test_the_page_the_overview_and_the_downloads_say_the_same(voted):
    for page in ("", "rounds/1/ranking/"):
        assert "Ash</b> is rated highest of 3 systems" in voted.lead.page(page)
    assert "8–2–2" in voted.lead.page("rounds/1/ranking/")
    assert [row["system"] for row in voted.lead.rows("rounds/1/ranking.jsonl")] == ["Ash", "Birch", "Cedar"]
    assert voted.lead.rows("rounds/1/ranking/wins.jsonl")[0]["share"] == 0.75
    assert b"Birch" in voted.lead.download("rounds/1/ranking.svg")
    assert voted.lead.download("rounds/1/ranking.pdf").startswith(b"%PDF")
    assert b"from 36 votes" in voted.lead.download("rounds/1/ranking.tex")


def test_a_habit_of_the_left_side_is_found_and_favours_no_system(make_cast):
    cast, _ = study(make_cast, 18)
    cast.open_round()
    assert "No votes yet" in cast.lead.page("rounds/1/ranking/")
    for person in (cast.ana, cast.ben):
        answer_all(person, lambda values: values[0])
    ranking = cast.lead.get("rounds/1/ranking/")
    left, length = ranking["left_bias"]["share"], ranking["length_bias"]["share"]
    assert 0.8 < left["low"] < left["value"] == 1
    assert length["low"] < 0.5 < length["high"]
    assert ranking["first_bias"]["votes"] == 0


def test_systems_that_never_met_are_rated_apart_and_unknown_ones_are_left_out(make_cast):
    cast = make_cast([PREFERENCE])
    pairs = [("p", "q"), ("q", "r"), ("x", "y"), ("p", "p"), ("p", "")]
    rows = "".join(f"{n},Hi,{a},{b},cy,a\n" for n, (a, b) in enumerate(pairs))
    cast.lead.upload("rounds/import/", "id,text,model_a,model_b,annotator,label\n" + rows)
    ranking = cast.lead.get("rounds/1/ranking/")
    assert [(s["name"], s["group"]) for s in ranking["systems"]] == list(
        zip("pqrxy", [1, 1, 1, 2, 2], strict=True)
    )
    assert ranking["left_out"] == {"without_systems": 1, "same_system": 1}
    assert "2 groups that were never compared" in cast.lead.page("rounds/1/ranking/")
    assert cast.lead.get("rounds/1/ranking/?cluster_by=text")["systems"][0]["rating"]["low"] is None


def test_of_pooled_rounds_each_annotators_first_vote_counts(voted):
    voted.add_labels({"d0": {"cy": "b", "flo": "b"}})
    ranking = voted.lead.get("rounds/2/ranking/?with=1")
    assert (ranking["votes"], ranking["pairs"][0]["wins"], ranking["pairs"][0]["losses"]) == (37, 8, 3)


def test_the_ranking_is_withheld_from_whoever_has_yet_to_vote(voted):
    voted.expert.get("rounds/1/ranking/")
    job = voted.expert.account.jobs.get()
    voted.open_round(["eve"], 1)
    for path in (
        "rounds/1/ranking/",
        "rounds/1/ranking.svg",
        "rounds/1/ranking/wins.csv",
        f"/api/v1/jobs/{job.pk}/",
    ):
        voted.expert.get(path, 403)
    assert "Ash" not in voted.expert.page("rounds/1/ranking/", 403) + voted.expert.page("")


def test_only_a_question_that_compares_replies_has_a_ranking(make_cast):
    cast, ids = study(make_cast, 2, questions=[TONE])
    cast.add_labels({ids[0]: {"cy": "pos"}})
    assert "Ranking" not in cast.lead.page("rounds/1/") + cast.lead.page("")
    cast.lead.post("revisions/", questions=[TONE, PREFERENCE | {"systems": []}])
    cast.add_labels({ids[0]: {"cy": {"tone": "pos", "better": "a"}}})
    assert "there are no ratings" in cast.lead.page("rounds/2/ranking/")
    for path in ("rounds/1/ranking/", "rounds/2/ranking/?question=tone"):
        assert cast.lead.get(path, 400)["errors"][0]["code"] == "no_ranking"
    cast.lead.post("revisions/", questions=[TONE, PREFERENCE])
    assert cast.lead.get("rounds/2/ranking/")["systems"][0]["name"] == "Ash"


@pytest.mark.slow
def test_systems_replies_and_fields_stay_text(make_cast):
    cast = make_cast([PREFERENCE])
    cast.lead.patch("", markdown=True)
    rows = [
        {"prompt": hostile("Why"), "model": hostile(n), "reply": hostile(n), hostile("f"): "x"} for n in "pqr"
    ]
    cast.lead.upload("documents/pairs/", json_lines(rows)[1], "replies.jsonl")
    cast.open_round()
    for person, side in ((cast.ana, "a"), (cast.ben, "b")):
        answer_all(person, lambda values, side=side: side)
    document = cast.project.documents.first().pk
    paths = [
        "",
        "rounds/1/ranking/",
        "rounds/1/disagreements/",
        f"documents/{document}/",
        f"adjudication/{document}/",
    ]
    shown = [
        *map(cast.lead.page, paths),
        cast.ana.page("work/1/labels/"),
        cast.lead.download("rounds/1/ranking.svg").decode(),
    ]
    for markup in shown:
        assert "x-evil" in markup
        assert "x-evil" not in dict(Markup(markup).tags)
    assert b"\\evil" not in cast.lead.download("rounds/1/ranking.tex")
