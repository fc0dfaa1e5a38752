"""A download shows what its page shows."""

import re

import pytest

from tests.agreement.reading import links, words
from tests.cast import ALL_TYPES

TABLES = {
    "": "agreement.md",
    "rounds/2/agreement/?question=tone": "categories.md",
    "rounds/2/agreement/pairs/": "pairs.md",
    "rounds/2/annotators/": "annotators.md",
    "rounds/2/agreement/breakdown/?field=source": "breakdown.md",
    "rounds/2/agreement/changes/?against=1": "changes.md",
}
LABELS = "in each round|per category|annotators, lowest first|annotator, lowest|in each group|in each figure"


def offered(person, page, name):
    (url,) = (url for url in links(page, name) if "stale" not in url)
    return person.download(url).decode()


def cells(markdown):
    header, _, *rows = (line[2:-2].split(" | ") for line in markdown.splitlines() if line.startswith("|"))
    return header, rows


def texts(svg):
    return re.findall(r">([^<]+)</text>", svg)


@pytest.mark.long
@pytest.mark.parametrize(("path", "name"), TABLES.items())
def test_a_table_for_a_paper_has_the_rows_columns_and_marks_of_its_page(mixed, path, name):
    page = mixed.lead.page(path)
    table = re.search(rf'aria-label="[^"]*(?:{LABELS}).*?</table>', page, re.DOTALL)[0]
    header, rows = cells(offered(mixed.lead, page, name))
    rows = [row for row in rows if name != "categories.md" or row[0] != "Overall"]
    assert len(header) >= table.count('scope="col"') > 2
    assert len(rows) == table.count('scope="row"')
    assert str(rows).count("≈") >= words(table).count("≈") > 0


def test_a_table_of_categories_has_the_weakest_first_and_the_whole(cast, add_table):
    add_table([[10, 10, 0], [5, 45, 10], [1, 4, 15]])
    alpha = cast.lead.get("rounds/1/agreement/")["alpha"]
    markdown = cast.lead.download("rounds/1/agreement/categories.md").decode()
    header, rows = cells(markdown)
    assert header == ["Category", "Krippendorff’s alpha", "Chosen by another too", "Documents", "Disputed"]
    assert [row[0] for row in rows] == ["neg", "pos", "neu", "Overall"]
    assert rows[-1] == ["Overall", "{value:.3f} ({low:.3f}, {high:.3f})".format(**alpha), "–", "100", "30"]
    assert "(2 annotators, 100 shared documents), with 95% intervals in brackets." in markdown


def test_files_say_which_intervals_are_approximate_and_why_a_figure_is_missing(cast, add_table):
    add_table([[20, 1], [1, 2]])
    chart = texts(cast.lead.download("rounds/1/agreement/categories.svg").decode())
    assert [text.strip() for text in chart if "≈" in text] == ["≈ marks an approximate interval", "≈"]
    notes = [row["alpha_note"] for row in cast.lead.rows("rounds/1/agreement/categories.jsonl")]
    assert (notes[0], "approximate" in notes[1], "in every answer or in none" in notes[2]) == (
        None,
        True,
        True,
    )


def test_the_pairs_files_follow_the_chosen_measure_window_and_filter(make_cast):
    cast, scale = make_cast(ALL_TYPES[2:3]), ["low", "mid", "high"]
    cast.add_labels(
        {f"d{d}": {f"w{n:02}": scale[(d + (d % 4 == 0) * n) % 3] for n in range(17)} for d in range(12)}
    )
    page = cast.lead.page("rounds/1/agreement/pairs/?measure=kappa_quadratic&rows=1&annotator=w16&page=1")
    chart = texts(offered(cast.lead, page, "pairs.svg"))
    assert [text for text in chart if re.fullmatch(r"w\d\d", text)] == [f"w{n:02}" for n in range(17)]
    assert [text for text in chart if re.fullmatch(r"−?\d\.\d\d", text)] == re.findall(
        r">(−?\d\.\d\d) <small", page
    )
    assert "Quadratic kappa" in str(chart)
    assert "rows 13 to 17, columns 1 to 12" in str(chart)
    markdown = offered(cast.lead, page, "pairs.md")
    header, rows = cells(markdown)
    assert (header[1], len(rows), "interval" in markdown) == ("Quadratic kappa", 16, False)
    assert f"{rows[0][0]} {rows[0][1]}" in words(page)
    assert len(offered(cast.lead, page, "pairs.jsonl").splitlines()) == 16
    cast.lead.get("rounds/1/agreement/pairs.svg?measure=f1", 400)


def test_no_chart_of_nothing_is_offered(cast):
    cast.add_documents(6, lambda key: {"source": "news"})
    for _ in range(2):
        cast.add_labels({f"d{n}": dict.fromkeys(("ana", "ben", "cy"), "pos") for n in range(6)})
    charts = {url for path in TABLES for url in links(cast.lead.page(path), ".svg") if "/api/" in url}
    assert {re.search(r"(\w+)\.svg", url)[1] for url in charts} == {"summary", "breakdown"}
    assert all(b"<svg" in cast.lead.download(url) for url in charts)
    for path in ("categories.svg", "pairs.svg", "annotators.svg", "changes.svg?against=1"):
        cast.lead.get(f"rounds/2/agreement/{path}", 409)
    cast.lead.get("agreement.svg", 409)


def test_the_worst_of_many_groups_is_in_the_page_the_table_and_the_chart(cast):
    cast.add_documents(330, lambda key: {"land": f"c{int(key[1:]) // 6}" if int(key[1:]) < 300 else key})
    tones = ["pos", "neg"]
    cast.add_labels({f"d{n}": {"ana": tones[n % 2], "ben": tones[(n + (n > 295)) % 2]} for n in range(330)})
    page = cast.lead.page("rounds/1/agreement/breakdown/?field=land")
    assert "is lowest on “c49”, where annotators differ on 4 of 6 documents" in words(page)
    assert len(cells(offered(cast.lead, page, "breakdown.md"))[1]) == 80
    assert "c49" in str(texts(offered(cast.lead, page, "breakdown.svg")))
