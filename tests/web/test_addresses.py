"""What keeps Goldsmith working under a sub-path. `tests/faults/test_sub_path.py` runs it there."""

import re
from pathlib import Path

import pytest

from annotation.web.addresses import absolute_url, safe_next_url, with_prefix, without_prefix

ROOT = Path(__file__).parents[2]
ROOT_PATHS = {
    "templates/**/*.html": r"""=\s*["']/|{%[^%]*\s["']/[\w"']""",
    "static/**/*.css": r"""(url\(|@import\s)\s*["']?/""",
    "static/**/*.js": r"""(?<!endsWith\()["'`]/[\w$]|(fetch|assign|open|URL)\(["'`]/|href(:|\s=)\s["'`]/""",
    "[ae]*/**/*.py": r"""(redirect|Redirect|_uri|_url)\((request, )?f?"/|href="/|\.path\.startswith""",
}


@pytest.mark.parametrize(("files", "pattern"), ROOT_PATHS.items(), ids=ROOT_PATHS)
def test_no_address_starts_at_the_root_of_the_host(files, pattern):
    lines = [(file, line) for file in ROOT.glob(files) for line in file.read_text().splitlines()]
    assert lines
    assert [f"{file}: {line}" for file, line in lines if re.search(pattern, line)] == []


def test_scripts_use_no_cookie_or_storage_key_that_another_installation_would_share():
    scripts = {file.name: file.read_text() for file in ROOT.glob("static/**/*.js")}
    assert [name for name, text in scripts.items() if "document.cookie" in text] == ["site.js"]
    storing = {name: text for name, text in scripts.items() if re.search("(local|session)Storage", text)}
    assert [name for name, text in storing.items() if not re.search("PATH_PREFIX|pathname", text)] == []


@pytest.fixture
def under_lab(settings):
    settings.PUBLIC_URL, settings.PATH_PREFIX = "https://example.org/lab", "/lab"


@pytest.mark.parametrize("path", ["/", "/lab/", "/labels/?next=/lab/", "", "https://example.org/lab/"])
def test_a_path_comes_back_as_it_was_stored(under_lab, path):
    assert without_prefix(with_prefix(path)) == path


def test_a_link_has_the_prefix_once_and_next_stays_within_it(under_lab):
    assert absolute_url("/lab/join/x/") == "https://example.org/lab/join/x/"
    assert without_prefix("/labels/") == "/labels/"
    nexts = ["/lab/jobs/?a=1", "/labels/", "/", "//example.com/lab/"]
    assert [safe_next_url({"next": path}, otherwise="") for path in nexts] == [nexts[0], "", "", ""]
