"""How a change in agreement is told, in pages, API and files."""

import random

import pytest

from tests.agreement.reading import links, words
from tests.cast import TONE

LOW, MIDDLE, HIGH, TOP = ([[100 - wrong, wrong], [wrong, 100 - wrong]] for wrong in (45, 30, 15, 1))


def finding(page):
    return words(page.partition('class="finding">')[2].partition("</p>")[0])


def add_round(cast, prefix, team, keys=("tone",), size=100):
    """`team` has each annotator's chance of giving the true answer rather than a random one."""
    rng, tones = random.Random(prefix), ["pos", "neg"]

    def answers(n, care):
        return {key: tones[n % 2] if rng.random() < care else rng.choice(tones) for key in keys}

    cast.add_labels(
        {f"{prefix}{n}": {who: answers(n, care) for who, care in team.items()} for n in range(size)}
    )


def test_a_change_of_team_is_no_rise_anywhere(cast):
    add_round(cast, "a", {"ana": 1, "ben": 0.9, "cy": 0, "dee": 0})
    add_round(cast, "b", {"ana": 1, "ben": 0.9})
    first, second = cast.lead.get("agreement/")["results"]
    assert first["alpha"]["high"] < second["alpha"]["low"]
    for row in (second, cast.lead.get("rounds/2/agreement/?against=1")):
        assert (row["verdict"], row["common_annotators"], row["only_before"]) == (
            "inconclusive",
            2,
            ["cy", "dee"],
        )
        assert row["change"]["value"] == pytest.approx(row["common_after"] - row["common_before"])
        assert row["change"]["low"] <= 0 <= row["change"]["high"]
    assert cast.lead.rows("agreement.jsonl")[1]["only_before"] == "cy; dee"
    told = f"Among the 2 annotators of both rounds, alpha went from {second['common_before']:.3f} in round 1"
    untested = f"only round 1 has “cy”, “dee”. For the whole teams, alpha is {first['alpha']['value']:.3f}"
    assert told in finding(cast.lead.page(""))
    assert "Without cy, dee" in words(cast.lead.page(""))
    assert b"(team changed)" in cast.lead.download("agreement.svg")
    for path in ("rounds/2/agreement/", "rounds/2/agreement/changes/?against=1"):
        page = words(cast.lead.page(path))
        assert (told in page, untested in page, "Rose" in page) == (True, True, False)
    table = cast.lead.download("rounds/2/agreement/changes.md?against=1").decode()
    assert ("among the 2 annotators of both" in table, untested in table, "rose" in table) == (
        True,
        True,
        False,
    )


def test_a_new_team_gets_no_verdict_and_no_chart(cast):
    add_round(cast, "a", {"ana": 0.3, "ben": 0.3})
    add_round(cast, "b", {"ana": 1, "cy": 1})
    report = cast.lead.get("rounds/2/agreement/?against=1")
    assert (report["verdict"], report["p_value"], report["change"]["value"]) == (None, None, None)
    page = cast.lead.page("rounds/2/agreement/changes/?against=1")
    assert "Fewer than two annotators are in both rounds" in finding(page)
    assert (links(page, "changes.svg"), len(links(page, "changes.tex"))) == (set(), 1)
    assert b"interval" not in cast.lead.download("rounds/2/agreement/changes.md?against=1")
    assert finding(cast.lead.page("")).startswith("Alpha is 1.000 in round 2")


@pytest.mark.long
def test_many_questions_are_led_by_their_mean_change(make_cast):
    keys = [f"q{n}" for n in range(6)]
    cast = make_cast([TONE | {"key": key} for key in keys])
    add_round(cast, "a", {"ana": 0.7, "ben": 0.7}, keys)
    add_round(cast, "b", {"ana": 0.85, "ben": 0.85}, keys)
    rows = [cast.lead.get(f"rounds/2/agreement/?against=1&question={key}") for key in keys]
    best = min(rows, key=lambda row: row["p_value"])
    assert best["p_value"] == pytest.approx(6 * best["unadjusted_p_value"])
    assert best["mean_change"]["value"] == pytest.approx(sum(row["change"]["value"] for row in rows) / 6)
    assert (best["mean_change_verdict"], best["mean_change_questions"]) == ("rose", 6)
    assert "inconclusive" in [row["verdict"] for row in rows]
    for path in ("", "rounds/2/agreement/changes/?against=1"):
        assert finding(cast.lead.page(path)).startswith(
            "Across 6 questions, agreement rose from round 1 to round 2"
        )
    assert (
        cast.lead.rows("rounds/2/agreement/changes.jsonl?against=1&question=q0")[-1]["name"]
        == "Mean of 6 questions"
    )


@pytest.mark.long
@pytest.mark.parametrize("ending", [[HIGH], [HIGH, HIGH]])
def test_the_overview_leads_with_a_fall_that_follows_rises(cast, add_table, ending):
    for n, table in enumerate([LOW, MIDDLE, TOP, *ending]):
        add_table(table, f"r{n}-")
    told = finding(cast.lead.page(""))
    assert told.startswith("Alpha fell from 0.980 in round 3 to 0.701 in round 4")
    assert "Alpha rose from 0.102 in round 1 to 0.701" in told


def test_a_fall_that_was_made_good_is_not_the_headline(cast, add_table):
    for n, table in enumerate([MIDDLE, LOW, TOP]):
        add_table(table, f"r{n}-")
    assert "fell" not in finding(cast.lead.page(""))


def test_a_revisions_summary_is_not_cut_at_an_abbreviation(cast, add_table):
    add_table(LOW)
    cast.lead.post("revisions/", guideline="# New", questions=[TONE], summary="Irony vs. sarcasm")
    add_table(LOW, "again")
    assert "Revision 2: Irony vs. sarcasm" in words(cast.lead.page(""))
