import csv
import io
import re
import zipfile

import pytest

from tests.whole.world import Markup, furnish, furnish_codebook, furnish_practice, kind_of, walk


def hostile(name):
    return f"""=1+1 <x-evil onload="alert(1)">'$x^_$ \\evil{{}}%s {{{{ 7 }}}} & ../{name}"""


@pytest.mark.slow
@pytest.mark.parametrize("codebook", [False, True])
def test_users_text_stays_text_in_every_page_chart_and_download(cast, codebook):
    furnish(cast, word=hostile)
    if codebook:
        furnish_codebook(cast, word=hostile)
    kinds = check_walks([cast.lead, cast.ana, cast.modeller], "/", lambda url: kind_of(url)[:3])
    assert {"text/html", "image/svg+xml", "text/csv", "application/pdf", "application/zip", "LaTeX"} <= kinds


@pytest.mark.slow
def test_users_text_stays_text_in_practice_and_checks(cast):
    def kind_in_these_rounds(url):
        round = re.search(r"/(?:rounds|work)/([45])/", url)
        return round and (round[1], *kind_of(url)[:3], re.findall(r"show=\w+", url) == ["show=wrong"])

    furnish(cast, word=hostile)
    annotators = furnish_practice(cast, word=hostile)
    kinds = check_walks([cast.lead], "/projects/study/rounds/", kind_in_these_rounds)
    kinds |= check_walks(annotators, "/projects/study/work/", kind_in_these_rounds)
    assert {"text/html", "image/svg+xml", "text/csv"} <= kinds


def check_walks(people, start, kind_of):
    """Returns the kinds of content that they met."""
    kinds = set()
    for person in people:
        for url, response, content in walk(person.browser, start, kind_of):
            assert response.status_code in (200, 202), (person.account, url, content[:2000])
            kind = response["Content-Type"].partition(";")[0]
            kinds.add(kind)
            if kind in ("text/html", "image/svg+xml"):
                for tag, attributes in Markup(content.decode()).tags:
                    assert tag != "x-evil", url
                    assert not any(name.startswith("on") for name in attributes), url
                    if kind == "text/html":
                        assert "style" not in attributes, url
                        assert (
                            tag != "script" or "src" in attributes or attributes["type"] == "application/json"
                        ), url
            elif kind == "text/csv":
                rows = csv.reader(io.StringIO(content.decode("utf-8-sig")))
                assert not any(cell.startswith("=") for row in rows for cell in row), url
            elif kind.endswith("sheet"):
                assert b"<f>" not in zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml"), (
                    url
                )
            elif ".tex" in url:
                kinds.add("LaTeX")
                assert b"\\evil" not in content, url
    return kinds
