from html import unescape
from re import search

import pytest

from tests.practice.conftest import GOLD, add_gold, open_practice, work, wrong

NEW = {"source": "selection", "ids": [f"d{n}" for n in range(6)]}


@pytest.fixture
def study(study):
    """Ana has passed the practice that round 2 requires, and Ben has failed it."""
    open_practice(study)
    study.open_round(overlap=2, requires=1, sample=NEW)
    work(study.ana, 1), work(study.ben, 1, wrong)
    return study


@pytest.mark.long
def test_a_pass_at_another_try_puts_someone_back(study):
    link = search(r'href="([^"]+)">Give another try', study.lead.page("rounds/2/"))[1]
    form = study.lead.browser.get(unescape(link)).context["form"]
    proposed = [form[name].value() for name in ("kind", "annotators", "practice_size", "pass_percent")]
    assert proposed == ["practice", ["ben"], "4", "80"]

    open_practice(study, annotators=["ben"])
    assert len(work(study.ben, 3)) == 4
    assert study.ben.get("work/2/")["remaining"] == 6
    assert len(work(study.ben, 2)) == 6
    assert "Passed at another try" in study.lead.page("rounds/1/")

    assert study.lead.post("rounds/", annotators=["ben"], overlap=1, requires=1)["annotators"] == ["ben"]
    study.lead.delete("rounds/4/annotators/ben/")
    study.lead.post("rounds/4/annotators/", annotator="ben")
    assert work(study.ben, 4)
    assert (
        "1 of the 2 who finished it did, and 1 more at another try." in study.lead.get("corpus/")["methods"]
    )


def test_a_second_failure_or_a_lower_mark_admits_nobody(study):
    open_practice(study, annotators=["ben"])
    work(study.ben, 3, wrong)
    study.lead.post(
        "rounds/", annotators=["ben"], practice={"gold": [1], "pass_mark": 0.5}, sample={"size": 4}
    )
    work(study.ben, 4)
    assert study.ben.get("work/4/result/")["passed"]
    assert not work(study.ben, 2)
    study.lead.post("rounds/2/annotators/", 409, annotator="ben")


def test_a_closed_round_takes_them_back_when_the_lead_adds_them(study):
    study.lead.post("rounds/2/close/")
    open_practice(study, annotators=["ben"])
    work(study.ben, 3)
    assert study.lead.post("rounds/2/reopen/")["annotators"] == ["ana"]
    study.lead.post("rounds/2/annotators/", annotator="ben")
    assert len(work(study.ben, 2)) == 6


def test_the_next_round_is_proposed_for_the_team_and_not_after_one_persons_try(study):
    study.join("cy"), study.join("dee")
    open_practice(study, annotators=["ana", "ben", "cy"])
    work(study.ben, 3, wrong)
    open_practice(study, annotators=["ben"])
    form = study.lead.browser.get(study.lead.url("rounds/new/")).context["form"]
    assert form["annotators"].value() == ["ana", "cy"]


def test_another_try_spares_the_documents_that_they_return_to(make_cast):
    cast = make_cast(slug="golden")
    add_gold(cast, dict(list(GOLD.items())[:16]))
    open_practice(cast)
    wanted = cast.open_round(requires=1, sample={"size": 4}).size
    work(cast.ben, 1, wrong)
    open_practice(cast, size=6, annotators=["ben"])
    work(cast.ben, 3)
    assert len(work(cast.ben, 2)) == wanted
