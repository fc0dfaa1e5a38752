import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.agreement.reading import links, words
from tests.cast import ALL_TYPES, TONE

PAGES = [
    "agreement/?",
    "agreement/pairs/?",
    "agreement/pair/?a=ana&b=ben",
    "agreement/breakdown/?field=source",
    "agreement/changes/?against=1",
    "annotators/?",
    "disagreements/?",
]


@pytest.mark.long
@pytest.mark.parametrize("key", [question["key"] for question in ALL_TYPES])
def test_every_page_has_a_finding_and_its_files_for_every_type(mixed, key):
    for path in PAGES:
        page = mixed.expert.page(f"rounds/2/{path}&question={key}")
        assert 'class="finding"' in page
        assert "None" not in words(page).replace("None of these", "")
        for url in links(page, ".csv"):
            assert len(mixed.expert.download(url).splitlines()) > 1
        for url in links(page, ".tex"):
            assert re.search(rb"\\midrule\n.*\d\.\d{3}", mixed.expert.download(url))


@pytest.mark.long
def test_charts_are_drawn_and_hold_users_text_as_text(make_cast):
    cast = make_cast([TONE | {"categories": ["$x$ <b>", "neg"]}])
    cast.add_documents(3, lambda key: {"source": "$x$ <b>"})
    rows = {"d0": ["$x$ <b>"] * 3, "d1": ["neg"] * 3, "d2": ["neg", "neg", "$x$ <b>"]}
    for _ in range(2):
        cast.add_labels(
            {key: dict(zip(("ana", "ben", "$x$ <b>"), row, strict=True)) for key, row in rows.items()}
        )
    for path in (
        "categories.svg",
        "pairs.svg",
        "annotators.svg",
        "breakdown.svg?field=source",
        "changes.svg?against=1",
    ):
        assert b"$x$ &lt;b&gt;" in cast.lead.download(f"rounds/2/agreement/{path}")
    cast.project.target = 0.8
    cast.project.save()
    chart = cast.lead.download("agreement.svg").decode()
    assert all(text in chart for text in ("Target, 0.80", "Round 2", "revision 1", "Mean kappa"))
    assert cast.lead.download("agreement.pdf").startswith(b"%PDF")


def test_pages_without_shared_documents_say_what_to_do(cast):
    cast.add_documents(2, lambda key: {"source": "news"})
    for _ in range(2):
        cast.add_labels({"d0": {"ana": "pos"}, "d1": {"ben": "pos"}})
    for path in PAGES:
        assert "No shared documents" in cast.lead.page(f"rounds/2/{path}")


def test_an_undefined_alpha_gives_its_reason_beside_raw_agreement(cast, add_table):
    add_table([[12]])
    page = words(cast.lead.page("rounds/1/agreement/"))
    assert "There is no alpha. Every answer is the same" in page
    assert "Raw agreement 100% 74% to 100%" in page


def test_the_matrix_leads_to_a_pairs_table_and_that_to_documents(cast, add_table):
    add_table([[10, 10, 0], [5, 45, 10], [1, 4, 15]])
    page = cast.lead.page(min(links(cast.lead.page("rounds/1/agreement/"), "/pair/")))
    assert "(20 × 16 + 60 × 59 + 20 × 25) / 100² = 0.436" in page
    assert "(0.700 − 0.436) / (1 − 0.436) = 0.468" in page
    (cell,) = links(page, "cell=2-0")
    page = cast.lead.page(cell)
    assert "On 1 document, ana answered “neu” where ben answered “pos”." in words(page)
    assert '<a href="?question=tone">See all disagreements' in page


def test_an_annotator_is_singled_out_only_beyond_chance(cast):
    for size in (6, 120):
        tones = {f"d{n}": ["pos", "neg"][n % 2] for n in range(size)}
        cast.add_labels(
            {
                key: dict.fromkeys(("ana", "ben", "cy"), tone) | {"dee": "pos" if n % 4 == 1 else tone}
                for n, (key, tone) in enumerate(tones.items())
            }
        )
    assert "Nobody stands out." in cast.lead.page("rounds/1/annotators/")
    page = cast.lead.page("rounds/2/annotators/")
    assert "dee stands out: their kappa with the others is 0.50, and the others’ among" in words(page)
    assert "Without them, alpha would be 1.000" in words(page)
    (alone,) = links(page, "disagreements/?question=tone&amp;annotator")
    assert "On 30 documents, nobody else answered as dee did." in words(cast.lead.page(alone))


def test_an_annotator_who_never_ticks_anything_is_singled_out(make_cast):
    cast = make_cast(ALL_TYPES[1:2])
    sets = [["price"], ["food"], []] * 8
    cast.add_labels({f"d{n}": {"ana": own, "ben": own if n else [], "cy": []} for n, own in enumerate(sets)})
    page = words(cast.lead.page("rounds/1/annotators/"))
    for text in ("cy stands out", "less often than the others", "Leans away from"):
        assert text in page


def test_a_round_that_one_person_labelled_is_passed_over(cast, add_table):
    add_table([[3, 1], [1, 3]])
    cast.add_labels({"d0": {"ana": "pos"}})
    assert links(cast.lead.page(""), "rounds/1/agreement/pair/")
    add_table([[3, 1], [1, 3]])
    assert "Since round 1" in cast.lead.page("rounds/3/agreement/")
    assert "Round 2 has no alpha." in cast.lead.page("rounds/3/agreement/changes/?against=2")


def test_a_table_for_a_paper_says_that_its_documents_were_disputed(cast, add_table):
    add_table([[1, 1], [1, 1]])
    cast.project.rounds.update(for_disagreement=True)
    assert b"4 shared documents, chosen by label or model)" in cast.lead.download(
        "rounds/1/agreement/summary.tex"
    )


def test_a_large_team_is_shown_a_window_at_a_time(cast):
    team = [f"w{n:02}" for n in range(30)]
    cast.add_labels(
        {f"d{d}": {who: ["pos", "neg"][(d + n) % 3 == 0] for n, who in enumerate(team)} for d in range(3)}
    )
    assert len(links(cast.lead.page("rounds/1/agreement/"), "/pair/")) == 12 * 11
    page = cast.lead.page("rounds/1/agreement/pairs/?rows=2&columns=1&annotator=w29")
    assert any("a=w24&b=w12" in url for url in links(page, "/pair/"))
    assert "1–25 of 29" in page
    assert cast.lead.get("rounds/1/agreement/")["pairs"][0]["kappa"]["low"] is None
    assert cast.lead.get("rounds/1/agreement/pair/?a=w00&b=w01")["kappa"]["low"] is not None


def test_the_change_stands_beside_the_guidelines_diff(cast, add_table):
    add_table([[30, 20], [20, 30]])
    cast.lead.post(
        "revisions/", guideline="# Rules\n\nIrony is negative.", questions=[TONE], summary="Settle irony"
    )
    add_table([[49, 1], [1, 49]], "fresh")
    page = words(cast.lead.page("rounds/2/agreement/changes/?against=1"))
    assert "Alpha rose from 0.204 in round 1 to 0.960 in round 2, by more than chance" in page
    assert all(text in page for text in ("Revision 2: Settle irony", "Irony is negative."))
    assert "Revision 2: Settle irony" in words(cast.lead.page(""))
    assert "Since round 1, which had another revision Alpha rose" in words(
        cast.lead.page("rounds/2/agreement/")
    )
    assert "Alpha rose" in words(cast.lead.page("rounds/1/agreement/changes/?against=2"))


def test_an_open_rounds_page_keeps_asking_without_a_job_per_label(cast):
    cast.add_documents(3)
    cast.open_round()
    assert "hx-trigger" in cast.lead.page("rounds/1/agreement/")
    jobs = cast.project.jobs.count()
    for n in range(3):
        cast.ana.post("rounds/1/labels/", document=f"d{n}", answers={"tone": "pos"})
        assert "Catching up" in cast.lead.page("rounds/1/agreement/")
    assert cast.project.jobs.count() == jobs


def test_the_trend_goes_by_finished_rounds_and_the_target(cast, add_table):
    add_table([[30, 20], [20, 30]])
    add_table([[49, 1], [1, 49]])
    begun = add_table([[1, 1], [1, 1]])
    begun.closed_at, begun.overlap = None, 2
    begun.save()
    cast.lead.patch("", target=0.8)
    finding = "Alpha rose from 0.204 in round 1 to 0.960 in round 2, by more than chance would explain"
    assert f"{finding} (p < 0.001). It is safely above the target of 0.80." in words(cast.lead.page(""))


def test_the_table_of_questions_has_them_all(mixed):
    table = words(mixed.lead.page(""))
    assert all(question["key"] in table for question in ALL_TYPES)
    assert table.count("round 1 2 12") == len(ALL_TYPES)


def test_the_number_of_queries_does_not_grow(cast, add_table):
    def queries(size):
        team = {f"w{n}": ["pos", "neg"][n % 2] for n in range(size)}
        round = cast.add_labels({f"d{d}": team for d in range(size)})
        paths = [f"rounds/{round.number}/{path}/" for path in ("agreement", "annotators", "disagreements")]
        for path in paths:
            cast.lead.page(path)
        with CaptureQueriesContext(connection) as captured:
            for path in paths:
                cast.lead.page(path)
        return len(captured)

    add_table([[1, 1]])
    assert queries(2) == queries(6)
