"""Installing as a user does, into a clean environment outside the checkout."""

import re
import subprocess
import sys
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest

from tests.cast import Cast
from tests.processes import EMBEDDED, Server
from tests.python_client.adapters import token_of

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


@pytest.fixture
def pip(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    return lambda *words: subprocess.run([tmp_path / "venv/bin/pip", "--quiet", *words], check=True)


def assert_serves_the_demo(tmp_path):
    server = Server("--demo", **EMBEDDED, PYTHONPATH="")
    server.program = [tmp_path / "venv/bin/goldsmith"]
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
    with server:
        browser.open(server.links()[0])
        page = browser.open(f"{server.url}/projects/dime-novels/").read().decode()
        assets = re.findall(r'(?:href|src)="(/static/[^"]+)"', page)
        assert "Alpha <b>rose</b>" in " ".join(page.split())
        assert len(assets) > 5
        assert all(browser.open(server.url + asset).status == 200 for asset in assets)


def test_the_wheel_with_the_pinned_versions(pip, tmp_path):
    pip("wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    pip("install", "--no-compile", "--constraint", ROOT / "constraints.txt", *tmp_path.glob("*.whl"))
    assert_serves_the_demo(tmp_path)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="Installs the last commit.")
def test_a_git_url_with_the_newest_versions(pip, tmp_path):
    pip("install", "--no-compile", f"git+{ROOT.as_uri()}")
    assert_serves_the_demo(tmp_path)


def test_the_clients_wheel_needs_no_django(pip, tmp_path, server):
    pip("wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT / "client")
    pip("install", "--no-compile", "--constraint", ROOT / "constraints.txt", *tmp_path.glob("*.whl"))
    cast = Cast()
    cast.add_documents({"007": "Lovely"})
    script = """
import importlib.metadata, importlib.resources, importlib.util, goldsmith_client
assert importlib.util.find_spec("django") is None
assert (importlib.resources.files("goldsmith_client") / "py.typed").is_file()
assert importlib.metadata.version("goldsmith-client") == goldsmith_client.__version__
assert goldsmith_client.Goldsmith().project("study").documents()["id"].tolist() == ["007"]
"""
    environment = {"GOLDSMITH_URL": server.url, "GOLDSMITH_TOKEN": token_of(cast.lead)}
    subprocess.run(
        [tmp_path / "venv/bin/python", "-I", "-c", script], cwd=tmp_path, env=environment, check=True
    )
