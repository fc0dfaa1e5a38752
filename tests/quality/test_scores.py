import pytest

from tests.quality.test_alerts import alerts, link, quality


@pytest.fixture
def cast(cast):
    """With gold that says "pos" of 12 documents, and 24 documents without."""
    cast.add_documents({f"g{n}": f"Gold {n}" for n in range(12)})
    cast.lead.upload("gold/import/", "id,label\n" + "".join(f"g{n},pos\n" for n in range(12)))
    cast.add_documents(24)
    return cast


def open_with_checks(cast, team):
    sample = {"source": "selection", "ids": [f"d{n}" for n in range(24)]}
    cast.open_round(team, len(team), sample=sample, checks={"gold": [1], "share": 0.4})


def answer(person, tone, most=100):
    upcoming = person.post("rounds/1/next/")["next"]
    while upcoming and (most := most - 1) >= 0:
        upcoming = person.post("rounds/1/labels/", document=upcoming["id"], answers={"tone": tone})["next"]


def test_failing_checks_raise_an_alert_until_they_are_void(cast):
    open_with_checks(cast, ["ana", "ben"])
    assert quality(cast)["ana"]["score"]["reason"] == "None yet"
    answer(cast.ana, "pos")
    answer(cast.ben, "neg")
    rows, ((who, alert),) = quality(cast), alerts(cast).items()
    assert [(name, row["score"]["value"], row["passed"]) for name, row in rows.items()] == [
        ("ben", 0, None),
        ("ana", 1, None),
    ]
    assert who == ("ben", "failing_checks")
    checks = rows["ben"]["scored"]
    assert alert["message"] == f"They scored 0% on {checks} checks in a row. The pass mark is 80%."
    assert f"{checks} labels since" in cast.lead.page(link(cast.lead.page(""), "Open the labels"))
    evidence = cast.lead.page("rounds/1/quality/evidence/?annotator=ben")
    assert "Gold " in cast.lead.page(link(evidence, "What they got wrong"))
    cast.lead.post("rounds/1/annotators/ben/void/", since=alert["since"], reason="Failed the checks")
    assert alerts(cast) == {}


def test_whoever_a_check_could_come_to_sees_no_score(cast):
    open_with_checks(cast, ["eve"])
    answer(cast.expert, "pos", most=8)
    cast.expert.get("rounds/1/quality/", 403)
    answer(cast.expert, "pos")
    assert cast.expert.get("rounds/1/quality/")["annotators"][0]["score"]["value"] == 1


def test_practice_says_who_passed(cast):
    cast.lead.post("rounds/", annotators=["ana", "ben", "eve"], practice={"gold": [1]})
    answer(cast.ana, "pos")
    answer(cast.ben, "neg")
    assert {name: row["passed"] for name, row in quality(cast).items()} == {
        "ana": True,
        "ben": False,
        "eve": None,
    }
    assert "1 of 3 annotators has passed" in cast.lead.page("rounds/1/quality/")
    assert "Failed" in cast.lead.page("rounds/1/quality/evidence/?annotator=ben")
    assert alerts(cast) == {}


def test_checks_are_not_among_the_labels_here_or_on_the_voiding_page(cast):
    open_with_checks(cast, ["ana"])
    answer(cast.ana, "pos")
    (row,) = cast.lead.get("rounds/1/quality/")["annotators"]
    assert (row["labels"], row["scored"] > 0) == (24, True)
    assert "of their 24 labels" in cast.lead.page("rounds/1/annotators/ana/void/")
    cast.lead.post("rounds/1/annotators/ana/void/", reason="Careless")
    (row,) = cast.lead.get("rounds/1/quality/")["annotators"]
    assert (row["labels"], row["void"]) == (0, 24)
