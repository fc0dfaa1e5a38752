"""A cell of the table of wins opens the pairs behind it."""

import re
from html import unescape

import pytest

from tests.cast import PREFERENCE
from tests.preferences.studies import answer_all

ODD = "A&B <i>#1"
VOTES = f"""id,text,reply_a,reply_b,model_a,model_b,annotator,label
1,Hi,Ash lost,Odd won,Ash,{ODD},cy,b
1,Hi,Ash lost,Odd won,Ash,{ODD},di,tie
2,Ho,Odd lost,Ash won,{ODD},ash,cy,b
2,Ho,Odd lost,Ash won,{ODD},ash,di,b
2,Ho,Odd lost,Ash won,{ODD},ash,ed,b
3,Hu,Other,Pair,Ash,Cedar,cy,a
"""


@pytest.fixture
def voted(make_cast):
    cast = make_cast([PREFERENCE])
    cast.lead.upload("rounds/import/", VOTES)
    return cast


def cells(person, query=""):
    found = re.findall(
        r'href="[^"]*/head-to-head/([^"]+)">[^<]*<small>(.*?)<', person.page(f"rounds/1/ranking/{query}")
    )
    return [(unescape(query), record) for query, record in found]


@pytest.mark.parametrize("selection", ["", "?annotators=cy&annotators=di"])
def test_each_cell_opens_the_votes_that_it_counts(voted, selection):
    found = cells(voted.lead, selection)
    assert len(found) == 4
    for query, record in found:
        rows = voted.lead.rows(f"rounds/1/ranking/head-to-head.jsonl{query}")
        wins, ties, losses = (sum(row[name] for row in rows) for name in ("wins", "ties", "losses"))
        assert record == f"{wins}–{ties}–{losses}"
        page = voted.lead.page(f"rounds/1/ranking/head-to-head/{query}")
        assert f"won {wins} vote" in page
        assert f"tied {ties} and lost {losses}" in page
        assert "<i>" not in page


def test_a_systems_reply_comes_first_whichever_field_has_it(voted):
    query = "?system=Ash&opponent=A%26B+%3Ci%3E%231"
    rows = voted.lead.rows(f"rounds/1/ranking/head-to-head.jsonl{query}")
    assert [(row["id"], row["system_reply"]) for row in rows] == [("2", "Ash won"), ("1", "Ash lost")]
    page = voted.lead.page(f"rounds/1/ranking/head-to-head/{query}")
    assert re.findall("(?:Ash|Odd) (?:won|lost)", page) == ["Ash won", "Odd lost", "Ash lost", "Odd won"]
    for other in ("Ash", "Nobody"):
        assert "No vote is between" in voted.lead.page(
            f"rounds/1/ranking/head-to-head/?system=Ash&opponent={other}"
        )


def test_only_those_who_see_the_systems_can_open_a_cell(voted):
    file = "rounds/1/ranking/head-to-head.csv?system=Ash&opponent=Cedar"
    assert not cells(voted.expert)
    voted.expert.get(file, 403)
    voted.open_round(["lea"], 1)
    answer_all(voted.lead, lambda values: "a", 2)
    assert not cells(voted.lead)
    assert voted.lead.get(file, 403)["errors"][0]["code"] == "hidden_field"
    assert voted.lead.browser.get(voted.lead.url(file.replace(".csv", "/"))).status_code == 403
