"""The figures, for each type of question, in the API, the page and the files."""

import html
import re

import pytest

from annotation.rounds.models import Round
from tests.cast import ALL_TYPES, CODEBOOK
from tests.corpus.studies import codes, covers, drawn, estimate, first, label, sample, upload


def values(figures):
    return {key: pytest.approx(one["value"]) for key, one in figures["shares"].items()}


def width(one):
    return one["high"] - one["low"]


def dated(id):
    n = int(id[1:])
    return {"date": f"{n % 12 + 1}/{n % 11 + 1}/{2015 + n // 100}", "side": "ab"[n % 2]}


@pytest.fixture
def study(cast):
    """A quarter is `pos`, and the model says so of nearly twice as many."""
    cast.add_documents(600, dated)
    cast.run = upload(cast, [first(270)(n) for n in range(600)])
    sample(cast, first(150), size=150)
    return cast


def test_the_sample_corrects_the_model_and_the_model_narrows_the_interval(study):
    numbers = drawn(study.project.rounds.get())
    alone, helped = estimate(study), estimate(study, f"run={study.run}&category=pos&margin=0.02")
    in_stratum = [n < 150 for n in numbers if n < 270]
    assert helped["shares"]["pos"]["value"] == pytest.approx(0.45 * sum(in_stratum) / len(in_stratum))
    assert covers(helped["shares"]["pos"], 0.25)
    assert helped["model_shares"]["pos"] == 0.45
    assert width(helped["shares"]["pos"]) < width(alone["shares"]["pos"])
    assert "would have claimed 45%" in helped["finding"]
    assert 150 < helped["more_labels"] < 450
    assert "model_shares" not in alone
    assert "more_labels" not in alone


def test_groups_periods_and_differences(study):
    sides = estimate(study, "field=side")
    a, b = (group["shares"]["pos"]["value"] for group in sides["groups"])
    assert sides["difference"]["shares"]["pos"]["value"] == pytest.approx(b - a)
    assert covers(sides["difference"]["shares"]["pos"], 0)
    assert sides["shares"] == estimate(study)["shares"]
    years = estimate(study, f"run={study.run}&field=date&period=auto&group=2015&against=2020")
    assert [(group["value"], group["documents"]) for group in years["groups"]][:2] == [
        ("2015", 100),
        ("2016", 100),
    ]
    assert [group["model_shares"]["pos"] for group in years["groups"]] == [1, 1, 0.7, 0, 0, 0]
    assert years["difference"]["shares"]["pos"]["low"] > 0.8
    assert codes(estimate(study, "field=date&period=month", 400)) == ["ambiguous_dates"]
    months = estimate(study, "field=date&period=month&dates=month_first")["groups"]
    assert len(months) == 72
    assert all((group["shares"]["pos"]["value"] is None) == (not group["labelled"]) for group in months)


def test_periods_get_the_change_from_the_earlier_half_of_the_documents_to_the_later(cast):
    def fields(id):
        n = int(id[1:])
        year = 2001 + n // 50 if n < 200 else 2005 + n % 2
        return {"date": str(year), "half": "ab"[n >= 200]} if n < 400 else {"date": "?", "half": "c"}

    cast.add_documents(440, fields)
    run = upload(cast, [first(170)(n) for n in range(440)])
    sample(cast, first(150), size=150)
    change = estimate(cast, f"run={run}&field=date&period=year")["difference"]
    by_hand = estimate(cast, f"run={run}&field=half&group=b&against=a")["difference"]
    assert change == by_hand | {"group": "2005 to 2006", "against": "2001 to 2004"}
    assert covers(change["shares"]["pos"], -0.75)
    assert "lower for “2005 to 2006” than for “2001 to 2004”" in cast.lead.page(
        "corpus/?field=date&category=pos"
    )
    assert "difference" not in estimate(cast, "field=date")


def test_what_cannot_be_meant_is_refused(study):
    for query in (
        "category=x",
        "field=x",
        "period=year",
        "field=side&group=a",
        "field=side&group=a&against=x",
    ):
        estimate(study, query, 400)
    estimate(study, "run=999", 404)
    estimate(study, "rounds=9", 404)
    assert codes(estimate(study, "field=side&period=year", 400)) == ["no_dates"]


def test_ties_count_in_parts_until_an_expert_decides(cast):
    cast.add_documents(4)
    round = cast.open_round()
    label(cast, round, lambda n: "pos"), label(cast, round, first(3), who="ben")
    found = estimate(cast)
    assert values(found) == {"pos": 0.875, "neg": 0.125, "neu": 0}
    assert width(found["shares"]["pos"]) == 0
    assert cast.lead.rows("corpus.jsonl")[3] == {
        "id": "d3",
        "label": None,
        "source": "people",
        "assisted": False,
        "note": "tie",
    }
    cast.expert.post("adjudications/", document="d3", value="neu")
    assert values(estimate(cast)) == {"pos": 0.75, "neg": 0, "neu": 0.25}


@pytest.mark.long
def test_sets_scales_and_numbers(make_cast):
    def answers(n):
        topics = ["price"] * (n < 100) + ["food"] * (n % 2)
        return {
            "tone": "pos",
            "topics": topics,
            "stars": "high" if n < 100 else "low",
            "heat": n / 40,
            "names": [],
        }

    cast = make_cast(ALL_TYPES)
    cast.add_documents(400, dated)
    sample(cast, answers, size=100)

    def with_and_without(key):
        run = upload(cast, [answers(n)[key] for n in range(400)], question=key)
        assert "would have claimed" in cast.lead.page(f"corpus/?question={key}&field=date")
        return estimate(cast, f"question={key}&run={run}"), estimate(cast, f"question={key}")

    helped, alone = with_and_without("topics")
    assert values(helped) == helped["model_shares"] == {"price": 0.25, "staff": 0, "food": 0.5}
    assert covers(alone["shares"]["food"], 0.5)
    helped, alone = with_and_without("stars")
    assert (helped["mean"]["value"], helped["model_mean"], values(helped)["high"]) == (1.5, 1.5, 0.25)
    helped, alone = with_and_without("heat")
    assert covers(helped["mean"], 4.9875)
    assert covers(alone["mean"], 4.9875)
    assert "shares" not in helped
    assert width(helped["mean"]) < width(alone["mean"]) / 2
    assert codes(estimate(cast, "question=names", 400)) == ["no_estimate"]
    assert "has no estimate" in cast.lead.page("corpus/?question=names&category=pos&run=1")


def test_a_follow_up_is_of_the_documents_that_it_is_asked_of(make_cast):
    def answers(n):
        if n >= 200:
            return {"relevant": "no"}
        topic = "flood" if n < 50 else "fire" if n < 150 else "crime"
        return {"relevant": "yes", "topic": topic} | ({"severity": "high"} if n < 150 else {})

    cast = make_cast(CODEBOOK)
    cast.add_documents(400, dated)
    sample(cast, answers, size=120)
    run = upload(cast, [answers(n).get("topic") for n in range(400)], question="topic")
    found = estimate(cast, f"question=topic&run={run}&field=date&period=year")
    assert values(found) == {"nature": 0.75, "flood": 0.25, "fire": 0.5, "crime": 0.25}
    assert found["asked"]["value"] == 0.5
    assert "of the documents where “relevant” is “yes”" in found["finding"]
    assert found["groups"][3]["shares"]["fire"]["value"] is None
    severity = estimate(cast, "question=severity")
    assert covers(severity["asked"], 0.375)
    assert severity["mean"]["value"] == severity["mean"]["high"] == 3
    assert "is asked of" in cast.lead.page("corpus/?question=severity")
    assert "not_asked" in {row["note"] for row in cast.lead.rows("corpus.jsonl?question=topic")}


def test_the_files(study):
    query = f"?run={study.run}&field=date&period=year&category=pos&group=2016&against=2015"
    rows = study.lead.rows(f"corpus.jsonl{query}")
    people = {int(row["id"][1:]) for row in rows if row["source"] == "people"}
    assert people == set(drawn(study.project.rounds.get()))
    assert [row["label"] for row in rows] == [first(150 if n in people else 270)(n) for n in range(600)]
    groups = study.lead.rows(f"corpus/groups.jsonl{query}")
    assert (len(groups), groups[-1]["group"], groups[-1]["minus"]) == (21, "2016", "2015")
    assert b"Estimate, with 95% band" in study.lead.download(f"corpus/groups.svg{query}")
    assert b"45.0" in study.lead.download(f"corpus/estimate.tex{query}")
    assert b"own count" in study.lead.download(f"corpus/estimate.svg{query}")
    assert b"a random sample of 150 of 600" in study.lead.download(f"corpus/methods.txt{query}")


def test_the_page_starts_with_the_run_and_reads_dates_unless_told_not_to(study):
    page = study.lead.page("corpus/?field=date&group=2016&against=2015")
    assert "would have claimed" in page
    assert "for “2016” than for “2015”" in page
    assert "groups.csv" in page.partition('id="group-report"')[2], "Only this part follows its job."
    plain = study.lead.page("corpus/?run=&field=date&period=&dates=")
    assert "would have claimed" not in plain
    assert "1/1/2015" in plain
    assert "the day or the month first" in study.lead.page("corpus/?field=date&period=month")


def test_in_a_round_with_suggestions_only_the_blind_share_counts(cast):
    cast.add_documents(100)
    round, blind = sample(cast, first(80)), 25
    round.assistance_json = {"runs": [], "blind_share": 0.25, "blind": blind, "suggested": 0}
    round.save(update_fields=["assistance_json"])
    for n, document in enumerate(cast.project.documents.order_by("pk")):
        round.suggestions.create(document=document, blind=n % 4 == 0)
    found = estimate(cast)
    assert (found["labelled"], found["missing"]["assisted"], codes(found)) == (
        blind,
        100 - blind,
        ["assisted"],
    )


def test_the_page_offers_a_sample_when_there_is_none(cast):
    cast.add_labels({"d0": {"x": "pos"}})
    page = cast.lead.page("corpus/")
    assert "Draw a random sample" in page
    assert "I know round 1 is random" in page
    assert "Draw a random sample" not in cast.expert.page("corpus/")
    assert "that is exact" in cast.lead.page("corpus/?rounds=1&assume_random=true")


@pytest.mark.long
@pytest.mark.parametrize("source", ["unlabelled", "all"])
def test_one_click_opens_a_round_that_narrows_the_interval(study, source):
    if source == "all":
        sample(study, first(150), source="selection", ids=[f"d{n}" for n in range(50)])
    page = study.lead.page("corpus/?category=pos&within=3")
    form = page[page.index("corpus/more/") :].partition("</form>")[0]
    fields = {name: html.unescape(value) for name, value in re.findall(r'name="(\w+)" value="([^"]*)"', form)}
    for _ in range(2):
        study.lead.submit("corpus/more/", **fields)
    (opened,) = Round.objects.filter(labels=None)
    assert (opened.sample.source, opened.order) == (source, "shuffled")
    label(study, opened, first(150))
    found = estimate(study, f"run={study.run}")
    assert found["rounds"] == [1, opened.number]
    assert width(found["shares"]["pos"]) == pytest.approx(0.06, abs=0.008)


def test_whoever_has_yet_to_label_gets_neither_labels_nor_predictions(study):
    job = study.expert.client.get(study.expert.route(f"corpus/?run={study.run}")).json()
    unlabelled = min(set(range(600)) - set(drawn(study.project.rounds.get())))
    study.open_round(["eve"], 1, sample={"source": "selection", "ids": [f"d{unlabelled}"]})
    for path in (f"corpus/?run={study.run}", f"corpus.csv?run={study.run}", f"/api/v1/jobs/{job['id']}/"):
        study.expert.get(path, 403)
    assert "would have claimed" not in study.expert.page("corpus/")
    study.open_round(["eve"], 1, sample={"source": "round", "round": 1})
    for path in ("corpus/", "corpus.jsonl"):
        study.expert.get(path, 403)
    study.expert.page("corpus/", 403)
    study.modeller.get("corpus/", 403)


def test_an_optional_follow_up_is_asked_also_where_it_is_left_unanswered(make_cast):
    cast = make_cast([CODEBOOK[0], CODEBOOK[1] | {"optional": True}])
    cast.add_documents(40)
    sample(
        cast,
        lambda n: {"relevant": "yes" if n < 20 else "no"} | ({"topic": "fire"} if n < 10 else {}),
        size=40,
    )
    found = estimate(cast, "question=topic")
    assert (found["asked"]["low"], found["asked"]["high"], found["shares"]["fire"]["value"]) == (0.5, 0.5, 1)


def test_a_run_under_another_condition_is_refused_and_not_chosen(make_cast):
    cast = make_cast(CODEBOOK[:2])
    cast.add_documents(20)
    sample(cast, lambda n: {"relevant": "yes", "topic": "fire"} if n % 2 else {"relevant": "no"}, size=20)
    always = [CODEBOOK[0], CODEBOOK[1] | {"ask_if": None}]
    cast.lead.post("revisions/", guideline="# Rules", questions=always, summary="Always ask")
    run = upload(cast, ["fire"] * 20, question="topic")
    assert codes(estimate(cast, f"question=topic&run={run}", 400)) == ["other_condition"]
    assert "100.0% of the documents where" in cast.lead.page("corpus/?question=topic")


def test_a_parent_in_a_set_has_a_vote_of_its_own(make_cast):
    topic = CODEBOOK[1] | {"type": "multi_label", "ask_if": None}
    cast = make_cast([topic, CODEBOOK[2]])
    own = {"ana": ["flood"], "ben": ["fire"]}
    cast.add_labels({"d0": {name: {"topic": keys, "severity": "low"} for name, keys in own.items()}})
    query = "assume_random=true&question="
    assert values(estimate(cast, f"{query}topic")) == {"nature": 1, "flood": 0.5, "fire": 0.5, "crime": 0}
    assert estimate(cast, f"{query}severity")["asked"]["value"] == 1
    assert [row["label"] for row in cast.lead.rows(f"corpus.jsonl?{query}severity")] == ["low"]
